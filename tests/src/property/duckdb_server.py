"""Answers each line of JSON with DuckDB's rows as text, or with its error message."""

import json
import signal
import sys

import duckdb

# DuckDB does not end on some queries. The alarm ends the process, and the caller starts another.
PATIENCE_SECONDS = 20

POSTGRES_SEMANTICS = "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'"


class Database:
    """Keeps the tables of the last request, since the next one mostly has the same."""

    def __init__(self) -> None:
        self.connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self.connection.execute(POSTGRES_SEMANTICS)
        self.tables: str | None = None

    def rows(self, tables: str, query: str, optimizes: bool) -> list[list[str | None]]:
        if tables != self.tables:
            self.tables = None
            self.connection.execute(
                "USE memory; DETACH DATABASE IF EXISTS db; ATTACH ':memory:' AS db; USE db;" + tables
            )
            self.tables = tables
        if not optimizes:
            self.connection.execute("PRAGMA disable_optimizer")
        try:
            return [[text(cell) for cell in row] for row in self.connection.execute(query).fetchall()]
        finally:
            if not optimizes:
                self.connection.execute("PRAGMA enable_optimizer")


def text(cell: object) -> str | None:
    if cell is None:
        return None
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def main() -> None:
    database = Database()
    print("ready", flush=True)
    for line in sys.stdin:
        signal.alarm(PATIENCE_SECONDS)
        try:
            reply = json.dumps(database.rows(**json.loads(line)))
        except duckdb.Error as error:
            reply = json.dumps(str(error))
            if isinstance(error, duckdb.InternalException | duckdb.FatalException):
                database = Database()
        signal.alarm(0)
        print(reply, flush=True)


if __name__ == "__main__":
    main()

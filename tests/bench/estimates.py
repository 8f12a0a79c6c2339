"""The q-error of planlab's row estimates beside DuckDB's. docs/estimates.md gives the method.

Usage: estimates.py PLANLAB NAME TABLES QUERIES [NAME TABLES QUERIES]...
"""

import json
import math
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

Node = dict[str, Any]

KINDS = ("filter", "join", "group")
SHARES = (0.5, 0.95)
# A final LIMIT would make the root's estimate trivial, and stop the operators below it early.
FINAL_LIMIT = re.compile(r"(?i)\blimit\s+\d+\s*$")


@dataclass
class Operator:
    """One operator of either engine's plan, in the terms that both share."""

    kind: str | None
    # None where the engine gave no estimate, or the rows were not counted to their end.
    error: float | None
    inputs: list["Operator"]

    def counted(self, is_under_filter: bool = False) -> Iterator[tuple[str, float]]:
        """A scan and the filters on top of it count once, since the engines divide that work differently."""
        is_filter = self.kind == "filter"
        if self.kind and self.error and not (is_filter and is_under_filter):
            yield self.kind, self.error
        for below in self.inputs:
            yield from below.counted(is_filter or (is_under_filter and self.kind is None))

    def result_error(self) -> float | None:
        """Of the topmost operator that decides the number of rows. A WITH query comes before its body."""
        if (self.kind and self.error) or not self.inputs:
            return self.error
        return self.error or self.inputs[-1].result_error()


def q_error(estimated: float, actual: float) -> float:
    estimated, actual = max(estimated, 1), max(actual, 1)
    return max(estimated / actual, actual / estimated)


def from_planlab(node: Node) -> Operator:
    name, details, actual = node["operator"], node["details"], node["actual"]
    kind = None
    if "join" in name.lower():
        kind = "join"
    elif name == "Filter" or (name.endswith("Scan") and any(map(is_condition, details))):
        kind = "filter"
    elif name == "Grouping sets" or (name.endswith("Agg") and details and not is_call(details[0])):
        kind = "group"
    error = q_error(node["rows"], actual["rows"]) if actual["q_error"] and actual["runs"] == 1 else None
    return Operator(kind, error, [from_planlab(below) for below in node["inputs"]])


def is_condition(detail: str) -> bool:
    """IS NOT NULL is mostly derived from a join, and exact from the count of NULLs. It would flatter us."""
    return not re.search(r"^using |^(all \d+|\d+ of \d+|no|1) column|^\S+ IS NOT NULL$", detail)


def is_call(detail: str) -> bool:
    """An aggregate lists its keys first, if it has any."""
    return re.match(r"\w+\(", detail) is not None


def from_duckdb(node: Node) -> Operator:
    name, info = node["type"], node["extra_info"]
    kind = None
    if "DELIM" not in name and (name.endswith("JOIN") or name == "CROSS_PRODUCT"):
        kind = "join"
    elif name == "FILTER" or (name == "TABLE_SCAN" and info.get("Filters")):
        kind = "filter"
    elif name.endswith("GROUP_BY"):
        kind = "group"
    estimated = float(info.get("Estimated Cardinality", 0))
    is_comparable = estimated > 0 and "Dynamic Filter" not in json.dumps(info)
    error = q_error(estimated, node["intermediate_rows"]) if is_comparable else None
    return Operator(kind, error, [from_duckdb(below) for below in node.get("children", [])])


def planlab_plans(binary: str, tables: Path, queries: list[str]) -> list[Operator]:
    script = "SET exec.join_filters = off;\n"
    script += "".join(f"EXPLAIN ANALYZE PLAN AS JSON FOR {query}\n;\n" for query in queries)
    command = [binary, "query", "--data", str(tables), "--format", "json"]
    ended = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
    answers = [json.loads(line) for line in ended.stdout.splitlines()[1:]]
    if ended.returncode or len(answers) != len(queries):
        sys.exit(f"planlab failed on query {len(answers)} of {tables}: {answers[-1:]} {ended.stderr}")
    return [from_planlab(json.loads(answer["rows"][0][0])["plan"]) for answer in answers]


def duckdb_plans(tables: Path, queries: list[str]) -> list[Operator]:
    database = duckdb.connect()
    for path in sorted(tables.glob("*.parquet")):
        database.execute(f"CREATE TABLE {path.stem} AS FROM read_parquet(?)", [str(path)])
    database.execute("ANALYZE")
    # The filters that a join hands to a scan at run time remove rows that its estimate rightly counts.
    database.execute("SET disabled_optimizers = 'join_filter_pushdown'")
    profiles = (database.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}").fetchall()[0][1] for query in queries)
    return [from_duckdb(json.loads(profile)["operator"][0]) for profile in profiles]


def errors_by_kind(plans: list[Operator]) -> dict[str, list[float]]:
    counted = [pair for plan in plans for pair in plan.counted()]
    return {
        "operators": [error for _, error in counted],
        **{f"  {kind}s": [error for own, error in counted if own == kind] for kind in KINDS},
        "results": [error for plan in plans if (error := plan.result_error())],
    }


def percentile(errors: list[float], share: float) -> float:
    """By nearest rank."""
    return sorted(errors)[math.ceil(share * len(errors)) - 1] if errors else math.nan


def compare(binary: str, name: str, tables: Path, folder: Path) -> bool:
    """Prints one suite's figures, and says whether ours for all operators are no worse."""
    queries = [FINAL_LIMIT.sub("", path.read_text().strip().rstrip(";")) for path in sorted(folder.glob("*.sql"))]
    ours = errors_by_kind(planlab_plans(binary, tables, queries))
    theirs = errors_by_kind(duckdb_plans(tables, queries))
    print(f"\n{f'{name}, {len(queries)} queries':<20}{'planlab':>26}{f'DuckDB {duckdb.__version__}':>26}")
    print(" " * 20 + f"{'count':>8}{'median':>9}{'95th':>9}" * 2)
    for kind in ours:
        cells = (
            f"{len(errors):>8}" + "".join(f"{percentile(errors, share):>9.2f}" for share in SHARES)
            for errors in (ours[kind], theirs[kind])
        )
        print(f"{kind:<20}{''.join(cells)}", flush=True)
    return all(percentile(ours["operators"], share) <= percentile(theirs["operators"], share) for share in SHARES)


def main(arguments: list[str]) -> None:
    if len(arguments) < 4 or len(arguments) % 3 != 1:
        sys.exit(__doc__)
    suites = zip(arguments[1::3], arguments[2::3], arguments[3::3], strict=True)
    worse = [name for name, tables, queries in suites if not compare(arguments[0], name, Path(tables), Path(queries))]
    if worse:
        sys.exit(f"planlab's estimates are worse than DuckDB's on {' and '.join(worse)}")


if __name__ == "__main__":
    main(sys.argv[1:])

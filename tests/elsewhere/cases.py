"""The queries: TPC-H, and the corpus.

A file of the corpus has one query on each line, over the tables of `tables.sql` and `files/`. A comment after it names
the engines for which the export must name a gap, as in `-- gap: spark postgres`, where `spark@0` means
step 0 alone. `-- fails` says that the query must fail everywhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent


@dataclass
class Case:
    suite: str
    name: str
    sql: str
    tables: list[str]
    # None is the final plan.
    steps: list[int | None]
    gaps: list[str]
    fails: bool = False

    @property
    def is_ordered(self) -> bool:
        return re.search(r"order\s+by[^()]*$", self.sql, re.IGNORECASE) is not None


def tpch(folder: Path) -> Iterator[Case]:
    tables = [part for file in sorted(folder.glob("*.parquet")) for part in ("--data", str(file))]
    for file in sorted(folder.glob("queries/*.sql")):
        yield Case("tpch", f"tpch/{file.stem}", file.read_text(), tables, [None, 0], [])


def corpus() -> Iterator[Case]:
    setup = (HERE / "tables.sql").read_text()
    for file in sorted(HERE.glob("corpus/*.sql")):
        tables = ["--sample", "--data", str(HERE / "files")] if file.stem == "tables" else ["--sample"]
        for number, line in enumerate(file.read_text().splitlines(), 1):
            query, _, remark = line.partition(" -- ")
            if query and not query.startswith("--"):
                # Rules change the shapes of queries, and compute ahead what reads only VALUES.
                steps: list[int | None] = [None, 0] if file.stem == "shapes" or "VALUES" in query else [None]
                name, gaps = f"{file.stem}:{number}", remark.split()[1:]
                yield Case("corpus", name, setup + query, tables, steps, gaps, remark == "fails")

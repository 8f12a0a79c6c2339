"""Exports each query, runs the script in a real engine, and compares the rows with planlab's."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from answers import Answer, difference
from cases import Case, corpus, tpch
from engines import ENGINES, Engine, Refused


class Fault(Exception):
    """A case did not go as it should."""


def call(planlab: str, case: Case, *arguments: str) -> tuple[int, str, str]:
    ran = subprocess.run([planlab, *arguments, *case.tables], input=case.sql.encode(), capture_output=True, check=False)
    return ran.returncode, ran.stdout.decode(), ran.stderr.decode()


def own_answer(planlab: str, case: Case) -> Answer | None:
    status, out, errors = call(planlab, case, "query", "--format", "json")
    if bool(status) != case.fails:
        raise Fault(f"planlab: {errors or 'it did not fail'}")
    if case.fails:
        return None
    result = json.loads(out.rstrip("\n").rpartition("\n")[2])
    names, types = ([column[part] for column in result["columns"]] for part in ("name", "type"))
    return Answer(names, result["rows"], types)


def check(planlab: str, case: Case, step: int | None, dialect: str, engine: Engine, folder: str) -> str:
    """Gives the outcome under which the case is counted."""
    options = [] if step is None else ["--step", str(step)]
    status, script, errors = call(planlab, case, "export", "--dialect", dialect, "--data-dir", folder, *options)
    is_gap = dialect in case.gaps or (step == 0 and f"{dialect}@0" in case.gaps)
    if bool(status) != is_gap or not script:
        raise Fault(f"export: {errors[errors.find('error') :] if status else 'it named no gap'}")
    if is_gap:
        return "named as gaps"
    ours = own_answer(planlab, case)
    try:
        theirs = engine.run(script)
    except Refused as refusal:
        if ours is None and re.search("zero|overflow|out of range|more than one row", str(refusal), re.IGNORECASE):
            return "fail in both"
        raise Fault(f"refused: {refusal}") from refusal
    if ours is None:
        raise Fault("it fails only in planlab")
    if found := difference(ours, theirs, case.is_ordered):
        raise Fault(found)
    return "same"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/elsewhere", description=__doc__)
    parser.add_argument("--planlab", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--tpch", required=True, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--engine", action="append", choices=ENGINES, help="the default is all three")
    parser.add_argument("--only", default="", metavar="REGEX", help="picks cases by name, such as tpch/07 or text:12")
    arguments = parser.parse_args()
    cases = [case for case in [*tpch(arguments.tpch), *corpus()] if re.match(arguments.only, case.name)]
    if not cases:
        parser.error("no case has such a name")
    runs, faults = [(case, step) for case in cases for step in case.steps], 0
    for dialect in arguments.engine or ENGINES:
        counts: dict[str, Counter[str]] = {}
        with ENGINES[dialect]() as engine, tempfile.TemporaryDirectory() as folder:
            for case, step in runs:
                which = "final" if step is None else f"step {step}"
                try:
                    outcome = check(arguments.planlab, case, step, dialect, engine, folder)
                except Fault as fault:
                    outcome, faults = "FAULTY", faults + 1
                    print(f"{dialect} {case.name}, {which}: {' '.join(str(fault).split())[:300]}", flush=True)
                counts.setdefault(f"{case.suite}, {which}", Counter())[outcome] += 1
        for suite, outcomes in counts.items():
            summary = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
            print(f"{dialect} {engine.version}, {suite}: {summary}", flush=True)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

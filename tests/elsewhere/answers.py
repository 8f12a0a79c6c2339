"""Compares an engine's answer with planlab's, whose types say how to read each cell."""

import csv
import json
import math
import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

EXACT = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "DECIMAL")
DAYS = {"year": 360, "mon": 30, "day": 1}


@dataclass
class Answer:
    names: list[str]
    rows: list[list[Any]]
    types: list[str] = field(default_factory=list)


def length_of(text: str) -> timedelta:
    days = sum(int(count) * DAYS[unit] for count, unit in re.findall(r"(-?\d+) (year|mon|day)", text))
    clock = re.search(r"(-?)(\d+):(\d+):([\d.]+)", text)
    seconds = (int(clock[2]) * 3600 + int(clock[3]) * 60 + float(clock[4])) if clock else 0
    return timedelta(days=days, seconds=-seconds if clock and clock[1] else seconds)


def items_of(value: Any) -> list[Any]:
    if not isinstance(value, str):
        return list(value)
    if value.startswith("["):
        return list(json.loads(value))
    # One of PostgreSQL's arrays.
    items = next(csv.reader([value[1:-1]], escapechar="\\", doublequote=False))
    return [None if item == "NULL" else item for item in items]


def as_json(value: Any) -> Any:
    """A struct or a map, as its JSON would be read."""
    if hasattr(value, "asDict"):
        return as_json(value.asDict())
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    return float(value) if isinstance(value, Decimal) else str(value) if isinstance(value, date) else value


def bytes_of(value: Any, is_planlab: bool) -> bytes:
    if not isinstance(value, str):
        return bytes(value)
    return value.encode().decode("unicode_escape").encode("latin-1") if is_planlab else bytes.fromhex(value[2:])


def read(value: Any, kind: str, is_planlab: bool) -> Any:
    if value is None:
        return None
    if kind.endswith("[]"):
        return [read(item, kind[:-2], is_planlab) for item in items_of(value)]
    if kind.startswith(("STRUCT", "MAP")):
        return json.loads(value) if isinstance(value, str) else as_json(value)
    if kind.startswith(EXACT):
        return Decimal(str(value))
    if kind in ("REAL", "DOUBLE"):
        return float(value)
    if kind == "BOOLEAN":
        return {"t": True, "true": True, "f": False, "false": False}[str(value).lower()]
    if kind == "INTERVAL":
        return value if isinstance(value, timedelta) else length_of(value)
    if kind == "BLOB":
        return bytes_of(value, is_planlab)
    if isinstance(value, (datetime, time)):
        return str(value).rstrip("0") if value.microsecond else str(value)
    return str(value)


def is_same(ours: Any, theirs: Any, kind: str) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        is_close = math.isclose(ours, theirs, rel_tol=1e-6 if kind == "REAL" else 1e-9, abs_tol=1e-12)
        return is_close or (math.isnan(ours) and math.isnan(theirs))
    return bool(ours == theirs)


def sort_key(row: list[Any]) -> list[str]:
    return [f"{cell + 0:.6e}" if isinstance(cell, (float, Decimal)) and cell else str(cell or "") for cell in row]


def difference(ours: Answer, theirs: Answer, is_ordered: bool) -> str | None:
    # PostgreSQL's names have at most 63 bytes.
    if [name[:50] for name in ours.names] != [name[:50] for name in theirs.names]:
        return f"the names are {theirs.names}, not {ours.names}"
    if len(ours.rows) != len(theirs.rows):
        return f"{len(theirs.rows)} rows, not {len(ours.rows)}"
    expected, found = (
        [[read(cell, kind, answer is ours) for cell, kind in zip(row, ours.types)] for row in answer.rows]
        for answer in (ours, theirs)
    )
    if not is_ordered:
        expected, found = (sorted(rows, key=lambda row: (sort_key(row), str(row))) for rows in (expected, found))
    for number, (own, other) in enumerate(zip(expected, found), 1):
        for name, kind, left, right in zip(ours.names, ours.types, own, other):
            if not is_same(left, right, kind):
                return f"row {number}, {name}: {right!r}, not {left!r}"
    return None

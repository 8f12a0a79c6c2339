"""Writes the data files of the lesson on reading less: the same sales three times. It needs pyarrow."""

import csv
import hashlib
from datetime import date, timedelta
from pathlib import Path

import pyarrow as pa  # type: ignore
from pyarrow import parquet

FOLDER = Path(__file__).parents[3] / "static" / "lessons"
FIRST_DAY = date(2024, 2, 1)
DAYS = 60
SALES_A_DAY = 50
ROWS_A_GROUP = 150
STORES = ["Lyon", "Oslo", "Porto", "Turin"]
SCHEMA = pa.schema([("id", pa.int32()), ("day", pa.date32()), ("store", pa.string()), ("amount", pa.int32())])

Sale = tuple[int, date, str, int]


def scrambled(purpose: str, number: int) -> int:
    """Looks random, and is the same in every version of Python."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {number}".encode()).digest()[:4], "big")


def sale(number: int) -> Sale:
    day = FIRST_DAY + timedelta(days=number // SALES_A_DAY)
    return number + 1, day, STORES[scrambled("store", number) % len(STORES)], 1 + scrambled("amount", number) % 99


def write_parquet(name: str, sales: list[Sale]) -> None:
    table = pa.table(list(zip(*sales, strict=True)), schema=SCHEMA)
    parquet.write_table(
        table, FOLDER / name, row_group_size=ROWS_A_GROUP, compression="zstd", use_dictionary=False, store_schema=False
    )


def main() -> None:
    sales = [sale(number) for number in range(DAYS * SALES_A_DAY)]
    write_parquet("sales_sorted.parquet", sales)
    write_parquet("sales_shuffled.parquet", sorted(sales, key=lambda row: scrambled("place", row[0])))
    with (FOLDER / "sales_text.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([SCHEMA.names, *sales])


if __name__ == "__main__":
    main()

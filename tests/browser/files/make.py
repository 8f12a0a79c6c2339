"""Writes the binary files that the browser tests drop. It needs pyarrow and openpyxl."""

from pathlib import Path

import openpyxl
import pyarrow as pa
from pyarrow import feather, parquet

FOLDER = Path(__file__).parent
MARKUP = "<img src=x onerror=alert(1)>"

# 60 row groups of 10 rows, in the order of their ids.
readings = pa.table({"id": range(600), MARKUP: [None if i % 10 == 0 else f"<b>{i:03}</b>" for i in range(600)]})
parquet.write_table(readings, FOLDER / "readings.parquet", row_group_size=10, compression="zstd")

pets = pa.table({"name": ["Rex", "Tweety"], "legs": [4, 2]})
parquet.write_table(pets, FOLDER / "pets.parquet")
feather.write_feather(pets, FOLDER / "pets.arrow", compression="uncompressed")

book = openpyxl.Workbook()
book.remove(book.active)
for title, rows in {
    "Pets": [["name", "legs"], ["Rex", 4], ["Tweety", 2]],
    "<img src=x>": [["city", "people"], ["<b>Porto</b>", 232000]],
}.items():
    sheet = book.create_sheet(title)
    for row in rows:
        sheet.append(row)
book.save(FOLDER / "pets.xlsx")

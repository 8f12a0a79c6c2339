"""Copies Parquet files to Arrow streams for DuckDB-Wasm, which would have to download its Parquet reader.

Usage: to_arrow.py TABLES OUTPUT
"""

import sys
from pathlib import Path

import pyarrow as pa  # type: ignore[import-not-found, import-untyped, unused-ignore]
import pyarrow.parquet as pq  # type: ignore[import-not-found, import-untyped, unused-ignore]

# One of DuckDB's row groups. A part is in the peer's memory while it loads, so a larger one would raise its peak.
ROWS_PER_PART = 122_880


def plain(column: pa.Field) -> pa.Field:
    """The same SQL type, in a layout that the peer's reader of Arrow knows."""
    if pa.types.is_string_view(column.type):
        return column.with_type(pa.string())
    if pa.types.is_decimal(column.type):
        return column.with_type(pa.decimal128(column.type.precision, column.type.scale))
    return column


def convert(table: Path, output: Path) -> None:
    file = pq.ParquetFile(table)
    schema = pa.schema(map(plain, file.schema_arrow))
    for part, batch in enumerate(file.iter_batches(ROWS_PER_PART)):
        with pa.ipc.new_stream(output / f"{table.stem}.{part:04}.arrows", schema) as stream:
            stream.write_batch(batch.cast(schema))


def main() -> None:
    tables, output = map(Path, sys.argv[1:])
    output.mkdir()
    for table in tables.glob("*.parquet"):
        convert(table, output)


if __name__ == "__main__":
    main()

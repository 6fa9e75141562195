"""Rows as an aligned table, CSV or JSON. Counts stay exact integers in all three."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from itertools import chain, islice
from typing import Any, TextIO

Row = Sequence[Any]

_MEASURED_ROWS = 1000  # a table takes its widths from so many, and streams the rest
_CSV_ROWS = 2000


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


BY_SUFFIX = {".csv": Format.csv, ".tsv": Format.csv, ".json": Format.json}


def write(out: TextIO, style: Format, names: Sequence[str], rows: Iterable[Row]) -> None:
    writers: dict[Format, Callable[[TextIO, Sequence[str], Iterator[Row]], None]] = {
        Format.table: _write_table,
        Format.csv: write_csv,
        Format.json: _write_json,
    }
    writers[style](out, names, iter(rows))


def write_records(out: TextIO, style: Format, records: Sequence[Mapping[str, Any]]) -> None:
    """As `write`, for one or more rows that carry their names."""
    write(out, style, list(records[0]), [list(record.values()) for record in records])


def to_json(value: Any) -> str:
    """Unlike `json.dumps`, this writes decimals digit for digit, and never NaN."""
    if isinstance(value, Mapping):
        pairs = (f"{json.dumps(str(key))}: {to_json(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(to_json, value)) + "]"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, float) and not math.isfinite(value):
        return "null"
    return json.dumps(value, default=str)


def is_number(value: object) -> bool:
    return type(value) in (int, float, Decimal)


def plain(value: Any) -> str:
    if isinstance(value, bool | Decimal | list | tuple | dict):
        return to_json(value)
    return str(value)


def _write_json(out: TextIO, names: Sequence[str], rows: Iterator[Row]) -> None:
    opening = "[\n  "
    for row in rows:
        out.write(opening + to_json(dict(zip(names, row, strict=True))))
        opening = ",\n  "
    out.write("[]\n" if opening.startswith("[") else "\n]\n")


def write_csv(out: TextIO, names: Sequence[str], rows: Iterator[Row]) -> None:
    from . import csv_writer  # Polars is slow to import

    parts = iter(lambda: list(islice(rows, _CSV_ROWS)), [])
    columns = (
        [list(map(_csv_cell, column)) for column in zip(*part, strict=True)] for part in parts
    )
    csv_writer.write(out, names, columns)


def _csv_cell(value: Any) -> str | None:
    return None if value is None or value == "" else plain(value)


def _table_cell(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else repr(value)
    text = plain(value)
    return text if text.isprintable() else repr(text)[1:-1]


def _write_table(out: TextIO, names: Sequence[str], rows: Iterator[Row]) -> None:
    head = list(islice(rows, _MEASURED_ROWS))
    columns = [[row[index] for row in head] for index in range(len(names))]
    widths = [
        max(map(len, map(_table_cell, [name, *column])))
        for name, column in zip(names, columns, strict=True)
    ]
    aligns = [str.rjust if any(map(is_number, column)) else str.ljust for column in columns]
    for row in chain([names, ["-" * width for width in widths]], head, rows):
        cells = zip(aligns, map(_table_cell, row), widths, strict=True)
        out.write("  ".join(align(cell, width) for align, cell, width in cells).rstrip() + "\n")

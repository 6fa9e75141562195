"""Streams of Arrow batches into files: CSV, TSV, JSON, Parquet and DuckDB."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .. import words
from ..array_types import Array
from ..store import counts
from ..temporary import work_folder
from . import tables
from .output import Output
from .tables import Format

if TYPE_CHECKING:
    from ..query.session import Answer

_GROUP_ROWS = 1 << 17


def _values(column: pa.Array) -> list[Any]:
    """Python has no nanoseconds, and no years beyond 1 to 9999, so such times become text."""
    fine = getattr(column.type, "unit", None) == "ns"
    try:
        return list((column.cast(pa.string()) if fine else column).to_pylist())
    except (OverflowError, ValueError):
        import duckdb  # slow to import, and rarely needed here

        with duckdb.connect() as database:
            texts = database.from_arrow(pa.table({"cell": column})).select("cell::VARCHAR")
            return [text for (text,) in texts.fetchall()]


def _rows(batches: Iterable[pa.RecordBatch]) -> Iterator[Sequence[Any]]:
    for batch in batches:
        yield from zip(*(_values(column) for column in batch.columns), strict=True)


def write_text(
    out: TextIO,
    style: Format,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    delimiter: str = ",",
) -> None:
    if style is not Format.csv:
        tables.write(out, style, words.distinct(schema.names), _rows(batches))
        return
    from . import csv_writer  # Polars is slow to import

    columns = (list(map(_flat, batch.columns)) for batch in batches)
    csv_writer.write(out, schema.names, columns, delimiter)


def _flat(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _flat(column.dictionary_decode())
    simple = ("integer", "floating", "boolean", "string", "large_string", "decimal128")
    if any(getattr(pa.types, f"is_{name}")(kind) for name in simple):
        return column
    return pa.array([v if v is None else tables.plain(v) for v in _values(column)], pa.string())


def _write_parquet(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    named = pa.schema(
        map(pa.Field.with_name, schema, words.distinct(schema.names)), schema.metadata
    )
    with path.open("wb") as file, pq.ParquetWriter(file, named, compression="zstd") as writer:
        waiting: list[pa.RecordBatch] = []
        for batch in filter(len, batches):
            waiting.append(pa.RecordBatch.from_arrays(batch.columns, schema=named))
            if sum(map(len, waiting)) >= _GROUP_ROWS:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting = []
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))


def save(
    out: Output, style: Format | None, schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> None:
    with out.draft() as path:
        if out.suffix == ".parquet":
            _write_parquet(path, schema, batches)
        else:
            with path.open("w", encoding="utf-8", newline="") as text:
                style = style or tables.BY_SUFFIX[out.suffix]
                write_text(text, style, schema, batches, "\t" if out.suffix == ".tsv" else ",")


def save_arrays(out: Output, arrays: Mapping[str, Array]) -> None:
    with out.draft() as path, path.open("wb") as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def save_answer(out: Output, style: Format | None, answer: "Answer") -> None:
    if out.suffix == ".parquet":
        with out.draft() as path:
            _write_counts(path, answer.batches())
    elif (style := style or tables.BY_SUFFIX[out.suffix]) is Format.csv:
        batches = answer.batches()
        save(out, style, batches.schema, batches)
    else:
        with out.draft() as path, path.open("w", encoding="utf-8", newline="") as text:
            tables.write(text, style, *answer.rows())


def _write_counts(path: Path, batches: pa.RecordBatchReader) -> None:
    """Whole numbers become BIGINT where they are small enough, which shows only at the end."""
    totals = counts.Totals(batches.schema)
    _write_parquet(path, batches.schema, map(totals.add, batches))
    if (narrow := totals.narrowed()) != batches.schema:
        with path.replace(path.with_name("wide")).open("rb") as file:
            written = pq.ParquetFile(file).iter_batches(_GROUP_ROWS)
            _write_parquet(path, narrow, (batch.cast(narrow) for batch in written))


@contextmanager
def _plainly_named(path: Path) -> Iterator[Path]:
    """DuckDB misreads some marks in a database's path, so then it is made elsewhere and moved."""
    if re.fullmatch(r"[^?\\\udc80-\udcff]*", path.as_posix()):
        yield path
        return
    with work_folder() as work:
        yield work / path.name
        shutil.move(work / path.name, path)


def save_database(
    out: Output,
    name: str,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    about: Mapping[str, str],
    meanings: Mapping[str, str],
    memory: int,
) -> None:
    """The table `name` with a comment on each column, and the table `about`."""
    import duckdb

    from ..query.session import within
    from ..query.views import literal

    with out.draft() as draft, _plainly_named(draft) as path:
        try:
            with duckdb.connect(path, config=within(memory)) as database:
                database.from_arrow(schema.empty_table()).create(name)
                database.begin()
                for batch in filter(len, batches):
                    database.from_arrow(pa.Table.from_batches([batch])).insert_into(name)
                for column, meaning in meanings.items():
                    database.execute(f'COMMENT ON COLUMN {name}."{column}" IS {literal(meaning)}')
                database.execute("CREATE TABLE about (name VARCHAR, text VARCHAR)")
                database.executemany("INSERT INTO about VALUES (?, ?)", list(about.items()))
                database.commit()
                database.execute("CHECKPOINT")
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise OSError(None, words.echo(str(error)), str(out.path)) from None

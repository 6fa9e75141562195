"""Streams of Arrow batches into files: CSV, TSV, JSON, Parquet and DuckDB."""

import io
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from .. import words
from ..machine import work_folder
from ..store import files
from . import tables
from .tables import Format

_GROUP_ROWS = 1 << 17


def _values(column: pa.Array) -> list[Any]:
    """Python has no nanoseconds, so such times become text."""
    fine = getattr(column.type, "unit", None) == "ns"
    return list((column.cast(pa.string()) if fine else column).to_pylist())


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
    from ..frames import pl

    text = pl.col(pl.String)
    is_formula = text.str.contains(tables.FORMULA) & ~text.str.contains(tables.SIGNED_NUMBER)
    tables.write_csv(out, schema.names, iter(()), delimiter)
    for batch in batches:
        plain = pl.DataFrame({str(i): _flat(column) for i, column in enumerate(batch.columns)})
        safe = plain.with_columns(pl.when(is_formula).then("'" + text).otherwise(text).name.keep())
        out.write(safe.write_csv(include_header=False, separator=delimiter))


def _flat(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _flat(column.dictionary_decode())
    simple = ("integer", "floating", "boolean", "string", "large_string", "decimal128", "date")
    if any(getattr(pa.types, f"is_{name}")(kind) for name in simple):
        return column
    return pa.array([v if v is None else tables.plain(v) for v in _values(column)], pa.string())


def _write_parquet(file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    named = pa.schema(
        map(pa.Field.with_name, schema, words.distinct(schema.names)), schema.metadata
    )
    with pq.ParquetWriter(file, named, compression="zstd") as writer:
        waiting: list[pa.RecordBatch] = []
        for batch in filter(len, batches):
            waiting.append(pa.RecordBatch.from_arrays(batch.columns, schema=named))
            if sum(map(len, waiting)) >= _GROUP_ROWS:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting = []
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))


def save(
    out: Path, style: Format | None, schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> None:
    """The file appears once it is whole."""
    suffix = out.suffix.lower()
    with files.atomic(out.resolve()) as file:
        if suffix == ".parquet":
            _write_parquet(file, schema, batches)
        else:
            text = io.TextIOWrapper(file, "utf-8", newline="")
            style = style or tables.BY_SUFFIX[suffix]
            write_text(text, style, schema, batches, "\t" if suffix == ".tsv" else ",")
            text.detach()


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
    out: Path,
    name: str,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    about: Mapping[str, str],
    meanings: Mapping[str, str],
    memory: int,
) -> None:
    """The table `name` with a comment on each column, and the table `about`."""
    from ..analyse.session import within
    from ..analyse.views import literal
    from ..database import duckdb

    with files.atomic_path(out.resolve()) as draft, _plainly_named(draft) as path:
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
            raise OSError(None, words.echo(str(error)), str(out)) from None
        finally:
            Path(f"{path}.wal").unlink(missing_ok=True)

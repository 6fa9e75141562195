"""A user's file of positions, as batches of its own columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, islice, zip_longest
from typing import BinaryIO, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from .. import limits, progress, words
from ..errors import InputError
from ..play.lines import numbered_moves
from . import formats, layout
from .layout import Layout, Request
from .reading import GAP, LEGAL, Grader, Reading, cell, reordered, with_side
from .textfile import DIALECTS, WHOLE_LINES, Dialect, Row, Text, is_blank

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 18
_BATCH_ROWS = 1 << 15
_BATCH_CELLS = 1 << 18
_BATCH_CHARACTERS = 1 << 23


class Sheet(NamedTuple):
    schema: pa.Schema
    reading: Reading
    batches: Callable[[], Iterator[list[pa.Array]]]

    def texts(self, columns: list[pa.Array]) -> pl.Series:
        """Each row's position, as `Reading.text` gives it."""
        reading = self.reading
        if reading.moves:
            return _joined_moves(columns, reading.columns)
        cells = pl.all().replace("", reading.blank) if reading.blank else pl.all()
        joined = pl.concat_str(cells, separator=",")
        boards = _cells(columns, reading.columns).select(joined).to_series()
        if reading.order:
            boards = pl.Series([reordered(text, reading.order) for text in boards], dtype=pl.String)
        if reading.side is not None:
            sides = _cells(columns, [reading.side]).to_series()
            boards = pl.Series(list(map(with_side, boards, sides)), dtype=pl.String)
        return boards

    def sequels(self, columns: list[pa.Array]) -> pl.Series:
        """The moves to play from each row's board."""
        if not self.reading.sequel:
            return pl.repeat("", len(columns[0]), eager=True)
        return _joined_moves(columns, self.reading.sequel)


def _cells(columns: list[pa.Array], wanted: Sequence[int]) -> pl.DataFrame:
    return pl.DataFrame({str(i): _as_text(columns[i]).str.strip_chars() for i in wanted})


def _joined_moves(columns: list[pa.Array], wanted: Sequence[int]) -> pl.Series:
    joined = pl.concat_str(pl.all().replace("", GAP), separator=" ")
    return _cells(columns, wanted).select(joined.str.strip_chars_end(f" {GAP}")).to_series()


def _as_text(array: pa.Array) -> pl.Series:
    series = pl.Series(array)
    try:
        if isinstance(series.dtype, pl.List | pl.Array):
            series = series.cast(pl.List(pl.String)).list.eval(pl.element().fill_null(GAP))
            series = series.list.join(" ")
        return series.cast(pl.String).fill_null("")
    except pl.exceptions.PolarsError:
        return pl.Series([""] * len(array), dtype=pl.String)


def load(file: BinaryIO, grader: Grader, request: Request) -> Sheet:
    file.seek(0)
    sheet = (_parquet if file.read(4) == b"PAR1" else _delimited)(file, grader, request)
    _refuse_zero(sheet, grader, request)
    return sheet


def _refuse_zero(sheet: Sheet, grader: Grader, request: Request) -> None:
    """A 0 anywhere shows that every other number may mean the next column or pit."""
    game, reading = grader.game, sheet.reading
    counts_from_one = grader.base is None and "1" in numbered_moves(game)
    if not counts_from_one or not (reading.moves or reading.sequel):
        return
    for columns in sheet.batches():
        lists = sheet.texts(columns) if reading.moves else sheet.sequels(columns)
        for text in lists.filter(lists.str.contains("0", literal=True)):
            moves = game.notation.split_moves(text)
            by_name = any(game.notation.is_move(move) for move in moves if not move.isdecimal())
            if "0" in moves and not by_name:
                raise InputError(
                    f"{request.name} has the move 0, in '{words.echo(text)}', so its moves may "
                    "count from 0. Give --zero-based, or --one-based."
                )


def _parquet(file: BinaryIO, grader: Grader, request: Request) -> Sheet:
    def batches() -> Iterator[pa.RecordBatch]:
        try:
            source = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 16)
            yield pa.RecordBatch.from_pylist([], source.schema_arrow)
            yield from source.iter_batches(_BATCH_ROWS, use_threads=False)
        except (pa.ArrowException, OSError):
            raise InputError(f"{request.name} is damaged Parquet. Write it again.") from None

    return _typed(batches, grader, request)


def of_table(table: pa.Table, grader: Grader, request: Request) -> Sheet:
    """For rows that are in memory."""

    def batches() -> Iterator[pa.RecordBatch]:
        yield pa.RecordBatch.from_pylist([], table.schema)
        yield from filter(len, table.combine_chunks().to_batches(_BATCH_ROWS))

    if not len(table):
        raise InputError(f"{request.name} has no rows. Give some boards or move lists.")
    sheet = _typed(batches, grader, request)
    _refuse_zero(sheet, grader, request)
    return sheet


def of_positions(columns: Sequence[pl.Series], moves: bool, grader: Grader) -> Sheet:
    """For boards or move lists alone, or for boards and then the moves to play from each."""
    table = pl.DataFrame({str(at): column for at, column in enumerate(columns)}).to_arrow()
    reading = Reading((0,), moves, sequel=tuple(range(1, len(columns))))
    batches = list(filter(len, table.to_batches(_BATCH_ROWS)))
    sheet = Sheet(table.schema, reading, lambda: (batch.columns for batch in batches))
    _refuse_zero(sheet, grader, Request("the list", None, None))
    return sheet


def _typed(
    batches: Callable[[], Iterator[pa.RecordBatch]], grader: Grader, request: Request
) -> Sheet:
    """The first batch is empty, and gives the schema."""
    _refuse_if_wide(next(batches()).num_columns, request)
    empty, *first = islice(batches(), 2)
    sample = [_as_text(column[:_SAMPLE_ROWS]).to_list() for b in first for column in b.columns]
    rows = [empty.schema.names, *map(list, zip(*sample, strict=True))]
    found = layout.find(grader, {DIALECTS[0]: rows}, request._replace(header=True))
    return Sheet(
        empty.schema, found.reading, lambda: (b.columns for b in islice(batches(), 1, None))
    )


def _delimited(file: BinaryIO, grader: Grader, request: Request) -> Sheet:
    text = Text(file, request.name, request.encoding)
    formats.refuse_structured(request.name, text.head())
    samples = {dialect: _sample(text, dialect) for dialect in DIALECTS}
    found = layout.find(grader, samples, request)
    if found.titles:
        titles = words.counted(found.titles, "line")
        progress.say(f"note: left out {titles} above the table; --no-header keeps every line.")
    elif found.guessed:
        progress.say("note: took the first row for names; --no-header reads it as data.")

    def rows() -> Iterator[Row]:
        return filterfalse(is_blank, islice(text.rows(found.dialect), found.first_row, None))

    # A row may be longer than the header, and nothing of it is lost.
    reading = found.reading
    width = max(*reading.columns, *reading.sequel, reading.side or 0) + 1
    end = max(reading.move_columns, default=0) + 1
    for row in () if found.dialect == WHOLE_LINES else _with(found.header, rows()):
        while len(row) > width and not row[-1].strip():
            row.pop()
        width = max(width, len(row))
        if 0 < len(found.header) < len(row):
            _refuse_spill(grader, found, row, request)
        if found.runs_on and len(row) > end:
            end = _end_of_list(grader, found, row, end)
    _refuse_if_wide(width, request)
    sampled = max(map(len, samples[found.dialect]))
    if reading.moves and len(reading.columns) > 1 and reading.columns[-1] == sampled - 1:
        end = width
    if reading.moves:
        reading = replace(reading, columns=tuple(range(reading.columns[0], end)))
    elif reading.sequel:
        reading = replace(reading, sequel=tuple(range(reading.sequel[0], end)))
    names = [f"column{number + 1}" for number in range(width)]
    if len(reading.columns) == 1:
        names[reading.columns[0]] = "moves" if reading.moves else "board"
    names[: len(found.header)] = found.header[:width]

    def batches() -> Iterator[list[pa.Array]]:
        source = rows()
        size = min(_BATCH_ROWS, _BATCH_CELLS // width + 1)
        while batch := _batch(text, source, size):
            cells = [*islice(zip_longest(*batch), width)]
            cells += [(None,) * len(batch)] * (width - len(cells))
            yield [pl.Series(c, dtype=pl.String).replace("", None).to_arrow() for c in cells]

    return Sheet(pa.schema([(name, pa.large_string()) for name in names]), reading, batches)


def _refuse_spill(grader: Grader, found: Layout, row: Row, request: Request) -> None:
    """In a row that is wider than its header, a delimiter may have cut the position in two."""
    reading, mark = found.reading, found.dialect.delimiter
    columns = reading.move_columns or reading.columns
    own = cell(row, columns[0])
    following = cell(row, columns[0] + 1)
    if len(columns) > 1 or not following:
        return
    if reading.move_columns:
        is_cut = bool(cell(found.header, columns[0] + 1)) and grader.resembles_moves(following)
        is_cut = is_cut and not (own.isdecimal() and grader.has_several_moves(own))
    else:
        is_cut = grader.grade(f"{own}{mark}{following}", False) == LEGAL
    if is_cut:
        kind = "list of moves" if reading.move_columns else "board"
        raise InputError(
            f"the row '{words.echo(mark.join(row))}' of {request.name} has more cells than there "
            f"are names, so its {kind} may fill several. Put each {kind} in double quotes, or name "
            "every column."
        )


def _end_of_list(grader: Grader, found: Layout, row: Row, end: int) -> int:
    """Past the unnamed cells that follow a list. The last columns of a table may be notes."""
    first = cell(row, found.reading.move_columns[0])
    is_one_list = found.dialect.delimiter == " " or first.startswith(("[", "("))
    for column in range(end, min(len(row), limits.COLUMNS)):
        if cell(found.header, column):
            break
        no_notes = is_one_list or 0 < len(found.header) <= column
        if (text := cell(row, column)) and (no_notes or grader.resembles_moves(text)):
            end = column + 1
    return end


def _with(first: Row, rest: Iterator[Row]) -> Iterator[Row]:
    yield list(first)
    yield from rest


def _refuse_if_wide(columns: int, request: Request) -> None:
    if columns > limits.COLUMNS:
        raise InputError(f"{request.name} has over {limits.COLUMNS:,} columns. Leave some out.")


def _batch(text: Text, rows: Iterator[Row], size: int) -> list[Row]:
    """Fewer rows where they are long."""
    batch: list[Row] = []
    end = text.characters + _BATCH_CHARACTERS
    while len(batch) < size and text.characters < end and (more := list(islice(rows, 16))):
        batch += more
    return batch


def _sample(text: Text, dialect: Dialect) -> list[Row]:
    sample, filled = [], 0
    for row in text.rows(dialect):
        sample.append(row[: limits.COLUMNS])
        filled += not is_blank(row)
        plenty = len(sample) > 2 and text.characters > _SAMPLE_CHARACTERS
        if filled == _SAMPLE_ROWS or len(sample) == 10 * _SAMPLE_ROWS or plenty:
            break
    return sample

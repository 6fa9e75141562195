"""From any kind of file that `label` reads, or from rows in memory, to a Sheet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from .. import progress, words
from ..errors import InputError
from ..play.lines import numbered_moves
from ..records import kinds
from . import delimited, formats, json_rows, layout, record_sheet, workbook
from .layout import Layout, NothingFound, Request
from .reading import Grader, Reading
from .sheet import BATCH_ROWS, SAMPLE_ROWS, Sheet, as_text, refuse_if_wide
from .textfile import DIALECTS, WHOLE_LINES, Text


@contextmanager
def loaded(file: BinaryIO, grader: Grader, request: Request) -> Iterator[Sheet]:
    file.seek(0)
    signature = file.read(4)
    if signature == workbook.SIGNATURE:
        with workbook.sheets(file, request.name, request.sheet) as copies:
            yield _checked(_workbook(copies, grader, request), grader, request)
        return
    if request.sheet is not None:
        raise InputError(f"{request.name} is no workbook. Leave out --sheet.")
    read = _parquet if signature == b"PAR1" else _text
    yield _checked(read(file, grader, request), grader, request)


def _text(file: BinaryIO, grader: Grader, request: Request) -> Sheet:
    text = Text(file, request.name, request.encoding)
    head = text.head()
    if formats.is_gambit(request.name, head):
        raise InputError(f"{request.name} is a game of Gambit's. Give it to `tablebase matrix`.")
    if head.strip() and formats.is_json(request.name, head):
        return _typed(json_rows.batches(text, request.name), grader, request)
    if read := kinds.reader_for(request.name, head):
        return record_sheet.load(lambda: read(text.lines(), grader.game, request.name), request)
    dialects = [WHOLE_LINES] if formats.is_epd(request.name, head) else DIALECTS
    found = delimited.find(text, dialects, grader, request)
    return delimited.load(text, found, grader, request)


def _workbook(copies: dict[str, BinaryIO], grader: Grader, request: Request) -> Sheet:
    found: dict[str, tuple[Text, Layout] | InputError] = {}
    lacks = []
    for title, copy in copies.items():
        text = Text(copy, request.name)
        try:
            found[title] = text, delimited.find(text, [workbook.DIALECT], grader, request)
        except NothingFound as lack:
            lacks.append(lack)
        except InputError as doubt:
            found[title] = doubt
    if len(found) > 1:
        raise workbook.several(request.name, list(found), "positions")
    title, only = next(iter(found.items())) if found else ("", lacks[0])
    if isinstance(only, InputError):
        raise only
    if lacks:
        progress.say(f"note: read the sheet {words.echo(title)}, since no other has positions.")
    return delimited.load(*only, grader, request)


def _checked(sheet: Sheet, grader: Grader, request: Request) -> Sheet:
    """A 0 anywhere shows that every other number may mean the next column or pit."""
    game, reading = grader.game, sheet.reading
    counts_from_one = grader.base is None and "1" in numbered_moves(game)
    if not counts_from_one or not (reading.moves or reading.sequel):
        return sheet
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
    return sheet


def _parquet(file: BinaryIO, grader: Grader, request: Request) -> Sheet:
    def batches() -> Iterator[pa.RecordBatch]:
        try:
            source = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 16)
            yield pa.RecordBatch.from_pylist([], source.schema_arrow)
            yield from source.iter_batches(BATCH_ROWS, use_threads=False)
        except (pa.ArrowException, OSError):
            raise InputError(f"{request.name} is damaged Parquet. Write it again.") from None

    return _typed(batches, grader, request)


def of_table(table: pa.Table, grader: Grader, request: Request) -> Sheet:
    """For rows that are in memory."""

    def batches() -> Iterator[pa.RecordBatch]:
        yield pa.RecordBatch.from_pylist([], table.schema)
        yield from filter(len, table.combine_chunks().to_batches(BATCH_ROWS))

    if not len(table):
        raise InputError(f"{request.name} has no rows. Give some boards or move lists.")
    return _checked(_typed(batches, grader, request), grader, request)


def of_positions(columns: Sequence[pl.Series], moves: bool, grader: Grader) -> Sheet:
    """For boards or move lists alone, or for boards and then the moves to play from each."""
    table = pl.DataFrame({str(at): column for at, column in enumerate(columns)}).to_arrow()
    reading = Reading((0,), moves, sequel=tuple(range(1, len(columns))))
    batches = list(filter(len, table.to_batches(BATCH_ROWS)))
    sheet = Sheet(table.schema, reading, lambda: (batch.columns for batch in batches))
    return _checked(sheet, grader, Request("the list", None, None))


def _typed(
    batches: Callable[[], Iterator[pa.RecordBatch]], grader: Grader, request: Request
) -> Sheet:
    """The first batch is empty, and gives the schema."""
    refuse_if_wide(next(batches()).num_columns, request)
    empty, *first = islice(batches(), 2)
    sample = [as_text(column[:SAMPLE_ROWS]).to_list() for b in first for column in b.columns]
    rows = [empty.schema.names, *map(list, zip(*sample, strict=True))]
    found = layout.find(grader, {DIALECTS[0]: rows}, request._replace(header=True))
    return Sheet(
        empty.schema, found.reading, lambda: (b.columns for b in islice(batches(), 1, None))
    )

"""Text in rows and columns, as a Sheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse, islice, zip_longest

import polars as pl
import pyarrow as pa

from .. import limits, progress, words
from ..errors import InputError
from . import layout
from .layout import Layout, Request
from .reading import LEGAL, Grader, cell
from .sheet import BATCH_ROWS, SAMPLE_ROWS, Sheet, refuse_if_wide
from .textfile import WHOLE_LINES, Dialect, Row, Text, is_blank

_SAMPLE_CHARACTERS = 1 << 18
_BATCH_CELLS = 1 << 18
_BATCH_CHARACTERS = 1 << 23
_COMMENT = re.compile(r"\s*#+ +\w")
_BARE_COMMENT = re.compile(r"\s*#+(?:[A-Z]?[a-z]|[-=# ]*$)")
"""Only where it is the whole row. A spreadsheet's errors, such as #REF!, are no comments."""


def find(text: Text, dialects: Sequence[Dialect], grader: Grader, request: Request) -> Layout:
    return layout.find(grader, {dialect: _sample(text, dialect) for dialect in dialects}, request)


def load(text: Text, found: Layout, grader: Grader, request: Request) -> Sheet:
    if found.titles:
        titles = words.counted(found.titles, "line")
        progress.say(f"note: left out {titles} above the table; --no-header keeps every line.")
    elif found.guessed:
        progress.say("note: took the first row for names; --no-header reads it as data.")

    @cache
    def mention(comments: int) -> None:
        progress.say(f"note: left out {words.counted(comments, 'comment')} among the rows.")

    def rows() -> Iterator[Row]:
        comments = 0
        for row in filterfalse(is_blank, islice(text.rows(found.dialect), found.first_row, None)):
            if _is_comment(grader, found, row):
                comments += 1
            else:
                yield row
        if comments:
            mention(comments)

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
    refuse_if_wide(width, request)
    sampled = max(map(len, _sample(text, found.dialect)))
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
        size = min(BATCH_ROWS, _BATCH_CELLS // width + 1)
        while batch := _batch(text, source, size):
            cells = [*islice(zip_longest(*batch), width)]
            cells += [(None,) * len(batch)] * (width - len(cells))
            yield [pl.Series(c, dtype=pl.String).replace("", None).to_arrow() for c in cells]

    return Sheet(pa.schema([(name, pa.large_string()) for name in names]), reading, batches)


def _is_comment(grader: Grader, found: Layout, row: Row) -> bool:
    if "#" not in row[0]:
        return False
    reading = found.reading
    is_in_place = 0 in reading.columns or is_blank(row[1:])
    looks_so = _COMMENT.match(row[0]) or (len(row) == 1 and _BARE_COMMENT.match(row[0]))
    return bool(is_in_place and looks_so) and not grader.grade(reading.text(row), reading.moves)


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
        if filled == SAMPLE_ROWS or len(sample) == 10 * SAMPLE_ROWS or plenty:
            break
    return sample

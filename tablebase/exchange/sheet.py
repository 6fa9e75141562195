"""A user's positions or games, as batches of their own columns."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from .. import limits
from ..errors import InputError
from ..play import lines, review
from .layout import Request
from .reading import GAP, WHOLE_FLOAT, Grader, Reading, reordered, with_side

SAMPLE_ROWS = 200
BATCH_ROWS = 1 << 15


class Given(NamedTuple):
    """What one row says."""

    text: str
    sequel: str
    fault: str | None = None
    komi: float = 0


class Sheet(NamedTuple):
    schema: pa.Schema
    reading: Reading
    batches: Callable[[], Iterator[list[pa.Array]]]
    of_records: bool = False
    """Then each batch has two more columns than the schema: a Record's fault and its komi."""

    @property
    def has_moves(self) -> bool:
        reading = self.reading
        return reading.moves or bool(reading.sequel) or reading.has_lines

    def texts(self, columns: list[pa.Array]) -> pl.Series:
        """Each row's position, as `Reading.text` gives it."""
        reading = self.reading
        if reading.moves:
            return _joined_moves(columns, reading.columns)
        cells = pl.all().replace("", reading.blank) if reading.blank else pl.all()
        joined = pl.concat_str(cells, separator=",")
        boards = _cells(columns, reading.columns).select(joined).to_series()
        if reading.codes:
            boards = pl.Series(list(map(reading.codes.decoded, boards)), dtype=pl.String)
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

    def unusual(self, columns: list[pa.Array]) -> pl.Series:
        """The rows that say more than their `texts`."""
        more = self.sequels(columns) != ""
        if not self.of_records:
            return more
        return more | pl.Series(columns[-2]).is_not_null() | (pl.Series(columns[-1]) != 0)

    def given(self, columns: list[pa.Array]) -> list[Given]:
        extras = [column.to_pylist() for column in columns[len(self.schema) :]]
        return list(map(Given, self.texts(columns), self.sequels(columns), *extras))

    def _board_and_moves(self, grader: Grader, given: Given) -> tuple[str | None, list[str]]:
        """Raises InputError."""
        if not self.of_records:
            return grader.sort(given.text, given.sequel, self.reading.moves)
        if given.fault:
            raise InputError(given.fault)
        board, moves = (None, given.text) if self.reading.moves else (given.text, given.sequel)
        return lines.separate(grader.game, board or None, moves, grader.base)

    def follow(
        self,
        grader: Grader,
        given: Given,
        is_held: review.IsHeld,
        passing: review.Passing | None = None,
    ) -> review.Followed:
        board, moves = self._board_and_moves(grader, given)
        line, skipped = review.follow(grader.game, board, moves, is_held, passing)
        if self.of_records and grader.game.codec.keeps_lead and not line.origin.sided:
            # A record names the colours.
            line = line._replace(positions=[own._replace(sided=True) for own in line.positions])
        return review.Followed(line, skipped)


def _cells(columns: list[pa.Array], wanted: Sequence[int]) -> pl.DataFrame:
    return pl.DataFrame({str(i): as_text(columns[i]).str.strip_chars() for i in wanted})


def _joined_moves(columns: list[pa.Array], wanted: Sequence[int]) -> pl.Series:
    joined = pl.concat_str(pl.all().str.replace(WHOLE_FLOAT, "$1").replace("", GAP), separator=" ")
    return _cells(columns, wanted).select(joined.str.strip_chars_end(f" {GAP}")).to_series()


def as_text(array: pa.Array) -> pl.Series:
    """A list has spaces between its items, and a list of lists has / between its rows."""
    series = pl.Series(array)
    try:
        if isinstance(series.dtype, pl.List | pl.Array):
            if isinstance(series.dtype.inner, pl.List | pl.Array):
                rows = series.cast(pl.List(pl.List(pl.String)))
                series = rows.list.eval(_joined(pl.element())).list.join("/")
            else:
                items = series.cast(pl.List(pl.String)).to_frame()
                series = items.select(_joined(pl.first())).to_series()
        return series.cast(pl.String).fill_null("")
    except pl.exceptions.PolarsError:
        return pl.Series([""] * len(array), dtype=pl.String)


def _joined(lists: pl.Expr) -> pl.Expr:
    """Among marks such as X and O, a blank is an empty cell. Among moves, it is a gap."""
    item = pl.element().str.strip_chars().fill_null("")
    blank = pl.when(item.str.contains("^[xoXO]?$").all()).then(pl.lit(".")).otherwise(pl.lit(GAP))
    return lists.list.eval(pl.when(item == "").then(blank).otherwise(item)).list.join(" ")


def refuse_if_wide(columns: int, request: Request) -> None:
    if columns > limits.COLUMNS:
        raise InputError(f"{request.name} has over {limits.COLUMNS:,} columns. Leave some out.")

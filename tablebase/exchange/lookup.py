"""`lookup`: from a program's boards and move lists to the texts that `label` reads."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from .. import words
from ..array_types import Array
from ..errors import InputError
from ..game.interface import Game
from ..play import lines
from ..store import arrays
from .reading import GAP, Grader

_STONES = b"XO."
_USUAL_CELLS = (1, -1, 0)
_NO_MOVE = "null"  # in place of a missing list, so that its row gets an error


class PlainGrader(Grader):
    """A program says what it gives, so nothing is guessed. No moves at all mean the start."""

    def sort(self, text: str, sequel: str, moves: bool) -> tuple[str | None, list[str]]:
        if moves:
            return lines.separate(self.game, None, text, self.base)
        return lines.separate(self.game, text, sequel, self.base)


def _by_rows(things: Any) -> Any:
    """A data frame would be read by its columns."""
    if not hasattr(things, "columns"):
        return things
    rows = np.asarray(things)
    return rows[:, 0] if rows.shape[1] == 1 and rows.dtype.kind in "OU" else rows


def _as_list(things: Any, name: str) -> list[Any]:
    """NaN, which is how pandas says that something is missing, becomes None."""
    if isinstance(things, str | bytes) or not isinstance(things, Iterable):
        kind = type(things).__name__
        raise InputError(f"`{name}` takes many at once, not one {kind}. Put it in a list.")
    listed = things.to_pylist() if isinstance(things, pa.Array | pa.ChunkedArray) else list(things)
    if float in set(map(type, listed)):
        return [None if isinstance(own, float) and math.isnan(own) else own for own in listed]
    return list(listed)


def _is_text(things: Any) -> bool:
    return isinstance(things, pl.Series) and things.dtype == pl.String


def board_texts(
    game: Game, boards: Any, cells: Sequence[float] | None, text_of: Callable[[Any], str] | None
) -> pl.Series:
    """`text_of` reads the states of another library."""
    if _is_text(boards):
        return pl.Series(boards)
    boards = _by_rows(boards)
    if not (isinstance(boards, np.ndarray) and boards.dtype.kind in "iufb"):
        boards = _as_list(boards, "boards")
        if text_of:
            boards = [text_of(own) if hasattr(own, "legal_actions") else own for own in boards]
        if set(map(type, boards)) <= {str, np.str_, type(None)}:
            return pl.Series(boards, dtype=pl.String)
    try:
        numbers = np.asarray(boards, None if isinstance(boards, np.ndarray) else float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.ndim < 2:
        raise InputError(
            "`boards` takes texts, or an array of numbers with an entry for each board. "
            "Move lists go in `moves`, and a frame with other columns in `label`."
        )
    if cells is None and re.fullmatch("[0-9,/]+", game.notation.board(game.start)):
        return _counts(numbers)
    return _stones(numbers, _USUAL_CELLS if cells is None else cells)


def _counts(numbers: Array) -> pl.Series:
    """Such as heaps, or rows of pits."""
    grids = numbers.reshape(len(numbers), -1, numbers.shape[-1]).tolist()
    rows = ((",".join(f"{count:g}" for count in row) for row in grid) for grid in grids)
    return pl.Series(list(map("/".join, rows)), dtype=pl.String)


def _stones(numbers: Array, cells: Sequence[float]) -> pl.Series:
    if len(cells) != len(_STONES) or len(set(cells)) < len(cells):
        raise InputError(
            "`cells` takes three different codes, for first, second and empty, such as (1, -1, 0)."
        )
    # A grid keeps its rows, so that one of the wrong shape is refused and never misread.
    count, width = len(numbers), numbers.shape[-1]
    rows = int(np.prod(numbers.shape[1:-1]))
    letters = np.full((count, rows, width + 1), ord("/"), np.uint8)
    letters[:, :, :width] = ord(GAP)
    for code, letter in zip(cells, _STONES, strict=True):
        letters[:, :, :width][numbers.reshape(count, rows, width) == code] = letter
    texts = np.ascontiguousarray(letters.reshape(count, rows * (width + 1))[:, :-1])
    offsets = np.arange(count + 1) * texts.shape[1]
    return pl.Series(arrays.strings(offsets, texts.reshape(-1)))


def move_texts(lists: Any) -> pl.Series:
    if _is_text(lists):
        return pl.Series(lists).fill_null(_NO_MOVE)
    return pl.Series(list(map(_move_text, _as_list(_by_rows(lists), "moves"))), dtype=pl.String)


def _move_text(moves: Any) -> str:
    if moves is None or isinstance(moves, str):
        return _NO_MOVE if moves is None else moves
    if isinstance(moves, Iterable):
        moves = list(moves)
        if all(isinstance(move, str | Integral) for move in moves):
            return " ".join(map(str, moves))
    raise InputError(
        f"`moves` takes a text or a list of moves for each position, not {words.echo(repr(moves))}."
    )

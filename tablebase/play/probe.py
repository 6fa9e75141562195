"""What a probe returns."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from ..game.clock import CATEGORIES, SURE
from ..game.interface import Game
from ..game.value import Value, margin_of


@dataclass(frozen=True)
class Move:
    """What the player who makes this move gets by it. `depth` is in plies, the move counted."""

    move: str
    value: str | None
    depth: int | None
    score: float | None
    board: str


class _Pictured:
    """A picture for notebooks, which is no field of the dataclass that has it."""

    _draw: Callable[[], str] | None = None

    def with_picture(self, draw: Callable[[], str]) -> Self:
        pictured = copy.copy(self)
        object.__setattr__(pictured, "_draw", draw)
        return pictured

    def _repr_html_(self) -> str | None:
        return self._draw() if self._draw else None


@dataclass(frozen=True)
class Probe(_Pictured):
    """A position under perfect play. `value` is for the side to move, and `depth` is in plies.

    `to_move` and `winner` are None for a board that does not say who is first. `moves` has every
    legal move, the best first, and `line` is best play to the end; of a draw that can go on for
    ever, it is the first few plies. A `value` is None where the dataset cannot tell.
    """

    variant: str
    board: str
    to_move: str | None
    value: str | None
    winner: str | None
    depth: int | None
    score: float | None
    terminal: bool
    line: list[str]
    moves: list[Move]


@dataclass(frozen=True)
class MateMove(Move):
    category: str
    dtz: int | None


@dataclass(frozen=True)
class MateProbe(Probe):
    """In a game that is won by mate. `value` obeys the fifty-move rule, by default."""

    mate_in: int | None
    """The depth of a win or loss, as the winner's moves."""
    warning: str | None
    """If the clock may run out before the quickest mate. `depth` and `mate_in` are of that mate."""
    category: str
    """As `value`; or `cursed-win` or `blessed-loss` where the rule draws. Where a table of format 1
    cannot tell, it is `maybe-win` or `maybe-loss`, and `value` is None."""
    dtz: int | None
    """Plies to a capture, a pawn move or mate."""


@dataclass(frozen=True)
class GainProbe(Probe):
    """In a table that leaves out the points already won."""

    final_score: int | None
    """If the board gave those points: the margin at the end, which decides `winner`."""


@dataclass(frozen=True)
class ProofMove(Move):
    at_least: float
    at_most: float


@dataclass(frozen=True)
class ProofProbe(Probe):
    """A proof shows only bounds: scores, or -1, 0 and 1. A `value` that they leave open is None.

    `line` follows the strategy as far as it is written down.
    """

    at_least: float
    at_most: float


def value_of(rated: Probe | Move, game: Game) -> Value:
    """For the side to move."""
    if isinstance(rated, ProofProbe | ProofMove):
        low, high = (margin_of(end, game.has_halves) for end in (rated.at_least, rated.at_most))
        return Value(low, high, rated.depth)
    if isinstance(rated, MateProbe | MateMove) and rated.value is None:
        return Value.from_category(CATEGORIES.index(rated.category) - SURE, None)
    return Value.from_columns(rated.value or "draw", rated.depth, rated.score, game.has_halves)


def mate_in(depth: int) -> int:
    return (depth + 1) // 2

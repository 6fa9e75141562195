"""What a position is worth under perfect play, and what that makes a move to it worth."""

from typing import Any, NamedTuple

from .. import words
from .clock import CURSED, MAYBE, UNKNOWN
from .interface import Game
from .outcome import DRAW, PLAYERS, VALUES
from .position import Position


def margin_of(points: float, has_halves: bool) -> int:
    """The reverse of `Game.points`."""
    return int(2 * points if has_halves else points)


class Value(NamedTuple):
    """For the side to move: a score, or else -1, 0 or 1.

    A table gives it exactly, with a depth. A search may give only its bounds.
    """

    low: int
    high: int
    depth: int | None = None
    """Plies to the end, or to the next gain. A draw has one only where the game is over."""

    @classmethod
    def exact(cls, margin: int, depth: int | None = None) -> "Value":
        return cls(margin, margin, depth)

    @classmethod
    def from_columns(
        cls, value: str, depth: int | None, score: float | None, has_halves: bool
    ) -> "Value":
        margin = VALUES.index(value) - DRAW if score is None else margin_of(score, has_halves)
        return cls.exact(margin, depth)

    @classmethod
    def from_category(cls, category: int, depth: int | None) -> "Value":
        """Under the fifty-move rule."""
        sign = (category > 0) - (category < 0)
        if abs(category) == MAYBE:
            return cls(min(sign, 0), max(sign, 0))
        return cls.exact(0) if abs(category) == CURSED else cls.exact(sign, depth)

    @classmethod
    def by_rules(cls, position: Position) -> "Value":
        """With no search: the result of a finished game, and otherwise the widest bounds."""
        if (result := position.result) is not None:
            return cls.exact(result, 0)
        top = position.game.max_score or 1
        return cls(-top, top)

    @property
    def bounds(self) -> tuple[int, int]:
        return self.low, self.high

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def name(self) -> str | None:
        """`win`, `draw` or `loss`; None if the bounds leave that open."""
        signs = {(end > 0) - (end < 0) for end in self.bounds}
        return VALUES[DRAW + signs.pop()] if len(signs) == 1 else None

    def score(self, game: Game) -> float | None:
        return game.points(self.low) if self.is_exact and game.max_score is not None else None

    def outlook(self, game: Game) -> str:
        top = None if game.max_score is None else game.points(game.max_score)
        return words.outlook(game.points(self.low), game.points(self.high), top)

    def columns(self, game: Game) -> dict[str, Any]:
        """As every table and answer of ours gives a value."""
        return {"value": self.name, "depth": self.depth, "score": self.score(game)}

    def winner(self, position: Position) -> str | None:
        """A player or `draw`, with the position's lead counted; None if that is not known."""
        name = self.plus(position.lead).name
        if name is None or not position.sided:
            return None
        return "draw" if name == "draw" else PLAYERS[position.turn ^ (name == "loss")]

    def plus(self, points: int) -> "Value":
        return Value(self.low + points, self.high + points, self.depth)

    def for_opponent(self) -> "Value":
        return Value(-self.high, -self.low, self.depth)

    def within(self, other: "Value") -> "Value":
        return Value(max(self.low, other.low), min(self.high, other.high), self.depth)

    def of_move(self, parent: Position, child: Position) -> "Value":
        """What the parent's mover gets by going to a child of this value, the move counted."""
        gain = parent.gain(child)
        low, high, depth = (self if child.turn == parent.turn else self.for_opponent()).plus(gain)
        if low != high or low == 0:
            return Value(low, high)
        if gain:
            return Value(low, high, 1)
        return Value(low, high, None if depth is None else depth + 1)

    def preference(self) -> tuple[int, int]:
        """Sorts exact values with the best first: large margins, quick wins and slow losses."""
        depth = self.depth or 0
        return -self.low, depth if self.low > 0 else -depth


class Entry(NamedTuple):
    """What a table holds of a position."""

    value: Value
    """Without the fifty-move rule."""
    dtz: int = UNKNOWN

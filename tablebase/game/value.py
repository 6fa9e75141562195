"""What a position is worth, and what that makes a move to it worth."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .interface import DRAW, ONGOING, PLAYERS, VALUES, Game, Step


class Result(NamedTuple):
    """For the side to move, under perfect play."""

    value: str
    depth: int | None
    score: int | None = None

    def before(self, step: Step) -> "Result":
        """What a player gets by a move to a position with this result, the move counted."""
        own = (VALUES.index(self.value) - 1 if self.score is None else self.score) * (
            2 * step.again - 1
        )
        total = own + step.gain
        depth = 1 if step.gain else (self.depth or 0) + 1
        value = VALUES[1 + (total > 0) - (total < 0)]
        return Result(value, depth if total else None, None if self.score is None else total)

    def preference(self) -> tuple[int, int, int]:
        """Sorts the best first: large scores, then quick wins, draws, and slow losses."""
        badness = 1 - VALUES.index(self.value)
        return -(self.score or 0), badness, -badness * (self.depth or 0)

    def winner(self, to_move: int | None) -> str | None:
        if to_move is None:
            return None
        return "draw" if self.value == "draw" else PLAYERS[to_move ^ (self.value == "loss")]


LookUp = Callable[[int], Result]
"""From any key of a position in a table, canonical or not."""


def start_row(game: Game, look_up: LookUp) -> dict[str, Any]:
    result = look_up(game.start)
    board = game.text(game.start)
    return {"board": board, **result._asdict(), "winner": result.winner(0), "to_move": PLAYERS[0]}


def opening_rows(game: Game, look_up: LookUp) -> list[dict[str, Any]]:
    """The table `openings`."""
    classes: dict[int, int] = {}
    return [
        {
            "move": move,
            "board": game.text(step.child, 1 - step.again),
            "class": classes.setdefault(game.kernels.canonical(step.child), len(classes) + 1),
            **look_up(step.child).before(step)._asdict(),
        }
        for move, step in game.steps(game.start).items()
    ]


def final_value(game: Game, key: int) -> int | None:
    """For the side to move, once the game is over: the score, or else -1, 0 or 1."""
    if (outcome := game.outcome(key)) == ONGOING:
        return None
    score = game.kernels.score if game.max_score is not None else None
    return int(score(key)) if score else outcome - DRAW


class Bounds(NamedTuple):
    """What a search has shown of a position: the least and the most that its mover can get."""

    low: int
    high: int

    @classmethod
    def of(cls, game: Game, key: int) -> "Bounds":
        """From the rules alone."""
        value, top = final_value(game, key), game.max_score or 1
        return cls(-top, top) if value is None else cls(value, value)

    def within(self, other: "Bounds") -> "Bounds":
        return Bounds(max(self.low, other.low), min(self.high, other.high))

    def before(self, step: Step) -> "Bounds":
        """Of a move to the position."""
        return Bounds(*sorted(step.gain + (end if step.again else -end) for end in self))

    @property
    def value(self) -> str | None:
        signs = {(end > 0) - (end < 0) for end in self}
        return VALUES[DRAW + signs.pop()] if len(signs) == 1 else None

    def score(self, game: Game) -> int | None:
        return self.low if self.low == self.high and game.max_score is not None else None

    def winner(self, to_move: int | None) -> str | None:
        return self.value and Result(self.value, None).winner(to_move)


def winner_of(game: Game, bounds: Bounds, turn: int | None, lead: int | None) -> str | None:
    """`lead` is the mover's in points that the position leaves out, if that is known."""
    if not game.gains:
        return bounds.winner(turn)
    return None if lead is None else Bounds(bounds.low + lead, bounds.high + lead).winner(turn)

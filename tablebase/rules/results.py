"""What a position is worth, and what that makes a move to it worth."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .game import PLAYERS, VALUES, Game


class Result(NamedTuple):
    """For the side to move, under perfect play."""

    value: str
    depth: int | None

    def before(self) -> "Result":
        """What a player gets by moving to a position with this result, the move counted."""
        if self.value == "draw" or self.depth is None:
            return Result("draw", None)
        return Result("loss" if self.value == "win" else "win", self.depth + 1)

    def preference(self) -> tuple[int, int]:
        """Sorts the best first: quick wins, then draws, then slow losses."""
        badness = 1 - VALUES.index(self.value)
        return badness, -badness * (self.depth or 0)

    def winner(self, to_move: int | None) -> str | None:
        if to_move is None:
            return None
        return "draw" if self.value == "draw" else PLAYERS[to_move ^ (self.value == "loss")]


LookUp = Callable[[int], Result]
"""From any key of a position in a table, canonical or not."""


def start_row(game: Game, look_up: LookUp) -> dict[str, Any]:
    result = look_up(game.start)
    board = game.text(game.start)
    return {"board": board, **result._asdict(), "winner": result.winner(0), "score": None}


def opening_rows(game: Game, look_up: LookUp) -> list[dict[str, Any]]:
    """The table `openings`."""
    classes: dict[int, int] = {}
    return [
        {
            "move": move,
            "board": game.text(child, 1),
            "class": classes.setdefault(game.kernels.canonical(child), len(classes) + 1),
            **look_up(child).before()._asdict(),
            "score": None,
        }
        for move, child in game.moves(game.start).items()
    ]

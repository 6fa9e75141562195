"""What a dataset says of its start: the manifest's entry, and the table `openings`."""

from collections.abc import Callable
from typing import Any

from ..game.interface import Game
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..game.value import Value

LookUp = Callable[[Position], Value]


def start_row(game: Game, look_up: LookUp) -> dict[str, Any]:
    start = Position.start(game)
    value = look_up(start)
    return {
        "board": start.board,
        **value.columns(game),
        "winner": value.winner(start),
        "to_move": PLAYERS[start.turn],
    }


def opening_rows(game: Game, look_up: LookUp) -> list[dict[str, Any]]:
    start = Position.start(game)
    classes = dict[int, int]()
    return [
        {
            "move": move,
            "board": child.board,
            "class": classes.setdefault(child.canonical().key, len(classes) + 1),
            **look_up(child).of_move(start, child).columns(game),
        }
        for move, child in start.moves().items()
    ]

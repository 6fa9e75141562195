"""One game from a won or lost position to its end, for a player to follow."""

from collections.abc import Callable

from ..game.position import Position
from .claims import securing
from .compiled_game import Claim
from .searcher import Searcher

Written = Callable[[Position], str | None]
"""The move that a certificate gives the winner."""


def winning_line(
    searcher: Searcher, position: Position, value: int, written: Written = lambda position: None
) -> list[str]:
    """The loser stops each threat in the way that took most work to refute. It may not be the
    longest line. With a draw there is none."""
    line: list[str] = []
    winner = position.turn if value > 0 else 1 - position.turn
    while value and not position.is_over:
        if position.turn == winner:
            line.append(written(position) or securing(searcher, position, 1)[0])
        else:
            line.append(_defence(searcher, position, written))
        position = position.moves()[line[-1]]
    return line


def _defence(searcher: Searcher, position: Position, written: Written) -> str:
    names = {child.key: move for move, child in position.moves().items()}

    def resistance(child: Position) -> tuple[bool, int]:
        return written(child) is not None, searcher.inspect(Claim(child.key, 1)).work

    return names[max(searcher.defences(position) or position.moves().values(), key=resistance).key]

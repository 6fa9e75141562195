"""Following a game towards its endgame tables, by the rules of a variant with larger keys."""

from typing import NamedTuple

from tablebase.game import registry
from tablebase.game.position import Position


class KeyedPosition(NamedTuple):
    """A WholePosition."""

    position: Position

    @classmethod
    def read(cls, variant: str, board: str | None) -> "KeyedPosition":
        game = registry.resolve(variant)
        return cls(Position.start(game) if board is None else Position.parse(game, board))

    @property
    def turn(self) -> int:
        return self.position.turn

    @property
    def sided(self) -> bool:
        return self.position.sided

    @property
    def text(self) -> str:
        return self.position.whole_board

    @property
    def may_be_tabled(self) -> bool:
        return True

    def after(self, typed: str) -> tuple[str, "KeyedPosition"] | None:
        found = self.position.after(typed)
        return found and (found[0], KeyedPosition(found[1]))

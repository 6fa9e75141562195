"""What each player has still to secure, in a game that has passed a leaf of its strategy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..game.outcome import PLAYERS
from ..game.position import Position
from ..store.proof import Row


class Debt(NamedTuple):
    position: Position
    player: int
    bound: int

    @property
    def is_movers(self) -> bool:
        return self.player == self.position.turn

    def after(self, child: Position) -> "Debt":
        gain = self.position.gain(child)
        return Debt(child, self.player, self.bound + (-gain if self.is_movers else gain))


Trails = dict[int, list[Debt]]
"""By player: from its strategy's last row to the end of the game so far."""


def trails_of(positions: Sequence[Position], rows_at: Callable[[Position], list[Row]]) -> Trails:
    trails: Trails = {}
    for position in positions:
        for trail in trails.values():
            trail.append(trail[-1].after(position))
        for row in sorted(rows_at(position), key=lambda row: row.bound):
            player = int(row.strategy_for == PLAYERS[1])
            if row.leaf or player in trails:
                trails[player] = [Debt(position, player, row.bound)]
    return trails

"""The first plies, one position at a time, by the game's Logic. They seed the first plane."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array
from ...game.outcome import DRAW, ONGOING
from ...game.position import Position
from ...jit.lanes import LANES
from ..packing import sign
from ..solved import COLUMNS
from .counts import Totals
from .size import first_ply
from .store import WIDE_COUNT, Planes


class _Arrival(NamedTuple):
    paths: int = 0
    chance: float = 0.0


class Opening:
    """Goes as far as the first plane. No game may end before that."""

    def __init__(self, planes: Planes) -> None:
        self._planes = planes
        self._game = planes.engine.game
        self.first_plane = first_ply(planes.placement)
        self._plies = [{Position.start(self._game): _Arrival(1, 1.0)}]
        for _ in range(self.first_plane):
            later: dict[Position, _Arrival] = defaultdict(_Arrival)
            for position, (paths, chance) in self._plies[-1].items():
                for child in position.moves().values():
                    share = chance / len(position.moves())
                    later[child] = _Arrival(later[child].paths + paths, later[child].chance + share)
            self._plies.append(later)

    def _weight(self, position: Position) -> int:
        is_reduced = self._planes.engine.reduces
        return int(self._game.codec.symmetry.weight(position.key)) if is_reduced else 1

    def classes(self, ply: int) -> list[Position]:
        """In the order of their keys."""
        is_reduced = self._planes.engine.reduces
        least = {position.canonical() if is_reduced else position for position in self._plies[ply]}
        return sorted(least, key=lambda position: position.key)

    def totals(self, ply: int) -> Totals:
        totals = Totals([0] * 4, [0] * 4, [0] * 4, [0.0] * 4)
        classes = set(self.classes(ply))
        for position, (paths, chance) in self._plies[ply].items():
            outcome = ONGOING if position.result is None else DRAW + position.result
            totals.classes[outcome] += position in classes
            totals.positions[outcome] += 1
            totals.paths[outcome] += paths
            totals.chances[outcome] += chance
        return totals

    def seeds(self) -> dict[str, Array]:
        """The first ply's `reached`, `live`, `paths` and `chances`."""
        arrivals = self._plies[-1]
        located = ((self._planes.locate(position.key), position) for position in arrivals)
        by_bit = dict(sorted((place[1], position) for place, position in located if place))
        reached = np.zeros(LANES * self._planes.layout(self.first_plane).words, np.bool_)
        live = reached.copy()
        reached[list(by_bit)] = True
        live[list(by_bit)] = [not position.is_over for position in by_bit.values()]
        paths = [(arrivals[position].paths, 0) for position in by_bit.values()]
        return {
            "reached": np.packbits(reached, bitorder="little").view(np.int64),
            "live": np.packbits(live, bitorder="little").view(np.int64),
            "paths": np.array(paths, np.uint64).view(WIDE_COUNT).ravel(),
            "chances": np.array([arrivals[position].chance for position in by_bit.values()]),
        }

    def rows(self, ply: int, rows: range, value_of: Callable[[int], int]) -> dict[str, Array]:
        """Of a ply before the first plane. `value_of` gives a key's packed value."""
        positions = self.classes(ply)[rows.start : rows.stop]
        records = [self._row(ply, position, value_of) for position in positions]
        kinds = {**COLUMNS, "weight": np.int64}
        found = {name: np.array([row[name] for row in records], kinds[name]) for name in kinds}
        return found | {
            "stored_key": self._planes.ranked_keys.encode(found["key"]),
            "drawn": np.zeros(len(rows), np.bool_),
        }

    def _row(self, ply: int, position: Position, value_of: Callable[[int], int]) -> dict[str, Any]:
        gets = what_moves_get(position, value_of)
        best = max(gets, key=gets.__getitem__)
        weight = self._weight(position)
        paths, chance = self._plies[ply][position]
        return {
            "key": position.key,
            "packed": gets[best],
            "weight": weight,
            "moves": len(gets),
            "good_moves": sum(sign(packed) == sign(gets[best]) for packed in gets.values()),
            "best_move": self._game.notation.names.index(best),
            "ply": ply,
            "paths": (weight * paths, 0),
            "probability": weight * chance,
        }


def what_moves_get(position: Position, value_of: Callable[[int], int]) -> dict[str, int]:
    """Packed values for the mover, with the move counted."""
    theirs = {name: value_of(child.key) for name, child in position.moves().items()}
    return {name: sign(packed) - packed for name, packed in theirs.items()}

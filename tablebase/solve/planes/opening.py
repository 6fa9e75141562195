"""The first plies, one position at a time, by the game's Logic. They seed the first plane."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array
from ...game.outcome import DRAW, ONGOING
from ...game.position import Position
from ...jit.lanes import LANES
from ..packing import MATE, sign
from ..solved import COLUMNS
from .counts import Totals
from .size import first_ply
from .store import WIDE_COUNT, Planes
from .values import packed_by_code


class _Arrival(NamedTuple):
    paths: int = 0
    chance: float = 0.0


class Opening:
    """Goes as far as the first plane."""

    def __init__(self, planes: Planes) -> None:
        self._planes = planes
        self._game = planes.engine.game
        self.first_plane = first_ply(planes.placement)
        self._plies = [{Position.start(self._game): _Arrival(1, 1.0)}]
        self._values: dict[Position, int] = {}
        for _ in range(self.first_plane):
            later: dict[Position, _Arrival] = defaultdict(_Arrival)
            for position, (paths, chance) in self._plies[-1].items():
                children = position.moves().values()
                for child in children:
                    so_far = later[child]
                    share = chance / len(children)
                    later[child] = _Arrival(so_far.paths + paths, so_far.chance + share)
            self._plies.append(later)

    def _class_of(self, position: Position) -> Position:
        return position.canonical() if self._planes.engine.reduces else position

    def _weight(self, position: Position) -> int:
        is_reduced = self._planes.engine.reduces
        return int(self._game.codec.symmetry.weight(position.key)) if is_reduced else 1

    def classes(self, ply: int) -> list[Position]:
        """In the order of their keys."""
        return sorted(set(map(self._class_of, self._plies[ply])), key=lambda position: position.key)

    def totals(self, ply: int) -> Totals:
        totals = Totals([0] * 4, [0] * 4, [0] * 4, [])
        classes = set(self.classes(ply))
        chances = defaultdict(list)
        for position, (paths, chance) in self._plies[ply].items():
            outcome = ONGOING if position.result is None else DRAW + position.result
            totals.classes[outcome] += position in classes
            totals.positions[outcome] += 1
            totals.paths[outcome] += paths
            chances[outcome].append(chance)
        return totals._replace(chances=[math.fsum(chances[outcome]) for outcome in range(4)])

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

    def packed_value_of(self, position: Position) -> int:
        """At any ply. One that has planes must be solved."""
        position = self._class_of(position)
        ply = position.key >> self._game.codec.stage_shift
        if ply >= self.first_plane:
            place = self._planes.locate(position.key)
            assert place
            return int(packed_by_code(ply)[self._planes.column("codes", ply).at(place[0])])
        if position not in self._values:
            ending = MATE * (position.result or 0)
            self._values[position] = max(self._what_moves_get(position).values(), default=ending)
        return self._values[position]

    def _what_moves_get(self, position: Position) -> dict[str, int]:
        """Packed values for the mover, with the move counted."""
        theirs = {name: self.packed_value_of(child) for name, child in position.moves().items()}
        return {name: sign(packed) - packed for name, packed in theirs.items()}

    def rows(self, ply: int, rows: range) -> dict[str, Array]:
        """Of a ply before the first plane. They are counted from its first."""
        positions = self.classes(ply)[rows.start : rows.stop]
        records = [self._row(ply, position) for position in positions]
        kinds = {**COLUMNS, "weight": np.int64, "drawn": np.bool_}
        found = {name: np.array([row[name] for row in records], kinds[name]) for name in kinds}
        return found | {"stored_key": self._planes.ranked_keys.encode(found["key"])}

    def _row(self, ply: int, position: Position) -> dict[str, Any]:
        packed = self.packed_value_of(position)
        gets = self._what_moves_get(position)
        best = next((name for name in gets if gets[name] == packed), None)
        weight = self._weight(position)
        paths, chance = self._plies[ply][position]
        return {
            "key": position.key,
            "packed": packed,
            "weight": weight,
            "drawn": position.result == 0,
            "moves": len(gets),
            "good_moves": sum(sign(other) == sign(packed) for other in gets.values()),
            "best_move": self._game.notation.names.index(best) if best else -1,
            "ply": ply,
            "paths": (weight * paths, 0),
            "probability": weight * chance,
        }

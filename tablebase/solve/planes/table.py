"""Planes as a finished table, for the writer."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from ...array_types import Array
from ...game.position import Position
from ..solved import Layer
from .opening import Opening
from .rows import PlyRows
from .store import Planes


class PlaneTable:
    """Rows can be read as soon as their ply is solved, and until its planes are deleted."""

    def __init__(self, planes: Planes, layers: list[Layer]) -> None:
        self.planes = planes
        self.engine = planes.engine
        self.layers = layers
        self.opening = Opening(planes)

    def __reduce__(self) -> tuple[Any, ...]:
        return PlaneTable, (self.planes, self.layers)

    @property
    def rows(self) -> range:
        return range(self.layers[-1].stop)

    def layers_of(self, rows: range) -> list[Layer]:
        """Those that have any of these rows."""
        return [part for part in self.layers if part.start < rows.stop and rows.start < part.stop]

    def read(self, groups: Iterable[range], full: bool) -> Iterator[dict[str, Array]]:
        rows_of = cache(partial(PlyRows, self.planes, full=full))
        for rows in groups:
            parts = []
            for ply, start, stop in self.layers_of(rows):
                own = range(max(rows.start, start) - start, min(rows.stop, stop) - start)
                if ply < self.opening.first_plane:
                    parts.append(self.opening.rows(ply, own))
                else:
                    parts.append(rows_of(ply).read(own))
            if len(parts) == 1:
                yield parts[0]
            else:
                yield {name: np.concatenate([part[name] for part in parts]) for name in parts[-1]}

    def packed_value_of(self, key: int) -> int:
        game = self.engine.game
        return self.opening.packed_value_of(Position(game, key, game.codec.turn_of(key)))

"""The table while it is being solved: one raw file per column, in key order."""

import bisect
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike

from ..budget import pieces
from ..engine import Engine
from ..work.column import Array, Column

PATHS = np.dtype([("low", "<u8"), ("high", "<u8")])
"""A count of 128 bits, laid out as Arrow's decimal128."""

COLUMNS: dict[str, DTypeLike] = {
    "key": np.int64,
    "packed": np.int16,
    "moves": np.int16,
    "good_moves": np.int16,
    "best_move": np.int16,
    "ply": np.int16,
    "paths": PATHS,
    "probability": np.float64,
}
_CHECKS: dict[str, DTypeLike] = {"reached": np.bool_, "claimed": np.int16}


class Layer(NamedTuple):
    stage: int
    start: int
    stop: int

    @property
    def rows(self) -> range:
        return range(self.start, self.stop)


class Solved(Protocol):
    """A finished table, as rows in the order of their keys."""

    engine: Engine
    layers: list[Layer]

    @property
    def rows(self) -> range: ...

    def read(self, rows: range, full: bool) -> dict[str, Array]:
        """`key` and `packed`, and for a full table whichever other COLUMNS its game has."""

    def packed_value_of(self, key: int) -> int:
        """Of a class in the table."""


@dataclass
class AcyclicTable:
    """A folder of columns, and the slices that they hold."""

    engine: Engine
    folder: Path
    layers: list[Layer]

    def __getitem__(self, name: str) -> Column:
        return Column(self.folder / name, (COLUMNS | _CHECKS)[name])

    @property
    def rows(self) -> range:
        return range(self.layers[-1].stop)

    def read(self, rows: range, full: bool) -> dict[str, Array]:
        names = COLUMNS if full else ("key", "packed")
        return {name: self[name].read(rows) for name in names}

    def packed_value_of(self, key: int) -> int:
        return self["packed"].at(bisect.bisect_left(self.rows, key, key=self["key"].at))

    def parents_of(self, stage: int) -> list[Layer]:
        """Every slice from which one move can reach a stage."""
        stages = (stage - self.engine.game.max_step, stage)
        first, stop = (bisect.bisect_left(self.layers, s, key=lambda p: p.stage) for s in stages)
        return self.layers[first:stop]

    def child_rows(self, parent: Layer) -> range:
        """The rows of every slice that one move from `parent` can reach."""
        furthest = parent.stage + self.engine.game.max_step
        last = bisect.bisect_right(self.layers, furthest, key=lambda part: part.stage) - 1
        return range(parent.stop, self.layers[last].stop)

    def tasks(self, rows: range) -> list[range]:
        """Rows of one slice, cut into units of work. The cuts do not depend on the threads."""
        return pieces(rows, 4 * self.engine.batch_rows)

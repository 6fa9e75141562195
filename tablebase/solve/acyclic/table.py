"""The table while it is being solved: one raw file per column, in key order."""

import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from ...array_types import Array
from ..budget import pieces
from ..engine import Engine
from ..solved import COLUMNS, Layer
from ..work.column import Column

_CHECKS: dict[str, DTypeLike] = {"reached": np.bool_, "claimed": np.int16}


@dataclass
class AcyclicTable:
    """A folder of columns, and the stages that they hold."""

    engine: Engine
    folder: Path
    layers: list[Layer]

    def __getitem__(self, name: str) -> Column:
        return Column(self.folder / name, (COLUMNS | _CHECKS)[name])

    @property
    def rows(self) -> range:
        return range(self.layers[-1].stop)

    def read(self, groups: Iterable[range], full: bool) -> Iterator[dict[str, Array]]:
        names = COLUMNS if full else ("key", "packed")
        return ({name: self[name].read(rows) for name in names} for rows in groups)

    def packed_value_of(self, key: int) -> int:
        least = self.engine.classes(self.engine.pack([key]))[0]
        return self["packed"].at(bisect.bisect_left(self.rows, least, key=self["key"].at))

    def parents_of(self, stage: int) -> list[Layer]:
        """Every stage from which one move can reach a stage."""
        stages = (stage - self.engine.game.codec.max_step, stage)
        first, stop = (bisect.bisect_left(self.layers, s, key=lambda p: p.stage) for s in stages)
        return self.layers[first:stop]

    def child_rows(self, parent: Layer) -> range:
        """The rows of every stage that one move from `parent` can reach."""
        furthest = parent.stage + self.engine.game.codec.max_step
        last = bisect.bisect_right(self.layers, furthest, key=lambda part: part.stage) - 1
        return range(parent.stop, self.layers[last].stop)

    def tasks(self, rows: range) -> list[range]:
        """Rows of one stage, cut into units of work. The cuts do not depend on the threads."""
        return pieces(rows, 4 * self.engine.batch_rows)

"""What each solver leaves for the writer: a finished table, as rows in the order of their keys."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike

from ..array_types import Array
from .engine import Engine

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


class Layer(NamedTuple):
    """The rows of one stage."""

    stage: int
    start: int
    stop: int

    @property
    def rows(self) -> range:
        return range(self.start, self.stop)


class Solved(Protocol):
    engine: Engine
    layers: list[Layer]

    @property
    def rows(self) -> range: ...

    def read(self, groups: Iterable[range], full: bool) -> Iterator[dict[str, Array]]:
        """For each group of rows: `key`, `packed`, and in a full table its game's other COLUMNS.

        A solver that has no need of the rules also gives `stored_key`, `weight`, and `drawn` for
        the games that have ended so. Its lean rows may then lack `key`. In a game with a Clock
        there is also `dtz`, packed as depths are.
        """

    def packed_value_of(self, key: int) -> int:
        """Of any position in the table."""

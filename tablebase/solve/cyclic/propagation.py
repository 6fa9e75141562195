"""What a pass over a game with cycles must say, for `rounds` to run it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from ...array_types import Array, Flags, Integers
from .table import CyclicTable
from .words import Targets

Opener = Callable[[range, Array], bool]
"""Fills the first words of some indices. Returns whether any has an open move."""


class Propagation(ABC):
    """Its methods run on many threads, and in any of a cluster's processes."""

    opening_steps = 0
    """How far the progress bar moves for each index that is opened."""

    def __init__(self, table: CyclicTable, name: str, indices: range, sources: int = 0) -> None:
        """`sources` is the bytes of earlier results that opening may look at."""
        self.table = table
        self.name = name
        self.indices = indices
        self.sources = sources

    @abstractmethod
    def opener(self, window: int | None) -> Opener:
        """A thread may map `window` bytes of earlier results at a time, or with None all."""

    @abstractmethod
    def targets(self, indices: Integers, is_lost: Flags) -> Iterator[Targets]:
        """Of some classes that have just been settled."""

    @abstractmethod
    def check_level(self, level: int) -> None:
        """Raises InputError if the level below this one cannot be held."""

    @abstractmethod
    def store(self, indices: range, words: Array) -> None:
        pass

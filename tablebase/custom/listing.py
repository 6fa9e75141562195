"""The positions of a user's game as they are found: a ply at a time, and in batches."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from .. import machine, words
from ..array_types import Array
from .caller import Caller, Texts, Visit

LONGEST_GAME = 32_000
_POSITION_BYTES, _MOVE_BYTES = 200, 40  # to solve, once they are listed


class Listing:
    """A position's number is its place among the visits."""

    def __init__(self, caller: Caller, memory: int | None) -> None:
        self._caller = caller
        self._room = memory or (machine.resident_memory() + machine.safe_memory())
        self._moves = 0
        self.visited = 0
        self.layers = [0]
        """Where each ply's new positions begin, and where the last ply's end."""
        self.visits: list[Visit] = []
        self.children: list[Array] = []
        """For each visit, where its moves lead."""
        self.relatives: list[Array] = []
        """As `Caller.relatives`, for all positions; -1 for a state that is not reached."""
        self.states: Sequence[Any] = ()
        """Empty if other processes had them."""

    def add(self, visit: Visit, children: Array, found: int, elsewhere: int = 0) -> None:
        """`found` is the positions so far, and `elsewhere` the bytes that other processes hold."""
        self.visits.append(visit)
        self.children.append(children)
        self.visited += len(visit.counts)
        self._moves += len(children)
        to_come = found * _POSITION_BYTES + self._moves * _MOVE_BYTES
        if machine.resident_memory() + elsewhere + to_come > self._room:
            raise self._fault(
                f"is where the game outgrew {words.size(self._room)} of memory, with "
                f"{words.counted(found, 'position')} in {words.plies(len(self.layers))}; make it "
                "smaller, keep counters that only grow out of the state, or allow more --memory"
            )

    def end_ply(self) -> None:
        self.layers.append(self.visited)
        if len(self.layers) > LONGEST_GAME + 1:
            raise self._fault(f"takes over {LONGEST_GAME:,} plies to reach")

    def _fault(self, problem: str) -> Exception:
        last = as_arrow([self.visits[-1].texts])[-1].as_py()
        return self._caller.fault_at("moves", last, problem)

    def column(self, name: str) -> Array:
        """One of a Visit's arrays, for all positions."""
        return np.concatenate([getattr(visit, name) for visit in self.visits])

    def texts(self) -> pa.Array:
        return as_arrow(visit.texts for visit in self.visits)

    def names(self) -> pa.Array:
        return as_arrow(visit.names for visit in self.visits)


def as_arrow(parts: Iterable[Texts]) -> pa.Array:
    """Unlike `pa.array`, this imports no pandas."""
    lengths, characters = zip(*parts, strict=True)
    offsets = np.append(0, np.concatenate(lengths).cumsum(dtype=np.int64))
    buffers = map(pa.py_buffer, (offsets, b"".join(characters)))
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers)

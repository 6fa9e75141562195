"""Telling states apart by a mark of 128 bits, where processes cannot share a dict.

Unequal states get different marks. Equal states nearly always get the same one, but the caller must
check that: two sets may be written in different orders.
"""

import io
import marshal
import pickle
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import xxhash

from ..array_types import Array, Integers
from ..game.kernel import kernel
from ..jit.compiled import Compiled
from .caller import Texts

Marker = Callable[[Sequence[Any]], Array]

ABSENT = -1
_NO_SHARING = 2  # a version of marshal that writes equal strings alike


def _as_marks(digests: bytes) -> Array:
    return np.frombuffer(digests, np.int64).reshape(-1, 2)


def by_marshal(states: Sequence[Any]) -> Array:
    """Quick, for plain values. Raises ValueError for any other."""
    written = map(marshal.dumps, states, repeat(_NO_SHARING))
    return _as_marks(b"".join(map(xxhash.xxh3_128_digest, written)))


def of_texts(texts: Texts) -> Array:
    ends = texts.lengths.cumsum().tolist()
    each = map(texts.characters.__getitem__, map(slice, [0, *ends], ends))
    return _as_marks(b"".join(map(xxhash.xxh3_128_digest, each)))


def by_pickle(states: Sequence[Any]) -> Array:
    out = io.BytesIO()
    pickler = pickle.Pickler(out)
    pickler.fast = True  # as _NO_SHARING
    digests = []
    for state in states:
        pickler.dump(state)
        digests.append(xxhash.xxh3_128_digest(out.getvalue()))
        out.seek(0)
        out.truncate()
    return _as_marks(b"".join(digests))


@kernel
def _slot_of(slots: Array, low: int, high: int) -> int:
    """Where a mark is, or else where it would go."""
    slot = low & (len(slots) - 1)
    while slots[slot, 2] != ABSENT and (slots[slot, 0] != low or slots[slot, 1] != high):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@Compiled
def _look_up(slots: Array, marks: Array, may_add: bool, count: int, numbers: Integers) -> int:
    for i in range(len(marks)):
        slot = _slot_of(slots, marks[i, 0], marks[i, 1])
        if may_add and slots[slot, 2] == ABSENT:
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = marks[i, 0], marks[i, 1], count
            count += 1
        numbers[i] = slots[slot, 2]
    return count


@Compiled
def _move(old: Array, new: Array) -> None:
    for i in range(len(old)):
        if old[i, 2] != ABSENT:
            slot = _slot_of(new, old[i, 0], old[i, 1])
            new[slot, 0], new[slot, 1], new[slot, 2] = old[i, 0], old[i, 1], old[i, 2]


class Numbering:
    """A hash table that numbers marks in the order in which they are first seen."""

    def __init__(self) -> None:
        self.count = 0
        self._slots = np.full((2, 3), ABSENT)

    def add(self, marks: Array) -> Integers:
        if len(self._slots) < 2 * (needed := self.count + len(marks)):
            old, self._slots = self._slots, np.full((2 << needed.bit_length(), 3), ABSENT)
            _move(old, self._slots)
        return self._look_up(marks, may_add=True)

    def find(self, marks: Array) -> Integers:
        return self._look_up(marks, may_add=False)

    def _look_up(self, marks: Array, *, may_add: bool) -> Integers:
        numbers = np.empty(len(marks), np.int64)
        self.count = _look_up(self._slots, marks.copy(), may_add, self.count, numbers)
        return numbers

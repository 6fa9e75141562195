"""Numbering a user's states in the order in which they are first seen.

A dict decides which states are equal, but a large one misses the processor's cache several times a
look-up. So states of plain types are first sought, a batch at a time, by a mark of 128 bits.
"""

import marshal
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count, islice, repeat
from typing import Any

import numpy as np

from ..array_types import Array

_SMALL = 50_000  # states, whose dict stays in the cache
_NO_SHARING = 2  # a version of marshal that writes equal strings alike


def _integers(values: Iterable[int], length: int) -> Array:
    return np.fromiter(values, np.int64, length)


class Numbering:
    def __init__(self) -> None:
        self.states: list[Any] = []
        self.number = defaultdict[Any, int](count().__next__)
        self._plain = True
        self._recent = np.full((1, 3), -1)
        """Each slot has two halves of a mark and a number. A newcomer takes a slot over."""

    def numbers(self, states: Sequence[Hashable]) -> Array:
        """New states get new numbers. Raises TypeError for one that cannot be hashed."""
        marks = self._marks(states) if self._plain and len(self.states) > _SMALL else None
        if marks is None:
            found = _integers(map(self.number.__getitem__, states), len(states))
        else:
            found = self._recall(states, marks)
        self.states += [*islice(reversed(self.number), len(self.number) - len(self.states))][::-1]
        return found.astype(np.int32)

    def _marks(self, states: Sequence[Any]) -> Array | None:
        """Python's own hash is too weak alone: -1 and -2 share one."""
        written = map(marshal.dumps, states, repeat(_NO_SHARING))
        try:
            halves = [_integers(map(hash, own), len(states)) for own in (written, states)]
            return np.stack(halves, 1)
        except ValueError:
            self._plain = False
            return None

    def _recall(self, states: Sequence[Hashable], marks: Array) -> Array:
        if len(self._recent) < 2 * len(self.states):
            kept = self._recent[self._recent[:, 2] >= 0]
            self._recent = np.full((4 << len(self.states).bit_length(), 3), -1)
            self._recent[kept[:, 0] & (len(self._recent) - 1)] = kept
        slots = marks[:, 0] & (len(self._recent) - 1)
        entries = self._recent.take(slots, axis=0)
        missed = np.flatnonzero((entries[:, 0] != marks[:, 0]) | (entries[:, 1] != marks[:, 1]))
        unknown = map(states.__getitem__, missed.tolist())
        entries[missed, 2] = _integers(map(self.number.__getitem__, unknown), len(missed))
        entries[:, :2] = marks
        self._recent[slots[missed]] = entries[missed]
        return entries[:, 2]

"""Sorted runs of keys on disk, and their merging, one range of keys at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ...array_types import Array, Integers, Keys
from ...jit.compiled import Compiled
from ...machine import Workers
from ..budget import FENCE, MERGE_FENCES, pieces
from ..work.column import Column

_MERGE_KEYS = 1 << 17  # sorted within the L2 cache


@Compiled
def _narrow(keys: Keys, offsets: Array) -> int:
    """Keeps the low 32 bits. Returns the others if all keys share them, and else -1."""
    first, differing = keys[0], 0
    for i in range(len(keys)):
        offsets[i] = key = keys[i]
        differing |= key ^ first
    return -1 if differing >> 32 else int((first >> 32) << 32)


def _drop(offsets: Array, base: int, keys: Keys) -> int:
    count, previous = 0, -1
    for offset in offsets:
        keys[np.uint64(count)] = base + offset
        count += offset != previous
        previous = offset
    return count


_drop_repeats = {size: Compiled(_drop) for size in (4, 8)}


def distinct(keys: Keys) -> Array:
    """Sorted, in the same memory."""
    offsets: Array = np.empty(len(keys), np.uint32)  # these sort twice as fast
    if not len(keys) or (base := _narrow(keys, offsets)) < 0:
        offsets, base = keys, 0
    offsets.sort()
    return keys[: _drop_repeats[offsets.itemsize](offsets, base, keys)]


def last_key(stage: Any, shift: int) -> Any:
    return (stage << shift) | ((1 << shift) - 1)


class Run(NamedTuple):
    """Children of some rows: all those that were not yet in the table when it was made."""

    path: Path
    parents: range
    length: int
    fences: Keys
    stages: frozenset[int]
    last_stage: int

    @classmethod
    def of(cls, path: Path, parents: range, shift: int, parts: Iterable[Array]) -> Self:
        length = 0
        fences = [np.empty(0, np.int64)]
        stages = set()
        for keys in filter(len, parts):
            fences.append(keys[-length % FENCE :: FENCE].copy())
            span = np.arange(keys[0] >> shift, (keys[-1] >> shift) + 1)
            counts = np.diff(keys.searchsorted(last_key(span, shift), "right"), prepend=0)
            stages |= set(span[counts > 0].tolist())
            length += len(keys)
        last = max(stages, default=-1)
        return cls(path, parents, length, np.concatenate(fences), frozenset(stages), last)

    @classmethod
    def load(cls, path: Path, parents: range, shift: int, length: int) -> Self:
        parts = map(Column(path, np.int64).read, pieces(range(length), _MERGE_KEYS))
        return cls.of(path, parents, shift, parts)

    def beyond(self, key: int) -> int:
        """About how many of its keys are greater."""
        return max(0, self.length - FENCE * int(self.fences.searchsorted(key, "right")))


class _Range(NamedTuple):
    after: int
    last: int
    starts: Integers
    stops: Array
    """Rows of each run that hold these keys, and a few either side."""


class _Merge:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._columns = [Column(path, np.int64) for path in paths]

    def __call__(self, task: _Range) -> Array:
        parts = list(map(range, task.starts.tolist(), task.stops.tolist()))
        keys = np.empty(sum(map(len, parts)), np.int64)
        count = 0
        for column, rows in zip(self._columns, parts, strict=True):
            count += len(column.read(rows, keys[count:])) if rows else 0
        keys = distinct(keys)
        return keys[slice(*keys.searchsorted((task.after, task.last), "right"))]


def merged(runs: Sequence[Run], after: int, last: int, workers: Workers) -> Iterator[Array]:
    """The distinct keys of some runs, from beyond one key up to another."""
    if not runs:
        return
    inside = [run.fences[slice(*run.fences.searchsorted((after + 1, last)))] for run in runs]
    fences = np.concatenate(inside)
    step = max(_MERGE_KEYS // FENCE, MERGE_FENCES * len(runs))
    fences.sort()
    cuts = np.array([*dict.fromkeys([after, *fences[step::step].tolist(), last])])
    del fences
    # The first fence past each cut, by cut and run.
    past = np.stack([run.fences.searchsorted(cuts, "right") for run in runs], axis=1)
    lengths = np.array([run.length for run in runs])
    tasks = (
        _Range(*ends, np.maximum(low - 1, 0) * FENCE, np.minimum(high * FENCE, lengths))
        for ends, (low, high) in zip(pairwise(cuts.tolist()), pairwise(past), strict=True)
    )
    yield from workers.spread(_Merge, ([run.path for run in runs],), tasks)

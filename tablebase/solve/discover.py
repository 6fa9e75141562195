"""The forward pass: find every reachable class, slice by slice, as an external sort.

Each task turns some parents into a sorted run of their children, on disk. The runs are then
merged, one range of keys at a time. What lies beyond the next slice stays at the end of the key
column, and joins the next merge. So memory does not grow with the table.
"""

import shutil
import threading
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..machine import Workers
from ..progress import Advance
from .engine import Array, Engine
from .index import LAST_KEY, PADDING
from .jit import Compiled
from .scratch import Column, Scratch, Slice, pieces

_RUNS = "runs"
_RUN_BLOCKS = 16
_MERGE_KEYS = 1 << 17  # sorted within the L2 cache
_FENCE = 256  # a run remembers every so-manyth key, to find a range of keys on disk
_RECENT_BITS = 15
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


@Compiled
def _append_unseen(keys: Any, recent: Any, out: Any, count: int) -> int:
    """Most repeats come from nearby parents, and a small cache drops them before the sort."""
    for key in keys:
        slot = np.uint64(key) * _SCATTER >> np.uint64(64 - _RECENT_BITS)
        out[count] = key
        count += recent[slot] != key
        recent[slot] = key
    return count


@Compiled
def _drop_repeats(keys: Any) -> int:
    count, previous = 0, -1
    for key in keys:
        keys[count] = key
        count += key != previous
        previous = key
    return count


def _distinct(keys: Array) -> Array:
    keys.sort()
    return keys[: _drop_repeats(keys)]


class _Run(NamedTuple):
    column: Column
    rows: range
    fences: Array
    last: int

    def around(self, low: int, high: int) -> range:
        """Rows that hold every key from `low` up to `high`, and a few either side."""
        first, stop = self.fences.searchsorted((low, high)).tolist()
        return self.rows[max(first - 1, 0) * _FENCE : stop * _FENCE]


class _Runs:
    """Sorted runs, in one file per thread: a file takes only one write at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ends: dict[int, int] = {}
        self._runs: list[_Run] = []

    def add(self, keys: Array) -> None:
        if len(keys):
            thread = threading.get_ident()
            column, start = Column(self._folder / str(thread), np.int64), self._ends.get(thread, 0)
            column.write(start, keys)
            self._ends[thread] = stop = start + len(keys)
            self._runs.append(
                _Run(column, range(start, stop), keys[::_FENCE].copy(), int(keys[-1]))
            )

    def merged(self, workers: Workers) -> Iterator[Array]:
        if self._runs:
            fences = np.sort(np.concatenate([run.fences for run in self._runs]))
            # Each run adds a read and some stray keys to every range, so many runs need long ones.
            step = max(_MERGE_KEYS // _FENCE, 32 * len(self._runs))
            cuts = dict.fromkeys(fences[::step].tolist())
            yield from workers.map(self._merge, pairwise([*cuts, LAST_KEY]))

    def _merge(self, bounds: tuple[int, int]) -> Array:
        low, high = bounds
        runs = [run for run in self._runs if run.last >= low and run.fences[0] < high]
        parts = [run.around(low, high) for run in runs]
        keys, count = np.empty(sum(map(len, parts)), np.int64), 0
        for run, rows in zip(runs, parts, strict=True):
            count += len(run.column.read(rows, keys[count:]))
        keys = _distinct(keys)
        return keys[slice(*keys.searchsorted(bounds))]


def _children(engine: Engine, parents: Array) -> Array:
    recent = np.full(1 << _RECENT_BITS, -1, np.int64)
    out, count = np.empty(len(parents) * engine.game.most_moves, np.int64), 0
    for block in engine.blocks(parents):
        count = _append_unseen(block.children, recent, out, count)
    return _distinct(out[:count])


def _next_slice(
    table: Scratch, parents: Slice, end: int, workers: Workers
) -> tuple[Slice | None, int]:
    """The slice after `parents`, and the new `end` of the keys that are found so far."""
    engine, column, shift = table.engine, table["key"], table.engine.game.stage_shift
    runs = _Runs(table.folder / _RUNS)
    workers.run(
        lambda rows: runs.add(_children(engine, column.read(rows))),
        pieces(parents.rows, _RUN_BLOCKS * engine.block_rows),
    )
    waiting = range(parents.stop, end)
    workers.run(lambda rows: runs.add(column.read(rows)), pieces(waiting, _MERGE_KEYS))

    stage, stop, end = None, parents.stop, parents.stop
    for keys in runs.merged(workers):
        if stage is None:
            stage = int(keys[0]) >> shift
        column.write(end, keys)
        end += len(keys)
        stop += int(keys.searchsorted((stage + 1 << shift) - 1, "right"))
    return None if stage is None else Slice(stage, parents.stop, stop), end


def discover(table: Scratch, workers: Workers, advance: Advance) -> None:
    """Fill the key column and the list of slices."""
    game = table.engine.game
    table["key"].write(0, np.array([game.start], np.int64))
    table.slices.clear()
    (table.folder / _RUNS).mkdir(exist_ok=True)
    part: Slice | None = Slice(game.start >> game.stage_shift, 0, 1)
    end = 1
    while part:
        table.slices.append(part)
        advance(len(part.rows))
        part, end = _next_slice(table, part, end, workers)
    table["key"].write(end, PADDING)
    shutil.rmtree(table.folder / _RUNS)

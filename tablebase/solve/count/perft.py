"""Counting from the start, one ply at a time, with no table.

The positions of a ply wait on disk with their path counts, in buckets by hash. Each bucket is
merged in memory and its children are dealt to the buckets of the next ply.
"""

import errno
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ... import machine
from ...array_types import Array, Integers, Keys, Outcomes
from ...game.outcome import ONGOING
from ...jit.compiled import Compiled
from ...jit.wide import fold
from ...machine import Workers
from ...progress import Advance
from ..engine import Engine
from ..hashing import scramble
from .rows import COUNT_LIMIT, ply_row

_PATHS = np.dtype("V16")
_BUCKET_RECORDS = 1 << 20
_MAX_BUCKETS = 1024
_DEAL_BYTES = 1 << 25
_SPARE_DISK = 1 << 28


def _merge(keys: Keys, paths: Array, slots: Array) -> int:
    """Add up the paths of equal keys, in place. `slots` is an empty hash table."""
    count, mask = 0, len(slots) - 1
    for i in range(len(keys)):
        slot = np.int64(scramble(fold(keys[i]))) & mask
        while slots[slot] >= 0 and keys[slots[slot]] != keys[i]:
            slot = (slot + 1) & mask
        if slots[slot] >= 0:
            paths[slots[slot]] += paths[i]
        else:
            keys[count], paths[count], slots[slot] = keys[i], paths[i], count
            count += 1
    return count


def _deal(keys: Keys, paths: Array, bounds: Integers, dealt_keys: Keys, dealt_paths: Array) -> None:
    """Sort by bucket, which takes other bits of the hash than a slot does."""
    buckets = len(bounds) - 2
    for i in range(len(keys)):
        bounds[((np.int64(scramble(fold(keys[i])) >> np.uint64(40)) * buckets) >> 24) + 2] += 1
    for bucket in range(buckets):
        bounds[bucket + 2] += bounds[bucket + 1]
    for i in range(len(keys)):
        cursor = ((np.int64(scramble(fold(keys[i])) >> np.uint64(40)) * buckets) >> 24) + 1
        dealt_keys[bounds[cursor]], dealt_paths[bounds[cursor]] = keys[i], paths[i]
        bounds[cursor] += 1


@Compiled
def _total(
    outcomes: Outcomes, weights: Integers, paths: Array, positions: Integers, totals: Array
) -> None:
    for i in range(len(outcomes)):
        positions[outcomes[i]] += weights[i]
        totals[outcomes[i]] += paths[i]


class _Tally(NamedTuple):
    records: int
    classes: int
    positions: list[int]
    """By outcome, as are the paths."""
    paths: list[int]
    onward: float
    """About how many paths the next ply has."""


class _Buckets:
    """One ply. Threads may add to it at once."""

    def __init__(self, folder: Path, ply: int, records: int, key_type: np.dtype[Any]) -> None:
        count = min(_MAX_BUCKETS, -(-records // _BUCKET_RECORDS))
        self.files = [folder / f"{ply}-{bucket}" for bucket in range(count)]
        self.records = 0
        self._type = np.dtype([("key", key_type), ("paths", _PATHS)])
        self._lock = threading.Lock()

    def add(self, keys: Keys, paths: Array, bounds: Integers) -> None:
        records = np.empty(len(keys), self._type)
        records["key"], records["paths"] = keys, paths
        with self._lock:
            if machine.free_disk(self.files[0].parent) < records.nbytes + _SPARE_DISK:
                raise OSError(errno.ENOSPC, "the disk is nearly full")
            self.records += len(records)
            for path, start, stop in zip(self.files, bounds, bounds[1:], strict=False):
                with path.open("ab") as file:
                    file.write(records[start:stop].view(np.uint8).data)

    def take(self, path: Path) -> tuple[Array, Array]:
        records = np.fromfile(path, self._type)
        path.unlink()
        return records["key"].copy(), records["paths"].copy()


class Perft:
    def __init__(self, engine: Engine, folder: Path, workers: Workers) -> None:
        self._engine = engine
        self._folder = folder
        self._workers = workers
        self._merge = Compiled(_merge, engine.game)
        self._deal = Compiled(_deal, engine.game)
        self._now = self._next = _Buckets(folder, 0, 1, engine.key_type)
        self._ply, self._exact = 0, True
        self._add([engine.pack([engine.game.start])], [np.array([1, 0], np.uint64).view(_PATHS)])

    @property
    def records(self) -> int:
        """How many wait for the next `step`; none once every game has ended."""
        return self._next.records

    def step(self, last: bool, advance: Advance) -> dict[str, Any]:
        """The counting columns of the next row of `plies`."""
        most = 0 if last else self.records * self._engine.game.max_moves
        self._now = self._next
        self._next = _Buckets(self._folder, self._ply + 1, most, self._engine.key_type)
        tallies = []
        for tally in self._workers.map(self._visit, self._now.files):
            tallies.append(tally)
            advance(tally.records)
        _, classes, positions, paths, onward = zip(*tallies, strict=True)
        by_outcome = [[*map(sum, zip(*parts, strict=True))] for parts in (positions, paths)]
        exact = self._exact and sum(by_outcome[1]) < COUNT_LIMIT
        row = ply_row(self._ply, sum(classes), by_outcome[0], by_outcome[1], exact)
        self._ply += 1
        self._exact &= sum(onward) < 2 * COUNT_LIMIT  # well before any count could wrap
        return row

    def _visit(self, file: Path) -> _Tally:
        keys, paths = self._now.take(file)
        records = len(keys)
        classes = self._merge(keys, paths, np.full(2 << records.bit_length(), -1, np.int32))
        keys, paths = keys[:classes], paths[:classes]
        positions = np.zeros(ONGOING + 1, np.int64)
        totals = np.zeros(ONGOING + 1, _PATHS)
        outcomes = self._engine.by_parity(self._engine.outcomes(keys), keys, self._ply)
        _total(outcomes, self._engine.weights(keys), paths, positions, totals)
        onward = sum(self._expand(keys, paths)) if self._next.files else 0.0
        exact = [int.from_bytes(total.tobytes(), "little") for total in totals]
        return _Tally(records, classes, positions.tolist(), exact, onward)

    def _expand(self, keys: Keys, paths: Array) -> Iterator[float]:
        children: list[Array] = []
        inherited: list[Array] = []
        for batch in self._engine.batches(keys):
            children.append(batch.children.copy())
            inherited.append(np.repeat(paths[batch.rows], np.diff(batch.ends, prepend=0)))
            yield float(inherited[-1].view(np.uint64)[1::2].sum(dtype=float)) * 2.0**64
            waiting = sum(part.nbytes for part in (*children, *inherited))
            if waiting > _DEAL_BYTES or batch.rows.stop == len(keys):
                self._add(children, inherited)
                children, inherited = [], []

    def _add(self, key_parts: list[Array], path_parts: list[Array]) -> None:
        keys = np.concatenate(key_parts)
        paths = np.concatenate(path_parts)
        bounds = np.zeros(len(self._next.files) + 2, np.int64)
        dealt = np.empty_like(keys), np.empty_like(paths)
        self._deal(keys, paths, bounds, *dealt)
        self._next.add(*dealt, bounds)

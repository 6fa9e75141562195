"""From a child's key to its row: a static search tree over the sorted key column."""

import numpy as np

from ...array_types import Array, Ends, Integers, Keys, MoveNumbers
from ...jit.compiled import Compiled
from ...jit.intrinsics import NODE, count_at_most
from ..engine import Batch
from .table import AcyclicTable

LAST_KEY = 2**63 - 1
PADDING = np.full(NODE, LAST_KEY, np.int64)
"""Follows the last key in the column, so that every node is whole."""

_BATCH = 256


@Compiled
def _descend(tree: Keys, levels: Integers, leaves: Keys, keys: Keys, rows: Integers) -> None:
    # A batch goes down one level at a time, so that no load waits for the one before it.
    for start in range(0, len(keys), _BATCH):
        wanted = keys[start : start + _BATCH]
        at = rows[start : start + _BATCH]
        for i in range(len(wanted)):
            at[i] = 0
        for level in levels:
            for i in range(len(wanted)):
                at[i] = (at[i] + count_at_most(tree, level + at[i], wanted[i]) - 1) * NODE
        for i in range(len(wanted)):
            at[i] += count_at_most(leaves, at[i], wanted[i]) - 1


@Compiled
def _bisect(keys: Keys, starts: Integers, parts: Integers, wanted: Keys, rows: Integers) -> None:
    for first in range(0, len(wanted), _BATCH):
        span = range(first, min(first + _BATCH, len(wanted)))
        longest = 1
        for i in span:
            rows[i] = starts[parts[i]]
            longest = max(longest, starts[parts[i] + 1] - rows[i])
        while longest > 1:
            step = longest >> 1
            longest -= step
            for i in span:
                probe = min(rows[i] + step, starts[parts[i] + 1] - 1)
                rows[i] += (probe - rows[i]) & -np.int64(keys[np.uint64(probe)] <= wanted[i])
        for i in span:
            rows[i] = rows[i] if keys[rows[i]] == wanted[i] else -1


def search(keys: Keys, starts: Integers, parts: Integers, wanted: Keys) -> Array:
    """Each wanted key's row, or -1, looking only in its part: from one start to the next."""
    rows = np.empty(len(wanted), np.int64)
    _bisect(keys, starts, parts, wanted, rows)
    return rows


@Compiled
def _sift(ends: Ends, children: Keys, moves: MoveNumbers, first: int, last: int) -> int:
    start = kept = 0
    for i in range(len(ends)):
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            children[np.uint64(kept)] = child = children[edge]
            moves[np.uint64(kept)] = moves[edge]
            kept += (first <= child) & (child <= last)
        start, ends[i] = ends[i], kept
    return kept


def within(batch: Batch, first: int, last: int) -> Batch:
    """A batch with only the children from one key to another."""
    kept = _sift(batch.ends, batch.children, batch.moves, first, last)
    return batch._replace(
        children=batch.children[:kept], moves=batch.moves[:kept], found=batch.found[:kept]
    )


class StaticBTree:
    """A window of rows in which to find children. Each level holds every 16th key of the next."""

    def __init__(self, table: AcyclicTable, rows: range) -> None:
        # Start below every child, and where nodes fill whole cache lines.
        self.rows = range(max(rows.start - 1, 0) // NODE * NODE, rows.stop)
        self.keys = table["key"].view(range(self.rows.start, rows.stop + NODE))
        sizes = [len(self.rows)]
        while sizes[-1] > NODE:
            sizes.append(-(-sizes[-1] // NODE))
        starts = np.cumsum([0] + [size + -size % NODE for size in sizes[1:]])
        room = np.full(starts[-1] + NODE, LAST_KEY, np.int64)
        self._tree = room[-room.ctypes.data // 8 % NODE :]
        level = self.keys[: len(self.rows)]
        for start, size in zip(starts, sizes[1:], strict=False):
            self._tree[start : start + size] = level[::NODE]
            level = self._tree[start : start + size]
        self._levels = starts[-2::-1].copy()

    def find(self, batch: Batch) -> Array:
        """Each child's place in `rows`; for a child that is absent, that of the key before it."""
        _descend(self._tree, self._levels, self.keys, batch.children, batch.found)
        return batch.found

"""Retrograde analysis of one group of stages, in which positions can repeat.

Each class has one word: the best packed value that it is sure of so far, above a count of its moves
within the group that are not yet known to lose. Results are passed back to parents a level at a
time, the nearest to the end first. Whatever is still open at the end is a draw.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...array_types import Array, Ends, Flags, Integers, Outcomes, PackedValues
from ...errors import DamagedDatasetError, InputError
from ...game.kernel import kernel
from ...game.outcome import DRAW, ONGOING
from ...jit.compiled import Compiled
from ...jit.intrinsics import exchange, prefetch
from ...machine import Workers
from ...progress import Advance
from ..budget import pieces
from ..packing import ABSENT, MATE, sign
from ..work.snapshot import Snapshot
from .indexer import AHEAD
from .table import TASK_INDICES, CyclicTable

CHUNK = 256
"""Indices that are searched together, and only at a level where one of them is due."""

_BATCH_CHUNKS = 512
_OPEN = 0xFFFF
_OPENING_INDICES = 1 << 26  # between offers of a snapshot


def chunk_batches(chunks: Integers) -> Iterator[Array]:
    return (chunks[at : at + _BATCH_CHUNKS] for at in range(0, len(chunks), _BATCH_CHUNKS))


@Compiled
def _begin(
    outcomes: Outcomes,
    ends: Ends,
    found: Integers,
    values: PackedValues,
    counts: Array,
    at: Integers,
    words: Array,
) -> bool:
    """Returns whether every child outside the group was there."""
    start, whole = 0, True
    for i in range(len(ends)):
        best = -MATE if outcomes[i] == ONGOING else (outcomes[i] - DRAW) * MATE
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            packed = values[np.uint64(found[edge])]
            best = max(best, sign(packed) - packed)
            whole = whole & (packed != ABSENT)
        words[at[i]], start = (best << 16) | counts[i], ends[i]
    return whole


@kernel
def _level(word: Any) -> Any:
    """At which this class's result is certain; 0 for one that may yet be drawn."""
    packed = np.int32(word >> 16)
    return np.int32(-packed if (word & _OPEN) == 0 and packed < 0 else max(packed, np.int32(0)))


@Compiled
def _collect(words: Array, chunks: Integers, level: int, due: Array, at: Integers) -> int:
    """Find the classes of this level, and the next level at which each chunk has any."""
    found, now = 0, np.int32(level)
    for chunk in chunks:
        own = words[chunk * CHUNK : chunk * CHUNK + CHUNK]
        hits = np.int32(0)
        later = np.int32(0)
        for i in range(CHUNK):
            its = _level(own[i])
            hits = np.int32(hits + (its == now))
            later = max(later, np.int32(its * (its < now)))
        due[chunk], i = later, 0
        while hits:
            hit = _level(own[np.uint64(i)]) == now
            at[np.uint64(found)] = chunk * CHUNK + i
            found = found + hit
            hits = np.int32(hits - hit)
            i = i + 1
    return found


@Compiled
def _pass_back(
    at: Integers,
    shares: Array,
    parents: tuple[Ends, Integers, bool],
    base: int,
    level: int,
    words: Array,
    touched: Flags,
) -> None:
    (ends, indices, again), start, won = parents, 0, (level - 1) << 16
    for i in range(len(ends)):
        lost = (words[at[i]] < 0) != again
        share = shares[i]
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            prefetch(words, indices[edge + np.uint64(AHEAD)] - base)
            parent = indices[edge] - base
            word = words[np.uint64(parent)] if np.uint64(parent) < np.uint64(len(words)) else 0
            if lost:
                # Nothing else can settle this parent now, so a plain store is safe.
                if word & _OPEN and word < won:
                    words[np.uint64(parent)] = won
                    touched[np.uint64(parent) // np.uint64(CHUNK)] = True
                continue
            while word & _OPEN and word < 0:
                less = word - share
                new = less if less & _OPEN else max(less, -won)
                seen = exchange(words, parent, word, new)
                if seen == word:
                    if not new & _OPEN:
                        touched[np.uint64(parent) // np.uint64(CHUNK)] = True
                    break
                word = seen
        start = ends[i]


@Compiled
def _close(words: Array, values: PackedValues) -> None:
    for i in range(len(values)):
        values[i] = max(words[i] >> 16, 0) if words[i] & _OPEN else words[i] >> 16


class Retrograde:
    """Fills the packed values of one group. Those of the groups before it must be there."""

    def __init__(self, table: CyclicTable, number: int, workers: Workers) -> None:
        self._table = table
        self._indexer = table.indexer
        self._workers = workers
        self._indices = table.indexer.groups[number]
        self._inside = np.zeros(table.engine.game.codec.last_stage + 1, np.bool_)
        self._inside[list(table.indexer.index.groups()[number])] = True
        self._touched = np.zeros(len(self._indices) // CHUNK + 1, np.bool_)
        self._due = np.full(len(self._touched), MATE, np.int32)
        self._words = np.empty(len(self._touched) * CHUNK, np.int32)
        self._words[len(self._indices) :] = ABSENT << 16
        self._state = np.zeros(3, np.int64)
        arrays: list[Array] = [self._state, self._due, self._words]
        self._snapshot = Snapshot(table.folder / f"group-{number}", arrays)

    def run(self, advance: Advance) -> None:
        """Moves on by one for each index, and by one more for each by the end."""
        self._snapshot.restore()
        opened, any_open, settled = self._state.tolist()
        advance(opened + settled)
        earlier = self._table.packed.view(range(self._indices.start))
        for span in pieces(self._indices[opened:], _OPENING_INDICES):
            tasks = pieces(span, TASK_INDICES)
            for indices, some in zip(
                tasks, self._workers.map(partial(self._open, earlier), tasks), strict=True
            ):
                opened = opened + len(indices)
                any_open = any_open | some
                advance(len(indices))
            self._pause(opened, any_open, settled)
        del earlier
        deepest = self._indexer.engine.packing.deepest
        while any_open and (level := int(self._due.max())):
            if (level & (deepest + 1)) == 1:
                raise InputError(f"a win takes {deepest:,} plies or more, which we cannot hold.")
            chunks = np.flatnonzero(self._due == level)
            for count in self._workers.map(partial(self._settle, level), chunk_batches(chunks)):
                settled += count
                advance(count)
            self._due[self._touched] = level - 1
            self._touched[:] = False
            self._pause(opened, any_open, settled)
        self._workers.run(self._store, pieces(self._indices, 16 * TASK_INDICES))
        self._snapshot.discard()
        advance(len(self._indices) - settled)

    def _pause(self, *state: int) -> None:
        self._state[:] = state
        self._snapshot.offer()

    def _own(self, indices: range) -> Array:
        return self._words[indices.start - self._indices.start : indices.stop - self._indices.start]

    def _open(self, earlier: PackedValues, indices: range) -> bool:
        """Returns whether any class has a move within the group."""
        indexer = self._indexer
        engine = self._indexer.engine
        words = self._own(indices)
        words.fill(ABSENT << 16)
        members, keys = self._table.members(indices)
        at = members - indices.start
        shares = indexer.shares(keys)
        opened = False
        conversions = indexer.conversions(keys, self._inside)
        for rows, outcomes, ends, found, moves, inside in conversions:
            found, theirs = engine.packing.children(found, moves, earlier)
            counts = inside * shares[rows]
            if not _begin(outcomes, ends, found, theirs, counts, at[rows], words):
                raise DamagedDatasetError(
                    f"a table that {engine.game.variant} leads into lacks a position. "
                    "`tablebase verify` names it."
                )
            if engine.packing.scored:
                ended = outcomes != ONGOING
                values = engine.packing.pack(engine.scores(keys[rows][ended]), 0)
                words[at[rows][ended]] = values.astype(np.int32) << 16
            opened |= bool(counts.any())
        return opened

    def _settle(self, level: int, chunks: Integers) -> int:
        indexer, base = self._indexer, self._indices.start
        at = np.empty(len(chunks) * CHUNK, np.int64)
        at = at[: _collect(self._words, chunks, level, self._due, at)]
        keys = indexer.keys(at + base)
        shares = indexer.shares(keys)
        for rows, ends, indices, again in indexer.predecessors(keys):
            parents = (ends, indices, again)
            _pass_back(at[rows], shares[rows], parents, base, level, self._words, self._touched)
        return len(at)

    def _store(self, indices: range) -> None:
        values = np.empty(len(indices), np.int16)
        _close(self._own(indices), values)
        self._table.packed.write(indices.start, values)


def solve_group(table: CyclicTable, number: int, workers: Workers, advance: Advance) -> None:
    Retrograde(table, number, workers).run(advance)

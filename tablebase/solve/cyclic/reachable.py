"""The forward pass of a game with cycles: the fewest plies from the start to each class."""

from functools import partial

import numpy as np

from ...array_types import Array, Flags, Integers
from ...jit.compiled import Compiled
from ...machine import Workers
from ...progress import Advance
from ..work.snapshot import Snapshot
from .indexer import Indexer
from .retrograde import CHUNK, chunk_batches
from .table import CyclicTable


@Compiled
def _collect(plies: Array, chunks: Integers, ply: int, indices: Integers) -> int:
    found = 0
    for chunk in chunks:
        for index in range(np.uint64(chunk * CHUNK), np.uint64(chunk * CHUNK + CHUNK)):
            indices[found] = index
            found += plies[index] == ply
    return found


@Compiled
def _mark(indices: Integers, ply: int, plies: Array, touched: Flags) -> None:
    # Threads that meet on an index write the same number.
    for index in indices:
        if plies[np.uint64(index)] < 0:
            plies[np.uint64(index)] = ply
            touched[np.uint64(index) // np.uint64(CHUNK)] = True


def _advance(indexer: Indexer, plies: Array, touched: Flags, ply: int, chunks: Integers) -> int:
    indices = np.empty(len(chunks) * CHUNK + 1, np.int64)
    keys = indexer.keys(indices[: _collect(plies, chunks, ply, indices)])
    for batch in indexer.engine.batches(keys):
        _mark(indexer.locate(batch.children, batch.found), ply + 1, plies, touched)
    return len(keys)


def reach(table: CyclicTable, workers: Workers, advance: Advance) -> None:
    """Fill the column `ply`, with -1 for an index that cannot be reached."""
    indexer, engine = table.indexer, table.engine
    touched = np.zeros(indexer.own.stop // CHUNK + 1, np.bool_)
    plies = np.full(len(touched) * CHUNK, -1, np.int16)
    _mark(indexer.locate(engine.classes(engine.pack([engine.game.start]))), 0, plies, touched)
    state = np.zeros(2, np.int64)
    snapshot = Snapshot(table.folder / "reaching", [state, touched, plies])
    snapshot.restore()
    ply, total = state.tolist()
    advance(total)
    while len(chunks := np.flatnonzero(touched)):
        touched[:] = False
        for found in workers.map(
            partial(_advance, indexer, plies, touched, ply), chunk_batches(chunks)
        ):
            total += found
            advance(found)
        ply += 1
        state[:] = ply, total
        snapshot.offer()
    table.ply.write(0, plies)
    snapshot.discard()

"""The forward pass of a game with cycles: the fewest plies from the start to each class."""

from functools import partial
from typing import Any

import numpy as np

from ..machine import Workers
from ..progress import Advance
from .dense import Dense
from .engine import Array
from .jit import Compiled
from .retrograde import CHUNK, batches
from .snapshot import Snapshot
from .space import Space


@Compiled
def _collect(plies: Any, chunks: Any, ply: int, places: Any) -> int:
    found = 0
    for chunk in chunks:
        for place in range(np.uint64(chunk * CHUNK), np.uint64(chunk * CHUNK + CHUNK)):
            places[found] = place
            found += plies[place] == ply
    return found


@Compiled
def _mark(places: Any, ply: int, plies: Any, touched: Any) -> None:
    # Threads that meet on a place write the same number.
    for place in places:
        if plies[np.uint64(place)] < 0:
            plies[np.uint64(place)] = ply
            touched[np.uint64(place) // np.uint64(CHUNK)] = True


def _advance(space: Space, plies: Array, touched: Array, ply: int, chunks: Array) -> int:
    places = np.empty(len(chunks) * CHUNK + 1, np.int64)
    keys = space.keys(places[: _collect(plies, chunks, ply, places)])
    for block in space.engine.blocks(keys):
        _mark(space.locate(block.children, block.found), ply + 1, plies, touched)
    return len(keys)


def reach(table: Dense, workers: Workers, advance: Advance) -> None:
    """Fill the column `ply`, with -1 for a place that cannot be reached."""
    space, engine = table.space, table.engine
    touched = np.zeros(space.own.stop // CHUNK + 1, np.bool_)
    plies = np.full(len(touched) * CHUNK, -1, np.int16)
    _mark(space.locate(engine.classes(engine.pack([engine.game.start]))), 0, plies, touched)
    state = np.zeros(2, np.int64)
    snapshot = Snapshot(table.folder / "reaching", [state, touched, plies])
    snapshot.restore()
    ply, total = state.tolist()
    advance(total)
    while len(chunks := np.flatnonzero(touched)):
        touched[:] = False
        for found in workers.map(partial(_advance, space, plies, touched, ply), batches(chunks)):
            total += found
            advance(found)
        ply += 1
        state[:] = ply, total
        snapshot.offer()
    table.ply.write(0, plies)
    snapshot.discard()

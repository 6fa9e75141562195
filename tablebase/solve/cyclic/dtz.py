"""The dtz of a table that the general solver has solved.

No dtz is above its position's depth. So each starts there, and falls until none changes.
"""

from functools import partial
from itertools import count

import numpy as np

from ...array_types import PackedValues
from ...machine import Workers
from ...progress import Advance
from ..backup import back_up_dtz
from ..budget import pieces
from ..packing import ABSENT, MATE
from .table import TASK_INDICES, CyclicTable


def _start(table: CyclicTable, dtz: PackedValues, indices: range) -> int:
    """Returns the greatest depth."""
    packed = table.packed.read(indices)
    own = np.where(packed == ABSENT, np.int16(0), packed)
    dtz[indices.start : indices.stop] = own
    return MATE - int(np.abs(own[own != 0]).min(initial=MATE))


def _improve(table: CyclicTable, dtz: PackedValues, settled: int, indices: range) -> bool:
    """For those that are above `settled`. Returns whether any has changed."""
    own = dtz[indices.start : indices.stop]
    due = indices.start + np.flatnonzero((own != 0) & (np.abs(own) < MATE - settled))
    has_changed = False
    for batch in map(table.locate, table.engine.batches(table.indexer.keys(due))):
        values = back_up_dtz(table.engine, batch, dtz)
        has_changed |= not np.array_equal(values, dtz[due[batch.rows]])
        dtz[due[batch.rows]] = values
    return has_changed


def solve_dtz(table: CyclicTable, workers: Workers, advance: Advance) -> None:
    assert table.dtz and table.engine.game.clock
    dtz = table.dtz.view(range(table.indexer.own.stop))
    for group in table.indexer.groups:
        tasks = pieces(group, TASK_INDICES)
        deepest = max(workers.map(partial(_start, table, dtz), tasks), default=0)
        for passes in count(1):
            # Unless a curse may yet be lifted, each pass settles one more level.
            settled = passes if deepest <= table.engine.game.clock.plies else 1
            if not any(list(workers.map(partial(_improve, table, dtz, settled), tasks))):
                break
        advance(len(group))

"""Backward induction over the stages, from the last to the first."""

import numpy as np

from ...array_types import Array
from ...machine import Workers
from ...progress import Advance
from ..backup import MOVE_COLUMNS, rate
from ..budget import LOOKUP_BYTES, pieces, windows
from ..engine import Batch
from ..packing import Packing
from ..solved import Layer
from ..work.journal import Journal, gaps
from .btree import LAST_KEY, StaticBTree, within
from .table import AcyclicTable

_KEPT_ROWS = 1 << 26


def _joined(old: dict[str, Array], new: dict[str, Array], packing: Packing) -> dict[str, Array]:
    """The ratings by two sets of children."""
    joined = {"packed": np.maximum(old["packed"], new["packed"])}
    if len(new) == 1:
        return joined
    scores = [packing.scores(rated["packed"]) for rated in (old, new)]
    lower = new["best_move"].view(np.uint16) < old["best_move"].view(np.uint16)
    better = np.where(new["packed"] == old["packed"], lower, new["packed"] > old["packed"])
    return joined | {
        "moves": old["moves"] + new["moves"],
        "good_moves": old["good_moves"] * (scores[0] >= scores[1])
        + new["good_moves"] * (scores[1] >= scores[0]),
        "best_move": np.where(better, new["best_move"], old["best_move"]),
    }


class BackwardPass:
    """Rates rows by their children in one window, on top of the windows before it."""

    values = "packed"
    """The column that holds the children's packed values."""

    def __init__(
        self, table: AcyclicTable, window: range, first: bool, last: bool, full: bool
    ) -> None:
        self.tree = StaticBTree(table, window)
        self._table, self._first, self._full = table, first, full
        self._child_values = table[self.values].view(self.tree.rows)
        low = -1 if first else table["key"].at(window.start)
        high = LAST_KEY if last else table["key"].at(window.stop) - 1
        self._bounds = None if first and last else (low, high)

    def find(self, batch: Batch) -> Batch:
        batch = within(batch, *self._bounds) if self._bounds else batch
        self.tree.find(batch)
        return batch

    def _look_up(self, batch: Batch) -> tuple[Batch, Array]:
        return self.find(batch), self._child_values

    def __call__(self, rows: range) -> tuple[range, dict[str, Array]]:
        table = self._table
        keys = table["key"].read(rows)
        rated = rate(table.engine, keys, self._look_up, self._full)
        if self._first:
            return rows, rated
        old = {name: table[name].read(rows) for name in rated}
        return rows, _joined(old, rated, table.engine.packing)


def child_windows(table: AcyclicTable, part: Layer, workers: Workers) -> list[range]:
    """Ranges of rows that fit memory, and between them hold every child of a stage."""
    rows = table.child_rows(part)
    if table.engine.game.codec.max_step > 1:
        # Neighbouring stages then get the same windows, and can share their search trees.
        grid = (1 << len(rows).bit_length()) >> 3 or 1
        rows = range(rows.start // grid * grid, rows.stop)
    return windows(rows, workers.room // LOOKUP_BYTES)


def solve_rows(
    kind: type[BackwardPass],
    table: AcyclicTable,
    rows: range,
    children: list[range],
    full: bool,
    workers: Workers,
    advance: Advance,
) -> None:
    """Fill some rows of one stage, with a pass over them for each window of children."""
    for number, window in enumerate(children):
        setting = (table, window, number == 0, number == len(children) - 1, full)
        for task, rated in workers.spread(kind, setting, table.tasks(rows)):
            for name, values in rated.items():
                table[name].write(task.start, values)
            advance((len(task) + number) // len(children))


def backward_induction(
    table: AcyclicTable, full: bool, journal: Journal, workers: Workers, advance: Advance
) -> None:
    """Fill the column `packed`, and for a full table the MOVE_COLUMNS, the last stage first."""
    step = f"solve {'full' if full else 'lean'}"
    columns = [table[name] for name in ("packed", *(MOVE_COLUMNS if full else ()))]
    done = [rows for rows, _ in journal.kept(step)]
    table["packed"].blank(len(table.rows))
    for part in reversed(table.layers):
        children = child_windows(table, part, workers)
        left = gaps(part.rows, done)
        advance(len(part.rows) - sum(map(len, left)))
        # Each span reads every window anew, so with several it should be as long as one.
        span = max(_KEPT_ROWS, len(children[0]) * (len(children) > 1))
        for rows in (rows for gap in left for rows in pieces(gap, span)):
            solve_rows(BackwardPass, table, rows, children, full, workers, advance)
            journal.keep(step, rows, columns)
    workers.forget()

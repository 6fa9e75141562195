"""Backward induction as a check of keys and packed values that came from elsewhere."""

from dataclasses import dataclass

import numpy as np

from ...array_types import Flags, Integers, Keys
from ...jit.compiled import Compiled
from ...machine import Workers
from ...progress import Advance
from ..budget import pieces
from ..engine import Batch
from .backward import BackwardPass, child_windows, solve_rows
from .table import AcyclicTable

_SCAN_ROWS = 1 << 21


@dataclass
class Unreachable(Exception):
    row: int


@dataclass
class MissingChild(Exception):
    key: int
    row: int
    """The row that it should follow."""


@Compiled
def _mark(children: Keys, found: Integers, keys: Keys, reached: Flags) -> int:
    """Returns the first child that is absent, or -1."""
    for edge in range(len(children)):
        row = np.uint64(found[edge])
        if keys[row] != children[edge]:
            return edge
        reached[row] = True
    return -1


class _Check(BackwardPass):
    values = "claimed"

    def __init__(
        self, table: AcyclicTable, window: range, first: bool, last: bool, full: bool
    ) -> None:
        super().__init__(table, window, first, last, full)
        self._reached = table["reached"].view(self.tree.rows)

    def find(self, batch: Batch) -> Batch:
        batch = super().find(batch)
        if (edge := _mark(batch.children, batch.found, self.tree.keys, self._reached)) >= 0:
            row = self.tree.rows.start + int(batch.found[edge])
            raise MissingChild(int(batch.children[edge]), row)
        return batch


def check_values(table: AcyclicTable, full: bool, workers: Workers, advance: Advance) -> int | None:
    """A row whose `claimed` packed value is wrong, or None.

    This fills the columns that `backward_induction` does.

    A wrong row can make its parents seem wrong too, so the row comes from the last stage at fault.
    """
    for rows in pieces(table.rows, _SCAN_ROWS):
        table["reached"].write(rows.start, np.zeros(len(rows), np.bool_))
    table["reached"].write(0, np.ones(1, np.bool_))
    culprit = None
    for part in table.layers:
        # The rules only ever see a key that they produced themselves.
        for rows in pieces(part.rows, _SCAN_ROWS):
            if not (reached := table["reached"].read(rows)).all():
                raise Unreachable(rows[reached.argmin()])
        children = child_windows(table, part, workers)
        solve_rows(_Check, table, part.rows, children, full, workers, advance)
        for rows in pieces(part.rows, _SCAN_ROWS):
            if (wrong := table["packed"].read(rows) != table["claimed"].read(rows)).any():
                culprit = rows[int(wrong.argmax())]
    return culprit

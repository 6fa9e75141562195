"""The sweep as a check of keys and merits that came from elsewhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..machine import Workers
from ..progress import Advance
from .engine import Block
from .jit import Compiled
from .plan import pieces
from .scratch import Scratch
from .sweep import Sweep, child_windows, sweep_rows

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
def _mark(children: Any, found: Any, keys: Any, reached: Any) -> int:
    """Returns the first child that is absent, or -1."""
    for edge in range(len(children)):
        row = np.uint64(found[edge])
        if keys[row] != children[edge]:
            return edge
        reached[row] = True
    return -1


class _Check(Sweep):
    merits = "claimed"

    def __init__(self, table: Scratch, window: range, first: bool, last: bool, full: bool) -> None:
        super().__init__(table, window, first, last, full)
        self._reached = table["reached"].view(self.index.rows)

    def find(self, block: Block) -> Block:
        block = super().find(block)
        if (edge := _mark(block.children, block.found, self.index.keys, self._reached)) >= 0:
            row = self.index.rows.start + int(block.found[edge])
            raise MissingChild(int(block.children[edge]), row)
        return block


def check_merits(table: Scratch, full: bool, workers: Workers, advance: Advance) -> int | None:
    """A row whose `claimed` merit is wrong, or None. This fills the columns that `sweep` does.

    A wrong row can make its parents seem wrong too, so the row comes from the last slice at fault.
    """
    for rows in pieces(table.rows, _SCAN_ROWS):
        table["reached"].write(rows.start, np.zeros(len(rows), np.bool_))
    table["reached"].write(0, np.ones(1, np.bool_))
    culprit = None
    for part in table.slices:
        # The rules only ever see a key that they produced themselves.
        for rows in pieces(part.rows, _SCAN_ROWS):
            if not (reached := table["reached"].read(rows)).all():
                raise Unreachable(rows[reached.argmin()])
        children = child_windows(table, part, workers)
        sweep_rows(_Check, table, part.rows, children, full, workers, advance)
        for rows in pieces(part.rows, _SCAN_ROWS):
            if (wrong := table["merit"].read(rows) != table["claimed"].read(rows)).any():
                culprit = rows[int(wrong.argmax())]
    return culprit

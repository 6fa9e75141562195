"""The sweep as a check of keys and merits that came from elsewhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..machine import Workers
from ..progress import Advance
from .engine import Array, Block
from .jit import Compiled
from .scratch import Scratch, Slice, pieces
from .sweep import Sweep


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
    def __init__(self, table: Scratch, part: Slice, full: bool) -> None:
        super().__init__(table, part, full)
        self._reached = table["reached"].view(self.index.rows)

    def find(self, block: Block) -> Array:
        found = super().find(block)
        if (edge := _mark(block.children, found, self.index.keys, self._reached)) >= 0:
            raise MissingChild(int(block.children[edge]), self.index.rows.start + int(found[edge]))
        return found

    def wrong_row(self, rows: range) -> int | None:
        # The rules only ever see a key that they produced themselves.
        reached = self._table["reached"].read(rows)
        if not reached.all():
            raise Unreachable(rows[reached.argmin()])
        rated = self.rate(rows)
        wrong = rated.pop("merit") != self._table["merit"].read(rows)
        for name, values in rated.items():
            self._table[name].write(rows.start, values)
        return rows[int(wrong.argmax())] if wrong.any() else None


def check_merits(table: Scratch, full: bool, workers: Workers, advance: Advance) -> int | None:
    """A row whose merit is wrong, or None. For a full table this fills the MOVE_COLUMNS.

    A wrong row can make its parents seem wrong too, so the row comes from the last slice at fault.
    """
    for rows in pieces(table.rows, 1 << 22):
        table["reached"].write(rows.start, np.zeros(len(rows), np.bool_))
    table["reached"].write(0, np.ones(1, np.bool_))
    culprit = None
    for part in table.slices:
        tasks = table.tasks(part)
        for rows, wrong in zip(
            tasks, workers.map(_Check(table, part, full).wrong_row, tasks), strict=True
        ):
            culprit = culprit if wrong is None else wrong
            advance(len(rows))
    return culprit

"""Carrying amounts, such as paths or chances, from a table's rows to their children, ply by ply."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ...array_types import Array, Integers
from ...jit.compiled import Compiled
from ...machine import Workers
from ..budget import pieces
from ..work.column import Column

Report = TypeVar("Report")

PATHS = np.dtype("V16")
"""A count of 128 bits."""
_TASK_ROWS = 1 << 16


def _deposit(rows: Integers, amounts: Array, totals: Array) -> None:
    for i in range(len(rows)):
        totals[rows[i]] += amounts[i]


# A Compiled takes one type of array, and each kind of amount has its own.
_DEPOSITS = {PATHS: Compiled(_deposit), np.dtype(float): Compiled(_deposit)}


def deposit(rows: Integers, amounts: Array, totals: Array) -> None:
    """Add each amount to its row's total, in order."""
    _DEPOSITS[amounts.dtype](rows, amounts, totals)


class Shares(NamedTuple):
    """What some rows pass on."""

    children: Integers
    amounts: Sequence[Array]
    """For each kind of amount, an entry for each child."""


Share = Callable[[Integers, Sequence[Array]], tuple[Shares, Report]]
"""`(rows, their amounts)`: what they pass on, and anything that the caller wants to know."""


class PlyWalk(Generic[Report]):
    """Amounts are added in the order of the rows, so sums of doubles do not depend on threads."""

    def __init__(self, folder: Path, size: int, row: int, amounts: Sequence[Array]) -> None:
        """It begins with one row of `size`. Each of its `amounts` is an array of one entry."""
        first = [np.array([True]), *amounts]  # the first column says which rows have anything
        self._columns = [
            Column(folder / f"walk-{side}-{kind}", amount.dtype)
            for side in (0, 1)
            for kind, amount in enumerate(first)
        ]
        views = [column.zeros(size) for column in self._columns]
        self._now, self._next = views[: len(first)], views[len(first) :]
        for view, amount in zip(self._now, first, strict=True):
            view[row : row + 1] = amount
        self._size = size
        self._span = range(row, row + 1)

    @property
    def is_over(self) -> bool:
        return not self._span

    def step(self, share: Share[Report], workers: Workers) -> Iterator[Report]:
        """One ply. `share` runs on any thread; its reports come in the order of the rows."""
        reached, *totals = self._next
        low, high = self._size, -1
        parts = pieces(self._span, _TASK_ROWS)
        for visited in workers.map(partial(self._visit, share), parts):
            if visited is None:
                continue
            (children, amounts), report = visited
            for amount, total in zip(amounts, totals, strict=True):
                deposit(children, amount, total)
            reached[children] = True
            low = children.min(initial=low)
            high = children.max(initial=high)
            yield report
        self._now, self._next, self._span = self._next, self._now, range(low, high + 1)

    def delete(self) -> None:
        self._now = self._next = []  # Windows deletes no file that is mapped
        for column in self._columns:
            column.path.unlink()

    def _visit(self, share: Share[Report], part: range) -> tuple[Shares, Report] | None:
        reached, *views = self._now
        rows = np.flatnonzero(reached[part.start : part.stop]) + part.start
        if not len(rows):
            return None
        amounts = [view[rows] for view in views]
        for view in self._now:
            view[rows] = np.zeros(1, view.dtype)
        return share(rows, amounts)

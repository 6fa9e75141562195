"""Looking up scattered rows of a column that may be larger than memory."""

import numpy as np

from ...array_types import Array, Integers
from .column import Column, release

_MAX_WINDOWS = np.iinfo(np.uint16).max  # numpy sorts such numbers by radix


class Pages:
    def __init__(self, column: Column, rows: int, window: int | None) -> None:
        """A thread maps about `window` bytes at a time. With None, all stay mapped."""
        self._column = column
        self._rows = range(rows)
        self._length = max((window or 0) // column.dtype.itemsize, rows // _MAX_WINDOWS + 1)
        self.whole = column.view(self._rows) if window is None else None

    def look_up(self, rows: Integers) -> tuple[Integers, Array]:
        """Where the rows are in an array, and that array."""
        if self.whole is not None:
            return rows, self.whole
        return np.arange(len(rows)), self.take(rows)

    def take(self, rows: Integers) -> Array:
        if self.whole is not None:
            return self.whole[rows]
        values = np.empty(len(rows), self._column.dtype)
        numbers = (rows // self._length).astype(np.uint16)
        order = np.argsort(numbers, kind="stable")
        for own in filter(len, np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)):
            window = self._rows[int(numbers[own[0]]) * self._length :][: self._length]
            values[own] = self._column.view(window)[rows[own] - window.start]
        return values

    def release(self) -> None:
        if self.whole is not None:
            release(self.whole)

"""The table while it is being solved: one raw file per column, in key order."""

import bisect
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike

from ..machine import Workers
from .engine import Array, Engine

PATHS = np.dtype([("low", "<u8"), ("high", "<u8")])
"""A count of 128 bits, laid out as Arrow's decimal128."""

COLUMNS: dict[str, DTypeLike] = {
    "key": np.int64,
    "merit": np.int16,
    "moves": np.int16,
    "good_moves": np.int16,
    "best_move": np.int16,
    "ply": np.int16,
    "paths": PATHS,
    "probability": np.float64,
    "reached": np.bool_,
}


class Column:
    """An array on disk. Threads may write to different parts of it at once."""

    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        self.path, self.dtype = path, np.dtype(dtype)
        path.touch()

    def write(self, start: int, values: Array) -> None:
        with self._editing() as file:
            file.seek(start * self.dtype.itemsize)
            file.write(values.view(np.uint8).data)

    def read(self, rows: range, out: Array | None = None) -> Array:
        values = np.empty(len(rows), self.dtype) if out is None else out[: len(rows)]
        with self.path.open("rb") as file:
            file.seek(rows.start * self.dtype.itemsize)
            if file.readinto(values.view(np.uint8).data) != values.nbytes:
                raise OSError(f"the work file {self.path} is cut short")
        return values

    def view(self, rows: range) -> Array:
        """The rows mapped into memory, until the array is dropped."""
        if not rows:
            return np.empty(0, self.dtype)
        offset = rows.start * self.dtype.itemsize
        return np.asarray(np.memmap(self.path, self.dtype, "r+", offset, len(rows)))

    def blank(self, length: int) -> Array:
        """A view of rows that take no room until `write` fills them."""
        with self._editing() as file:
            file.truncate(length * self.dtype.itemsize)
        return self.view(range(length))

    def zeros(self, length: int) -> Array:
        """A view that may be written to."""
        with self._editing() as file:
            file.truncate(0)
            # A mapped page that finds the disk full kills the process; this raises instead.
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, length * self.dtype.itemsize)
        return self.blank(length)

    @contextmanager
    def _editing(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("r+b") as file:
                yield file
        except OSError as error:
            error.filename = str(self.path)
            raise

    def checksum(self, workers: Workers, rows: range | None = None) -> int:
        """Notices a file that was cut short, zeroed or flipped, at the speed of reading."""
        size, unit = self.path.stat().st_size, self.dtype.itemsize
        whole = range(size)
        raw, span = (
            Column(self.path, np.uint8),
            whole[rows.start * unit : rows.stop * unit] if rows else whole,
        )

        def total(part: range) -> list[int]:
            data, words = raw.read(part), len(part) // 8 * 8
            return [int(data[:words].view(np.uint64).sum()), *data[words:].tolist()]

        return zlib.crc32(repr([len(span), *workers.map(total, pieces(span, 1 << 21))]).encode())


class Slice(NamedTuple):
    stage: int
    start: int
    stop: int

    @property
    def rows(self) -> range:
        return range(self.start, self.stop)


def pieces(rows: range, length: int) -> list[range]:
    return [rows[start : start + length] for start in range(0, len(rows), length)]


class Solved(Protocol):
    """A finished table, as rows in the order of their keys."""

    engine: Engine
    slices: list[Slice]

    @property
    def rows(self) -> range: ...

    def read(self, rows: range, full: bool) -> dict[str, Array]:
        """`key` and `merit`, and for a full table whichever other COLUMNS its game has."""

    def merit_of(self, key: int) -> int:
        """Of a class in the table."""


@dataclass
class Scratch:
    """A folder of columns, and the slices that they hold."""

    engine: Engine
    folder: Path
    slices: list[Slice]

    def __post_init__(self) -> None:
        self._columns: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(self.folder / name, COLUMNS[name])
        return self._columns[name]

    @property
    def rows(self) -> range:
        return range(self.slices[-1].stop)

    def read(self, rows: range, full: bool) -> dict[str, Array]:
        names = [name for name in COLUMNS if name != "reached"] if full else ("key", "merit")
        return {name: self[name].read(rows) for name in names}

    def merit_of(self, key: int) -> int:
        row = int(self["key"].view(self.rows).searchsorted(key))
        return int(self["merit"].read(range(row, row + 1))[0])

    def child_rows(self, parent: Slice) -> range:
        """The rows of every slice that one move from `parent` can reach."""
        furthest = parent.stage + self.engine.game.longest_step
        last = bisect.bisect_right(self.slices, furthest, key=lambda part: part.stage) - 1
        return range(parent.stop, self.slices[last].stop)

    def tasks(self, part: Slice) -> list[range]:
        """A slice cut into units of work. The cuts do not depend on the threads."""
        return pieces(part.rows, 4 * self.engine.block_rows)

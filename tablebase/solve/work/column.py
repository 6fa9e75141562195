"""Arrays on disk, and checksums that tell a resumed solve which parts it may keep."""

import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import xxhash
from numpy.typing import DTypeLike

from ...array_types import Array, Bytes
from ...machine import Workers
from ..budget import pieces

_SUM_BYTES = 1 << 21


class Checksum(NamedTuple):
    """Some bytes of a file. It notices if they are cut short, zeroed or flipped."""

    path: str
    start: int
    stop: int
    checksum: int

    def holds(self, workers: Workers) -> bool:
        try:
            return self == Column(Path(self.path), np.uint8).checksum(range(*self[1:3]), workers)
        except OSError:
            return False


def checksum(
    read: Callable[[range], Bytes], span: range, each: Callable[..., Iterable[bytes]] = map
) -> int:
    """Of a span of bytes, in pieces that threads can share."""
    digests = each(lambda part: xxhash.xxh3_64_digest(read(part).data), pieces(span, _SUM_BYTES))
    return xxhash.xxh32_intdigest(b"".join(digests))


class Column:
    """Threads and processes may write to different parts of one at once."""

    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        self.path = path
        self.dtype = np.dtype(dtype)

    def write(self, start: int, values: Array) -> None:
        with self.editing() as file:
            file.seek(start * self.dtype.itemsize)
            # Without a lock, NFS writes back whole pages, and with them a neighbour's stale rows.
            with suppress(AttributeError, OSError):
                os.lockf(file.fileno(), os.F_LOCK, max(values.nbytes, 1))
            file.write(values.view(np.uint8).data)

    def put(self, start: int, values: Array) -> Checksum:
        """Write, and give the checksum without reading it back."""
        self.write(start, values)
        raw = values.view(np.uint8)
        total = checksum(lambda part: raw[part.start : part.stop], range(len(raw)))
        offset = start * self.dtype.itemsize
        return Checksum(str(self.path), offset, offset + len(raw), total)

    def read(self, rows: range, out: Array | None = None) -> Array:
        values = np.empty(len(rows), self.dtype) if out is None else out[: len(rows)]
        with self.path.open("rb") as file:
            file.seek(rows.start * self.dtype.itemsize)
            if file.readinto(values.view(np.uint8).data) != values.nbytes:
                raise OSError(f"the work file {self.path} is cut short")
        return values

    def at(self, row: int) -> int:
        return int(self.read(range(row, row + 1))[0])

    def view(self, rows: range) -> Array:
        """The rows mapped into memory, until the array is dropped."""
        if not rows:
            return np.empty(0, self.dtype)
        offset = rows.start * self.dtype.itemsize
        return np.asarray(np.memmap(os.fspath(self.path), self.dtype, "r+", offset, len(rows)))

    def blank(self, length: int) -> Array:
        """A view of rows that take no room until `write` fills them."""
        with self.editing() as file:
            file.truncate(length * self.dtype.itemsize)
        return self.view(range(length))

    def zeros(self, length: int) -> Array:
        """A view that may be written to."""
        with self.editing() as file:
            file.truncate(0)
        self.reserve(length)
        return self.blank(length)

    def reserve(self, length: int) -> None:
        """A mapped page that finds the disk full kills the process; this raises instead."""
        with self.editing() as file:
            if length and hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, length * self.dtype.itemsize)

    def delete(self) -> None:
        """In the background, since the disk can take a while to free a large file."""
        with suppress(FileNotFoundError):
            trash = self.path.replace(self.path.with_name(f"{self.path.name}.deleted"))
            Thread(target=trash.unlink, kwargs={"missing_ok": True}).start()

    def checksum(self, rows: range, workers: Workers) -> Checksum:
        span = range(rows.start * self.dtype.itemsize, rows.stop * self.dtype.itemsize)
        total = checksum(Column(self.path, np.uint8).read, span, workers.map)
        return Checksum(str(self.path), span.start, span.stop, total)

    @contextmanager
    def editing(self) -> Iterator[BinaryIO]:
        flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
        try:
            with os.fdopen(os.open(self.path, flags, 0o666), "r+b") as file:
                yield file
        except OSError as error:
            error.filename = str(self.path)
            raise


def release(view: Array) -> None:
    """Take a view's pages out of our memory. Any that are used again come back from the file."""
    source: Any = view
    while isinstance(source, np.ndarray):
        source = source.base
    if isinstance(source, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        source.madvise(mmap.MADV_DONTNEED)

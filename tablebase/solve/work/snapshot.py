"""Copies on disk of a pass that works in memory, so that a crash costs minutes."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np

from ...array_types import Array
from .column import Column, checksum

INTERVAL = 120.0
_WORK_PER_SAVE = 20


class Snapshot:
    """The file holds the arrays end to end, and then their checksums."""

    def __init__(self, path: Path, arrays: Sequence[Array]) -> None:
        self._file = Column(path, np.uint8)
        self._arrays = [a.view(np.uint8) for a in arrays]
        ends = list(accumulate(map(len, self._arrays), initial=0))
        self._spans = list(map(range, ends, ends[1:]))
        self._sums = range(ends[-1], ends[-1] + 8 * len(arrays))
        self._due = time.monotonic() + INTERVAL

    def restore(self) -> None:
        """Fill the arrays, if there is a sound copy."""
        with suppress(FileNotFoundError):
            if self._file.path.stat().st_size == self._sums.stop and np.array_equal(
                self._file.read(self._sums), self._checksums(self._file)
            ):
                for array, span in zip(self._arrays, self._spans, strict=True):
                    self._file.read(span, array)

    def offer(self) -> None:
        """Save the arrays if it is time. No thread may be changing them."""
        if (began := time.monotonic()) < self._due:
            return
        draft = Column(
            self._file.path.with_suffix(f".{int.from_bytes(os.urandom(8))}.tmp"), np.uint8
        )
        for array, span in zip(self._arrays, self._spans, strict=True):
            draft.write(span.start, array)
        draft.write(self._sums.start, self._checksums(draft))
        with draft.path.open("r+b") as file:
            os.fsync(file.fileno())
        draft.path.replace(self._file.path)
        ended = time.monotonic()
        self._due = ended + (INTERVAL and max(INTERVAL, _WORK_PER_SAVE * (ended - began)))

    def discard(self) -> None:
        self._file.path.unlink(missing_ok=True)

    def _checksums(self, file: Column) -> Array:
        return np.array([checksum(file.read, span) for span in self._spans]).view(np.uint8)

"""A sweep's results on disk: a ledger with a chunk for each level, and a part for each block.

A checksum follows each chunk. So a sweep that was stopped can replay the levels that it finished.
"""

from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import xxhash

from ...array_types import Array, Integers
from ..budget import pieces
from .ledger import head_of

_NUMBER_BYTES = 4
_READ_NUMBERS = 1 << 20


class Levels:
    """It never shortens its file. A sweep that runs twice at once writes the same bytes twice."""

    def __init__(self, file: BinaryIO, blocks: int) -> None:
        self._file = file
        self._blocks = blocks
        self._head_length = blocks + 2
        self._is_replaying = True
        self.starts = [0]

    def read(self, span: range) -> Array:
        """Fewer numbers, if the file ends before the span does."""
        self._file.seek(span.start * _NUMBER_BYTES)
        raw = bytearray(len(span) * _NUMBER_BYTES)
        length = self._file.readinto(raw)  # type: ignore[attr-defined]
        return np.frombuffer(raw, np.uint32, length // _NUMBER_BYTES)

    def _write(self, start: int, numbers: Array) -> None:
        self._file.seek(start * _NUMBER_BYTES)
        self._file.write(numbers.data)

    def replay(self) -> Integers | None:
        """Where each block's records begin in the next level, if an earlier run finished that."""
        start = self.starts[-1]
        if not self._is_replaying:
            return None
        head = self.read(range(start, start + self._head_length))
        self._is_replaying = False
        if len(head) < self._head_length or head[0] != self._blocks:
            return None
        stop = start + int(head[-1])
        digest = xxhash.xxh3_64()
        for span in pieces(range(start + len(head), stop), _READ_NUMBERS):
            digest.update(self.read(span).data)
        if self.read(range(stop, stop + 2)).tobytes() != self._seal(digest, head):
            return None
        self._is_replaying = True
        return self._advance(head)

    def append(self, found: Iterable[tuple[int, Integers, Array]]) -> Integers:
        """From runs of blocks in order: the first, their counts, and their records."""
        start = self.starts[-1]
        at = start + self._head_length
        all_counts = np.zeros(self._blocks, np.int64)
        digest = xxhash.xxh3_64()
        for first_block, counts, records in found:
            all_counts[first_block : first_block + len(counts)] = counts
            digest.update(records.data)
            self._write(at, records)
            at += len(records)
        head = head_of(all_counts)
        self._write(at, np.frombuffer(self._seal(digest, head), np.uint32))
        self._write(start, head)
        return self._advance(head)

    def _seal(self, digest: xxhash.xxh3_64, head: Array) -> bytes:
        digest.update(head.data)
        return digest.digest()

    def _advance(self, head: Array) -> Integers:
        offsets: Integers = self.starts[-1] + head[1:].astype(np.int64)
        self.starts.append(int(offsets[-1]) + 2)
        return offsets

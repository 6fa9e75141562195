"""The transposition table, which threads share without locks and which grows as it fills.

An entry is two words: its data, and that mixed with the position's check, so that a torn one
matches nothing. The data is a tag, the logarithm of the work behind it, and a payload. Check and
tag are 84 bits of hash.
"""

import mmap
import os
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

import numpy as np

from ..array_types import Array
from ..game.kernel import highest_bit, kernel
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, int64_at
from .compiled_game import TAG_BITS

FOUND = 1 << 38
"""Set in all data, just above the payload."""

_WORK, _TAG = 39, 64 - TAG_BITS
_BUCKET = 8  # words: one cache line. The first bucket holds only how many follow it
_FIRST_BYTES, _GROWTH = 1 << 25, 4
_KEPT_WORK = 10
_PIECE = 1 << 22


@kernel
def bucket_of(table: int, check: int) -> int:
    buckets: int = int64_at(table)[0]
    return table + _BUCKET * WORD * (1 + ((((check >> 33) & 0x7FFFFFFF) * buckets) >> 31))


@kernel
def variant_of(tag: int, kind: int, bound: int) -> int:
    """A tag for something else that is known of a position, about one bound."""
    return tag ^ ((bound + 2048) * 4 + kind)


@kernel
def probe(table: int, check: int, tag: int) -> int:
    """An entry's data, or 0."""
    bucket = int64_at(bucket_of(table, check))
    found = 0
    for slot in range(0, _BUCKET, 2):
        data = bucket[slot]
        matches = ((bucket[slot + 1] ^ data ^ check) | ((data ^ (tag << _TAG)) >> _TAG)) == 0
        found = data if matches else found
    return found


@kernel
def work_of(data: int) -> int:
    return (data >> _WORK) & 31


@kernel
def _put(table: int, check: int, data: int) -> None:
    """In place of the position's own entry, or else of the least work.

    Two threads may add a position twice. The last copy is the one that `probe` reads.
    """
    bucket = int64_at(bucket_of(table, check))
    least = 1 << 16
    for slot in range(0, _BUCKET, 2):
        old = bucket[slot]
        own = ((bucket[slot + 1] ^ old ^ check) | ((old ^ data) >> _TAG)) == 0
        rank = -slot if own else work_of(old) + 1 + (old != 0)
        least = min(least, (rank << 3) | slot)
    bucket[least & 7] = data
    bucket[(least & 7) + 1] = check ^ data


@kernel
def store(table: int, check: int, tag: int, payload: int, nodes: int, earlier: int) -> None:
    """`earlier` is the data that this replaces, whose work counts too."""
    work = min(highest_bit((nodes + (1 << work_of(earlier)) * (earlier != 0)) | 1), 31)
    _put(table, check, (tag << _TAG) | (work << _WORK) | FOUND | payload)


@Compiled
def _merge(entries: Array, table: int, min_work: int) -> None:
    for at in range(0, len(entries), 2):
        data = entries[at]
        if data and work_of(data) >= min_work:
            _put(table, entries[at + 1] ^ data, data)


class TranspositionTable:
    def __init__(self, most: int) -> None:
        """It takes no more than so many bytes, even while it grows."""
        self._most = max(most * _GROWTH // (_GROWTH + 1), 1 << 20)
        self._maps: list[mmap.mmap] = []
        self._entries = self._allocate(
            self._most if self._most < _GROWTH * _FIRST_BYTES else _FIRST_BYTES
        )

    @property
    def address(self) -> int:
        return address_of(self._entries)

    def _allocate(self, size: int) -> Array:
        private = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
        buckets = size // (_BUCKET * WORD)
        self._maps.append(mmap.mmap(-1, buckets * _BUCKET * WORD, **private))
        with suppress(AttributeError, OSError):
            self._maps[-1].madvise(mmap.MADV_HUGEPAGE)
        entries = np.frombuffer(self._maps[-1], np.int64)
        entries[0] = buckets - 1
        return entries

    def grow(self, move_to: Callable[[int], None]) -> None:
        """If it is half full and may. Searches go on meanwhile, and `move_to` the new address."""
        old = self._entries[_BUCKET:]
        sample = old[: 1024 * _BUCKET]
        if old.nbytes * 2 > self._most or np.count_nonzero(sample) * 2 < len(sample):
            return
        self._entries = self._allocate(self._next_size(2 * old.nbytes))
        _merge(old, self.address, 0)
        move_to(self.address)
        _merge(old, self.address, _KEPT_WORK)  # what was found during the first copy
        self._release()

    def _release(self) -> None:
        """Give back the memory of outgrown tables. A thread that is still in one reads zeros."""
        with suppress(AttributeError, OSError):
            for outgrown in self._maps[:-1]:
                outgrown.madvise(mmap.MADV_DONTNEED)

    def save(self, file: BinaryIO) -> None:
        """The entries that took much work. A damaged one, like a torn one, matches nothing."""
        pairs = self._entries[_BUCKET:].reshape(-1, 2)
        step = _PIECE // (2 * WORD)
        for part in (pairs[start : start + step] for start in range(0, len(pairs), step)):
            file.write(part[((part[:, 0] >> _WORK) & 31) >= _KEPT_WORK].tobytes())

    def restore(self, file: BinaryIO) -> None:
        size = min(4 * os.fstat(file.fileno()).st_size, self._most)
        if size > self._entries.nbytes:
            self._entries = self._allocate(self._next_size(size))
            self._release()
        while piece := file.read(_PIECE):
            whole = np.frombuffer(piece, np.int64, len(piece) // (2 * WORD) * 2)
            _merge(whole.copy(), self.address, 0)

    def _next_size(self, least: int) -> int:
        """Each size is a fixed share of the next, so the last two together fit the limit."""
        size = self._most
        while size // _GROWTH >= least:
            size //= _GROWTH
        return size

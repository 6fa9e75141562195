"""Sparse sets of slots on disk. A ledger is a file of chunks, and each chunk has numbered parts.

    chunk:   | how many parts | where each part begins, and where the last ends | records |
    record:  | which quarter of a word, counted within its block | its 16 bits |

Every number has 32 bits, and a chunk's offsets count from its own start.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...array_types import Array, Integers
from ...game.kernel import kernel
from ..work.column import Column

QUARTER = 16
QUARTER_MASK = (1 << QUARTER) - 1


class Chunks(NamedTuple):
    """A ledger as compiled code reads it."""

    numbers: Array
    starts: Integers


class Ledger(NamedTuple):
    path: Path
    starts: Sequence[int]
    """Of each chunk, and then the end of the last."""

    @property
    def column(self) -> Column:
        return Column(self.path, np.uint32)

    def mapped(self) -> Chunks:
        return Chunks(
            self.column.view(range(self.starts[-1])), np.array(self.starts[:-1], np.int64)
        )


@kernel
def number_at(numbers: Array, at: int) -> int:
    """With a sign, or numba's arithmetic on it would end in floats."""
    return int(np.int64(numbers[at]))


@kernel
def part_of(chunks: Chunks, chunk: int, part: int) -> tuple[int, int]:
    """Where its records start and stop. A chunk leaves out any empty parts at its end."""
    start = chunks.starts[chunk]
    if part >= number_at(chunks.numbers, start):
        return start, start
    offset = start + 1 + part
    return start + number_at(chunks.numbers, offset), start + number_at(chunks.numbers, offset + 1)


@kernel
def unpacked(record: int) -> tuple[int, int]:
    """Its word, counted within its block, and its bits in their place in that word."""
    quarter = record >> QUARTER
    return quarter >> 2, (record & QUARTER_MASK) << (QUARTER * (quarter & 3))


def head_of(counts: Integers) -> Array:
    """What a chunk begins with, from the records of each part."""
    head = np.empty(len(counts) + 2, np.uint32)
    head[0] = len(counts)
    head[1] = len(head)
    head[2:] = len(head) + np.cumsum(counts)
    return head

"""The word that a pass keeps for each index, and the loops over such words.

    | the best packed value that the class is sure of so far, 16 bits | its open moves, 16 bits |

Results are passed on a level at a time, the highest first. A level is the size of a packed value.
"""

from typing import NamedTuple

import numpy as np

from ...array_types import Array, Ends, Flags, Integers
from ...game.kernel import kernel, lowest_bit
from ...jit.compiled import Compiled
from ...jit.intrinsics import exchange, prefetch
from ...jit.levels import scan_levels
from ..packing import ABSENT
from .indexer import AHEAD

CHUNK = 256
"""Indices that are searched together, and only at a level where one of them is due."""

_LINE_WORDS = 16  # in a line of the processor's cache

OPEN_MOVES = 0xFFFF
NO_CLASS = ABSENT << 16
UNOPENED = NO_CLASS | 1

SHARE_BITS = 8
"""A letter to another block is the offset of an index in the pass, and then its share."""


class Targets(NamedTuple):
    """The indices that some classes pass their results to."""

    ends: Ends
    indices: Integers
    shares: Integers
    """For each class: how many open moves it takes from a target, or 0 if the target then wins."""


@Compiled
def collect(
    words: Array, chunks: Integers, level: int, due: Array, at: Integers, is_lost: Flags
) -> int:
    """Find the classes of this level, and the next level at which each chunk has any."""
    found, now = 0, np.int32(level)
    for number in range(len(chunks)):
        first = chunks[number] * CHUNK
        ahead = chunks[min(number + 2, len(chunks) - 1)] * CHUNK
        for line in range(0, CHUNK, _LINE_WORDS):
            prefetch(words, ahead + line)
        later = np.int32(0)
        for part in range(first, first + CHUNK, 64):
            hits, next_level = scan_levels(words, part, now)
            later = max(later, next_level)
            while hits:
                offset = part + lowest_bit(hits)
                at[np.uint64(found)] = offset
                is_lost[np.uint64(found)] = words[np.uint64(offset)] < 0
                found += 1
                hits &= hits - 1
        due[chunks[number]] = later
    return found


@kernel
def _tell(words: Array, at: int, share: int, won: int, touched: Flags) -> None:
    word = words[np.uint64(at)]
    if not share:
        # Nothing else can settle this class now, so a plain store is safe.
        if word & OPEN_MOVES and word < won:
            words[np.uint64(at)] = won
            touched[np.uint64(at) // np.uint64(CHUNK)] = True
        return
    while word & OPEN_MOVES and word < 0:
        less = word - share
        new = less if less & OPEN_MOVES else max(less, -won)
        seen = exchange(words, at, word, new)
        if seen == word:
            if not new & OPEN_MOVES:
                touched[np.uint64(at) // np.uint64(CHUNK)] = True
            return
        word = seen


@Compiled
def pass_on(targets: Targets, first: int, level: int, words: Array, touched: Flags) -> None:
    """To those among `words`, which begin at the index `first`."""
    (ends, indices, shares), start, won = targets, 0, (level - 1) << 16
    for i in range(len(ends)):
        share = shares[i]
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            prefetch(words, indices[edge + np.uint64(AHEAD)] - first)
            at = indices[edge] - first
            if np.uint64(at) < np.uint64(len(words)):
                _tell(words, at, share, won, touched)
        start = ends[i]


@Compiled
def write_letters(
    targets: Targets, whole: tuple[int, int], own: tuple[int, int], letters: Integers
) -> int:
    """To those in the pass that are not in our block. Each span is a first index and a length."""
    (ends, indices, shares), start, count = targets, 0, 0
    for i in range(len(ends)):
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            offset = indices[edge] - whole[0]
            is_theirs = np.uint64(indices[edge] - own[0]) >= np.uint64(own[1])
            letters[np.uint64(count)] = (offset << SHARE_BITS) | shares[i]
            count += int((np.uint64(offset) < np.uint64(whole[1])) & is_theirs)
        start = ends[i]
    return count


@Compiled
def read_letters(letters: Integers, offset: int, level: int, words: Array, touched: Flags) -> None:
    """`offset` is that of the first word in the pass."""
    won = (level - 1) << 16
    for letter in letters:
        share = letter & ((1 << SHARE_BITS) - 1)
        _tell(words, (letter >> SHARE_BITS) - offset, share, won, touched)

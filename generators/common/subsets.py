"""Numbering the ways to put some like pieces on the free points of a board."""

import math
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate, chain, combinations
from typing import NamedTuple

from tablebase.game.kernel import ConstArray, count_bits, kernel

_LISTED = 3  # sets of up to so many pieces are looked up, not worked out
_GUIDE_BITS = 8


class Subsets(NamedTuple):
    """Kernels over bitboards. Ranks rise with the bitboards, and skip the points `taken`."""

    total: Callable[[int, int], int]
    """`(free points, pieces)`: how many sets there are."""
    rank: Callable[[int, int], int]
    """`(bits, taken)`"""
    unrank: Callable[[int, int, int], int]
    """`(rank, pieces, taken)`"""


def subsets(points: int) -> Subsets:
    binomials = ConstArray(
        math.comb(free, pieces) for pieces in range(points + 1) for free in range(64)
    )
    bits = [1 << point for point in range(points)]
    few = [sorted(map(sum, combinations(bits, pieces))) for pieces in range(_LISTED + 1)]
    listed = ConstArray(chain(*few))
    firsts = ConstArray(accumulate(map(len, few), initial=0))
    # A rank's leading bits give a point that is at or just above the set's highest.
    by_pieces = [binomials[64 * pieces :][: points + 1] for pieces in range(points + 1)]
    shifts = ConstArray(max(own[-1].bit_length() - _GUIDE_BITS, 0) for own in by_pieces)
    guides = ConstArray(
        bisect_left(own, (leading + 1) << shift) - 1
        for own, shift in zip(by_pieces, shifts, strict=True)
        for leading in range(1 << _GUIDE_BITS)
    )

    @kernel
    def count(free: int, pieces: int) -> int:
        return binomials[pieces * 64 + free]

    @kernel
    def rank(bits: int, taken: int) -> int:
        total = pieces = 0
        while bits:
            pieces += 1
            total += count(count_bits((bits - 1) & ~bits & ~taken), pieces)
            bits &= bits - 1
        return total

    @kernel
    def unrank(rank: int, pieces: int, taken: int) -> int:
        bits = 0
        while pieces > _LISTED:
            point = guides[(pieces << _GUIDE_BITS) + (rank >> shifts[pieces])]
            while count(point, pieces) > rank:
                point -= 1
            rank -= count(point, pieces)
            bits |= 1 << point
            pieces -= 1
        bits |= listed[firsts[pieces] + rank]
        while taken:
            bits += bits & -(taken & -taken)  # moves up whatever is at or above a taken point
            taken &= taken - 1
        return bits

    return Subsets(count, rank, unrank)

"""Numbering the ways to put some like pieces on the free points of a board."""

import math
from collections.abc import Callable
from itertools import accumulate, chain, combinations
from typing import NamedTuple

from tablebase.game.kernel import ConstArray, count_bits, kernel

_LISTED = 3  # sets of up to so many pieces are looked up, not worked out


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
        point = points - count_bits(taken)
        while pieces > _LISTED:
            point -= 1
            if count(point, pieces) <= rank:
                rank -= count(point, pieces)
                bits |= 1 << point
                pieces -= 1
        bits |= listed[firsts[pieces] + rank]
        while taken:
            bits += bits & -(taken & -taken)  # moves up whatever is at or above a taken point
            taken &= taken - 1
        return bits

    return Subsets(count, rank, unrank)

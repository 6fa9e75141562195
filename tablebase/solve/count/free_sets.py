"""Counting boards by sums over subsets, where a stone may go on any empty cell.

A side's set of stones is free if it holds no goal. A board is unfinished when both sets are free.
One array has, for every set of cells, how many free sets of one size lie within it. Looking up the
cells that each set of the other side leaves empty then counts the boards.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...array_types import Array, Bytes, Integers
from ...game.kernel import count_bits, kernel
from ...jit.compiled import Compiled

FREE, JUST_WON, PLAYED_ON = range(3)
"""A set has just won if it holds a goal, and would be free without one of its stones."""
_STATES = 4
_CACHED_SETS = 1 << 16


class Query(NamedTuple):
    """The boards on which a side has a free set of some size, and which a symmetry fixes."""

    side: int
    size: int
    symmetry: tuple[int, ...]


@kernel
def _add_halves(counts: Array, start: int, stop: int, bit: int) -> None:
    for block in range(start, stop, 2 * bit):
        without = counts[block : block + bit]
        within = counts[block + bit : block + 2 * bit]
        for at in range(np.uint64(bit)):
            within[at] += without[at]


@Compiled
def _sum_over_subsets(counts: Array) -> None:
    """The zeta transform. The low bits are done a piece at a time, while that is in the cache."""
    piece = min(len(counts), _CACHED_SETS)
    for start in range(0, len(counts), piece):
        bit = 1
        while bit < piece:
            _add_halves(counts, start, start + piece, bit)
            bit *= 2
    bit = piece
    while bit < len(counts):
        _add_halves(counts, 0, len(counts), bit)
        bit *= 2


@Compiled
def _classify(goals_held: Array, largest: int, kinds: Bytes) -> None:
    """Each set's size and state, as one number."""
    for stones in range(len(kinds)):
        size = count_bits(stones)
        state = PLAYED_ON if goals_held[stones] else FREE
        rest = stones if state == PLAYED_ON and size <= largest else 0
        while rest:
            if not goals_held[stones ^ (rest & -rest)]:
                state = JUST_WON
                break
            rest &= rest - 1
        kinds[stones] = _STATES * size + state


@Compiled
def _sum_by_kind(kinds: Bytes, counts: Array, totals: Integers) -> None:
    """Each set adds the count of its complement."""
    last = np.uint64(len(kinds) - 1)
    for stones in range(np.uint64(len(kinds))):
        totals[kinds[stones]] += counts[last - stones]


class FreeSets:
    """Threads may share one. Each then takes four bytes for every set of cells."""

    def __init__(self, cells: int, goals: Sequence[Iterable[int]]) -> None:
        """`goals` has each side's, as masks of the cells."""
        self.cells = cells
        first, second = map(frozenset, goals)
        self.is_impartial = first == second
        kinds = self._classified(first)
        self._kinds = kinds, kinds if self.is_impartial else self._classified(second)

    def _classified(self, goals: Iterable[int]) -> Bytes:
        held = np.zeros(1 << self.cells, np.int32)
        held[list(goals)] = 1
        _sum_over_subsets(held)
        kinds = np.empty(len(held), np.uint8)
        _classify(held, (self.cells + 1) // 2, kinds)
        return kinds

    def count(self, query: Query) -> list[list[int]]:
        """The boards, by the size of the other side's set and then by its state."""
        own, other = self._kinds[query.side], self._kinds[1 - query.side]
        cycles = _cycles(query.symmetry)
        if len(cycles) < self.cells:
            # A set that a symmetry fixes is made of whole cycles.
            fixed = np.zeros(1, np.int32)
            for cycle in cycles:
                fixed = np.concatenate([fixed, fixed | cycle])
            own, other = own[fixed], other[fixed]
        counts = np.empty(len(own), np.int32)
        np.equal(own, _STATES * query.size + FREE, out=counts)
        _sum_over_subsets(counts)
        totals = np.zeros(_STATES * (self.cells + 1), np.int64)
        _sum_by_kind(other, counts, totals)
        return list(totals.reshape(-1, _STATES).tolist())


def _cycles(symmetry: Sequence[int]) -> list[int]:
    """As masks of the cells."""
    cycles = set()
    for cell in range(len(symmetry)):
        cycle = 0
        while not (cycle >> cell) & 1:
            cycle |= 1 << cell
            cell = symmetry[cell]
        cycles.add(cycle)
    return sorted(cycles)

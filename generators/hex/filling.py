"""Cells of Hex that can be filled without changing who wins.

A cell is dead if its neighbours leave no chain any use for it. Two neighbours are captured by a
side if its stone on either leaves the other dead: it can answer the one with the other.
"""

from collections.abc import Callable

from tablebase.game.kernel import ConstArray, kernel, large_kernel, lowest_bit
from tablebase.game.logic import Board

RING = ((1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1), (0, 1))
"""The steps to a cell's neighbours, in order round it."""

_DEAD = ("XXXX??", "XXX?O?", "XX?OO?")


def _is_dead(ring: int) -> bool:
    """`ring` has six bits for X's neighbours, and above them six for O's."""
    return any(
        all(
            mark == "?" or (ring >> ((at + turn) % 6 + 6 * (mark == second))) & 1
            for at, mark in enumerate(pattern)
        )
        for pattern in _DEAD
        for turn in range(6)
        for second in "XO"
    )


def build_fill(width: int, height: int) -> Callable[[int, int], Board]:
    """A kernel from X's stones and O's to the same, with such cells filled."""
    area = width * height
    around = []
    borders = []
    for y in range(height):
        for x in range(width):
            inside = [(0 <= x + dx < width, 0 <= y + dy < height) for dx, dy in RING]
            steps = zip(RING, inside, strict=True)
            around += [x + dx + (y + dy) * width if all(fits) else area for (dx, dy), fits in steps]
            # An edge is its owner's stones. Past a corner, it is nobody's.
            borders.append(sum((a != b) << (at + 6 * b) for at, (a, b) in enumerate(inside)))
    near, edges = ConstArray(around), ConstArray(borders)
    dead = ConstArray(map(int, map(_is_dead, range(4096))))
    full = (1 << area) - 1

    @kernel
    def ring_of(xs: int, os: int, cell: int) -> int:
        ring = edges[cell]
        for way in range(6):
            ring |= (
                ((xs >> near[6 * cell + way]) & 1) | (((os >> near[6 * cell + way]) & 1) << 6)
            ) << way
        return ring

    @kernel
    def captured(xs: int, os: int, cell: int, ring: int) -> Board:
        """The cell and a neighbour, as stones for X or for O, if either side has captured them."""
        for bit in range(12):
            other = near[6 * cell + bit % 6]
            if dead[ring | (1 << bit)] and ((full & ~(xs | os)) >> other) & 1:
                back = bit // 6 * 6 + (bit + 3) % 6
                if dead[ring_of(xs, os, other) | (1 << back)]:
                    both = (1 << cell) | (1 << other)
                    return (both, 0) if bit < 6 else (0, both)
        return 0, 0

    @large_kernel
    def fill(xs: int, os: int) -> Board:
        rest = full & ~(xs | os)
        while rest:
            cell = lowest_bit(rest)
            rest &= rest - 1
            ring = ring_of(xs, os, cell)
            more_xs, more_os = (1 << cell, 0) if dead[ring] else captured(xs, os, cell, ring)
            if more_xs | more_os:
                xs, os = xs | more_xs, os | more_os
                rest = full & ~(xs | os)
        return xs, os

    return fill

"""Quarto for the prover.

A state is the attributes' planes, 16 bits apart, and the plane of places in use. Attributes are
negated as need be, so that the piece in hand is 0.
"""

from collections.abc import Callable

from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel, lowest_bit
from tablebase.game.search import NO_TT, Pair, Tactics, offer

from .planes import build_least, lines_of

_PLANE = 0xFFFF
_SMALL, _MIRRORED = 4, 7  # empty cells


def tactics(side: int, enter: Callable[[int], tuple[int, int, int]]) -> Tactics:
    area, pieces, least = side * side, 1 << side, build_least(side)
    masks, full, every = ConstArray(lines_of(side)), (1 << side * side) - 1, (1 << (1 << side)) - 1
    having = ConstArray(sum(1 << n for n in range(pieces) if n >> i & 1) for i in range(side))
    spread = ConstArray(sum((n >> i & 1) << 16 * i for i in range(side)) for n in range(pieces))
    count = len(masks)

    @kernel
    def deadly(planes: int, used: int) -> int:
        """The pieces that would complete a line."""
        found = 0
        for line in range(count):
            filled = masks[line] & used
            for i in range(side if count_bits(filled) == side - 1 else 0):
                plane = planes >> 16 * i & filled
                found |= having[i] * (plane == filled) | ~having[i] * (plane == 0)
        return found & every

    @kernel
    def bounds(planes: int, used: int, wanted: int) -> Pair:
        if deadly(planes, used) & 1:
            return 1, 1
        return (0, 0) if count_bits(used) == pieces else (-1, 1)

    @kernel
    def moves(planes: int, used: int, out: Buffer) -> int:
        if not used:
            return offer(out, 0, 0, 1 << area, 0, 0)
        unused, rest, at = every - 1, used & full, 0
        while rest:
            cell, rest, piece = lowest_bit(rest), rest & rest - 1, 0
            for i in range(side):
                piece |= (planes >> 16 * i + cell & 1) << i
            unused ^= 1 << piece
        rest = full & ~used
        while rest:
            after, rest = used | rest & -rest, rest & rest - 1
            safe = unused & ~deadly(planes, after)
            cost = count_bits(safe)
            while safe:
                negated, safe = spread[lowest_bit(safe)] * (after & full), safe & safe - 1
                at = offer(out, at, planes ^ negated, after, 0, cost)
        return at

    @kernel
    def identity(planes: int, used: int) -> Pair:
        if area + 1 - count_bits(used) < _MIRRORED:
            return planes, used
        parts, joined = buffer(5), 0
        for i in range(side):
            parts[i] = planes >> 16 * i & _PLANE
        parts[side] = used
        least(parts)
        for i in range(side):
            joined |= parts[i] << 16 * i
        return joined, parts[side]

    return Tactics(
        bits=64,
        enter=enter,
        bounds=bounds,
        moves=moves,
        identity=identity,
        effort=kernel(lambda planes, used: NO_TT if area + 1 - count_bits(used) <= _SMALL else 0),
        lemmas=("threats",),
        leaf_nodes=1 << 21,
    )

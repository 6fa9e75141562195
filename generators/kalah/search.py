"""Kalah for the prover. A state is the two rows, without the stores."""

from collections.abc import Callable

from tablebase.game.kernel import Buffer, kernel
from tablebase.game.search import NO_TT, UNIT, Pair, Tactics, offer

from ..common.seeds import MAX_SEEDS, STAGE_SHIFT, shares
from .sowing import build_sow

_SMALL = 6  # seeds
_GLANCE_FROM, _SEEDS_A_PLY = 23, 4


def tactics(pits: int, noempty: bool, enter: Callable[[int], tuple[int, int, int]]) -> Tactics:
    sow, rank = build_sow(pits, noempty), shares(2 * pits, MAX_SEEDS).rank_rows
    ones = sum(1 << 8 * pit for pit in range(pits))

    @kernel
    def seeds(row: int) -> int:
        return row * ones >> 8 * (pits - 1) & 255

    @kernel
    def bounds(own: int, other: int, wanted: int) -> Pair:
        if own and other:
            return -seeds(own + other), seeds(own + other)
        return seeds(own) - seeds(other), seeds(own) - seeds(other)

    @kernel
    def moves(own: int, other: int, out: Buffer) -> int:
        at = 0
        for pit in range(pits):
            if own >> 8 * pit & 255:
                first, second, gain, again = sow(own, other, pit)
                given = seeds(second) - seeds(other)
                if again:
                    at = offer(out, at, first, second, 2 * gain + 1, -2 * UNIT - pit)
                else:
                    at = offer(out, at, second, first, 2 * gain, 4 * (given - gain) - pit)
        return at

    @kernel
    def effort(own: int, other: int) -> int:
        left = seeds(own + other)
        return NO_TT if left <= _SMALL else max(left - _GLANCE_FROM, 0) // _SEEDS_A_PLY

    return Tactics(
        bits=64,
        enter=enter,
        bounds=bounds,
        moves=moves,
        effort=effort,
        table_stage=kernel(lambda own, other: seeds(own + other)),
        table_key=kernel(lambda own, other: seeds(own + other) << STAGE_SHIFT | rank(own, other)),
        lemmas=("seeds left",),
        leaf_nodes=1 << 20,
    )

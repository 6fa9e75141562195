"""Kalah for the prover."""

from tablebase.game.kernel import Buffer, kernel
from tablebase.game.logic import Board, Child
from tablebase.game.search import NO_TT, UNIT, Bounds, Heuristics, Lemmas

from .rules import build_seeds

_SMALL = 6  # seeds, up to which a board is quicker to search again than to look up
_LOOKAHEAD_FROM, _SEEDS_A_PLY = 23, 4


def lemmas(pits: int) -> Lemmas:
    seeds = build_seeds(pits)

    @kernel
    def bounds(own: int, other: int) -> Bounds:
        return -seeds(own + other), seeds(own + other)

    return Lemmas(("seeds left",), bounds, repeats=False)


def heuristics(pits: int) -> Heuristics:
    seeds = build_seeds(pits)

    @kernel
    def order(board: Board, move: int, child: Child, mask: int, notes: Buffer) -> int:
        """Extra turns come first; then moves that gain much and give little away."""
        theirs, _, gain, again = child
        given = seeds(theirs) - seeds(board[1])
        return (-2 * UNIT if again else 4 * (given - gain)) - (move >> 3)

    @kernel
    def lookahead(own: int, other: int) -> int:
        left = seeds(own + other)
        return NO_TT if left <= _SMALL else max(left - _LOOKAHEAD_FROM, 0) // _SEEDS_A_PLY

    return Heuristics(order=order, lookahead=lookahead, leaf_nodes=1 << 20)

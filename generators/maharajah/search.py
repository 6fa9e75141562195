"""The order in which the prover tries the moves of the Maharajah and the Sepoys."""

from collections.abc import Sequence

from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel
from tablebase.game.logic import Board, Child
from tablebase.game.search import Heuristics

from .codec import MaharajahCodec
from .rules import MaharajahRules

# Moves for Black to try first. A beam search chose them, to leave White few squares at each step.
_PLAN = (
    "h7h5 e7e6 g8f6 f6d5 d8f6 b7b6 c8a6 f6f1 a6d3 f7f6 g7g5 f8d6 b8c6 c6a5 d6e5 a7a6 a5c4 d5c3 f1b1"
)


def _planned_armies(codec: MaharajahCodec, start: int, names: Sequence[str]) -> list[int]:
    """Black's part of the key, after each move of the plan."""
    if codec.area != 64:
        return []
    squares = buffer(len(codec.army))
    codec.unpack(start, squares)
    armies = []
    for move in _PLAN.split():
        origin, to = divmod(names.index(move), codec.area)
        squares[squares.index(origin)] = to
        armies.append(codec.pack(squares, 0) >> codec.fields[1])
    return armies


def heuristics(rules: MaharajahRules, start: int, names: Sequence[str]) -> Heuristics:
    codec = rules.codec
    attacks = rules.attacks
    guarded = rules.guarded
    unpack = codec.unpack
    shift = codec.stage_shift
    count = len(codec.army)
    king = codec.king
    full = (1 << codec.area) - 1
    army_shift = codec.fields[1]
    armies = _planned_armies(codec, start, names)
    plan = ConstArray([*armies, 0])
    steps = len(armies)

    @kernel
    def order(board: Board, move: int, child: Child, mask: int, notes: Buffer) -> int:
        """Black follows the plan; off it, Black takes ground and leaves nothing loose."""
        key = child[0]
        squares = buffer(count)
        black = unpack(key, squares)
        if key >> shift:
            return count_bits(black)
        for step in range(steps):
            if key >> army_shift == plan[step]:
                return -1 - step
        free = full & ~guarded(squares, black)
        checks = attacks(0, squares[king], black) & free
        return count_bits(free) + 3 * count_bits(checks) + 20 * count_bits(free & black)

    return Heuristics(order=order, leaf_nodes=1 << 12, horizon=max(2 * steps + 2, 4))

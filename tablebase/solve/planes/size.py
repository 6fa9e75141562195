"""How large a game's planes are, and whether they pay. The estimate uses this, so no numba."""

import math
from functools import cache

from ...game.interface import Game
from ...game.placement import Placement

FILES_PER_THREAD = 8
"""Rows wait until there are so many files of them, so that all threads finish together."""

_TINY_SLOTS = 10_000
_FEW_SLOTS = 1 << 30  # they take seconds, however few are reached
_MAX_SLOTS_PER_POSITION = 40
_MAX_LOW_FILLINGS = 1 << 24
_FEW_FILLINGS = 1 << 21
_MIN_SLOTS_PER_FILLING = 32


def first_ply(placement: Placement) -> int:
    """The first that has planes. Those before it are solved in plain Python.

    For a tiny game that is every ply, which takes far less time than compiling. And a swap must lie
    before the planes, since it is no move of one stone.
    """
    slots = slots_by_ply(placement)
    if sum(slots) <= _TINY_SLOTS:
        return len(slots)
    return 2 if placement.swap else 0


def _boards_by_stones(stacks: int, height: int) -> list[int]:
    """Those where X has as many stones as O, or one more."""
    shapes = [1]
    for _ in range(stacks):
        stones = range(len(shapes) + height)
        shapes = [sum(shapes[max(count - height, 0) : count + 1]) for count in stones]
    return [ways * math.comb(count, count // 2) for count, ways in enumerate(shapes)]


def slots_by_ply(placement: Placement) -> list[int]:
    """Every board with the right numbers of stones has a slot. Symmetry is not counted here."""
    slots = _boards_by_stones(placement.stacks, placement.height)
    if not placement.swap:
        return slots
    return [plain + swapped for plain, swapped in zip([*slots, 0], [0, *slots], strict=True)]


def widest_strip(placement: Placement) -> int:
    """No strip has more slots."""
    widest = max(_boards_by_stones(placement.low_stacks, placement.height))
    return 2 * widest if placement.swap else widest


@cache
def suits(game: Game) -> bool:
    """Whether planes are the quicker way.

    The answer decides the bytes of a dataset, so it goes by the variant alone.
    """
    if not (placement := game.placement):
        return False
    slots = sum(slots_by_ply(placement))
    # Every way to fill a half is listed: the low half's by each command that reads a key.
    high = placement.stack_states**placement.high_stacks
    low = placement.stack_states**placement.low_stacks
    if low > _MAX_LOW_FILLINGS or high > max(_FEW_FILLINGS, slots // _MIN_SLOTS_PER_FILLING):
        return False
    if slots <= _FEW_SLOTS:
        return True
    # Where nearly all games end early, the general solver never sees most boards.
    return slots <= _MAX_SLOTS_PER_POSITION * sum(game.estimate_size(sample=True).positions)

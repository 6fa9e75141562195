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


def first_ply(placement: Placement) -> int:
    """The first that has planes. Those before it are solved in plain Python.

    For a tiny game that is every ply, which takes far less time than compiling. And a swap must lie
    before the planes, since it is no move of one stone.
    """
    slots = slots_by_ply(placement)
    if sum(slots) <= _TINY_SLOTS:
        return len(slots)
    return 2 if placement.swap else 0


def slots_by_ply(placement: Placement) -> list[int]:
    """Every board with the right numbers of stones has a slot. Symmetry is not counted here."""
    shapes = [1]
    for _ in range(placement.stacks):
        stones = range(len(shapes) + placement.height)
        shapes = [sum(shapes[max(count - placement.height, 0) : count + 1]) for count in stones]
    slots = [ways * math.comb(count, count // 2) for count, ways in enumerate(shapes)]
    if not placement.swap:
        return slots
    return [plain + swapped for plain, swapped in zip([*slots, 0], [0, *slots], strict=True)]


@cache
def suits(game: Game) -> bool:
    """Where nearly all games end early, the general solver is quicker: it never sees most boards.

    The answer decides the bytes of a dataset, so it goes by the variant alone.
    """
    if not game.placement:
        return False
    slots = sum(slots_by_ply(game.placement))
    if slots <= _FEW_SLOTS:
        return True
    return slots <= _MAX_SLOTS_PER_POSITION * sum(game.estimate_size(sample=True).positions)

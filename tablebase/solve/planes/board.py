"""The tables that the compiled passes read in place of a game's rules, and kernels over them."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...array_types import Array, Integers
from ...game.halves import MATERIALS, O_STONE, X_STONE, Half, high_half, images_of, low_half
from ...game.kernel import kernel, lowest_bit
from ...game.placement import Placement
from ...jit.lanes import LANES

FORWARD, BACK = 1, -1
"""The direction of a step: a move, or a move taken back."""


class Goals(NamedTuple):
    """Goals that need the same cells of the high half make one group."""

    high_cells: Integers
    """By group and side."""
    masks: Integers
    """A row for each of those, with a bit for each low entry that completes one of its goals."""
    firsts: Integers
    """By low material: its first word in a mask."""


class Board(NamedTuple):
    high: Half
    low: Half
    goals: Goals
    images: Array
    """By symmetry and low entry: the place of its image."""
    fixing: Integers
    """By high entry: a bit for each symmetry but the identity that leaves it as it is."""
    by_key: Array
    """The high entries in the order of their keys."""
    materials_by_key: Array
    low_bits: int


@lru_cache(1)
def board_of(placement: Placement, symmetric: bool) -> Board:
    symmetries = placement.symmetries if symmetric else placement.symmetries[:1]
    high, fixing = high_half(placement, symmetries)
    low = low_half(placement)
    fillings = placement.stack_states**placement.low_stacks
    copies, originals = np.divmod(low.numbers, fillings)
    images = [
        low.places[
            images_of(placement, image[: placement.low_stacks])[originals] + copies * fillings
        ]
        for image in symmetries
    ]
    by_key = np.argsort(high.numbers, kind="stable").astype(np.int32)
    materials = np.repeat(np.arange(MATERIALS + 1, dtype=np.int16), np.diff(high.firsts))
    goals = _goals(placement, low)
    return Board(
        high, low, goals, np.array(images), fixing, by_key, materials[by_key], placement.low_bits
    )


def _goals(placement: Placement, low: Half) -> Goals:
    counts = np.diff(low.firsts)
    firsts = np.concatenate([[0], np.cumsum(-(-counts // LANES))])
    bits = np.arange(len(low.numbers)) + np.repeat(LANES * firsts[:-1] - low.firsts[:-1], counts)
    sides: list[dict[int, list[int]]] = [defaultdict(list), defaultdict(list)]
    for side, groups in enumerate(sides):
        for goal in placement.goals(side):
            high_cells, low_cells = divmod(goal, 1 << placement.low_bits)
            groups[high_cells].append(low_cells)

    # A side with fewer groups has spare ones, whose masks are empty.
    needs = np.zeros((max(map(len, sides)), 2), np.int64)
    masks = np.zeros((needs.size, firsts[-1]), np.int64)
    stones = np.zeros(LANES * firsts[-1], np.int32)
    for side, groups in enumerate(sides):
        stones[bits] = low.stones[side]
        for group, (high_cells, rests) in enumerate(groups.items()):
            needs[group, side] = high_cells
            for rest in rests:
                completes = np.packbits((stones & rest) == rest, bitorder="little")
                masks[2 * group + side] |= completes.view(np.int64)
    return Goals(needs, masks, firsts)


@kernel
def words_for(slots: int) -> int:
    return (slots + LANES - 1) >> 6


@kernel
def material_of(side: int) -> int:
    return O_STONE if side else X_STONE


@kernel
def cells_for(half: Half, entry: int, side: int, direction: int) -> int:
    """Where a side can put a stone, or going BACK, take one off."""
    # Adding a stack's foot carries up to its lowest empty cell.
    above: int = (half.stones[0, entry] | half.stones[1, entry]) + half.feet
    stones: int = half.stones[side, entry]
    return above & half.cells if direction == FORWARD else (above >> 1) & stones


@kernel
def place_after(half: Half, entry: int, side: int, direction: int, cells: int) -> int:
    """Of the filling that a step on the lowest of some cells leads to."""
    step = direction * (half.steps[lowest_bit(cells)] << side)
    place: int = half.places[half.numbers[entry] + step]
    return place


@kernel
def mark_ended(board: Board, entry: int, low_material: int, side: int, ended: Integers) -> None:
    """Set a bit for each slot of a strip where a side holds a goal."""
    goals = board.goals
    first = goals.firsts[low_material]
    words = goals.firsts[low_material + 1] - first
    lacking = ~board.high.stones[side, entry]
    for word in range(words):
        ended[word] = 0
    for group in range(len(goals.high_cells)):
        if goals.high_cells[group, side] & lacking == 0:
            for word in range(words):
                ended[word] |= goals.masks[2 * group + side, first + word]


@kernel
def weight_of(board: Board, entry: int, first_low: int, slot: int) -> int:
    """The size of a slot's class, or 0 if a lower slot of its strip stands for that class."""
    order = len(board.images)
    rest = board.fixing[entry]
    if not rest:
        return order
    fixed = 1
    while rest:
        image = board.images[lowest_bit(rest), first_low + slot]
        rest &= rest - 1
        if image < slot:
            return 0
        fixed += image == slot
    return order // fixed

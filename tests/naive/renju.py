"""Renju, by the international (RIF) definitions, with no opening rule and no passing.

A state is as in `mnk`. The functions below take X's stones and the empty cells, as sets of (x, y).
"""

import re

from . import grid
from .gomoku import Gomoku

VARIANTS = ["renju-7x1"]
LARGE = ["renju-7x7", "renju"]

DIRECTIONS = [(1, 0), (0, 1), (1, 1), (1, -1)]


def from_name(variant):
    match = re.fullmatch(r"renju(?:-(\d+)x(\d+))?", variant)
    if not match:
        raise ValueError(f"not a renju variant: {variant}")
    return Renju(int(match[1] or 15), int(match[2] or 15))


def along(cell, direction, steps):
    return cell[0] + steps * direction[0], cell[1] + steps * direction[1]


def row(stones, cell, direction):
    """The unbroken row through `cell`, in order, were there a stone on it."""
    first = last = 0
    while along(cell, direction, first - 1) in stones:
        first -= 1
    while along(cell, direction, last + 1) in stones:
        last += 1
    return [along(cell, direction, steps) for steps in range(first, last + 1)]


def makes_five(stones, cell):
    return any(len(row(stones, cell, direction)) == 5 for direction in DIRECTIONS)


def extensions(stones, empty, cell):
    """(direction, point, row) wherever one more stone would join the unbroken row of `cell`."""
    for direction in DIRECTIONS:
        own = row(stones, cell, direction)
        for point in (along(own[0], direction, -1), along(own[-1], direction, 1)):
            if point in empty:
                yield direction, point, row(stones, point, direction)


def is_straight_four(stones, empty, line, direction):
    """Whether this unbroken row can be made exactly five at either end."""
    ends = (along(line[0], direction, -1), along(line[-1], direction, 1))
    return len(line) == 4 and all(
        end in empty and len(row(stones, end, direction)) == 5 for end in ends
    )


def is_forbidden(stones, empty, cell):
    if makes_five(stones, cell):
        return False
    if any(len(row(stones, cell, direction)) > 5 for direction in DIRECTIONS):
        return True
    stones, empty = stones | {cell}, empty - {cell}
    # A four or a three is its set of stones, so two ways to extend one count once.
    fours, threes = set(), []
    for direction, point, line in extensions(stones, empty, cell):
        own = frozenset(line) - {point}
        if len(line) == 5:
            fours.add(own)
        elif is_straight_four(stones | {point}, empty, line, direction):
            threes.append((own, point))
    if len(fours) > 1:
        return True
    if len({own for own, _ in threes}) < 2:
        return False
    real = {
        own
        for own, point in threes
        if not makes_five(stones, point) and not is_forbidden(stones, empty, point)
    }
    return len(real) > 1


class Renju(Gomoku):
    def forbidden(self, state):
        """The empty cells that X may not take, whoever is to move and even if the game is over."""
        stones, empty = (set(grid.cells(state[0], mark)) for mark in "X.")
        return {
            grid.cell_name(x, self.height - y)
            for x, y in empty
            if is_forbidden(stones, empty, (x, y))
        }

    def moves(self, state):
        barred = self.forbidden(state) if state[1] == "X" else set()
        return {move: child for move, child in super().moves(state).items() if move not in barred}

    def result(self, state):
        board, mark = state
        stones, empty = (set(grid.cells(board, held)) for held in "X.")
        if mark == "O" and any(makes_five(stones, cell) for cell in stones):
            return "loss"
        if mark == "X" and grid.has_line(board, "O", 5):
            return "loss"
        if not empty:
            return "draw"
        if mark == "X" and all(is_forbidden(stones, empty, cell) for cell in empty):
            return "loss"
        return None

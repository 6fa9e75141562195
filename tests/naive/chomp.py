"""Chomp, from the mover's side. A state is the set of (x, y) cells left; a1 is (0, 0)."""

import re

from . import grid

VARIANTS = [
    "chomp-4x4",
    "chomp-5x3",
    "chomp-3x3-nopass",
    "chomp-3x4-nopass",
    "chomp-5x1",
    "chomp-1x1",
]

POISON = (0, 0)


def from_name(variant):
    match = re.fullmatch(r"chomp-(\d+)x(\d+)(-nopass)?", variant)
    if not match:
        raise ValueError(f"not a Chomp variant: {variant}")
    return Chomp(int(match[1]), int(match[2]), nopass=bool(match[3]))


class Chomp:
    def __init__(self, width, height, nopass):
        self.width = width
        self.height = height
        self.nopass = nopass
        self.start = frozenset((x, y) for x in range(width) for y in range(height))

    def bites(self, state):
        bites = state - {POISON}
        if self.nopass and state == self.start:
            bites -= {(self.width - 1, self.height - 1)}
        return bites

    def moves(self, state):
        return {
            grid.cell_name(bx, by + 1): state - {(x, y) for x, y in state if x >= bx and y >= by}
            for bx, by in sorted(self.bites(state))
        }

    def result(self, state):
        # Not "the poison is alone": nopass leaves the opener no bite on a bar of two cells.
        return None if self.bites(state) else "loss"

    def text(self, state):
        return grid.text(
            "".join("X" if (x, y) in state else "." for x in range(self.width))
            for y in reversed(range(self.height))
        )

    def to_move(self, state):
        return None

    def images(self, state):
        if self.width != self.height:
            return {state}
        return {state, frozenset((y, x) for x, y in state)}

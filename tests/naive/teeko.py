"""Teeko, from the mover's side. A state is a grid with X to move."""

import re
from itertools import product

from .morris3 import DropAndSlide

VARIANTS = []
LARGE = ["teeko", "teeko-advanced", "teeko-nocentre", "teeko-advanced-nocentre"]

CELLS = set(product(range(5), range(5)))


def from_name(variant):
    match = re.fullmatch(r"teeko(-advanced)?(-nocentre)?", variant)
    if not match:
        raise ValueError(f"not a Teeko variant: {variant}")
    return Teeko(advanced=bool(match[1]), nocentre=bool(match[2]))


def patterns(advanced):
    shapes = []
    for x, y in sorted(CELLS):
        for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)]:
            shapes.append({(x + i * dx, y + i * dy) for i in range(4)})
        for side in [1, 2, 3, 4] if advanced else [1]:
            shapes.append({(x, y), (x + side, y), (x, y + side), (x + side, y + side)})
    return [shape for shape in shapes if shape <= CELLS]


class Teeko(DropAndSlide):
    def __init__(self, advanced, nocentre):
        super().__init__(5, 4, patterns(advanced), nocentre)

    def is_step(self, old, new):
        return abs(old[0] - new[0]) <= 1 and abs(old[1] - new[1]) <= 1

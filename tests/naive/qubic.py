"""Qubic: N in a line in a cube. A state is (X's cells, O's cells), each (column, row, layer)."""

import re
from itertools import permutations, product

from . import grid

VARIANTS = ["qubic-2"]
LARGE = ["qubic-3", "qubic"]


def from_name(variant):
    match = re.fullmatch(r"qubic(?:-([234]))?", variant)
    if not match:
        raise ValueError(f"not a Qubic variant: {variant}")
    return Qubic(int(match[1] or 4))


def lines(size, axes):
    """Every straight line right across a square or a cube, as a set of cells."""
    cells, found = set(product(range(size), repeat=axes)), set()
    for cell, step in product(cells, product((-1, 0, 1), repeat=axes)):
        line = {tuple(c + n * s for c, s in zip(cell, step, strict=True)) for n in range(size)}
        if len(line) == size and line <= cells:
            found.add(frozenset(line))
    return found


def symmetries(size, axes):
    """Each as {cell: image}: shuffle all axes alike, reverse some, and put them in any order."""
    cells, last, found = list(product(range(size), repeat=axes)), size - 1, []
    shuffles = [
        p for p in permutations(range(size)) if all(p[last - c] == last - p[c] for c in range(size))
    ]
    for p, reverse in product(shuffles, product((False, True), repeat=axes)):
        for order in permutations(range(axes)):
            images = {
                cell: tuple(last - p[cell[a]] if reverse[a] else p[cell[a]] for a in order)
                for cell in cells
            }
            if images not in found:
                found.append(images)
    return found


class Qubic:
    start = (frozenset(), frozenset())

    def __init__(self, size):
        self.size = size
        self.cells = list(product(range(size), repeat=3))
        self.lines = lines(size, 3)
        self.symmetries = symmetries(size, 3)

    def moves(self, state):
        if self.result(state):
            return {}
        xs, os = state
        found = {}
        for cell in self.cells:
            if cell not in xs and cell not in os:
                x, y, z = cell
                child = (xs | {cell}, os) if self.to_move(state) == "first" else (xs, os | {cell})
                found[f"{grid.cell_name(x, y + 1)}{z + 1}"] = child
        return found

    def again(self, state, move):
        return False

    def result(self, state):
        xs, os = state
        theirs = os if self.to_move(state) == "first" else xs
        if any(line <= theirs for line in self.lines):
            return "loss"
        return "draw" if len(xs | os) == len(self.cells) else None

    def text(self, state):
        marks, span = dict.fromkeys(state[0], "X") | dict.fromkeys(state[1], "O"), range(self.size)
        return "//".join(
            "/".join("".join(marks.get((x, y, z), ".") for x in span) for y in reversed(span))
            for z in span
        )

    def parse(self, text):
        layers = [grid.flip(layer.split("/")) for layer in text.split("//")]
        return tuple(
            frozenset((x, y, z) for x, y, z in self.cells if layers[z][y][x] == mark)
            for mark in "XO"
        )

    def to_move(self, state):
        return "first" if len(state[0]) == len(state[1]) else "second"

    def images(self, state):
        return {
            tuple(frozenset(image[cell] for cell in cells) for cells in state)
            for image in self.symmetries
        }

"""Golomb's game: place a pentomino from one shared set, or lose. A state is (grid, unused)."""

import re
from itertools import product

from . import grid

VARIANTS = ["pentominoes-5x3"]
LARGE = ["pentominoes-5x5", "pentominoes-7x4", "pentominoes"]

SHAPES = {
    "F": ".XX/XX./.X.",
    "I": "XXXXX",
    "L": "XXXX/X...",
    "N": "XX../.XXX",
    "P": "XXX/XX.",
    "T": "XXX/.X./.X.",
    "U": "X.X/XXX",
    "V": "X../X../XXX",
    "W": "X../XX./.XX",
    "X": ".X./XXX/.X.",
    "Y": "XXXX/.X..",
    "Z": "XX./.X./.XX",
}


def from_name(variant):
    match = re.fullmatch(r"pentominoes(?:-(\d+)x(\d+))?", variant)
    if not match:
        raise ValueError(f"not a pentominoes variant: {variant}")
    return Pentominoes(int(match[1] or 8), int(match[2] or 8))


def turned(board, transposing):
    boards = [board, grid.mirror(board), grid.flip(board), grid.flip(grid.mirror(board))]
    if transposing:
        boards += [grid.transpose(image) for image in boards]
    return sorted(set(boards))


class Pentominoes:
    def __init__(self, width, height):
        self.width = width
        self.height = height
        self.start = (grid.filled(width, height, "."), "".join(SHAPES))
        self.placements = {piece: dict(self.place(piece)) for piece in SHAPES}

    def place(self, piece):
        """(notation, cells) for every way to put the piece on an empty board."""
        for shape in turned(tuple(SHAPES[piece].split("/")), transposing=True):
            lefts, tops = range(self.width - len(shape[0]) + 1), range(self.height - len(shape) + 1)
            for left, top in product(lefts, tops):
                cells = {(left + x, top + y) for x, y in grid.cells(shape, "X")}
                numbered = sorted((x, self.height - y) for x, y in cells)
                yield f"{piece.lower()}:" + "".join(grid.cell_name(*at) for at in numbered), cells

    def fitting(self, state):
        board, unused = state
        empty = set(grid.cells(board, "."))
        for piece in unused:
            for move, cells in self.placements[piece].items():
                if cells <= empty:
                    yield move, piece, cells

    def moves(self, state):
        found = {}
        for move, piece, cells in self.fitting(state):
            board, unused = state
            for x, y in cells:
                board = grid.put(board, x, y, "X")
            found[move] = (board, unused.replace(piece, ""))
        return found

    def again(self, state, move):
        return False

    def result(self, state):
        return None if any(self.fitting(state)) else "loss"

    def text(self, state):
        board, unused = state
        return f"{grid.text(board)} {unused or '-'}"

    def parse(self, text):
        board, unused = text.split()
        return tuple(board.split("/")), unused.strip("-")

    def to_move(self, state):
        placed = len(SHAPES) - len(state[1])
        return "second" if placed % 2 else "first"

    def images(self, state):
        board, unused = state
        return {(image, unused) for image in turned(board, self.width == self.height)}

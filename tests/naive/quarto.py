"""Quarto. A state is (set of (cell, piece), piece in hand or None); a cell is (column, row)."""

import re
from itertools import permutations, product

from . import grid
from .qubic import lines, symmetries

VARIANTS = ["quarto-2x2"]
LARGE = ["quarto-3x3", "quarto"]


def from_name(variant):
    match = re.fullmatch(r"quarto(?:-([234])x\1)?", variant)
    if not match:
        raise ValueError(f"not a Quarto variant: {variant}")
    return Quarto(int(match[1] or 4))


def renamings(attributes):
    """Each as {piece: image}: put the attributes in any order, and complement some."""
    pieces = range(2**attributes)
    return [
        {
            piece: sum((piece >> old & 1) << new for new, old in enumerate(order)) ^ complemented
            for piece in pieces
        }
        for order, complemented in product(permutations(range(attributes)), pieces)
    ]


class Quarto:
    start = (frozenset(), None)

    def __init__(self, size):
        self.size = size
        self.cells = list(product(range(size), repeat=2))
        self.pieces = range(2**size)
        self.lines = lines(size, 2)
        self.symmetries = symmetries(size, 2)
        self.renamings = renamings(size)

    def ending(self, placed):
        """The result once these pieces are down, for the side that did not place the last."""
        board = dict(placed)
        for line, bit in product(self.lines, range(self.size)):
            if line <= board.keys() and len({board[cell] >> bit & 1 for cell in line}) == 1:
                return "loss"
        return "draw" if len(board) == len(self.pieces) else None

    def moves(self, state):
        if self.result(state):
            return {}
        placed, hand = state
        if hand is None:
            return {f"{piece:x}": (placed, piece) for piece in self.pieces}
        board, found = dict(placed), {}
        unused = [piece for piece in self.pieces if piece != hand and piece not in board.values()]
        for x, y in self.cells:
            if (x, y) in board:
                continue
            name, after = grid.cell_name(x, y + 1), placed | {((x, y), hand)}
            if self.ending(after):
                found[name] = (after, None)
            else:
                found |= {f"{name}:{piece:x}": (after, piece) for piece in unused}
        return found

    def again(self, state, move):
        return False

    def result(self, state):
        return self.ending(state[0])

    def text(self, state):
        placed, hand = state
        marks, span = {cell: f"{piece:x}" for cell, piece in placed}, range(self.size)
        rows = "/".join("".join(marks.get((x, y), ".") for x in span) for y in reversed(span))
        return f"{rows} -" if hand is None else f"{rows} {hand:x}"

    def parse(self, text):
        board, hand = text.split()
        rows = grid.flip(board.split("/"))
        placed = {((x, y), int(rows[y][x], 16)) for x, y in self.cells if rows[y][x] != "."}
        return frozenset(placed), None if hand == "-" else int(hand, 16)

    def to_move(self, state):
        # Every ply but the first places a piece.
        plies = 0 if state == self.start else 1 + len(state[0])
        return "second" if plies % 2 else "first"

    def images(self, state):
        placed, hand = state
        return {
            (frozenset((where[cell], what[piece]) for cell, piece in placed), what.get(hand))
            for where, what in product(self.symmetries, self.renamings)
        }

"""Three Men's Morris and its kin, from the mover's side. A state is a grid with X to move.

Nothing is ever captured, so the men that are not on the board are in hand.
"""

import re

from . import grid

VARIANTS = [
    "morris3",
    "morris3-diagonals",
    "morris3-fly",
    "morris3-nocentre",
    "morris3-diagonals-fly-nocentre",
    "terni-lapilli",
    "achi",
]
LARGE = []

ROWS = [[(x, y) for x in range(3)] for y in range(3)]
COLUMNS = [[(x, y) for y in range(3)] for x in range(3)]
DIAGONALS = [[(0, 0), (1, 1), (2, 2)], [(2, 0), (1, 1), (0, 2)]]


def from_name(variant):
    if variant == "achi":
        return Morris3(men=4, diagonals=True, fly=False, nocentre=False)
    if variant == "terni-lapilli":
        return Morris3(men=3, diagonals=True, fly=False, nocentre=True)
    match = re.fullmatch(r"morris3(-diagonals)?(-fly)?(-nocentre)?", variant)
    if not match:
        raise ValueError(f"not a Three Men's Morris variant: {variant}")
    return Morris3(men=3, diagonals=bool(match[1]), fly=bool(match[2]), nocentre=bool(match[3]))


class MoversGrid:
    """What the games share whose whole state is a grid with X to move and row 1 at the bottom."""

    cycles = True

    def name(self, board, x, y):
        return grid.cell_name(x, len(board) - y)

    def passed(self, board):
        return tuple(row.replace("X", "x").replace("O", "X").replace("x", "O") for row in board)

    def text(self, board):
        return grid.text(board)

    def parse(self, text):
        return tuple(text.split("/"))

    def to_move(self, board):
        return None

    def rectangle_images(self, board):
        return {board, grid.mirror(board), grid.flip(board), grid.flip(grid.mirror(board))}

    def square_images(self, board):
        return self.rectangle_images(board) | self.rectangle_images(grid.transpose(board))


class DropAndSlide(MoversGrid):
    """Drop your men, then slide them, until they cover a pattern. Subclasses say what is a step."""

    def __init__(self, size, men, patterns, nocentre):
        self.men = men
        self.patterns = patterns
        self.barred_openings = [(size // 2, size // 2)] if nocentre else []
        self.start = grid.filled(size, size, ".")

    def moves(self, board):
        theirs = set(grid.cells(board, "O"))
        if any(theirs.issuperset(pattern) for pattern in self.patterns):
            return {}
        mine, empty = grid.cells(board, "X"), grid.cells(board, ".")
        if len(mine) < self.men:
            return {
                self.name(board, *cell): self.passed(grid.put(board, *cell, "X"))
                for cell in empty
                if not (board == self.start and cell in self.barred_openings)
            }
        moves = {}
        for old in mine:
            for new in empty:
                if self.is_step(old, new):
                    after = grid.put(grid.put(board, *old, "."), *new, "X")
                    moves[f"{self.name(board, *old)}-{self.name(board, *new)}"] = self.passed(after)
        return moves

    def result(self, board):
        return None if self.moves(board) else "loss"

    def images(self, board):
        return self.square_images(board)


class Morris3(DropAndSlide):
    def __init__(self, men, diagonals, fly, nocentre):
        super().__init__(3, men, ROWS + COLUMNS + (DIAGONALS if diagonals else []), nocentre)
        self.fly = fly
        # Men slide along the very lines that win, between the middle and an end.
        self.links = [{middle, end} for a, middle, b in self.patterns for end in (a, b)]

    def is_step(self, old, new):
        return self.fly or {old, new} in self.links

"""The L game, from the mover's side. A state is a grid: X moves, O waits and N is neutral."""

from itertools import product

from . import grid
from .morris3 import MoversGrid

VARIANTS = []
LARGE = ["lgame"]

CELLS = set(product(range(4), range(4)))


def from_name(variant):
    if variant != "lgame":
        raise ValueError(f"not the L game: {variant}")
    return LGame()


def placements():
    """Every L on the board, as its cells from the tip of the long arm to that of the short."""
    for x, y in sorted(CELLS):
        for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
            arm = [(x + i * dx, y + i * dy) for i in range(3)]
            for side in (1, -1):
                cells = [*arm, (x + 2 * dx + side * dy, y + 2 * dy + side * dx)]
                if CELLS.issuperset(cells):
                    yield cells


PLACEMENTS = list(placements())


class LGame(MoversGrid):
    start = ("NXX.", ".OX.", ".OX.", ".OON")

    def new_places(self, board):
        old = set(grid.cells(board, "X"))
        free = old | set(grid.cells(board, "."))
        return [cells for cells in PLACEMENTS if free.issuperset(cells) and set(cells) != old]

    def moves(self, board):
        names = {cell: self.name(board, *cell) for cell in CELLS}
        moves = {}
        for cells in self.new_places(board):
            after = tuple(row.replace("X", ".") for row in board)
            for cell in cells:
                after = grid.put(after, *cell, "X")
            # The neutral pieces are nobody's, so the turn may as well pass before one moves.
            after = self.passed(after)
            move = names[cells[0]] + names[cells[-1]]
            moves[move] = after
            for old in grid.cells(after, "N"):
                lifted = grid.put(after, *old, ".")
                for new in grid.cells(after, "."):
                    moves[f"{move}+{names[old]}{names[new]}"] = grid.put(lifted, *new, "N")
        return moves

    def result(self, board):
        return None if self.new_places(board) else "loss"

    def images(self, board):
        return self.square_images(board)

"""m,n,k-games: k or more in a row wins, or in misere loses. A state is (grid, mark to move)."""

import re

from . import grid

VARIANTS = [
    "tictactoe",
    "tictactoe-misere",
    "mnk-4x2-k3",
    "mnk-2x3-k2-misere",
    "mnk-6x1-k2",
    "mnk-1x1-k1",
]


def from_name(variant):
    pattern = variant.replace("tictactoe", "mnk-3x3-k3")
    match = re.fullmatch(r"mnk-(\d+)x(\d+)-k(\d+)(-misere)?", pattern)
    if not match:
        raise ValueError(f"not an m,n,k variant: {variant}")
    return Mnk(int(match[1]), int(match[2]), int(match[3]), misere=bool(match[4]))


class Mnk:
    def __init__(self, width, height, k, misere):
        self.width = width
        self.height = height
        self.k = k
        self.misere = misere
        self.start = (grid.filled(width, height, "."), "X")

    def moves(self, state):
        if self.result(state):
            return {}
        board, mark = state
        return {
            grid.cell_name(x, self.height - y): (grid.put(board, x, y, mark), grid.OTHER[mark])
            for x, y in grid.cells(board, ".")
        }

    def result(self, state):
        board, mark = state
        # Play stops at the first line, so only the side that has just moved can have one.
        if grid.has_line(board, grid.OTHER[mark], self.k):
            return "win" if self.misere else "loss"
        if not grid.cells(board, "."):
            return "draw"
        return None

    def text(self, state):
        return grid.text(state[0])

    def to_move(self, state):
        return grid.PLAYER[state[1]]

    def images(self, state):
        board, mark = state
        boards = [board, grid.mirror(board), grid.flip(board), grid.flip(grid.mirror(board))]
        if self.width == self.height:
            boards += [grid.transpose(image) for image in boards]
        return {(image, mark) for image in boards}

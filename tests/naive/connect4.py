"""Connect Four: stones fall down a column; k in a row wins. A state is (grid, mark to move)."""

import re

from . import grid

VARIANTS = [
    "connect4-5x2",
    "connect4-2x5",
    "connect4-3x3-k3",
    "connect4-3x4-k3",
    "connect4-5x1-k2",
    "connect4-1x4",
]


def from_name(variant):
    match = re.fullmatch(r"connect4-(\d+)x(\d+)(?:-k(\d+))?", variant)
    if not match:
        raise ValueError(f"not a Connect Four variant: {variant}")
    return Connect4(int(match[1]), int(match[2]), int(match[3] or 4))


class Connect4:
    def __init__(self, width, height, k):
        self.width = width
        self.height = height
        self.k = k
        self.start = (grid.filled(width, height, "."), "X")

    def moves(self, state):
        if self.result(state):
            return {}
        board, mark = state
        moves = {}
        for x in range(self.width):
            free = [y for y in range(self.height) if board[y][x] == "."]
            if free:
                lowest = max(free)  # y counts down from the top
                moves[str(x + 1)] = (grid.put(board, x, lowest, mark), grid.OTHER[mark])
        return moves

    def result(self, state):
        board, mark = state
        # Play stops at the first line, so only the side that has just moved can have one.
        if grid.has_line(board, grid.OTHER[mark], self.k):
            return "loss"
        if not grid.cells(board, "."):
            return "draw"
        return None

    def text(self, state):
        return grid.text(state[0])

    def to_move(self, state):
        return grid.PLAYER[state[1]]

    def images(self, state):
        board, mark = state
        return {state, (grid.mirror(board), mark)}

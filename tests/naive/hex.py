"""Hex: X joins top to bottom, O left to right; row 1 is on top. A state is (grid, mark to move)."""

import re

from . import grid

VARIANTS = [
    "hex-3x3",
    "hex-4x2",
    "hex-2x4",
    "hex-3x1",
    "hex-3x3-swap",
    "hex-2x2-swap",
    "hex-1x1-swap",
]

# a1 is an acute corner: it touches b1 and a2, but not b2.
NEIGHBOURS = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)]


def from_name(variant):
    match = re.fullmatch(r"hex-(\d+)x(\d+)(-swap)?", variant)
    if not match:
        raise ValueError(f"not a Hex variant: {variant}")
    width, height, swap = int(match[1]), int(match[2]), bool(match[3])
    if swap and width != height:
        raise ValueError(f"the swap needs a square board: {variant}")
    return Hex(width, height, swap)


def joins_top_to_bottom(board, mark):
    own = set(grid.cells(board, mark))
    reached = {(x, y) for x, y in own if y == 0}
    todo = list(reached)
    while todo:
        x, y = todo.pop()
        for dx, dy in NEIGHBOURS:
            cell = (x + dx, y + dy)
            if cell in own and cell not in reached:
                reached.add(cell)
                todo.append(cell)
    return any(y == len(board) - 1 for _, y in reached)


class Hex:
    def __init__(self, width, height, swap):
        self.swap = swap
        self.start = (grid.filled(width, height, "."), "X")

    def moves(self, state):
        if self.result(state):
            return {}
        board, mark = state
        moves = {
            grid.cell_name(x, y + 1): (grid.put(board, x, y, mark), grid.OTHER[mark])
            for x, y in grid.cells(board, ".")
        }
        if self.swap and len(grid.cells(board, "X")) == 1 and not grid.cells(board, "O"):
            [(x, y)] = grid.cells(board, "X")
            empty = self.start[0]
            moves["swap"] = (grid.put(empty, y, x, "O"), "X")
        return moves

    def result(self, state):
        board, mark = state
        # Only the side that has just moved can have a chain. Transposing keeps neighbours
        # together, and turns O's left and right into top and bottom.
        if mark == "O":
            joined = joins_top_to_bottom(board, "X")
        else:
            joined = joins_top_to_bottom(grid.transpose(board), "O")
        return "loss" if joined else None

    def text(self, state):
        board, mark = state
        # With equal stones O is to move if there was a swap and X if not; the board cannot tell.
        if self.swap and len(grid.cells(board, "X")) == len(grid.cells(board, "O")) > 0:
            return f"{grid.text(board)} {mark}"
        return grid.text(board)

    def to_move(self, state):
        return grid.PLAYER[state[1]]

    def images(self, state):
        board, mark = state
        return {state, (grid.flip(grid.mirror(board)), mark)}

"""Reversi, with row 1 on top. A state is (grid, mark to move)."""

import re

from . import grid
from .scores import Scored

# These are trivial. The first real game, 4x4, can be solved, but takes several seconds.
VARIANTS = ["reversi-4x4"]
LARGE = ["reversi-6x4", "reversi-4x6", "reversi-6x6", "reversi-8x8"]

DIRECTIONS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


def from_name(variant):
    match = re.fullmatch(r"reversi-(\d*[02468])x(\d*[02468])", variant)
    if not match:
        raise ValueError(f"not a Reversi variant: {variant}")
    return Reversi(int(match[1]), int(match[2]))


def placements(board, mark):
    """{cell played: the discs that it turns}"""
    own, enemy = set(grid.cells(board, mark)), set(grid.cells(board, grid.OTHER[mark]))
    found = {}
    for x, y in grid.cells(board, "."):
        for dx, dy in DIRECTIONS:
            run, cell = [], (x + dx, y + dy)
            while cell in enemy:
                run.append(cell)
                cell = (cell[0] + dx, cell[1] + dy)
            if run and cell in own:
                found.setdefault((x, y), []).extend(run)
    return found


class Reversi(Scored):
    def __init__(self, width, height):
        side, above = "." * (width // 2 - 1), grid.filled(width, height // 2 - 1, ".")
        self.start = ((*above, f"{side}OX{side}", f"{side}XO{side}", *above), "X")

    def moves(self, state):
        board, mark = state
        moves = {}
        for (x, y), turned in placements(board, mark).items():
            after = board
            for cell in [(x, y), *turned]:
                after = grid.put(after, *cell, mark)
            moves[grid.cell_name(x, y + 1)] = (after, grid.OTHER[mark])
        if moves or self.finished(state):
            return moves
        return {"pass": (board, grid.OTHER[mark])}

    def finished(self, state):
        return not any(placements(state[0], mark) for mark in "XO")

    def score(self, state):
        board, mark = state
        margin = len(grid.cells(board, mark)) - len(grid.cells(board, grid.OTHER[mark]))
        empty = len(grid.cells(board, "."))
        if margin == 0:
            return 0
        return margin + empty if margin > 0 else margin - empty

    def text(self, state):
        board, mark = state
        return f"{grid.text(board)} {mark}"

    def parse(self, text):
        rows, mark = text.split()
        return tuple(rows.split("/")), mark

    def to_move(self, state):
        return grid.PLAYER[state[1]]

    def images(self, state):
        board, mark = state
        boards = [board, grid.flip(grid.mirror(board))]
        if len(board) == len(board[0]):
            boards += [grid.transpose(image) for image in boards]
        return {(image, mark) for image in boards}

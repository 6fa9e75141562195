"""Go, from the mover's side: area scoring, no komi, no suicide, simple ko.

A state is (grid with X to move, the point barred by ko or None, passes in a row).
"""

import re

from . import grid
from .scores import Scored

VARIANTS = ["go-2x2", "go-3x2", "go-1x5"]
LARGE = ["go-3x3", "go-4x3", "go-4x4", "go-5x5"]


def from_name(variant):
    match = re.fullmatch(r"go-(\d+)x(\d+)", variant)
    if not match:
        raise ValueError(f"not a Go variant: {variant}")
    return Go(int(match[1]), int(match[2]))


def neighbours(board, x, y):
    near = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
    return [(x, y) for x, y in near if 0 <= x < len(board[0]) and 0 <= y < len(board)]


def region(board, x, y):
    """The connected points marked as (x, y) is, and {point: mark} for those that border them."""
    inside, border, todo = {(x, y)}, {}, [(x, y)]
    while todo:
        for nx, ny in neighbours(board, *todo.pop()):
            if board[ny][nx] != board[y][x]:
                border[nx, ny] = board[ny][nx]
            elif (nx, ny) not in inside:
                inside.add((nx, ny))
                todo.append((nx, ny))
    return inside, border


def place(board, x, y):
    """(board, ko point) after X plays here; None for suicide."""
    board, captured = grid.put(board, x, y, "X"), set()
    for nx, ny in neighbours(board, x, y):
        if board[ny][nx] == "O":
            stones, border = region(board, nx, ny)
            if "." not in border.values():
                captured |= stones
    for stone in captured:
        board = grid.put(board, *stone, ".")
    stones, border = region(board, x, y)
    liberties = [point for point in border if border[point] == "."]
    if not liberties:
        return None
    return board, liberties[0] if len(stones) == len(captured) == len(liberties) == 1 else None


def area(board, mark):
    eyes = [at for at in grid.cells(board, ".") if set(region(board, *at)[1].values()) == {mark}]
    return len(grid.cells(board, mark)) + len(eyes)


def swapped(board):
    return tuple(row.translate(str.maketrans("XO", "OX")) for row in board)


def name(board, x, y):
    return grid.cell_name(x, len(board) - y)


class Go(Scored):
    cycles = True

    def __init__(self, width, height):
        self.start = (grid.filled(width, height, "."), None, 0)

    def moves(self, state):
        if self.finished(state):
            return {}
        board, ko, passes = state
        moves = {}
        for point in grid.cells(board, "."):
            if point != ko and (placed := place(board, *point)):
                after, new_ko = placed
                moves[name(board, *point)] = (swapped(after), new_ko, 0)
        return moves | {"pass": (swapped(board), None, passes + 1)}

    def finished(self, state):
        return state[2] == 2

    def score(self, state):
        return area(state[0], "X") - area(state[0], "O")

    def passed(self, state):
        board, _, passes = state
        return swapped(board), None, passes

    def text(self, state):
        board, ko, passes = state
        return grid.text(board) + (f" ko:{name(board, *ko)}" if ko else "") + " pass" * passes

    def parse(self, text):
        rows, *words = text.split()
        board = tuple(rows.split("/"))
        barred = [at for at in grid.cells(board, ".") if f"ko:{name(board, *at)}" in words]
        return board, barred[0] if barred else None, words.count("pass")

    def to_move(self, state):
        return None

    def images(self, state):
        board, ko, passes = state
        # Marked on the board, the ko point turns with it.
        boards = [grid.put(board, *ko, "k") if ko else board]
        turns = [grid.mirror, grid.flip]
        if len(board) == len(board[0]):
            turns.append(grid.transpose)
        for turn in turns:
            boards += [turn(image) for image in boards]
        return {
            (
                tuple(row.replace("k", ".") for row in image),
                grid.cells(image, "k")[0] if ko else None,
                passes,
            )
            for image in boards
        }

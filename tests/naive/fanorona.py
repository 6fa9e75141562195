"""Fanorona, from the mover's side. A state is a grid with X to move; a move is a whole turn."""

import re
from itertools import combinations, product

from . import grid
from .morris3 import MoversGrid

VARIANTS = ["fanorona-n2", "fanorona-3x3", "fanorona-3x3-n6"]
LARGE = ["fanorona", "fanorona-5x3", "fanorona-3x5", "fanorona-5x5", "fanorona-n3", "fanorona-n4"]

STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


def from_name(variant):
    if variant == "fanorona":
        return Fanorona(9, 5)
    if match := re.fullmatch(r"fanorona(?:-(\d)x(\d))?-n(\d+)", variant):
        return Endgame(int(match[1] or 9), int(match[2] or 5), int(match[3]))
    match = re.fullmatch(r"fanorona-(\d*[13579])x(\d*[13579])", variant)
    if not match:
        raise ValueError(f"not a Fanorona variant: {variant}")
    return Fanorona(int(match[1]), int(match[2]))


def mark_at(board, x, y):
    """None off the board."""
    return board[y][x] if 0 <= y < len(board) and 0 <= x < len(board[0]) else None


def open_directions(board, x, y):
    # The height is odd, so the parity of y is the same from the top as from the bottom.
    directions = STRAIGHT + DIAGONAL if (x + y) % 2 == 0 else STRAIGHT
    return [(dx, dy) for dx, dy in directions if mark_at(board, x + dx, y + dy) == "."]


def enemy_line(board, x, y, dx, dy):
    """The unbroken run of O that begins next to (x, y) in this direction."""
    if mark_at(board, x + dx, y + dy) != "O":
        return []
    return [(x + dx, y + dy), *enemy_line(board, x + dx, y + dy, dx, dy)]


def stepped(board, x, y, dx, dy):
    return grid.put(grid.put(board, x, y, "."), x + dx, y + dy, "X")


class Fanorona(MoversGrid):
    def __init__(self, width, height):
        left = ("OX" * width)[: width // 2]
        right = "".join(grid.OTHER[mark] for mark in reversed(left))
        above, below = grid.filled(width, height // 2, "O"), grid.filled(width, height // 2, "X")
        self.start = (*above, f"{left}.{right}", *below)

    def captures(self, board, move, route, last_direction):
        """(notation, board) after each further capture by the stone that has come by `route`."""
        x, y = route[-1]
        for dx, dy in open_directions(board, x, y):
            new = (x + dx, y + dy)
            if (dx, dy) == last_direction or new in route:
                continue
            lines = {"a": enemy_line(board, *new, dx, dy), "w": enemy_line(board, x, y, -dx, -dy)}
            for kind, line in lines.items():
                if line:
                    after = stepped(board, x, y, dx, dy)
                    for stone in line:
                        after = grid.put(after, *stone, ".")
                    longer = f"{move}-{self.name(board, *new)}{kind}"
                    yield longer, after
                    yield from self.captures(after, longer, [*route, new], (dx, dy))

    def moves(self, board):
        captures, steps = {}, {}
        for x, y in grid.cells(board, "X"):
            old = self.name(board, x, y)
            captures.update(self.captures(board, old, [(x, y)], None))
            for dx, dy in open_directions(board, x, y):
                steps[f"{old}-{self.name(board, x + dx, y + dy)}"] = stepped(board, x, y, dx, dy)
        return {move: self.passed(after) for move, after in (captures or steps).items()}

    def result(self, board):
        return None if self.moves(board) else "loss"

    def images(self, board):
        return {board}


class Endgame(Fanorona):
    """Every position of up to `stones` stones with both sides present."""

    def __init__(self, width, height, stones):
        self.size = width, height
        self.start = None
        self.stones = stones

    def states(self):
        empty = grid.filled(*self.size, ".")
        for count in range(2, self.stones + 1):
            for cells in combinations(grid.cells(empty, "."), count):
                for marks in product("XO", repeat=count):
                    board = empty
                    for cell, mark in zip(cells, marks, strict=True):
                        board = grid.put(board, *cell, mark)
                    if self.holds(board):
                        yield board

    def holds(self, board):
        mine, theirs = self.text(board).count("X"), self.text(board).count("O")
        army = self.size[0] * self.size[1] // 2
        return 0 < mine <= army and 0 < theirs <= army and mine + theirs <= self.stones

    def images(self, board):
        return self.rectangle_images(board)

"""The Maharajah and the Sepoys, with no promotion. A state is (grid, "w" or "b" to move)."""

import re

from . import grid

VARIANTS = ["maharajah-2x4"]
LARGE = ["maharajah-4x5", "maharajah"]

STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
KNIGHT = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
SLIDES = {"M": STRAIGHT + DIAGONAL, "q": STRAIGHT + DIAGONAL, "r": STRAIGHT, "b": DIAGONAL}
LEAPS = {"M": KNIGHT, "n": KNIGHT, "k": STRAIGHT + DIAGONAL}
ARMY = {"w": "M", "b": "kqrbnp"}
ROYAL = {"w": "M", "b": "k"}
OTHER = {"w": "b", "b": "w"}


def from_name(variant):
    match = re.fullmatch(r"maharajah(?:-([1-8])x([4-8]))?", variant)
    if not match:
        raise ValueError(f"not a Maharajah variant: {variant}")
    return Maharajah(int(match[1] or 8), int(match[2] or 8))


class Maharajah:
    cycles = True

    def __init__(self, width, height):
        self.width = width
        self.height = height
        back = "rnbqkbnr"[4 - width // 2 :][:width]
        board = (back, "p" * width, *grid.filled(width, height - 2, "."))
        self.start = (grid.put(board, back.index("k"), height - 1, "M"), "w")

    def at(self, board, x, y):
        return board[y][x] if 0 <= x < self.width and 0 <= y < self.height else None

    def attacks(self, board, x, y):
        """The squares that the piece here attacks, whatever stands on them."""
        piece = board[y][x]
        leaps = [(-1, 1), (1, 1)] if piece == "p" else LEAPS.get(piece, [])
        squares = [(x + dx, y + dy) for dx, dy in leaps]
        for dx, dy in SLIDES.get(piece, []):
            far = 1
            while self.at(board, x + far * dx, y + far * dy) == ".":
                far += 1
            squares += [(x + n * dx, y + n * dy) for n in range(1, far + 1)]
        return [square for square in squares if self.at(board, *square)]

    def targets(self, board, x, y, side):
        """Where the piece here may go, whatever becomes of its royal piece."""
        if board[y][x] != "p":
            return [(a, b) for a, b in self.attacks(board, x, y) if board[b][a] not in ARMY[side]]
        # All that a pawn could capture is the Maharajah, who is never left attacked.
        if self.at(board, x, y + 1) != ".":
            return []
        if y == 1 and self.at(board, x, y + 2) == ".":
            return [(x, y + 1), (x, y + 2)]
        return [(x, y + 1)]

    def army(self, board, side):
        return [square for piece in ARMY[side] for square in grid.cells(board, piece)]

    def in_check(self, board, side):
        (royal,) = grid.cells(board, ROYAL[side])
        return any(royal in self.attacks(board, x, y) for x, y in self.army(board, OTHER[side]))

    def moves(self, state):
        board, side = state
        found = {}
        for x, y in self.army(board, side):
            for a, b in self.targets(board, x, y, side):
                after = grid.put(grid.put(board, x, y, "."), a, b, board[y][x])
                if not self.in_check(after, side):
                    name = grid.cell_name(x, self.height - y) + grid.cell_name(a, self.height - b)
                    found[name] = (after, OTHER[side])
        return found

    def again(self, state, move):
        return False

    def result(self, state):
        if self.moves(state):
            return None
        return "loss" if self.in_check(*state) else "draw"

    def text(self, state):
        board, side = state
        return re.sub(r"\.+", lambda gap: str(len(gap[0])), grid.text(board)) + " " + side

    def parse(self, text):
        ranks, side = text.split()
        return tuple(re.sub(r"\d", lambda gap: "." * int(gap[0]), ranks).split("/")), side

    def passed(self, state):
        board, side = state
        return board, OTHER[side]

    def to_move(self, state):
        return "first" if state[1] == "w" else "second"

    def images(self, state):
        return {state}

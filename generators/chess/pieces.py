"""The pieces, and how they move on a board of up to 8x8. A square is x + width * y."""

from typing import NamedTuple

from tablebase.game.clock import Clock
from tablebase.game.kernel import ConstArray, kernel

# In rising order of how much a piece's square matters, which makes tables compress well.
LETTERS = ".KNBRQnbrqkpP"
WHITE_KING, WHITE_KNIGHT, BLACK_KNIGHT, BLACK_KING, BLACK_PAWN, WHITE_PAWN = map(
    LETTERS.index, "KNnkpP"
)
SWAPPED = ConstArray(map(LETTERS.index, LETTERS.swapcase()))
NAMES = dict(zip("KQRBNP", ("king", "queen", "rook", "bishop", "knight", "pawn"), strict=True))
PROMOTIONS = 4
"""Knight, bishop, rook and queen, whose codes follow each other."""
ZEROING = 7
"""In place of a promotion, for any other capture or pawn move."""
FIFTY_MOVES = Clock(plies=100, zeroing_mask=ZEROING)

_BLACK = sum(letter.islower() << code for code, letter in enumerate(LETTERS))
_STRAIGHT = [(1, 0), (0, 1), (-1, 0), (0, -1)]
_DIAGONAL = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
_JUMPS = [(x, y) for x in (-2, -1, 1, 2) for y in (-2, -1, 1, 2) if abs(x) != abs(y)]
_SLIDES = {"B": _DIAGONAL, "R": _STRAIGHT, "Q": _STRAIGHT + _DIAGONAL}
_STEPS = {"K": _SLIDES["Q"], "N": _JUMPS}


@kernel
def colour(code: int) -> int:
    """0 for White, 1 for Black."""
    return (_BLACK >> code) & 1


@kernel
def move_number(origin: int, target: int, promotion: int) -> int:
    """`promotion` is 0, ZEROING, or from 1 for a knight to 4 for a queen."""
    return (((origin << 6) | target) << 3) | promotion


class Geometry(NamedTuple):
    """Bitboards, each by 64 times one number plus another."""

    reach: ConstArray
    """By code and square: what the piece attacks on an empty board."""
    between: ConstArray
    """By two squares."""
    shadow: ConstArray
    """By two squares: what the second hides from the first."""


def geometry(width: int, height: int) -> Geometry:
    area = width * height
    reach = [0] * 64 * len(LETTERS)
    between = [0] * 64 * area
    shadow = [0] * 64 * area
    for square in range(area):
        y, x = divmod(square, width)
        rays = {}
        for dx, dy in _STEPS["K"] + _JUMPS:
            cells = [(x + n * dx, y + n * dy) for n in range(1, 8)]
            rays[dx, dy] = [
                1 << (a + width * b) for a, b in cells if 0 <= a < width and 0 <= b < height
            ]
        for ray in map(rays.__getitem__, _STEPS["K"]):
            for n, bit in enumerate(ray):
                pair = square * 64 + bit.bit_length() - 1
                between[pair], shadow[pair] = sum(ray[:n]), sum(ray[n + 1 :])
        for code, letter in enumerate(LETTERS):
            forward = 1 - 2 * colour(code)
            takes = [(-1, forward), (1, forward)] if code >= BLACK_PAWN else []
            steps = sum(sum(rays[way][:1]) for way in _STEPS.get(letter.upper(), takes))
            slides = sum(sum(rays[way]) for way in _SLIDES.get(letter.upper(), ()))
            reach[code * 64 + square] = steps + slides
    return Geometry(ConstArray(reach), ConstArray(between), ConstArray(shadow))

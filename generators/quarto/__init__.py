"""Quarto: place the piece that your opponent chose, and make a line that shares an attribute."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import permutations

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import Grid
from tablebase.game.interface import DRAW, LOSS, ONGOING, Game, Kernels, PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, ConstArray, buffer, kernel, lowest_bit
from tablebase.game.scene import Label, Piece, Place, Scene
from tablebase.game.search import Tactics
from tablebase.game.symmetry import over_group

from .planes import build_least, build_mover, lines_of
from .search import tactics

_DIGITS = "0123456789abcdef"
_SLASH, _DOT, _SPACE, _DASH = b"/. -"


class Quarto(Game):
    """A key is the ply, a plane of the places in use, and a plane for each attribute.

    A plane has a bit for each cell, and above those one for the hand.
    """

    symmetry = "the maps of the board that keep its lines, and renaming the attributes"
    notation = (
        "A piece is a hexadecimal digit, whose bits are its attributes. A board is its rows from "
        "the top, joined by /, with . for an empty cell, and then the piece in hand or -. The move "
        "b2:7 places the piece in hand and hands over 7. The first move is a piece alone, and one "
        "that ends the game a cell alone; a1 is at the bottom left."
    )

    def __init__(self, side: int) -> None:
        self._grid, self._side, self._pieces = Grid(side, side), side, 1 << side
        self._area = area = side * side
        self.variant = "quarto" + f"-{self._grid.size}" * (side != 4)
        self.rules = (
            f"Each of {self._pieces} pieces has its own mix of {side} attributes. A player places "
            f"the piece in hand on the {self._grid.size} board, and hands the opponent an unused "
            "one; the first move only hands one over. Whoever completes a row, a column or a long "
            "diagonal of pieces that share an attribute wins. With no piece left it is a draw."
        )
        self._maps = build_mover(side)[1]
        self.symmetry_order = self._maps * math.factorial(side) * self._pieces
        self.start, self.stage_shift = 0, (side + 1) * (area + 1)
        self.last_stage = self._pieces + 1
        self.max_moves, self.max_text = area * self._pieces, self._grid.text_length + 2

    def _build_is_line(self) -> Callable[[int], bool]:
        side, width, masks = self._side, self._area + 1, ConstArray(lines_of(self._side))
        count = len(masks)

        @kernel
        def is_line(key: int) -> bool:
            found = False
            for line in range(count):
                mask = masks[line]
                for plane in range(side if key >> side * width & mask == mask else 0):
                    found |= key >> plane * width & mask == 0 or key >> plane * width & mask == mask
            return found

        return is_line

    def build_kernels(self) -> Kernels:
        side, area, width, shift = self._side, self._area, self._area + 1, self.stage_shift
        is_line, pieces, places, plane = (
            self._build_is_line(),
            self._pieces,
            side * width,
            (1 << width) - 1,
        )
        # Each piece as it lies on the first cell.
        spread = ConstArray(
            sum((n >> i & 1) << i * width for i in range(side)) | 1 << places for n in range(pieces)
        )
        digits, column = ConstArray(_DIGITS.encode()), spread[-1]

        @kernel
        def piece_at(key: int, place: int) -> int:
            piece = 0
            for i in range(side):
                piece |= (key >> i * width + place & 1) << i
            return piece

        @kernel
        def outcome(key: int) -> int:
            return LOSS if is_line(key) else DRAW if key >> shift > pieces else ONGOING

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            unused, hand = (1 << pieces) - 1, key >> area & column
            for place in range(width):
                unused ^= (key >> places + place & 1) << piece_at(key, place)
            for cell in range(0 if hand else area, area if hand else width):
                if not key >> places + cell & 1:
                    placed = key + (1 << shift) - (hand << area) + (hand << cell)
                    rest = 0 if is_line(placed) else unused
                    keys[at], moves[at] = placed, cell * (pieces + 1) + pieces
                    at += not rest
                    while rest:
                        piece, rest = lowest_bit(rest), rest & rest - 1
                        keys[at], moves[at] = (
                            placed | spread[piece] << area,
                            cell * (pieces + 1) + piece,
                        )
                        at += 1
            return at

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            for place in range(width):
                if place and not place % side:
                    out[at] = _SLASH if place < area else _SPACE
                    at += 1
                blank = _DOT if place < area else _DASH
                out[at] = digits[piece_at(key, place)] if key >> places + place & 1 else blank
                at += 1
            return at

        (move, maps), orders = (
            build_mover(side),
            ConstArray(i for p in permutations(range(side)) for i in p),
        )
        least = build_least(side)

        @kernel
        def image(key: int, number: int) -> int:
            board, order = number % maps, number // maps // pieces * side
            used = move(key >> places & plane, board)
            found = key >> shift << shift | used << places
            for i in range(side):
                flip = used * (number // maps >> i & 1)
                found |= (move(key >> orders[order + i] * width & plane, board) ^ flip) << i * width
            return found

        @kernel
        def canonical(key: int) -> int:
            planes = buffer(5)
            for i in range(side + 1):
                planes[i] = key >> i * width & plane
            least(planes)
            found = key >> shift << shift
            for i in range(side + 1):
                found |= planes[i] << i * width
            return found

        _, weight, next_image = over_group(image, self.symmetry_order)
        return Kernels(outcome, children, canonical, weight, text, next_image)

    def build_tactics(self) -> Tactics:
        side, area = self._side, self._area

        def enter(key: int) -> tuple[int, int, int]:
            planes = [key >> i * (area + 1) & (1 << area + 1) - 1 for i in range(side + 1)]
            # Name the attributes so that the piece in hand has none of them.
            clear = [plane ^ planes[side] * (plane >> area) for plane in planes[:side]]
            return sum(plane << 16 * i for i, plane in enumerate(clear)), planes[side], 0

        return tactics(side, enter)

    def move_names(self) -> Sequence[str]:
        given = [f":{digit}" for digit in _DIGITS[: self._pieces]]
        return [
            (cell + end).lstrip(":") for cell in (*self._grid.names(), "") for end in (*given, "")
        ][:-1]

    def explain_illegal(self, key: int, move: str) -> str:
        if not key:
            return f"the first move hands over a piece, from 0 to {_DIGITS[self._pieces - 1]}"
        return "a move is an empty cell and an unused piece, as b2:1, or to end the game a cell"

    def parse_board(self, text: str) -> int:
        digits, width = _DIGITS[: self._pieces], self._area + 1
        if not (found := re.fullmatch(rf"(.*\S)\s+([-{digits}])\s*", text.lower(), re.DOTALL)):
            raise PositionError("malformed", "add the piece in hand after the board, or - for none")
        marks = self._grid.read(
            found[1], {mark: mark for mark in digits} | dict.fromkeys(".-_", ".")
        )
        held = {at: int(m, 16) for at, m in enumerate([*marks.values(), found[2]]) if m in digits}
        if len(set(held.values())) < len(held):
            raise PositionError("illegal", "a piece is there twice")
        planes = (sum((n >> i & 1) << at for at, n in held.items()) for i in range(self._side))
        key = sum(
            plane << i * width for i, plane in enumerate([*planes, sum(1 << at for at in held)])
        )
        key |= len(held) + (bool(held) and found[2] == "-") << self.stage_shift
        if held and (found[2] == "-") == (self.outcome(key) == ONGOING):
            raise PositionError(
                "illegal", "a piece is in hand until the game is over, and no longer"
            )
        return key

    def census(self, *, sample: bool) -> SizeEstimate:
        def ways(placed: int, hand: int) -> int:
            return math.comb(self._area, placed) * math.perm(self._pieces, placed + hand)

        counts = [ways(ply - 1, 1) + ways(ply - 1, 0) for ply in range(1, self.last_stage + 1)]
        return SizeEstimate([1, *counts], "upper bound")

    def scene(self, board: str, turn: int) -> Scene:
        """The unused pieces stand to the right of the board."""
        side, digits = self._side, [f"{piece:x}" for piece in range(self._pieces)]
        pieces = {digit: Piece("token", digit, None, int(digit, 16)) for digit in digits}
        scene, unused = scenes.cells(self._grid, board, pieces), set(digits) - set(board)
        tray = [
            Place(digit, side + 0.6 + at % side, at // side, "bare", pieces[digit])
            if digit in unused
            else Place("", side + 0.6 + at % side, at // side, "bare", None, None)
            for at, digit in enumerate(digits)
        ]
        hand = Place("", side - 1, side + 0.6, "bare", pieces.get(board[-1]), None)
        labels = [*scene.labels, Label("in hand", side - 2.3, side + 0.6)]
        return Scene([*scene.places, *tray, hand], labels, sides=None)


def build(given: Sequence[str]) -> Quarto:
    options = Options(given)
    width, height = options.size(most=None, default=(4, 4))
    options.finish()
    if width != height or not 2 <= width <= 4:
        raise NameProblem("the board is 2x2, 3x3 or 4x4")
    return Quarto(width)


FAMILY = Family(
    name="quarto",
    title="Quarto",
    pattern="quarto[-NxN]",
    example="quarto",
    build=build,
    solves="tables of 2x2 and 3x3, and proofs from positions of 4x4",
    known="a draw (published: Goossens)",
    ladder=("quarto-2x2", "quarto-3x3"),
)

"""Reversi: outflank a line of discs to turn it, and end with more."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from tablebase.game import scenes
from tablebase.game.codec import BoardCodec, Decoded
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import CELL_PATTERN, STONE_MARKS, Cell, Grid
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, count_bits, kernel
from tablebase.game.logic import Logic
from tablebase.game.notation import Notation, Parsed, PositionError, Writer
from tablebase.game.records import Sgf
from tablebase.game.scene import Scene
from tablebase.game.search import Heuristics, Lemmas
from tablebase.game.size import Costs, SizeEstimate
from tablebase.game.symmetry import Symmetry, symmetry_of

from . import rules, search

_SPACE, _X, _O = b" XO"
_CAN_MOVE = 2
_PASS = re.compile(r"--|(?<![a-z])(pass|pa|ps)(?=[a-j]\d|[^a-z]|$)", re.IGNORECASE)


class ReversiCodec(BoardCodec):
    """The stage says whether the mover can place a disc, so that a pass raises it too.

    | discs | can move | turn | X's bitboard | O's bitboard |
    """

    max_step, uneven = 7, True

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.slot = {cell: slot for slot, cell in enumerate(grid.cells())}
        self.stage_shift = 2 * grid.area
        self.last_stage = 4 * grid.area + 3
        x, y = grid.width // 2, grid.height // 2
        self.first_xs = {(x, y - 1), (x - 1, y)}
        self.first_os = {(x - 1, y - 1), (x, y)}
        self._images = [
            image
            for image in grid.symmetries()
            if {image(*cell) for cell in self.first_xs} == self.first_xs
        ]
        self.symmetry_order = len(self._images)
        self.symmetry_name = "a half turn" + (
            " and the two diagonals" if grid.width == grid.height else ""
        )

    def bitboard(self, cells: Iterable[Cell]) -> int:
        return sum(1 << self.slot[cell] for cell in cells)

    def build_decode(self) -> Callable[[int], Decoded]:
        area = self.grid.area
        full = (1 << self.grid.area) - 1

        @kernel
        def decode(key: int) -> Decoded:
            xs = (key >> area) & full
            os = key & full
            turn = (key >> (2 * area)) & 1
            return (os, xs, turn, 0) if turn else (xs, os, turn, 0)

        return decode

    def build_encode(self) -> Callable[[int, int, int, int], int]:
        options = rules.build_options(self.grid)
        area = self.grid.area

        @kernel
        def encode(own: int, other: int, turn: int, lead: int) -> int:
            stage = (count_bits(own | other) << 2) | (_CAN_MOVE * (options(own, other) != 0)) | turn
            xs, os = (other, own) if turn else (own, other)
            return (stage << (2 * area)) | (xs << area) | os

        return encode

    def build_symmetry(self) -> Symmetry:
        stage = {bit: bit for bit in range(self.stage_shift, self.key_bits)}
        slot = self.slot
        sides = 0, self.grid.area
        return symmetry_of(
            [
                stage | {slot[cell] + at: slot[image(*cell)] + at for cell in slot for at in sides}
                for image in self._images
            ]
        )

    def slice_name(self, stage: int) -> str:
        return f"{stage >> 2:02}"


class ReversiNotation(Notation):
    move_pattern = CELL_PATTERN
    unwritten = "pass"
    players = ("Black", "White")
    description = (
        "A board is its rows from the top, joined by /, with X (Black, first), O and . (empty), "
        "and then the side to move. A move is a cell or pass; a1 is at the top left."
    )

    def __init__(self, codec: ReversiCodec) -> None:
        self._codec, self._grid = codec, codec.grid
        self.max_text = codec.grid.text_length + len(" X")

    def build_write(self) -> Writer:
        decode = self._codec.decode
        write_cells = self._grid.build_writer(self._codec.slot)

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            own, other, turn, _ = decode(key)
            at = write_cells(other if turn else own, own if turn else other, 0, out, at)
            out[at] = _SPACE
            out[at + 1] = _O if turn else _X
            return at + 2

        return write

    def move_names(self) -> Sequence[str]:
        return [*self._grid.names(), "pass"]

    def split_moves(self, text: str) -> list[str]:
        """Transcripts also write a pass as PA, PS or --, with nothing round it."""
        return super().split_moves(_PASS.sub(" pass ", text))

    def sgf(self) -> Sgf:
        return Sgf(2, 8, self._grid.named_rows(), dict.fromkeys(("", "pa", "pass"), "pass"))

    def explain_illegal(self, key: int, move: str) -> str:
        return "" if move == "pass" else self._grid.explain_unknown(move) or ""

    def parse(self, text: str) -> Parsed:
        text = text.strip().removesuffix(";").replace("*", "X")  # as Edax and GGF write Black
        text, side = self._grid.split_turn(text, STONE_MARKS)
        marks = self._grid.read(text, STONE_MARKS)
        if side is None:
            raise PositionError("malformed", "add ' X' or ' O' for the side to move")
        if any(marks[cell] == "." for cell in self._codec.first_xs | self._codec.first_os):
            raise PositionError("illegal", "the four central cells are never empty")
        own, other = (
            self._codec.bitboard(cell for cell in marks if marks[cell] == mark)
            for mark in ("OX" if side else "XO")
        )
        return Parsed(self._codec.encode(own, other, side, 0))

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.cells(self._grid, board)._replace(ground="felt")


class Reversi(Game):
    codec: ReversiCodec
    shares_points = True
    costs = Costs(2.5, 15.0, relative_time=2.0)

    def __init__(self, width: int, height: int) -> None:
        self._grid = grid = Grid(width, height, row_one_on_top=True)
        self.variant = f"reversi-{grid.size}"
        self.max_score = grid.area
        self.max_moves = grid.area - 4
        self.rules = (
            f"Reversi on {grid.size}, from the crossed start. A disc must outflank a line of enemy "
            "discs, and turns every such line. A player with no such move passes, which is a ply, "
            "and the game ends when neither can move. The score is the margin in discs, with the "
            "empty cells going to the winner."
        )
        self.codec = ReversiCodec(grid)
        self.notation = ReversiNotation(self.codec)

    def build_logic(self) -> Logic:
        return rules.logic(self._grid)

    def build_start(self) -> int:
        codec = self.codec
        return codec.encode(codec.bitboard(codec.first_xs), codec.bitboard(codec.first_os), 0, 0)

    def build_lemmas(self) -> Lemmas:
        return search.lemmas(self._grid)

    def build_heuristics(self) -> Heuristics:
        return search.heuristics(self._grid)

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        """Few boards can be reached, and no formula says how few. This fits the small sizes."""
        free = self._grid.area - 4
        positions = [0] * (self.codec.last_stage + 1)
        for placed in range(free + 1):
            count = 0.07 * math.comb(free, placed) ** 0.5 * 2.75**placed
            positions[4 * (placed + 4) + _CAN_MOVE + placed % 2] = math.ceil(count)
        return SizeEstimate(positions, "fitted")


def build(given: Sequence[str]) -> Reversi:
    options = Options(given)
    width, height = options.size(most=10, default=(8, 8))
    options.finish()
    if width % 2 or height % 2 or min(width, height) < 4:
        raise NameProblem("width and height are even, from 4 to 10")
    return Reversi(width, height)


FAMILY = Family(
    name="reversi",
    title="Reversi",
    pattern="reversi-WxH",
    example="reversi-4x4",
    build=build,
    solves="tables of 4x4 and 6x4, and proofs of 6x6 and of 8x8 endgames",
    known="6x6 is lost by 4 (published: Feinstein), and 8x8 drawn (published: Takizawa, 2023)",
    aliases={"othello": "reversi"},
    ladder=("reversi-4x4", "reversi-6x4"),
)

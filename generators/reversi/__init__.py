"""Reversi: outflank a line of discs to turn it, and end with more."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import CELL_PATTERN, STONE_MARKS, Grid
from tablebase.game.interface import DRAW, ONGOING, Game, Kernels, PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, count_bits, kernel, lowest_bit
from tablebase.game.scene import Scene
from tablebase.game.search import Tactics
from tablebase.game.symmetry import image_count, image_cycle, least_image

from .discs import build_flips, build_options, margin
from .search import tactics

_SPACE, _X, _O = b" XO"
_CAN_MOVE = 2


class Reversi(Game):
    """A key is the stage, X's discs and O's. The stage is the discs, whether the side to move can
    place one, and that side; so a pass raises it too."""

    row_bytes, relative_time = (2.5, 15.0), 2.0
    max_step, uneven = 7, True
    move_pattern = CELL_PATTERN
    notation = (
        "A board is its rows from the top, joined by /, with X (Black, first), O and . (empty), "
        "and then the side to move. A move is a cell or pass; a1 is at the top left."
    )

    def __init__(self, width: int, height: int) -> None:
        self._grid = grid = Grid(width, height, row_one_on_top=True)
        self._slot = {cell: slot for slot, cell in enumerate(grid.cells())}
        self.variant, self.stage_shift = f"reversi-{grid.size}", 2 * grid.area
        self.last_stage, self.max_score = 4 * grid.area + 3, grid.area
        self.max_moves, self.max_text = grid.area - 4, grid.text_length + 2
        x, y = width // 2, height // 2
        self._xs, self._os = {(x, y - 1), (x - 1, y)}, {(x - 1, y - 1), (x, y)}
        self._images = [f for f in grid.symmetries() if {f(*cell) for cell in self._xs} == self._xs]
        self.symmetry_order = len(self._images)
        self.symmetry = "a half turn" + " and the two diagonals" * (width == height)
        self.rules = (
            f"Reversi on {grid.size}, from the crossed start. A disc must outflank a line of enemy "
            "discs, and turns every such line. A player with no such move passes, which is a ply, "
            "and the game ends when neither can move. The score is the margin in discs, with the "
            "empty cells going to the winner."
        )

    @cached_property
    def start(self) -> int:  # type: ignore[override]
        xs, os = (sum(1 << self._slot[cell] for cell in own) for own in (self._xs, self._os))
        return self._pack(xs, os, 0)

    @cached_property
    def _options(self) -> Callable[[int, int], int]:
        return build_options(self._grid)

    @cached_property
    def _pack(self) -> Callable[[int, int, int], int]:
        options, area = self._options, self._grid.area

        @kernel
        def pack(own: int, other: int, side: int) -> int:
            stage = count_bits(own | other) << 2 | _CAN_MOVE * (options(own, other) != 0) | side
            return stage << 2 * area | (other << area | own if side else own << area | other)

        return pack

    def build_kernels(self) -> Kernels:
        flips, options, pack, area = (
            build_flips(self._grid),
            self._options,
            self._pack,
            self._grid.area,
        )
        shift, full, write = 2 * area, (1 << area) - 1, self._grid.build_writer(self._slot)

        @kernel
        def sides(key: int) -> tuple[int, int]:
            """The mover's discs, and the other's."""
            xs, os = key >> area & full, key & full
            return (os, xs) if key >> shift & 1 else (xs, os)

        @kernel
        def score(key: int) -> int:
            own, other = sides(key)
            return margin(count_bits(own), count_bits(other), area)

        @kernel
        def outcome(key: int) -> int:
            own, other = sides(key)
            if key >> shift & _CAN_MOVE or options(other, own):
                return ONGOING
            return DRAW + (score(key) > 0) - (score(key) < 0)

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            (own, other), side = sides(key), ~key >> shift & 1
            rest = options(own, other)
            if not rest:
                keys[at], moves[at] = pack(other, own, side), area
                return at + 1
            while rest:
                disc, turned = rest & -rest, flips(own, other, lowest_bit(rest))
                keys[at], moves[at] = (
                    pack(other ^ turned, own | turned | disc, side),
                    lowest_bit(disc),
                )
                at += 1
                rest ^= disc
            return at

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            at = write(key >> area & full, key & full, 0, out, at)
            out[at], out[at + 1] = _SPACE, _O if key >> shift & 1 else _X
            return at + 2

        stage, slot = {bit: bit for bit in range(shift, self.key_bits)}, self._slot
        group = [
            stage | {slot[cell] + at: slot[image(*cell)] + at for cell in slot for at in (0, area)}
            for image in self._images
        ]
        symmetry = least_image(group), image_count(group)
        return Kernels(outcome, children, *symmetry, text, image_cycle(group), score=score)

    def build_tactics(self) -> Tactics:
        area = self._grid.area

        def enter(key: int) -> tuple[int, int, int]:
            xs, os = divmod(key & (1 << 2 * area) - 1, 1 << area)
            return (os, xs, 0) if key >> 2 * area & 1 else (xs, os, 0)

        return tactics(self._grid, enter)

    def move_names(self) -> Sequence[str]:
        return [*self._grid.names(), "pass"]

    def slice_name(self, stage: int) -> str:
        return f"{stage >> 2:02}"

    def explain_illegal(self, key: int, move: str) -> str:
        return "" if move == "pass" else self._grid.explain_unknown(move) or ""

    def parse_board(self, text: str) -> int:
        text = text.strip().removesuffix(";").replace("*", "X")  # as Edax and GGF write Black
        text, side = self._grid.split_turn(text, STONE_MARKS)
        marks = self._grid.read(text, STONE_MARKS)
        if side is None:
            raise PositionError("malformed", "add ' X' or ' O' for the side to move")
        if any(marks[cell] == "." for cell in self._xs | self._os):
            raise PositionError("illegal", "the four central cells are never empty")
        own, other = (
            sum(1 << self._slot[cell] for cell in marks if marks[cell] == mark)
            for mark in ("OX" if side else "XO")
        )
        return self._pack(own, other, side)

    def census(self, *, sample: bool) -> SizeEstimate:
        """Few boards can be reached, and no formula says how few. This fits the small sizes."""
        free = self._grid.area - 4
        positions = [0] * (self.last_stage + 1)
        for placed in range(free + 1):
            count = 0.07 * math.comb(free, placed) ** 0.5 * 2.75**placed
            positions[4 * (placed + 4) + _CAN_MOVE + placed % 2] = math.ceil(count)
        return SizeEstimate(positions, "fitted")

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.cells(self._grid, board)._replace(ground="felt")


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

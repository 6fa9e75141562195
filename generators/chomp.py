"""Chomp: bite a bar of chocolate, and leave the poisoned corner to the other player."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

from tablebase.game import scenes
from tablebase.game.codec import Codec
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import CELL_PATTERN, Grid
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, ConstArray, buffer, kernel
from tablebase.game.logic import LOST, OPEN, KeyLogic
from tablebase.game.notation import BoardReader, Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Piece, Scene
from tablebase.game.size import SizeEstimate
from tablebase.game.symmetry import NO_SYMMETRIES, Symmetry

from .common.counting import by_total

_MARKS = {"x": "X", "#": "X", "o": "X", "p": "X", ".": ".", "-": ".", "_": "."}
_LARGEST_AREA = 10_000


class ChompCodec(Codec):
    """| cells eaten | the shape's rank among all the shapes that fit the bar |"""

    keeps_turn = False

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.stage_shift = (math.comb(grid.width + grid.height, grid.height) - 1).bit_length()
        self.last_stage = self.max_step = grid.area - 1
        if grid.width == grid.height:
            self.symmetry_order = 2
            self.symmetry_name = "the mirror in the diagonal"

    def _worth(self, row: int, length: int) -> int:
        """What a row adds to the rank, in the combinatorial number system."""
        above = self.grid.height - 1 - row
        return math.comb(length + above, above + 1)

    def pack(self, lengths: Sequence[int]) -> int:
        rank = sum(self._worth(row, length) for row, length in enumerate(lengths))
        return ((self.grid.area - sum(lengths)) << self.stage_shift) | rank

    @cached_property
    def worths(self) -> ConstArray:
        """By row, and then by length."""
        lengths = range(self.grid.width + 1)
        return ConstArray(self._worth(row, n) for row in range(self.grid.height) for n in lengths)

    @cached_property
    def unpack(self) -> Callable[[int, Buffer], None]:
        width = self.grid.width
        height = self.grid.height
        worth = self.worths
        shift = self.stage_shift
        span = width + 1

        @kernel
        def unpack(key: int, lengths: Buffer) -> None:
            rank = key & ((1 << shift) - 1)
            length = width
            for row in range(height):
                while worth[row * span + length] > rank:
                    length -= 1
                lengths[row] = length
                rank -= worth[row * span + length]

        return unpack

    def build_symmetry(self) -> Symmetry:
        if self.symmetry_order == 1:
            return NO_SYMMETRIES
        unpack = self.unpack
        worth = self.worths
        shift = self.stage_shift
        height = self.grid.height
        span = self.grid.width + 1

        @kernel
        def mirrored(key: int) -> int:
            lengths = buffer(height)
            unpack(key, lengths)
            image = (key >> shift) << shift
            rows = height
            for x in range(lengths[0]):
                while lengths[rows - 1] <= x:
                    rows -= 1
                image += worth[x * span + rows]
            return image

        return Symmetry(
            canonical=kernel(lambda key: max(key, mirrored(key))),
            weight=kernel(lambda key: 1 if mirrored(key) == key else 2),
            next_image=mirrored,
        )


def logic(codec: ChompCodec, nopass: bool) -> KeyLogic:
    unpack = codec.unpack
    worth = codec.worths
    shift = codec.stage_shift
    last = codec.last_stage
    width = codec.grid.width
    height = codec.grid.height
    span = codec.grid.width + 1
    forbidden = 1 if nopass else -1  # a stage

    @kernel
    def result(key: int) -> int:
        return LOST if key >> shift == last else OPEN

    @kernel
    def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
        lengths = buffer(height)
        unpack(key, lengths)
        for x in range(lengths[0]):
            # Each bite down a column takes what the last did, and part of one more row.
            child = key
            for y in range(height - 1, -1 if x else 0, -1):
                if lengths[y] > x:
                    child += worth[y * span + x] - worth[y * span + lengths[y]]
                    child += (lengths[y] - x) << shift
                    keys[at] = child
                    moves[at] = (height - 1 - y) * width + x
                    at += child >> shift != forbidden
        return at

    return KeyLogic(result, successors)


class ChompNotation(Notation):
    move_pattern = CELL_PATTERN
    description = (
        "A board is its rows from the top, joined by /, with X for chocolate and . where it is "
        "eaten; row lengths from the bottom, such as 3,2,1, are read too. A move is the cell "
        "bitten; the poisoned a1 is at the bottom left."
    )

    def __init__(self, codec: ChompCodec, nopass: bool) -> None:
        self._codec = codec
        self._grid = codec.grid
        self._nopass = nopass
        self.max_text = codec.grid.text_length

    def build_write(self) -> Writer:
        unpack = self._codec.unpack
        width = self._grid.width
        height = self._grid.height
        slash, dot, chocolate = b"/.X"

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            lengths = buffer(height)
            unpack(key, lengths)
            for y in range(height - 1, -1, -1):
                for x in range(width):
                    out[at + x] = chocolate if x < lengths[y] else dot
                at += width
                if y:
                    out[at] = slash
                    at += 1
            return at

        return write

    def build_read(self) -> BoardReader:
        worth = self._codec.worths
        shift = self._codec.stage_shift
        last = self._codec.last_stage
        width = self._grid.width
        height = self._grid.height
        span = self._grid.width + 1
        slash, dot, chocolate = b"/.X"

        @kernel
        def read(characters: Buffer, at: int, end: int) -> int:
            if end - at != height * span - 1:
                return -1
            key, above = (last + 1) << shift, 0
            for y in range(height - 1, -1, -1):
                length = 0
                for x in range(width):
                    length += characters[at + x] == chocolate
                    if length <= x and characters[at + x] != dot:
                        return -1
                if length < above or (y and characters[at + width] != slash):
                    return -1
                key += worth[y * span + length] - (length << shift)
                at, above = at + span, length
            return key if above else -1

        return read

    def move_names(self) -> Sequence[str]:
        return self._grid.names()

    def cell_names(self) -> Sequence[str]:
        return self._grid.names()

    def explain_illegal(self, key: int, move: str) -> str:
        if move == "a1":
            return "a1 is poisoned and never a move"
        if unknown := self._grid.explain_unknown(move):
            return unknown
        is_start = key >> self._codec.stage_shift == 0
        return "nopass forbids this opening" if is_start else "the cell is already eaten"

    def parse(self, text: str) -> Parsed:
        lengths = self._row_lengths(text)
        if lengths[0] == 0:
            raise PositionError("illegal", "the poisoned cell a1 is never eaten")
        if any(lower < upper for lower, upper in pairwise(lengths)):
            raise PositionError("illegal", "a row is longer than the one below it")
        key = self._codec.pack(lengths)
        if self._nopass and key >> self._codec.stage_shift == 1:
            raise PositionError("unreachable", "nopass forbids opening with the far corner")
        return Parsed(key)

    def _row_lengths(self, text: str) -> list[int]:
        width, height = self._grid.width, self._grid.height
        if re.fullmatch(r"[\s,(\[]*\d{1,9}(?:[\s,]+\d{1,9})*[\s,)\]]*", text):
            lengths = [int(number) for number in re.findall(r"\d+", text)]
            if len(lengths) > height or max(lengths) > width:
                raise PositionError("malformed", f"these rows do not fit a {self._grid.size} bar")
            return lengths + [0] * (height - len(lengths))
        marks = self._grid.read(text, _MARKS)
        rows = ["".join(marks[x, y] for x in range(width)) for y in range(height)]
        if any(".X" in row for row in rows):
            raise PositionError("illegal", "a bite takes every cell to the right of it")
        return [row.count("X") for row in rows]

    def scene(self, board: str, turn: int) -> Scene:
        bar = scenes.cells(self._grid, board, {"X": Piece("tile", "#")}, "bare")
        poison = Piece("tile", "!", None, 1)
        places = [p._replace(piece=poison) if p.name == "a1" else p for p in bar.places]
        return bar._replace(places=places, sides=None)


class Chomp(Game):
    codec: ChompCodec

    def __init__(self, grid: Grid, nopass: bool) -> None:
        self._grid = grid
        self._nopass = nopass
        self.max_moves = grid.area - 1
        self.variant = f"chomp-{grid.size}" + ("-nopass" if nopass else "")
        self.rules = (
            f"Players take turns to bite a {grid.size} bar: a bite takes a cell and all cells "
            "above and to the right of it. The corner a1 is poisoned and never a move; whoever "
            "faces it alone has lost."
            + (" The opening may not be the far corner alone." if nopass else "")
        )
        self.codec = ChompCodec(grid)
        self.notation = ChompNotation(self.codec, nopass)

    def build_logic(self) -> KeyLogic:
        return logic(self.codec, self._nopass)

    def build_start(self) -> int:
        return self.codec.pack([self._grid.width] * self._grid.height)

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        counts = by_total([(self._grid.height, self._grid.width)])
        counts[1] -= self._nopass
        return SizeEstimate(counts[:-1], "formula")

    def theorem(self) -> str:
        if self._grid.area == 1 or self._nopass:
            return ""
        return (
            "the first player wins, by strategy stealing: if biting the far corner loses to some "
            "reply, then opening with that reply leaves the same bar, and wins"
        )


def build(given: Sequence[str]) -> Chomp:
    options = Options(given)
    grid = Grid(*options.size(most=_LARGEST_AREA))
    nopass = options.flag("nopass")
    options.finish()
    if grid.area > _LARGEST_AREA:
        raise NameProblem(f"a bar has at most {_LARGEST_AREA:,} cells")
    if nopass and grid.area < 3:
        raise NameProblem("nopass leaves so small a bar with no opening")
    return Chomp(grid, nopass)


FAMILY = Family(
    name="chomp",
    title="Chomp",
    pattern="chomp-WxH[-nopass]",
    example="chomp-8x9",
    build=build,
    solves="bars of up to about 14x14",
    known="the first player wins beyond 1x1, nopass aside (theorem: strategy stealing)",
    ladder=("chomp-4x4", "chomp-8x9", "chomp-10x10", "chomp-12x12"),
)

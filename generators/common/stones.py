"""What games share where X and O take turns to add a stone, until one completes a pattern."""

import math
import random
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from tablebase.game.codec import BoardCodec, Decoded
from tablebase.game.grid import STONE_MARKS, Cell, Grid
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, kernel
from tablebase.game.notation import BoardReader, Notation, Parsed, PositionError, Writer
from tablebase.game.size import SizeEstimate
from tablebase.game.symmetry import BitMap, Symmetry, symmetry_of

Stones = Mapping[Cell, int]
"""The occupied cells: 0 for X, 1 for O."""

_SAMPLES_PER_STAGE = 300
_LARGEST_SAMPLED_AREA = 64


class Goal(NamedTuple):
    """The pattern that ends the game."""

    name: str
    is_reached: Callable[[int, int], bool]
    """`(stones, side)`"""
    loses: bool = False


def line_rule(length: int, misere: bool = False) -> str:
    """The sentence of the rules that ends a game of lines."""
    return (
        f"Whoever first has {length} or more stones in an unbroken row, "
        f"column or diagonal {'loses' if misere else 'wins'}; a full board is otherwise a draw."
    )


class StoneCodec(BoardCodec):
    """The stage is the ply, and a board is the two sides' bitboards."""

    grid: Grid

    @abstractmethod
    def bit(self, cell: Cell) -> int:
        """Its bit in a bitboard. The number rises evenly along rows and along columns."""

    @abstractmethod
    def pack(self, stones: Stones) -> int:
        """The bits of a key below the stage."""

    @abstractmethod
    def key_symmetries(self) -> Iterable[BitMap]:
        """Where each symmetry, the identity included, sends the bits below the stage."""

    @abstractmethod
    def build_stones(self) -> Callable[[int], tuple[int, int]]:
        """A kernel from a key to two bitboards: the cells taken, and a mask that picks out O's."""

    @cached_property
    def stones(self) -> Callable[[int], tuple[int, int]]:
        return self.build_stones()

    def build_decode(self) -> Callable[[int], Decoded]:
        stones, shift = self.stones, self.stage_shift

        @kernel
        def decode(key: int) -> Decoded:
            taken, seconds = stones(key)
            turn = (key >> shift) & 1
            movers = seconds ^ (turn - 1)
            return taken & movers, taken & ~movers, turn, 0

        return decode

    def build_symmetry(self) -> Symmetry:
        stage = {bit: bit for bit in range(self.stage_shift, self.key_bits)}
        return symmetry_of([{**bits, **stage} for bits in self.key_symmetries()])


class StoneNotation(Notation):
    def __init__(self, codec: StoneCodec, goal: Goal) -> None:
        self.codec, self.grid, self.goal = codec, codec.grid, goal
        self.max_text = self.grid.text_length

    def build_write(self) -> Writer:
        stones = self.codec.stones
        width = self.grid.width
        height = self.grid.height
        x, y = self.grid.cells()[0]
        corner = self.codec.bit((x, y))
        across = self.codec.bit((x + 1, y)) - corner
        down = self.codec.bit((x, y + 1 if self.grid.row_one_on_top else y - 1)) - corner
        slash, dot, x_mark, o_mark = b"/.XO"

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            taken, seconds = stones(key)
            for row in range(height):
                if row:
                    out[at] = slash
                    at += 1
                for column in range(width):
                    bit = corner + across * column + down * row
                    mark = o_mark if (seconds >> bit) & 1 else x_mark
                    out[at] = mark if (taken >> bit) & 1 else dot
                    at += 1
            return at

        return write

    def build_read(self) -> BoardReader | None:
        codec = self.codec
        marks = {typed: "XO.".index(mark) for typed, mark in STONE_MARKS.items()}
        stones = codec.stones
        start = codec.pack({})
        ply = 1 << codec.stage_shift
        added = self.grid.build_reader(
            marks, lambda cell, side: ply + codec.pack({cell: side}) - start if side < 2 else 0
        )
        taken = self.grid.build_reader(marks, lambda cell, side: (side < 2) << codec.bit(cell))

        @kernel
        def read(characters: Buffer, at: int, end: int) -> int:
            key = start + added(characters, at, end)
            # Stones that cannot lie so may add up to the key of some that can.
            return key if stones(key)[0] == taken(characters, at, end) else -1

        return read

    def cell_names(self) -> Sequence[str]:
        return self.grid.names()

    def deciding(self, key: int) -> Collection[int]:
        """Each stone that the goal can do without is dropped."""
        _, stones, turn, _ = self.codec.decode(key)
        bits = [1 << self.codec.bit(cell) for cell in self.grid.cells()]
        if not self.goal.is_reached(stones, 1 - turn):
            return ()
        for bit in bits:
            if self.goal.is_reached(stones & ~bit, 1 - turn):
                stones &= ~bit
        return [at for at, bit in enumerate(bits) if stones & bit]

    def parse(self, text: str) -> Parsed:
        text, stated = self.grid.split_turn(text, STONE_MARKS)
        marks = self.grid.read(text, STONE_MARKS)
        stones = {cell: "XO".index(mark) for cell, mark in marks.items() if mark != "."}
        self.check_layout(stones)
        ply = self.ply_of(stones, stated)
        self.check_history(stones, ply)
        return Parsed((ply << self.codec.stage_shift) | self.codec.pack(stones))

    def check_layout(self, stones: Stones) -> None:
        """Raise PositionError if stones cannot lie on these cells, whatever their colours."""

    def ply_of(self, stones: Stones, stated: int | None) -> int:
        """How many plies lead to these stones. Raises PositionError if no number does."""
        os = sum(stones.values())
        xs = len(stones) - os
        if xs - os not in (0, 1):
            counts = f"X moves first, so {xs} X and {os} O cannot be"
            raise PositionError("illegal", f"the stone counts are impossible ({counts})")
        if stated not in (None, xs - os):
            raise PositionError("illegal", f"with {xs} X and {os} O it is {'XO'[xs - os]}'s move")
        return len(stones)

    def last_stones(self, stones: Stones, side: int) -> Iterable[Cell]:
        """The stones that `side`, who moved last, may have played last."""
        return (cell for cell, owner in stones.items() if owner == side)

    def check_history(self, stones: Stones, ply: int) -> None:
        boards = [0, 0]
        for cell, side in stones.items():
            boards[side] |= 1 << self.codec.bit(cell)
        mover, moved = ply & 1, ~ply & 1
        ended = self.goal.is_reached(boards[moved], moved)
        if self.goal.is_reached(boards[mover], mover):
            if ended:
                raise PositionError("illegal", f"both players have {self.goal.name}")
            raise self._played_on(mover)
        if ended and all(
            self.goal.is_reached(boards[moved] ^ (1 << self.codec.bit(cell)), moved)
            for cell in self.last_stones(stones, moved)
        ):
            raise self._played_on(moved)
        self.check_order(stones)

    def _played_on(self, side: int) -> PositionError:
        end = "the end" if self.goal.loses else "a win"
        return PositionError(
            "illegal", f"play went on after {end}: {'XO'[side]} had {self.goal.name}"
        )

    def check_order(self, stones: Stones) -> None:
        """Raise PositionError if no order of turns lays these stones."""


class StoneGame(Game):
    codec: StoneCodec
    notation: StoneNotation

    def build_start(self) -> int:
        return self.codec.pack({})

    def layouts(self, count: int) -> int:
        """In how many ways `count` stones of no colour can lie."""
        return math.comb(self.codec.grid.area, count)

    def random_layout(self, count: int, rng: random.Random) -> list[Cell]:
        """One of the `layouts`, each equally likely."""
        return rng.sample(self.codec.grid.cells(), count)

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        counts = range(self.codec.grid.area + 1)
        bounds = [self.layouts(count) * math.comb(count, count // 2) for count in counts]
        if not sample or self.codec.grid.area > _LARGEST_SAMPLED_AREA:
            return SizeEstimate(bounds, "upper bound")
        rng = random.Random(0)
        positions = [0] * len(bounds)
        for count in counts:
            legal = sum(self._random_board_is_legal(count, rng) for _ in range(_SAMPLES_PER_STAGE))
            positions[count] = -(-bounds[count] * legal // _SAMPLES_PER_STAGE)
            if not legal:
                break
        return SizeEstimate(positions, "sampled")

    def _random_board_is_legal(self, count: int, rng: random.Random) -> bool:
        cells = self.random_layout(count, rng)
        rng.shuffle(cells)
        try:
            self.notation.check_history({cell: turn & 1 for turn, cell in enumerate(cells)}, count)
        except PositionError:
            return False
        return True

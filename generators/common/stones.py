"""What games share where X and O take turns to add a stone, until one completes a pattern."""

import math
import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from tablebase.game.grid import STONE_MARKS, Cell, Grid
from tablebase.game.interface import (
    DRAW,
    LOSS,
    ONGOING,
    WIN,
    Game,
    Kernels,
    PositionError,
    SizeEstimate,
)
from tablebase.game.kernel import Buffer, kernel
from tablebase.game.symmetry import BitMap, by_table, image_count, image_cycle, least_image

Stones = Mapping[Cell, int]
"""The occupied cells: 0 for X, 1 for O."""

_SAMPLES_PER_STAGE = 300
_LARGEST_SAMPLED_AREA = 64
_LARGEST_WRITTEN_GROUP = 8


def line_finder(grid: Grid, length: int) -> Callable[[int], bool]:
    """A kernel that tells whether a bitboard has `length` stones in a row."""
    stride = grid.height + 1

    @kernel
    def runs(stones: int, step: int) -> int:
        for _ in range(length - 1):
            stones &= stones >> step
        return stones

    @kernel
    def has_line(stones: int) -> bool:
        straight = runs(stones, 1) | runs(stones, stride)
        return (straight | runs(stones, stride - 1) | runs(stones, stride + 1)) != 0

    return has_line


class StoneGame(Game):
    """The stage is the ply. A subclass says how a key holds the stones, and what wins."""

    grid: Grid
    goal = "a line"
    misere = False

    @abstractmethod
    def pack(self, stones: Stones) -> int:
        """The bits of a key below the stage."""

    @abstractmethod
    def key_symmetries(self) -> Iterable[BitMap]:
        """Where each symmetry, the identity included, sends the bits below the stage."""

    @abstractmethod
    def build_bitboard(self) -> Callable[[int, int], int]:
        """A kernel from a key and a side to that side's stones, each at its `bit`."""

    @abstractmethod
    def build_completed(self) -> Callable[[int, int], bool]:
        """A kernel that tells whether a side's bitboard holds the goal."""

    @abstractmethod
    def build_children(self) -> Callable[[int, Buffer, Buffer, int], int]:
        """See `Kernels.children`."""

    def bit(self, cell: Cell) -> int:
        """Columns are one bit taller than the board, so that no pattern wraps around."""
        return cell[0] * (self.grid.height + 1) + cell[1]

    def build_kernels(self) -> Kernels:
        stage_bits = range(self.stage_shift, self.stage_shift + self.last_stage.bit_length())
        group = [{**bits, **{b: b for b in stage_bits}} for bits in self.key_symmetries()]
        if len(group) > _LARGEST_WRITTEN_GROUP:
            least, weight, cycle = by_table(group)
        else:
            least, weight, cycle = least_image(group), image_count(group), image_cycle(group)
        return Kernels(
            outcome=self.build_outcome(),
            children=self.build_children(),
            canonical=least,
            weight=weight,
            text=self.build_text(),
            next_image=cycle,
            read=self.build_read(),
        )

    def build_outcome(self) -> Callable[[int], int]:
        bitboard, completed = self.bitboard, self._completed
        shift, last, ended = self.stage_shift, self.last_stage, WIN if self.misere else LOSS

        @kernel
        def outcome(key: int) -> int:
            ply = key >> shift
            moved = ~ply & 1
            otherwise = DRAW if ply == last else ONGOING
            return ended if completed(bitboard(key, moved), moved) else otherwise

        return outcome

    def build_text(self) -> Callable[[int, Buffer, int], int]:
        bitboard, width, height = self.bitboard, self.grid.width, self.grid.height
        top, down = (0, 1) if self.grid.row_one_on_top else (height - 1, -1)
        slash, dot, x_mark, o_mark = b"/.XO"

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            xs, os = bitboard(key, 0), bitboard(key, 1)
            for row in range(height):
                if row:
                    out[at] = slash
                    at += 1
                for x in range(width):
                    bit = x * (height + 1) + top + down * row
                    out[at] = (
                        dot + (xs >> bit & 1) * (x_mark - dot) + (os >> bit & 1) * (o_mark - dot)
                    )
                    at += 1
            return at

        return text

    def build_read(self) -> Callable[[Buffer, int, int], int] | None:
        marks = {typed: "XO.".index(mark) for typed, mark in STONE_MARKS.items()}
        bitboard, start, ply = self.bitboard, self.start, 1 << self.stage_shift
        added = self.grid.build_reader(
            marks, lambda cell, side: (side < 2) * (ply + self.pack({cell: side & 1}) - start)
        )
        taken = self.grid.build_reader(marks, lambda cell, side: (side < 2) << self.bit(cell))

        @kernel
        def read(letters: Buffer, at: int, end: int) -> int:
            key, stones = start + added(letters, at, end), taken(letters, at, end)
            # Stones that cannot lie so may add up to the key of some that can.
            return key if bitboard(key, 0) | bitboard(key, 1) == stones else -1

        return read

    def cell_names(self) -> Sequence[str]:
        return self.grid.names()

    @cached_property
    def bitboard(self) -> Callable[[int, int], int]:
        return self.build_bitboard()

    @cached_property
    def _completed(self) -> Callable[[int, int], bool]:
        return self.build_completed()

    def parse_board(self, text: str) -> int:
        stones, stated = self._read(text)
        self.check_layout(stones)
        ply = self.ply_of(stones, stated)
        self._check_history(stones, ply)
        return ply << self.stage_shift | self.pack(stones)

    def _read(self, text: str) -> tuple[Stones, int | None]:
        """The stones, and the side to move if the text ends by naming it."""
        text, stated = self.grid.split_turn(text, STONE_MARKS)
        marks = self.grid.read(text, STONE_MARKS)
        return {cell: "XO".index(mark) for cell, mark in marks.items() if mark != "."}, stated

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

    def _check_history(self, stones: Stones, ply: int) -> None:
        boards = [0, 0]
        for cell, side in stones.items():
            boards[side] |= 1 << self.bit(cell)
        mover, moved = ply & 1, ~ply & 1
        ended = self._completed(boards[moved], moved)
        if self._completed(boards[mover], mover):
            if ended:
                raise PositionError("illegal", f"both players have {self.goal}")
            raise self._played_on(mover)
        if ended and all(
            self._completed(boards[moved] ^ 1 << self.bit(cell), moved)
            for cell in self.last_stones(stones, moved)
        ):
            raise self._played_on(moved)
        self.check_order(stones)

    def _played_on(self, side: int) -> PositionError:
        end = "the end" if self.misere else "a win"
        return PositionError("illegal", f"play went on after {end}: {'XO'[side]} had {self.goal}")

    def check_order(self, stones: Stones) -> None:
        """Raise PositionError if no order of turns lays these stones."""

    def layouts(self, count: int) -> int:
        """In how many ways `count` stones of no colour can lie."""
        return math.comb(self.grid.area, count)

    def random_layout(self, count: int, rng: random.Random) -> list[Cell]:
        """One of the `layouts`, each equally likely."""
        return rng.sample(self.grid.cells(), count)

    def census(self, *, sample: bool) -> SizeEstimate:
        counts = range(self.grid.area + 1)
        bounds = [self.layouts(count) * math.comb(count, count // 2) for count in counts]
        if not sample or self.grid.area > _LARGEST_SAMPLED_AREA:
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
            self._check_history({cell: turn & 1 for turn, cell in enumerate(cells)}, count)
        except PositionError:
            return False
        return True

    def line_rule(self, length: int) -> str:
        """The sentence of the rules that ends a game of lines."""
        verb = "loses" if self.misere else "wins"
        return (
            f"Whoever first has {length} or more stones in an unbroken row, "
            f"column or diagonal {verb}; a full board is otherwise a draw."
        )

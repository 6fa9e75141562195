"""Stone games where any empty cell may be played."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from tablebase.game.grid import CELL_PATTERN, Cell, Grid, Symmetry
from tablebase.game.kernel import Buffer, ConstArray, kernel, lowest_bit
from tablebase.game.symmetry import BitMap, shuffle

from .stones import StoneGame, Stones

STRATEGY_STEALING = (
    "by strategy stealing: a further stone never hurts, so if the second player had a winning "
    "strategy, the first could play anywhere and then use it"
)


class PlacingGame(StoneGame):
    """A key has two bits a cell: the low one for X, the high one for O."""

    row_bytes = 0.65, 4.5
    move_pattern = CELL_PATTERN

    def __init__(self, grid: Grid, symmetries: Sequence[Symmetry]) -> None:
        """`symmetries` is the whole group, the identity included."""
        self.grid = grid
        # On a board of one row or one column, some of them are the same.
        images = dict.fromkeys(tuple(image(*cell) for cell in grid.cells()) for image in symmetries)
        self._images = [dict(zip(grid.cells(), cells, strict=True)) for cells in images]
        self.symmetry_order = len(images)
        self.stage_shift = 2 * grid.area
        self.last_stage = self.max_moves = grid.area
        self.max_text = grid.text_length
        self.start = 0

    @cached_property
    def slot(self) -> dict[Cell, int]:
        """Each cell's low bit.

        Counters that mirror each other lie side by side. Then the top bits of a key decide which
        image is least, so neighbouring keys have neighbouring children, and look-ups hit the cache.
        The outer cells matter least and come lowest, so neighbouring rows compress well.
        """
        right, top = self.grid.width - 1, self.grid.height - 1
        cells = sorted(
            self.grid.cells(), key=lambda c: -((2 * c[0] - right) ** 2) - (2 * c[1] - top) ** 2
        )
        orbits = (image[cell] for cell in cells for image in self._images)
        return {cell: 2 * index for index, cell in enumerate(dict.fromkeys(orbits))}

    def pack(self, stones: Stones) -> int:
        return sum(1 << self.slot[cell] + side for cell, side in stones.items())

    def key_symmetries(self) -> Iterable[BitMap]:
        slot = self.slot
        for image in self._images:
            yield {slot[cell] + side: slot[image[cell]] + side for cell in slot for side in (0, 1)}

    def build_bitboard(self) -> Callable[[int, int], int]:
        spread = shuffle({slot: self.bit(cell) for cell, slot in self.slot.items()})

        @kernel
        def bitboard(key: int, side: int) -> int:
            return spread(key >> side)

        return bitboard

    @cached_property
    def _move_at(self) -> ConstArray:
        cells = self.grid.cells()
        return ConstArray(sorted(range(len(cells)), key=lambda move: self.slot[cells[move]]))

    def build_children(self) -> Callable[[int, Buffer, Buffer, int], int]:
        shift, low_bits = self.stage_shift, sum(1 << slot for slot in self.slot.values())
        move_at = self._move_at

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            side = key >> shift & 1
            empty = ~(key | key >> 1) & low_bits
            while empty:
                slot = lowest_bit(empty)
                keys[at] = key + (1 << shift) + (1 << slot + side)
                moves[at] = move_at[slot >> 1]
                at += 1
                empty &= empty - 1
            return at

        return children

    def sides(self, key: int) -> tuple[int, int]:
        """The mover's stones and the other's, with a bit for each cell in reading order."""
        boards, rest = [0, 0], key & (1 << self.stage_shift) - 1
        while rest:
            bit = lowest_bit(rest)
            boards[(bit ^ key >> self.stage_shift) & 1] |= 1 << self._move_at[bit >> 1]
            rest &= rest - 1
        return boards[0], boards[1]

    def cell_images(self) -> list[list[int]]:
        """Where each symmetry sends each cell, in reading order."""
        number = {cell: at for at, cell in enumerate(self.grid.cells())}
        return [[number[image[cell]] for cell in number] for image in self._images]

    def move_names(self) -> Sequence[str]:
        return self.grid.names()

    def explain_illegal(self, key: int, move: str) -> str:
        return self.grid.explain_unknown(move) or "the cell is taken"

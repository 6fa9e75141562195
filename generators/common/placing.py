"""Stone games where any empty cell may be played. A bitboard has the cells in reading order."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from tablebase.game.codec import Decoded
from tablebase.game.grid import CELL_PATTERN, Cell, CellMap, Grid
from tablebase.game.kernel import ConstArray, count_bits, kernel
from tablebase.game.logic import Child
from tablebase.game.search import Heuristics
from tablebase.game.size import Costs
from tablebase.game.symmetry import BitMap, shuffle

from .stones import StoneCodec, StoneGame, StoneNotation, Stones

STRATEGY_STEALING = (
    "by strategy stealing: a further stone never hurts, so if the second player had a winning "
    "strategy, the first could play anywhere and then use it"
)


def build_place() -> Callable[[int, int, int], Child]:
    """Made anew for each game, so that its shift is as wide as that game's board."""
    return kernel(lambda own, other, cell: (other, own | (1 << cell), 0, False))


class PlacingCodec(StoneCodec):
    """A key has a slot of two bits for each cell.

    | ply | slot | ... | slot |      a slot:  00 empty   01 X   10 O
    """

    def __init__(self, grid: Grid, symmetries: Sequence[CellMap], symmetry_name: str) -> None:
        """`symmetries` is the whole group, the identity included."""
        self.grid, self.symmetry_name = grid, symmetry_name
        # On a board of one row or one column, some of them are the same.
        images = dict.fromkeys(tuple(image(*cell) for cell in grid.cells()) for image in symmetries)
        self._images = [dict(zip(grid.cells(), cells, strict=True)) for cells in images]
        self.symmetry_order = len(images)
        self.stage_shift = 2 * grid.area
        self.last_stage = grid.area

    @cached_property
    def slot(self) -> dict[Cell, int]:
        """Each cell's low bit.

        Cells that mirror each other lie side by side. Then the top bits of a key decide which
        image is least, so neighbouring keys have neighbouring children, and look-ups hit the cache.
        The outer cells matter least and come lowest, so neighbouring rows compress well.
        """
        right, top = self.grid.width - 1, self.grid.height - 1
        cells = sorted(
            self.grid.cells(), key=lambda c: -((2 * c[0] - right) ** 2) - (2 * c[1] - top) ** 2
        )
        orbits = (image[cell] for cell in cells for image in self._images)
        return {cell: 2 * index for index, cell in enumerate(dict.fromkeys(orbits))}

    def bit(self, cell: Cell) -> int:
        x, y = cell
        return x + self.grid.width * (y if self.grid.row_one_on_top else self.grid.height - 1 - y)

    def pack(self, stones: Stones) -> int:
        return sum(1 << (self.slot[cell] + side) for cell, side in stones.items())

    def key_symmetries(self) -> Iterable[BitMap]:
        slot = self.slot
        for image in self._images:
            yield {slot[cell] + side: slot[image[cell]] + side for cell in slot for side in (0, 1)}

    def build_stones(self) -> Callable[[int], tuple[int, int]]:
        to_board = shuffle({slot: self.bit(cell) for cell, slot in self.slot.items()})
        return kernel(lambda key: (to_board(key | (key >> 1)), to_board(key >> 1)))

    def build_encode(self) -> Callable[[int, int, int, int], int]:
        to_key = shuffle({self.bit(cell): slot for cell, slot in self.slot.items()})
        shift = self.stage_shift

        @kernel
        def encode(own: int, other: int, turn: int, lead: int) -> int:
            slots = (to_key(own) << turn) | (to_key(other) << (1 - turn))
            stones = count_bits(slots)
            ply = stones + ((stones ^ turn) & 1)  # one more, if a ply has laid no stone
            return (ply << shift) | slots

        return encode

    def build_encode_child(self) -> Callable[[int, int, Decoded], int]:
        slots = self.slots()
        shift = self.stage_shift

        @kernel
        def encode_child(key: int, cell: int, child: Decoded) -> int:
            return key + (1 << shift) + (1 << (slots[cell] + ((key >> shift) & 1)))

        return encode_child

    def slots(self) -> ConstArray:
        """In reading order."""
        return ConstArray(map(self.slot.__getitem__, self.grid.cells()))

    def cell_images(self) -> list[list[int]]:
        """Where each symmetry sends each cell, in reading order."""
        number = {cell: at for at, cell in enumerate(self.grid.cells())}
        return [[number[image[cell]] for cell in number] for image in self._images]


class PlacingNotation(StoneNotation):
    move_pattern = CELL_PATTERN

    def move_names(self) -> Sequence[str]:
        return self.grid.names()

    def explain_illegal(self, key: int, move: str) -> str:
        return self.grid.explain_unknown(move) or "the cell is taken"


class PlacingGame(StoneGame):
    codec: PlacingCodec
    costs = Costs(0.65, 4.5)

    def build_heuristics(self) -> Heuristics:
        """With nothing better to go by, the outer cells come first."""
        slots = self.codec.slots()
        return Heuristics(order=kernel(lambda board, cell, child, mask, notes: slots[cell]))


def rectangle_codec(grid: Grid) -> PlacingCodec:
    name = "rotations and reflections" if grid.width == grid.height else "reflections"
    return PlacingCodec(grid, grid.symmetries(), name)

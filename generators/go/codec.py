"""The key of a position of Go."""

from collections.abc import Callable
from functools import cached_property

from tablebase.game.codec import CyclicCodec
from tablebase.game.grid import Grid
from tablebase.game.kernel import count_bits, kernel, word
from tablebase.game.symmetry import Symmetry, symmetry_of

OVER, KO = 2, 3  # a stage ends in the passes, or in KO


class GoCodec(CyclicCodec):
    """The stage counts the stones. Its last two bits are the passes just made, or KO.

    | the mover's count | the other's | passes | the mover's bitboard | the other's | the ko point |
    """

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.slot = {(x, y): x + y * grid.width for x, y in grid.cells()}
        images = {tuple(image(*cell) for cell in self.slot) for image in grid.symmetries()}
        self._images = [dict(zip(self.slot, cells, strict=True)) for cells in sorted(images)]
        self.symmetry_order = len(images)
        is_square = grid.width == grid.height
        self.symmetry_name = "rotations and reflections" if is_square else "reflections"
        self.count_bits = grid.area.bit_length()
        self.stage_shift = 3 * grid.area
        self.last_stage = (4 << (2 * self.count_bits)) - 1

    @cached_property
    def pack(self) -> Callable[[int, int, int, int], int]:
        area, bits = self.grid.area, self.count_bits

        @kernel
        def pack(own: int, other: int, ko: int, passes: int) -> int:
            stage = (((count_bits(own) << bits) | count_bits(other)) << 2) | (KO if ko else passes)
            return (((((stage << area) | own) << area) | other) << area) | ko

        return pack

    @cached_property
    def unpack(self) -> Callable[[int], tuple[int, int, int]]:
        area = self.grid.area
        full = (1 << self.grid.area) - 1

        @kernel
        def unpack(key: int) -> tuple[int, int, int]:
            return word((key >> (2 * area)) & full), word((key >> area) & full), word(key & full)

        return unpack

    def build_symmetry(self) -> Symmetry:
        area, slot = self.grid.area, self.slot
        stage = {bit: bit for bit in range(self.stage_shift, self.key_bits)}
        group = [
            stage | {slot[c] + at: slot[image[c]] + at for c in slot for at in (0, area, 2 * area)}
            for image in self._images
        ]
        return symmetry_of(group)

    def stones(self, stage: int) -> tuple[int, int]:
        return divmod(stage >> 2, 1 << self.count_bits)

    def slice_name(self, stage: int) -> str:
        return "v".join(f"{count:02}" for count in self.stones(stage))

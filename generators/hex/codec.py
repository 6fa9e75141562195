"""Hex has the keys of any placing game, with a slot of two bits for each cell.

    | ply | slot | ... | slot |      a slot:  00 empty   01 X   10 O

After a swap, the ply is one more than the stones.
"""

from collections.abc import Callable

from tablebase.game.codec import Decoded
from tablebase.game.grid import CellMap, Grid
from tablebase.game.kernel import kernel

from ..common.placing import PlacingCodec


class HexCodec(PlacingCodec):
    def __init__(self, grid: Grid, swap: bool) -> None:
        right, bottom = grid.width - 1, grid.height - 1
        half_turn: list[CellMap] = [lambda x, y: (x, y), lambda x, y: (right - x, bottom - y)]
        super().__init__(grid, half_turn, "a half turn")
        self._swap = swap
        self.last_stage += swap

    def build_decode(self) -> Callable[[int], Decoded]:
        stones_only = super().build_decode()
        area = self.grid.area

        @kernel
        def decode(key: int) -> Decoded:
            own, other, turn, lead = stones_only(key)
            return own, other | (turn << area), turn, lead

        return decode

    def build_encode_child(self) -> Callable[[int, int, Decoded], int]:
        add_stone = super().build_encode_child()
        if not self._swap:
            return add_stone
        encode = self.build_encode()
        swap = self.grid.area

        @kernel
        def encode_child(key: int, move: int, child: Decoded) -> int:
            own, other, turn, lead = child
            return encode(own, other, turn, lead) if move == swap else add_stone(key, move, child)

        return encode_child

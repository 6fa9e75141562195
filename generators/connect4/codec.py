"""The key of a Connect Four position: the ply, and a field for each column.

A field has a bit for each disc, 1 for O, and then a marker. With the foot at the right:

    empty  00001      X  00010      X, then O  00110

Mirrored columns lie side by side, so neighbouring keys have neighbouring children. The outer ones
matter least and come lowest, so neighbouring rows compress well. With five columns:

    | ply | 3 | 4 | 2 | 5 | 1 |
"""

from collections.abc import Callable, Iterable

from tablebase.game.codec import Decoded
from tablebase.game.grid import Cell, Grid
from tablebase.game.kernel import ConstArray, count_bits, kernel
from tablebase.game.symmetry import BitMap, shuffle

from ..common.stones import StoneCodec, Stones
from .rules import feet_of


class Connect4Codec(StoneCodec):
    symmetry_name = "the left-right mirror"

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.symmetry_order = min(2, grid.width)
        self.stage_shift = grid.width * (grid.height + 1)
        self.last_stage = grid.area
        outside_in = sorted(range(grid.width), key=lambda x: -abs(2 * x - grid.width + 1))
        self._field = tuple(outside_in.index(x) * (grid.height + 1) for x in range(grid.width))

    def bit(self, cell: Cell) -> int:
        return cell[0] * (self.grid.height + 1) + cell[1]

    def pack(self, stones: Stones) -> int:
        markers = sum(1 << field for field in self._field)
        # Adding the marker's own bit moves it up one; adding it twice leaves an O beneath.
        return markers + sum((1 + side) << (self._field[x] + y) for (x, y), side in stones.items())

    def _move_columns(self, target: Callable[[int], int]) -> BitMap:
        rows = range(self.grid.height + 1)
        return {field + y: target(x) + y for x, field in enumerate(self._field) for y in rows}

    def key_symmetries(self) -> Iterable[BitMap]:
        yield self._move_columns(lambda x: self._field[x])
        yield self._move_columns(lambda x: self._field[-1 - x])

    def _to_board(self) -> BitMap:
        return self._move_columns(lambda x: self.bit((x, 0)))

    def _to_key(self) -> BitMap:
        return {board_bit: key_bit for key_bit, board_bit in self._to_board().items()}

    def build_stones(self) -> Callable[[int], tuple[int, int]]:
        stride = self.grid.height + 1
        feet = feet_of(self.grid)
        rounds = self.grid.height.bit_length()
        to_board = shuffle(self._to_board())

        @kernel
        def stones(key: int) -> tuple[int, int]:
            smeared = key  # each marker spreads down to its foot
            for doubling in range(rounds):
                step = 1 << doubling
                smeared |= (smeared >> step) & (feet * ((1 << (stride - step)) - 1))
            below_markers = (smeared >> 1) & (feet * ((1 << (stride - 1)) - 1))
            return to_board(below_markers), to_board(key)

        return stones

    def build_encode(self) -> Callable[[int, int, int, int], int]:
        to_key = shuffle(self._to_key())
        feet = feet_of(self.grid)
        shift = self.stage_shift

        @kernel
        def encode(own: int, other: int, turn: int, lead: int) -> int:
            fields = (own | other) + feet + (own if turn else other)
            return (count_bits(own | other) << shift) | to_key(fields)

        return encode

    def build_encode_child(self) -> Callable[[int, int, Decoded], int]:
        markers = ConstArray(1 << key_bit for _, key_bit in sorted(self._to_key().items()))
        shift = self.stage_shift

        @kernel
        def encode_child(key: int, cell: int, child: Decoded) -> int:
            return key + (1 << shift) + (markers[cell] << ((key >> shift) & 1))

        return encode_child

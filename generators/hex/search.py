"""Hex for the prover: virtual connections, on a board whose inferior cells are filled."""

from tablebase.game.kernel import ConstArray, count_bits, kernel
from tablebase.game.logic import LOST, WON, Board
from tablebase.game.search import UNIT, Bounds, Heuristics, Lemmas
from tablebase.game.symmetry import least_pair

from ..common.placing import PlacingCodec
from .connections import NO_LINK, build_connect
from .filling import build_fill

MAX_CELLS = 60
_MIRRORED = 8  # stones, beyond which mirror images seldom meet


class HexSearch:
    def __init__(self, codec: PlacingCodec, swap: bool) -> None:
        self._codec = codec
        self._swap = swap
        self._grid = codec.grid
        width = self._grid.width
        height = self._grid.height
        area = self._grid.area
        full = (1 << area) - 1
        fill = build_fill(width, height)
        connect = build_connect(width, height)

        @kernel
        def filled(own: int, other: int) -> tuple[int, int, int]:
            """Both sides' stones after filling, and the side to move. A swap puts filling off."""
            side = other >> area
            other = other & full
            if swap and not own:
                return own, other, side
            xs, os = fill(other if side else own, own if side else other)
            return (os, xs, side) if side else (xs, os, side)

        @kernel
        def must_play(own: int, other: int) -> int:
            """Any other cell leaves the opponent a connection."""
            own, other, side = filled(own, other)
            empty = full & ~(own | other)
            return empty & connect(other, empty, 1 - side)

        self._connect = connect
        self._filled = filled
        self._must_play = must_play

    def lemmas(self) -> Lemmas:
        connect = self._connect
        filled = self._filled
        must_play = self._must_play
        swap = self._swap
        area = self._grid.area
        full = (1 << self._grid.area) - 1
        least = least_pair(self._codec.cell_images(), _MIRRORED)

        @kernel
        def bounds(own: int, other: int) -> Bounds:
            if swap and not own and area > 1:
                return LOST, WON
            own, other, side = filled(own, other)
            is_linked = connect(own, full & ~(own | other), side) != NO_LINK
            return WON if is_linked else LOST, WON

        @kernel
        def prune(own: int, other: int) -> int:
            return must_play(own, other) | (1 << area)  # and the swap

        @kernel
        def equivalent(own: int, other: int) -> Board:
            own, other, side = filled(own, other)
            first, second = least(own, other)
            return first, second | (side << area)

        return Lemmas(("dead cells", "virtual connections"), bounds, prune, equivalent, draws=False)

    def heuristics(self) -> Heuristics:
        must_play = self._must_play
        width = self._grid.width
        height = self._grid.height
        offsets = [(2 * x - width + 1, 2 * y - height + 1) for x, y in self._grid.cells()]
        costs = [UNIT * (dx * dx + dx * dy + dy * dy) // (2 * width) for dx, dy in offsets]
        remoteness = ConstArray([*costs, -1])  # the swap is tried first
        return Heuristics(
            order=kernel(lambda board, cell, child, mask, notes: remoteness[cell]),
            # The fewer moves a side has left to try, the worse for it.
            evaluate=kernel(lambda own, other: UNIT * count_bits(must_play(own, other))),
            proof_numbers=True,
            leaf_nodes=1 << 9,
        )

"""Hex for the prover: virtual connections, on a board whose inferior cells are filled."""

from tablebase.game.kernel import Buffer, buffer, count_bits, kernel, large_kernel
from tablebase.game.logic import LOST, WON, Board, Child
from tablebase.game.search import Bounds, Heuristics, Lemmas
from tablebase.game.symmetry import build_image, build_least

from ..common.placing import PlacingCodec
from .connections import GRADE_ROOM, NO_LINK, build_connect
from .graph import Graphs
from .inferior import Filled, build_fill, build_undominated
from .resistance import build_add_currents
from .rules import stones_lacking
from .views import hex_network

_UNGUIDED_CELLS = 36  # so small a board is solved before a network would be compiled
_FILL_WORTH = 8  # so many cells filled make a move count double
_CURRENT_UNIT = 1 << 8


class HexSearch:
    def __init__(self, codec: PlacingCodec, swap: bool) -> None:
        self._codec, self._swap = codec, swap
        self._graphs = Graphs(codec.grid)
        self._fill = fill = build_fill(self._graphs)
        area = codec.grid.area
        full = (1 << area) - 1

        least = build_least(codec.cell_images())
        self._image = build_image(codec.cell_images())

        @large_kernel
        def filled(own: int, other: int) -> Filled:
            """A swap puts filling off.

            Filling and H-search depend on the order of the cells. So a board and its half turn
            are both seen as the lesser, and a proof of the one needs no more work for the other.
            """
            side = count_bits(other >> area)
            own, other, before = least(own, other & full)
            if own or not swap:
                own, other = fill(own, other, side)
            own, other, after = least(own, other)
            return own, other, side, before ^ after

        self._filled = filled

    def lemmas(self) -> Lemmas:
        connect = build_connect(self._graphs)
        undominated = build_undominated(self._graphs, self._fill)
        filled, image = self._filled, self._image
        swap = self._swap
        area = self._graphs.area
        full = (1 << area) - 1

        @kernel
        def lower_bound(own: int, other: int, side: int, grades: Buffer) -> int:
            is_linked = connect(own, full & ~(own | other), side, True, grades) != NO_LINK
            return WON if is_linked else LOST

        @large_kernel
        def hopeful(own: int, other: int, side: int, turned: int, grades: Buffer) -> int:
            empty = full & ~(own | other)
            # Any other cell leaves the opponent a connection.
            must_play = empty & connect(other, empty, 1 - side, False, grades)
            return image(undominated(own, other, side, must_play), turned) if must_play else 0

        @kernel
        def bounds(own: int, other: int) -> Bounds:
            if swap and not own:
                return LOST, WON
            own, other, side, _ = filled(own, other)
            return lower_bound(own, other, side, buffer(GRADE_ROOM)), WON

        @kernel
        def prune(own: int, other: int) -> int:
            if swap and not own:
                return -1
            own, other, side, turned = filled(own, other)
            return hopeful(own, other, side, turned, buffer(GRADE_ROOM))

        @kernel
        def glance(own: int, other: int, attacks: int, grades: Buffer) -> tuple[int, int, int]:
            if swap and not own:
                return LOST, WON, (2 << area) - 1
            own, other, side, turned = filled(own, other)
            # Either half may settle it, and mostly for the attacker. So that half goes first.
            if attacks and lower_bound(own, other, side, grades) == WON:
                return WON, WON, 0
            kept = hopeful(own, other, side, turned, grades)
            if kept and not attacks and lower_bound(own, other, side, grades) == WON:
                return WON, WON, 0
            return LOST, WON, kept

        @kernel
        def equivalent(own: int, other: int) -> Board:
            own, other, side, _ = filled(own, other)
            return own, other | (side << area)

        names = "dead cells", "dominated cells", "virtual connections", "edge templates"
        return Lemmas(names, bounds, prune, equivalent, draws=False, glance=glance)

    def heuristics(self) -> Heuristics:
        add_currents = build_add_currents(self._graphs)
        filled, turn = self._filled, self._graphs.turn
        area = self._graphs.area
        full = (1 << area) - 1

        @kernel
        def prepare(own: int, other: int, bound: int, currents: Buffer) -> None:
            own, other, side, turned = filled(own, other)
            empty = full & ~(own | other)
            for cell in range(area):
                currents[cell] = 0
            currents[area], currents[area + 1] = count_bits(empty), turned
            add_currents(own, empty, side, currents)
            add_currents(other, empty, 1 - side, currents)

        @kernel
        def order(board: Board, cell: int, child: Child, mask: int, currents: Buffer) -> int:
            """By both sides' current through the cell, and by how many cells the move fills."""
            if cell == area:
                return -(1 << 24)  # the swap
            own, other, _, _ = filled(child[0], child[1])
            gone = currents[area] - count_bits(full & ~(own | other)) - 1
            current = currents[turn(cell, currents[area + 1])]
            return -(current * (_FILL_WORTH + gone) // _CURRENT_UNIT)

        network = hex_network(self._graphs, filled, self._swap) if area > _UNGUIDED_CELLS else None
        return Heuristics(
            order=order,
            prepare=prepare,
            notes=area + 2,
            proof_numbers=True,
            focus=25,
            leaf_nodes=1 << (5 if network else 10),
            cell_network=network,
            headway=self._headway,
        )

    def _headway(self, key: int) -> int:
        """Of the side that has just moved. Once it is sure to connect, any move would win."""
        grid = self._codec.grid
        own, other, turn, _ = self._codec.decode(key)
        full = (1 << grid.area) - 1
        return -stones_lacking(grid, other & full, full & ~(own | other), 1 - turn)

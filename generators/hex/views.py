"""A Hex board as a CellNetwork sees it, after filling.

For each side, a cell has two views towards each edge, which is to say up or down the voltage. One
has its neighbours in that side's graph, and its kind is how well H-search links the cell to that
edge. The other has the cells a bridge away, and its kind is the voltage. A half turn exchanges the
two edges, which have the same kinds.
"""

from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from tablebase.game.kernel import (
    Buffer,
    buffer,
    buffer_like,
    count_bits,
    highest_bit,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.search import CELLS, END_OF_VIEWS, NODES, CellNetwork, link_to, view_of

from .connections import GRADE_ROOM, GRADES, grade_at
from .graph import Graphs
from .inferior import Filled
from .resistance import ONE, build_flow

WEIGHTS = Path(__file__).parents[1] / "hex.npy"

_LAYERS = 8
_COUNTS, _SIZES, _VOLTAGES, _CURRENTS = 14, 14, 8, 18
_CELLS_TO_A_SIZE = 6
_LEAST_CURRENT = ONE >> 5
_ROLES = 4
_SORTS = 4 * _COUNTS, 2 * _SIZES, _ROLES * GRADES, _ROLES * _VOLTAGES, _ROLES * _CURRENTS
_BY_COUNT, _BY_SIZE, _BY_GRADE, _BY_VOLTAGE, _BY_CURRENT, _KINDS = accumulate(_SORTS, initial=0)


@kernel
def _half_octaves(number: int, most: int) -> int:
    return min(highest_bit(number * number + 1), most - 1)


@large_kernel
def _add_view(node: int, kind: int, seen: int, numbers: Buffer, out: Buffer) -> None:
    """The more links it has, the less each weighs."""
    end, count = out[END_OF_VIEWS], count_bits(seen)
    out[end] = view_of(node, kind, count)
    weight = max(4 - highest_bit(count | 1), 1)
    for at in range(end + 1, end + 1 + count):
        out[at] = link_to(numbers[lowest_bit(seen)], weight)
        seen &= seen - 1
    out[END_OF_VIEWS] = end + 1 + count


@kernel
def _higher(cells: int, voltages: Buffer, level: int) -> int:
    found = 0
    while cells:
        found |= cells & -cells if voltages[lowest_bit(cells)] > level else 0
        cells &= cells - 1
    return found


def _build_add_side(graphs: Graphs) -> Callable[[int, int, int, int, Buffer, Buffer, Buffer], None]:
    area, nodes, flow = graphs.area, graphs.nodes, build_flow(graphs)

    @large_kernel
    def add_side(
        stones: int, empty: int, side: int, role: int, grades: Buffer, numbers: Buffer, out: Buffer
    ) -> None:
        """`role` is 1 if the mover attacks, and 2 more if this is not the mover's side."""
        graph, wired = buffer_like(empty, nodes), buffer_like(empty, nodes)
        voltages, currents = buffer(nodes), buffer(nodes)
        if not flow(stones, empty, side, graph, wired, voltages, currents):
            return
        for node in range(out[NODES]):
            cell = out[CELLS + node]
            others = empty & ~(1 << cell)
            for edge in range(area, nodes):  # no chain goes from an edge back to it
                others &= ~graph[edge] if (graph[edge] >> cell) & 1 else -1
            higher = _higher(wired[cell] & others, voltages, voltages[cell])
            for far in range(2):
                seen = wired[cell] & others & ~higher if far else higher
                kind = _BY_GRADE + _ROLES * grades[grade_at(side, far, cell)]
                _add_view(node, kind + role, seen & graph[cell], numbers, out)
                drop = voltages[cell] if far else ONE - voltages[cell]
                kind = _BY_VOLTAGE + _ROLES * min(drop * _VOLTAGES // ONE, _VOLTAGES - 1)
                _add_view(node, kind + role, seen & ~graph[cell], numbers, out)
            kind = _BY_CURRENT + _ROLES * _half_octaves(currents[cell] // _LEAST_CURRENT, _CURRENTS)
            _add_view(node, kind + role, empty & 0, numbers, out)

    return add_side


def hex_network(graphs: Graphs, filled: Callable[[int, int], Filled], swap: bool) -> CellNetwork:
    area, near, turn = graphs.area, graphs.near, graphs.turn
    full = (1 << area) - 1
    add_side = _build_add_side(graphs)

    @large_kernel
    def describe(
        own: int, other: int, kept: int, attacks: int, grades: Buffer, out: Buffer
    ) -> None:
        out[NODES], out[END_OF_VIEWS] = 0, CELLS
        if swap and not own:
            return
        own, other, side, turned = filled(own, other)
        rest = empty = full & ~(own | other)
        numbers, size = buffer(area), count_bits(empty)
        out[NODES], out[END_OF_VIEWS] = size, CELLS + size
        for node in range(size):
            out[CELLS + node], numbers[lowest_bit(rest)] = lowest_bit(rest), node
            rest &= rest - 1
        by_count = _BY_COUNT + 4 * _half_octaves(count_bits(kept), _COUNTS) + attacks
        by_size = _BY_SIZE + 2 * min(size // _CELLS_TO_A_SIZE, _SIZES - 1) + attacks
        for node in range(size):
            cell = out[CELLS + node]
            kind = by_count + 2 * count_bits(kept & (1 << turn(cell, turned)))
            _add_view(node, kind, near[cell] & empty, numbers, out)
            _add_view(node, by_size, empty & 0, numbers, out)
        add_side(own, empty, side, attacks, grades, numbers, out)
        add_side(other, empty, 1 - side, attacks + 2, grades, numbers, out)
        for at in range(CELLS, CELLS + size):
            out[at] = turn(out[at], turned)

    room = CELLS + area * (2 * area + 19)
    network = CellNetwork(WEIGHTS, _KINDS, describe, room, _LAYERS, notes=GRADE_ROOM)
    return network._replace(inflation=4, trusted=2 * area // 5, sees_all=True)

"""Running a game's CellNetwork.

Each node has a vector of units. In each layer, a node adds what it gets from its own units, from
each of its views, and from the greatest units on the board. A view sums its links, and then scales
and shifts the sum as its kind says. The last layer gives each node a logit, and the board an ease.
"""

import ctypes
import math

import numpy as np

from ..game.kernel import Buffer, kernel, large_kernel
from ..game.search import CELLS, END_OF_VIEWS, NODES, CellNetwork
from ..jit.pointers import WORD, address_of, allocate, int64_at, pointer_to_struct, struct
from ..jit.units import (
    UNITS,
    UNITS_BYTES,
    Units,
    allocate_units,
    floats_at,
    maximum,
    spread,
    total,
    units_at,
)

HALVING = 8
"""An ease is 1 for a win at once, and halves with so many doublings of the proof."""
ABSENT = -1e9
"""The logit of a cell that is no node."""

MATRIX = UNITS * UNITS_BYTES
TO_LINKS, FROM_VIEWS, FROM_SELF, FROM_BOARD, BY_KIND = range(0, 5 * MATRIX, MATRIX)
"""Where a layer's weights lie. Each kind has a scale and a shift."""
LOGIT, BY_MEAN, BY_GREATEST = range(3)
HEADS = 3
"""The last weights, for a defender to move and then for an attacker."""
ACTIVE, LINKED, VIEWED = range(3)
"""The vectors that each layer leaves for each node. The ACTIVE ones end with the greatest."""
LINK_SCALE = 0.125
_BLOCK = 4
_SETTINGS = "kinds", "layers", "inflation", "trusted", "sees_all"


@struct
class Net(ctypes.Structure):
    """One thread's use of a network."""

    kinds: int
    layers: int
    inflation: int
    trusted: int
    sees_all: int
    glance: int
    """The addresses of two of a CompiledGame's functions."""
    expand: int
    weights: int
    description: int
    levels: int
    logits: int
    """By cell."""
    cells: int
    width: int
    """The words of a bitboard."""


net_at = pointer_to_struct(Net)


def weight_rows(network: CellNetwork) -> int:
    """Each kind's first units, then the layers, then the heads."""
    layer = BY_KIND // UNITS_BYTES + 2 * network.kinds
    return network.kinds + network.layers * layer + 2 * HEADS


class Workspace:
    def __init__(self, network: CellNetwork, cells: int) -> None:
        self.weights = allocate_units(weight_rows(network))
        self.weights[:] = np.load(network.weights)
        self.description = allocate(network.room * WORD)
        self._arrays = {
            "weights": self.weights,
            "description": self.description,
            "levels": allocate_units((3 * network.layers + 2) * (cells + 2 * _BLOCK)),
            "logits": allocate(cells * WORD),
        }
        addresses = {name: address_of(array) for name, array in self._arrays.items()}
        settings = {name: getattr(network, name) for name in _SETTINGS}
        self.net = Net(cells=cells, **settings, **addresses)


@kernel
def layer_offset(net: Net, layer: int) -> int:
    return net.kinds * UNITS_BYTES + layer * (BY_KIND + 2 * net.kinds * UNITS_BYTES)


@kernel
def level_of(net: Net, layer: int, which: int) -> int:
    rows: int = int64_at(net.description)[NODES] + _BLOCK
    return net.levels + (3 * layer + which) * rows * UNITS_BYTES


@large_kernel
def add_product(
    out: int, left: int, down: int, across: int, right: int, rows: int, inner: int
) -> None:
    """Of two matrices. The left one has any strides. It may run on into three more rows."""
    sums, factors, vectors = units_at(out), floats_at(left), units_at(right)
    for row in range(0, rows, _BLOCK):
        first, second, third, fourth = sums[row], sums[row + 1], sums[row + 2], sums[row + 3]
        for step in range(inner):
            at, vector = row * down + step * across, vectors[step]
            first += spread(factors[at]) * vector
            second += spread(factors[at + down]) * vector
            third += spread(factors[at + 2 * down]) * vector
            fourth += spread(factors[at + 3 * down]) * vector
        sums[row], sums[row + 1], sums[row + 2], sums[row + 3] = first, second, third, fourth


@kernel
def fill(address: int, rows: int, units: Units) -> None:
    for row in range(rows):
        units_at(address)[row] = units


@kernel
def view_at(words: Buffer, at: int) -> tuple[int, int, int]:
    """Its node, its kind, and where the next begins."""
    view = words[at]
    return view & 0xFFFF, (view >> 16) & 0xFFFF, at + 1 + (view >> 32)


@kernel
def sum_of_links(words: Buffer, linked: int, at: int, end: int) -> Units:
    found = spread(0)
    for each in range(at + 1, end):
        link = words[each]
        found += spread(link >> 16) * units_at(linked)[link & 0xFFFF]
    return found * spread(LINK_SCALE)


@kernel
def _activate(state: int, active: int, nodes: int) -> None:
    greatest = spread(0)
    for node in range(nodes):
        units_at(active)[node] = maximum(units_at(state)[node], spread(0))
        greatest = maximum(units_at(state)[node], greatest)
    units_at(active)[nodes] = greatest


@large_kernel
def _run_layer(net: Net, layer: int, state: int) -> None:
    words = int64_at(net.description)
    nodes, weights = words[NODES], net.weights + layer_offset(net, layer)
    active, linked = level_of(net, layer, ACTIVE), level_of(net, layer, LINKED)
    viewed, by_kind = level_of(net, layer, VIEWED), units_at(weights + BY_KIND)
    _activate(state, active, nodes)
    fill(linked, 2 * (nodes + _BLOCK), spread(0))
    add_product(linked, active, UNITS, 1, weights + TO_LINKS, nodes, UNITS)
    at = CELLS + nodes
    while at < words[END_OF_VIEWS]:
        node, kind, end = view_at(words, at)
        seen = by_kind[2 * kind] * sum_of_links(words, linked, at, end) + by_kind[2 * kind + 1]
        units_at(viewed)[node] += maximum(seen, spread(0))
        at = end
    add_product(state, viewed, UNITS, 1, weights + FROM_VIEWS, nodes, UNITS)
    add_product(state, active, UNITS, 1, weights + FROM_SELF, nodes, UNITS)
    shared, greatest = spread(0), floats_at(active + nodes * UNITS_BYTES)
    for unit in range(UNITS):
        shared += spread(greatest[unit]) * units_at(weights + FROM_BOARD)[unit]
    for node in range(nodes):
        units_at(state)[node] += shared


@large_kernel
def run(net: Net, attacks: int) -> float:
    """Set the logits from the description. Returns the logit of the attacker's ease."""
    words, logits = int64_at(net.description), floats_at(net.logits)
    nodes, state = words[NODES], level_of(net, net.layers, LINKED)
    fill(state, nodes + _BLOCK, spread(0))
    at = CELLS + nodes
    while at < words[END_OF_VIEWS]:
        node, kind, at = view_at(words, at)
        units_at(state)[node] += units_at(net.weights)[kind]
    for layer in range(net.layers):
        _run_layer(net, layer, state)
    last = level_of(net, net.layers, ACTIVE)
    _activate(state, last, nodes)
    heads = units_at(net.weights + layer_offset(net, net.layers) + attacks * HEADS * UNITS_BYTES)
    for cell in range(net.cells):
        logits[cell] = ABSENT
    summed = spread(0)
    for node in range(nodes):
        logits[words[CELLS + node]] = total(units_at(last)[node] * heads[LOGIT])
        summed += units_at(last)[node]
    by_mean = total(summed * heads[BY_MEAN]) / max(nodes, 1)
    return by_mean + total(units_at(last)[nodes] * heads[BY_GREATEST])


@kernel
def doublings_of(logit: float) -> float:
    """The logarithm of a proof's size in positions, from the logit of its ease."""
    return HALVING * math.log2(1 + math.exp(min(-logit, 30.0)))

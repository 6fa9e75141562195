"""Running a game's Network, which gives each move an ease.

For the attacker, an ease runs from EASIEST, for a win at once, down to 0 as the proof after the
move grows or becomes doubtful. The defender's moves have the opposite sign. The units of a set
share their weights, so a mirror image gets the mirrored answer, and there are few weights.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..array_types import Array
from ..game.kernel import Buffer, ConstArray, buffer, kernel, large_kernel
from ..game.search import UNIT, Network

EASIEST = 48
PRECISION = 10
"""Weights and levels are integers, with so many bits after the point."""
SCALE = 16
"""The ease of an output of 1."""

PROMISING = UNIT * (EASIEST - 8)
"""The cost up to which a claim is worth trying first."""

_ONE = 1 << PRECISION
_VECTOR = 8
_HARDEST = UNIT * EASIEST
_DOUBLING = 5 * UNIT  # transpositions make a proof grow far more slowly than its tree


def layers_of(network: Network) -> list[Array]:
    """For each layer, which weight joins each input to each unit. The last row is the bias."""
    images = np.array(network.images)
    number = {tuple(image): at for at, image in enumerate(images)}
    products = np.array([[number[tuple(first[then])] for then in images] for first in images])
    hidden = (_repeated(products, sets) for sets in network.sets)
    layers, used = [], 0
    for inputs, units in pairwise([_repeated(images, network.kinds), *hidden, images]):
        with_bias = np.pad(inputs, ((0, 0), (0, 1)), constant_values=inputs.shape[1])
        links = with_bias[:, :, None] * units.shape[1] + units[:, None, :]
        distinct, shared = np.unique(links.min(axis=0), return_inverse=True)
        layers.append(used + shared)
        used += len(distinct)
    return layers


@kernel
def effort_of(cost: int) -> int:
    """What the proof after a move may take, where the easiest takes 4."""
    doublings, rest = divmod(min(abs(cost), _HARDEST), _DOUBLING)
    return ((_DOUBLING + rest) << doublings) * 4 // _DOUBLING


def build_costs(network: Network) -> Callable[[int, int, int, Buffer], None]:
    """A kernel `(own, other, bound, costs)`. The attacker's easiest move is the cheapest.

    So is the defender's hardest. Either way, the size of a cost says how hard the proof looks.
    """
    weights = np.array(network.weights.read_text("ascii").split(), np.int64)
    first, second, third = (_build_layer(weights[own]) for own in layers_of(network))
    wide, narrow = (len(network.images) * sets for sets in network.sets)
    inputs, places = network.inputs, len(network.images[0])
    room = max(wide, narrow, network.kinds * places) + 1

    @large_kernel
    def costs(own: int, other: int, bound: int, out: Buffer) -> None:
        on, levels, sums = buffer(room), buffer(room), buffer(room)
        count = inputs(own, other, bound, on)
        for at in range(count):
            levels[at] = _ONE
        first(on, levels, count, sums)
        second(on, levels, _list_active(sums, wide, on, levels), sums)
        third(on, levels, _list_active(sums, narrow, on, levels), sums)
        for place in range(places):
            ease = _rescaled(UNIT * SCALE * sums[place])
            out[place] = max(_HARDEST - ease, 0) if bound > 0 else min(-_HARDEST - ease, 0)

    return costs


def _repeated(moved: Array, times: int) -> Array:
    """Where each symmetry sends the things of several like blocks."""
    return np.hstack([moved + block * moved.shape[1] for block in range(times)])


@kernel
def _list_active(sums: Buffer, units: int, on: Buffer, levels: Buffer) -> int:
    """Most units are off, and cost the next layer nothing."""
    count = 0
    for unit in range(units):
        on[count], levels[count] = unit, sums[unit]
        count += sums[unit] > 0
    return count


@kernel
def _rescaled(product: int) -> int:
    return product >> PRECISION


def _build_layer(matrix: Array) -> Callable[[Buffer, Buffer, int, Buffer], None]:
    inputs, units = matrix.shape[0] - 1, matrix.shape[1]
    width = units + -units % _VECTOR
    weights = ConstArray(np.pad(matrix, ((0, 0), (0, width - units))).ravel().tolist())

    @large_kernel
    def layer(on: Buffer, levels: Buffer, count: int, out: Buffer) -> None:
        sums = buffer(width)
        for unit in range(width):
            sums[unit] = _ONE * weights[inputs * width + unit]
        for at in range(count):
            # The mask shows the compiler that no index is negative, so it can use vectors.
            row, level = (on[at] & 0xFFFF) * width, levels[at]
            for unit in range(width):
                sums[unit] += level * weights[row + unit]
        for unit in range(units):
            out[unit] = _rescaled(sums[unit])

    return layer

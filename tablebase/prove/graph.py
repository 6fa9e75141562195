"""Tactics for a user's game. They read its arrays, and so are compiled once for all such games."""

import numpy as np

from ..custom.graph import NUMBER, SHIFT, GraphGame
from ..game.interface import DRAW, ONGOING
from ..game.kernel import Buffer, kernel
from ..game.search import ALPHA_BETA, CYCLIC, Pair, Tactics, offer
from ..jit.pointers import address_of, words

# A state is a key, and the address of a directory: these addresses, and two numbers.
_VALUES, _CLASSES, _STARTS, _COUNTS, _CHILDREN, _TOP, _AGAIN = range(7)


@kernel
def _at(directory: int, array: int, index: int) -> int:
    return int(words(words(directory)[array])[index])


@kernel
def _bounds(key: int, directory: int, wanted: int) -> Pair:
    top, value = words(directory)[_TOP], _at(directory, _VALUES, key & NUMBER)
    return (-top, top) if _at(directory, _COUNTS, key & NUMBER) else (value, value)


@kernel
def _moves(key: int, directory: int, out: Buffer) -> int:
    start, count = _at(directory, _STARTS, key & NUMBER), _at(directory, _COUNTS, key & NUMBER)
    for at in range(count):
        child = _at(directory, _CHILDREN, start + at)
        offer(out, at, child, directory, ~(key ^ child) >> SHIFT & words(directory)[_AGAIN], 0)
    return count


@kernel
def _identity(key: int, directory: int) -> Pair:
    return _at(directory, _CLASSES, key & NUMBER), 0


def from_graph(game: GraphGame) -> Tactics:
    graph = game.graph
    values = graph.outcomes - DRAW if game.max_score is None else graph.scores
    counts = graph.counts * (graph.outcomes == ONGOING)
    parts = (values, graph.classes, graph.starts, counts, graph.children)
    arrays = [np.ascontiguousarray(part, np.int64) for part in parts]
    numbers = [*map(address_of, arrays), game.max_score or 1, game.effect_bits]
    arrays.append(np.array(numbers, np.int64))
    return Tactics(
        bits=64,
        enter=lambda key: (key, address_of(arrays[-1]), 0),  # which keeps them all alive
        bounds=_bounds,
        moves=_moves,
        identity=_identity,
        method=CYCLIC if game.cycles else ALPHA_BETA,
    )

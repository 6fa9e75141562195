"""Choosing among a position's moves.

`ends` is as in a Batch, and `gets` has each move's packed value.
"""

import numpy as np

from ..array_types import Array, Ends, Integers, Keys, MoveNumbers, PackedValues, Probabilities
from ..game.clock import rate_move
from ..game.kernel import kernel
from ..game.timed_moves import Timer
from ..jit.compiled import Compiled
from .engine import Batch
from .packing import MATE, sign


@kernel
def _best(gets: PackedValues, start: int, end: int) -> tuple[int, int]:
    """The best packed value, and how many moves have it."""
    best, ties = gets[start], 0
    for edge in range(start, end):
        ties = 1 if gets[edge] > best else ties + (gets[edge] == best)
        best = max(best, gets[edge])
    return best, ties


@Compiled
def _list_best(
    ends: Ends, moves: MoveNumbers, ranks: Integers, counts: Integers, edges: Integers
) -> int:
    start = at = 0
    for i in range(len(ends)):
        first = at
        for edge in range(start, ends[i]):
            if at > first and ranks[edge] > ranks[edges[first]]:
                at = first
            if at == first or ranks[edge] == ranks[edges[first]]:
                place = at  # an insertion sort, by the moves' numbers
                while place > first and moves[edges[place - 1]] > moves[edge]:
                    edges[place] = edges[place - 1]
                    place -= 1
                edges[place] = edge
                at += 1
        counts[i], start = at - first, ends[i]
    return at


@Compiled
def _rate_in_time(
    theirs: PackedValues, dtz: Array, zeroing: Array, clocks: Integers, limit: int, rated: Array
) -> None:
    for edge in range(len(theirs)):
        depth = MATE - abs(theirs[edge]) if theirs[edge] else 0
        rated[0, edge], rated[1, edge] = rate_move(
            -sign(theirs[edge]), depth, dtz[edge], zeroing[edge], clocks[edge], limit
        )


@Compiled
def _match(ends: Ends, moves: MoveNumbers, wanted: Keys, picks: Integers) -> None:
    start = 0
    for i in range(len(ends)):
        pick = -1
        for edge in range(start, ends[i]):
            pick = edge if moves[edge] == wanted[i] else pick
        picks[i], start = pick, ends[i]


@Compiled
def _draw(
    ends: Ends, gets: PackedValues, epsilon: float, draws: Probabilities, picks: Integers
) -> None:
    start = 0
    for i in range(len(ends)):
        pick, count = -1, ends[i] - start
        if count and draws[i] < epsilon:
            pick = start + min(int(draws[i] / epsilon * count), count - 1)
        elif count:
            best, ties = _best(gets, start, ends[i])
            skip = int((draws[i] - epsilon) / (1 - epsilon) * ties)
            for edge in range(start, ends[i]):
                if gets[edge] == best and skip >= 0:
                    pick, skip = edge, skip - 1
        picks[i], start = pick, ends[i]


@Compiled
def _draw_by_chances(
    ends: Ends, chances: Probabilities, draws: Probabilities, picks: Integers
) -> None:
    start = 0
    for i in range(len(ends)):
        pick, left = -1, draws[i]
        for edge in range(start, ends[i]):
            if left >= 0 and chances[edge] > 0:
                pick, left = edge, left - chances[edge]
        picks[i], start = pick, ends[i]


@Compiled
def _share(
    ends: Ends, gets: PackedValues, epsilon: float, chances: Probabilities, shares: Array
) -> None:
    start = 0
    for i in range(len(ends)):
        if ends[i] > start:
            best, ties = _best(gets, start, ends[i])
            each = chances[i] * epsilon / (ends[i] - start)
            extra = chances[i] * (1 - epsilon) / ties
            for edge in range(start, ends[i]):
                shares[edge] = each + extra * (gets[edge] == best)
        start = ends[i]


def best_edges(batch: Batch, ranks: Array) -> tuple[Integers, Integers]:
    """How many edges of the highest rank each parent has; and those, the lowest move first."""
    counts, edges = np.empty(len(batch.ends), np.int64), np.empty(len(ranks), np.int64)
    total = _list_best(batch.ends, batch.moves, ranks.astype(np.int64), counts, edges)
    return counts, edges[:total]


def rated_in_time(
    batch: Batch, timer: Timer, clocks: Integers, child_values: PackedValues, child_dtz: Array
) -> tuple[Integers, Integers]:
    """Each edge's category and rank under the fifty-move rule. `clocks` are the parents'."""
    rated = np.empty((2, len(batch.found)), np.int64)
    _rate_in_time(
        child_values[batch.found],
        child_dtz[batch.found],
        (batch.moves & timer.clock.zeroing_mask) != 0,
        np.repeat(clocks, np.diff(batch.ends, prepend=0)),
        timer.limit,
        rated,
    )
    return rated[0], rated[1]


def matching(batch: Batch, wanted: Keys) -> Array:
    """Each parent's edge for the move wanted; -1 if that is not legal."""
    picks = np.empty(len(batch.ends), np.int64)
    _match(batch.ends, batch.moves, wanted, picks)
    return picks


def drawn(batch: Batch, gets: PackedValues, draws: Probabilities, epsilon: float) -> Array:
    """With the chance `epsilon` any edge, else one of the best. An epsilon of 1 needs no `gets`."""
    picks = np.empty(len(batch.ends), np.int64)
    _draw(batch.ends, gets, epsilon, draws, picks)
    return picks


def drawn_by_chances(batch: Batch, chances: Probabilities, draws: Probabilities) -> Array:
    """`chances` has each edge's, given its parent."""
    picks = np.empty(len(batch.ends), np.int64)
    _draw_by_chances(batch.ends, chances, draws, picks)
    return picks


def shares(batch: Batch, gets: PackedValues, chances: Probabilities, epsilon: float) -> Array:
    """The parents' chances, split among their edges as `drawn` would."""
    split = np.empty(len(gets))
    _share(batch.ends, gets, epsilon, chances, split)
    return split

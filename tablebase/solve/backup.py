"""One step of backward induction: each position's value from those of its children."""

from collections.abc import Callable

import numpy as np

from ..array_types import Array, Ends, Integers, Keys, MoveNumbers, Outcomes, PackedValues
from ..game.clock import Clock
from ..game.outcome import DRAW, ONGOING
from ..jit.compiled import Compiled
from .engine import Batch, Engine
from .packing import MATE, score_of, sign

MOVE_COLUMNS = ("moves", "good_moves", "best_move")


@Compiled
def _back_up(
    outcomes: Outcomes,
    ends: Ends,
    found: Integers,
    child_values: PackedValues,
    values: PackedValues,
) -> None:
    start = 0
    for i in range(len(ends)):
        worst = MATE
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            worst = min(worst, child_values[np.uint64(found[edge])])
        start = ends[i]
        ended = (outcomes[i] - DRAW) * MATE
        values[i] = sign(worst) - worst if outcomes[i] == ONGOING else ended


@Compiled
def _rate_moves(
    ends: Ends,
    found: Integers,
    moves: MoveNumbers,
    child_values: PackedValues,
    values: PackedValues,
    bits: int,
    ratings: Array,
) -> None:
    start = 0
    for i in range(len(ends)):
        good = 0
        best = (MATE << 16) | 0xFFFF
        keeps = -score_of(values[i], bits)
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            packed = child_values[np.uint64(found[edge])]
            good += score_of(packed, bits) == keeps
            best = min(best, (packed << 16) | moves[edge])
        # With no move, the low 16 bits of `best` stay -1.
        ratings[0, i] = ends[i] - start
        ratings[1, i] = good
        ratings[2, i] = best
        start = ends[i]


@Compiled
def _back_up_dtz(
    outcomes: Outcomes,
    ends: Ends,
    found: Integers,
    moves: MoveNumbers,
    clock: Clock,
    child_values: PackedValues,
    values: PackedValues,
) -> None:
    start = 0
    for i in range(len(ends)):
        worst = MATE
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            packed = child_values[np.uint64(found[edge])]
            if moves[edge] & clock.zeroing_mask:
                is_cursed = MATE - abs(packed) > clock.plies
                packed = sign(packed) * (MATE - (clock.plies if is_cursed else 0))
            worst = min(worst, packed)
        start = ends[i]
        ended = (outcomes[i] - DRAW) * MATE
        values[i] = sign(worst) - worst if outcomes[i] == ONGOING else ended


def back_up_dtz(engine: Engine, batch: Batch, child_values: PackedValues) -> PackedValues:
    """Each parent's dtz by its children's, which have been found. All are packed as depths are."""
    assert engine.game.clock
    values = np.empty(len(batch.ends), np.int16)
    edges = batch.ends, batch.found, batch.moves
    _back_up_dtz(batch.outcomes, *edges, engine.game.clock, child_values, values)
    return values


def rate(
    engine: Engine,
    keys: Keys,
    find: Callable[[Batch], tuple[Batch, PackedValues]],
    full: bool,
) -> dict[str, Array]:
    """The column `packed` by the children's, and for a full table the MOVE_COLUMNS.

    `find` gives a batch whose children are found in an array of packed values, and that array.
    """
    values = np.empty(len(keys), np.int16)
    ratings = []
    for batch, child_values in map(find, engine.batches(keys)):
        own = values[batch.rows]
        packing = engine.packing
        found, theirs = packing.children(batch.found, batch.moves, child_values)
        _back_up(batch.outcomes, batch.ends, found, theirs, own)
        if packing.scored:
            ended = batch.outcomes != ONGOING
            own[ended] = packing.pack(engine.scores(keys[batch.rows][ended]), 0)
        if full:
            ratings.append(np.empty((len(MOVE_COLUMNS), len(own)), np.int16))
            _rate_moves(batch.ends, found, batch.moves, theirs, own, packing.bits, ratings[-1])
    if not full:
        return {"packed": values}
    return {"packed": values, **dict(zip(MOVE_COLUMNS, np.hstack(ratings), strict=True))}

"""The backward pass: each position's merit from those of its children."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..machine import Workers
from ..progress import Advance
from ..rules.game import DRAW, ONGOING
from .engine import Array, Block, Engine
from .index import Index
from .jit import Compiled
from .merit import MATE, score_of, sign
from .scratch import Scratch, Slice

MOVE_COLUMNS = ("moves", "good_moves", "best_move")


@Compiled
def _back_up(outcomes: Any, ends: Any, found: Any, child_merits: Any, merits: Any) -> None:
    start = 0
    for i in range(len(ends)):
        worst = MATE
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            worst = min(worst, child_merits[np.uint64(found[edge])])
        start = ends[i]
        ended = (outcomes[i] - DRAW) * MATE
        merits[i] = sign(worst) - worst if outcomes[i] == ONGOING else ended


@Compiled
def _rate_moves(
    ends: Any, found: Any, moves: Any, child_merits: Any, merits: Any, bits: int, ratings: Any
) -> None:
    start = 0
    for i in range(len(ends)):
        good, best, keeps = 0, MATE << 16 | 0xFFFF, -score_of(merits[i], bits)
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            merit = child_merits[np.uint64(found[edge])]
            good += score_of(merit, bits) == keeps
            best = min(best, merit << 16 | moves[edge])
        # With no move, the low 16 bits of `best` stay -1.
        ratings[0, i], ratings[1, i], ratings[2, i] = ends[i] - start, good, best
        start = ends[i]


def rate(
    engine: Engine, keys: Array, find: Callable[[Block], Array], child_merits: Array, full: bool
) -> dict[str, Array]:
    """The column `merit` by the children's, and for a full table the MOVE_COLUMNS."""
    merits = np.empty(len(keys), np.int16)
    ratings = []
    for block in engine.blocks(keys):
        own, scale = merits[block.rows], engine.scale
        found, theirs = scale.children(find(block), block.moves, child_merits)
        _back_up(block.outcomes, block.ends, found, theirs, own)
        if scale.scored:
            ended = block.outcomes != ONGOING
            own[ended] = scale.pack(engine.scores(keys[block.rows][ended]), 0)
        if full:
            ratings.append(np.empty((len(MOVE_COLUMNS), len(own)), np.int16))
            _rate_moves(block.ends, found, block.moves, theirs, own, scale.bits, ratings[-1])
    if not full:
        return {"merit": merits}
    return {"merit": merits, **dict(zip(MOVE_COLUMNS, np.hstack(ratings), strict=True))}


class Sweep:
    """Rates rows of one slice by the merits of their children."""

    def __init__(self, table: Scratch, part: Slice, full: bool) -> None:
        self.index = Index(table, part)
        self._table, self._full = table, full
        # The last slice has no children, and when it is swept the column is still empty.
        rows = self.index.rows if table.child_rows(part) else range(0)
        self._child_merits = table["merit"].view(rows)

    def find(self, block: Block) -> Array:
        return self.index.find(block)

    def rate(self, rows: range) -> dict[str, Array]:
        keys = self._table["key"].read(rows)
        return rate(self._table.engine, keys, self.find, self._child_merits, self._full)


def _sweep_slice(
    table: Scratch, part: Slice, full: bool, workers: Workers, advance: Advance
) -> None:
    sweep = Sweep(table, part, full)

    def work(rows: range) -> int:
        for name, values in sweep.rate(rows).items():
            table[name].write(rows.start, values)
        return len(rows)

    for count in workers.map(work, table.tasks(part)):
        advance(count)


def sweep(table: Scratch, full: bool, workers: Workers, advance: Advance) -> None:
    """Fill the columns of `Sweep.rate`, the last slice first."""
    for part in reversed(table.slices):
        _sweep_slice(table, part, full, workers, advance)

"""The backward pass: each position's packed value from those of its children."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...game.interface import DRAW, ONGOING
from ...jit.compiled import Compiled
from ...machine import Workers
from ...progress import Advance
from ..budget import LOOKUP_BYTES, pieces, windows
from ..engine import Array, Batch, Engine
from ..packing import MATE, Packing, score_of, sign
from ..work.journal import Journal, gaps
from .btree import LAST_KEY, StaticBTree, within
from .table import AcyclicTable, Layer

MOVE_COLUMNS = ("moves", "good_moves", "best_move")

_KEPT_ROWS = 1 << 26


@Compiled
def _back_up(outcomes: Any, ends: Any, found: Any, child_values: Any, values: Any) -> None:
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
    ends: Any, found: Any, moves: Any, child_values: Any, values: Any, bits: int, ratings: Any
) -> None:
    start = 0
    for i in range(len(ends)):
        good, best, keeps = 0, MATE << 16 | 0xFFFF, -score_of(values[i], bits)
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            packed = child_values[np.uint64(found[edge])]
            good += score_of(packed, bits) == keeps
            best = min(best, packed << 16 | moves[edge])
        # With no move, the low 16 bits of `best` stay -1.
        ratings[0, i], ratings[1, i], ratings[2, i] = ends[i] - start, good, best
        start = ends[i]


def rate(
    engine: Engine,
    keys: Array,
    find: Callable[[Batch], Batch],
    child_values: Array,
    full: bool,
) -> dict[str, Array]:
    """The column `packed` by the children's, and for a full table the MOVE_COLUMNS."""
    values = np.empty(len(keys), np.int16)
    ratings = []
    for batch in map(find, engine.batches(keys)):
        own, packing = values[batch.rows], engine.packing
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


def _joined(old: dict[str, Array], new: dict[str, Array], packing: Packing) -> dict[str, Array]:
    """The ratings by two sets of children."""
    joined = {"packed": np.maximum(old["packed"], new["packed"])}
    if len(new) == 1:
        return joined
    scores = [packing.scores(rated["packed"]) for rated in (old, new)]
    lower = new["best_move"].view(np.uint16) < old["best_move"].view(np.uint16)
    better = np.where(new["packed"] == old["packed"], lower, new["packed"] > old["packed"])
    return joined | {
        "moves": old["moves"] + new["moves"],
        "good_moves": old["good_moves"] * (scores[0] >= scores[1])
        + new["good_moves"] * (scores[1] >= scores[0]),
        "best_move": np.where(better, new["best_move"], old["best_move"]),
    }


class BackwardPass:
    """Rates rows by their children in one window, on top of the windows before it."""

    values = "packed"
    """The column that holds the children's."""

    def __init__(
        self, table: AcyclicTable, window: range, first: bool, last: bool, full: bool
    ) -> None:
        self.index = StaticBTree(table, window)
        self._table, self._first, self._full = table, first, full
        self._child_values = table[self.values].view(self.index.rows)
        low = -1 if first else table["key"].at(window.start)
        high = LAST_KEY if last else table["key"].at(window.stop) - 1
        self._bounds = None if first and last else (low, high)

    def find(self, batch: Batch) -> Batch:
        batch = within(batch, *self._bounds) if self._bounds else batch
        self.index.find(batch)
        return batch

    def __call__(self, rows: range) -> tuple[range, dict[str, Array]]:
        table = self._table
        keys = table["key"].read(rows)
        rated = rate(table.engine, keys, self.find, self._child_values, self._full)
        if self._first:
            return rows, rated
        old = {name: table[name].read(rows) for name in rated}
        return rows, _joined(old, rated, table.engine.packing)


def child_windows(table: AcyclicTable, part: Layer, workers: Workers) -> list[range]:
    """Ranges of rows that fit memory, and between them hold every child of a slice."""
    rows = table.child_rows(part)
    if table.engine.game.max_step > 1:
        # Neighbouring slices then get the same windows, and can share their search trees.
        grid = 1 << len(rows).bit_length() >> 3 or 1
        rows = range(rows.start // grid * grid, rows.stop)
    return windows(rows, workers.room // LOOKUP_BYTES)


def solve_rows(
    kind: type[BackwardPass],
    table: AcyclicTable,
    rows: range,
    children: list[range],
    full: bool,
    workers: Workers,
    advance: Advance,
) -> None:
    """Fill some rows of one slice, with a pass over them for each window of children."""
    for number, window in enumerate(children):
        setting = (table, window, number == 0, number == len(children) - 1, full)
        for task, rated in workers.spread(kind, setting, table.tasks(rows)):
            for name, values in rated.items():
                table[name].write(task.start, values)
            advance((len(task) + number) // len(children))


def sweep(
    table: AcyclicTable, full: bool, journal: Journal, workers: Workers, advance: Advance
) -> None:
    """Fill the column `packed`, and for a full table the MOVE_COLUMNS, the last slice first."""
    step = f"solve {'full' if full else 'lean'}"
    columns = [table[name] for name in ("packed", *MOVE_COLUMNS * full)]
    done = [rows for rows, _ in journal.kept(step)]
    table["packed"].blank(len(table.rows))
    for part in reversed(table.layers):
        children, left = child_windows(table, part, workers), gaps(part.rows, done)
        advance(len(part.rows) - sum(map(len, left)))
        # Each span reads every window anew, so with several it should be as long as one.
        span = max(_KEPT_ROWS, len(children[0]) * (len(children) > 1))
        for rows in (rows for gap in left for rows in pieces(gap, span)):
            solve_rows(BackwardPass, table, rows, children, full, workers, advance)
            journal.keep(step, rows, columns)
    workers.forget()

"""The backward pass: each position's merit from those of its children."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..machine import Workers
from ..progress import Advance
from ..rules.game import DRAW, ONGOING
from .engine import Array, Block, Engine
from .index import LAST_KEY, Index, within
from .jit import Compiled
from .journal import Journal, gaps
from .merit import MATE, Scale, score_of, sign
from .plan import LOOKUP_BYTES, pieces, windows
from .scratch import Scratch, Slice

MOVE_COLUMNS = ("moves", "good_moves", "best_move")

_KEPT_ROWS = 1 << 26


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
    engine: Engine,
    keys: Array,
    find: Callable[[Block], Block],
    child_merits: Array,
    full: bool,
) -> dict[str, Array]:
    """The column `merit` by the children's, and for a full table the MOVE_COLUMNS."""
    merits = np.empty(len(keys), np.int16)
    ratings = []
    for block in map(find, engine.blocks(keys)):
        own, scale = merits[block.rows], engine.scale
        found, theirs = scale.children(block.found, block.moves, child_merits)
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


def _joined(old: dict[str, Array], new: dict[str, Array], scale: Scale) -> dict[str, Array]:
    """The ratings by two sets of children."""
    joined = {"merit": np.maximum(old["merit"], new["merit"])}
    if len(new) == 1:
        return joined
    scores = [scale.scores(rated["merit"]) for rated in (old, new)]
    lower = new["best_move"].view(np.uint16) < old["best_move"].view(np.uint16)
    better = np.where(new["merit"] == old["merit"], lower, new["merit"] > old["merit"])
    return joined | {
        "moves": old["moves"] + new["moves"],
        "good_moves": old["good_moves"] * (scores[0] >= scores[1])
        + new["good_moves"] * (scores[1] >= scores[0]),
        "best_move": np.where(better, new["best_move"], old["best_move"]),
    }


class Sweep:
    """Rates rows by their children in one window, on top of the windows before it."""

    merits = "merit"
    """The column that holds the children's."""

    def __init__(self, table: Scratch, window: range, first: bool, last: bool, full: bool) -> None:
        self.index = Index(table, window)
        self._table, self._first, self._full = table, first, full
        self._child_merits = table[self.merits].view(self.index.rows)
        low = -1 if first else table["key"].at(window.start)
        high = LAST_KEY if last else table["key"].at(window.stop) - 1
        self._bounds = None if first and last else (low, high)

    def find(self, block: Block) -> Block:
        block = within(block, *self._bounds) if self._bounds else block
        self.index.find(block)
        return block

    def __call__(self, rows: range) -> tuple[range, dict[str, Array]]:
        table = self._table
        keys = table["key"].read(rows)
        rated = rate(table.engine, keys, self.find, self._child_merits, self._full)
        if self._first:
            return rows, rated
        old = {name: table[name].read(rows) for name in rated}
        return rows, _joined(old, rated, table.engine.scale)


def child_windows(table: Scratch, part: Slice, workers: Workers) -> list[range]:
    """Ranges of rows that fit memory, and between them hold every child of a slice."""
    rows = table.child_rows(part)
    if table.engine.game.longest_step > 1:
        # Neighbouring slices then get the same windows, and can share their search trees.
        grid = 1 << len(rows).bit_length() >> 3 or 1
        rows = range(rows.start // grid * grid, rows.stop)
    return windows(rows, workers.room // LOOKUP_BYTES)


def sweep_rows(
    kind: type[Sweep],
    table: Scratch,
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


def sweep(table: Scratch, full: bool, journal: Journal, workers: Workers, advance: Advance) -> None:
    """Fill the column `merit`, and for a full table the MOVE_COLUMNS, the last slice first."""
    step = f"solve {'full' if full else 'lean'}"
    columns = [table[name] for name in ("merit", *MOVE_COLUMNS * full)]
    done = [rows for rows, _ in journal.kept(step)]
    table["merit"].blank(len(table.rows))
    for part in reversed(table.slices):
        children, left = child_windows(table, part, workers), gaps(part.rows, done)
        advance(len(part.rows) - sum(map(len, left)))
        # Each span reads every window anew, so with several it should be as long as one.
        span = max(_KEPT_ROWS, len(children[0]) * (len(children) > 1))
        for rows in (rows for gap in left for rows in pieces(gap, span)):
            sweep_rows(Sweep, table, rows, children, full, workers, advance)
            journal.keep(step, rows, columns)
    workers.forget()

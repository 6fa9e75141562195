"""The counting pass: move sequences and the chances of random play, pushed from the start.

A class can be met after different numbers of plies, so it has one cell for each ply at which
its slice can occur. A cell is three words: a count of 128 bits, and a probability. Every cell
receives its additions in the order of its parents' keys, so sums do not depend on the threads.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..machine import Workers
from ..progress import Advance
from ..rules.game import DRAW, LOSS, ONGOING, WIN
from ..rules.kernel import kernel
from .cells import CellPlan
from .engine import Array
from .index import Index
from .jit import Compiled
from .scratch import COLUMNS, Column, Scratch, Slice

FLOW_COLUMNS = ("ply", "paths", "probability")
COUNT_LIMIT = 10**38
"""What DECIMAL(38,0) cannot hold."""

_LOW, _HIGH, _CHANCE = range(3)
_WORDS = 3
_STRIPE_BITS = 8  # threads own alternate stripes of rows, so no two add to one cell


@kernel
def _add(words: Any, at: int, low: Any, high: Any) -> None:
    total = words[at + _LOW] + low
    words[at + _LOW] = total
    words[at + _HIGH] += high + np.uint64(total < low)


@Compiled
def _settle(
    outcomes: Any,
    ends: Any,
    weights: Any,
    words: Any,
    chances: Any,
    first_ply: int,
    plies: Any,
    paths: Any,
    probabilities: Any,
    tally: Any,
) -> float:
    """Total each row's cells, and each ply's by outcome; leave in a cell one move's chance.

    Returns about how many paths go on from these rows.
    """
    classes, positions, ply_paths, ply_chances = tally
    span, start, onward = len(classes) // 4, 0, 0.0
    for i in range(len(ends)):
        moves, start = ends[i] - start, ends[i]
        paths[2 * i] = paths[2 * i + 1] = 0
        probability = 0.0
        for step in range(span - 1, -1, -1):
            cell, kind = (i * span + step) * _WORDS, 4 * step + outcomes[i]
            low, high, chance = words[cell + _LOW], words[cell + _HIGH], chances[cell + _CHANCE]
            if low | high:
                plies[i] = first_ply + step
                _add(paths, 2 * i, low, high)
                probability += chance
                classes[kind] += 1
                positions[kind] += weights[i]
                _add(ply_paths, 2 * kind, low, high)
                ply_chances[kind] += chance
                chances[cell + _CHANCE] = chance / max(moves, 1)
        probabilities[i] = probability
        onward += moves * (paths[2 * i] + paths[2 * i + 1] * 2.0**64)
    return onward


@Compiled
def _route(
    ends: Any,
    children: Any,
    found: Any,
    shift: int,
    origins: Any,
    spans: Any,
    bounds: Any,
    parents: Any,
    targets: Any,
) -> None:
    """Sort the moves by the thread that owns the child, keeping their order within each."""
    lanes = len(bounds) - 2
    for row in found:
        bounds[(row >> _STRIPE_BITS & lanes - 1) + 2] += 1
    for lane in range(lanes):
        bounds[lane + 2] += bounds[lane + 1]
    start = 0
    for i in range(len(ends)):
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            row, stage = found[edge], np.uint64(children[edge] >> shift)
            cursor = np.uint64((row >> _STRIPE_BITS & lanes - 1) + 1)
            at = np.uint64(bounds[cursor])
            bounds[cursor] += 1
            parents[at] = i
            targets[at] = origins[stage] + row * spans[stage]
        start = ends[i]


@Compiled
def _push(
    parents: Any, targets: Any, first: int, span: int, counting: bool, words: Any, chances: Any
) -> None:
    for edge in range(len(parents)):
        source, target = (first + parents[edge] * span) * _WORDS, targets[edge] * _WORDS
        for step in range(0, span * _WORDS, _WORDS):
            low, high = words[source + step + _LOW], words[source + step + _HIGH]
            if not counting:
                # All that is still wanted of the count is whether the cell is reached.
                low, high = np.uint64(low | high != 0), np.uint64(0)
            _add(words, target + step, low, high)
            chances[target + step + _CHANCE] += chances[source + step + _CHANCE]


class _Tally(NamedTuple):
    """Sums for each ply and each of the four outcomes."""

    classes: Array
    positions: Array
    paths: Array
    chances: Array


class _Moves(NamedTuple):
    """The moves of one block, ready to be pushed."""

    first_cell: int
    bounds: Array
    parents: Array
    targets: Array


class Flow:
    """One run of the pass."""

    def __init__(self, table: Scratch, workers: Workers) -> None:
        self._table, self._workers = table, workers
        game = table.engine.game
        self._plan = CellPlan({s.stage: len(s.rows) for s in table.slices}, game.longest_step)
        self._lanes = 1 << (workers.threads - 1).bit_length()
        self._onward = 0.0
        kinds = 4 * self._plan.plies
        self._totals = _Tally(*(np.zeros(kinds, t) for t in (np.int64, np.int64, object, float)))
        self._spans, self._origins = np.zeros((2, game.last_stage + 1), np.int64)
        for part in table.slices:
            cell, plies = self._plan.first_cell[part.stage], self._plan.ply_range[part.stage]
            self._spans[part.stage] = len(plies)
            self._origins[part.stage] = cell - part.start * len(plies) - plies.start

    def run(self, advance: Advance) -> list[dict[str, Any]]:
        """Fill the FLOW_COLUMNS, and return the rows of `plies`."""
        path = self._table.folder / "cells"
        self._words = Column(path, np.uint64).zeros(self._plan.cells * _WORDS)
        self._words[_LOW] = 1
        self._words.view(np.float64)[_CHANCE] = 1.0
        for part in self._table.slices:
            self._run_slice(part, advance)
        del self._words
        path.unlink()
        return list(self._plies())

    def _run_slice(self, part: Slice, advance: Advance) -> None:
        index, plies = Index(self._table, part), self._plan.ply_range[part.stage]
        origins = self._origins + index.rows.start * self._spans + plies.start + 1
        tasks, size = self._table.tasks(part), 2 * self._workers.threads
        for batch in (tasks[start : start + size] for start in range(0, len(tasks), size)):
            pending: list[_Moves] = []
            settled = self._workers.map(
                lambda rows: self._settle(part, rows, index, origins), batch
            )
            for tally, onward, moves in settled:
                self._add_tally(tally, plies)
                self._onward += onward
                pending += moves
            self._workers.run(partial(self._push, pending, len(plies)), range(self._lanes))
            advance(sum(map(len, batch)))
        if part.stage + self._table.engine.game.longest_step < self._table.slices[-1].stage:
            # A later slice takes over these cells.
            self._workers.run(lambda rows: self._cells(part, rows).fill(0), tasks)

    def _first_cell(self, part: Slice, row: int) -> int:
        return self._plan.first_cell[part.stage] + (row - part.start) * int(self._spans[part.stage])

    def _cells(self, part: Slice, rows: range) -> Array:
        start, stop = (self._first_cell(part, row) * _WORDS for row in (rows.start, rows.stop))
        return self._words[start:stop]

    def _settle(
        self, part: Slice, rows: range, index: Index, origins: Array
    ) -> tuple[_Tally, float, list[_Moves]]:
        engine, plies = self._table.engine, self._plan.ply_range[part.stage]
        keys = self._table["key"].read(rows)
        weights = engine.weights(keys)
        ply, paths, probability = (np.empty(len(rows), COLUMNS[name]) for name in FLOW_COLUMNS)
        kinds = 4 * len(plies)
        classes, positions = np.zeros((2, kinds), np.int64)
        tally = _Tally(classes, positions, np.zeros(2 * kinds, np.uint64), np.zeros(kinds))
        onward, pending = 0.0, []
        for block in engine.blocks(keys):
            words, edges = self._cells(part, rows[block.rows]), len(block.children)
            onward += _settle(
                block.outcomes,
                block.ends,
                weights[block.rows],
                words,
                words.view(np.float64),
                plies.start,
                ply[block.rows],
                paths[block.rows].view(np.uint64),
                probability[block.rows],
                tuple(tally),
            )
            moves = _Moves(
                self._first_cell(part, rows[block.rows].start),
                np.zeros(self._lanes + 2, np.int64),
                np.empty(edges, np.int32),
                np.empty(edges, np.int64),
            )
            found, shift = index.find(block), engine.game.stage_shift
            _route(block.ends, block.children, found, shift, origins, self._spans, *moves[1:])
            pending.append(moves)
        for name, values in zip(FLOW_COLUMNS, (ply, paths, probability), strict=True):
            self._table[name].write(rows.start, values)
        return tally, onward, pending

    @property
    def _counting(self) -> bool:
        """False well before any count could wrap, and only once the limit is surely passed."""
        return self._onward < 2 * COUNT_LIMIT

    def _push(self, pending: list[_Moves], span: int, lane: int) -> None:
        words, chances = self._words, self._words.view(np.float64)
        for first, bounds, parents, targets in pending:
            own = slice(bounds[lane], bounds[lane + 1])
            _push(parents[own], targets[own], first, span, self._counting, words, chances)

    def _add_tally(self, tally: _Tally, plies: range) -> None:
        words = tally.paths.astype(object)
        exact = tally._replace(paths=words[_LOW::2] + (words[_HIGH::2] << 64))
        for total, part in zip(self._totals, exact, strict=True):
            total[4 * plies.start : 4 * plies.stop] += part

    def _plies(self) -> Iterator[dict[str, Any]]:
        exact = self._counting and sum(self._totals.paths) < COUNT_LIMIT
        by_ply = zip(*(total.reshape(-1, 4).tolist() for total in self._totals), strict=True)
        for ply, (classes, positions, paths, chances) in enumerate(by_ply):
            if not any(classes):
                break
            first, second = winning_outcomes(ply)
            yield {
                **ply_row(ply, sum(classes), positions, paths, exact),
                "p_first": chances[first],
                "p_second": chances[second],
                "p_draw": chances[DRAW],
            }


def winning_outcomes(ply: int) -> tuple[int, int]:
    """For the first player, and for the second."""
    return (LOSS, WIN) if ply & 1 else (WIN, LOSS)


def ply_row(
    ply: int, classes: int, positions: list[int], paths: list[int], exact: bool
) -> dict[str, Any]:
    """The counting columns of `plies`, from positions and paths by outcome."""
    first, second = winning_outcomes(ply)
    counts = {
        "paths": sum(paths),
        "games": sum(paths) - paths[ONGOING],
        "games_first": paths[first],
        "games_second": paths[second],
        "games_drawn": paths[DRAW],
    }
    return {
        "ply": ply,
        "positions": sum(positions),
        "classes": classes,
        "terminal": sum(positions) - positions[ONGOING],
        **(counts if exact else dict.fromkeys(counts)),
    }

"""Counting one window of rows, in memory, from the counters of their parents on disk.

A class can be met after different numbers of plies, so it has one counter for each ply at which
its stage can occur. A counter is three words: a count of 128 bits, and a probability. Every counter
receives its additions in the order of its parents' keys, so sums do not depend on the threads.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, Ends, Integers, Keys, MoveNumbers, Outcomes, Probabilities
from ...game.kernel import kernel
from ...jit.compiled import Compiled
from ...jit.intrinsics import prefetch
from ...machine import Workers
from ...progress import Advance
from ..acyclic.btree import StaticBTree, within
from ..acyclic.table import AcyclicTable
from ..budget import ply_ranges
from ..solved import COLUMNS, Layer
from ..work.column import Column

COUNT_COLUMNS = ("ply", "paths", "probability")

_LOW, _HIGH, _CHANCE = range(3)
_WORDS = 3
COUNTERS = "cells"
_MAX_HIGH = np.uint64(2**63 - 1)  # a count stops here, well past the limit, and never wraps
_AHEAD = 24
_STRIPE_BITS = 8  # threads own alternate stripes of rows, so no two add to one counter


@kernel
def _add(words: Array, at: int, low: Any, high: Any) -> None:
    total = words[at + _LOW] + low
    words[at + _LOW] = total
    words[at + _HIGH] = min(words[at + _HIGH] + high + np.uint64(total < low), _MAX_HIGH)


@Compiled
def _settle(
    outcomes: Outcomes,
    moves: MoveNumbers,
    weights: Integers,
    words: Array,
    chances: Probabilities,
    first_ply: int,
    plies: Array,
    paths: Array,
    probabilities: Probabilities,
    tally: tuple[Array, ...],
) -> None:
    """Total each row's counters, and each ply's by outcome. Leave one move's chance in each."""
    classes, positions, ply_paths, ply_chances = tally
    span = len(classes) // 4
    for i in range(len(moves)):
        paths[2 * i] = paths[2 * i + 1] = 0
        probability = 0.0
        for step in range(span - 1, -1, -1):
            counter = (i * span + step) * _WORDS
            kind = 4 * step + outcomes[i]
            low = words[counter + _LOW]
            high = words[counter + _HIGH]
            chance = chances[counter + _CHANCE]
            if low | high:
                plies[i] = first_ply + step
                _add(paths, 2 * i, low, high)
                probability += chance
                classes[kind] += 1
                positions[kind] += weights[i]
                _add(ply_paths, 2 * kind, low, high)
                ply_chances[kind] += chance
                chances[counter + _CHANCE] = chance / max(moves[i], 1)
        probabilities[i] = probability


@Compiled
def _route(
    ends: Ends,
    children: Keys,
    found: Integers,
    shift: int,
    origins: Integers,
    spans: Integers,
    bounds: Integers,
    parents: Array,
    targets: Array,
) -> None:
    """Sort the moves by the thread that owns the child, keeping their order within each."""
    lanes = len(bounds) - 2
    for row in found:
        bounds[((row >> _STRIPE_BITS) & (lanes - 1)) + 2] += 1
    for lane in range(lanes):
        bounds[lane + 2] += bounds[lane + 1]
    start = 0
    for i in range(len(ends)):
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            row = found[edge]
            stage = np.uint64(children[edge] >> shift)
            cursor = np.uint64(((row >> _STRIPE_BITS) & (lanes - 1)) + 1)
            at = np.uint64(bounds[cursor])
            bounds[cursor] += 1
            parents[at] = i
            targets[at] = origins[stage] + row * spans[stage]
        start = ends[i]


@Compiled
def _push(
    parents: Array,
    targets: Array,
    span: int,
    source: tuple[Array, Probabilities],
    words: Array,
    chances: Probabilities,
) -> None:
    counts, shares = source
    for edge in range(len(parents)):
        prefetch(words, targets[np.uint64(min(edge + _AHEAD, len(parents) - 1))] * _WORDS)
        at = parents[edge] * span * _WORDS
        target = targets[edge] * _WORDS
        for step in range(0, span * _WORDS, _WORDS):
            _add(words, target + step, counts[at + step + _LOW], counts[at + step + _HIGH])
            chances[target + step + _CHANCE] += shares[at + step + _CHANCE]


class Tally(NamedTuple):
    """Sums for each ply and each of the four outcomes."""

    classes: Keys
    positions: Integers
    paths: Array
    chances: Probabilities


class _Moves(NamedTuple):
    """The moves of one batch, ready to be pushed."""

    counters: Array
    bounds: Integers
    parents: Array
    targets: Array


class Counters:
    """The finished counters of each stage, on disk for as long as a child may need them."""

    def __init__(self, table: AcyclicTable) -> None:
        self.table = table
        stages = dict.fromkeys(part.stage for part in table.layers)
        self.plies = ply_ranges(stages, table.engine.game.codec.max_step)

    def column(self, part: Layer) -> Column:
        return Column(self.table.folder / COUNTERS / str(part.stage), np.uint64)

    def words(self, part: Layer, rows: range) -> range:
        width = len(self.plies[part.stage]) * _WORDS
        return range((rows.start - part.start) * width, (rows.stop - part.start) * width)


class Task(NamedTuple):
    part: Layer
    rows: range


class _Window:
    """Fills the COUNT_COLUMNS of some tasks' rows, with every thread."""

    def __init__(self, table: AcyclicTable, tasks: Sequence[Task], workers: Workers) -> None:
        self._table = table
        self._tasks = tasks
        self._workers = workers
        self._counters = Counters(table)
        self._lanes = 1 << (workers.threads - 1).bit_length()
        rows = range(tasks[0].rows.start, tasks[-1].rows.stop)
        self._tree = StaticBTree(table, rows)
        self._bounds = table["key"].at(rows.start), table["key"].at(rows.stop - 1)
        self._spans, self._origins = np.zeros((2, table.engine.game.codec.last_stage + 1), np.int64)
        self._plies = np.zeros_like(self._spans)
        counters = 0
        for part, own in tasks:
            plies = self._counters.plies[part.stage]
            self._spans[part.stage] = len(plies)
            self._plies[part.stage] = plies.start
            self._origins[part.stage] = counters - own.start * len(plies)
            counters += len(own) * len(plies)
        self._words = np.zeros(counters * _WORDS, np.uint64)
        if not rows.start:
            self._words[_LOW] = 1
            self._words.view(np.float64)[_CHANCE] = 1.0

    def run(self, advance: Advance) -> list[Tally]:
        """One tally for each task."""
        parts = list(dict.fromkeys(task.part for task in self._tasks))
        tallies: list[Tally] = []
        for parent in self._table.parents_of(parts[0].stage):
            self._push_layer(parent)
        for part in parts:
            own = [task for task in self._tasks if task.part == part]
            tallies += self._workers.map(self._settle, own)
            advance(own[-1].rows.stop - own[0].rows.start)
            if part != parts[-1]:
                self._push_layer(part)
        return tallies

    def _settle(self, task: Task) -> Tally:
        table, (part, rows) = self._table, task
        keys = table["key"].read(rows)
        plies = self._counters.plies[part.stage]
        ply, paths, probability = (np.empty(len(rows), COLUMNS[name]) for name in COUNT_COLUMNS)
        kinds = 4 * len(plies)
        place = self._counters.words(part, rows)
        classes, positions = np.zeros((2, kinds), np.int64)
        tally = Tally(classes, positions, np.zeros(2 * kinds, np.uint64), np.zeros(kinds))
        first = (self._origins[part.stage] + rows.start * len(plies)) * _WORDS
        words = self._words[first : first + len(place)]
        _settle(
            table.engine.outcomes(keys),
            table["moves"].read(rows),
            table.engine.weights(keys),
            words,
            words.view(np.float64),
            plies.start,
            ply,
            paths.view(np.uint64),
            probability,
            tuple(tally),
        )
        for name, values in zip(COUNT_COLUMNS, (ply, paths, probability), strict=True):
            table[name].write(rows.start, values)
        self._counters.column(part).write(place.start, words)
        return tally

    def _push_layer(self, part: Layer) -> None:
        plies = self._counters.plies[part.stage]
        origins = self._origins + self._tree.rows.start * self._spans - self._plies
        route = partial(self._route, part, origins + plies.start + 1)
        tasks = self._table.tasks(part.rows)
        size = 2 * self._workers.threads
        pushes: list[Callable[[], list[_Moves]]] = []
        # Some tasks are pushed while the next are routed, so no thread waits for the slowest lane.
        for start in range(0, len(tasks) + size, size):
            jobs = pushes + [partial(route, rows) for rows in tasks[start : start + size]]
            pending = [
                moves for routed in self._workers.map(lambda job: job(), jobs) for moves in routed
            ]
            pushes = [partial(self._push, pending, len(plies), lane) for lane in range(self._lanes)]

    def _route(self, part: Layer, origins: Integers, rows: range) -> list[_Moves]:
        engine, pending = self._table.engine, []
        for whole in engine.batches(self._table["key"].read(rows)):
            batch = within(whole, *self._bounds)
            if not len(batch.children):
                continue
            moves = _Moves(
                self._counters.column(part).read(self._counters.words(part, rows[batch.rows])),
                np.zeros(self._lanes + 2, np.int64),
                np.empty(len(batch.children), np.int32),
                np.empty(len(batch.children), np.int64),
            )
            found = self._tree.find(batch)
            shift = engine.game.codec.stage_shift
            _route(batch.ends, batch.children, found, shift, origins, self._spans, *moves[1:])
            pending.append(moves)
        return pending

    def _push(self, pending: list[_Moves], span: int, lane: int) -> list[_Moves]:
        words = self._words
        chances = self._words.view(np.float64)
        for counters, bounds, parents, targets in pending:
            own = slice(bounds[lane], bounds[lane + 1])
            source = (counters, counters.view(np.float64))
            _push(parents[own], targets[own], span, source, words, chances)
        return []


def fill_window(
    table: AcyclicTable, tasks: list[Task], workers: Workers, advance: Advance
) -> list[Tally]:
    return _Window(table, tasks, workers).run(advance)

"""The forward pass: find every reachable class, stage by stage, as an external sort.

Each task turns some parents into a sorted run of their children, on disk. A stage is the merge of
every run's keys of one stage. Runs follow from the key column, so a lost one is only made again.
"""

import shutil

import numpy as np

from ...array_types import Array, Keys
from ...jit.compiled import Compiled
from ...machine import Workers
from ...progress import Advance
from ..budget import STALE_STAGES, pieces, run_keys
from ..solved import Layer
from ..work.column import Checksum, Column
from ..work.journal import Journal, gaps, unbroken
from .btree import LAST_KEY, PADDING
from .runs import Run, distinct, last_key, merged
from .table import AcyclicTable

_RUNS = "runs"
_RUN_BATCHES = 16
_KEPT_ROWS = 1 << 26
_RECENT_BITS = 15
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_RUN_COST, _FOLD_COST = 20_000, 500_000  # as so many keys


@Compiled
def _append_unseen(keys: Keys, recent: Keys, out: Array, count: int) -> int:
    """Most repeats come from nearby parents, and a small cache drops them before the sort."""
    for key in keys:
        slot = (np.uint64(key) * _SCATTER) >> np.uint64(64 - _RECENT_BITS)
        out[np.uint64(count)] = key
        count += recent[slot] != key
        recent[slot] = key
    return count


class _Expand:
    def __init__(self, table: AcyclicTable) -> None:
        self._table, self._game = table, table.engine.game

    def __call__(self, rows: range) -> tuple[Run, Checksum]:
        keys = self._children(self._table["key"].read(rows))
        path = self._table.folder / _RUNS / f"{rows.start}-{rows.stop}"
        run = Run.of(path, rows, self._game.codec.stage_shift, [keys])
        return run, Column(path, np.int64).put(0, keys)

    def _children(self, parents: Keys) -> Array:
        recent = np.full(1 << _RECENT_BITS, -1, np.int64)
        out = np.empty(len(parents) * self._game.max_moves, np.int64)
        count = 0
        for batch in self._table.engine.batches(parents):
            count = _append_unseen(batch.children, recent, out, count)
        return distinct(out[:count])


class _Enumeration:
    def __init__(
        self, table: AcyclicTable, journal: Journal, workers: Workers, advance: Advance
    ) -> None:
        self._table = table
        self._journal = journal
        self._workers = workers
        self._advance = advance
        self._game = table.engine.game
        self._folder = table.folder / _RUNS
        self._runs: list[Run] = []
        self._folded = 0

    def run(self) -> None:
        table, shift = self._table, self._game.codec.stage_shift
        self._folder.mkdir(exist_ok=True)
        if self._resume():
            while True:
                part = table.layers[-1]
                self._fold(part)
                later = (stage for run in self._runs for stage in run.stages if stage > part.stage)
                if (stage := min(later, default=None)) is None:
                    break
                table.layers.append(Layer(stage, part.stop, part.stop))
                self._merge((stage << shift) - 1)
                self._expand(table.layers[-1:])
            self._journal.keep("found", table.rows, [])
        table["key"].write(len(table.rows), PADDING)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _resume(self) -> bool:
        """Leave the last stage whole, and runs for all its rows. False if the pass is over."""
        table, layers, whole = self._table, self._table.layers, True
        layers.clear()
        for rows, note in unbroken(self._journal.kept("find")):
            stage, whole = note
            first = layers.pop().start if layers and layers[-1].stage == stage else rows.start
            layers.append(Layer(stage, first, rows.stop))
        if not layers:
            table["key"].write(0, np.array([self._game.start], np.int64))
            layers.append(Layer(self._game.start >> self._game.codec.stage_shift, 0, 1))
            self._journal.keep("find", table.rows, [table["key"]], (layers[0].stage, True))
        self._advance(len(table.rows))
        if any(rows == table.rows for rows, _ in self._journal.kept("found")):
            return False
        for rows, (name, length, known) in self._journal.kept("run"):
            if known <= (layers[-1].stop if whole else layers[-1].start):
                run = Run.load(self._folder / name, rows, self._game.codec.stage_shift, length)
                self._runs.append(run)
        if not whole:
            self._expand(table.parents_of(layers[-1].stage))
            self._merge(table["key"].at(layers[-1].stop - 1))
        self._expand(table.parents_of(layers[-1].stage + 1))
        return True

    def _expand(self, parents: list[Layer]) -> None:
        most = self._game.max_moves
        done = [run.parents for run in self._runs]
        least = _RUN_BATCHES * self._table.engine.batch_rows
        tasks = (
            rows
            for part in parents
            for gap in gaps(part.rows, done)
            for rows in pieces(gap, max(least, run_keys(len(part.rows) * most) // max(most, 1)))
        )
        for run, checksum in self._workers.spread(_Expand, (self._table,), tasks):
            self._add(run, checksum, run.parents.stop)

    def _add(self, run: Run, checksum: Checksum, known: int) -> None:
        """The run is of use only while the key column has its first `known` rows."""
        self._journal.keep("run", run.parents, [checksum], (run.path.name, run.length, known))
        self._runs.append(run)

    def _merge(self, after: int) -> None:
        """Complete the last stage, with the keys beyond this one."""
        column, (stage, start, stop) = self._table["key"], self._table.layers[-1]
        runs = [run for run in self._runs if stage in run.stages]
        kept = stop
        for keys in merged(
            runs, after, last_key(stage, self._game.codec.stage_shift), self._workers
        ):
            if stop - kept >= _KEPT_ROWS and len(keys):
                self._journal.keep("find", range(kept, stop), [column], (stage, False))
                kept = stop
            column.write(stop, keys)
            stop += len(keys)
            self._advance(len(keys))
        self._journal.keep("find", range(kept, stop), [column], (stage, True))
        self._table.layers[-1] = Layer(stage, start, stop)
        self._drop([run for run in self._runs if run.last_stage <= stage])

    def _drop(self, runs: list[Run]) -> None:
        paths = {run.path for run in runs}
        self._runs = [run for run in self._runs if run.path not in paths]
        for path in paths:
            path.unlink(missing_ok=True)

    def _fold(self, part: Layer) -> None:
        """Where moves skip many stages, old runs pile up. Merge them whenever they have doubled."""
        stop = self._table.layers[-STALE_STAGES:][0].start
        stale = [run for run in self._runs if run.parents.stop <= stop]
        shift = self._game.codec.stage_shift
        after = last_key(part.stage, shift)
        cost = sum(run.beyond(after) + _RUN_COST for run in stale)
        column = Column(self._folder / f"folded-{stop}", np.int64)
        if cost <= 2 * self._folded + _FOLD_COST or any(run.path == column.path for run in stale):
            return
        self._folded = 0
        for keys in merged(stale, after, LAST_KEY, self._workers):
            column.write(self._folded, keys)
            self._folded += len(keys)
        run = Run.load(column.path, range(stop), shift, self._folded)
        self._add(run, column.checksum(range(self._folded), self._workers), part.stop)
        self._drop(stale)


def enumerate_classes(
    table: AcyclicTable, journal: Journal, workers: Workers, advance: Advance
) -> None:
    """Fill the key column and the list of stages."""
    _Enumeration(table, journal, workers, advance).run()

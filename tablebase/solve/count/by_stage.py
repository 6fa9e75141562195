"""The counting pass: move sequences and the chances of random play, pushed from the start."""

import shutil
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...game.outcome import DRAW
from ...machine import Workers
from ...progress import Advance
from ..acyclic.table import AcyclicTable
from ..budget import COUNTER_BYTES, LOOKUP_BYTES, windows
from ..work.journal import Journal, gaps, unbroken
from .counters import COUNT_COLUMNS, COUNTERS, Counters, Tally, Task, fill_window
from .rows import COUNT_LIMIT, ply_row, winning_outcomes


class CountByStage:
    """One run of the pass."""

    def __init__(self, table: AcyclicTable, journal: Journal, workers: Workers) -> None:
        self._table = table
        self._journal = journal
        self._workers = workers
        self._counters = Counters(table)
        kinds = 4 * max(plies.stop for plies in self._counters.plies.values())
        self._totals = Tally(*(np.zeros(kinds, t) for t in (np.int64, np.int64, object, float)))

    def run(self, advance: Advance) -> list[dict[str, Any]]:
        """Fill the COUNT_COLUMNS, and return the rows of `plies`. This needs the column `moves`."""
        table = self._table
        start = self._resume()
        advance(start)
        (table.folder / COUNTERS).mkdir(exist_ok=True)
        held = deque(table.layers)
        for wave in self._waves(start):
            while held[0].stage + table.engine.game.codec.max_step < wave[0][0].part.stage:
                self._counters.column(held.popleft()).path.unlink(missing_ok=True)
            filled = self._workers.share(partial(fill_window, table), wave, advance)
            for tasks, tallies in zip(wave, filled, strict=True):
                self._keep(tasks, tallies)
        shutil.rmtree(table.folder / COUNTERS, ignore_errors=True)
        return list(self._plies())

    def _resume(self) -> int:
        """The first row to fill: the rows before it are sound, and so are its parents'."""
        table = self._table
        counters = [rows for rows, _ in self._journal.kept("cells")]
        for rows, totals in reversed(unbroken(self._journal.kept("count"))):
            part = next((part for part in table.layers if rows.stop in part.rows), None)
            if not part or not gaps(
                range(table.parents_of(part.stage)[0].start, rows.stop), counters
            ):
                for total, kept in zip(self._totals, totals, strict=True):
                    total[:] = kept
                return int(rows.stop)
        return 0

    def _waves(self, start: int) -> Iterator[list[list[Task]]]:
        """Windows that fit memory. Those of one wave do not depend on each other."""
        table = self._table
        room = self._workers.room
        hosts = self._workers.hosts
        window: list[Task] = []
        for part in table.layers:
            tasks = [Task(part, rows) for rows in table.tasks(part.rows) if rows.start >= start]
            row_bytes = len(self._counters.plies[part.stage]) * COUNTER_BYTES + LOOKUP_BYTES
            needed = sum(len(task.rows) for task in tasks) * row_bytes
            # Where moves skip stages, a window of several spares passes over their parents.
            if window and (needed > room or table.engine.game.codec.max_step == 1):
                yield [window]
                window, room = [], self._workers.room
            if needed <= room and (hosts == 1 or len(tasks) < 4 * hosts):
                window = window + tasks
                room = room - needed
                continue
            yield from [[window]] if window else []
            window, room = [], self._workers.room
            most = max(1, room // (len(tasks[0].rows) * row_bytes))
            yield [tasks[own.start : own.stop] for own in windows(range(len(tasks)), most, hosts)]
        yield from [[window]] if window else []

    def _keep(self, tasks: list[Task], tallies: list[Tally]) -> None:
        for (part, _), tally in zip(tasks, tallies, strict=True):
            words = tally.paths.astype(object)
            plies = self._counters.plies[part.stage]
            exact = tally._replace(paths=words[0::2] + (words[1::2] << 64))
            for total, more in zip(self._totals, exact, strict=True):
                total[4 * plies.start : 4 * plies.stop] += more
        rows = range(tasks[0].rows.start, tasks[-1].rows.stop)
        for part in dict.fromkeys(task.part for task in tasks):
            own = range(max(rows.start, part.start), min(rows.stop, part.stop))
            counters = self._counters.column(part), self._counters.words(part, own)
            self._journal.keep("cells", own, [counters])
        columns = [self._table[name] for name in COUNT_COLUMNS]
        self._journal.keep("count", rows, columns, [total.tolist() for total in self._totals])

    def _plies(self) -> Iterator[dict[str, Any]]:
        exact = sum(self._totals.paths) < COUNT_LIMIT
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

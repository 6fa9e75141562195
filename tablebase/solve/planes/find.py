"""Finding the rows of each ply in turn, and for a full table their paths and chances."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...game.outcome import DRAW
from ...machine import Workers
from ...progress import Advance
from ..budget import pieces
from ..count.rows import COUNT_LIMIT, ply_row, winning_outcomes
from ..solved import Layer
from ..work.column import Checksum
from ..work.journal import Journal
from .counts import Count, Totals
from .layout import tasks_of
from .reach import Reach
from .rows import CountRows
from .size import slots_by_ply
from .table import PlaneTable

_TASK_WORDS = 1 << 17
_KINDS = ("reached", "rows", "ranks", "paths", "chances")


class Finder:
    """The journal has a ply where it usually has a row."""

    def __init__(self, table: PlaneTable, full: bool, journal: Journal, workers: Workers) -> None:
        self._table = table
        self._planes = table.planes
        self._opening = table.opening
        self._full = full
        self._journal = journal
        self._workers = workers
        self._step = f"find {'full' if full else 'lean'}"
        self._summaries = {plies.start: note for plies, note in journal.kept(f"{self._step} sizes")}
        self._found = {plies.start for plies, _ in journal.kept(self._step)}
        self._live = {plies.start for plies, _ in journal.kept("live")}

    def run(self, advance: Advance) -> list[dict[str, Any]]:
        """Fill the table's layers. Returns the rows of `plies`, if the table is full."""
        layers = self._table.layers
        plies = []
        for ply in range(len(slots_by_ply(self._planes.placement))):
            if ply < self._opening.first_plane:
                totals = self._opening.totals(ply)
                self._summaries[ply] = sum(totals.classes), _ply_row(ply, [totals])
            elif ply not in self._summaries:
                self._find_again(ply)
            count, row = self._summaries[ply]
            if not count:
                break
            start = layers[-1].stop if layers else 0
            layers.append(Layer(ply, start, start + count))
            plies.append(row)
            advance(count)
        return plies if self._full else []

    def require(self, plies: Iterable[int]) -> None:
        """Have these plies on disk. A resumed solve may need to find some again."""
        for ply in sorted(plies):
            if ply >= self._opening.first_plane and ply not in self._found:
                self._find_again(ply)
        for ply in self._live:
            self._planes.delete("live", ply)
        self._live.clear()

    def delete_all_but(self, plies: set[int]) -> None:
        for ply in self._found - plies:
            for kind in _KINDS:
                self._planes.delete(kind, ply)
        self._found &= plies

    def _find_again(self, ply: int) -> None:
        sound = [earlier + 1 for earlier in self._live & self._found if earlier < ply]
        for due in range(max(sound, default=self._opening.first_plane), ply + 1):
            self._find(due)

    def _find(self, ply: int) -> None:
        if ply == self._opening.first_plane:
            files, live, totals = self._seed(ply)
        else:
            files, live, totals = self._step_to(ply)
        count, rows = self._count_rows(ply)
        self._summaries[ply] = count, _ply_row(ply, totals) if totals else None
        plies = range(ply, ply + 1)
        self._journal.keep("live", plies, live)
        self._journal.keep(self._step, plies, [*files, rows])
        self._journal.keep(f"{self._step} sizes", plies, [], self._summaries[ply])
        self._found.add(ply)
        self._live = (self._live - {ply - 1}) | {ply}
        self._planes.delete("live", ply - 1)

    def _seed(self, ply: int) -> tuple[list[Checksum], list[Checksum], list[Totals]]:
        seeds = self._opening.seeds()
        files = {kind: self._planes.column(kind, ply).put(0, seeds[kind]) for kind in seeds}
        live = files.pop("live")
        return [*files.values(), *self._rank(ply)], [live], [self._opening.totals(ply)]

    def _step_to(self, ply: int) -> tuple[list[Checksum], list[Checksum], list[Totals]]:
        """The checksums of the files that rows need, those of `live`, and each task's totals."""
        setting = self._planes, ply
        tasks = tasks_of(self._planes.board, self._planes.layout(ply))
        reached = list(self._workers.spread(Reach, setting, tasks))
        files = [checksum for checksum, _ in reached]
        totals = []
        if self._full:
            files += self._rank(ply)
            for checksums, own in self._workers.spread(Count, setting, tasks):
                files += checksums
                totals.append(own)
        return files, [checksum for _, checksum in reached], totals

    def _rank(self, ply: int) -> list[Checksum]:
        reached, ranks = (self._planes.column(kind, ply) for kind in ("reached", "ranks"))
        checksums = [ranks.put(0, np.zeros(1, np.int64))]
        total = 0
        for words in pieces(range(self._planes.layout(ply).words), _TASK_WORDS):
            counts = np.bitwise_count(reached.read(words).view(np.uint64))
            ends = total + np.cumsum(counts, dtype=np.int64)
            checksums.append(ranks.put(words.start + 1, ends))
            total = int(ends[-1])
        return checksums

    def _count_rows(self, ply: int) -> tuple[int, Checksum]:
        chunks = self._planes.chunks
        words = self._planes.layout(ply).words
        tasks = pieces(range(chunks), max(1, chunks * _TASK_WORDS // words))
        counts = self._workers.spread(CountRows, (self._planes, ply), tasks)
        firsts = np.cumsum(np.concatenate([[0], *counts]))
        return int(firsts[-1]), self._planes.column("rows", ply).put(0, firsts)


def _ply_row(ply: int, parts: list[Totals]) -> dict[str, Any]:
    outcomes = range(len(parts[0].paths))
    classes = sum(sum(part.classes) for part in parts)
    positions = [sum(part.positions[outcome] for part in parts) for outcome in outcomes]
    paths = [sum(part.paths[outcome] for part in parts) for outcome in outcomes]
    chances = [math.fsum(part.chances[outcome] for part in parts) for outcome in outcomes]
    first, second = winning_outcomes(ply)
    return {
        **ply_row(ply, classes, positions, paths, sum(paths) < COUNT_LIMIT),
        "p_first": chances[first],
        "p_second": chances[second],
        "p_draw": chances[DRAW],
    }

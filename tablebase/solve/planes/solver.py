"""Solving the plies from the last to the first, and handing their rows to the writer meanwhile."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ...machine import Workers
from ..work.journal import Journal
from .find import Finder
from .layout import tasks_of
from .size import FILES_PER_THREAD
from .table import PlaneTable
from .values import BackUp


class PlaneSolver:
    """For a table whose Finder has run. It deletes each plane once no file or ply needs it."""

    def __init__(
        self, table: PlaneTable, finder: Finder, full: bool, journal: Journal, workers: Workers
    ) -> None:
        self._table = table
        self._planes = table.planes
        self._finder = finder
        self._full = full
        self._journal = journal
        self._workers = workers
        self._solved = {plies.start for plies, _ in journal.kept("codes")}
        self._past_the_end = table.layers[-1].stage + 1
        for ply in self._solved:
            self._planes.make_room_for_codes(ply)

    def batches(self, files: Sequence[range]) -> Iterator[list[range]]:
        """The rows of some files, as they become ready. Write each batch before taking the next."""
        first_plane = self._table.opening.first_plane
        batch_size = FILES_PER_THREAD * self._workers.threads * self._workers.hosts
        due = {rows: [part.stage for part in self._table.layers_of(rows)] for rows in files}
        shown = set(chain(*due.values()))
        self._finder.require(shown)
        for ply in sorted(self._codes_for(shown), reverse=True):
            self._solve_down_to(ply, self._codes_for(shown))
            ready = [rows for rows, plies in due.items() if max(plies[0], first_plane) >= ply]
            if len(ready) >= batch_size or ply == first_plane:
                yield ready
                for rows in ready:
                    del due[rows]
                shown = set(chain(*due.values()))
                self._finder.delete_all_but(shown)
                self._delete_all_but(self._codes_for(shown) | {ply})

    def _codes_for(self, shown: set[int]) -> set[int]:
        """The plies whose codes it takes to write the rows of some plies."""
        first_plane = self._table.opening.first_plane
        children = {ply + 1 for ply in shown} if self._full else set()
        # The manifest and `openings` need these at the very end.
        start = {first_plane, 1}
        return {ply for ply in shown | children | start if ply >= first_plane}

    def _solve_down_to(self, ply: int, wanted: set[int]) -> None:
        sound = min((later for later in self._solved if later >= ply), default=None)
        for due in range(self._past_the_end if sound is None else sound - 1, ply - 1, -1):
            self._solve(due)
            self._delete_all_but(
                wanted | {due} | {earlier for earlier in self._solved if earlier < due}
            )

    def _solve(self, ply: int) -> None:
        self._planes.make_room_for_codes(ply)
        # Past the last ply that play reaches, any codes will do.
        if ply < self._past_the_end:
            tasks = tasks_of(self._planes.board, self._planes.layout(ply))
            checksums = list(self._workers.spread(BackUp, (self._planes, ply), tasks))
            self._journal.keep("codes", range(ply, ply + 1), checksums)
        self._solved.add(ply)

    def _delete_all_but(self, plies: set[int]) -> None:
        for ply in self._solved - plies:
            self._planes.delete("codes", ply)
        self._solved &= plies

"""Parts of a proof on a cluster's workers. Each is one claim, and its strategy."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ... import progress
from ...game import registry
from ...game.position import Hints, Position
from ...machine import Workers
from ...prover.certificate import Certifier
from ...prover.compiled_game import compiled_game_for
from ...prover.endgames import EndgameTables
from ...prover.guide import Errand, Guide, Spread
from ...prover.parts import Parts
from ...prover.search import Search
from ...prover.strategy import Goal
from ...store.dataset import StoredDataset
from ...store.proof_rows import Rows
from .. import cluster
from ..searching import ROWS_SHARE, SearchLimits
from .finished import Shelf
from .request import Request

_Table = tuple[Path, str | None]
"""With its `results_sha256`."""


class _Task(NamedTuple):
    variant: str
    key: int
    turn: int
    bound: int
    hints: Hints
    tables: tuple[_Table, ...]
    sharers: int
    """How many parts there are like it; 0 if no rows are wanted."""
    shelf: Shelf
    deadline: float | None


@lru_cache(1)
def _unpacked(tables: tuple[_Table, ...]) -> EndgameTables:
    return EndgameTables([StoredDataset.open(path) for path, _ in tables])


def _run(task: _Task, workers: Workers, advance: progress.Advance) -> tuple[int, str | None]:
    """The answer, and the name on the shelf of its strategy."""
    game = registry.resolve(task.variant)
    position = Position(game, task.key, task.turn)
    reserved = workers.room // ROWS_SHARE
    seconds = None if task.deadline is None else task.deadline - time.time()
    endgames = _unpacked(task.tables)
    room = max(workers.room - reserved - endgames.bytes, 0)
    search = Search(compiled_game_for(game), endgames, workers.threads, room, seconds)
    search.advance = advance
    with search:
        parts = Parts(search)
        found = Guide(search, parts, task.hints).decide(position, task.bound)
        if not task.sharers:
            return found, None
        # What is claimed beyond the bound would have no strategy.
        found = task.bound - (found < task.bound)
        player, bound = (task.turn, found) if found == task.bound else (1 - task.turn, -found)
        goals = [(player, Goal(position, bound))]
        rows = Certifier(search, parts, reserved).rows(goals, lambda _: None, task.sharers)
    return found, task.shelf.keep(rows)


@contextmanager
def spreading(
    request: Request,
    search: Search,
    limits: SearchLimits,
    work: Path,
    shelf: Shelf,
    keep: Callable[[str, Rows], None],
) -> Iterator[Spread]:
    """`keep` gets each finished part, with its name."""
    assert request.cluster
    variant = search.compiled.game.variant
    tables = tuple((f.path.absolute(), f.manifest.results_sha256) for f in search.endgames.folders)
    work.mkdir(exist_ok=True)
    with cluster.connect(request.cluster, limits.threads) as client:
        offered = cluster.resources(client, request.cluster)
        room = min(
            limits.room // offered.sharers, SearchLimits.room_in(offered.memory, offered.threads)
        )

        def spread(errands: Sequence[Errand]) -> Generator[int, None, None]:
            left = search.seconds_left
            deadline = None if left is None else time.time() + left
            setting = request.hints, tables, len(errands) * request.certificate, shelf, deadline
            tasks = [_Task(variant, own.key, own.turn, bound, *setting) for own, bound in errands]
            with (
                cluster.Cluster(client, work.absolute(), 1, room) as workers,
                progress.bar("Sharing", len(tasks), " parts") as advance,
            ):
                for found, name in workers.share(_run, tasks, search.count):
                    if name:
                        keep(name, shelf.rows(name))
                    advance(1)
                    yield found

        yield spread

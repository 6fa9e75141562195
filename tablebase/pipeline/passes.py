"""Which passes solve a game, and in which order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .. import progress, words
from ..errors import InputError
from ..machine import Workers
from ..solve.acyclic.backward import backward_induction
from ..solve.acyclic.forward import enumerate_classes
from ..solve.acyclic.table import AcyclicTable
from ..solve.budget import BY_PLY_BYTES
from ..solve.count.by_ply import count_paths
from ..solve.cyclic.reachable import reach
from ..solve.cyclic.retrograde import solve_group
from ..solve.cyclic.table import CyclicTable
from ..solve.engine import Engine
from ..solve.planes import size
from ..solve.planes.find import Finder
from ..solve.planes.solver import PlaneSolver
from ..solve.planes.store import Planes
from ..solve.planes.table import PlaneTable
from ..solve.solved import Solved
from ..solve.work.journal import Journal
from ..store.dataset import StoredDataset

Plies = list[dict[str, Any]]


def _all_at_once(files: Sequence[range]) -> Iterator[Sequence[range]]:
    yield files


class Solution(NamedTuple):
    table: Solved
    plies: Plies
    batches: Callable[[Sequence[range]], Iterator[Sequence[range]]] = _all_at_once
    """From the rows of the files that are due: those that can be written, as the solve goes on."""


def solve(
    engine: Engine,
    full: bool,
    others: Sequence[StoredDataset],
    likely: int,
    work: Path,
    journal: Journal,
    workers: Workers,
) -> Solution:
    """`others` hold results that this table needs, and `likely` is the estimate of its classes."""
    if engine.game.index:
        return Solution(with_cycles(engine, others, likely, work, journal, workers), [])
    if size.suits(engine.game):
        return by_planes(engine, full, likely, work, journal, workers)
    return Solution(*without_cycles(engine, full, likely, work, journal, workers))


def by_planes(
    engine: Engine, full: bool, likely: int, work: Path, journal: Journal, workers: Workers
) -> Solution:
    table = PlaneTable(Planes(engine, work), [])
    finder = Finder(table, full, journal, workers)
    with progress.bar("Finding", likely) as advance:
        plies = finder.run(advance)
    return Solution(table, plies, PlaneSolver(table, finder, full, journal, workers).batches)


def borrow(table: CyclicTable, others: Sequence[StoredDataset], workers: Workers) -> set[int]:
    """Fill in the values of the stages that other tables hold, and return those stages."""
    game = table.engine.game
    holders = dict(game.dependencies)
    subtables = game.endgame.subtables() if game.endgame else ()
    for folder in others:
        if (variant := folder.manifest.game_variant) in subtables:
            holders |= dict.fromkeys(folder.index().stages, variant)
    table.clear(holders)
    needed = [folder for folder in others if folder.manifest.game_variant in holders.values()]
    with progress.bar("Reading", sum(folder.manifest.classes for folder in needed)) as advance:
        for count in _load(table, holders, needed, workers):
            advance(count)
    return set(holders)


def _load(
    table: CyclicTable, stages: Iterable[int], folders: Sequence[StoredDataset], workers: Workers
) -> Iterator[int]:
    if not folders:
        return
    from ..store import stored  # Arrow's functions are slow to import

    def load(results: stored.Results) -> int:
        _, keys, scores, depths = results
        table.borrow(stages, keys, table.engine.packing.pack(scores, depths))
        return len(keys)

    for folder in folders:
        yield from stored.scan(folder, load, workers)


def without_cycles(
    engine: Engine, full: bool, likely: int, work: Path, journal: Journal, workers: Workers
) -> tuple[Solved, Plies]:
    table = AcyclicTable(engine, work, [])
    with progress.bar("Finding", likely) as advance:
        enumerate_classes(table, journal, workers, advance)
    # The one need that an estimate of the rows, if it fell short, could have hidden.
    if (
        full
        and engine.game.codec.uneven
        and (lack := len(table.rows) * BY_PLY_BYTES - workers.room) > 0
    ):
        raise InputError(
            f"{engine.game.variant} has {len(table.rows):,} classes, and counting them needs "
            f"{words.size(lack)} more memory. Resume with more --memory, or with --lean."
        )
    with progress.bar("Solving", len(table.rows)) as advance:
        backward_induction(table, full, journal, workers, advance)
    if not full:
        return table, []
    with progress.bar("Counting", len(table.rows)) as advance:
        return table, count_paths(table, journal, workers, advance)


def with_cycles(
    engine: Engine,
    others: Sequence[StoredDataset],
    likely: int,
    work: Path,
    journal: Journal,
    workers: Workers,
) -> Solved:
    table = CyclicTable(engine, work)
    game = engine.game
    index = table.indexer.index
    groups = table.indexer.groups
    if not game.endgame and not journal.kept("find"):
        with progress.bar("Finding", likely) as advance:
            reach(table, workers, advance)
        journal.keep("find", table.indexer.own, [table.ply])
    borrowed = borrow(table, others, workers)
    stages = index.groups()
    done = {rows for rows, _ in journal.kept("solve")}
    due = {n for n, own in enumerate(groups) if own not in done and stages[n][0] not in borrowed}
    with progress.bar("Solving", 2 * sum(len(groups[n]) for n in due), " steps") as advance:
        for wave in index.waves(game.dependencies):
            # The largest first, so that a cluster's workers finish together.
            numbers = sorted(due.intersection(wave), key=lambda number: -len(groups[number]))
            solved = workers.share(partial(solve_group, table), numbers, advance)
            for number, _ in zip(numbers, solved, strict=True):
                journal.keep("solve", groups[number], [table.packed])
    table.number_rows(workers)
    return table

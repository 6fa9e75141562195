"""Which passes solve a game, and in which order."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from .. import progress, words
from ..errors import InputError
from ..game.index import CyclicGame
from ..machine import Workers
from ..solve.acyclic.backward import sweep
from ..solve.acyclic.forward import discover
from ..solve.acyclic.table import AcyclicTable, Solved
from ..solve.budget import BY_PLY_BYTES
from ..solve.count.by_ply import count_paths
from ..solve.cyclic.reachable import reach
from ..solve.cyclic.retrograde import solve_group
from ..solve.cyclic.table import CyclicTable
from ..solve.engine import Engine
from ..solve.work.journal import Journal
from ..store.dataset import StoredDataset
from ..store.manifest import POSITIONS, File

Plies = list[dict[str, Any]]


def borrow(table: CyclicTable, others: Sequence[StoredDataset], workers: Workers) -> set[int]:
    """Fill in the packed values of the stages that other tables hold, and return those stages."""
    game = table.indexer.game
    homes = dict(game.borrowed())
    for folder in others:
        if (variant := folder.manifest.game_variant) in game.smaller():
            homes |= dict.fromkeys(cast(CyclicGame, folder.game()).stages, variant)

    def load(source: tuple[StoredDataset, File]) -> int:
        from ..store import scan  # Arrow's functions are slow to import

        source[0].check([source[1]], threads=1)
        keys, scores, depths = scan.results(*source)
        table.borrow(homes, keys, table.engine.packing.pack(scores, depths))
        return len(keys)

    table.clear(homes)
    needed = [folder for folder in others if folder.manifest.game_variant in homes.values()]
    sources = [(folder, file) for folder in needed for file in folder.manifest.files_of(POSITIONS)]
    with progress.bar("Reading", sum(folder.manifest.classes for folder in needed)) as advance:
        for count in workers.map(load, sources):
            advance(count)
    return set(homes)


def without_cycles(
    engine: Engine, full: bool, likely: int, work: Path, journal: Journal, workers: Workers
) -> tuple[Solved, Plies]:
    """`likely` is the estimate of the classes."""
    table = AcyclicTable(engine, work, [])
    with progress.bar("Finding", likely) as advance:
        discover(table, journal, workers, advance)
    # The one need that an estimate of the rows, if it fell short, could have hidden.
    if full and engine.game.uneven and (lack := len(table.rows) * BY_PLY_BYTES - workers.room) > 0:
        raise InputError(
            f"{engine.game.variant} has {len(table.rows):,} classes, and counting them needs "
            f"{words.size(lack)} more memory. Resume with more --memory, or with --lean."
        )
    with progress.bar("Solving", len(table.rows)) as advance:
        sweep(table, full, journal, workers, advance)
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
    game, groups = table.indexer.game, table.indexer.groups
    if not game.endgame and not journal.kept("find"):
        with progress.bar("Finding", likely) as advance:
            reach(table, workers, advance)
        journal.keep("find", table.indexer.own, [table.ply])
    borrowed, stages = borrow(table, others, workers), game.groups()
    done = {rows for rows, _ in journal.kept("solve")}
    due = {n for n, own in enumerate(groups) if own not in done and stages[n][0] not in borrowed}
    with progress.bar("Solving", 2 * sum(len(groups[n]) for n in due), " steps") as advance:
        for wave in game.waves():
            # The largest first, so that a cluster's workers finish together.
            numbers = sorted(due.intersection(wave), key=lambda number: -len(groups[number]))
            solved = workers.share(partial(solve_group, table), numbers, advance)
            for number, _ in zip(numbers, solved, strict=True):
                journal.keep("solve", groups[number], [table.packed])
    table.number_rows(workers)
    return table

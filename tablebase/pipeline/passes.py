"""Which passes solve a game, and in which order."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from .. import progress, words
from ..errors import InputError
from ..machine import Workers
from ..rules.cyclic import CyclicGame
from ..solve.dense import Dense
from ..solve.discover import discover
from ..solve.engine import Engine
from ..solve.journal import Journal
from ..solve.plan import TIDE_BYTES
from ..solve.reach import reach
from ..solve.retrograde import solve_group
from ..solve.scratch import Scratch, Solved
from ..solve.sweep import sweep
from ..solve.tide import count_paths
from ..store.folder import Folder
from ..store.manifest import POSITIONS, File

Plies = list[dict[str, Any]]


def borrow(table: Dense, others: Sequence[Folder], workers: Workers) -> set[int]:
    """Fill in the merits of the stages that other tables hold, and return those stages."""
    game = table.space.game
    homes = dict(game.borrowed())
    for folder in others:
        if (variant := folder.manifest.game_variant) in game.smaller():
            homes |= dict.fromkeys(cast(CyclicGame, folder.game()).stages, variant)

    def load(source: tuple[Folder, File]) -> int:
        from ..store import stored  # Arrow's functions are slow to import

        source[0].check([source[1]], threads=1)
        keys, scores, depths = stored.results(*source)
        table.borrow(homes, keys, table.engine.scale.pack(scores, depths))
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
    table = Scratch(engine, work, [])
    with progress.bar("Finding", likely) as advance:
        discover(table, journal, workers, advance)
    # The one need that an estimate of the rows, if it fell short, could have hidden.
    if full and engine.game.uneven and (lack := len(table.rows) * TIDE_BYTES - workers.room) > 0:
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
    others: Sequence[Folder],
    likely: int,
    work: Path,
    journal: Journal,
    workers: Workers,
) -> Solved:
    table = Dense(engine, work)
    game, groups = table.space.game, table.space.groups
    if not game.endgame and not journal.kept("find"):
        with progress.bar("Finding", likely) as advance:
            reach(table, workers, advance)
        journal.keep("find", table.space.own, [table.ply])
    borrowed, stages = borrow(table, others, workers), game.groups()
    done = {rows for rows, _ in journal.kept("solve")}
    due = {n for n, own in enumerate(groups) if own not in done and stages[n][0] not in borrowed}
    with progress.bar("Solving", 2 * sum(len(groups[n]) for n in due), " steps") as advance:
        for wave in game.waves():
            # The largest first, so that a cluster's workers finish together.
            numbers = sorted(due.intersection(wave), key=lambda number: -len(groups[number]))
            solved = workers.share(partial(solve_group, table), numbers, advance)
            for number, _ in zip(numbers, solved, strict=True):
                journal.keep("solve", groups[number], [table.merit])
    table.number_rows(workers)
    return table

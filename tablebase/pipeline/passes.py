"""Which passes solve a game, in which order, and how each is kept for a resumed run."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from .. import progress
from ..machine import Workers
from ..rules.cyclic import CyclicGame
from ..solve.dense import Dense
from ..solve.discover import discover
from ..solve.engine import Engine
from ..solve.flow import FLOW_COLUMNS
from ..solve.reach import reach
from ..solve.retrograde import Retrograde
from ..solve.scratch import Column, Scratch, Slice, Solved
from ..solve.sweep import MOVE_COLUMNS, sweep
from ..solve.tide import count_paths
from ..store import stored
from ..store.folder import Folder
from ..store.manifest import POSITIONS, File
from .journal import Journal

Plies = list[dict[str, Any]]


def borrow(table: Dense, others: Sequence[Folder], workers: Workers) -> set[int]:
    """Fill in the merits of the stages that other tables hold, and return those stages."""
    game = table.space.game
    homes = dict(game.borrowed())
    for folder in others:
        if (variant := folder.manifest.game_variant) in game.smaller():
            homes |= dict.fromkeys(cast(CyclicGame, folder.game()).stages, variant)

    def load(source: tuple[Folder, File]) -> int:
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


class Passes:
    def __init__(self, engine: Engine, work: Path, journal: Journal, workers: Workers) -> None:
        self._engine, self._work, self._journal, self._workers = engine, work, journal, workers

    def without_cycles(self, full: bool) -> tuple[Solved, Plies]:
        table, workers = Scratch(self._engine, self._work, []), self._workers

        def find() -> list[Slice]:
            with progress.bar("Finding", None) as advance:
                discover(table, workers, advance)
            return table.slices

        def solve() -> None:
            with progress.bar("Solving", len(table.rows)) as advance:
                sweep(table, full, workers, advance)

        def count() -> Plies:
            with progress.bar("Counting", len(table.rows)) as advance:
                return count_paths(table, workers, advance)

        table.slices = [Slice(*part) for part in self._step("find", [table["key"]], find)]
        rated = [table[name] for name in ("merit", *MOVE_COLUMNS * full)]
        self._step(f"solve {'full' if full else 'lean'}", rated, solve)
        if not full:
            return table, []
        return table, self._step("count", [table[name] for name in FLOW_COLUMNS], count)

    def with_cycles(self, others: Sequence[Folder]) -> Solved:
        table, workers = Dense(self._engine, self._work), self._workers

        def find() -> None:
            with progress.bar("Finding", None) as advance:
                reach(table, workers, advance)

        def solve(number: int) -> None:
            Retrograde(table, number, workers).run(advance)

        if not self._engine.game.endgame:
            self._step("find", [table.ply], find)
        finished, groups = borrow(table, others, workers), table.space.game.groups()
        with progress.bar("Solving", 2 * len(table.space.own), " steps") as advance:
            for number, places in enumerate(table.space.groups):
                if groups[number][0] in finished:
                    advance(2 * len(places))
                    continue
                self._step(f"solve {number}", [table.merit], partial(solve, number), places)
        table.number_rows(workers)
        return table

    def _step(
        self,
        name: str,
        columns: Sequence[Column],
        work: Callable[[], Any],
        rows: range | None = None,
    ) -> Any:
        def checksums() -> list[int]:
            return [column.checksum(self._workers, rows) for column in columns]

        done = self._journal.get(name)
        if not done or done["checksums"] != checksums():
            done = {"outcome": work(), "checksums": checksums()}
            self._journal.record(name, done)
        return done["outcome"]

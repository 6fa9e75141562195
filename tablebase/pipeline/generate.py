"""`generate`: plan every solve, then build each dataset aside and move it into the library."""

import gc
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from .. import machine, progress, words
from ..errors import InputError, StaleError, TablebaseError
from ..game.interface import CustomGame
from ..machine import Workers
from ..store.dataset import StoredDataset
from ..store.library import Library, Target
from ..store.manifest import FORMAT, MANIFEST, POSITIONS
from .estimate import Plan, Planner
from .lock import exclusive
from .publish import key_encoding, publish, refuse_if_in_the_way, working_in

_SOLVE = "solve"


class Solve(NamedTuple):
    target: Target
    lean: bool
    plan: Plan


class Generator:
    """Generates datasets in one library, all with the same options. Use it in `with`."""

    def __init__(
        self,
        library: Library,
        *,
        lean: bool,
        threads: int | None,
        memory: str | int | None,
        force: bool,
        cluster: str | None = None,
    ) -> None:
        self._library = library
        self._lean = lean
        self._threads = threads
        self._force = force
        self.planner = Planner(library, threads, memory)
        if force:
            library.distrust_cache()
        self._address = cluster
        self._stack = ExitStack()
        self._client: Any = None
        self._asked: set[Target] = set()
        self._solved: set[Target] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def connect(self, target: Target) -> None:
        """Reach the cluster, if there is one and it is of use. Plans then go by its workers."""
        if self._address is None or self._client:
            return
        if isinstance(target.game, CustomGame):
            progress.say(f"note: {target.name} is solved here: your rules never go to a cluster.")
            return
        from . import cluster

        connection = cluster.connect(self._address, self._threads or machine.cores())
        self._client = self._stack.enter_context(connection)
        self.planner.cluster = cluster.resources(self._client, self._address)

    def missing(self, target: Target) -> list[Target]:
        """The tables that this one needs and the library lacks, in the order of solving."""
        return [
            other
            for other in target.needs()
            if not (self._library.path / other.name / MANIFEST).exists() or self._outdated(other)
        ]

    def _outdated(self, target: Target) -> StoredDataset | None:
        """Its table, if that has no dtz and the game has a clock."""
        if self._force and target in self._asked:
            return None
        if not target.game.clock or not (self._library.path / target.name / MANIFEST).exists():
            return None
        folder = self._library.open_target(target)
        return None if folder.manifest.has_dtz else folder

    def _is_to_be_lean(self, target: Target) -> bool:
        """An upgrade drops no column, and makes no table full that was not asked for."""
        if old := self._outdated(target):
            return old.manifest.lean and (self._lean or target not in self._asked)
        return self._lean

    def plan(self, targets: Sequence[Target]) -> dict[Target, list[Solve]]:
        """The solves that each target adds. Raises now whatever would stop one at its start."""
        solves: dict[Target, list[Solve]] = {}
        planned: set[Target] = set()
        self._asked.update(targets)
        for target in targets:
            solves[target] = []
            for wanted in (*self.missing(target), target):
                if wanted not in planned and not self._is_finished(wanted):
                    planned.add(wanted)
                    solves[target].append(self._admit(wanted))
        return solves

    def run(self, target: Target, solves: Sequence[Solve]) -> StoredDataset:
        """Carry out one target's part of the plan."""
        for solve in solves:
            if self._outdated(solve.target):
                progress.say(f"Upgrading {solve.target.name}, which has no dtz.")
            elif solve.target != target:
                progress.say(f"Solving {solve.target.name}, which {target.name} leads into.")
            self._solve(solve)
            self._solved.add(solve.target)
        if target not in self._solved:
            progress.say(f"{target.name} is already finished; --force solves it again.")
            self._tidy(target)
        # The commonest mistake in a user's rules, and one that solves without a fault.
        if isinstance(target.game, CustomGame) and target.game.last_mover_never_wins():
            progress.say(
                'note: whoever moves last never wins this game. If they should, return "loss" '
                "there, since result() is for the side to move."
            )
        return self._library.open_target(target)

    def _admit(self, target: Target) -> Solve:
        work = self._library.work_folder(target.name)
        if work.exists():
            # Another run may be the very reason why memory is short.
            with suppress(OSError), exclusive(work, target.name):
                pass
        self.connect(target)
        lean = self._is_to_be_lean(target)
        plan = self.planner.admit(target, lean)
        self.planner.promised_disk += plan.estimate.dataset_bytes
        return Solve(target, lean, plan)

    def _solve(self, solve: Solve) -> None:
        target, _, plan = solve
        if self._solved:
            gc.collect()  # the plan counts on the memory that the last solve took
        others = list(map(self._library.open_target, target.needs()))
        work = self._library.work_folder(target.name)
        if (estimate := plan.estimate).seconds > 60:
            progress.say(
                f"Solving {target.name}: about {words.roughly(estimate.classes)} classes, "
                f"{words.size(estimate.disk_bytes)} of disk and {words.duration(estimate.seconds)}."
            )
        try:
            with working_in(work, target.name):
                self._build(solve, others, work.absolute() / _SOLVE)
        except MemoryError:
            raise InputError(
                f"memory ran out while solving {target.name}. Free some or use fewer --threads, "
                "then run the command again to resume."
            ) from None

    def _tidy(self, target: Target) -> None:
        """A run that was stopped at its very end leaves work files, and no journal."""
        work = self._library.work_folder(target.name)
        if not work.exists():
            return
        try:
            with suppress(OSError), exclusive(work, target.name):
                if any((work / _SOLVE).glob("journal.*")):
                    progress.say(f"note: {work} holds another, stopped solve. You may delete it.")
                else:
                    shutil.rmtree(work / _SOLVE, ignore_errors=True)
        except InputError as holder:
            progress.say(f"note: {holder}")

    def _is_finished(self, target: Target) -> bool:
        path = self._library.path / target.name
        if not (path / MANIFEST).exists():
            refuse_if_in_the_way(path, POSITIONS)
            return False
        if self._force or self._outdated(target):
            return False
        try:
            folder = self._library.open_target(target)
        except StaleError:
            if not self._library.rulebook.is_live(target.game.variant):
                raise
            progress.say(f"{target.name} has changed, so this solves it again.")
            return False
        if folder.manifest.lean and not self._lean:
            return False
        folder.check(folder.manifest.data_files, threads=self._threads)
        return True

    def _smaller(self, target: Target) -> list[StoredDataset]:
        """The largest sound table in the library that is part of this one, if there is any."""
        endgame = target.game.endgame
        for name in endgame.subtables() if endgame else ():
            with suppress(TablebaseError):
                folder = self._library.open_target(Target.named(name, target.symmetric))
                folder.game()
                folder.check(folder.manifest.files_of(POSITIONS), threads=self._threads)
                progress.say(f"Reusing {folder.manifest.variant}.")
                return [folder]
        return []

    def _build(self, solve: Solve, others: list[StoredDataset], work: Path) -> None:
        # Numba is slow to import, and a finished dataset needs none.
        from ..solve.work.journal import FileJournal
        from .build import Build

        target, lean, plan = solve
        game = target.game
        for other in others:
            other.game()  # refuses another key encoding
        recipe = {
            "format": FORMAT,
            "variant": target.name,
            "rules": game.rules,
            "key_encoding": key_encoding(game),
            "moves": game.fingerprint.moves_checksum,
            "needs": [other.manifest.results_sha256 for other in others],
        }
        with Workers(plan.threads) as checkers:
            afresh = self._force or self._library.rulebook.is_live(game.variant)
            journal = FileJournal(work, recipe, afresh, checkers)
            if journal.resuming:
                progress.say(f"Resuming {target.name}.")
            with self._workers(target, plan, work) as workers:
                build = Build(target, lean, work, journal, workers)
                smaller = [] if self._force else self._smaller(target)
                manifest = build.run(others, smaller, plan.estimate.classes)
        publish(build.staged, self._library.path / target.name, manifest)
        journal.close()

    def _workers(self, target: Target, plan: Plan, work: Path) -> Workers:
        if not self._client or isinstance(target.game, CustomGame):
            return Workers(plan.threads, plan.room)
        from .cluster import Cluster

        return Cluster(self._client, work, min(plan.threads, machine.cores()), plan.room)

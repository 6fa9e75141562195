"""`prove`: reuse a finished proof, or search for one and move it into the library."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ... import progress
from ...errors import StaleError, TablebaseError, UnfinishedError
from ...game.clock import CURSED, MAYBE, SURE
from ...game.position import Position
from ...game.timed_moves import Timer
from ...game.value import Value
from ...store import proof
from ...store.dataset import StoredDataset, as_root
from ...store.library import Library, Target
from ...store.manifest import FORMAT, MANIFEST, PROOF
from ..publish import copy_rows, publish_searched, refuse_if_in_the_way, working_in
from ..searching import SearchLimits, tables_for
from .request import Proved, Request

if TYPE_CHECKING:
    from ...store.proof_rows import Rows


class Prover:
    def __init__(self, library: Library, position: Position, limits: SearchLimits) -> None:
        self._library = library
        self._game = position.game
        self._limits = limits
        self.root = as_root(position)
        self.name = proof.proof_name(self.root)
        self._work = library.work_folder(self.name)

    def run(self, request: Request) -> Proved:
        found = self._prove(request)
        if not self._game.clock:
            return found
        timer = Timer(self._game.clock, request.fifty_move)
        if found.value.name not in ("win", "loss"):
            return replace(found, category=0 if found.value.is_exact else None)
        return self._by_table(found, timer) or self._against_the_clock(found, timer)

    def _by_table(self, found: Proved, timer: Timer) -> Proved | None:
        from ...store.reader import Reader

        target = Target.named(self._game.table_of(self.root.key) or "")
        folder = self._library.open_target(target) if self._library.has(target) else None
        if not folder or not folder.manifest.has_dtz:
            return None
        look_up = Reader(folder).entry
        category, _, dtz, *_ = timer.position(look_up(self.root), self.root.clock)
        if timer.is_obeyed:
            found = replace(found, best_move=next(iter(timer.ranked(self.root, look_up)), None))
        return replace(found, value=Value.from_category(category, None), category=category, dtz=dtz)

    def _against_the_clock(self, found: Proved, timer: Timer) -> Proved:
        """For a win or a loss. The proof itself ignores the clock."""
        from ...prover.in_time import value_in_time

        sign = found.value.low
        if self.root.is_over or not timer.is_obeyed:
            return replace(found, category=sign * SURE, dtz=0 if self.root.is_over else None)
        limits = self._limits
        if limits.seconds:
            limits = replace(limits, seconds=limits.seconds - found.seconds)
        tables = tables_for(self._game, self._library, limits.room // 2, quiet=True)
        try:
            with limits.search(self._game, tables, obeys_clock=True) as search:
                ((value, move),) = search.each(value_in_time, [self.root])
        except UnfinishedError as stop:
            category = sign * MAYBE
            value = Value.from_category(category, None)
            return replace(found, value=value, best_move=None, category=category, stopped=str(stop))
        category = sign * (SURE if value.low else CURSED)
        move = found.best_move if value.low <= 0 < sign else move
        return replace(found, value=value, best_move=move, category=category)

    def _prove(self, request: Request) -> Proved:
        if folder := None if request.force else self._finished() or self._shipped():
            has_openings = bool(folder.manifest.files_of("openings"))
            if has_openings or not request.openings:
                progress.say(f"{self.name} is already finished; --force searches again.")
                return self._recalled(self._in_library(folder) if request.certificate else folder)
        from .run import ProofRun  # numba is slow to import
        from .writing import write

        if request.certificate:
            refuse_if_in_the_way(self._library.path / self.name, PROOF)
        tables = tables_for(self._game, self._library, self._limits.room // 2)

        def publish(found: Proved, rows: "Rows") -> Proved:
            files = partial(write, self.root, request, tables, found, rows)
            return self._recalled(publish_searched(self._library, self.name, files))

        with working_in(self._work, self.name):
            return ProofRun(self._library, self.root, request, self._limits, tables).run(publish)

    def _finished(self) -> StoredDataset | None:
        if not (self._library.path / self.name / MANIFEST).exists():
            return None
        try:
            return self._library.open(self.name)
        except StaleError:
            if not self._library.rulebook.is_live(self._game.variant):
                raise
            return None

    def _shipped(self) -> StoredDataset | None:
        """From the library's folder `proofs`, if it is whole and rests on no table."""
        from ...store.proof_rows import Rows

        with suppress(TablebaseError, OSError):
            folder = self._library.folder(self._library.searched_homes[-1] / self.name)
            manifest = folder.manifest
            is_current = manifest.format == FORMAT and folder.game()
            if is_current and manifest.variant == self.name and not manifest.needs:
                Rows.read(folder)
                return folder
        return None

    def _in_library(self, folder: StoredDataset) -> StoredDataset:
        """A certificate is always left in the library itself, where a program looks for it."""
        home = self._library.path / self.name
        if (home / MANIFEST).exists() and home.samefile(folder.path):
            return folder
        refuse_if_in_the_way(home, PROOF)
        with working_in(self._work, self.name):
            return publish_searched(self._library, self.name, partial(copy_rows, folder))

    def _recalled(self, folder: StoredDataset) -> Proved:
        from ...store.proof_rows import (  # Arrow is slow to import
            Rows,
            opening_values,
            read_openings,
        )

        root = folder.root()
        rows = Rows.read(folder)
        first = next((row.move for row in rows if not row.ply and row.move), None)
        value = Value.exact(folder.manifest.margin)
        is_worst = value.low == Value.by_rules(root).low  # then any move will do
        move = proof.as_played(folder, root, first) if first else None
        move = move or (next(iter(root.moves()), None) if is_worst else None)
        openings = opening_values(folder, read_openings(folder))
        line = self._line(folder, rows) if root.game.shows_line and value.low else None
        return Proved(value, line[0] if line else move, folder=folder, line=line, openings=openings)

    def _line(self, folder: StoredDataset, rows: "Rows") -> list[str]:
        """By a certificate as far as it goes, and then by a search."""
        from ...prover.winning_line import winning_line

        def written(position: Position) -> str | None:
            own = rows.at(position.canonical()).values()
            move = next((row.move for row in own if row.move and row.bound > 0), None)
            return move and proof.as_played(folder, position, move)

        follow = partial(winning_line, value=folder.manifest.margin, written=written)
        with replace(self._limits, seconds=None, threads=1).search(self._game, []) as search:
            return next(search.each(follow, [folder.root()]))

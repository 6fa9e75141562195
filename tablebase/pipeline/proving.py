"""`prove`: reuse a finished proof, or search for one and move it into the library."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .. import progress, words
from ..errors import StaleError, UnfinishedError
from ..game.clock import CURSED, MAYBE, SURE
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..game.timed_moves import Timer
from ..game.value import Value
from ..store import files, proof
from ..store.dataset import StoredDataset, as_root
from ..store.library import Library, Target
from ..store.manifest import MANIFEST, PROOF, Manifest, Start
from .publish import described, entry, publish, refuse_if_in_the_way, with_card, working_in
from .searching import SearchLimits, tables_for

if TYPE_CHECKING:
    from ..prover.search import Search

_SAVED_TABLE = "transpositions"
_ROWS_SHARE = 5  # a fifth of the memory is for the rows


@dataclass
class Proved:
    """What is known of a position, for the side to move."""

    value: Value
    best_move: str | None = None
    positions: int | None = None
    """That this run searched; None if it had no need to."""
    seconds: float = 0.0
    folder: StoredDataset | None = None
    stopped: str | None = None
    """Why it is unfinished."""
    category: int | None = None
    """Under the fifty-move rule, in a game that has it."""
    dtz: int | None = None


class Prover:
    def __init__(self, library: Library, position: Position, limits: SearchLimits) -> None:
        self._library = library
        self._game = position.game
        self._limits = limits
        self.root = as_root(position)
        self.name = proof.proof_name(self.root)
        self._work = library.work_folder(self.name)

    def run(self, certificate: bool, force: bool, fifty_move: bool = True) -> Proved:
        found = self._prove(certificate, force)
        if not self._game.clock:
            return found
        timer = Timer(self._game.clock, fifty_move)
        if found.value.name not in ("win", "loss"):
            return replace(found, category=0 if found.value.is_exact else None)
        return self._by_table(found, timer) or self._against_the_clock(found, timer)

    def _by_table(self, found: Proved, timer: Timer) -> Proved | None:
        from ..store.reader import Reader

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
        from ..prover.in_time import value_in_time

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

    def _prove(self, certificate: bool, force: bool) -> Proved:
        path = self._library.path / self.name
        if (path / MANIFEST).exists() and not force:
            try:
                folder = self._library.open(self.name)
            except StaleError:
                if not self._library.rulebook.is_live(self._game.variant):
                    raise
            else:
                progress.say(f"{self.name} is already finished; --force searches again.")
                return self._recalled(folder)
        if certificate:
            refuse_if_in_the_way(path, PROOF)
        tables = tables_for(self._game, self._library, self._limits.room // 2)
        with working_in(self._work, self.name):
            return self._search(tables, certificate)

    def _recalled(self, folder: StoredDataset) -> Proved:
        root = folder.root()
        start = folder.manifest.start
        assert start
        first = next((row.move for row in proof.read(folder) if not row.ply and row.move), None)
        move = proof.as_played(folder, root, first) if first else next(iter(root.moves()), None)
        return Proved(Value.exact(folder.manifest.margin), move, folder=folder)

    def _search(self, tables: Sequence[StoredDataset], certificate: bool) -> Proved:
        from ..prover.claims import narrowing, securing

        root = self.root
        reserved = self._limits.room // _ROWS_SHARE if certificate else 0
        search = self._limits.search(self._game, tables, reserved)
        found = Proved(Value.by_rules(root))
        wanted = self._restore(search) or certificate
        search.save = lambda: self._save(search, wanted)
        try:
            with search:
                for found.value in narrowing(root, search.decide):
                    self._report(search, found.value)
                low = found.value.low
                if not root.is_over:
                    (moves,) = search.each(lambda own, _: securing(own, root, low), [0])
                    found.best_move = moves[0]
                rows = self._rows(search, low, reserved) if certificate else []
            if certificate:
                found = self._recalled(self._write(found, rows, tables))
        except (UnfinishedError, KeyboardInterrupt, OSError) as stop:
            with suppress(OSError):
                search.save()
            if not isinstance(stop, UnfinishedError):
                raise
            found.stopped = str(stop)
        else:
            if certificate or not wanted:
                (self._work / _SAVED_TABLE).unlink(missing_ok=True)
        return replace(found, positions=search.nodes, seconds=time.monotonic() - search.began)

    def _report(self, search: "Search", value: Value) -> None:
        if (spent := int(time.monotonic() - search.began)) >= 10:
            known = value.outlook(self._game)
            progress.say(f"After {words.duration(spent)}: for the side to move, {known}.")

    def _rows(self, search: "Search", value: int, room: int) -> list[proof.Row]:
        from ..prover.strategy import ROW_BYTES, Strategy

        rows: list[proof.Row] = []
        with progress.bar("Writing", None, " rows") as advance:
            for player, bound in proof.strategies(self.root, value):
                strategy = Strategy(search, player, room // ROW_BYTES - len(rows))
                rows += strategy.rows(self.root, bound, advance)
        return rows

    def _write(
        self, found: Proved, rows: list[proof.Row], tables: Sequence[StoredDataset]
    ) -> StoredDataset:
        game, root, value = self._game, self.root, found.value
        staged = self._work / "dataset"
        shutil.rmtree(staged, ignore_errors=True)
        written = [entry(staged, *file) for file in proof.write(staged, rows).items()]
        relies = any(row.leaf in (proof.TABLE, proof.SEARCH) for row in rows)
        manifest = Manifest(
            variant=self.name,
            **described(game),
            symmetry=game.codec.symmetry_name if game.codec.symmetry_order > 1 else None,
            strength="weak",
            lean=False,
            own_columns=[],
            start=Start(
                board=proof.start_board(root),
                value=value.name or "",
                winner=value.winner(root),
                depth=0 if root.is_over else None,
                score=value.score(game),
                to_move=PLAYERS[root.turn],
            ),
            classes=len(rows),
            positions=None,
            positions_by_value={},
            games=None,
            results_sha256=None,
            needs={f.manifest.variant: f.manifest.results_sha256 or "" for f in tables if relies},
            files=written,
        )
        publish(staged, self._library.path / self.name, with_card(staged, manifest))
        shutil.rmtree(staged, ignore_errors=True)
        return self._library.open(self.name)

    def _save(self, search: "Search", certificate: bool) -> None:
        with files.atomic(self._work / _SAVED_TABLE) as file:
            file.write(f"{search.compiled.stamp}\n{certificate:d}".encode())
            search.transpositions.save(file)

    def _restore(self, search: "Search") -> bool:
        """Load a stopped run's transposition table, unless other code or rules made it.

        Returns whether that run wanted a certificate.
        """
        for draft in self._work.glob(".*.tmp"):
            draft.unlink(missing_ok=True)
        with suppress(OSError), (self._work / _SAVED_TABLE).open("rb") as file:
            if file.readline(1000) == f"{search.compiled.stamp}\n".encode():
                progress.say(f"Resuming {self.name}.")
                certificate = file.read(1) == b"1"
                search.transpositions.restore(file)
                return certificate
        return False

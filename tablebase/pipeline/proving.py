"""`prove`: reuse a finished proof, or search for one and move it into the library."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .. import progress, words
from ..errors import UnfinishedError
from ..game.interface import PLAYERS, Game
from ..game.value import Bounds, final_value, winner_of
from ..store import files, proof
from ..store.dataset import StoredDataset
from ..store.library import Library
from ..store.manifest import MANIFEST, PROOF, Manifest, Start
from .publish import described, entry, publish, refuse_if_in_the_way, with_card, working_in
from .searching import SearchLimits, tables_for

if TYPE_CHECKING:
    from ..prove.search import Search

_MEMO = "memo"
_ROWS_SHARE = 5  # a fifth of the memory is for the rows


@dataclass
class Proved:
    """What is known of a position, for the side to move."""

    bounds: Bounds
    best_move: str | None = None
    positions: int | None = None
    """That this run searched; None if it had no need to."""
    seconds: float = 0.0
    folder: StoredDataset | None = None
    stopped: str | None = None
    """Why it is unfinished."""


class Prover:
    def __init__(
        self,
        library: Library,
        game: Game,
        key: int,
        turn: int,
        lead: int | None,
        means: SearchLimits,
    ) -> None:
        """`lead` is the mover's in points that the key leaves out, if that is known."""
        self._library, self._game, self._means = library, game, means
        self._key, self._turn, self._lead = key, turn, lead
        self.name = proof.proof_name(game, key, turn, lead)
        self._work = library.work_folder(self.name)

    def run(self, certificate: bool, force: bool) -> Proved:
        path = self._library.path / self.name
        if (path / MANIFEST).exists() and not force:
            progress.say(f"{self.name} is already finished; --force searches again.")
            return self._recalled(self._library.open(self.name))
        if certificate:
            refuse_if_in_the_way(path, PROOF)
        tables = tables_for(self._game, self._library, self._means.room // 2)
        with working_in(self._work, self.name):
            return self._search(tables, certificate)

    def _recalled(self, folder: StoredDataset) -> Proved:
        game, (key, turn), start = folder.game(), folder.root(), folder.manifest.start
        assert start
        first = next((row.move for row in proof.read(folder) if not row.ply and row.move), None)
        move = first and proof.as_played(folder, game, key, turn, first)
        bounds = Bounds(start.margin, start.margin)
        return Proved(bounds, move or next(iter(game.steps(key, turn)), None), folder=folder)

    def _search(self, tables: Sequence[StoredDataset], certificate: bool) -> Proved:
        from ..prove.claims import narrowing, securing
        from ..prove.compiled_game import Claim

        game, key, reserved = self._game, self._key, certificate * self._means.room // _ROWS_SHARE
        search, found = self._means.search(game, tables, reserved), Proved(Bounds.of(game, key))
        wanted = self._restore(search) or certificate
        search.save = lambda: self._save(search, wanted)
        try:
            with search:
                for found.bounds in narrowing(game, key, search.decide):
                    self._report(search, found.bounds)
                claim, steps = Claim(key, found.bounds.low), game.steps(key, self._turn)
                if steps:
                    (moves,) = search.each(lambda own, _: securing(own, game, claim, steps), [0])
                    found.best_move = moves[0]
                rows = self._rows(search, found.bounds.low, reserved) if certificate else []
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
                (self._work / _MEMO).unlink(missing_ok=True)
        return replace(found, positions=search.nodes, seconds=time.monotonic() - search.began)

    def _report(self, search: "Search", bounds: Bounds) -> None:
        if (spent := int(time.monotonic() - search.began)) >= 10:
            known = words.outlook(*bounds, self._game.max_score)
            progress.say(f"After {words.duration(spent)}: for the side to move, {known}.")

    def _rows(self, search: "Search", value: int, room: int) -> list[proof.Row]:
        from ..prove.strategy import ROW_BYTES, Strategy
        from ..verify.proof import strategies

        rows: list[proof.Row] = []
        with progress.bar("Writing", None, " rows") as advance:
            for player, bound in strategies(self._game, self._turn, value):
                strategy = Strategy(search, player, room // ROW_BYTES - len(rows))
                rows += strategy.rows(self._key, self._turn, bound, advance)
        return rows

    def _write(
        self, found: Proved, rows: list[proof.Row], tables: Sequence[StoredDataset]
    ) -> StoredDataset:
        game, staged, bounds = self._game, self._work / "dataset", found.bounds
        shutil.rmtree(staged, ignore_errors=True)
        written = [entry(staged, *file) for file in proof.write(staged, rows).items()]
        relies = any(row.leaf in (proof.TABLE, proof.SEARCH) for row in rows)
        manifest = Manifest(
            variant=self.name,
            **described(game),
            symmetry=game.symmetry if game.symmetry_order > 1 else None,
            strength="weak",
            lean=False,
            own_columns=[],
            start=Start(
                board=proof.start_board(game, self._key, self._turn, self._lead),
                value=bounds.value or "",
                winner=winner_of(game, bounds, self._turn, self._lead),
                depth=None if final_value(game, self._key) is None else 0,
                score=bounds.score(game),
                to_move=PLAYERS[self._turn],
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
        with files.atomic(self._work / _MEMO) as file:
            file.write(f"{search.port.stamp}\n{certificate:d}".encode())
            search.memo.save(file)

    def _restore(self, search: "Search") -> bool:
        """Returns whether a stopped run wanted a certificate. Other code's memo is passed over."""
        for draft in self._work.glob(".*.tmp"):
            draft.unlink(missing_ok=True)
        with suppress(OSError), (self._work / _MEMO).open("rb") as file:
            if file.readline(1000) == f"{search.port.stamp}\n".encode():
                progress.say(f"Resuming {self.name}.")
                certificate = file.read(1) == b"1"
                search.memo.restore(file)
                return certificate
        return False

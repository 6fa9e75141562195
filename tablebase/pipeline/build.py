"""Solving a variant and writing its files, in a work folder, one resumable step at a time."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from .. import progress
from ..machine import Workers
from ..rules import catalogue
from ..rules.game import VALUES
from ..rules.results import opening_rows, start_row
from ..solve.engine import engine_for
from ..solve.scratch import pieces
from ..store import files, parquet, schema
from ..store.card import card
from ..store.folder import Folder
from ..store.library import Target
from ..store.manifest import (
    CARD,
    OPENINGS,
    PLIES,
    POSITIONS,
    File,
    Manifest,
    Start,
    columns_of,
    own_columns,
    scores_of,
)
from .journal import Journal
from .passes import Passes, Plies
from .rows import Rows, Tally, results_hash


def total_games(plies: Plies) -> int | None:
    counts = [row["games"] for row in plies]
    return sum(counts) if counts and None not in counts else None


class Build:
    """Leaves every file of a dataset but its manifest in `staged`."""

    def __init__(
        self, target: Target, lean: bool, work: Path, journal: Journal, workers: Workers
    ) -> None:
        self._target, self._lean, self._journal, self._workers = target, lean, journal, workers
        self._passes = Passes(engine_for(*target), work, journal, workers)
        self.staged = work / "dataset"
        (self.staged / POSITIONS).mkdir(parents=True, exist_ok=True)

    def run(self, others: Sequence[Folder], smaller: Sequence[Folder]) -> Manifest:
        """`others` are the tables that this one leads into, and `smaller` has part of it."""
        game = self._target.game
        plies: Plies = []
        if game.cycles:
            table = self._passes.with_cycles([*others, *smaller])
        else:
            table, plies = self._passes.without_cycles(not self._lean)
        games = total_games(plies)
        own = own_columns(game, self._lean)
        source = Rows(table, columns_of(self._lean, game.cycles, own), games is not None)
        written = self._write_positions(source, table.rows)
        small = [self._write_rows(PLIES, schema.PLIES, plies)] if plies else []
        if not game.endgame:
            openings = opening_rows(game, source.look_up)
            small.append(self._write_rows(OPENINGS, schema.OPENINGS, openings))
        totals = [sum(done["totals"][value] for done in written) for value in range(len(VALUES))]
        manifest = Manifest(
            variant=self._target.name,
            game=catalogue.family_of(game).name,
            rules=game.rules,
            rules_sha256=game.rules_sha256,
            notation=game.notation,
            symmetry=game.symmetry if table.engine.reduces else None,
            strength="endgame" if game.endgame else "strong",
            cycles=game.cycles,
            scores=scores_of(game),
            lean=self._lean,
            own_columns=own,
            key_encoding=game.key_version,
            start=None if game.endgame else Start(**start_row(game, source.look_up)),
            classes=len(table.rows),
            positions=sum(totals),
            positions_by_value=dict(zip(VALUES[::-1], totals[::-1], strict=True)),
            games=games,
            results_sha256=results_hash(game, (done["results"] for done in written)),
            needs={f.manifest.variant: f.manifest.results_sha256 or "" for f in others},
            files=[File(**done["file"]) for done in written] + small,
        )
        files.write_text(self.staged / CARD, card(manifest))
        return replace(manifest, files=[*manifest.files, self._entry(CARD, None)])

    def _write_positions(self, source: Rows, every: range) -> list[dict[str, Any]]:
        """Each file's entry in the journal."""
        ranges = pieces(every, parquet.FILE_ROWS)
        digits = max(5, len(str(len(ranges))))

        def write(number: int) -> tuple[str, dict[str, Any]]:
            path, rows = f"{POSITIONS}/part-{number:0{digits}}.parquet", ranges[number]
            step, target = f"write {'lean' if self._lean else 'full'} {path}", self.staged / path
            done = self._journal.get(step)
            if done and target.exists() and files.sha256(target) == done["file"]["sha256"]:
                return step, done
            tally = Tally()
            groups = (source.build(group, tally) for group in pieces(rows, parquet.GROUP_ROWS))
            first_key = parquet.write_positions(target, groups)
            return step, {
                "file": asdict(self._entry(path, len(rows), first_key)),
                "totals": tally.by_value.tolist(),
                "results": tally.results.hexdigest(),
            }

        written = []
        with progress.bar("Writing", len(every)) as advance:
            for step, done in self._workers.map(write, range(len(ranges))):
                written.append(done)
                files.sync(self.staged / done["file"]["path"])
                self._journal.record(step, done)
                advance(done["file"]["rows"])
        return written

    def _write_rows(
        self, path: str, columns: Sequence[schema.Column], rows: list[dict[str, Any]]
    ) -> File:
        parquet.write_rows(self.staged / path, columns, rows)
        return self._entry(path, len(rows))

    def _entry(self, path: str, rows: int | None, first_key: int | None = None) -> File:
        file = self.staged / path
        return File(path, rows, file.stat().st_size, files.sha256(file), first_key)

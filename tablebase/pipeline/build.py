"""Solving a variant and writing its files, in a work folder, one resumable step at a time."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import progress
from ..machine import Workers
from ..rules import catalogue
from ..rules.game import VALUES
from ..rules.results import opening_rows, start_row
from ..solve.discover import discover
from ..solve.engine import engine_for
from ..solve.flow import FLOW_COLUMNS, Flow
from ..solve.scratch import Scratch, Slice, pieces
from ..solve.sweep import MOVE_COLUMNS, result_of, sweep
from ..store import files, parquet, schema
from ..store.card import card
from ..store.library import Target
from ..store.manifest import CARD, OPENINGS, PLIES, POSITIONS, File, Manifest, Start
from .journal import Journal
from .rows import Rows


def total_games(plies: Sequence[dict[str, Any]]) -> int | None:
    counts = [row["games"] for row in plies]
    return sum(counts) if counts and None not in counts else None


class Build:
    """Leaves every file of a dataset but its manifest in `staged`."""

    def __init__(
        self, target: Target, lean: bool, work: Path, journal: Journal, workers: Workers
    ) -> None:
        self._target, self._lean, self._journal, self._workers = target, lean, journal, workers
        self._kind = "lean" if lean else "full"
        self._table = Scratch(engine_for(*target), work, [])
        self.staged = work / "dataset"
        (self.staged / POSITIONS).mkdir(parents=True, exist_ok=True)

    def run(self) -> Manifest:
        table, game = self._table, self._target.game
        plies = self._solve()
        games = total_games(plies)
        parts, totals = self._write_positions(Rows(table, self._lean, games is not None))
        small = [] if self._lean else [self._write_rows(PLIES, schema.PLIES, plies)]
        look_up = result_of(table)
        small.append(self._write_rows(OPENINGS, schema.OPENINGS, opening_rows(game, look_up)))
        manifest = Manifest(
            variant=self._target.name,
            game=catalogue.family_of(game).name,
            rules=game.rules,
            notation=game.notation,
            symmetry=game.symmetry if table.engine.reduces else None,
            strength="strong",
            lean=self._lean,
            key_encoding=game.key_version,
            start=Start(**start_row(game, look_up)),
            classes=len(table.rows),
            positions=sum(totals),
            positions_by_value=dict(zip(VALUES[::-1], totals[::-1], strict=True)),
            games=games,
            files=parts + small,
        )
        files.write_text(self.staged / CARD, card(manifest))
        return replace(manifest, files=[*manifest.files, self._entry(CARD, None)])

    def _solve(self) -> list[dict[str, Any]]:
        """Fill the scratch columns, and return the rows of `plies`."""
        table, workers, full = self._table, self._workers, not self._lean

        def find() -> list[Slice]:
            with progress.bar("Finding", None) as advance:
                discover(table, workers, advance)
            return table.slices

        def solve() -> None:
            with progress.bar("Solving", len(table.rows)) as advance:
                sweep(table, full, workers, advance)

        def count() -> list[dict[str, Any]]:
            with progress.bar("Counting", len(table.rows)) as advance:
                return Flow(table, workers).run(advance)

        table.slices = [Slice(*part) for part in self._step("find", ["key"], find)]
        self._step(f"solve {self._kind}", ["merit", *MOVE_COLUMNS * full], solve)
        return self._step("count", FLOW_COLUMNS, count) if full else []

    def _step(self, name: str, columns: Sequence[str], work: Callable[[], Any]) -> Any:
        def checksums() -> list[int]:
            return [self._table[column].checksum(self._workers) for column in columns]

        done = self._journal.get(name)
        if not done or done["checksums"] != checksums():
            done = {"outcome": work(), "checksums": checksums()}
            self._journal.record(name, done)
        return done["outcome"]

    def _write_positions(self, source: Rows) -> tuple[list[File], list[int]]:
        """The files, and the positions of each value."""
        ranges = pieces(self._table.rows, parquet.FILE_ROWS)
        digits = max(5, len(str(len(ranges))))

        def write(number: int) -> tuple[str, dict[str, Any]]:
            path, rows = f"{POSITIONS}/part-{number:0{digits}}.parquet", ranges[number]
            step, target = f"write {self._kind} {path}", self.staged / path
            done = self._journal.get(step)
            if done and target.exists() and files.sha256(target) == done["file"]["sha256"]:
                return step, done
            totals = np.zeros(len(VALUES), np.int64)
            groups = (source.build(group, totals) for group in pieces(rows, parquet.GROUP_ROWS))
            parquet.write_positions(target, groups)
            entry = self._entry(path, len(rows), int(self._table["key"].read(rows[:1])[0]))
            return step, {"file": asdict(entry), "totals": totals.tolist()}

        parts, totals = [], np.zeros(len(VALUES), np.int64)
        with progress.bar("Writing", len(self._table.rows)) as advance:
            for step, done in self._workers.map(write, range(len(ranges))):
                parts.append(File(**done["file"]))
                files.sync(self.staged / parts[-1].path)
                self._journal.record(step, done)
                totals += done["totals"]
                advance(done["file"]["rows"])
        return parts, totals.tolist()

    def _write_rows(
        self, path: str, columns: Sequence[schema.Column], rows: list[dict[str, Any]]
    ) -> File:
        parquet.write_rows(self.staged / path, columns, rows)
        return self._entry(path, len(rows))

    def _entry(self, path: str, rows: int | None, first_key: int | None = None) -> File:
        file = self.staged / path
        return File(path, rows, file.stat().st_size, files.sha256(file), first_key)

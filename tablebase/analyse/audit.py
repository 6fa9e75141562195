"""Every stored row against the rules.

The keys, values and depths are taken as stored, and each row is checked against its children.
Going from the start, that shows each row to be reachable and each child to be present; going from
the end, it proves every value and depth by induction. The other columns follow from these, so
they are worked out again and compared.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from .. import progress, words
from ..machine import Workers
from ..pipeline.build import total_games
from ..pipeline.rows import Rows
from ..rules.game import VALUES
from ..rules.results import opening_rows, start_row
from ..solve import merit
from ..solve.check import MissingChild, Unreachable, check_merits
from ..solve.engine import Array, engine_for
from ..solve.flow import Flow
from ..solve.index import PADDING
from ..solve.scratch import Scratch, Slice
from ..solve.sweep import result_of
from ..store import parquet, schema, stored
from ..store.folder import Folder
from ..store.manifest import MANIFEST, OPENINGS, PLIES, POSITIONS, File

_TOLERANCE = 1e-9  # the order of a sum of doubles is not part of the format


class Audit:
    def __init__(self, folder: Folder, work: Path, workers: Workers) -> None:
        self._folder, self._workers, self._game = folder, workers, folder.game()
        self._manifest = folder.manifest
        self._table = Scratch(engine_for(self._game, self._manifest.symmetric), work, [])
        files = self._manifest.files_of(POSITIONS)
        starts = accumulate((file.rows or 0 for file in files), initial=0)
        self._rows = {f: range(*ends) for f, ends in zip(files, pairwise(starts), strict=True)}

    def run(self) -> None:
        """Raises DamagedDatasetError."""
        manifest, table = self._manifest, self._table
        self._load()
        self._check_values()
        plies: list[dict[str, Any]] = []
        if not manifest.lean:
            with progress.bar("Counting", manifest.classes) as advance:
                plies = Flow(table, self._workers).run(advance)
        totals = self._compare_positions(Rows(table, manifest.lean, total_games(plies) is not None))
        if not manifest.lean:
            self._compare_rows(PLIES, schema.PLIES, plies)
        look_up = result_of(table)
        self._compare_rows(OPENINGS, schema.OPENINGS, opening_rows(self._game, look_up))
        claims = {
            "start": start_row(self._game, look_up),
            "positions": sum(totals),
            "positions_by_value": dict(zip(VALUES, totals, strict=True)),
            "games": total_games(plies),
        }
        stated = asdict(manifest)
        if wrong := [name for name, right in claims.items() if stated[name] != right]:
            raise self._folder.damaged(MANIFEST, f"is wrong about `{wrong[0]}`")

    def _load(self) -> None:
        table, classes = self._table, self._manifest.classes
        previous = -1
        with progress.bar("Reading", classes) as advance:
            loaded = self._workers.map(self._load_file, self._rows)
            for file, (first, last) in zip(self._rows, loaded, strict=True):
                if first <= previous or first != file.first_key:
                    raise self._folder.damaged(file.path, "has its keys out of order")
                previous = last
                advance(file.rows or 0)
        table["key"].write(classes, PADDING)
        keys, shift, start = table["key"].view(range(classes)), self._game.stage_shift, 0
        if keys[0] != self._game.start:
            raise self._fault(0, "does not begin with the start")
        while start < classes:
            stage = int(keys[start]) >> shift
            stop = int(keys.searchsorted((stage + 1 << shift) - 1, "right"))
            table.slices.append(Slice(stage, start, stop))
            start = stop

    def _load_file(self, file: File) -> tuple[int, int]:
        """Returns the first and the last key."""
        start, table = self._rows[file].start, self._table
        keys, values, depths = stored.results(self._folder, file)
        # A value or depth that no merit can express shows up in the comparison.
        table["merit"].write(start, merit.pack(values, depths))
        table["key"].write(start, keys)
        return int(keys[0]), int(keys[-1])

    def _check_values(self) -> None:
        try:
            with progress.bar("Checking", self._manifest.classes) as advance:
                row = check_merits(self._table, not self._manifest.lean, self._workers, advance)
        except Unreachable as stray:
            raise self._fault(stray.row, "has a row that no move leads to") from None
        except MissingChild as gap:
            board = self._game.text(gap.key)
            raise self._fault(gap.row, f"lacks the reachable position {board}") from None
        if row is not None:
            problem = f"has a value or depth at {self._board(row)} that the rules contradict"
            raise self._fault(row, problem)

    def _compare_positions(self, source: Rows) -> list[int]:
        """Returns the positions of each value."""
        columns = schema.positions(self._manifest.lean)
        names = [column.name for column in columns if column.name != "key"]

        def compare(file: File) -> Array:
            start, totals = self._rows[file].start, np.zeros(len(VALUES), np.int64)
            with stored.opened(self._folder, file.path, columns) as rows:
                for found in rows.iter_batches(
                    parquet.GROUP_ROWS, columns=names, use_threads=False
                ):
                    right = source.build(range(start, start + len(found)), totals)
                    for name in names:
                        self._compare_column(name, found[name], right[name], start)
                    start += len(found)
            return totals

        totals = np.zeros(len(VALUES), np.int64)
        with progress.bar("Comparing", self._manifest.classes) as advance:
            for file, part in zip(self._rows, self._workers.map(compare, self._rows), strict=True):
                totals += part
                advance(file.rows or 0)
        return list(map(int, totals))

    def _compare_column(self, name: str, found: pa.Array, right: pa.Array, start: int) -> None:
        if pa.types.is_dictionary(right.type):
            # Comparing indices is far quicker than spelling out both columns.
            indices = stored.recode(found, right.dictionary)
            same = indices.null_count == found.null_count and indices.equals(
                right.indices.cast(indices.type)
            )
        else:
            same = found.cast(right.type).equals(right)
        if not same:
            pairs = enumerate(zip(found.to_pylist(), right.to_pylist(), strict=True), start)
            for row, (held, due) in pairs:
                if not _same(held, due):
                    given = f"{words.echo(str(held))} at {self._board(row)}"
                    raise self._fault(row, f"has `{name}` {given}, where the rules give {due}")

    def _compare_rows(
        self, path: str, columns: Sequence[schema.Column], right: list[dict[str, Any]]
    ) -> None:
        if all(file.path != path for file in self._manifest.files):
            raise self._folder.damaged(MANIFEST, f"does not list {path}")
        with stored.opened(self._folder, path, columns) as source:
            found = source.read().to_pylist()
        if len(found) != len(right):
            raise self._folder.damaged(path, f"has {len(found)} rows, not {len(right)}")
        for number, (held, due) in enumerate(zip(found, right, strict=True), 1):
            if wrong := [name for name in held if not _same(held[name], due[name])]:
                raise self._folder.damaged(path, f"has a wrong `{wrong[0]}` in row {number}")

    def _board(self, row: int) -> str:
        return self._game.text(int(self._table["key"].read(range(row, row + 1))[0]))

    def _fault(self, row: int, problem: str) -> Exception:
        file = next(file for file, rows in self._rows.items() if row in rows)
        return self._folder.damaged(file.path, problem)


def _same(held: object, due: object) -> bool:
    if isinstance(held, float) and isinstance(due, float):
        return math.isclose(held, due, rel_tol=_TOLERANCE, abs_tol=1e-300)
    return held == due

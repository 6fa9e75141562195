"""Every stored row against the rules.

The keys, values and depths are taken as stored, and each row is checked against its children.
Going from the start, that shows each row to be reachable and each child to be present; going from
the end, it proves every value and depth by induction. That holds with cycles too, since depths
fall along best play and a draw has no lost child; so no cycle can agree on a score but 0. The other
columns follow from these, so they are worked out again and compared.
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
from ..game.outcome import VALUES
from ..machine import Workers
from ..pipeline.build import count_type, total_games
from ..pipeline.openings import opening_rows, start_row
from ..pipeline.rows import Rows, Tally, results_hash
from ..solve.engines import engine_for
from ..store import arrays, schema, stored
from ..store.dataset import StoredDataset
from ..store.manifest import MANIFEST, OPENINGS, PLIES, POSITIONS, File, own_columns, scores_of
from .results import CyclicTableCheck, TableCheck, fault

_TOLERANCE = 1e-9  # the order of a sum of doubles is not part of the format
_TINY = 1e-300


class RowCheck:
    def __init__(self, folder: StoredDataset, work: Path, workers: Workers) -> None:
        self._folder = folder
        self._workers = workers
        self._game = folder.game()
        self._manifest = folder.manifest
        self._engine = engine_for(self._game, self._manifest.symmetric)
        self._work = work
        files = self._manifest.files_of(POSITIONS)
        starts = accumulate((file.rows or 0 for file in files), initial=0)
        self._rows = {f: range(*ends) for f, ends in zip(files, pairwise(starts), strict=True)}

    def run(self) -> None:
        """Raises DamagedDatasetError."""
        manifest, game = self._manifest, self._game
        cycles = game.index is not None
        is_endgame = game.endgame is not None
        kind = (cycles, is_endgame, own_columns(game, manifest.lean), scores_of(game))
        if (manifest.cycles, manifest.start is None, manifest.own_columns, manifest.scores) != kind:
            raise self._folder.damaged(MANIFEST, "is wrong about the kind of table")
        if manifest.has_dtz and not game.clock:
            raise self._folder.damaged(MANIFEST, "is wrong about `has_dtz`")
        if manifest.has_halves != game.has_halves:
            raise self._folder.damaged(MANIFEST, "is wrong about `has_halves`")
        check_type = CyclicTableCheck if game.index else TableCheck
        check = check_type(self._folder, self._rows, self._workers)
        self._table, plies = check.run(self._engine, self._work)
        if manifest.count_type not in (schema.COUNT, count_type(plies)):
            raise self._folder.damaged(MANIFEST, "is wrong about `count_type`")
        source = Rows(self._table, manifest.columns, total_games(plies) is not None)
        tallies = self._compare_positions(source)
        if plies:
            self._compare_rows(PLIES, manifest.ply_columns, plies)
        if not game.endgame:
            openings = opening_rows(game, source.look_up)
            self._compare_rows(OPENINGS, manifest.opening_columns, openings)
        totals = np.sum([tally.by_value for tally in tallies], axis=0).tolist()
        claims = {
            "start": None if game.endgame else start_row(game, source.look_up),
            "positions": sum(totals),
            "positions_by_value": dict(zip(VALUES, totals, strict=True)),
            "games": total_games(plies),
            "results_sha256": results_hash(game, (tally.results.hexdigest() for tally in tallies)),
        }
        stated = asdict(manifest)
        if wrong := [name for name, right in claims.items() if stated[name] != right]:
            raise self._folder.damaged(MANIFEST, f"is wrong about `{wrong[0]}`")

    def _compare_positions(self, source: Rows) -> list[Tally]:
        columns = self._manifest.columns
        names = [column.name for column in columns if column.name != "key"]

        def compare(file: File) -> Tally:
            tally = Tally()
            with stored.opened(self._folder, file.path, columns) as parts:
                groups = stored.row_groups(parts, self._rows[file].start)
                due = source.batches(list(groups.values()), tally)
                for number, right in zip(groups, due, strict=True):
                    found = parts.read_row_group(number, names, use_threads=False)
                    for name in names:
                        held = _whole(found[name])
                        self._compare_column(name, held, right[name], groups[number].start)
            return tally

        tallies = []
        with progress.bar("Comparing", self._manifest.classes) as advance:
            for file, tally in zip(self._rows, self._workers.map(compare, self._rows), strict=True):
                tallies.append(tally)
                advance(file.rows or 0)
        return tallies

    def _compare_column(self, name: str, found: pa.Array, right: pa.Array, start: int) -> None:
        if pa.types.is_dictionary(right.type):
            # Comparing indices is far quicker than spelling out both columns.
            indices = stored.recode(found, right.dictionary)
            same = indices.null_count == found.null_count and indices.equals(
                right.indices.cast(indices.type)
            )
        elif right.type == pa.float64() and not (found.null_count or right.null_count):
            ours, theirs = (arrays.to_numpy(own, np.float64) for own in (found, right))
            same = np.allclose(ours, theirs, _TOLERANCE, _TINY)
        else:
            same = found.cast(right.type).equals(right)
        if not same:
            pairs = enumerate(zip(found.to_pylist(), right.to_pylist(), strict=True), start)
            for row, (held, due) in pairs:
                if not _same(held, due):
                    given = f"{words.echo(str(held))} at {self._board(row)}"
                    problem = f"has `{name}` {given}, where the rules give {due}"
                    raise fault(self._folder, self._rows, row, problem)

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
        (found,) = self._table.read([range(row, row + 1)], False)
        return self._game.notation.board(int(found["key"][0]))


def _whole(column: pa.ChunkedArray) -> pa.Array:
    """With no copy, in the usual case of one chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _same(held: object, due: object) -> bool:
    if isinstance(held, float) and isinstance(due, float):
        return math.isclose(held, due, rel_tol=_TOLERANCE, abs_tol=_TINY)
    return held == due

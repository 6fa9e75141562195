"""Loading a dataset's keys and results into a solver's table, and checking that none is amiss."""

import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .. import progress
from ..machine import Workers
from ..pipeline.borrowing import borrow
from ..pipeline.passes import Plies
from ..solve import packing
from ..solve.acyclic.btree import PADDING
from ..solve.acyclic.check import MissingChild, Unreachable, check_values
from ..solve.acyclic.table import AcyclicTable
from ..solve.budget import pieces
from ..solve.count.by_ply import count_paths
from ..solve.cyclic.reachable import reach
from ..solve.cyclic.table import TASK_INDICES, CyclicTable
from ..solve.engine import Engine
from ..solve.solved import Layer, Solved
from ..solve.work.journal import Journal
from ..store import stored
from ..store.dataset import StoredDataset
from ..store.manifest import MANIFEST, File


def fault(folder: StoredDataset, files: Mapping[File, range], row: int, problem: str) -> Exception:
    file = next(file for file, rows in files.items() if row in rows)
    return folder.damaged(file.path, problem)


@dataclass
class TableCheck:
    """For a game without cycles."""

    folder: StoredDataset
    rows: Mapping[File, range]
    workers: Workers

    def run(self, engine: Engine, work: Path) -> tuple[Solved, Plies]:
        table = AcyclicTable(engine, work, [])
        manifest = self.folder.manifest
        self._load(table)
        self._check_values(table)
        self.workers.forget()
        if manifest.lean:
            return table, []
        with progress.bar("Counting", manifest.classes) as advance:
            return table, count_paths(table, Journal(), self.workers, advance)

    def _load(self, table: AcyclicTable) -> None:
        game, classes = table.engine.game, self.folder.manifest.classes
        previous = -1
        with progress.bar("Reading", classes) as advance:
            loaded = stored.scan(self.folder, partial(self._load_file, table), self.workers)
            listed = stored.first_keys(self.folder).tolist()
            for file, due, (first, last) in zip(self.rows, listed, loaded, strict=True):
                if first <= previous or first != due:
                    raise self.folder.damaged(file.path, "has its keys out of order")
                previous = last
                advance(file.rows or 0)
        table["key"].write(classes, PADDING)
        key_at = table["key"].at
        shift = game.codec.stage_shift
        start = 0
        if key_at(0) != game.start:
            raise self._fault(0, "does not begin with the start")
        while start < classes:
            stage = key_at(start) >> shift
            stop = bisect.bisect_left(range(classes), (stage + 1) << shift, start, key=key_at)
            table.layers.append(Layer(stage, start, stop))
            start = stop

    def _load_file(self, table: AcyclicTable, results: stored.Results) -> tuple[int, int]:
        """Returns the first and the last key."""
        file, keys, scores, depths, _ = results
        # A value or depth that no packed value can express shows up in the comparison.
        table["claimed"].write(self.rows[file].start, table.engine.packing.pack(scores, depths))
        table["key"].write(self.rows[file].start, keys)
        return int(keys[0]), int(keys[-1])

    def _check_values(self, table: AcyclicTable) -> None:
        game, manifest = table.engine.game, self.folder.manifest
        try:
            with progress.bar("Checking", manifest.classes) as advance:
                row = check_values(table, not manifest.lean, self.workers, advance)
        except Unreachable as stray:
            raise self._fault(stray.row, "has a row that no move leads to") from None
        except MissingChild as gap:
            raise self._fault(
                gap.row, f"lacks the reachable position {game.notation.board(gap.key)}"
            ) from None
        if row is not None:
            board = game.notation.board(table["key"].at(row))
            raise self._fault(row, f"has a value or depth at {board} that the rules contradict")

    def _fault(self, row: int, problem: str) -> Exception:
        return fault(self.folder, self.rows, row, problem)


class CyclicTableCheck(TableCheck):
    """The rules say which rows there must be. Their results are checked as they are read back."""

    def run(self, engine: Engine, work: Path) -> tuple[Solved, Plies]:
        game = engine.game
        manifest = self.folder.manifest
        table = CyclicTable(engine, work, manifest.has_dtz)
        borrow(table, self.folder.sources(), self.workers)
        if not game.endgame:
            with progress.bar("Finding", manifest.classes) as advance:
                reach(table, self.workers, advance)
        self.workers.run(partial(self._mark, table), pieces(table.indexer.own, TASK_INDICES))
        table.number_rows(self.workers)
        with progress.bar("Reading", manifest.classes) as advance:
            for count in stored.scan(self.folder, partial(self._fill, table), self.workers):
                advance(count)
        if len(table.rows) > manifest.classes:
            indices, _ = table.indices(table.rows[manifest.classes :][:1])
            board = game.notation.board(int(table.indexer.keys(indices)[0]))
            raise self.folder.damaged(MANIFEST, f"lists no row for the position {board}")
        table.checking = True
        return table, []

    def _mark(self, table: CyclicTable, indices: range) -> None:
        values = np.full(len(indices), packing.ABSENT, np.int16)
        values[table.members(indices)[0] - indices.start] = 0
        table.packed.write(indices.start, values)

    def _fill(self, table: CyclicTable, results: stored.Results) -> int:
        file, keys, scores, depths, dtz = results
        rows = table.rows[self.rows[file].start : self.rows[file].stop]
        indices = table.indices(rows)[0] if rows else np.empty(0, np.int64)
        due = table.indexer.keys(indices)
        differing = np.flatnonzero(keys[: len(due)] != due)
        if len(differing) and keys[differing[0]] > due[differing[0]]:
            board = table.engine.game.notation.board(int(due[differing[0]]))
            raise self.folder.damaged(file.path, f"lacks the position {board}")
        is_listed = self.folder.stored_keys(keys[:1])[0] == file.first_key
        if len(differing) or len(due) < len(keys) or not is_listed:
            raise self.folder.damaged(file.path, "has a row that is no position of this table")
        values, timed = (
            table.engine.packing.pack(scores, own).clip(-packing.MATE)
            for own in (depths, depths if dtz is None else dtz)
        )
        table.enter(indices, values, timed)
        return len(keys)

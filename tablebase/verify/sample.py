"""Random rows against their children, for a table that is too large to check whole.

This runs the rules as plain Python, one position at a time, and shares nothing with any solver.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np

from .. import progress
from ..game.clock import CURSED, SURE, category_name, dtz_of_move
from ..game.notation import PositionError
from ..game.position import Position
from ..game.value import Entry, Value
from ..machine import Workers
from ..store import schema, stored
from ..store.dataset import StoredDataset
from ..store.manifest import POSITIONS, File
from ..store.reader import Reader


def columns_checked(folder: StoredDataset) -> list[str]:
    timed = [column.name for column in schema.CLOCK] if folder.manifest.has_dtz else []
    return ["slice", "value", "depth", "score", "weight", *timed]


def check_sample(folder: StoredDataset, size: int, workers: Workers) -> int:
    """For files whose checksums match. Returns how many rows it checked, which differ each time."""
    folder.sources()  # which raises if one is missing
    size = min(size, folder.manifest.classes)
    rows = np.sort(random.sample(range(folder.manifest.classes), size))
    files = folder.manifest.files_of(POSITIONS)
    starts = list(accumulate((file.rows or 0 for file in files), initial=0))
    by_file = zip(files, starts, np.split(rows, rows.searchsorted(starts[1:-1])), strict=False)
    tasks = [(file, (own - start).tolist()) for file, start, own in by_file if len(own)]
    this_thread = threading.local()

    def check(task: tuple[File, list[int]]) -> int:
        if not hasattr(this_thread, "reader"):
            this_thread.reader = Reader(folder, checked=True)
        return _FileCheck(this_thread.reader, task[0]).run(task[1])

    with progress.bar("Checking", size) as advance:
        for count in workers.map(check, tasks):
            advance(count)
    return size


class _FileCheck:
    def __init__(self, reader: Reader, file: File) -> None:
        self._folder = reader.folder
        self._file = file
        self._reader = reader
        self._game = self._reader.game

    def run(self, rows: list[int]) -> int:
        for held in self._read(rows):
            position = self._position(held["key"])
            for name, due in self._by_the_rules(position).items():
                if held[name] != due:
                    problem = f"has a `{name}` at {position.board} that the rules contradict"
                    raise self._folder.damaged(self._file.path, problem)
        return len(rows)

    def _read(self, rows: list[int]) -> Iterator[dict[str, Any]]:
        names = ["key", *columns_checked(self._folder)]
        with stored.opened(self._folder, self._file.path, self._folder.manifest.columns) as source:
            for number, group in stored.row_groups(source).items():
                if own := [row - group.start for row in rows if row in group]:
                    table = source.read_row_group(number, names, use_threads=False)
                    for row in own:
                        yield from table.slice(row, 1).to_pylist()

    def _position(self, stored_key: int | None) -> Position:
        game = self._game
        # A key that the rules never made may trip them up.
        with suppress(PositionError, LookupError, ValueError, TypeError):
            (key,) = self._folder.game_keys(np.array([stored_key], np.int64)).tolist()
            position = Position(game, key, game.codec.turn_of(key))
            least = position.canonical().key
            is_legal = Position.parse(game, position.board).canonical().key == least
            if is_legal and (key == least or not self._folder.manifest.symmetric):
                return position
        raise self._folder.damaged(self._file.path, "has a row that is no position of this table")

    def _by_the_rules(self, position: Position) -> dict[str, Any]:
        game, key = self._game, position.key
        entries = [(child, self._reader.entry(child)) for child in position.moves().values()]
        gets = [entry.value.of_move(position, child) for child, entry in entries]
        value = min(gets, key=Value.preference) if gets else Value.by_rules(position)
        columns = {
            "slice": game.codec.slice_name(key >> game.codec.stage_shift),
            **value.columns(game),
            "weight": game.codec.symmetry.weight(key) if self._folder.manifest.symmetric else 1,
        }
        if game.clock and self._folder.manifest.has_dtz:
            columns |= _clock_columns(value.low, entries, game.clock.plies)
        return columns


def _clock_columns(sign: int, entries: list[tuple[Position, Entry]], limit: int) -> dict[str, Any]:
    if not sign:
        return {"value50": "draw", "dtz": None}
    lengths = [
        dtz_of_move(entry.value.depth or 0, entry.dtz, child.clock == 0, limit)
        for child, entry in entries
        if entry.value.low == -sign
    ]
    dtz = min(lengths) if sign > 0 else max(lengths, default=0)
    return {"value50": category_name(sign * (SURE if dtz <= limit else CURSED)), "dtz": dtz}

"""Endgame tables in memory, for a search to stop at."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from .. import progress
from ..game.index import CyclicGame
from ..game.kernel import kernel
from ..jit.pointers import WORD, address_of, small_numbers, words
from ..machine import Workers
from ..solve.work.column import Array
from ..store import scan
from ..store.dataset import StoredDataset
from ..store.manifest import POSITIONS, File

ABSENT = -128

# A directory is its length, and then these for each stage. Keys with no gaps are not kept.
_ROWS, _FIRST, _SCORES, _KEYS = range(4)
_FIELDS = 4


@kernel
def entry_of(directory: int, stage: int) -> int:
    """The address of a stage's entry, or 0 if no table has it."""
    entry = directory + WORD * (1 + _FIELDS * stage)
    return entry if stage < words(directory)[0] and words(entry)[_ROWS] else 0


@kernel
def look_up(entry: int, key: int) -> int:
    fields = words(entry)
    row, rows = key - fields[_FIRST], fields[_ROWS]
    if fields[_KEYS]:
        keys, row = words(fields[_KEYS]), 0
        while rows > 1:
            half = rows >> 1
            row, rows = row + half * (keys[row + half] <= key), rows - half
        row = row if keys[row] == key else -1
    return small_numbers(fields[_SCORES])[row] if 0 <= row < fields[_ROWS] else ABSENT


def memory_for(folder: StoredDataset) -> int:
    game, rows = cast(CyclicGame, folder.game()), folder.manifest.classes
    gapless = all(game.extent(stage)[0] == 1 for stage in game.stages)
    return rows if gapless and rows == sum(map(game.ranks, game.stages)) else rows * (1 + WORD)


class _Stage:
    def __init__(self, first: int, most: int) -> None:
        self.first, self.rows = first, 0
        self.scores = np.empty(most, np.int8)
        self.keys: Array | None = None

    def extend(self, keys: Array, scores: Array) -> None:
        rows = slice(self.rows, self.rows + len(keys))
        if self.keys is None and keys[-1] != self.first + rows.stop - 1:
            self.keys = np.empty(len(self.scores), np.int64)
            self.keys[: self.rows] = np.arange(self.first, self.first + self.rows)
        if self.keys is not None:
            self.keys[rows] = keys
        self.scores[rows], self.rows = scores, rows.stop


class EndgameTables:
    def __init__(self, folders: Sequence[StoredDataset] = (), threads: int | None = None) -> None:
        """No two of the tables have a stage in common."""
        self.folders, self.bytes = folders, sum(map(memory_for, folders))
        self._stages: dict[int, _Stage] = {}
        total = sum(folder.manifest.classes for folder in folders)
        with Workers(threads) as workers, progress.bar("Reading", total) as advance:
            for folder in folders:
                for count in self._read(folder, workers):
                    advance(count)
        length = max(self._stages, default=-1) + 1
        self._directory = np.zeros(1 + _FIELDS * length, np.int64)
        self._directory[0], entries = length, self._directory[1:].reshape(-1, _FIELDS)
        for number, stage in self._stages.items():
            keys = 0 if stage.keys is None else address_of(stage.keys)
            entries[number] = stage.rows, stage.first, address_of(stage.scores), keys
        self.address = address_of(self._directory)

    def _read(self, folder: StoredDataset, workers: Workers) -> Iterator[int]:
        game, manifest = cast(CyclicGame, folder.game()), folder.manifest

        def read(file: File) -> tuple[Array, Array, Array]:
            keys, scores, _ = scan.results(folder, file)
            return keys, scores, np.flatnonzero(np.diff(keys >> game.stage_shift)) + 1

        folder.check(manifest.files_of(POSITIONS), threads=workers.threads)
        for keys, scores, cuts in workers.map(read, manifest.files_of(POSITIONS)):
            for start, stop in pairwise([0, *cuts, len(keys)]):
                first = int(keys[start])
                if (number := first >> game.stage_shift) not in game.stages:
                    raise folder.damaged(POSITIONS, "has a position of another table")
                if number not in self._stages:
                    self._stages[number] = _Stage(first, min(game.ranks(number), manifest.classes))
                self._stages[number].extend(keys[start:stop], scores[start:stop])
            yield len(keys)

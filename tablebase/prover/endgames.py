"""Endgame tables in memory, for a search to stop at."""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from .. import progress
from ..array_types import Array, Integers, Keys
from ..game.kernel import kernel
from ..jit.pointers import WORD, address_of, int8_at, int64_at, pointer_to_struct, struct
from ..machine import Workers
from ..store import stored
from ..store.dataset import StoredDataset
from ..store.manifest import POSITIONS

NOT_FOUND = -128


@struct
class _Entry(ctypes.Structure):
    """A directory is its length, and then one of these for each stage."""

    rows: int
    first_key: int
    scores: int
    keys: int
    """0 if they have no gaps, and so are not kept."""


_entry_at = pointer_to_struct(_Entry)
_FIELDS = ctypes.sizeof(_Entry) // WORD


@kernel
def entry_of(directory: int, stage: int) -> int:
    """The address of a stage's entry, or 0 if no table has it."""
    entry = directory + WORD * (1 + _FIELDS * stage)
    return entry if stage < int64_at(directory)[0] and _entry_at(entry).rows else 0


@kernel
def look_up(entry: int, key: int) -> int:
    stage = _entry_at(entry)
    row = key - stage.first_key
    rows = stage.rows
    if stage.keys:
        keys, row = int64_at(stage.keys), 0
        while rows > 1:
            half = rows >> 1
            row = row + half * (keys[row + half] <= key)
            rows = rows - half
        row = row if keys[row] == key else -1
    return int8_at(stage.scores)[row] if 0 <= row < stage.rows else NOT_FOUND


def memory_for(folder: StoredDataset) -> int:
    index = folder.index()
    rows = folder.manifest.classes
    gapless = all(index.extent(stage)[0] == 1 for stage in index.stages)
    return rows if gapless and rows == sum(map(index.ranks, index.stages)) else rows * (1 + WORD)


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
    def __init__(
        self,
        folders: Sequence[StoredDataset] = (),
        threads: int | None = None,
        *,
        obeys_clock: bool = False,
    ) -> None:
        """No two of the tables have a stage in common.

        With `obeys_clock` a cursed win is a draw, and a table that cannot tell is left out.
        """
        folders = [folder for folder in folders if folder.manifest.has_dtz or not obeys_clock]
        self.folders = folders
        self._obeys_clock = obeys_clock
        self.bytes = sum(map(memory_for, folders))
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
        index = folder.index()
        shift = folder.game().codec.stage_shift
        clock = folder.game().clock
        manifest = folder.manifest

        def cut(results: stored.Results) -> tuple[Keys, Array, Integers]:
            _, keys, scores, _, dtz = results
            if self._obeys_clock and clock and dtz is not None:
                scores = np.where(dtz > clock.plies, 0, scores)
            return keys, scores, np.flatnonzero(np.diff(keys >> shift)) + 1

        for keys, scores, cuts in stored.scan(folder, cut, workers):
            for start, stop in pairwise([0, *cuts, len(keys)]):
                first = int(keys[start])
                if (number := first >> shift) not in index.stages:
                    raise folder.damaged(POSITIONS, "has a position of another table")
                if number not in self._stages:
                    self._stages[number] = _Stage(first, min(index.ranks(number), manifest.classes))
                self._stages[number].extend(keys[start:stop], scores[start:stop])
            yield len(keys)

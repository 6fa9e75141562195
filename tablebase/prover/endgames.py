"""Endgame tables for a search to stop at: two bits for each index, or a byte with scores.

Each is unpacked into a temporary file and mapped. A code of 0 stands for no row.
"""

import ctypes
import os
import tempfile
from collections.abc import Iterator, Sequence

import numpy as np

from .. import progress
from ..array_types import Array, Bytes, Integers
from ..errors import InputError
from ..game.interface import Game
from ..game.kernel import kernel
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, call, int8_at, int64_at, pointer_to_struct, struct
from ..machine import Workers
from ..solve.cyclic.kernel_indexer import KernelIndexer
from ..solve.kernel_engine import kernel_engine_for
from ..store import stored
from ..store.dataset import StoredDataset
from ..store.manifest import POSITIONS

NOT_FOUND = -128


@struct
class _Entry(ctypes.Structure):
    """A directory is its length, and then one of these for each stage."""

    index_of: int
    """The address of a function of a key and `blocks`."""
    blocks: int
    first: int
    """The table's first index."""
    indices: int
    bits: int
    codes: int


_entry_at = pointer_to_struct(_Entry)
_FIELDS = ctypes.sizeof(_Entry) // WORD


@kernel
def entry_of(directory: int, stage: int) -> int:
    """The address of a stage's entry, or 0 if no table has it."""
    entry = directory + WORD * (1 + _FIELDS * stage)
    return entry if stage < int64_at(directory)[0] and _entry_at(entry).indices else 0


@kernel
def look_up(entry: int, key: int) -> int:
    stage = _entry_at(entry)
    index = call(stage.index_of, (key, stage.blocks)) - stage.first
    if not 0 <= index < stage.indices:
        return NOT_FOUND
    place = index * stage.bits
    code = (int8_at(stage.codes)[place >> 3] >> (place & 7)) & ((1 << stage.bits) - 1)
    return code - (1 << (stage.bits - 1)) if code else NOT_FOUND


@Compiled
def _enter(offsets: Integers, scores: Array, bits: int, codes: Bytes) -> None:
    for i in range(len(offsets)):
        place = offsets[i] * bits
        codes[place >> 3] |= (scores[i] + (1 << (bits - 1))) << (place & 7)


def _bits_for(game: Game) -> int:
    return 2 if game.max_score is None else 8


def memory_for(folder: StoredDataset) -> int:
    game, index = folder.game(), folder.index()
    indices = sum(index.estimate_indices(s, game.codec.symmetry_order) for s in index.stages)
    return indices * _bits_for(game) // 8


def _mapped(length: int) -> Bytes:
    """Zeros in a file that goes when the array does."""
    try:
        with tempfile.TemporaryFile() as file:
            if hasattr(os, "posix_fallocate"):  # a mapped page on a full disk kills the process
                os.posix_fallocate(file.fileno(), 0, length)
            return np.asarray(np.memmap(file, np.uint8, "r+", shape=length))
    except OSError as error:
        raise InputError(
            f"cannot unpack an endgame table in {tempfile.gettempdir()}: "
            f"{error.strerror or error}. Set TMPDIR to a folder with room."
        ) from None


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
        self.bytes = 0
        self._entries: dict[int, tuple[int, ...]] = {}
        self._pointed_at: list[object] = []
        total = sum(folder.manifest.classes for folder in folders)
        with Workers(threads) as workers, progress.bar("Reading", total) as advance:
            for folder in folders:
                for count in self._read(folder, workers):
                    advance(count)
        length = max(self._entries, default=-1) + 1
        self._directory = np.zeros(1 + _FIELDS * length, np.int64)
        self._directory[0], entries = length, self._directory[1:].reshape(-1, _FIELDS)
        for stage, entry in self._entries.items():
            entries[stage] = entry
        self.address = address_of(self._directory)

    def _read(self, folder: StoredDataset, workers: Workers) -> Iterator[int]:
        game = folder.game()
        indexer, bits = KernelIndexer(kernel_engine_for(game, True)), _bits_for(game)
        own = indexer.own
        codes = _mapped(len(own) * bits // 8 + 1)
        self.bytes += len(codes)
        for stage in indexer.index.stages:
            index_of, blocks = indexer.locator(stage)
            self._pointed_at += index_of, blocks, codes
            place = own.start, len(own), bits, address_of(codes)
            self._entries[stage] = index_of.address(), address_of(blocks), *place

        def locate(results: stored.Results) -> tuple[Integers, Array]:
            _, keys, scores, _, dtz = results
            if self._obeys_clock and game.clock and dtz is not None:
                scores = np.where(dtz > game.clock.plies, 0, scores)
            stages = keys >> game.codec.stage_shift
            if indexer.index.stages.issuperset(stages[np.diff(stages, prepend=-1) != 0].tolist()):
                offsets = indexer.locate(keys) - own.start
                if offsets.min(initial=0) >= 0 and offsets.max(initial=0) < len(own):
                    return offsets, scores.astype(np.int8)
            raise folder.damaged(POSITIONS, "has a position of another table")

        # Two rows may share a byte, so one thread enters them all.
        for offsets, scores in stored.scan(folder, locate, workers):
            _enter(offsets, scores, bits, codes)
            yield len(offsets)

"""The words of some consecutive indices of a pass, which one process holds."""

import itertools
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...array_types import Array, Integers
from ...machine import Workers
from ..budget import pieces
from ..work.column import Checksum, Column
from .mail import Bundle, Outbox
from .propagation import Opener, Propagation
from .words import CHUNK, NO_CLASS, UNOPENED, collect, pass_on, read_letters, write_letters

_BATCH_CHUNKS = 1024
_STORED_INDICES = 1 << 20
_INDICES_PER_LETTER = 16  # so that waiting letters take at most a byte for each index
_INDICES_PER_SENT = 4  # so that a round's letters take about two bytes of disk for each index
_MAX_FAN_OUT = 128


class Division(NamedTuple):
    """How a pass is cut into blocks."""

    propagation: Propagation
    prefix: Path
    """Of the files of this attempt."""
    blocks: Sequence[range]
    """As offsets in the pass. Each begins at a multiple of `piece`."""
    piece: int
    """So many indices are opened together. Until then, the first one's word is UNOPENED."""
    is_spilled: bool
    """The words are in files, and in memory only while their block is at work."""
    window: int | None

    def path(self, name: str) -> Path:
        return self.prefix.with_name(f"{self.prefix.name}-{name}.tmp")


class Opened(NamedTuple):
    indices: int
    """In all, so far."""
    has_open_moves: bool


class Settled(NamedTuple):
    classes: int
    next_level: int
    mail: dict[int, list[Bundle]]


class Block:
    def __init__(self, division: Division, number: int, level: int, saved: Column | None) -> None:
        """No class above `level` is left to settle. `saved` holds the words of the whole pass."""
        self._division = division
        self._number = number
        self._propagation = division.propagation
        self._offsets = offsets = division.blocks[number]
        self._indices = self._propagation.indices[offsets.start : offsets.stop]
        self._opener: Opener | None = None
        self._mailings = itertools.count()
        self._chunks = -(-len(offsets) // CHUNK)
        self._file = Column(division.path(f"words-{number}"), np.int32)
        length = self._chunks * (CHUNK + 1)
        self._take_up(
            self._file.zeros(length) if division.is_spilled else np.zeros(length, np.int32)
        )
        self._words[len(offsets) :] = NO_CLASS
        self._due[:] = level
        if saved:
            saved.read(offsets, self._words)
        else:
            self._words[:: division.piece] = UNOPENED

    def _take_up(self, space: Array) -> None:
        self._words, self._due = np.split(space, [self._chunks * CHUNK])

    def wake(self) -> None:
        if self._division.is_spilled:
            self._take_up(self._file.view(range(self._chunks * (CHUNK + 1))))

    def rest(self) -> None:
        """A spilled block lets go of its memory and of its open files."""
        if self._division.is_spilled:
            self._opener = None
            self._take_up(np.empty(0, np.int32))

    def open(self, workers: Workers, most: int) -> Opened:
        """Give about `most` more indices their first words."""
        piece = self._division.piece
        firsts = np.flatnonzero(self._words[::piece] == UNOPENED) * piece
        count = max(most // piece, 1)
        tasks = [self._indices[first : first + piece] for first in firsts[:count].tolist()]
        opener = self._opener or self._propagation.opener(self._division.window)
        found = list(workers.map(lambda indices: opener(indices, self._own(indices)), tasks))
        self._opener = opener if len(firsts) > count else None
        left = np.minimum(len(self._indices) - firsts[count:], piece).sum()
        return Opened(len(self._indices) - int(left), any(found))

    def receive(self, workers: Workers, mail: Sequence[Bundle]) -> None:
        touched = np.zeros(len(self._due), np.bool_)

        def read(bundle: Bundle) -> None:
            read_letters(bundle.read(), self._offsets.start, bundle.level, self._words, touched)

        workers.run(read, mail)
        self._due[touched] = np.maximum(self._due[touched], mail[0].level - 1)

    def settle(self, workers: Workers, level: int) -> Settled:
        """Pass on this level's results, until enough letters are waiting to be read."""
        division = self._division
        path = division.path(f"mail-{self._number}-{next(self._mailings)}")
        most = len(self._indices) // (_INDICES_PER_LETTER * workers.threads)
        outbox = Outbox(path, level, division.blocks, max(most, 1))
        touched = np.zeros(len(self._due), np.bool_)
        chunks = np.flatnonzero(self._due == level)
        length = _BATCH_CHUNKS
        if len(division.blocks) > 1:  # no task may overshoot the limit on letters by much
            fan_out = min(self._propagation.table.engine.game.max_moves, _MAX_FAN_OUT)
            length = min(length, self._chunks // (max(fan_out, 1) * workers.threads) + 1)
        tasks = (chunks[at : at + length] for at in range(0, len(chunks), length))
        classes = sum(workers.map(partial(self._settle, level, touched, outbox), tasks))
        self._due[touched] = np.maximum(self._due[touched], level - 1)
        return Settled(classes, int(self._due.max()), outbox.close())

    def _settle(self, level: int, touched: Array, outbox: Outbox, chunks: Integers) -> int:
        if outbox.added > len(self._indices) // _INDICES_PER_SENT:
            return 0  # these chunks stay due
        first = self._indices.start
        whole = self._propagation.indices
        spans = (whole.start, len(whole)), (first, len(self._indices))
        at = np.empty(len(chunks) * CHUNK, np.int64)
        is_lost = np.empty(len(at), np.bool_)
        count = collect(self._words, chunks, level, self._due, at, is_lost)
        for targets in self._propagation.targets(at[:count] + first, is_lost[:count]):
            pass_on(targets, first, level, self._words, touched)
            if len(self._division.blocks) > 1:
                letters = np.empty(targets.ends[-1] + 1, np.int64)
                outbox.add(letters[: write_letters(targets, *spans, letters)].copy())
        return count

    def save(self, workers: Workers, file: Column) -> Checksum:
        checksum = file.put(self._offsets.start, self._own(self._indices))
        with file.editing() as opened:
            os.fsync(opened.fileno())
        return checksum

    def store(self, workers: Workers) -> None:
        tasks = pieces(self._indices, _STORED_INDICES)
        workers.run(lambda indices: self._propagation.store(indices, self._own(indices)), tasks)

    def _own(self, indices: range) -> Array:
        first = self._indices.start
        return self._words[indices.start - first : indices.stop - first]

"""The table of a game with cycles while it is solved: columns with an entry for every place."""

import threading
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..machine import Workers
from .column import Column, release
from .engine import Array, Block, Engine
from .merit import ABSENT, ENDINGS
from .plan import pieces
from .scratch import Slice
from .space import space_for
from .sweep import rate

TASK_PLACES = 1 << 16


class Dense:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine, self.space, self.folder = engine, space_for(engine), folder
        self.merit, self.ply = (Column(folder / name, np.int16) for name in ("merit", "ply"))
        self.slices: list[Slice] = []
        self.checking = False
        """`read` then gives the merit that follows from the children, not the stored one."""
        self._numbering = np.empty((3, 0), np.int64)
        """The first row of each span of places, and where the span starts and stops."""
        self._stored: Array | None = None
        self._stage, self._lock = -1, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        rows = {"slices": self.slices, "_numbering": self._numbering}
        return Dense, (self.engine, self.folder), rows

    def clear(self, stages: Iterable[int]) -> None:
        """Ready some stages for `borrow`."""
        self.merit.blank(self.space.own.stop)
        self.merit.write(0, ENDINGS)
        for stage in stages:
            for places in pieces(self.space.stages[stage], 1 << 22):
                self.merit.write(places.start, np.full(len(places), ABSENT, np.int16))

    def borrow(self, stages: Iterable[int], keys: Array, merits: Array) -> None:
        """Take these stages from some rows of another table."""
        shift, view = self.engine.game.stage_shift, self.merit.view(range(self.space.own.stop))
        for stage in stages:
            rows = slice(*keys.searchsorted([stage << shift, stage + 1 << shift]))
            places, room = self.space.locate(keys[rows]), self.space.stages[stage]
            view[places.clip(room.start, room.stop - 1)] = merits[rows]

    def members(self, places: range) -> tuple[Array, Array]:
        """The places that are rows of the table, and their keys."""
        if self.engine.game.endgame:
            return self.space.legal_classes(places)
        reached = np.flatnonzero(self.ply.read(places) >= 0) + places.start
        return reached, self.space.keys(reached)

    def number_rows(self, workers: Workers) -> None:
        """Once every merit is there or ABSENT, this is a `Solved`."""
        by_stage = {
            stage: pieces(self.space.stages[stage], TASK_PLACES)
            for stage in sorted(self.space.game.stages)
        }
        spans = [span for own in by_stage.values() for span in own]
        counts = workers.map(lambda s: int(np.count_nonzero(self.merit.read(s) != ABSENT)), spans)
        firsts = list(accumulate(counts, initial=0))
        ends = [[*(span.start for span in spans), 0], [*(span.stop for span in spans), 0]]
        self._numbering, at, self.slices = np.array([firsts, *ends]), 0, []
        for stage, own in by_stage.items():
            start, at = firsts[at], at + len(own)
            if firsts[at] > start:
                self.slices.append(Slice(stage, start, firsts[at]))

    @property
    def rows(self) -> range:
        return range(self._numbering[0, -1])

    def places(self, rows: range) -> tuple[Array, Array]:
        """Each row's place and merit."""
        first, stop = self._numbering[0].searchsorted((rows.start + 1, rows.stop))
        places, merits = [], []
        for row, *span in self._numbering[:, first - 1 : stop].T.tolist():
            stored = self.merit.read(range(*span))
            own = np.flatnonzero(stored != ABSENT)[max(rows.start - row, 0) : rows.stop - row]
            places.append(own + span[0])
            merits.append(stored[own])
        return np.concatenate(places), np.concatenate(merits)

    def _merits_for(self, key: int) -> Array:
        """Every merit. Those that were used for another stage leave our memory."""
        with self._lock:
            if self._stored is None:
                self._stored = self.merit.view(range(self.space.own.stop))
            if (stage := key >> self.engine.game.stage_shift) > self._stage:
                release(self._stored)
                self._stage = stage
            return self._stored

    def _locate(self, block: Block) -> Block:
        self.space.locate(block.children, block.found)
        return block

    def read(self, rows: range, full: bool) -> dict[str, Array]:
        space, (places, merits) = self.space, self.places(rows)
        keys = space.keys(places)
        columns = {"key": keys, "merit": merits}
        if full or self.checking:
            stored = self._merits_for(int(keys[-1]))
            columns |= rate(self.engine, keys, self._locate, stored, full)
        if full:
            columns["passed_key"], passed = space.passed(keys)
            columns["passed"] = np.where(passed, stored[passed], np.int16(ABSENT))
        if full and not self.engine.game.endgame:
            columns["ply"] = self.ply.view(range(space.own.stop))[places]
        return columns

    def merit_of(self, key: int) -> int:
        return self.merit.at(int(self.space.locate(self.engine.pack([key]))[0]))

"""The table of a game with cycles while it is solved: columns with an entry for every place."""

import bisect
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import numpy as np

from ..machine import Workers
from .engine import Array, Engine
from .merit import ABSENT, ENDINGS
from .scratch import Column, Slice, pieces
from .space import space_for
from .sweep import rate

TASK_PLACES = 1 << 16


class Dense:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine, self.space = engine, space_for(engine)
        self.merit, self.ply = (Column(folder / name, np.int16) for name in ("merit", "ply"))
        self.slices: list[Slice] = []
        self.checking = False
        """`read` then gives the merit that follows from the children, not the stored one."""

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
        self._spans = [span for spans in by_stage.values() for span in spans]
        counts = workers.map(
            lambda s: int(np.count_nonzero(self.merit.read(s) != ABSENT)), self._spans
        )
        self._firsts = list(accumulate(counts, initial=0))
        at, self.slices = 0, []
        for stage, spans in by_stage.items():
            start, at = self._firsts[at], at + len(spans)
            if self._firsts[at] > start:
                self.slices.append(Slice(stage, start, self._firsts[at]))

    @property
    def rows(self) -> range:
        return range(self._firsts[-1])

    def places(self, rows: range) -> tuple[Array, Array]:
        """Each row's place and merit."""
        first = bisect.bisect_right(self._firsts, rows.start) - 1
        places, merits = [], []
        for number in range(first, bisect.bisect_left(self._firsts, rows.stop)):
            span, row = self._spans[number], self._firsts[number]
            stored = self.merit.read(span)
            own = np.flatnonzero(stored != ABSENT)[max(rows.start - row, 0) : rows.stop - row]
            places.append(own + span.start)
            merits.append(stored[own])
        return np.concatenate(places), np.concatenate(merits)

    def read(self, rows: range, full: bool) -> dict[str, Array]:
        space, (places, merits) = self.space, self.places(rows)
        keys = space.keys(places)
        columns = {"key": keys, "merit": merits}
        if full or self.checking:
            # Mapped anew each time, so that pages which are no longer needed leave our memory.
            stored = self.merit.view(range(space.own.stop))
            columns |= rate(
                self.engine, keys, lambda b: space.locate(b.children, b.found), stored, full
            )
        if full:
            passed = space.passed(keys)
            columns["passed"] = np.where(passed, stored[passed], np.int16(ABSENT))
        if full and not self.engine.game.endgame:
            columns["ply"] = self.ply.view(range(space.own.stop))[places]
        return columns

    def merit_of(self, key: int) -> int:
        place = int(self.space.locate(self.engine.pack([key]))[0])
        return int(self.merit.read(range(place, place + 1))[0])

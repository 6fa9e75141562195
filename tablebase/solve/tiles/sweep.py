"""Backward induction for one attacker and one distance, a level at a time. See `step.py`."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import numpy as np

from ...array_types import Array, Integers
from ...errors import InputError
from ...machine import Workers
from ...progress import Advance
from ..budget import pieces
from ..work.column import Column, release
from .known import DEEPEST
from .layout import Layout
from .ledger import Ledger
from .levels import Levels
from .links import list_links
from .seeds import KINDS, LOST, RELEASED, WON
from .size import BLOCK_TILES, BLOCK_WORDS, SWEEP_TILE_BYTES
from .step import State, find, settle

_TASK_BLOCKS = 16
_FEW_RECORDS = 1 << 15  # too few to be worth the threads
_BLOCK_RECORDS = 2 * 4 * BLOCK_WORDS + 1  # from seeds and from links


class SweepTask(NamedTuple):
    phase: int
    distance: str
    attacker: int
    seeds: Ledger

    @property
    def name(self) -> str:
        return f"{self.distance}-{self.attacker}-{self.phase}"


class _Space:
    """A sweep's arrays. Where memory is short they are files, and a task keeps no page of them."""

    def __init__(self, layout: Layout, is_short: bool, stack: ExitStack) -> None:
        self._folder = layout.folder
        self._stack = stack
        self.is_short = is_short
        self.mapped: list[Array] = []

    def zeros(self, length: int) -> Array:
        if not self.is_short:
            return np.zeros(length, np.int64)
        column = Column(self._folder / f"{secrets.token_hex(8)}.tmp", np.int64)
        self._stack.callback(column.delete)
        self.mapped.append(column.zeros(length))
        return self.mapped[-1]

    def tidy_up(self) -> None:
        if self.is_short:
            for view in self.mapped:
                release(view)


class _Sweep:
    def __init__(self, layout: Layout, task: SweepTask, workers: Workers, stack: ExitStack) -> None:
        self._layout = layout
        self._phase = layout.phases[task.phase]
        self._attacker = task.attacker
        self._workers = workers
        self._seeds = task.seeds.mapped()
        is_short = len(self._phase.tiles) * SWEEP_TILE_BYTES > workers.room
        self._space = _Space(layout, is_short, stack)
        self._space.mapped.append(self._seeds.numbers)
        self._task_blocks = 1 if is_short else _TASK_BLOCKS

    def run(self, levels: Levels, advance: Advance) -> None:
        seeded = [self._seeded_levels(side) for side in (0, 1)]
        if not any(seeded):
            return
        last_seeded = max(seeded[0] | seeded[1])
        space = self._space
        self._state = self._first_state()
        self._links = list_links(
            self._layout, self._phase, space.zeros, space.tidy_up, self._workers
        )
        changed = [False, False]
        level = 0
        while any(changed) or level <= last_seeded:
            if level > DEEPEST:
                raise InputError(f"a win takes over {DEEPEST:,} plies, which we cannot hold.")
            sides = [side for side in (0, 1) if changed[1 - side] or level in seeded[side]]
            if (offsets := levels.replay()) is None:
                tasks = [task for side in sides for task in self._tasks(side, self._task_blocks)]
                offsets = levels.append(self._workers.map(partial(self._find, level), tasks))
            self._settle(level, levels, offsets)
            changed = [offsets[own.stop] > offsets[own.start] for own in self._phase.blocks]
            advance(0)  # which lets a cluster's worker notice that the run is over
            level += 1

    def _seeded_levels(self, side: int) -> set[int]:
        kinds = (WON,) if side == self._attacker else (LOST, RELEASED)
        numbers, starts = self._seeds
        parts: set[int] = set()
        for start in starts[self._phase.blocks[side]].tolist():
            offsets = numbers[start + 1 : start + 2 + int(numbers[start])]
            parts.update(np.flatnonzero(np.diff(offsets)).tolist())
            self._space.tidy_up()
        return {part // KINDS for part in parts if part % KINDS in kinds}

    def _first_state(self) -> State:
        phase = self._phase
        words = len(phase.all_blocks) * BLOCK_WORDS
        news = np.zeros(len(phase.all_blocks) * BLOCK_TILES, np.uint8)
        state = State(self._space.zeros(words), self._space.zeros(words), news)

        def load(task: tuple[int, range]) -> None:
            side, blocks = task
            span = range(blocks.start * BLOCK_WORDS, blocks.stop * BLOCK_WORDS)
            attacks = side == self._attacker
            kind = "ongoing" if attacks else "inside"
            self._layout.plane(kind, phase.number).read(span, state.open[span.start :])
            if attacks:
                self._layout.plane("present", phase.number).read(span, state.targets[span.start :])
            self._space.tidy_up()

        self._workers.run(load, self._tasks(0, _TASK_BLOCKS) + self._tasks(1, _TASK_BLOCKS))
        return state

    def _tasks(self, side: int, size: int) -> list[tuple[int, range]]:
        return [(side, blocks) for blocks in pieces(self._phase.blocks[side], size)]

    def _find(self, level: int, task: tuple[int, range]) -> tuple[int, Integers, Array]:
        side, blocks = task
        counts = np.empty(len(blocks), np.int64)
        records = np.empty(len(blocks) * _BLOCK_RECORDS, np.uint32)
        count = self._layout.directory.compiled(find)(
            self._state,
            self._phase.tiles,
            self._links,
            self._seeds,
            level,
            side == self._attacker,
            blocks.start,
            counts,
            records,
        )
        self._space.tidy_up()
        return blocks.start, counts, records[:count].copy()

    def _settle(self, level: int, levels: Levels, offsets: Integers) -> None:
        is_light = offsets[-1] - offsets[0] < _FEW_RECORDS and not self._space.is_short
        size = len(offsets) if is_light else self._task_blocks

        def tasks() -> Iterator[tuple[int, range, Array]]:
            for side, blocks in self._tasks(0, size) + self._tasks(1, size):
                yield side, blocks, levels.read(range(offsets[blocks.start], offsets[blocks.stop]))

        def enter(task: tuple[int, range, Array]) -> None:
            side, blocks, records = task
            counts = np.diff(offsets[blocks.start : blocks.stop + 1])
            attacks = side == self._attacker
            settle(self._state, self._seeds, level, attacks, blocks.start, counts, records)
            self._space.tidy_up()

        for _ in map(enter, tasks()) if is_light else self._workers.map(enter, tasks()):
            pass


def sweep(layout: Layout, task: SweepTask, workers: Workers, advance: Advance) -> Ledger:
    """Moves on by one for each block."""
    blocks = len(layout.phases[task.phase].all_blocks)
    column = Column(layout.folder / f"levels-{task.name}", np.uint32)
    with column.editing() as file, ExitStack() as stack:
        levels = Levels(file, blocks)
        _Sweep(layout, task, workers, stack).run(levels, advance)
    advance(blocks)
    return Ledger(column.path, levels.starts)

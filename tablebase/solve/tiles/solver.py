"""Solving a table phase by phase, in steps that a later run can take up."""

from functools import partial
from itertools import product

import numpy as np

from ...array_types import Integers
from ...machine import Workers
from ...progress import Advance
from ..solved import Layer
from ..work.column import Checksum, Column
from ..work.journal import Journal
from .layout import NO_TILE, Layout, Phase
from .ledger import Ledger
from .results import Remember, Sweeps
from .seeds import ROW_PLANES, SWEEP_PLANES, Seed
from .sweep import SweepTask, sweep
from .table import TileTable


class TileSolver:
    """`Known` must have the borrowed stages. The journal has a phase where it usually has a row."""

    def __init__(self, layout: Layout, full: bool, journal: Journal, workers: Workers) -> None:
        self._layout = layout
        self._full = full
        self._journal = journal
        self._workers = workers
        self._sweep_names = list(product(layout.distances, (0, 1)))
        self._remembering = f"remember {'full' if full else 'lean'}"
        steps = ["rows", "seeds", self._remembering, *map(str, self._sweep_names)]
        self._kept = {
            step: {phases.start: note for phases, note in journal.kept(step)} for step in steps
        }

    @property
    def steps(self) -> int:
        """How far `run` moves on."""
        blocks = sum(len(phase.all_blocks) for phase in self._layout.phases.values())
        return blocks * (1 + len(self._sweep_names))

    def run(self, advance: Advance) -> TileTable:
        layout, directory = self._layout, self._layout.directory
        row_counts = np.zeros(len(directory.tiles), np.int64)
        sweeps = {}
        for number, phase in layout.phases.items():
            sweeps[number] = self._solve(phase, advance)
            if number not in self._kept[self._remembering]:
                self._remember(phase, sweeps[number])
            is_tile = phase.numbers != NO_TILE
            counts = self._row_counts(phase).read(range(len(is_tile)))
            row_counts[phase.numbers[is_tile]] = counts[is_tile]

        first_rows: Integers = np.append(0, np.cumsum(row_counts))
        layers = [
            Layer(stage, int(first_rows[own.start]), int(first_rows[own.stop]))
            for stage, own in zip(directory.own_stages, map(directory.own, (0, 1)), strict=True)
        ]
        table = TileTable(layout, sweeps, [layer for layer in layers if layer.rows])
        table.first_rows.write(0, first_rows)
        return table

    def _row_counts(self, phase: Phase) -> Column:
        return Column(self._layout.folder / f"row-counts-{phase.number}", np.int64)

    def _keep(self, step: str, phase: Phase, checksums: list[Checksum], note: object) -> None:
        self._journal.keep(step, range(phase.number, phase.number + 1), checksums, note)

    def _checksum(self, ledger: Ledger) -> Checksum:
        return ledger.column.checksum(range(ledger.starts[-1]), self._workers)

    def _solve(self, phase: Phase, advance: Advance) -> Sweeps:
        folder, number = self._layout.folder, phase.number
        sweeps = {}
        for name in self._sweep_names:
            if (note := self._kept[str(name)].get(number)) is not None:
                sweeps[name] = Ledger(folder / note["file"], note["starts"])
                advance(len(phase.all_blocks))
        due = [name for name in self._sweep_names if name not in sweeps]

        starts = self._kept["seeds"].get(number, {})
        if number not in self._kept["rows"] or (due and not starts):
            starts = self._seed(phase, advance)
        else:
            advance(len(phase.all_blocks))
        tasks = [
            SweepTask(number, distance, attacker, self._seeds(phase, distance, starts[distance]))
            for distance, attacker in due
        ]
        done = self._workers.share(partial(sweep, self._layout), tasks, advance)
        for name, ledger in zip(due, done, strict=True):
            sweeps[name] = ledger
            note = {"file": ledger.path.name, "starts": ledger.starts}
            self._keep(str(name), phase, [self._checksum(ledger)], note)

        for kind in SWEEP_PLANES:
            self._layout.plane(kind, number).delete()
        for distance in self._layout.distances:
            self._seeds(phase, distance, []).column.delete()
        return sweeps

    def _seeds(self, phase: Phase, distance: str, starts: list[int]) -> Ledger:
        return Ledger(self._layout.folder / f"seeds-{distance}-{phase.number}", starts)

    def _seed(self, phase: Phase, advance: Advance) -> dict[str, list[int]]:
        """Returns where the chunks of each distance's ledger start."""
        starts = {distance: [0] for distance in self._layout.distances}
        ledgers = [self._seeds(phase, distance, own) for distance, own in starts.items()]
        for_rows, for_sweeps, counts = [], [], []
        setting = self._layout, phase.number
        for seeded in self._workers.spread(Seed, setting, phase.all_blocks):
            for ledger, own, chunk in zip(ledgers, starts.values(), seeded.chunks, strict=True):
                for_sweeps.append(ledger.column.put(own[-1], chunk))
                own.append(own[-1] + len(chunk))
            for_sweeps += [seeded.checksums[kind] for kind in SWEEP_PLANES]
            for_rows += [seeded.checksums[kind] for kind in ROW_PLANES]
            counts.append(seeded.row_counts)
            advance(1)
        for_rows.append(self._row_counts(phase).put(0, np.concatenate(counts)))
        self._keep("rows", phase, for_rows, None)
        self._keep("seeds", phase, for_sweeps, starts)
        return starts

    def _remember(self, phase: Phase, sweeps: Sweeps) -> None:
        """Enter in `Known` what a later phase's exits, or the columns of a full table, need."""
        is_last = phase.number == max(self._layout.phases)
        blocks = [
            block
            for side, own in enumerate(phase.blocks)
            if self._full or (self._layout.directory.has_exits[1 - side] and not is_last)
            for block in own
        ]
        setting = self._layout, phase.number, sweeps
        entered = self._workers.spread(Remember, setting, blocks)
        self._keep(self._remembering, phase, [own for block in entered for own in block], None)

"""From the levels of a phase's sweeps to a result for each slot."""

import numpy as np

from ...array_types import Flags, PackedValues
from ...game.tiles import TILE_SLOTS
from ...jit.compiled import BareCompiled
from ..packing import MATE
from ..work.column import Checksum
from .known import Known
from .layout import Layout
from .ledger import QUARTER, Chunks, Ledger, number_at, part_of
from .size import BLOCK_SLOTS, BLOCK_TILES, BLOCK_WORDS

Sweeps = dict[tuple[str, int], Ledger]
"""One phase's, by distance and attacker."""


@BareCompiled
def _replay(levels: Chunks, block: int, sign: int, values: PackedValues) -> None:
    for level in range(len(levels.starts)):
        packed = np.int16(sign * (MATE - level))
        start, stop = part_of(levels, level, block)
        for at in range(start, stop):
            record = number_at(levels.numbers, at)
            first = (record >> QUARTER) * QUARTER
            for bit in range(QUARTER):
                values[first + bit] = packed if record & (1 << bit) else values[first + bit]


def results_of(layout: Layout, phase: int, sweeps: Sweeps, block: int) -> list[PackedValues]:
    """By distance, for each slot of a block. A dtz is packed as a depth is."""
    side = int(block in layout.phases[phase].blocks[1])
    results = []
    for distance in layout.distances:
        results.append(np.zeros(BLOCK_SLOTS, np.int16))
        _replay(sweeps[distance, side].mapped(), block, 1, results[-1])
        _replay(sweeps[distance, 1 - side].mapped(), block, -1, results[-1])
    return results


class Remember:
    """Enters one block's results in `Known`."""

    def __init__(self, layout: Layout, phase: int, sweeps: Sweeps) -> None:
        self._layout = layout
        self._phase = layout.phases[phase]
        self._sweeps = sweeps
        self._known = Known(layout)

    def __call__(self, block: int) -> list[Checksum]:
        results = results_of(self._layout, self._phase.number, self._sweeps, block)
        codes = self._known.codes_of(results[0], results[-1])
        codes *= self._rows(block)  # which leaves any other slot MISSING
        count = len(self._phase.tiles_of(block))
        numbers = self._phase.numbers[block * BLOCK_TILES :][:count]
        firsts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1).tolist()
        return [
            self._known.column.put(
                (self._layout.directory.first_own + int(numbers[first])) * TILE_SLOTS,
                codes[first * TILE_SLOTS : stop * TILE_SLOTS],
            )
            for first, stop in zip(firsts, [*firsts[1:], count], strict=True)
        ]

    def _rows(self, block: int) -> Flags:
        """Only rows are ever looked up, and a null move must find nothing at any other slot."""
        words = range(block * BLOCK_WORDS, (block + 1) * BLOCK_WORDS)
        rows = self._layout.plane("rows", self._phase.number).read(words)
        return np.unpackbits(rows.view(np.uint8), bitorder="little").view(np.bool_)

"""Where each position of a ply lies in that ply's planes.

A plane has a bit or a byte for each slot. A strip is one filling of the high half, with a slot for
each filling of the low half that has the rest of the ply's stones. Strips of one material have the
same width, and lie one after another. A tile is up to 64 of them.

                 low half ->
    high half    . . . . . . .     A move in the high half leads to the same slot of another
        |        . . . . . . .     strip. One in the low half leads to another slot of the same
        v        . . . . . . .     filling's strip, so a tile is transposed to take 64 at once.

In a plane of bits, each strip begins a word.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...array_types import Array, Integers
from ...game.halves import MATERIALS, SYMMETRY_BITS, low_materials
from ...game.kernel import Buffer, kernel
from ...jit.lanes import LANES
from .board import Board, cells_for, place_after, words_for

_MIN_TASK_SLOTS = 1 << 20
_MAX_TASK_SLOTS = 1 << 22
_TASKS = 64
_STRIP_COST = 128  # as so many slots
LANE_BITS = 6
MAX_LINKS = LANES * 32


class Layout(NamedTuple):
    """Each array is by the material of the high half."""

    ply: int
    low_materials: Integers
    widths: Integers
    first_slots: Integers
    first_words: Integers

    @property
    def slots(self) -> int:
        return int(self.first_slots[-1])

    @property
    def words(self) -> int:
        return int(self.first_words[-1])


def layout_of(board: Board, ply: int) -> Layout:
    lows = low_materials(ply, np.arange(MATERIALS))
    strips = np.diff(board.high.firsts)[:MATERIALS]
    widths = np.where(strips > 0, np.diff(board.low.firsts)[lows], 0)
    return Layout(
        ply, lows, widths, _starts(strips * widths), _starts(strips * -(-widths // LANES))
    )


def _starts(sizes: Integers) -> Integers:
    return np.concatenate([[0], np.cumsum(sizes)])


class Task(NamedTuple):
    """Neighbouring tiles, and their part of each plane."""

    tiles: Integers
    """The material of each, and the place of its first strip."""
    slots: range
    words: range


def tasks_of(board: Board, layout: Layout) -> list[Task]:
    """The cuts do not depend on the threads, so neither do sums of doubles."""
    strips = np.where(layout.widths > 0, np.diff(board.high.firsts)[:MATERIALS], 0)
    counts = -(-strips // LANES)
    materials = np.repeat(np.arange(MATERIALS), counts)
    places = LANES * (np.arange(len(materials)) - _starts(counts)[materials])
    lanes = np.minimum(strips[materials] - places, LANES)
    widths = layout.widths[materials]
    slots = _starts(lanes * widths)
    words = _starts(lanes * -(-widths // LANES))
    costs = _starts(lanes * (widths + _STRIP_COST))
    size = min(max(costs[-1] // _TASKS, _MIN_TASK_SLOTS), _MAX_TASK_SLOTS)
    cuts = sorted({*np.searchsorted(costs, range(0, costs[-1], size)).tolist(), len(materials)})
    tiles = np.column_stack([materials, places])
    return [
        Task(tiles[start:stop], range(slots[start], slots[stop]), range(words[start], words[stop]))
        for start, stop in pairwise(cuts)
    ]


class Scratch(NamedTuple):
    """Room for one tile, three times over."""

    strips: Array
    columns: Array
    result: Array
    """As columns."""


class Tile(NamedTuple):
    material: int
    place: int
    """Of its first strip."""
    entry: int
    """That strip's, in the high half."""
    lanes: int
    width: int
    first_low: int
    """The low entry of slot 0."""


@kernel
def tile_at(board: Board, layout: Layout, material: int, place: int) -> Tile:
    entry = board.high.firsts[material] + place
    lanes = min(LANES, board.high.firsts[material + 1] - entry)
    first_low = board.low.firsts[layout.low_materials[material]]
    return Tile(material, place, entry, lanes, layout.widths[material], first_low)


@kernel
def first_slot(layout: Layout, material: int, place: int) -> int:
    """Of a strip."""
    slot: int = layout.first_slots[material] + place * layout.widths[material]
    return slot


@kernel
def first_word(layout: Layout, material: int, place: int) -> int:
    word: int = layout.first_words[material] + place * words_for(layout.widths[material])
    return word


@kernel
def list_links(board: Board, tile: Tile, side: int, direction: int, links: Buffer) -> int:
    """Each step in the high half from a tile's strips: the place it leads to, above its lane."""
    count = 0
    for lane in range(tile.lanes):
        entry = tile.entry + lane
        cells = cells_for(board.high, entry, side, direction)
        while cells:
            place = place_after(board.high, entry, side, direction, cells)
            links[count] = (place << LANE_BITS) | lane
            count += 1
            cells &= cells - 1
    return count


@kernel
def split_place(place: int) -> tuple[int, int]:
    """In the high half: the place of the least image, and the symmetry that leads to it."""
    return place >> SYMMETRY_BITS, place & ((1 << SYMMETRY_BITS) - 1)

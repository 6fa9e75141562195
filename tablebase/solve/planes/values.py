"""Backward induction, on planes of bytes.

A slot's code is its result for the player who has just moved: WON - p for a win on ply p, the
negative of that for a loss, and 0 for a draw. So a code is minus the greatest of its children's.
Slots that play cannot reach get codes too, which no row ever shows.
"""

import numpy as np

from ...array_types import Array, Integers, PackedValues
from ...game.kernel import buffer, kernel, large_kernel
from ...jit.compiled import BareCompiled
from ...jit.lanes import (
    BAND,
    LANES,
    band_to_columns,
    band_to_rows,
    broadcast,
    load,
    maximum,
    negated,
    store,
    where,
)
from ...jit.pointers import allocate
from ..packing import MATE
from ..work.column import Checksum
from .board import FORWARD, Board, cells_for, mark_ended, material_of, place_after, words_for
from .layout import (
    LANE_BITS,
    MAX_LINKS,
    Layout,
    Scratch,
    Task,
    Tile,
    first_slot,
    list_links,
    split_place,
    tile_at,
)
from .store import Planes

WON = 127


def packed_by_code(ply: int) -> PackedValues:
    """For the side to move, by a code read as an unsigned byte."""
    codes = np.arange(256, dtype=np.uint8).view(np.int8).astype(np.int64)
    depths = np.maximum(WON - np.abs(codes) - ply, 0)
    return np.asarray(-np.sign(codes) * (MATE - depths), np.int16)


@large_kernel
def _to_columns(strips: Array, at: int, stride: int, width: int, columns: Array) -> None:
    """A vector for each slot, with a lane for each strip."""
    for slot in range(0, width, BAND):
        band_to_columns(strips, at + slot, stride, columns, LANES * slot)


@kernel
def _by_low_moves(board: Board, after: Layout, codes: Array, tile: Tile, scratch: Scratch) -> None:
    _, columns, result = scratch
    side = 1 - (after.ply & 1)
    width = after.widths[tile.material]
    _to_columns(codes, first_slot(after, tile.material, tile.place), width, width, columns)
    # Only a full board has no move, and that is a draw.
    stones = board.high.stones[0, tile.entry] | board.high.stones[1, tile.entry]
    without_low_moves = broadcast(0 if stones == board.high.cells else -WON)
    for slot in range(tile.width):
        entry = tile.first_low + slot
        cells = cells_for(board.low, entry, side, FORWARD)
        greatest = broadcast(-WON) if cells else without_low_moves
        while cells:
            child = place_after(board.low, entry, side, FORWARD, cells)
            greatest = maximum(greatest, load(columns, LANES * child))
            cells &= cells - 1
        store(result, LANES * slot, greatest)


@kernel
def _by_high_moves(board: Board, after: Layout, codes: Array, tile: Tile, scratch: Scratch) -> None:
    """A child may be stored as a mirror image. Those of each symmetry are taken together."""
    strips, columns, result = scratch
    side = 1 - (after.ply & 1)
    stride = LANES * words_for(tile.width)
    links = buffer(MAX_LINKS)
    count = list_links(board, tile, side, FORWARD, links)
    for symmetry in range(len(board.images)):
        is_used = False
        for link in range(count):
            place, leading = split_place(links[link] >> LANE_BITS)
            if leading != symmetry:
                continue
            if not is_used:
                for at in range(0, LANES * stride, LANES):
                    store(strips, at, broadcast(-WON))
                is_used = True
            source = first_slot(after, tile.material + material_of(side), place)
            target = (links[link] & (LANES - 1)) * stride
            for slot in range(0, stride, LANES):
                greatest = maximum(load(strips, target + slot), load(codes, source + slot))
                store(strips, target + slot, greatest)
        if is_used:
            _to_columns(strips, 0, stride, tile.width, columns)
            for slot in range(tile.width):
                image = board.images[symmetry, tile.first_low + slot]
                greatest = maximum(load(result, LANES * slot), load(columns, LANES * image))
                store(result, LANES * slot, greatest)


@BareCompiled
def _back_up(
    board: Board,
    layout: Layout,
    after: Layout,
    codes_after: Array,
    goal_code: int,
    tiles: Integers,
    scratch: Scratch,
    ended: Integers,
    codes: Array,
) -> None:
    strips, _, result = scratch
    at = 0
    for number in range(len(tiles)):
        tile = tile_at(board, layout, tiles[number, 0], tiles[number, 1])
        words = words_for(tile.width)
        _by_low_moves(board, after, codes_after, tile, scratch)
        _by_high_moves(board, after, codes_after, tile, scratch)
        for slot in range(0, tile.width, BAND):
            band_to_rows(strips, slot, LANES * words, result, LANES * slot)
        for lane in range(tile.lanes):
            low_material = layout.low_materials[tile.material]
            mark_ended(board, tile.entry + lane, low_material, after.ply & 1, ended)
            # What spills past a strip's end is overwritten by the next.
            for word in range(words):
                by_moves = negated(load(strips, LANES * (lane * words + word)))
                store(codes, at + LANES * word, where(ended[word], broadcast(goal_code), by_moves))
            at += tile.width


class BackUp:
    """Fills parts of one ply's `codes`."""

    def __init__(self, planes: Planes, ply: int) -> None:
        self._planes = planes
        self._ply = ply
        self._goal_code = ply - WON if planes.placement.goal_loses else WON - ply

    def __call__(self, task: Task) -> Checksum:
        planes, ply = self._planes, self._ply
        scratch = Scratch(*(allocate(LANES * planes.widest).view(np.int8) for _ in Scratch._fields))
        ended = np.empty(planes.widest // LANES, np.int64)
        codes = np.empty(len(task.slots) + LANES, np.int8)
        _back_up(
            planes.board,
            planes.layout(ply),
            planes.layout(ply + 1),
            planes.view("codes", ply + 1),
            self._goal_code,
            task.tiles,
            scratch,
            ended,
            codes,
        )
        return planes.column("codes", ply).put(task.slots.start, codes[:-LANES])

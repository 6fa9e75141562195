"""The forward pass, on planes of bits. A slot is reached if one of its predecessors is live."""

import numpy as np

from ...array_types import Integers
from ...game.kernel import Buffer, buffer, kernel, large_kernel
from ...jit.compiled import BareCompiled
from ...jit.lanes import LANES
from ..work.column import Checksum
from .board import BACK, Board, cells_for, mark_ended, material_of, place_after, words_for
from .layout import (
    LANE_BITS,
    MAX_LINKS,
    Layout,
    Scratch,
    Task,
    Tile,
    first_word,
    list_links,
    split_place,
    tile_at,
)
from .store import Planes


@kernel
def _swap_corners(square: Buffer, size: int, mask: int) -> None:
    """In every square of twice this size, swap the two corners that lie off the diagonal."""
    for start in range(0, LANES, 2 * size):
        for row in range(start, start + size):
            differing = ((square[row] >> size) ^ square[row + size]) & mask
            square[row] ^= differing << size
            square[row + size] ^= differing


@large_kernel
def _transpose(square: Buffer) -> None:
    _swap_corners(square, 32, 0x00000000FFFFFFFF)
    _swap_corners(square, 16, 0x0000FFFF0000FFFF)
    _swap_corners(square, 8, 0x00FF00FF00FF00FF)
    _swap_corners(square, 4, 0x0F0F0F0F0F0F0F0F)
    _swap_corners(square, 2, 0x3333333333333333)
    _swap_corners(square, 1, 0x5555555555555555)


@large_kernel
def _to_columns(strips: Integers, at: int, words: int, lanes: int, columns: Integers) -> None:
    """A word for each slot, with a bit for each strip."""
    square = buffer(LANES)
    for word in range(words):
        for lane in range(LANES):
            square[lane] = strips[at + lane * words + word] if lane < lanes else 0
        _transpose(square)
        for bit in range(LANES):
            columns[LANES * word + bit] = square[bit]


@large_kernel
def _to_strips(strips: Integers, at: int, words: int, lanes: int, columns: Integers) -> None:
    square = buffer(LANES)
    for word in range(words):
        for bit in range(LANES):
            square[bit] = columns[LANES * word + bit]
        _transpose(square)
        for lane in range(lanes):
            strips[at + lane * words + word] = square[lane]


@kernel
def _by_low_moves(
    board: Board, before: Layout, live: Integers, tile: Tile, scratch: Scratch
) -> None:
    _, columns, result = scratch
    side = before.ply & 1
    at = first_word(before, tile.material, tile.place)
    _to_columns(live, at, words_for(before.widths[tile.material]), tile.lanes, columns)
    for slot in range(tile.width):
        entry = tile.first_low + slot
        reached = 0
        cells = cells_for(board.low, entry, side, BACK)
        while cells:
            reached |= columns[place_after(board.low, entry, side, BACK, cells)]
            cells &= cells - 1
        result[slot] = reached
    for slot in range(tile.width, LANES * words_for(tile.width)):
        result[slot] = 0


@kernel
def _by_high_moves(
    board: Board, before: Layout, live: Integers, tile: Tile, scratch: Scratch
) -> None:
    """A predecessor may be stored as a mirror image. Those of each symmetry are taken together."""
    strips, columns, result = scratch
    side = before.ply & 1
    words = words_for(tile.width)
    links = buffer(MAX_LINKS)
    count = list_links(board, tile, side, BACK, links)
    for symmetry in range(len(board.images)):
        is_used = False
        for link in range(count):
            place, leading = split_place(links[link] >> LANE_BITS)
            if leading != symmetry:
                continue
            if not is_used:
                for word in range(LANES * words):
                    strips[word] = 0
                is_used = True
            source = first_word(before, tile.material - material_of(side), place)
            target = (links[link] & (LANES - 1)) * words
            for word in range(words):
                strips[target + word] |= live[source + word]
        if is_used:
            _to_columns(strips, 0, words, tile.lanes, columns)
            for slot in range(tile.width):
                image = board.images[symmetry, tile.first_low + slot]
                result[slot] |= columns[image]


@BareCompiled
def _reach(
    board: Board,
    layout: Layout,
    before: Layout,
    live_before: Integers,
    tiles: Integers,
    scratch: Scratch,
    ended: Integers,
    reached: Integers,
    live: Integers,
) -> None:
    at = 0
    for number in range(len(tiles)):
        tile = tile_at(board, layout, tiles[number, 0], tiles[number, 1])
        words = words_for(tile.width)
        _by_low_moves(board, before, live_before, tile, scratch)
        _by_high_moves(board, before, live_before, tile, scratch)
        _to_strips(reached, at, words, tile.lanes, scratch.result)
        for entry in range(tile.entry, tile.entry + tile.lanes):
            mark_ended(board, entry, layout.low_materials[tile.material], before.ply & 1, ended)
            for word in range(words):
                live[at + word] = reached[at + word] & ~ended[word]
            at += words


class Reach:
    """Fills parts of one ply's `reached` and `live`."""

    def __init__(self, planes: Planes, ply: int) -> None:
        self._planes = planes
        self._ply = ply

    def __call__(self, task: Task) -> tuple[Checksum, Checksum]:
        planes, ply = self._planes, self._ply
        scratch = Scratch(*np.empty((3, planes.widest), np.int64))
        ended = np.empty(planes.widest // LANES, np.int64)
        reached, live = np.empty((2, len(task.words)), np.int64)
        live_before = planes.view("live", ply - 1)
        layouts = planes.layout(ply), planes.layout(ply - 1)
        _reach(planes.board, *layouts, live_before, task.tiles, scratch, ended, reached, live)
        return (
            planes.column("reached", ply).put(task.words.start, reached),
            planes.column("live", ply).put(task.words.start, live),
        )

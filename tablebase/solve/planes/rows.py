"""From planes to a table's rows, in the order of their keys."""

from typing import NamedTuple

import numpy as np

from ...array_types import Array, Integers, Keys, PackedValues, Probabilities
from ...game.kernel import count_bits, kernel, lowest_bit
from ...jit.compiled import BareCompiled
from ...jit.lanes import LANES
from ..backup import MOVE_COLUMNS
from ..packing import MATE, sign
from ..solved import PATHS
from .board import FORWARD, Board, cells_for, material_of, place_after, weight_of, words_for
from .counts import rank_of
from .layout import Layout, first_slot, first_word, split_place
from .store import CHUNK, WIDE_COUNT, Planes
from .values import WON, packed_by_code

_MOVE_BITS = 8


class _Listed(NamedTuple):
    """An entry for each row."""

    ranked_keys: Keys
    packed: PackedValues
    weights: Integers
    strips: Array
    """Where the row's high entry is in `Board.by_key`."""


@kernel
def _classes(board: Board, entry: int, first_low: int, word: int, reached: int) -> int:
    """Those reached slots of a word that stand for their class."""
    rest = reached if board.fixing[entry] else 0
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        if not weight_of(board, entry, first_low, LANES * word + bit):
            reached ^= 1 << bit
    return reached


@BareCompiled
def _count_rows(
    board: Board, layout: Layout, reached: Integers, first_chunk: int, counts: Integers
) -> None:
    stop = min(CHUNK * (first_chunk + len(counts)), len(board.by_key))
    for at in range(CHUNK * first_chunk, stop):
        material = board.materials_by_key[at]
        if not layout.widths[material]:
            continue
        entry = board.by_key[at]
        first_low = board.low.firsts[layout.low_materials[material]]
        strip = first_word(layout, material, entry - board.high.firsts[material])
        count = 0
        for word in range(words_for(layout.widths[material])):
            count += count_bits(_classes(board, entry, first_low, word, reached[strip + word]))
        counts[at // CHUNK - first_chunk] += count


@BareCompiled
def _list_rows(
    board: Board,
    layout: Layout,
    reached: Integers,
    codes: Array,
    packed_of: PackedValues,
    stage: int,
    chunk: int,
    skipped: int,
    listed: _Listed,
) -> None:
    """Fill `listed`, from a chunk's first row that is not skipped."""
    ranked_keys, packed, weights, strips = listed
    row = -skipped
    for at in range(CHUNK * chunk, len(board.by_key)):
        material = board.materials_by_key[at]
        if not layout.widths[material]:
            continue
        entry = board.by_key[at]
        place = entry - board.high.firsts[material]
        first_low = board.low.firsts[layout.low_materials[material]]
        strip, first_code = first_word(layout, material, place), first_slot(layout, material, place)
        stones = board.high.stones[0, entry] + 2 * board.high.stones[1, entry]
        head = stage | (stones << board.low_bits)
        is_mirrored = board.fixing[entry] != 0
        for word in range(words_for(layout.widths[material])):
            rest = _classes(board, entry, first_low, word, reached[strip + word])
            if row + count_bits(rest) <= 0:
                row += count_bits(rest)
                continue
            while row < 0:
                rest &= rest - 1
                row += 1
            stop = min(row + count_bits(rest), len(packed))
            for out in range(row, stop):
                slot = LANES * word + lowest_bit(rest)
                rest &= rest - 1
                ranked_keys[out] = head | slot
                packed[out] = packed_of[codes[first_code + slot] & 255]
                weights[out] = (
                    weight_of(board, entry, first_low, slot) if is_mirrored else len(board.images)
                )
                strips[out] = at
            if stop == len(packed):
                return
            row = stop


@kernel
def _rated(ratings: tuple[int, int], code: int, packed: int, move: int) -> tuple[int, int]:
    """The good moves and the best, with one more child counted. Of equals, the lowest move wins."""
    good, best = ratings
    return good + (sign(code) == sign(packed)), max(best, (code << _MOVE_BITS) - move)


@BareCompiled
def _describe(
    board: Board,
    layout: Layout,
    after: Layout,
    reached: Integers,
    ranks: Integers,
    paths: Array,
    chances: Probabilities,
    codes_after: Array,
    move_numbers: Integers,
    listed: _Listed,
    keys: Keys,
    ratings: Array,
    row_paths: Array,
    row_chances: Probabilities,
) -> None:
    """Fill the last four arrays. `move_numbers` is by cell, and `keys` hold the start's key."""
    ranked_keys, packed, weights, strips = listed
    side = layout.ply & 1
    for row in range(len(keys)):
        material, entry = board.materials_by_key[strips[row]], board.by_key[strips[row]]
        place = entry - board.high.firsts[material]
        slot = ranked_keys[row] & ((1 << board.low_bits) - 1)
        low = board.low.firsts[layout.low_materials[material]] + slot
        stones = board.low.stones[0, low] + 2 * board.low.stones[1, low]
        keys[row] += ranked_keys[row] - slot + stones

        word = first_word(layout, material, place) + (slot >> 6)
        rank = rank_of(reached, ranks, word, slot & (LANES - 1))
        row_paths[row] = paths[rank] * weights[row]
        row_chances[row] = chances[rank] * weights[row]

        is_over = abs(packed[row]) == MATE
        high_cells = 0 if is_over else cells_for(board.high, entry, side, FORWARD)
        low_cells = 0 if is_over else cells_for(board.low, low, side, FORWARD)
        moves = count_bits(high_cells) + count_bits(low_cells)
        rating = 0, -(WON + 1) << _MOVE_BITS
        while high_cells:
            child, symmetry = split_place(place_after(board.high, entry, side, FORWARD, high_cells))
            strip = first_slot(after, material + material_of(side), child)
            code = codes_after[strip + board.images[symmetry, low]]
            move = move_numbers[board.low_bits + lowest_bit(high_cells)]
            rating = _rated(rating, code, packed[row], move)
            high_cells &= high_cells - 1
        strip = first_slot(after, material, place)
        while low_cells:
            child = place_after(board.low, low, side, FORWARD, low_cells)
            code = codes_after[strip + child]
            rating = _rated(rating, code, packed[row], move_numbers[lowest_bit(low_cells)])
            low_cells &= low_cells - 1
        ratings[0, row] = moves
        ratings[1, row] = rating[0]
        ratings[2, row] = -rating[1] & ((1 << _MOVE_BITS) - 1) if moves else -1


class CountRows:
    """Counts the rows of each of some chunks."""

    def __init__(self, planes: Planes, ply: int) -> None:
        self._planes = planes
        self._ply = ply

    def __call__(self, chunks: range) -> Integers:
        planes, ply = self._planes, self._ply
        counts = np.zeros(len(chunks), np.int64)
        reached = planes.view("reached", ply)
        _count_rows(planes.board, planes.layout(ply), reached, chunks.start, counts)
        return counts


class PlyRows:
    """Reads one ply's rows. It keeps that ply's files mapped, so it should not live long."""

    def __init__(self, planes: Planes, ply: int, full: bool) -> None:
        self._planes = planes
        self._ply = ply
        self._full = full
        kinds = ("rows", "reached", "codes", *(("ranks", "paths", "chances") if full else ()))
        self._views = {kind: planes.view(kind, ply) for kind in kinds}
        if full:
            self._views["codes after"] = planes.view("codes", ply + 1)
        self._packed_of = packed_by_code(ply)

    def read(self, rows: range) -> dict[str, Array]:
        """They are counted from the ply's first."""
        planes, views = self._planes, self._views
        chunk = int(views["rows"].searchsorted(rows.start, "right")) - 1
        listed = _Listed(
            np.empty(len(rows), np.int64),
            np.empty(len(rows), np.int16),
            np.empty(len(rows), np.int64),
            np.empty(len(rows), np.int32),
        )
        _list_rows(
            planes.board,
            planes.layout(self._ply),
            views["reached"],
            views["codes"],
            self._packed_of,
            self._ply << planes.engine.game.codec.stage_shift,
            chunk,
            rows.start - int(views["rows"][chunk]),
            listed,
        )
        is_last = self._ply == planes.placement.cells
        found = {
            "stored_key": listed.ranked_keys,
            "packed": listed.packed,
            "weight": listed.weights,
            "drawn": listed.packed == 0 if is_last else np.zeros(len(rows), np.bool_),
        }
        return found | self._described(listed) if self._full else found

    def _described(self, listed: _Listed) -> dict[str, Array]:
        planes, views = self._planes, self._views
        count = len(listed.packed)
        keys = np.full(count, planes.engine.game.start)
        ratings = np.empty((len(MOVE_COLUMNS), count), np.int16)
        paths = np.empty(count, WIDE_COUNT)
        chances = np.empty(count)
        _describe(
            planes.board,
            planes.layout(self._ply),
            planes.layout(self._ply + 1),
            views["reached"],
            views["ranks"],
            views["paths"],
            views["chances"],
            views["codes after"],
            np.repeat(planes.placement.move_numbers, planes.placement.stack_bits),
            listed,
            keys,
            ratings,
            paths,
            chances,
        )
        return {
            "key": keys,
            **dict(zip(MOVE_COLUMNS, ratings, strict=True)),
            "ply": np.full(count, self._ply, np.int16),
            "paths": paths.view(PATHS),
            "probability": chances,
        }

"""The first pass over a phase: which slots are positions, and what is known of them from outside.

| plane   | has a bit for                                          |
|---------|--------------------------------------------------------|
| present | each position and each stand-in                        |
| ongoing | each position where the game goes on                   |
| inside  | each of those that has no exit                         |
| rows    | each position that is a row of the table               |
| drawn   | each position where the game has ended in a draw       |

A **seed** is a slot with news at some level, which is a count of plies. It is WON or LOST there,
or else it is RELEASED: its exits all lose by then, so from there on its links decide.
Each distance has a ledger of seeds, with a chunk for each block and a part for each level and kind.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, Ends, Integers, Keys, MoveNumbers
from ...game.kernel import count_bits, kernel, lowest_bit
from ...game.outcome import DRAW, ONGOING
from ...game.tiles import TILE_BITS, TILE_WORDS, WORD_BITS
from ...jit.compiled import BareCompiled
from ..budget import pieces
from ..packing import MATE, sign
from ..work.column import Checksum
from .known import BY_OUTCOME, DEEPEST, Known, code_for, depth_in, packed_in, result_in
from .layout import Layout
from .ledger import QUARTER, head_of
from .size import BLOCK_SLOTS, BLOCK_TILES, BLOCK_WORDS

WON, LOST, RELEASED = range(3)
KINDS = 3
SWEEP_PLANES, ROW_PLANES = ("present", "ongoing", "inside"), ("rows", "drawn")

_PARTS = KINDS * (DEEPEST + 2)
_EXIT_ROWS = 1 << 13
_NO_PART = -1

rules: Any = None  # `BareCompiled` binds this name to each game's Tiling and Symmetry


class _Survey(NamedTuple):
    """Planes of one block."""

    positions: Integers
    rows: Integers
    doubtful: Integers
    """The game may be over."""
    stand_ins: Integers


class _Seeds(NamedTuple):
    slots: Array
    codes: Array
    """As in `known.py`."""
    are_exits: bool
    """The code is then that of the slot's best exit."""


class Seeded(NamedTuple):
    """One block."""

    chunks: list[Array]
    """By distance."""
    row_counts: Integers
    """By tile."""
    checksums: dict[str, Checksum]


def _survey(tiles: Keys, reduces: bool, survey: _Survey, row_counts: Integers) -> None:
    for number in range(len(tiles)):
        for square in range(TILE_WORDS):
            word = tiles[number] | (square << WORD_BITS)
            positions, rows, doubtful, stand_ins = rules.survey(word)
            if rows and reduces and rules.canonical(word) >> WORD_BITS != word >> WORD_BITS:
                rows = 0
            rest = rows if rows and reduces and rules.is_symmetric(word) else 0
            while rest:
                key = word | lowest_bit(rest)
                if rules.canonical(key) != key:
                    rows ^= rest & -rest
                rest &= rest - 1
            at = number * TILE_WORDS + square
            survey.positions[at], survey.rows[at] = positions, rows
            survey.doubtful[at], survey.stand_ins[at] = doubtful, stand_ins
            row_counts[number] += count_bits(rows)


def _stand_for(keys: Keys) -> None:
    for i in range(len(keys)):
        keys[i] = rules.stands_for(keys[i])


def _list_exits(keys: Keys, ends: Ends, children: Keys, moves: MoveNumbers) -> int:
    count = 0
    for i in range(len(keys)):
        count = ends[i] = rules.exits(keys[i], children, moves, count)
    return count


@BareCompiled
def _list_slots(tiles: Keys, plane: Integers, slots: Array, keys: Keys) -> None:
    at = 0
    for word in range(len(plane)):
        rest = plane[word]
        while rest:
            slots[at] = slot = (word << WORD_BITS) | lowest_bit(rest)
            keys[at] = tiles[slot >> TILE_BITS] | (slot & ((1 << TILE_BITS) - 1))
            at += 1
            rest &= rest - 1


@BareCompiled
def _set_slots(slots: Array, plane: Integers) -> None:
    for i in range(len(slots)):
        plane[slots[i] >> WORD_BITS] |= 1 << (slots[i] & 63)


@BareCompiled
def _best_exits(ends: Ends, theirs: Array, codes: Array) -> None:
    """The best depth and the best result under the rule may come by different moves."""
    start = 0
    for i in range(len(ends)):
        worst, worst_result = MATE, 2
        for edge in range(start, ends[i]):
            worst = min(worst, packed_in(theirs[edge]))
            worst_result = min(worst_result, result_in(theirs[edge]))
        depth = MATE - abs(worst) + 1 if worst else 0
        codes[i] = code_for(-worst_result, depth) if ends[i] > start else 0
        start = ends[i]


@kernel
def _part_for(code: int, is_exit: bool, limit: int) -> int:
    """With no `limit` the level is the depth, and else the dtz."""
    result = result_in(code)
    level = depth_in(code)
    if limit:
        level = (limit if abs(result) == 1 else 0) + is_exit
    kind = WON if result > 0 else (RELEASED if is_exit else LOST)
    return KINDS * level + kind if sign(result) else _NO_PART


@BareCompiled
def _file_seeds(seeds: _Seeds, limit: int, last: Array, ends: Integers, records: Array) -> None:
    """Add to each part's records. Where there is no room for records, only move `ends` on."""
    for i in range(len(seeds.slots)):
        part = _part_for(seeds.codes[i], seeds.are_exits, limit)
        if part == _NO_PART:
            continue
        quarter = seeds.slots[i] // QUARTER
        ends[part] += last[part] != quarter
        last[part] = quarter
        if len(records):
            records[ends[part] - 1] |= (quarter << QUARTER) | (1 << (seeds.slots[i] % QUARTER))


def _chunk_of(seeds: list[_Seeds], limit: int) -> Array:
    def file_all(ends: Integers, records: Array) -> None:
        last = np.full(_PARTS, -1, np.int32)
        for own in seeds:
            _file_seeds(own, limit, last, ends, records)

    counts = np.zeros(_PARTS, np.int64)
    file_all(counts, np.empty(0, np.uint32))
    head = head_of(counts[: np.flatnonzero(counts).max(initial=-1) + 1])
    chunk = np.zeros(head[-1], np.uint32)
    chunk[: len(head)] = head
    file_all(head[1:-1].astype(np.int64), chunk)
    return chunk


def _plane_of(slots: Array) -> Integers:
    plane = np.zeros(BLOCK_WORDS, np.int64)
    _set_slots(slots, plane)
    return plane


def _members(tiles: Keys, plane: Integers) -> tuple[Array, Keys]:
    """The slots that are set, and their keys."""
    count = int(np.bitwise_count(plane.view(np.uint64)).sum())
    slots, keys = np.empty(count, np.int32), np.empty(count, np.int64)
    _list_slots(tiles, plane, slots, keys)
    return slots, keys


class Seed:
    """Writes one block's part of the planes. The phases before must be in `Known`."""

    def __init__(self, layout: Layout, phase: int) -> None:
        assert BLOCK_SLOTS // QUARTER <= 1 << QUARTER
        self._layout = layout
        self._phase = layout.phases[phase]
        self._engine = layout.engine
        self._compiled = layout.directory.compiled
        self._known = Known(layout)

    def __call__(self, block: int) -> Seeded:
        layout, tiles = self._layout, self._phase.tiles_of(block)
        known = self._known.mapped()
        survey = _Survey(*np.zeros((len(_Survey._fields), BLOCK_WORDS), np.int64))
        row_counts = np.zeros(BLOCK_TILES, np.int64)
        self._compiled(_survey)(tiles, self._engine.reduces, survey, row_counts)

        slots, keys = _members(tiles, survey.doubtful)
        outcomes = self._engine.outcomes(keys)
        is_over = outcomes != ONGOING
        endings = _Seeds(slots[is_over], BY_OUTCOME[outcomes[is_over]], False)
        ongoing = survey.positions & ~_plane_of(endings.slots)

        side = block in self._phase.blocks[1]
        exits = list(self._exits(tiles, ongoing, known)) if layout.directory.has_exits[side] else []
        leaving = np.concatenate([np.empty(0, np.int32), *(own.slots for own in exits)])
        planes = {
            "present": survey.positions | survey.stand_ins,
            "ongoing": ongoing,
            "inside": ongoing & ~_plane_of(leaving),
            "rows": survey.rows,
            "drawn": _plane_of(slots[outcomes == DRAW]),
        }
        checksums = {
            kind: layout.plane(kind, self._phase.number).put(block * BLOCK_WORDS, plane)
            for kind, plane in planes.items()
        }
        seeds = [endings, self._stand_ins(tiles, survey.stand_ins, known), *exits]
        limits = (layout.limit if distance == "dtz" else 0 for distance in layout.distances)
        return Seeded([_chunk_of(seeds, limit) for limit in limits], row_counts, checksums)

    def _stand_ins(self, tiles: Keys, plane: Integers, known: Array) -> _Seeds:
        slots, keys = _members(tiles, plane)
        self._compiled(_stand_for)(keys)
        self._engine.reduce(keys)
        return _Seeds(slots, self._known.look_up(known, keys), False)

    def _exits(self, tiles: Keys, plane: Integers, known: Array) -> Iterator[_Seeds]:
        slots, keys = _members(tiles, plane)
        children = np.empty(_EXIT_ROWS * self._engine.game.move_limit + 1, np.int64)
        moves = np.empty(len(children), np.int16)
        for rows in pieces(range(len(keys)), _EXIT_ROWS):
            own = slice(rows.start, rows.stop)
            ends = np.empty(len(rows), np.int32)
            found = children[: self._compiled(_list_exits)(keys[own], ends, children, moves)]
            self._engine.reduce(found)
            codes = np.empty(len(rows), np.int16)
            _best_exits(ends, self._known.look_up(known, found), codes)
            has_exit = codes != 0
            yield _Seeds(slots[own][has_exit], codes[has_exit], True)

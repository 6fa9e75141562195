"""Kalah, under the rules of Irving, Donkers and Uiterwijk: whole games, and endgame tables."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.index import Ranking, one, same
from tablebase.game.interface import ONGOING, Game, Kernels, PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.scene import Scene
from tablebase.game.search import Tactics

from ..common.seeds import (
    EFFECT_BITS,
    MAX_SEEDS,
    SeedsEndgame,
    move_number,
    outcome_of,
    pit_name,
    read_numbers,
    row_of,
    shares,
    total,
    write_number,
    write_pits,
)
from .search import tactics
from .sowing import MAX_IN_ALL, MAX_PITS, build_sow

_COLON, _SLASH, _SPACE, _X, _O = b":/ XO"


def _rules(pits: int, noempty: bool) -> str:
    return (
        f"Kalah with {pits} pits a side. Sowing runs through your own store, not the other's. "
        "Ending in your store gives another move, and each sowing is a ply. Ending in an empty pit "
        "of your own captures that seed and the pit opposite, "
        + ("if that has seeds. " if noempty else "even if that is empty. ")
        + "The game ends once either row is empty, and the rest go to their owner."
    )


class Endgame(SeedsEndgame):
    """No position repeats, but the solver for cycles needs no order of the positions."""

    row_bytes = 0.7, 2.3

    def __init__(self, pits: int, seeds: int, noempty: bool) -> None:
        super().__init__(f"kalah-{pits}-n{{}}" + "-noempty" * noempty, pits, seeds)
        self._noempty = noempty
        self.rules = f"{_rules(pits, noempty)} This table has up to {seeds} seeds in the pits."

    def build_kernels(self) -> Kernels:
        unpack, rank, shift = self.unpack, self.shares.rank_rows, self.stage_shift
        pits, length, sow = self.pits, 2 * self.pits, build_sow(self.pits, self._noempty)
        outcome, score = self.build_ending(kernel(lambda own, other: own * other == 0))

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            cells = buffer(length)
            unpack(key, cells)
            own, other = row_of(cells, 0, pits), row_of(cells, pits, length)
            for pit in range(pits):
                first, second, gain, again = sow(own, other, pit)
                place = rank(first if again else second, second if again else first)
                keys[at] = (key >> shift) - gain << shift | place
                moves[at] = move_number(pit, gain, again)
                at += cells[pit] > 0
            return at

        text = self.build_text()
        return Kernels(outcome, children, same, one, text, same, name=pit_name, score=score)

    def build_tactics(self) -> Tactics:
        pits = self.pits

        def enter(key: int) -> tuple[int, int, int]:
            cells = buffer(2 * pits)
            self.unpack(key, cells)
            return row_of(cells, 0, pits), row_of(cells, pits, 2 * pits), 0

        return tactics(pits, self._noempty, enter)

    def build_ranking(self) -> Ranking:
        unpack, rank, shift = self.unpack, self.shares.rank, self.stage_shift
        pits, length, noempty = self.pits, 2 * self.pits, self._noempty
        sow, rank_rows = build_sow(pits, noempty), self.shares.rank_rows

        @kernel
        def parents(key: int, keys: Buffer, at: int) -> int:
            # A move with no gain stays in its own row, so it ends before the next empty pit.
            cells, pit = buffer(length), -1
            unpack(key, cells)
            for last in range(pits, length):
                if not cells[last]:
                    for cell in range(pit + 1 if pit >= 0 else last, last):
                        cells[cell] += 1
                        cells[pit] = 0
                    pit = last
                elif pit >= 0:
                    captures = cells[last] == 1 and (cells[length - 1 - last] > 0 or not noempty)
                    cells[last] -= 1
                    cells[pit] += 1
                    keys[at] = key >> shift << shift | rank(cells, pits)
                    at += not captures
            return at

        @kernel
        def leaving(key: int, keys: Buffer, moves: Buffer, at: int) -> tuple[int, int]:
            # Ranks cost the most, so the moves are sorted out first, and without a branch.
            cells, firsts, seconds = buffer(length), buffer(pits), buffer(pits)
            count = staying = 0
            unpack(key, cells)
            own, other = row_of(cells, 0, pits), row_of(cells, pits, length)
            for pit in range(pits):
                first, second, gain, again = sow(own, other, pit)
                firsts[count], seconds[count] = (first, second) if again else (second, first)
                keys[at + count] = (key >> shift) - gain << shift
                moves[at + count] = move_number(pit, gain, again)
                legal = (cells[pit] > 0) & (other != 0)
                count, staying = count + (legal & (gain > 0)), staying + (legal & (gain == 0))
            for move in range(count):
                keys[at + move] |= rank_rows(firsts[move], seconds[move])
            return at + count, staying

        return self.ranking_with(parents)._replace(leaving=leaving)


class Kalah(Game):
    """The cells are first's pits, second's pits, and then their stores.

    The stage is the side to move, below a sum that every move raises: each seed counts the number
    of its pit, and in a store more than any sowing can lose.
    """

    row_bytes, relative_time = (2.0, 10.0), 5.0
    symmetry, symmetry_order = "nothing", 1
    effect_bits, max_name, extra_turns, uneven = EFFECT_BITS, 3, True, True
    move_pattern = SeedsEndgame.move_pattern
    notation = (
        "A board is first's pits and store, then second's, each from its owner's left, and then X "
        "(first) or O to move: 3,3,3:0/3,3,3:0 X. A move is a pit, from 1. `score` is the final "
        "margin."
    )

    def __init__(self, pits: int, each: int, noempty: bool) -> None:
        self._pits, self._seeds, self._noempty = pits, 2 * pits * each, noempty
        self.variant = f"kalah-{pits}x{each}" + "-noempty" * noempty
        self.rules = f"{_rules(pits, noempty)} Each pit starts with {each}."
        self._ways = math.comb(self._seeds + 2 * pits + 1, self._seeds)
        self.stage_shift, self.max_score = self._ways.bit_length(), self._seeds
        self.last_stage = self.max_step = 2 * self._seeds * pits * pits + 1
        self.max_moves, self.max_text = pits, 6 * pits + 12
        self.start = self._pack([each] * 2 * pits + [0, 0], 0)

    @cached_property
    def _pack(self) -> Callable[[Buffer, int], int]:
        rank, pits, shift = (
            shares(2 * self._pits + 2, self._seeds).rank,
            self._pits,
            self.stage_shift,
        )

        @kernel
        def pack(cells: Buffer, side: int) -> int:
            progress = (cells[2 * pits] + cells[2 * pits + 1]) * pits * pits
            for pit in range(pits):
                progress += pit * (cells[pit] + cells[pits + pit])
            return (progress << 1 | side) << shift | rank(cells, 0)

        return pack

    def build_kernels(self) -> Kernels:
        pits, seeds, shift, pack = self._pits, self._seeds, self.stage_shift, self._pack
        length, size, sow = 2 * pits, 2 * pits + 2, build_sow(pits, self._noempty)
        unrank = shares(size, seeds).unrank

        @kernel
        def unpack(key: int, cells: Buffer) -> int:
            """Returns the side to move."""
            unrank(key & (1 << shift) - 1, seeds, cells)
            return key >> shift & 1

        @kernel
        def score(key: int) -> int:
            cells = buffer(size)
            side = unpack(key, cells)
            return (2 * (total(cells, 0, pits) + cells[length]) - seeds) * (1 - 2 * side)

        @kernel
        def outcome(key: int) -> int:
            cells = buffer(size)
            unpack(key, cells)
            over = total(cells, 0, pits) * total(cells, pits, length) == 0
            return outcome_of(score(key)) if over else ONGOING

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            cells = buffer(size)
            side = unpack(key, cells)
            own, other = side * pits, pits - side * pits
            rows = row_of(cells, own, own + pits), row_of(cells, other, other + pits)
            stores = cells[length], cells[length + 1]
            for pit in range(pits):
                if rows[0] >> 8 * pit & 255:
                    first, second, gain, again = sow(rows[0], rows[1], pit)
                    for cell in range(pits):
                        cells[own + cell] = first >> 8 * cell & 255
                        cells[other + cell] = second >> 8 * cell & 255
                    cells[length], cells[length + 1] = stores
                    cells[length + side] += gain
                    keys[at], moves[at] = (
                        pack(cells, side ^ (not again)),
                        move_number(pit, 0, again),
                    )
                    at += 1
            return at

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            cells = buffer(size)
            side = unpack(key, cells)
            for row in range(2):
                at = write_pits(cells, row * pits, row * pits + pits, out, at)
                out[at] = _COLON
                at = write_number(cells[length + row], out, at + 1)
                out[at] = _SPACE if row else _SLASH
                at += 1
            out[at] = _O if side else _X
            return at + 1

        return Kernels(outcome, children, same, one, text, same, name=pit_name, score=score)

    def build_tactics(self) -> Tactics:
        pits, shift = self._pits, self.stage_shift
        unrank = shares(2 * pits + 2, self._seeds).unrank

        def enter(key: int) -> tuple[int, int, int]:
            cells = buffer(2 * pits + 2)
            unrank(key & (1 << shift) - 1, self._seeds, cells)
            first, second = row_of(cells, 0, pits), row_of(cells, pits, 2 * pits)
            lead = cells[-2] - cells[-1]
            return (second, first, -lead) if key >> shift & 1 else (first, second, lead)

        return tactics(pits, self._noempty, enter)

    def endings(self) -> Sequence[str]:
        # A table of the whole game's seeds would leave the proof nothing to say.
        seeds, rule = range(min(self._seeds - 1, MAX_SEEDS), 1, -1), "-noempty" * self._noempty
        return [f"kalah-{self._pits}-n{count}{rule}" for count in seeds]

    def is_move(self, word: str) -> bool:
        return word in map(str, range(1, self._pits + 1))

    def parse_board(self, text: str) -> int:
        shape, pits = f"{self._pits} pits and a store a side, and then X or O", self._pits
        if not (found := re.fullmatch(r"(.*)\s([xo])\s*", text.lower(), re.DOTALL)):
            raise PositionError("malformed", f"it needs {shape}")
        cells = read_numbers(found[1], [2 * pits + 2], [pits + 1], shape)
        if sum(cells) != self._seeds:
            raise PositionError("illegal", f"it has {sum(cells)} seeds, not {self._seeds}")
        cells.insert(-1, cells.pop(pits))
        return self._pack(cells, "xo".index(found[2]))

    def census(self, *, sample: bool) -> SizeEstimate:
        """A few in a hundred ways to share out the seeds can arise. This fits the solved sizes."""
        stages, share = self.last_stage + 1, max(0.026 * (self._pits - 2), 0.005)
        return SizeEstimate([math.ceil(2 * self._ways * share / stages)] * stages, "fitted")

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.pits_and_stores(board)


def build(given: Sequence[str]) -> Game:
    options = Options(given)
    noempty, seeds = options.flag("noempty"), options.pieces(most=MAX_SEEDS)
    if seeds:
        pits, *extra = options.numbers() or [MAX_PITS]
        each = 0 if extra else 1
    else:
        pits, each = options.size(most=None, default=(MAX_PITS, 4))
    options.finish()
    if not (1 <= pits <= MAX_PITS and 0 < 2 * pits * each <= MAX_IN_ALL):
        raise NameProblem(f"it has 1 to {MAX_PITS} pits a side, and up to {MAX_IN_ALL} seeds")
    return Endgame(pits, seeds, noempty) if seeds else Kalah(pits, each, noempty)


FAMILY = Family(
    name="kalah",
    title="Kalah",
    pattern="kalah-(PxS | P-nN)[-noempty]",
    example="kalah-3x3",
    build=build,
    solves="tables of small games and of endgames up to about 26 seeds, and a proof of 6x4",
    known="6x4 is a first-player win by 10 (published: Irving, Donkers and Uiterwijk, 2000)",
    lookalikes={
        "mancala": "mancala is many games, and their values differ. Say kalah, where a seed "
        "opposite an empty pit is captured; kalah-noempty, where it is not; or awari."
    },
    ladder=("kalah-3x3", "kalah-4x3", "kalah-6-n20"),
)

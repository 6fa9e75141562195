"""Games of seeds in pits. A key is a stage above the rank of a way to share out the seeds."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

from tablebase import words
from tablebase.game import scenes
from tablebase.game.index import CyclicGame, Ranking
from tablebase.game.interface import DRAW, ONGOING, PositionError
from tablebase.game.kernel import Buffer, ConstArray, buffer, kernel
from tablebase.game.scene import Scene

EFFECT_BITS = 7
STAGE_SHIFT = 57
"""Of an endgame table."""
MAX_SEEDS = 63
"""That one move may gain."""

_LISTED = 3
_ZERO, _COMMA, _SLASH = b"0,/"


class Shares(NamedTuple):
    """Kernels over a row of cells with so many seeds in each."""

    rank: Callable[[Buffer, int], int]
    """`(cells, first)`, of the row that begins at `first`, and wraps round."""
    unrank: Callable[[int, int, Buffer], int]
    """`(rank, seeds, cells)`"""
    rank_rows: Callable[[int, int], int]
    """As `rank`, from the two halves, each as by `row_of`."""


def shares(length: int, most: int) -> Shares:
    stride = most + 1
    ways = ConstArray(math.comb(n + i, i + 1) for i in range(length - 1) for n in range(stride))
    # The first cells change fastest, and would defeat the branch predictor; so they are looked up.
    listed = min(_LISTED, length - 1)
    sums = combinations_with_replacement(range(most, -1, -1), listed)
    firsts = ConstArray([sum(n << 8 * i for i, n in enumerate(own[::-1])) for own in sums][::-1])

    @kernel
    def rank(cells: Buffer, first: int) -> int:
        total = seeds = 0
        for i in range(length - 1):
            seeds += cells[i + first if i + first < length else i + first - length]
            total += ways[i * stride + seeds]
        return total

    @kernel
    def unrank(rank: int, seeds: int, cells: Buffer) -> int:
        for i in range(length - 2, listed - 1, -1):
            before = seeds
            while ways[i * stride + seeds] > rank:
                seeds -= 1
            cells[i + 1], rank = before - seeds, rank - ways[i * stride + seeds]
        for i in range(listed - 1, -1, -1):
            before, seeds = seeds, firsts[rank] >> 8 * i & 255
            cells[i + 1] = before - seeds
        cells[0] = seeds
        return 0

    half = length // 2
    mask = (1 << 8 * half) - 1
    ones = mask // 255

    @kernel
    def rank_rows(first: int, second: int) -> int:
        sums = first * ones & mask  # each byte becomes the sum of those up to it
        later = (second + (sums >> 8 * half - 8)) * ones & mask
        total = 0
        for i in range(length - 1):
            total += ways[i * stride + ((sums if i < half else later) >> 8 * (i % half) & 255)]
        return total

    return Shares(rank, unrank, rank_rows)


@kernel
def row_of(cells: Buffer, start: int, stop: int) -> int:
    """A byte for each cell."""
    row = 0
    for cell in range(start, stop):
        row |= cells[cell] << 8 * (cell - start)
    return row


@kernel
def move_number(pit: int, gain: int, again: bool) -> int:
    return pit << EFFECT_BITS | gain << 1 | again


@kernel
def write_number(number: int, out: Buffer, at: int) -> int:
    for power in (100, 10):
        out[at] = _ZERO + number // power % 10
        at += number >= power
    out[at] = _ZERO + number % 10
    return at + 1


@kernel
def write_pits(cells: Buffer, start: int, stop: int, out: Buffer, at: int) -> int:
    for cell in range(start, stop):
        at = write_number(cells[cell], out, at)
        out[at] = _COMMA
        at += 1
    return at - 1


@kernel
def pit_name(key: int, move: int, out: Buffer, at: int) -> int:
    return write_number((move >> EFFECT_BITS) + 1, out, at)


@kernel
def total(cells: Buffer, start: int, stop: int) -> int:
    seeds = 0
    for cell in range(start, stop):
        seeds += cells[cell]
    return seeds


@kernel
def outcome_of(score: int) -> int:
    return DRAW + (score > 0) - (score < 0)


def read_numbers(text: str, counts: Sequence[int], firsts: Sequence[int], shape: str) -> list[int]:
    """There are so many in all, and so many before the first slash, if there is one."""
    rows = [re.findall(r"[^\s,;:()\[\]]+", row) for row in re.split("[/|]", text)]
    found = [word for row in rows for word in row]
    first = len(next(filter(None, rows), ()))
    sound = len(found) in counts and first in (*firsts, len(found))
    if not sound or not all(re.fullmatch("[0-9]{1,4}", word) for word in found):
        raise PositionError("malformed", f"it needs {shape}")
    return list(map(int, found))


class SeedsEndgame(CyclicGame):
    """Every board of up to so many seeds, from the mover's side, with captured seeds left out.

    The stage is the seeds. The mover's pits come first, and sowing runs on into the other's.
    """

    endgame = gains = True
    symmetry, symmetry_order = "nothing", 1
    effect_bits, max_name = EFFECT_BITS, 3
    last_stage, max_score = MAX_SEEDS, MAX_SEEDS
    move_pattern = r"[^\s,;]"
    notation = (
        "A board is the mover's pits, then the other's, each from its owner's left: 1,0,2/0,3,1. "
        "The seeds that each has captured may follow, as in 1,0,2/0,3,1 5,4. A move is a pit, "
        "from 1. `score` is the "
        "margin still to be gained, and `depth` runs to the next gain or the end."
    )

    def __init__(self, series: str, pits: int, seeds: int) -> None:
        """`series` is the variant's name, with {} for the seeds."""
        self._series, self.pits, self.seeds = series, pits, seeds
        self.variant, self.max_moves, self.max_text = series.format(seeds), pits, 6 * pits + 2
        self.stage_shift, self.max_predecessors = STAGE_SHIFT, pits * MAX_SEEDS
        self.start = self.parse_board(",".join(map(str, self._spread(seeds))))

    def _spread(self, seeds: int) -> list[int]:
        turns = [pit // 2 + pit % 2 * self.pits for pit in range(2 * self.pits)]
        return [(seeds + len(turns) - 1 - turns.index(pit)) // len(turns) for pit in sorted(turns)]

    @property
    def kernel_id(self) -> str:
        return self._series

    @cached_property
    def shares(self) -> Shares:
        return shares(2 * self.pits, MAX_SEEDS)

    @cached_property
    def unpack(self) -> Callable[[int, Buffer], int]:
        unrank, shift = self.shares.unrank, self.stage_shift
        return kernel(lambda key, cells: unrank(key & (1 << shift) - 1, key >> shift, cells))

    def build_ending(
        self, over: Callable[[int, int], bool]
    ) -> tuple[Callable[[int], int], Callable[[int], int]]:
        """`outcome` and `score`, from whether the seeds in each row mean that the game is over."""
        unpack, pits, length, shift = self.unpack, self.pits, 2 * self.pits, self.stage_shift

        @kernel
        def score(key: int) -> int:
            cells = buffer(length)
            unpack(key, cells)
            return 2 * total(cells, 0, pits) - (key >> shift)

        @kernel
        def outcome(key: int) -> int:
            margin, seeds = score(key), key >> shift
            return outcome_of(margin) if over(seeds + margin >> 1, seeds - margin >> 1) else ONGOING

        return outcome, score

    def build_text(self) -> Callable[[int, Buffer, int], int]:
        unpack, pits, length = self.unpack, self.pits, 2 * self.pits

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            cells = buffer(length)
            unpack(key, cells)
            at = write_pits(cells, 0, pits, out, at)
            out[at] = _SLASH
            return write_pits(cells, pits, length, out, at + 1)

        return text

    def ranking_with(self, parents: Callable[[int, Buffer, int], int]) -> Ranking:
        unpack, rank_cells, shift = self.unpack, self.shares.rank, self.stage_shift
        pits, length = self.pits, 2 * self.pits

        @kernel
        def passed(key: int) -> int:
            cells = buffer(length)
            unpack(key, cells)
            return key >> shift << shift | rank_cells(cells, pits)

        rank = kernel(lambda key: (0, key & (1 << shift) - 1))
        page, unrank = (
            kernel(lambda stage, lead: stage << shift),
            kernel(lambda page, tail: page | tail),
        )
        return Ranking(rank, page, unrank, parents, passed)

    def groups(self) -> Sequence[Sequence[int]]:
        return [[seeds] for seeds in range(self.seeds + 1)]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, math.comb(stage + 2 * self.pits - 1, stage)

    def smaller(self) -> Sequence[str]:
        return [self._series.format(seeds) for seeds in range(self.seeds - 1, 1, -1)]

    def is_move(self, word: str) -> bool:
        return word in map(str, range(1, self.pits + 1))

    def _numbers(self, text: str) -> list[int]:
        """The pits, and then any captured seeds."""
        pits, row = self.pits, ",".join("0" * self.pits)
        shape = f"{pits} pits a side, and if you like each side's captured seeds: {row}/{row} 5,4"
        numbers = read_numbers(
            text, (2 * pits, 2 * pits + 2), (pits, pits + 1, 2 * pits + 1), shape
        )
        gaps = re.findall(r"(?<=\d)\D+(?=\d)", text)
        # With no slash, only a gap of its own sets the captured seeds apart from the pits.
        apart = len(numbers) == 2 * pits or gaps[2 * pits - 1] not in gaps[: 2 * pits - 1]
        if not apart and not re.search("[/|]", text):
            reason = f"the stores may follow each row or both, so put / between the rows: {shape}"
            raise PositionError("malformed", reason)
        if len(re.findall(r"\d+", re.split("[/|]", text)[0])) == pits + 1:
            # Each row ends in its store, as on the board.
            numbers = read_numbers(text, [2 * pits + 2], [pits + 1], shape)
            numbers.insert(-1, numbers.pop(pits))
        return numbers

    def parse_board(self, text: str) -> int:
        cells = self._numbers(text)[: 2 * self.pits]
        if (seeds := sum(cells)) > self.seeds:
            command = words.command("generate", self._series.format(seeds))
            raise PositionError("not", f"it has {seeds} seeds, and needs `{command}`")
        return seeds << self.stage_shift | self.shares.rank(cells, 0)

    def with_banked(self, board: str, lead: int) -> str:
        return f"{board} {max(lead, 0)},{max(-lead, 0)}"

    def banked(self, board: str) -> int | None:
        captured = self._numbers(board)[2 * self.pits :]
        return captured[0] - captured[1] if captured else None

    def scene(self, board: str, turn: int) -> Scene:
        rows = [list(map(int, row.split(","))) for row in board.split("/")]
        return scenes.pits(rows[::-1] if turn else rows, turn=turn)

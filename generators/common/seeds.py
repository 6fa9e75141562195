"""Games of seeds in pits: ranking the ways to share out the seeds, and writing them."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tablebase.game import scenes
from tablebase.game.kernel import Buffer, ConstArray, kernel
from tablebase.game.logic import EFFECT_BITS
from tablebase.game.notation import MoveWriter, Notation, PositionError
from tablebase.game.scene import Scene

_LISTED, _OFTEN_LISTED = 3, 6
_OFTEN_RANKS = 1 << 15
_ZERO, _COMMA, _COLON, _SLASH, _SPACE, _X, _O = b"0,:/ XO"


class Shares(NamedTuple):
    """Kernels over a row of cells with so many seeds in each."""

    rank: Callable[[Buffer, int], int]
    """`(cells, first)`, of the row that begins at `first`, and wraps round."""
    unrank: Callable[[int, int, Buffer], int]
    """`(rank, seeds, cells)`"""
    rank_rows: Callable[[int, int], int]
    """As `rank`, from the two halves, each as by `row_of`."""


def _running_sums(cells: int, ranks: int) -> ConstArray:
    """For each of the first ranks of so many cells, a byte for the seeds up to each cell."""
    table = [0]
    for cell in range(cells):
        shorter, table, seeds = table, [], 0
        while len(table) < ranks:
            table += [
                sums | (seeds << (8 * cell)) for sums in shorter[: math.comb(seeds + cell, cell)]
            ]
            seeds += 1
    return ConstArray(table[:ranks])


def shares(length: int, most: int) -> Shares:
    stride = most + 1
    ways = ConstArray(math.comb(n + i, i + 1) for i in range(length - 1) for n in range(stride))
    # The first cells change fastest, and would defeat the branch predictor; so they are looked up.
    listed = min(_LISTED, length - 1)
    firsts = _running_sums(listed, math.comb(most + listed, listed))
    often = _OFTEN_LISTED if length > _OFTEN_LISTED else 0
    more_firsts = _running_sums(often, _OFTEN_RANKS if often else 1)

    @kernel
    def rank(cells: Buffer, first: int) -> int:
        total = seeds = 0
        for i in range(length - 1):
            seeds += cells[i + first if i + first < length else i + first - length]
            total += ways[i * stride + seeds]
        return total

    @kernel
    def search(rank: int, seeds: int, start: int, stop: int, cells: Buffer) -> tuple[int, int]:
        """Fill the cells after `start` up to `stop`, and return the rank and the seeds before."""
        for i in range(stop - 1, start - 1, -1):
            before = seeds
            while ways[i * stride + seeds] > rank:
                seeds -= 1
            cells[i + 1], rank = before - seeds, rank - ways[i * stride + seeds]
        return rank, seeds

    @kernel
    def spread(sums: int, seeds: int, count: int, cells: Buffer) -> int:
        for i in range(count - 1, -1, -1):
            before = seeds
            seeds = (sums >> (8 * i)) & 255
            cells[i + 1] = before - seeds
        cells[0] = seeds
        return 0

    @kernel
    def unrank(rank: int, seeds: int, cells: Buffer) -> int:
        rank, seeds = search(rank, seeds, max(often, listed), length - 1, cells)
        if often and rank < _OFTEN_RANKS:
            return spread(more_firsts[rank], seeds, often, cells)
        rank, seeds = search(rank, seeds, listed, often, cells)
        return spread(firsts[rank], seeds, listed, cells)

    half = length // 2
    mask = (1 << (8 * half)) - 1
    ones = mask // 255

    @kernel
    def rank_rows(first: int, second: int) -> int:
        sums = (first * ones) & mask  # each byte becomes the sum of those up to it
        later = ((second + (sums >> (8 * half - 8))) * ones) & mask
        total = 0
        for i in range(length - 1):
            total += ways[i * stride + (((sums if i < half else later) >> (8 * (i % half))) & 255)]
        return total

    return Shares(rank, unrank, rank_rows)


@kernel
def row_of(cells: Buffer, start: int, stop: int) -> int:
    """A byte for each cell."""
    row = 0
    for cell in range(start, stop):
        row |= cells[cell] << (8 * (cell - start))
    return row


@kernel
def move_number(pit: int, gain: int, again: bool) -> int:
    return (pit << EFFECT_BITS) | (gain << 1) | again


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
def write_row(cells: Buffer, start: int, stop: int, store: int, out: Buffer, at: int) -> int:
    at = write_pits(cells, start, stop, out, at)
    out[at] = _COLON
    return write_number(store, out, at + 1)


@kernel
def write_turn(turn: int, out: Buffer, at: int) -> int:
    out[at] = _SPACE
    out[at + 1] = _O if turn else _X
    return at + 2


@kernel
def write_slash(out: Buffer, at: int) -> int:
    out[at] = _SLASH
    return at + 1


@kernel
def _pit_name(key: int, move: int, out: Buffer, at: int) -> int:
    return write_number((move >> EFFECT_BITS) + 1, out, at)


@kernel
def total(cells: Buffer, start: int, stop: int) -> int:
    seeds = 0
    for cell in range(start, stop):
        seeds += cells[cell]
    return seeds


def read_numbers(text: str, counts: Sequence[int], firsts: Sequence[int], shape: str) -> list[int]:
    """There are so many in all, and so many before the first slash, if there is one."""
    rows = [re.findall(r"[^\s,;:()\[\]]+", row) for row in re.split("[/|]", text)]
    found = [word for row in rows for word in row]
    first = len(next(filter(None, rows), ()))
    sound = len(found) in counts and first in (*firsts, len(found))
    if not sound or not all(re.fullmatch("[0-9]{1,4}", word) for word in found):
        raise PositionError("malformed", f"it needs {shape}")
    return list(map(int, found))


class PitNotation(Notation):
    """A move is a pit, from 1."""

    move_pattern, max_name = r"[^\s,;]", 3

    def __init__(self, pits: int) -> None:
        self.pits = pits

    def build_write_move(self) -> MoveWriter:
        return _pit_name

    def is_move(self, word: str) -> bool:
        return word in map(str, range(1, self.pits + 1))


class StoresNotation(PitNotation):
    """A board is both rows, each with its store, and then the side to move."""

    def read_cells(self, text: str) -> tuple[list[int], int]:
        shape = f"{self.pits} pits and a store a side, and then X or O"
        if not re.search("[/|:xo]", text.lower()):
            text += " X"  # a bare list runs in sowing order, from the mover's first pit
        if not (found := re.fullmatch(r"(.*)\s([xo])\s*", text.lower(), re.DOTALL)):
            raise PositionError("malformed", f"it needs {shape}")
        cells = read_numbers(found[1], [2 * self.pits + 2], [self.pits + 1], shape)
        return cells, "xo".index(found[2])

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.pits_and_stores(board)

"""The keys and the notation of a whole game of Kalah."""

import math
from collections.abc import Callable
from functools import cached_property

from tablebase.game.codec import BoardCodec, Decoded
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.notation import Parsed, PositionError, Writer

from ..common.seeds import (
    Shares,
    StoresNotation,
    row_of,
    shares,
    write_row,
    write_slash,
    write_turn,
)
from . import rules


class WholeCodec(BoardCodec):
    """The cells are first's pits, second's pits, and then their stores.

        | progress | turn | the rank of the way in which the seeds are shared out |

    Every move raises the progress. Each seed adds the number of its pit, and in a store more than
    any sowing can lose.
    """

    uneven = True

    def __init__(self, pits: int, seeds: int) -> None:
        self.pits, self.seeds = pits, seeds
        self.ways = math.comb(seeds + 2 * pits + 1, seeds)
        self.stage_shift = self.ways.bit_length()
        self.last_stage = self.max_step = 2 * seeds * pits * pits + 1

    @cached_property
    def _shares(self) -> Shares:
        return shares(2 * self.pits + 2, self.seeds)

    @cached_property
    def pack(self) -> Callable[[Buffer, int], int]:
        rank = self._shares.rank
        pits = self.pits
        shift = self.stage_shift

        @kernel
        def pack(cells: Buffer, side: int) -> int:
            progress = (cells[2 * pits] + cells[2 * pits + 1]) * pits * pits
            for pit in range(pits):
                progress += pit * (cells[pit] + cells[pits + pit])
            return (((progress << 1) | side) << shift) | rank(cells, 0)

        return pack

    @cached_property
    def unpack(self) -> Callable[[int, Buffer], int]:
        unrank = self._shares.unrank
        seeds = self.seeds
        shift = self.stage_shift

        @kernel
        def unpack(key: int, cells: Buffer) -> int:
            """Returns the side to move."""
            unrank(key & ((1 << shift) - 1), seeds, cells)
            return (key >> shift) & 1

        return unpack

    def build_decode(self) -> Callable[[int], Decoded]:
        unpack = self.unpack
        pits = self.pits
        stores = 2 * self.pits
        size = 2 * self.pits + 2

        @kernel
        def decode(key: int) -> Decoded:
            cells = buffer(size)
            turn = unpack(key, cells)
            first = row_of(cells, 0, pits)
            second = row_of(cells, pits, stores)
            lead = cells[stores] - cells[stores + 1]
            return (second, first, turn, -lead) if turn else (first, second, turn, lead)

        return decode

    def build_encode(self) -> Callable[[int, int, int, int], int]:
        pack = self.pack
        pits = self.pits
        stores = 2 * self.pits
        size = 2 * self.pits + 2
        seeds = rules.build_seeds(pits)
        every_seed = self.seeds

        @kernel
        def encode(own: int, other: int, turn: int, lead: int) -> int:
            cells = buffer(size)
            first, second, lead = (other, own, -lead) if turn else (own, other, lead)
            for pit in range(pits):
                cells[pit] = (first >> (8 * pit)) & 255
                cells[pits + pit] = (second >> (8 * pit)) & 255
            stored = every_seed - seeds(own + other)
            cells[stores] = (stored + lead) >> 1
            cells[stores + 1] = (stored - lead) >> 1
            return pack(cells, turn)

        return encode


class WholeNotation(StoresNotation):
    description = (
        "A board is first's pits and store, then second's, each from its owner's left, and then X "
        "(first) or O to move: 3,3,3:0/3,3,3:0 X. A move is a pit, from 1. `score` is the final "
        "margin."
    )

    def __init__(self, codec: WholeCodec) -> None:
        super().__init__(codec.pits)
        self._codec = codec
        self.max_text = 6 * codec.pits + 12

    def build_write(self) -> Writer:
        unpack = self._codec.unpack
        pits = self.pits
        stores = 2 * self.pits
        size = 2 * self.pits + 2

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            cells = buffer(size)
            turn = unpack(key, cells)
            at = write_slash(out, write_row(cells, 0, pits, cells[stores], out, at))
            at = write_row(cells, pits, stores, cells[stores + 1], out, at)
            return write_turn(turn, out, at)

        return write

    def parse(self, text: str) -> Parsed:
        cells, turn = self.read_cells(text)
        if sum(cells) != self._codec.seeds:
            raise PositionError("illegal", f"it has {sum(cells)} seeds, not {self._codec.seeds}")
        cells.insert(-1, cells.pop(self.pits))
        return Parsed(self._codec.pack(cells, turn))

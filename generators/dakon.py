"""Dakon's winning openings: a first turn that leaves the opponent too few seeds to fill a pit."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase.game.codec import Codec
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.logic import DRAWN, EFFECT_BITS, LOST, OPEN, KeyLogic
from tablebase.game.notation import Parsed, PositionError, Writer
from tablebase.game.size import SizeEstimate

from .common.seeds import (
    StoresNotation,
    move_number,
    total,
    write_row,
    write_slash,
    write_turn,
)


class DakonCodec(Codec):
    """| first's store | the turn is over | a field for each pit, from the last to the first |"""

    uneven = True

    def __init__(self, pits: int) -> None:
        self.pits = pits
        self.seeds = 2 * pits * pits
        self.field_bits = self.seeds.bit_length()
        self.stage_shift = 2 * pits * self.field_bits
        self.last_stage = self.max_step = 2 * self.seeds + 1

    @cached_property
    def unpack(self) -> Callable[[int, Buffer], int]:
        pits = self.pits
        bits = self.field_bits
        shift = self.stage_shift
        mask = (1 << bits) - 1

        @kernel
        def unpack(key: int, cells: Buffer) -> int:
            """In the order of sowing, with the store in the middle."""
            for pit in range(2 * pits):
                cells[pit + (pit >= pits)] = (key >> (pit * bits)) & mask
            cells[pits] = key >> (shift + 1)
            return 0

        return unpack

    def pack(self, pits: Sequence[int], store: int, is_over: int) -> int:
        fields = sum(seeds << (pit * self.field_bits) for pit, seeds in enumerate(pits))
        return ((2 * store + is_over) << self.stage_shift) | fields


def logic(codec: DakonCodec) -> KeyLogic:
    unpack = codec.unpack
    pits = codec.pits
    bits = codec.field_bits
    shift = codec.stage_shift
    target = codec.seeds - pits
    lap = 2 * pits + 1
    mask = (1 << bits) - 1

    @kernel
    def result(key: int) -> int:
        if not (key >> shift) & 1:
            return OPEN
        return LOST if key >> (shift + 1) > target else DRAWN

    @kernel
    def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
        cells = buffer(lap)
        for pit in range(pits):
            unpack(key, cells)
            last, sowing = pit, cells[pit] > 0
            while sowing:
                hand, cells[last] = cells[last], 0
                for _ in range(hand):
                    last = last + 1 if last + 1 < lap else 0
                    cells[last] += 1
                sowing = last != pits and cells[last] > 1
            if last < pits:
                cells[pits] += cells[last] + cells[2 * pits - last]
                cells[last] = cells[2 * pits - last] = 0
            again = last == pits and cells[pits] <= target and total(cells, 0, pits) > 0
            child = (2 * cells[pits] + (not again)) << shift
            for other in range(2 * pits):
                child |= cells[other + (other >= pits)] << (other * bits)
            keys[at], moves[at] = child, move_number(pit, 0, again)
            at += ((key >> (pit * bits)) & mask) != 0
        return at

    return KeyLogic(result, successors, EFFECT_BITS)


class DakonNotation(StoresNotation):
    description = (
        "A board is first's pits and store, then second's, each from its owner's left, and then X "
        "while the turn lasts or O once it is over: 2,2:0/2,2:0 X. A move is a pit, from 1."
    )

    def __init__(self, codec: DakonCodec) -> None:
        super().__init__(codec.pits)
        self._codec = codec
        self.max_text = 8 * codec.pits + 12

    def build_write(self) -> Writer:
        unpack, shift = self._codec.unpack, self._codec.stage_shift
        pits = self.pits
        lap = 2 * self.pits + 1

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            cells = buffer(lap)
            unpack(key, cells)
            at = write_slash(out, write_row(cells, 0, pits, cells[pits], out, at))
            at = write_row(cells, pits + 1, lap, 0, out, at)
            return write_turn((key >> shift) & 1, out, at)

        return write

    def parse(self, text: str) -> Parsed:
        (*cells, theirs), is_over = self.read_cells(text)
        pits, seeds = self.pits, self._codec.seeds
        if theirs or sum(cells) != seeds:
            raise PositionError("illegal", f"it needs {seeds} seeds, none in second's store")
        store = cells.pop(pits)
        if not is_over and (store > seeds - pits or not any(cells[:pits])):
            raise PositionError("illegal", "the turn is over, so it ends in O")
        return Parsed(self._codec.pack(cells, store, is_over))


class Dakon(Game):
    codec: DakonCodec

    def __init__(self, pits: int) -> None:
        self.variant = f"dakon-{pits}"
        self.max_moves = pits
        self.codec = DakonCodec(pits)
        self.notation = DakonNotation(self.codec)
        self.rules = (
            f"The opening turn of Dakon, with {pits} pits of {pits} seeds a side. Sowing runs "
            "through your own store. A last seed in an occupied pit is sown on with that pit's; in "
            "your store it gives another move; in an empty pit it ends the turn, and if that is "
            "your own, captures itself and the pit opposite. The first player wins by storing more "
            f"than {self.codec.seeds - pits}. A turn that falls short counts as a draw, since "
            "the rest of the game is left out."
        )

    def build_logic(self) -> KeyLogic:
        return logic(self.codec)

    def build_start(self) -> int:
        return self.codec.pack([self.codec.pits] * 2 * self.codec.pits, 0, 0)

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        """Every move but the last stores a seed, and most end the turn."""
        pits, bounds = self.codec.pits, []
        for stage in range(self.codec.last_stage + 1):
            stored = stage >> 1
            left = self.codec.seeds - stored
            bounds.append(min(math.comb(left + 2 * pits - 1, left), pits ** (stored + 1)))
        return SizeEstimate(bounds, "upper bound")


def build(given: Sequence[str]) -> Dakon:
    options = Options(given)
    pits, *extra = options.numbers() or [7]
    options.finish()
    if extra or not 1 <= pits <= 9:
        raise NameProblem("it has 1 to 9 pits a side")
    return Dakon(pits)


FAMILY = Family(
    name="dakon",
    title="Dakon",
    pattern="dakon-N",
    example="dakon-7",
    build=build,
    solves="winning openings up to 8 pits, and tables up to 4",
    known="7 pits have a winning opening (published: Donkers, de Voogt and Uiterwijk)",
    ladder=("dakon-3", "dakon-4"),
)

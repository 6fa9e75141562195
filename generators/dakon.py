"""Dakon's winning openings: a first turn that leaves the opponent too few seeds to fill a pit."""

import math
import re
from collections.abc import Sequence

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.index import one, same
from tablebase.game.interface import DRAW, LOSS, ONGOING, Game, Kernels, PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.scene import Scene

from .common.seeds import (
    EFFECT_BITS,
    move_number,
    pit_name,
    read_numbers,
    total,
    write_number,
    write_pits,
)

_COLON, _SLASH, _SPACE, _X, _O = b":/ XO"


class Dakon(Game):
    """A key is first's store, whether the turn is over, and a field for each pit."""

    symmetry, symmetry_order = "nothing", 1
    effect_bits, max_name, extra_turns, uneven = EFFECT_BITS, 3, True, True
    move_pattern = r"[^\s,;]"
    notation = (
        "A board is first's pits and store, then second's, each from its owner's left, and then X "
        "while the turn lasts or O once it is over: 2,2:0/2,2:0 X. A move is a pit, from 1."
    )

    def __init__(self, pits: int) -> None:
        self._pits, self._seeds, self.variant = pits, 2 * pits * pits, f"dakon-{pits}"
        self._bits = self._seeds.bit_length()
        self.stage_shift = 2 * pits * self._bits
        self.last_stage = self.max_step = 2 * self._seeds + 1
        self.max_moves, self.max_text = pits, 8 * pits + 12
        self.start = sum(pits << pit * self._bits for pit in range(2 * pits))
        self.rules = (
            f"The opening turn of Dakon, with {pits} pits of {pits} seeds a side. Sowing runs "
            "through your own store. A last seed in an occupied pit is sown on with that pit's; in "
            "your store it gives another move; in an empty pit it ends the turn, and if that is "
            "your own, captures itself and the pit opposite. The first player wins by storing more "
            f"than {self._seeds - pits}. A turn that falls short counts as a draw, since the rest "
            "of the game is left out."
        )

    def build_kernels(self) -> Kernels:
        pits, bits, shift, target = (
            self._pits,
            self._bits,
            self.stage_shift,
            self._seeds - self._pits,
        )
        lap, mask = 2 * pits + 1, (1 << bits) - 1

        @kernel
        def unpack(key: int, cells: Buffer) -> int:
            """In the order of sowing, with the store in the middle."""
            for pit in range(2 * pits):
                cells[pit + (pit >= pits)] = key >> pit * bits & mask
            cells[pits] = key >> shift + 1
            return 0

        @kernel
        def outcome(key: int) -> int:
            return ONGOING if not key >> shift & 1 else LOSS if key >> shift + 1 > target else DRAW

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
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
                child = 2 * cells[pits] + (not again) << shift
                for other in range(2 * pits):
                    child |= cells[other + (other >= pits)] << other * bits
                keys[at], moves[at] = child, move_number(pit, 0, again)
                at += key >> pit * bits & mask != 0
            return at

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            cells = buffer(lap)
            unpack(key, cells)
            for row in range(2):
                at = write_pits(cells, row * (pits + 1), row * (pits + 1) + pits, out, at)
                out[at] = _COLON
                at = write_number(0 if row else cells[pits], out, at + 1)
                out[at] = _SPACE if row else _SLASH
                at += 1
            out[at] = _O if key >> shift & 1 else _X
            return at + 1

        return Kernels(outcome, children, same, one, text, same, name=pit_name)

    def is_move(self, word: str) -> bool:
        return word in map(str, range(1, self._pits + 1))

    def parse_board(self, text: str) -> int:
        shape, pits = f"{self._pits} pits and a store a side, and then X or O", self._pits
        if not (found := re.fullmatch(r"(.*)\s([xo])\s*", text.lower(), re.DOTALL)):
            raise PositionError("malformed", f"it needs {shape}")
        *cells, theirs = read_numbers(found[1], [2 * pits + 2], [pits + 1], shape)
        if theirs or sum(cells) != self._seeds:
            raise PositionError("illegal", f"it needs {self._seeds} seeds, none in second's store")
        store, over = cells.pop(pits), found[2] == "o"
        if not over and (store > self._seeds - pits or not any(cells[:pits])):
            raise PositionError("illegal", "the turn is over, so it ends in O")
        fields = sum(seeds << pit * self._bits for pit, seeds in enumerate(cells))
        return 2 * store + over << self.stage_shift | fields

    def census(self, *, sample: bool) -> SizeEstimate:
        """Every move but the last stores a seed, and most end the turn."""
        shares = (
            math.comb(self._seeds - n + 2 * self._pits - 1, self._seeds - n) for n in self._stores
        )
        lines = (self._pits ** (n + 1) for n in self._stores)
        return SizeEstimate(list(map(min, shares, lines)), "upper bound")

    @property
    def _stores(self) -> list[int]:
        return [stage >> 1 for stage in range(self.last_stage + 1)]

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.pits_and_stores(board)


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

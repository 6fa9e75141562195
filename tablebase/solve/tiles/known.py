"""The results that exits and stand-ins lead to, as one file with a code for every slot.

    | depth | 3 bits: the result under the fifty-move rule, from 1 for a loss to 5 for a win |

The file is sparse. It has the borrowed stages, and whatever of this table is needed again.
"""

import numpy as np

from ...array_types import Array, Keys, PackedValues
from ...errors import DamagedDatasetError
from ...game.kernel import kernel
from ...game.tiles import TILE_SLOTS
from ...jit.compiled import Compiled
from ..packing import ABSENT, MATE, sign
from ..work.column import Column
from .directory import NOWHERE
from .layout import Layout

MISSING = 0
DEEPEST = (1 << 12) - 1
_DRAWN = 3


@kernel
def code_for(result: int, depth: int) -> int:
    """`result` is 2 for a win, 1 for a cursed win, and so on down to -2."""
    return (depth << 3) | (result + _DRAWN)


@kernel
def result_in(code: int) -> int:
    return (code & 7) - _DRAWN


@kernel
def depth_in(code: int) -> int:
    return code >> 3


@kernel
def packed_in(code: int) -> int:
    return sign(result_in(code)) * (MATE - depth_in(code))


BY_OUTCOME = np.array([code_for(result, 0) for result in (-2, 0, 2, 0)], np.int16)
"""Of a position that needs no table."""


@Compiled
def _encode(packed: PackedValues, dtz: PackedValues, limit: int, codes: Array) -> None:
    for i in range(len(codes)):
        is_cursed = MATE - abs(dtz[i]) > limit > 0
        depth = MATE - abs(packed[i]) if packed[i] else 0
        codes[i] = code_for(sign(packed[i]) * (1 if is_cursed else 2), depth)


@Compiled
def _decode(codes: Array, packed: PackedValues) -> None:
    for i in range(len(codes)):
        packed[i] = ABSENT if codes[i] == MISSING else packed_in(codes[i])


def packed_values(codes: Array) -> PackedValues:
    packed = np.empty(len(codes), np.int16)
    _decode(codes, packed)
    return packed


class Known:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._directory = directory = layout.directory
        self.column = Column(layout.folder / "known", np.int16)
        self._length = (directory.first_own + len(directory.tiles)) * TILE_SLOTS

    def make_room(self) -> None:
        self.column.blank(self._length)
        self.column.reserve(self._directory.first_own * TILE_SLOTS)  # `borrow` maps these

    def codes_of(self, packed: PackedValues, dtz: PackedValues) -> Array:
        """`dtz` is packed as depths are. With no clock, any will do."""
        codes = np.empty(len(packed), np.int16)
        _encode(packed, dtz, self._layout.limit, codes)
        return codes

    def borrow(self, classes: Keys, codes: Array) -> None:
        """Take some rows of another table."""
        slots = self._directory.slots_of(classes)
        if len(slots) and slots.min() == NOWHERE:
            raise self._damaged("has a row that is no position")
        self.mapped()[slots] = codes

    def mapped(self) -> Array:
        """Drop it after each task, so that its pages leave our memory."""
        return self.column.view(range(self._length))

    def look_up(self, mapped: Array, classes: Keys) -> Array:
        """The codes of positions that moves lead to."""
        slots = self._directory.slots_of(classes)
        codes: Array = mapped.take(slots)
        strays = np.flatnonzero(slots == NOWHERE)
        codes[strays] = BY_OUTCOME[self._layout.engine.outcomes(classes[strays])]
        if not codes.all():
            raise self._damaged("lacks a position")
        return codes

    def _damaged(self, problem: str) -> Exception:
        return DamagedDatasetError(
            f"a table that {self._layout.engine.game.variant} leads into {problem}. "
            "`tablebase verify` names it."
        )

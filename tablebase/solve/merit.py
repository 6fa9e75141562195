"""Value and depth as one number, the merit, where more is better for the side to move.

A win in d plies is MATE - d, a loss in d plies is d - MATE, and a draw is 0.
"""

from typing import Any

import numpy as np

from ..rules.game import DRAW
from ..rules.kernel import kernel
from .engine import Array
from .jit import Compiled

MATE = 2**15 - 1
ABSENT = -(2**15)
"""Of a rank that is no class of the table."""
ENDINGS = np.array([-MATE, 0, MATE, 0], np.int16)
"""Of a position that needs no table, by outcome."""


@kernel
def sign(number: int) -> int:
    return (number > 0) - (number < 0)


def before(merits: Array) -> Array:
    """What a player gets by moving to each of these, the move counted."""
    gets: Array = np.sign(merits) - merits
    return gets


def pack(values: Array, depths: Array) -> Array:
    return np.asarray((values - DRAW) * (MATE - depths), np.int16)


@Compiled
def _unpack(merits: Any, ended: Any, values: Any, depths: Any, known: Any) -> None:
    for i in range(len(merits)):
        merit = merits[i]
        values[i] = DRAW + sign(merit)
        depths[i] = MATE - abs(merit) if merit else 0
        known[i] = (merit != 0) | ended[i]


def unpack(merits: Array, ended: Array) -> tuple[Array, Array, Array]:
    """Values, depths, and which depths are known: a draw has one only where the game `ended`."""
    values, depths, known = (np.empty(len(merits), t) for t in (np.int8, np.int16, np.bool_))
    _unpack(merits, ended, values, depths, known)
    return values, depths, known

"""Whether `count` and `odds` can go by formula, and on how many threads."""

from typing import NamedTuple

from .. import machine
from ..game.placement import Placement
from ..game.position import Position

_MAX_EMPTY_CELLS = 28  # each doubles the time, and this many take under a minute
_MAX_CELLS = 36  # a larger board may have too many goals to list
_SHARED_BYTES, _THREAD_BYTES = 2, 4  # for each set of cells


class Formula(NamedTuple):
    placement: Placement
    threads: int


def formula_for(origin: Position, threads: int | None) -> Formula | None:
    """None unless a stone may go on any empty cell, and the sums fit time and memory."""
    placement = None if origin.is_over else origin.game.build_placement()
    if not placement or placement.height > 1 or placement.cells > _MAX_CELLS:
        return None
    empty = len(origin.moves())
    if empty > _MAX_EMPTY_CELLS:
        return None
    room = (machine.safe_memory() >> empty) - _SHARED_BYTES
    threads = min(threads or machine.cores(), room // _THREAD_BYTES)
    return Formula(placement, threads) if threads > 0 else None

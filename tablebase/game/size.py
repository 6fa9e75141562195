"""What a table will take, as far as can be told without solving it."""

from collections.abc import Sequence
from typing import NamedTuple


class SizeEstimate(NamedTuple):
    """The likely size of each stage."""

    positions: Sequence[int]
    method: str
    """`formula`, `listed`, `sampled`, `fitted` or `upper bound`."""
    classes: Sequence[int] | None = None
    """Needed only where many positions are their own mirror images."""


class Costs(NamedTuple):
    lean_row_bytes: float = 0.8
    full_row_bytes: float = 9.0
    relative_time: float = 1.0
    """Of a solve, against that of a typical game of its kind and size."""
    held_bytes: int = 0
    """The memory that the rules themselves take during a solve, if it is much."""

"""What a notation says about the game records that its players keep."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Sgf(NamedTuple):
    """How a game is kept in the Smart Game Format, where Black is the first player."""

    number: int
    """Its GM property."""
    usual_size: int
    """Of a record with no SZ."""
    points: Sequence[Sequence[str]]
    """Our names for them, by rows from the top."""
    words: Mapping[str, str] = {}
    """Our names for the moves that are no points."""
    has_komi: bool = False

"""One game, as any kind of file gives it."""

from typing import NamedTuple

from .. import limits
from ..errors import InputError


class Record(NamedTuple):
    tags: dict[str, str]
    board: str | None
    """None for the usual start."""
    moves: str
    """The main line, for the game's notation to read."""
    fault: str | None = None
    """Why it cannot be played."""
    komi: float = 0
    """The points that the second player is given."""


def too_long(name: str) -> InputError:
    return InputError(
        f"{name} has a game of over {limits.ROW_CHARACTERS:,} characters. "
        "Save it without its comments and variations."
    )


def too_deep(name: str) -> InputError:
    return InputError(
        f"{name} has variations nested over {limits.NESTING} deep. Save only the main line."
    )

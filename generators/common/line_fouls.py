"""What a search needs to know of a game of lines in which the first player has fouls."""

from collections.abc import Callable
from typing import NamedTuple

from tablebase.game.kernel import Buffer, count_bits, kernel

from .line_chains import GIVEN, Playable, build_any_cell

Fair = Callable[[int, int, int], int]
"""`(firsts, seconds, cells)`: those of some empty cells that the first player may play."""


class Fouls(NamedTuple):
    fair: Fair
    safe: Fair
    """Some that stay fair whatever stones the second player adds, and all that win at once."""


class Limits(NamedTuple):
    """The moves of an attacker, who is to move, and of the defender."""

    given: Callable[[int, int, bool], int]
    """`(own, other, is_mover)`: the word GIVEN, for an attack by `own`."""
    by_attacker: Playable
    by_defender: Playable
    safe: Playable
    """The attacker's, on a board that lacks some of the defender's stones or has too many."""


def limits_of(fouls: Fouls | None) -> Limits:
    if not fouls:
        any_cell = build_any_cell()
        return Limits(kernel(lambda own, other, is_mover: 0), any_cell, any_cell, any_cell)
    fair, surely_fair = fouls

    @kernel
    def given(own: int, other: int, is_mover: bool) -> int:
        """The defender's stones, if the attacker is the first player; or else less than 0."""
        return other if (count_bits(own | other) & 1) != is_mover else -1

    @kernel
    def by_attacker(own: int, other: int, cells: int, end: Buffer) -> int:
        return fair(own, other, cells) if cells and end[GIVEN] >= 0 else cells

    @kernel
    def by_defender(own: int, other: int, cells: int, end: Buffer) -> int:
        return fair(own, other, cells) if cells and end[GIVEN] < 0 else cells

    @kernel
    def safe(own: int, other: int, cells: int, end: Buffer) -> int:
        return surely_fair(own, end[GIVEN], cells) if cells and end[GIVEN] >= 0 else cells

    return Limits(given, by_attacker, by_defender, safe)

"""A game's rules, stated once. Every function here is a kernel: see `kernel.py`.

A board is two integers, `own` and `other`, seen from the side to move. They are often the two
sides' bitboards. The solver, the prover, the checkers and `probe` all derive their moves from
a Logic, a GroupedLogic or a KeyLogic.
"""

from collections.abc import Callable
from typing import NamedTuple

from .kernel import Buffer, kernel

LOST, DRAWN, WON = -1, 0, 1
"""Results for the side to move. In a game with scores, a result is that side's margin."""
OPEN = 1 << 14
"""The result of a game that goes on."""

EFFECT_BITS = 7
"""The room for a move's effect (see KeyLogic), where rules over boards have any effects."""
MAX_GAIN = (1 << (EFFECT_BITS - 1)) - 1

Board = tuple[int, int]
Child = tuple[int, int, int, bool]
"""The board after a move, the points that it gains, and whether its player moves again."""


@kernel
def _same_number(move: int) -> int:
    return move


class Logic(NamedTuple):
    """Rules in which each move is one bit of a mask."""

    result: Callable[[int, int], int]
    """`(own, other)`: OPEN, or the margin that the side to move still gains as the game ends."""

    legal: Callable[[int, int], int]
    """`(own, other)`: a bit for each legal move. Asked only while the result is OPEN."""

    play: Callable[[int, int, int], Child]
    """`(own, other, move)`, where `move` is the index of a bit of `legal`."""

    number: Callable[[int], int] = _same_number
    """A move's number in the Notation."""

    bits: int = 64
    """The width of `own`, `other` and the masks."""

    moves_again: bool = False
    """Whether `play` ever gives its player an extra turn."""


class GroupedLogic(NamedTuple):
    """As Logic, where the moves need several masks. A move is `group * group_size + bit`."""

    result: Callable[[int, int], int]
    legal: Callable[[int, int, int], int]
    """`(own, other, group)`"""
    play: Callable[[int, int, int], Child]
    groups: int
    group_size: int
    number: Callable[[int], int] = _same_number
    bits: int = 64
    moves_again: bool = False


class KeyLogic(NamedTuple):
    """Rules for a game whose board is its key, as where many kinds of piece move about."""

    result: Callable[[int], int]
    """OPEN, or the result for the side to move."""

    successors: Callable[[int, Buffer, Buffer, int], int]
    """`(key, keys, moves, at)`: store each child and its move from `at` on; return the end.

    Asked only while the result is OPEN, when there is at least one move. It may write one slot
    past the end, which lets it skip an illegal move without a branch.
    """

    effect_bits: int = 0
    """So many low bits of a move's number are its effect: twice its gain, plus 1 if its player
    moves again."""


AnyLogic = Logic | GroupedLogic | KeyLogic


def grouped(logic: Logic | GroupedLogic) -> GroupedLogic:
    """A Logic is a GroupedLogic with one group."""
    if isinstance(logic, GroupedLogic):
        return logic
    result, legal, play, number, bits, moves_again = logic
    only_group = kernel(lambda own, other, group: legal(own, other))
    return GroupedLogic(result, only_group, play, 1, 0, number, bits, moves_again)

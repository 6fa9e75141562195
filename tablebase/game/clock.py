"""The fifty-move rule: a game is drawn after so many plies with no zeroing move.

A position's **dtz** is the plies to the next zeroing move or to mate, where the winner hurries and
the loser stalls. A zeroing move into a position whose own dtz is over the limit counts as the limit
plus 1. So a win can be forced under the rule exactly when its dtz is at most the plies left.

The kernels here take the signs and distances of one side, and serve one position or a million.
"""

from typing import NamedTuple

from .kernel import kernel

UNKNOWN = -1
"""As a dtz: a draw has none, and a table of format 1 holds none."""

CURSED, MAYBE, SURE = 1, 2, 3
"""A category is one of these for a win, its negative for a loss, and 0 for a draw."""
CATEGORIES = ("loss", "maybe-loss", "blessed-loss", "draw", "cursed-win", "maybe-win", "win")

_DISTANCE_BITS = 13
NO_LIMIT = 1 << 40


class Clock(NamedTuple):
    plies: int
    zeroing_mask: int
    """A move resets the clock if its number has any of these bits."""


@kernel
def category_of(sign: int, depth: int, dtz: int, clock: int, limit: int) -> int:
    left = max(limit - clock, 0)
    if depth <= left:
        return sign * SURE
    if dtz == UNKNOWN:
        return sign * (MAYBE if left else CURSED)
    return sign * (SURE if dtz <= left else CURSED)


@kernel
def dtz_of_move(child_depth: int, child_dtz: int, is_zeroing: bool, limit: int) -> int:
    """For a move that wins or loses."""
    if not is_zeroing:
        return UNKNOWN if child_dtz == UNKNOWN else child_dtz + 1
    category = category_of(1, child_depth, child_dtz, 0, limit)
    if category == MAYBE:
        return UNKNOWN
    return 1 if category == SURE else limit + 1


@kernel
def rate_move(
    sign: int, child_depth: int, child_dtz: int, is_zeroing: bool, clock: int, limit: int
) -> tuple[int, int]:
    """A move's category, and a rank in which more is better. `sign` is for its player.

    Where mate comes before the clock can run out, the winner takes the quickest. Elsewhere the
    winner heads for a zeroing move. Either way the first move makes progress, and stays in time.
    """
    dtz = dtz_of_move(child_depth, child_dtz, is_zeroing, limit)
    category = category_of(sign, child_depth + 1, dtz, clock, limit)
    next_clock = 0 if is_zeroing else clock + 1
    mates_in_time = abs(category) == SURE and next_clock + child_depth <= limit
    detour = 0 if mates_in_time else 1 + max(dtz, 0)
    slowness = (detour << _DISTANCE_BITS) | child_depth
    return category, (category << (2 * _DISTANCE_BITS)) - sign * slowness


def is_prompt_mate(category: int, rank: int, depth: int) -> bool:
    """Whether a rank from `rate_move` is that of a move that ends in mate after so many plies."""
    return abs(category) == SURE and abs(rank - (category << (2 * _DISTANCE_BITS))) == depth - 1


def category_name(category: int) -> str:
    return CATEGORIES[category + SURE]

"""Which threats a search of threat space tries, and what each takes from its budget."""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import Buffer, ConstArray, large_kernel, lowest_bit, word

from .line_counts import build_scores
from .lines import CellLine

MOST_TRIES = 64
CELL, PRICE = 0xFFFF, 32
"""A try is `price << PRICE`, what breaks ties, and its cell."""

# By what else the stone makes, which is its score less 4. These were fitted to wins in Gomoku.
_OF_A_THREE, _OF_A_FOUR = (5, 3, 3, 2, 0), (4, 4, 3, 2, 1)
_PRICES = ConstArray(_OF_A_THREE + _OF_A_FOUR)
_UNRELATED = 3
_BEST = len(_OF_A_THREE) - 1


def build_tries(
    lines: Sequence[CellLine], full: int
) -> Callable[[int, int, int, int, Buffer], int]:
    scores = build_scores(lines, full)

    @large_kernel
    def list_tries(own: int, other: int, fours: int, near: int, out: Buffer) -> int:
        """The cheapest first, and how many. A threat costs more unless it is `near` the last."""
        ones, twos, threats, doubles = scores(own, other)
        rest, count = threats | doubles, 0
        while rest and count < MOST_TRIES:
            cell = lowest_bit(rest)
            bit = 1 << cell
            rest ^= bit
            more = _BEST if doubles & bit else (ones & bit != 0) + 2 * (twos & bit != 0)
            price = _PRICES[more + (_BEST + 1) * (fours & bit != 0)]
            price += 0 if near & bit else _UNRELATED
            entry, at = word((price << PRICE) | ((_BEST - more) << 16) | cell), count
            while at and out[at - 1] > entry:
                out[at] = out[at - 1]
                at = at - 1
            out[at] = entry
            count = count + 1
        return count

    return list_tries

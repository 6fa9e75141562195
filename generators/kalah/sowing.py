"""One move of Kalah. A row of pits is an integer, with a byte for each."""

from collections.abc import Callable
from itertools import product

from tablebase.game.kernel import ConstArray, kernel

MAX_PITS, MAX_IN_ALL = 6, 72
_SOWN = MAX_IN_ALL + 1


def build_sow(pits: int, noempty: bool) -> Callable[[int, int, int], tuple[int, int, int, bool]]:
    """A kernel from the mover's row, the other's and a pit, to the rows, gain and extra turn."""
    lap, sowings = 2 * pits + 1, []
    for pit, seeds in product(range(pits), range(_SOWN)):
        cells = [(seeds + (pit - cell) % lap) // lap for cell in range(lap)]
        cells[pit] -= seeds
        rows = (sum(n << 8 * i for i, n in enumerate(r)) for r in (cells[:pits], cells[pits + 1 :]))
        sowings.append((*rows, cells[pits], min((pit + seeds) % lap, pits + 1)))
    to_own, to_other, stored, lasts = map(ConstArray, zip(*sowings, strict=True))

    @kernel
    def sow(own: int, other: int, pit: int) -> tuple[int, int, int, bool]:
        sowing = pit * _SOWN + (own >> 8 * pit & 255)
        own, other, last = own + to_own[sowing], other + to_other[sowing], lasts[sowing]
        across = 8 * max(pits - 1 - last, 0)
        opposite = other >> across & 255
        takes = int((own >> 8 * last & 255 == 1) & ((opposite > 0) | (not noempty)))
        gain = stored[sowing] + takes * (1 + opposite)
        return own - (takes << 8 * last), other - (takes * opposite << across), gain, last == pits

    return sow

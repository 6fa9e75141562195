"""The rules of Kalah. A board is the two rows, each an integer with a byte for each pit."""

from collections.abc import Callable
from itertools import product

from tablebase.game.kernel import ConstArray, kernel
from tablebase.game.logic import OPEN, Child, Logic

MAX_PITS, MAX_IN_ALL = 6, 72
_SOWN = MAX_IN_ALL + 1


def build_seeds(pits: int) -> Callable[[int], int]:
    """A kernel that adds up a row."""
    ones = sum(1 << (8 * pit) for pit in range(pits))
    return kernel(lambda row: ((row * ones) >> (8 * (pits - 1))) & 255)


def _build_sow(pits: int, noempty: bool) -> Callable[[int, int, int], tuple[int, int, int, bool]]:
    """A kernel from the mover's row, the other's and a pit, to the rows, gain and extra turn."""
    lap, sowings = 2 * pits + 1, []
    for pit, seeds in product(range(pits), range(_SOWN)):
        cells = [(seeds + (pit - cell) % lap) // lap for cell in range(lap)]
        cells[pit] -= seeds
        rows = (
            sum(n << (8 * i) for i, n in enumerate(r)) for r in (cells[:pits], cells[pits + 1 :])
        )
        sowings.append((*rows, cells[pits], min((pit + seeds) % lap, pits + 1)))
    to_own, to_other, stored, lasts = map(ConstArray, zip(*sowings, strict=True))

    @kernel
    def sow(own: int, other: int, pit: int) -> tuple[int, int, int, bool]:
        sowing = pit * _SOWN + ((own >> (8 * pit)) & 255)
        own = own + to_own[sowing]
        other = other + to_other[sowing]
        last = lasts[sowing]
        across = 8 * max(pits - 1 - last, 0)
        opposite = (other >> across) & 255
        takes = int((((own >> (8 * last)) & 255) == 1) & ((opposite > 0) | (not noempty)))
        gain = stored[sowing] + takes * (1 + opposite)
        return (
            own - (takes << (8 * last)),
            other - ((takes * opposite) << across),
            gain,
            last == pits,
        )

    return sow


def logic(pits: int, noempty: bool) -> Logic:
    """A move is the lowest bit of its pit's byte."""
    sow = _build_sow(pits, noempty)
    seeds = build_seeds(pits)
    ones = sum(1 << (8 * pit) for pit in range(pits))

    @kernel
    def result(own: int, other: int) -> int:
        return OPEN if own and other else seeds(own) - seeds(other)

    @kernel
    def legal(own: int, other: int) -> int:
        """Adding 127 sets the top bit of each byte that is not 0."""
        return ((own + 127 * ones) >> 7) & ones

    @kernel
    def play(own: int, other: int, move: int) -> Child:
        own, other, gain, again = sow(own, other, move >> 3)
        return own if again else other, other if again else own, gain, again

    return Logic(result, legal, play, kernel(lambda move: move >> 3), moves_again=True)

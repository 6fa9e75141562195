"""The rules of Connect Four.

A bitboard has the columns from the left, each from its foot, with a spare bit on top so that no
line wraps round. On a board of 3x2:

    2  5  8   spare
    1  4  7
    0  3  6
"""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import ConstArray, kernel
from tablebase.game.logic import DRAWN, LOST, OPEN, Child, Logic


def build_runs(length: int) -> Callable[[int, int], int]:
    @kernel
    def runs(stones: int, step: int) -> int:
        """The first cell of each line. Two runs side by side make one that is twice as long."""
        run = 1
        while run < length:
            more = min(run, length - run)
            stones &= stones >> (more * step)
            run += more
        return stones

    return runs


def build_has_line(grid: Grid, length: int) -> Callable[[int], bool]:
    stride, runs = grid.height + 1, build_runs(length)

    @kernel
    def has_line(stones: int) -> bool:
        straight = runs(stones, 1) | runs(stones, stride)
        return (straight | runs(stones, stride - 1) | runs(stones, stride + 1)) != 0

    return has_line


def feet_of(grid: Grid) -> int:
    return sum(1 << (x * (grid.height + 1)) for x in range(grid.width))


def logic(grid: Grid, length: int) -> Logic:
    has_line = build_has_line(grid, length)
    feet = feet_of(grid)
    stride = grid.height + 1
    board = feet * ((1 << grid.height) - 1)

    @kernel
    def result(own: int, other: int) -> int:
        otherwise = DRAWN if (own | other) == board else OPEN
        return LOST if has_line(other) else otherwise

    @kernel
    def legal(own: int, other: int) -> int:
        """Adding a column's foot carries up to its lowest empty cell."""
        return ((own | other) + feet) & board

    @kernel
    def play(own: int, other: int, cell: int) -> Child:
        return other, own | (1 << cell), 0, False

    columns = ConstArray(cell // stride for cell in range(grid.width * stride))
    bits = max(grid.width * stride, length * (stride + 1)) + 1  # a lemma shifts by whole lines
    return Logic(result, legal, play, kernel(lambda cell: columns[cell]), bits)

"""The rules of Reversi, on bitboards with a bit for each cell in reading order."""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import ConstArray, count_bits, highest_bit, kernel
from tablebase.game.logic import OPEN, Child, Logic

_RISING = ((1, 0), (0, 1), (1, 1), (-1, 1))


def _bits(grid: Grid, cells: list[tuple[int, int]]) -> int:
    return sum(1 << (x + y * grid.width) for x, y in set(cells) & set(grid.cells()))


@kernel
def margin(own: int, other: int, area: int) -> int:
    """From the counts of discs at the end."""
    return own - other + ((own > other) - (own < other)) * (area - own - other)


def build_options(grid: Grid) -> Callable[[int, int], int]:
    """A kernel that gives the cells where the first side may play."""
    cells = set(grid.cells())
    steps = ConstArray(dx + dy * grid.width for dx, dy in _RISING)
    # Only a disc with a cell on either side can be turned, which also stops a run from wrapping.
    inner = ConstArray(
        _bits(grid, [(x, y) for x, y in cells if {(x + dx, y + dy), (x - dx, y - dy)} <= cells])
        for dx, dy in _RISING
    )
    longest = max(grid.width, grid.height) - 2

    @kernel
    def options(own: int, other: int) -> int:
        found = 0
        for way in range(4):
            step = steps[way]
            between = other & inner[way]
            up, down = between & (own << step), between & (own >> step)
            for _ in range(longest - 1):
                up = up | (between & (up << step))
                down = down | (between & (down >> step))
            found |= (up << step) | (down >> step)
        return found & ~(own | other)

    return options


def build_flips(grid: Grid) -> Callable[[int, int, int], int]:
    """A kernel that gives the discs that the first side turns by playing a cell."""
    far = range(1, max(grid.width, grid.height))
    rays = ConstArray(
        _bits(grid, [(x + sign * i * dx, y + sign * i * dy) for i in far])
        for x, y in grid.cells()
        for dx, dy in _RISING
        for sign in (1, -1)
    )

    @kernel
    def flips(own: int, other: int, cell: int) -> int:
        turned = 0
        for way in range(8 * cell, 8 * cell + 8, 2):
            # The first cell of each ray that is not the other side's must be ours.
            up, down = rays[way], rays[way + 1]
            end = up & ~other & -(up & ~other) & own
            turned |= up & (end - 1) if end else 0
            end = (1 << highest_bit((down & ~other) | 1)) & down & own
            turned |= down & -end & other
        return turned

    return flips


def logic(grid: Grid) -> Logic:
    options = build_options(grid)
    flips = build_flips(grid)
    area = grid.area
    # A pass takes the bit of a central cell, which is never empty.
    passing = grid.width // 2 + grid.height // 2 * grid.width

    @kernel
    def result(own: int, other: int) -> int:
        if options(own, other) or options(other, own):
            return OPEN
        return margin(count_bits(own), count_bits(other), area)

    @kernel
    def legal(own: int, other: int) -> int:
        return options(own, other) or 1 << passing

    @kernel
    def play(own: int, other: int, cell: int) -> Child:
        if cell == passing:
            return other, own, 0, False
        turned = flips(own, other, cell)
        return other ^ turned, own | turned | (1 << cell), 0, False

    return Logic(result, legal, play, kernel(lambda cell: area if cell == passing else cell), area)

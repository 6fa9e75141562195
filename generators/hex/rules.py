"""The rules of Hex. X joins top to bottom, and O left to right.

So a board must say whose move it is: `other` has the bit above the cells set if it is O's.
"""

from collections.abc import Callable, Iterator

from tablebase.game.grid import Grid
from tablebase.game.kernel import kernel, lowest_bit
from tablebase.game.logic import LOST, OPEN, Child, Logic


def edges_of(grid: Grid) -> tuple[int, int, int, int]:
    """Bitboards of the top, the bottom, the left and the right."""
    top = (1 << grid.width) - 1
    left = sum(1 << (y * grid.width) for y in range(grid.height))
    return top, top << (grid.area - grid.width), left, left << (grid.width - 1)


def build_neighbours(grid: Grid) -> Callable[[int], int]:
    """A kernel that gives the cells which touch any of some. It may set bits above the board."""
    width = grid.width
    _, _, left, right = edges_of(grid)

    @kernel
    def neighbours(cells: int) -> int:
        # To the right, a cell touches its own row and the one above. To the left, it touches its
        # own row and the one below.
        onward = (cells & ~right) << 1
        back = (cells & ~left) >> 1
        return onward | back | ((cells | onward) >> width) | ((cells | back) << width)

    return neighbours


def build_is_joined(grid: Grid) -> Callable[[int, int], bool]:
    """A kernel that tells whether a side's stones join its two edges."""
    top, bottom, left, right = edges_of(grid)
    neighbours = build_neighbours(grid)

    @kernel
    def is_joined(stones: int, side: int) -> bool:
        chain = stones & (left if side else top)
        before = 0
        while chain != before:
            before = chain
            chain |= neighbours(chain) & stones
        return (chain & (right if side else bottom)) != 0

    return is_joined


def stones_lacking(grid: Grid, stones: int, empty: int, side: int) -> int:
    """The fewest empty cells that would join a side's edges, in plain Python."""
    top, bottom, left, right = edges_of(grid)
    start, end = (left, right) if side else (top, bottom)
    neighbours, reached = build_neighbours(grid), 0
    for lacking in range(grid.area):
        while joined := (start | neighbours(reached)) & stones & ~reached:
            reached |= joined
        if reached & end:
            return lacking
        reached |= (start | neighbours(reached)) & empty
    return grid.area


def minimal_chains(grid: Grid, side: int) -> Iterator[list[int]]:
    """The cells of every winning chain that has no stone to spare."""
    top, bottom, left, right = edges_of(grid)
    start, end = (left, right) if side else (top, bottom)
    neighbours = build_neighbours(grid)

    def extended(chain: list[int], choices: int, passed: int) -> Iterator[list[int]]:
        """A cell that could have been chosen earlier is `passed`: it would make a detour."""
        for cell in range(grid.area):
            if not (choices >> cell) & 1:
                continue
            if (end >> cell) & 1:
                yield [*chain, cell]
            else:
                onward = neighbours(1 << cell) & ~passed
                yield from extended([*chain, cell], onward, passed | onward)

    return extended([], start, start)


def logic(grid: Grid, swap: bool) -> Logic:
    """The swap is the move just above the cells."""
    is_joined = build_is_joined(grid)
    area = grid.area
    width = grid.width
    full = (1 << area) - 1
    o_to_move = 1 << area

    @kernel
    def result(own: int, other: int) -> int:
        return LOST if is_joined(other & full, 1 - (other >> area)) else OPEN

    @kernel
    def legal(own: int, other: int) -> int:
        may_swap = swap and own == 0 and other > o_to_move
        return (full & ~(own | other)) | (int(may_swap) << area)

    @kernel
    def play(own: int, other: int, cell: int) -> Child:
        if swap and cell == area:
            stone = lowest_bit(other)
            return 0, 1 << (stone % width * width + stone // width), 0, False
        return other & full, own | (1 << cell) | (~other & o_to_move), 0, False

    return Logic(result, legal, play, bits=area + 2)

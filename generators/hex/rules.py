"""The rules of Hex. X joins top to bottom, and O left to right.

So a board must say whose move it is: `other` has the bit above the cells set if it is O's.
"""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import kernel, lowest_bit
from tablebase.game.logic import LOST, OPEN, Child, Logic


def build_is_joined(grid: Grid) -> Callable[[int, int], bool]:
    """A kernel that tells whether a side's stones join its two edges."""
    width = grid.width
    top = (1 << width) - 1
    left = sum(1 << (y * width) for y in range(grid.height))
    bottom, right = top << (grid.area - width), left << (width - 1)

    @kernel
    def is_joined(stones: int, side: int) -> bool:
        chain = stones & (left if side else top)
        before = 0
        while chain != before:
            before = chain
            # To the right, a cell touches its own row and the one above. To the left, it touches
            # its own row and the one below.
            onward = (chain & ~right) << 1
            back = (chain & ~left) >> 1
            near = onward | back | ((chain | onward) >> width) | ((chain | back) << width)
            chain |= near & stones
        return (chain & (right if side else bottom)) != 0

    return is_joined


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

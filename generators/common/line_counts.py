"""Which cells lie on lines that a side has nearly made. All lines are counted at once."""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import ConstArray, kernel, large_kernel
from tablebase.game.logic import Board

from .lines import CellLine, starts_by_step


def _ways(lines: Sequence[CellLine]) -> tuple[ConstArray, ConstArray]:
    """Each direction's step and first cells. A multiple of four of them makes whole vectors."""
    starts = starts_by_step(lines)
    padding = [0] * (-len(starts) % 4)
    return ConstArray([*starts, *padding]), ConstArray([*starts.values(), *padding])


def build_needs(lines: Sequence[CellLine], full: int) -> Callable[[int, int], Board]:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @kernel
    def needs(own: int, other: int) -> Board:
        """The empty cells that complete a line, and those that would leave one to complete."""
        wins = threats = 0
        for way in range(ways):
            # Each bit is the first cell of a line that lacks at most none, one or two stones.
            step = steps[way]
            none = -1
            one = -1
            two = -1
            free = masks[way]
            for i in range(length):
                has = own >> (i * step)
                free &= ~(other >> (i * step))
                none, one, two = none & has, (one & has) | none, (two & has) | one
            for i in range(length):
                wins |= (free & one) << (i * step)
                threats |= (free & two) << (i * step)
        empty = full & ~(own | other)
        return wins & empty, threats & empty

    return needs


def build_live(lines: Sequence[CellLine]) -> Callable[[int, int], int]:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @kernel
    def live(own: int, other: int) -> int:
        """The cells of the lines that one side or the other could still complete."""
        cells = 0
        for way in range(ways):
            ours = theirs = masks[way]
            for i in range(length):
                ours &= ~(other >> (i * steps[way]))
                theirs &= ~(own >> (i * steps[way]))
            for i in range(length):
                cells |= (ours | theirs) << (i * steps[way])
        return cells

    return live


def build_openings(
    lines: Sequence[CellLine], full: int
) -> Callable[[int, int], tuple[int, int, int]]:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @large_kernel
    def openings(own: int, other: int) -> tuple[int, int, int]:
        """The empty cells on lines that lack at most three stones: on one, on two, and on two
        that cross."""
        once = twice = crossed = 0
        for way in range(ways):
            step = steps[way]
            none = one = two = three = -1
            free = masks[way]
            for i in range(length):
                has = own >> (i * step)
                free &= ~(other >> (i * step))
                two, three = (two & has) | one, (three & has) | two
                none, one = none & has, (one & has) | none
            along = 0
            for i in range(length):
                twice |= along & ((free & three) << (i * step))
                along |= (free & three) << (i * step)
            crossed |= once & along
            once |= along
        empty = full & ~(own | other)
        return once & empty, (twice | crossed) & empty, crossed & empty

    return openings


def cells_in_line(lines: Sequence[CellLine], cells: int) -> ConstArray:
    """For each cell, those that share a line with it."""
    near = [0] * cells
    for line in lines:
        for cell in line:
            near[cell] |= sum(1 << other for other in line)
    return ConstArray(near)

"""Which cells lie on lines that a side has nearly made. All lines are counted at once."""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import ConstArray, kernel, large_kernel
from tablebase.game.logic import Board

from .lines import CellLine, starts_by_step

Needs = Callable[[int, int], tuple[int, int, int]]


def _ways(lines: Sequence[CellLine]) -> tuple[ConstArray, ConstArray]:
    """Each direction's step and first cells. A multiple of four of them makes whole vectors."""
    starts = starts_by_step(lines)
    padding = [0] * (-len(starts) % 4)
    return ConstArray([*starts, *padding]), ConstArray([*starts.values(), *padding])


def build_needs(lines: Sequence[CellLine], full: int) -> Needs:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @kernel
    def needs(own: int, other: int) -> tuple[int, int, int]:
        """The empty cells that complete a line, that leave one to complete, and that leave two."""
        wins = threats = forks = 0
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
                forks |= threats & ((free & two) << (i * step))
                threats |= (free & two) << (i * step)
        empty = full & ~(own | other)
        return wins & empty, threats & empty, forks & empty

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


def build_openings(lines: Sequence[CellLine], full: int) -> Callable[[int, int], Board]:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @large_kernel
    def openings(own: int, other: int) -> Board:
        """The empty cells on a line that lacks at most three stones, and on two that cross."""
        once = crossed = 0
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
                along |= (free & three) << (i * step)
            crossed |= once & along
            once |= along
        empty = full & ~(own | other)
        return once & empty, crossed & empty

    return openings


def build_scores(
    lines: Sequence[CellLine], full: int
) -> Callable[[int, int], tuple[int, int, int, int]]:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @large_kernel
    def scores(own: int, other: int) -> tuple[int, int, int, int]:
        """The four binary digits of each empty cell's score, of which the last means 8 or more.

        In Gomoku's words, each direction adds 4 if a stone there makes a four or an open three,
        2 for a closed three, and 1 for an open two.
        """
        ones = twos = fours = eights = 0
        for way in range(ways):
            step = steps[way]
            none = one = two = three = four = -1
            free = masks[way]
            for i in range(length):
                has = own >> (i * step)
                free &= ~(other >> (i * step))
                three, four = (three & has) | two, (four & has) | three
                none, one, two = none & has, (one & has) | none, (two & has) | one
            threat = closed_three = open_two = closed_two = 0
            for i in range(length):
                lacks_three, lacks_four = (free & three) << (i * step), (free & four) << (i * step)
                threat |= (closed_three & lacks_three) | ((free & two) << (i * step))
                open_two |= closed_two & lacks_four
                closed_three, closed_two = closed_three | lacks_three, closed_two | lacks_four
            to_ones = open_two & ~closed_three & ~threat
            to_twos = (closed_three & ~threat) | (ones & to_ones)
            to_fours = threat | (twos & to_twos)
            eights |= fours & to_fours
            ones, twos, fours = ones ^ to_ones, twos ^ to_twos, fours ^ to_fours
        empty = full & ~(own | other)
        return ones & empty, twos & empty, fours & empty, eights & empty

    return scores


def cells_in_line(lines: Sequence[CellLine], cells: int) -> ConstArray:
    """For each cell, those that share a line with it."""
    near = [0] * cells
    for line in lines:
        for cell in line:
            near[cell] |= sum(1 << other for other in line)
    return ConstArray(near)

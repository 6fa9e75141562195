"""Quarto's planes: a bit for each cell in reading order, and above those one for the hand."""

from collections.abc import Callable

from tablebase.game.grid import Grid, line_symmetries
from tablebase.game.kernel import Buffer, ConstArray, buffer, kernel


def lines_of(side: int) -> list[int]:
    return [sum(1 << cell for cell in line) for line in Grid(side, side).lines(side)]


def build_mover(side: int) -> tuple[Callable[[int, int], int], int]:
    """A kernel from a plane and a numbered map of the board to its image; and how many maps."""
    maps = [
        [y * side + x for y, x in image.values()] + list(range(side * side, 18))
        for image in line_symmetries(side, 2)
    ]
    halves = ConstArray(
        sum(1 << targets[start + bit] for bit in range(9) if (bits >> bit) & 1)
        for targets in maps
        for start in (0, 9)
        for bits in range(512)
    )

    @kernel
    def move(plane: int, number: int) -> int:
        return halves[1024 * number + (plane & 511)] | halves[1024 * number + 512 + (plane >> 9)]

    return move, len(maps)


def build_least(side: int) -> Callable[[Buffer], int]:
    """A kernel that takes the attributes' planes and that of places in use to their least image."""
    move, maps = build_mover(side)

    @kernel
    def least(planes: Buffer) -> int:
        given, trial = buffer(5), buffer(5)
        for i in range(side + 1):
            given[i] = planes[i]
        for number in range(maps):
            used = trial[side] = move(given[side], number)
            if used <= planes[side]:
                # Attributes may be negated and reordered, so each takes its lesser form, in order.
                for i in range(side):
                    plane = move(given[i], number)
                    trial[i] = min(plane, plane ^ used)
                    for j in range(i, 0, -1):
                        trial[j - 1], trial[j] = (
                            max(trial[j - 1], trial[j]),
                            min(trial[j - 1], trial[j]),
                        )
                top = side
                while top and trial[top] == planes[top]:
                    top -= 1
                if trial[top] < planes[top]:
                    for i in range(side + 1):
                        planes[i] = trial[i]
        return 0

    return least

"""The rules where any empty cell may be played, and so many stones in a line end the game."""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import ConstArray, kernel
from tablebase.game.logic import DRAWN, LOST, OPEN, WON, Logic

from .placing import build_place
from .stones import Goal

CellLine = Sequence[int]
"""Cells by their place in reading order, evenly spaced and rising."""


def starts_by_step(lines: Sequence[CellLine]) -> dict[int, int]:
    """For each distance between neighbours in a line, a bitboard of such lines' first cells."""
    starts: dict[int, int] = {}
    for first, *rest in lines:
        step = rest[0] - first if rest else 1
        starts[step] = starts.get(step, 0) | (1 << first)
    return starts or {1: 0}


def build_has_line(lines: Sequence[CellLine]) -> Callable[[int], bool]:
    by_step = starts_by_step(lines)
    steps = ConstArray(by_step)
    starts = ConstArray(by_step.values())
    ways = len(by_step)
    length = len(lines[0]) if lines else 0

    @kernel
    def has_line(stones: int) -> bool:
        found = 0
        for way in range(ways):
            run = starts[way]
            for i in range(length):
                run &= stones >> (i * steps[way])
            found |= run
        return found != 0

    return has_line


def line_goal(lines: Sequence[CellLine], misere: bool = False) -> Goal:
    has_line = build_has_line(lines)
    return Goal("a line", lambda stones, side: has_line(stones), misere)


def line_logic(cells: int, lines: Sequence[CellLine], misere: bool = False) -> Logic:
    has_line = build_has_line(lines)
    full = (1 << cells) - 1
    after_a_line = WON if misere else LOST

    @kernel
    def result(own: int, other: int) -> int:
        otherwise = DRAWN if (own | other) == full else OPEN
        return after_a_line if has_line(other) else otherwise

    @kernel
    def legal(own: int, other: int) -> int:
        return full & ~(own | other)

    return Logic(result, legal, build_place(), bits=cells)

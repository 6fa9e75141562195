"""Renju: five in a row, where the first player is barred from the moves that win too easily."""

from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase.game import scenes
from tablebase.game.family import Family, Options
from tablebase.game.grid import Grid
from tablebase.game.kernel import (
    ConstArray,
    buffer,
    count_bits,
    highest_bit,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.logic import DRAWN, LOST, OPEN, Logic
from tablebase.game.records import Sgf
from tablebase.game.scene import Scene
from tablebase.game.search import Heuristics, Lemmas

from .common.line_chains import Allowed
from .common.line_search import LineSearch
from .common.lines import starts_by_step
from .common.placing import PlacingGame, PlacingNotation, build_place, rectangle_codec
from .common.stones import Goal

# A view is one line through a cell: a bit for each of the cells up to six away, and it at _MIDDLE.
_MIDDLE, _VIEW = 6, 13
_WAYS = ((1, 0), (0, 1), (1, 1), (1, -1))
_FIVE, _FOUL, _FAIR = -1, -2, 0
_STRAIGHT = 3
_FRAMES = 3 * 256


@kernel
def _run(stones: int) -> int:
    """The unbroken stones through the middle of a view."""
    above = (stones + (1 << _MIDDLE)) & ~stones
    below = 1 << highest_bit(((~stones << 1) & ((2 << _MIDDLE) - 1)) | 1)
    return above - below


@large_kernel
def _fours(stones: int, empty: int) -> int:
    """How many fours in a view have its middle; _STRAIGHT for one that has two ways to five."""
    points = 0
    for point in range(_MIDDLE - 4, _MIDDLE + 5):
        if (empty >> point) & 1 and count_bits(_run(stones | (1 << point))) == 5:
            points |= 1 << point
    return _STRAIGHT if points & (points >> 5) else count_bits(points)


def _build_fouls(grid: Grid) -> Callable[[int, int, int], bool]:
    """A kernel that tells a foul, from X's stones, O's and an empty cell, in reading order."""
    number = {cell: at for at, cell in enumerate(grid.cells())}
    sight = ConstArray(
        number.get((x + i * dx, y + i * dy), -1)
        for x, y in number
        for dx, dy in _WAYS
        for i in range(-_MIDDLE, _MIDDLE + 1)
    )

    @large_kernel
    def judge(xs: int, os: int, cell: int) -> int:
        """_FIVE, _FOUL or _FAIR; or, with threes in two lines, the points that complete them."""
        fours = threes = points = 0
        overline = False
        for way in range(4):
            stones, empty = 1 << _MIDDLE, 0
            for i in range(_VIEW):
                seen = sight[(4 * cell + way) * _VIEW + i]
                if seen >= 0 and i != _MIDDLE:
                    stones |= ((xs >> seen) & 1) << i
                    empty |= ((~(xs | os) >> seen) & 1) << i
            if count_bits(stones) < 3:
                continue
            if count_bits(_run(stones)) == 5:
                return _FIVE
            found = _fours(stones, empty)
            before = points
            overline |= count_bits(_run(stones)) > 5
            fours += 1 if found == _STRAIGHT else found
            for i in range(_MIDDLE - 3, _MIDDLE + 4):
                trial = not found and (empty >> i) & 1
                if trial and _fours(stones | (1 << i), empty ^ (1 << i)) == _STRAIGHT:
                    points |= 1 << (way * _VIEW + i)
            threes += points != before
        return _FOUL if overline or fours > 1 else points if threes > 1 else _FAIR

    @large_kernel
    def is_foul(xs: int, os: int, cell: int) -> bool:
        # A three counts only if a point that completes it is fair, which may depend on threes.
        verdict = judge(xs, os, cell)
        stack, top = buffer(_FRAMES), 0
        while verdict > 0 or top:
            if verdict > 0:
                stack[top] = cell
                stack[top + 1] = verdict
                stack[top + 2] = 0
                top = top + 3
                xs |= 1 << cell
            else:
                way = lowest_bit(stack[top - 2]) // _VIEW
                stack[top - 2] &= stack[top - 2] - 1
                if verdict == _FAIR:
                    stack[top - 2] &= ~(((1 << _VIEW) - 1) << (way * _VIEW))
                    stack[top - 1] += 1
            if stack[top - 1] > 1 or not stack[top - 2]:
                top -= 3
                xs = xs ^ (1 << stack[top])
                verdict = _FOUL if stack[top + 2] > 1 else _FAIR
            else:
                cell = sight[4 * _VIEW * stack[top - 3] + lowest_bit(stack[top - 2])]
                verdict = judge(xs, os, cell)
        return verdict == _FOUL

    return is_foul


def _build_allowed(grid: Grid) -> Allowed:
    is_foul = _build_fouls(grid)

    @large_kernel
    def allowed(stones: int, others: int, cells: int, to_move: bool) -> int:
        is_first = (count_bits(stones | others) & 1) != to_move
        rest = cells if is_first else 0
        while rest:
            cell = lowest_bit(rest)
            rest &= rest - 1
            cells ^= int(is_foul(stones, others, cell)) << cell
        return cells

    return allowed


def _build_has_five(grid: Grid) -> Callable[[int, int], bool]:
    """A kernel from a side's stones and that side. X's five may not be part of a six."""
    by_step = starts_by_step(grid.lines(5))
    sixes = starts_by_step(grid.lines(6))
    steps = ConstArray(by_step)
    fives_from = ConstArray(by_step.values())
    ways = len(by_step)
    sixes_from = ConstArray(sixes.get(step, 0) for step in by_step)

    @kernel
    def has_five(stones: int, side: int) -> bool:
        found = 0
        for way in range(ways):
            step, five = steps[way], fives_from[way]
            for i in range(5):
                five &= stones >> (i * step)
            six = 0 if side else five & sixes_from[way] & (five >> step)
            found |= five & ~six & ~(six << step)
        return found != 0

    return has_five


def logic(grid: Grid) -> Logic:
    has_five = _build_has_five(grid)
    allowed = _build_allowed(grid)
    full = (1 << grid.area) - 1

    @kernel
    def result(own: int, other: int) -> int:
        if has_five(other, 1 - (count_bits(own | other) & 1)):
            return LOST
        empty = full & ~(own | other)
        if not empty:
            return DRAWN
        while empty and not allowed(own, other, empty & -empty, True):
            empty &= empty - 1
        return OPEN if empty else LOST

    @kernel
    def legal(own: int, other: int) -> int:
        return allowed(own, other, full & ~(own | other), True)

    return Logic(result, legal, build_place(), bits=grid.area)


class RenjuNotation(PlacingNotation):
    description = (
        "A board is its rows from the top, joined by /, with X (Black, first), O and . (empty). "
        "A move is a cell; a1 is at the bottom left."
    )

    def explain_illegal(self, key: int, move: str) -> str:
        taken, _ = self.codec.stones(key)
        if move not in self.names or (taken >> self.names.index(move)) & 1:
            return super().explain_illegal(key, move)
        return "X may not make an overline, two fours or two threes"

    def sgf(self) -> Sgf:
        return Sgf(4, 15, self.grid.named_rows())

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.ruled(self.grid, board)


class Renju(PlacingGame):
    def __init__(self, grid: Grid) -> None:
        self._grid, self.max_moves = grid, grid.area
        self.variant = "renju" + (f"-{grid.size}" if grid.size != "15x15" else "")
        self.rules = (
            f"X, then O, take turns to put a stone on an empty cell of a {grid.size} board. O wins "
            "with five or more in a row, and X with exactly five. Unless it makes five, X may not "
            "make an overline, two fours or two threes; a three counts only if X could legally "
            "make it a straight four. X loses if every empty cell is forbidden, and a full board "
            "is a draw. There is no opening rule and no pass."
        )
        self.codec = rectangle_codec(grid)
        self.notation = RenjuNotation(self.codec, Goal("a line", _build_has_five(grid)))

    def build_logic(self) -> Logic:
        return logic(self._grid)

    @cached_property
    def _search(self) -> LineSearch | None:
        lines = self._grid.lines(5)
        return LineSearch(self.codec, lines, _build_allowed(self._grid)) if lines else None

    def build_lemmas(self) -> Lemmas:
        return self._search.lemmas() if self._search else Lemmas()

    def build_heuristics(self) -> Heuristics:
        if not self._search:
            return super().build_heuristics()
        return self._search.heuristics(proof_numbers=True, leaf_nodes=1 << 12)


def build(given: Sequence[str]) -> Renju:
    options = Options(given)
    game = Renju(Grid(*options.size(most=19, default=(15, 15))))
    options.finish()
    return game


FAMILY = Family(
    name="renju",
    title="Renju",
    pattern="renju[-WxH]",
    example="renju",
    build=build,
    solves="forced wins from a given position, and tables of up to about 20 cells",
    known="15x15 is a first-player win (published: Wágner and Virág)",
    ladder=("renju-7x1", "renju-7x2"),
)

"""Renju: five in a row, where the first player is barred from the moves that win too easily."""

from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase.game import scenes
from tablebase.game.family import Family, Options
from tablebase.game.grid import Grid
from tablebase.game.interface import LOSS, ONGOING
from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer,
    count_bits,
    highest_bit,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.scene import Scene
from tablebase.game.search import PROOF_NUMBERS, Tactics
from tablebase.game.symmetry import shuffle

from .common import line_search
from .common.placing import PlacingGame
from .common.stones import line_finder

# A view is one line through a cell: a bit for each of the cells up to six away, and it at _MIDDLE.
_MIDDLE, _VIEW = 6, 13
_WAYS = ((1, 0), (0, 1), (1, 1), (1, -1))
_FIVE, _FOUL, _FAIR = -1, -2, 0
_STRAIGHT = 3
_FRAMES = 3 * 256


@kernel
def _run(stones: int) -> int:
    """The unbroken stones through the middle of a view."""
    above = stones + (1 << _MIDDLE) & ~stones
    below = 1 << highest_bit(~stones << 1 & (2 << _MIDDLE) - 1 | 1)
    return above - below


@large_kernel
def _fours(stones: int, empty: int) -> int:
    """How many fours in a view have its middle; _STRAIGHT for one that has two ways to five."""
    points = 0
    for point in range(_MIDDLE - 4, _MIDDLE + 5):
        if empty >> point & 1 and count_bits(_run(stones | 1 << point)) == 5:
            points |= 1 << point
    return _STRAIGHT if points & points >> 5 else count_bits(points)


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
                    stones |= (xs >> seen & 1) << i
                    empty |= (~(xs | os) >> seen & 1) << i
            if count_bits(stones) < 3:
                continue
            if count_bits(_run(stones)) == 5:
                return _FIVE
            found, before = _fours(stones, empty), points
            overline |= count_bits(_run(stones)) > 5
            fours += 1 if found == _STRAIGHT else found
            for i in range(_MIDDLE - 3, _MIDDLE + 4):
                trial = not found and empty >> i & 1
                if trial and _fours(stones | 1 << i, empty ^ 1 << i) == _STRAIGHT:
                    points |= 1 << way * _VIEW + i
            threes += points != before
        return _FOUL if overline or fours > 1 else points if threes > 1 else _FAIR

    @large_kernel
    def is_foul(xs: int, os: int, cell: int) -> bool:
        # A three counts only if a point that completes it is fair, which may depend on threes.
        verdict = judge(xs, os, cell)
        stack, top = buffer(_FRAMES), 0
        while verdict > 0 or top:
            if verdict > 0:
                stack[top], stack[top + 1], stack[top + 2], top = cell, verdict, 0, top + 3
                xs |= 1 << cell
            else:
                way = lowest_bit(stack[top - 2]) // _VIEW
                stack[top - 2] &= stack[top - 2] - 1
                if verdict == _FAIR:
                    stack[top - 2] &= ~((1 << _VIEW) - 1 << way * _VIEW)
                    stack[top - 1] += 1
            if stack[top - 1] > 1 or not stack[top - 2]:
                top -= 3
                xs, verdict = xs ^ 1 << stack[top], _FOUL if stack[top + 2] > 1 else _FAIR
            else:
                cell = sight[4 * _VIEW * stack[top - 3] + lowest_bit(stack[top - 2])]
                verdict = judge(xs, os, cell)
        return verdict == _FOUL

    return is_foul


class Renju(PlacingGame):
    notation = (
        "A board is its rows from the top, joined by /, with X (Black, first), O and . (empty). "
        "A move is a cell; a1 is at the bottom left."
    )

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid, grid.symmetries())
        self.variant = "renju" + f"-{grid.size}" * (grid.size != "15x15")
        self.symmetry = "rotations and reflections" if grid.width == grid.height else "reflections"
        self.rules = (
            f"X, then O, take turns to put a stone on an empty cell of a {grid.size} board. O wins "
            "with five or more in a row, and X with exactly five. Unless it makes five, X may not "
            "make an overline, two fours or two threes; a three counts only if X could legally "
            "make it a straight four. X loses if every empty cell is forbidden, and a full board "
            "is a draw. There is no opening rule and no pass."
        )

    def build_completed(self) -> Callable[[int, int], bool]:
        has_line, stride = line_finder(self.grid, 5), self.grid.height + 1

        @kernel
        def completed(stones: int, side: int) -> bool:
            exact = 0
            for step in (1, stride - 1, stride, stride + 1):
                run = stones & ~(stones << step) & ~(stones >> 5 * step)
                for i in range(1, 5):
                    run &= stones >> i * step
                exact |= run
            return has_line(stones) if side else exact != 0

        return completed

    @cached_property
    def _fouls(self) -> tuple[Callable[[int, int, int], bool], Callable[[int], int]]:
        """And a kernel that gives X's stones in reading order; or O's, of a key shifted by one."""
        order = {self.slot[cell]: at for at, cell in enumerate(self.grid.cells())}
        return _build_fouls(self.grid), shuffle(order)

    def build_outcome(self) -> Callable[[int], int]:
        ended, (is_foul, in_order) = super().build_outcome(), self._fouls
        area, shift = self.grid.area, self.stage_shift

        @kernel
        def outcome(key: int) -> int:
            result = ended(key)
            if result != ONGOING or key >> shift & 1:
                return result
            xs, os = in_order(key), in_order(key >> 1)
            for cell in range(area):
                if not (xs | os) >> cell & 1 and not is_foul(xs, os, cell):
                    return ONGOING
            return LOSS

        return outcome

    def build_children(self) -> Callable[[int, Buffer, Buffer, int], int]:
        place, (is_foul, in_order), shift = super().build_children(), self._fouls, self.stage_shift

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            xs, os = in_order(key), in_order(key >> 1)
            for edge in range(at, place(key, keys, moves, at)):
                keys[at], moves[at] = keys[edge], moves[edge]
                at += key >> shift & 1 != 0 or not is_foul(xs, os, moves[edge])
            return at

        return children

    def build_tactics(self) -> Tactics:
        if not (found := self.grid.lines(5)):
            return super().build_tactics()
        is_foul = _build_fouls(self.grid)

        @large_kernel
        def legal(stones: int, others: int, cells: int, to_move: bool) -> int:
            rest = cells if count_bits(stones | others) & 1 != to_move else 0
            while rest:
                cell, rest = lowest_bit(rest), rest & rest - 1
                cells ^= int(is_foul(stones, others, cell)) << cell
            return cells

        return line_search.tactics(self, found, legal)._replace(
            method=PROOF_NUMBERS, leaf_nodes=1 << 12
        )

    def explain_illegal(self, key: int, move: str) -> str:
        if (
            move not in self.names
            or key >> self.slot[self.grid.cells()[self.names.index(move)]] & 3
        ):
            return super().explain_illegal(key, move)
        return "X may not make an overline, two fours or two threes"

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.ruled(self.grid, board)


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

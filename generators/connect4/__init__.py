"""Connect Four: k in a row, where stones fall to the foot of their column."""

import random
from collections.abc import Sequence
from functools import cache

from tablebase.game.family import Family, Options
from tablebase.game.grid import Cell, Grid
from tablebase.game.kernel import count_bits, kernel
from tablebase.game.logic import LOST, Logic
from tablebase.game.placement import Placement
from tablebase.game.search import Heuristics, Lemmas
from tablebase.game.size import Costs

from ..common.placement import placement_of
from ..common.stones import Goal, StoneGame, line_rule
from . import rules, search
from .codec import Connect4Codec
from .notation import Connect4Notation


class Connect4(StoneGame):
    costs = Costs(0.58, 10.0)

    def __init__(self, grid: Grid, length: int) -> None:
        self._grid = grid
        self._length = length
        self.max_moves = grid.width
        self.variant = f"connect4-{grid.size}" + (f"-k{length}" if length != 4 else "")
        self.rules = (
            f"X, then O, take turns to drop a stone into a column of an upright {grid.size} "
            f"board, where it falls to the lowest empty cell. {line_rule(length)}"
        )
        has_line = rules.build_has_line(grid, length)
        goal = Goal("a line", lambda stones, side: has_line(stones))
        self.codec = Connect4Codec(grid)
        self.notation = Connect4Notation(self.codec, goal)

    def build_logic(self) -> Logic:
        return rules.logic(self._grid, self._length)

    def build_placement(self) -> Placement:
        return placement_of(self.codec, lambda side: self._grid.lines(self._length), falling=True)

    def build_lemmas(self) -> Lemmas:
        return search.lemmas(self._grid, self._length)

    def build_heuristics(self) -> Heuristics:
        return search.heuristics(self._grid, self._length)

    def build_timed(self) -> "TimedConnect4":
        return TimedConnect4(self._grid, self._length)

    def layouts(self, count: int) -> int:
        return _stackings(self._grid.width, self._grid.height, count)

    def random_layout(self, count: int, rng: random.Random) -> list[Cell]:
        cells: list[Cell] = []
        heights = range(self._grid.height + 1)
        for x in reversed(range(self._grid.width)):
            ways = [_stackings(x, self._grid.height, count - len(cells) - h) for h in heights]
            cells += [(x, y) for y in range(rng.choices(heights, ways)[0])]
        return cells


class TimedConnect4(Connect4):
    def __init__(self, grid: Grid, length: int) -> None:
        super().__init__(grid, length)
        self.max_score = grid.area

    @property
    def kernel_id(self) -> str:
        return f"{self.variant} timed"

    def build_logic(self) -> Logic:
        logic = super().build_logic()
        untimed, area = logic.result, self._grid.area

        @kernel
        def result(own: int, other: int) -> int:
            plain = untimed(own, other)
            return count_bits(own | other) - area - 1 if plain == LOST else plain

        return logic._replace(result=result)

    def build_lemmas(self) -> Lemmas:
        return search.timed_lemmas(self._grid, self._length)


@cache
def _stackings(columns: int, height: int, count: int) -> int:
    """In how many ways `count` discs can be shared among the columns."""
    if columns == 0 or count < 0:
        return int(count == 0)
    return sum(_stackings(columns - 1, height, count - h) for h in range(height + 1))


def build(given: Sequence[str]) -> Connect4:
    options = Options(given)
    game = Connect4(Grid(*options.size(most=26, default=(7, 6))), options.line_length(default=4))
    options.finish()
    return game


FAMILY = Family(
    name="connect4",
    title="Connect Four",
    pattern="connect4-WxH[-kK]",
    example="connect4-5x4",
    build=build,
    solves="tables of up to about 30 cells, and a proof and a book of 7x6",
    known="7x6 is a first-player win; 4,531,985,219,092 positions (published: Tromp)",
    aliases=dict.fromkeys(("connect-four", "four-in-a-row", "4-in-a-row", "c4"), "connect4"),
    ladder=("connect4-4x4", "connect4-5x4", "connect4-5x5", "connect4-6x4", "connect4-6x5"),
)

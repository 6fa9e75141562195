"""Renju: five in a row, where the first player is barred from the moves that win too easily."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from tablebase.game import scenes
from tablebase.game.family import Family, Options
from tablebase.game.grid import Grid
from tablebase.game.kernel import (
    ConstArray,
    count_bits,
    kernel,
)
from tablebase.game.logic import DRAWN, LOST, OPEN, Logic
from tablebase.game.records import Sgf
from tablebase.game.scene import Scene
from tablebase.game.search import Heuristics, Lemmas

from .common.line_order import line_heuristics
from .common.line_search import LineSearch
from .common.line_views import line_network
from .common.lines import starts_by_step
from .common.placing import PlacingGame, PlacingNotation, build_place, rectangle_codec
from .common.renju_fouls import build_fouls, name_of_foul
from .common.stones import Goal

_THREAT_EFFORT = 300
_WEIGHTS = Path(__file__).with_suffix(".npy")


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
    fair = build_fouls(grid).fair
    full = (1 << grid.area) - 1

    @kernel
    def allowed(own: int, other: int, cells: int) -> int:
        return cells if count_bits(own | other) & 1 else fair(own, other, cells)

    @kernel
    def result(own: int, other: int) -> int:
        if has_five(other, 1 - (count_bits(own | other) & 1)):
            return LOST
        empty = full & ~(own | other)
        if not empty:
            return DRAWN
        while empty and not allowed(own, other, empty & -empty):
            empty &= empty - 1
        return OPEN if empty else LOST

    @kernel
    def legal(own: int, other: int) -> int:
        return allowed(own, other, full & ~(own | other))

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
        xs, os, _, _ = self.codec.decode(key)
        return f"X may not make {name_of_foul(self.grid, xs, os, self.names.index(move))}"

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
        self.shows_line = self.threat_effort > 0

    def build_logic(self) -> Logic:
        return logic(self._grid)

    @cached_property
    def _search(self) -> LineSearch | None:
        lines = self._grid.lines(5)
        fouls = build_fouls(self._grid)
        return LineSearch(self.codec, lines, fouls, self.threat_effort) if lines else None

    @property
    def threat_effort(self) -> int:
        return _THREAT_EFFORT if min(self._grid.width, self._grid.height) > 5 else 0

    def build_lemmas(self) -> Lemmas:
        return self._search.lemmas() if self._search else Lemmas()

    def build_heuristics(self) -> Heuristics:
        if not self._search:
            return super().build_heuristics()
        if not self.threat_effort:
            return line_heuristics(self._search, proof_numbers=True, leaf_nodes=1 << 12)
        network = line_network(self._grid, _WEIGHTS)
        return line_heuristics(self._search, proof_numbers=True, leaf_nodes=1 << 4, network=network)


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
    solves="a proof of 15x15, forced wins from a position, and tables of up to about 20 cells",
    known="15x15 is a first-player win (published: Wágner and Virág)",
    ladder=("renju-7x1", "renju-7x2"),
)

"""Hex: join your two sides of a rhombus of hexagons."""

from collections.abc import Sequence
from functools import cached_property, partial

from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import Grid
from tablebase.game.logic import Logic
from tablebase.game.placement import Placement
from tablebase.game.search import Heuristics, Lemmas
from tablebase.game.size import Costs, SizeEstimate

from ..common.placement import placement_of
from ..common.placing import STRATEGY_STEALING, PlacingGame
from ..common.stones import Goal
from .codec import HexCodec
from .connections import MAX_CELLS
from .notation import HexNotation, SwapNotation
from .rules import build_is_joined, logic, minimal_chains
from .search import HexSearch


class Hex(PlacingGame):
    costs = Costs(0.25, 4.5)

    def __init__(self, grid: Grid, swap: bool) -> None:
        self._grid = grid
        self._swap = swap
        self.max_moves = grid.area
        self.variant = f"hex-{grid.size}" + ("-swap" if swap else "")
        self.rules = (
            f"X, then O, take turns to put a stone on an empty cell of a {grid.size} rhombus of "
            "hexagons. X wins by joining top to bottom with a chain, O by joining left to right."
        )
        if swap:
            self.rules += (
                " O may answer the opening with swap: the stone is mirrored in the long diagonal "
                "through a1 and becomes O's, and X moves again."
            )
        self.codec = HexCodec(grid, swap)
        notation = SwapNotation if swap else HexNotation
        self.notation = notation(self.codec, Goal("a chain", build_is_joined(grid)))

    def build_logic(self) -> Logic:
        return logic(self._grid, self._swap)

    def build_placement(self) -> Placement:
        # On a board of one cell, the game is over before O could swap.
        swap = self._swap and self._grid.area > 1
        return placement_of(self.codec, partial(minimal_chains, self._grid), swap=swap)

    @cached_property
    def _search(self) -> HexSearch | None:
        return HexSearch(self.codec, self._swap) if self._grid.area <= MAX_CELLS else None

    def build_lemmas(self) -> Lemmas:
        return self._search.lemmas() if self._search else Lemmas()

    def build_heuristics(self) -> Heuristics:
        return self._search.heuristics() if self._search else Heuristics()

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        plain, method, _ = super().estimate_size(sample=sample)
        if not self._swap:
            return SizeEstimate(plain, method)
        swapped = [0, 0, *plain[1:]]
        return SizeEstimate([a + b for a, b in zip([*plain, 0], swapped, strict=True)], method)

    def theorem(self) -> str:
        width, height = self._grid.width, self._grid.height
        if self._swap and self._grid.area == 1:
            return ""
        if self._swap:
            return (
                "the second player wins, by strategy stealing: no game is drawn, so each opening "
                "wins or loses, and the second player swaps exactly those that win"
            )
        if width == height:
            return f"the first player wins, {STRATEGY_STEALING}; and no game is drawn"
        return (
            f"the {'first' if height < width else 'second'} player, who has the shorter way, wins "
            "by pairing: the cells of an N x (N+1) board can be paired so that answering in the "
            "partner cell blocks every chain along the longer way, and no game is drawn"
        )


def build(given: Sequence[str]) -> Hex:
    options = Options(given)
    grid = Grid(*options.size(most=26), row_one_on_top=True)
    swap = options.flag("swap")
    options.finish()
    if swap and grid.width != grid.height:
        raise NameProblem("swap needs a square board")
    return Hex(grid, swap)


FAMILY = Family(
    name="hex",
    title="Hex",
    pattern="hex-WxH[-swap]",
    example="hex-4x4",
    build=build,
    solves="tables of up to 25 cells, and proofs up to 9x9",
    known="the first player wins on a square board, swap aside (theorem: strategy stealing)",
    ladder=("hex-3x3", "hex-4x4", "hex-5x4"),
)

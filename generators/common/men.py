"""Games where each side places its men, then slides them along the lines of a board."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from tablebase.game import scenes
from tablebase.game.grid import STONE_MARKS, Cell, Grid, Symmetry, swap_colours
from tablebase.game.index import CyclicGame, Ranking
from tablebase.game.interface import Kernels, PositionError
from tablebase.game.kernel import count_bits, kernel
from tablebase.game.scene import Scene
from tablebase.game.search import Tactics, from_kernels

from .men_kernels import FEWEST, Board, MenKernels, counts_of, stage_of

_HANDS = re.compile(r"\s(\d{1,2})\s*[,-]\s*(\d{1,2})(?=(\s+[xo])?\s*$)", re.IGNORECASE)


class MenGame(CyclicGame):
    """A key is the stage, then a bitboard of the mover's men, then one of the other side's."""

    row_bytes = 0.75, 4.0
    men: int
    takes = False
    """Completing a pattern takes a man; otherwise it wins."""
    flies_at = 0
    """A side with so many men may move to any empty point."""
    barred_opening: Collection[Cell] = ()
    goal = "a line"

    def __init__(
        self,
        grid: Grid,
        symmetries: Sequence[Symmetry],
        links: Collection[tuple[Cell, Cell]],
        patterns: Collection[Collection[Cell]],
    ) -> None:
        """The board is square. `links` has each pair of neighbours, one way round or both."""
        self.grid, self._symmetries, self._links, self._patterns = grid, symmetries, links, patterns
        self.symmetry_order = len(symmetries)
        self.stage_shift = 2 * grid.area
        self.last_stage = stage_of(self.men, self.men, 2 * self.men)
        self.start = stage_of(0, 0, 2 * self.men) << self.stage_shift
        self.max_text = grid.text_length + len(" 9,9")
        steps = max(grid.area, self.flies_at * (grid.area - self.flies_at), self._max_slides())
        # A move can complete each pattern in at most three ways, and then take any man.
        self.max_moves = steps + self.takes * 3 * self.men * self.men

    def _max_slides(self) -> int:
        ends = [cell for link in set(map(frozenset, self._links)) for cell in link]
        return self.men * max(map(ends.count, ends))

    @cached_property
    def _slot(self) -> dict[Cell, int]:
        """A quarter turn moves most points to the next bit, which makes symmetry cheap."""
        last, cells = self.grid.width - 1, self.grid.cells()
        turns = (((x, y), (last - y, x), (last - x, last - y), (y, last - x)) for x, y in cells)
        order = dict.fromkeys(cell for orbit in turns for cell in orbit)
        return {cell: slot for slot, cell in enumerate(order)}

    def _bits(self, cells: Collection[Cell]) -> int:
        return sum(1 << self._slot[cell] for cell in set(cells))

    @cached_property
    def _made(self) -> MenKernels:
        slot = self._slot
        both_ways = [*self._links, *((b, a) for a, b in self._links)]
        board = Board(
            grid=self.grid,
            slot=slot,
            images=[{slot[c]: slot[image(*c)] for c in slot} for image in self._symmetries],
            neighbours=[self._bits([b for a, b in both_ways if a == cell]) for cell in slot],
            patterns=list(map(self._bits, self._patterns)),
            barred_opening=self._bits(self.barred_opening),
        )
        return MenKernels(board, self.men, self.takes, self.flies_at)

    def build_kernels(self) -> Kernels:
        return self._made.kernels()

    def build_ranking(self) -> Ranking:
        return self._made.ranking()

    def build_tactics(self) -> Tactics:
        area, full = self.grid.area, (1 << self.grid.area) - 1
        return from_kernels(self, kernel(lambda child: count_bits(child >> area & full)))

    def groups(self) -> Sequence[Sequence[int]]:
        found = [(0, 0, 2 * self.men)]
        for own, other, hand in found:
            placed, left = own + (hand > 0), max(hand - 1, 0)
            if not self.takes or own + (hand + 1) // 2 >= FEWEST:
                taken = range(1 + (self.takes and placed >= FEWEST and other > 0))
                found += {(other - count, placed, left) for count in taken} - set(found)
        groups: dict[tuple[int, ...], list[int]] = {}
        for own, other, hand in sorted(found):
            place = (hand, own + other, own if hand else min(own, other))
            groups.setdefault(place, []).append(stage_of(own, other, hand))
        return [groups[place] for place in sorted(groups)]

    def reaches(self, stage: int) -> Iterable[int]:
        own, other, hand = counts_of(stage)
        return [stage_of(n, own + (hand > 0), max(hand - 1, 0)) for n in (other, max(other - 1, 0))]

    def extent(self, stage: int) -> tuple[int, int]:
        own, other, _ = counts_of(stage)
        return math.comb(self.grid.area, own), math.comb(self.grid.area - own, other)

    def slice_name(self, stage: int) -> str:
        own, other, hand = counts_of(stage)
        return f"{own}v{other}" + f"+{(hand + 1) // 2}v{hand // 2}" * (self.takes and hand > 0)

    def move_names(self) -> Sequence[str]:
        names = self.grid.names()
        origins, victims = ["", *(f"{n}-" for n in names)], ["", *(f"x{n}" for n in names)]
        ends = victims if self.takes else [""]
        return [origin + name + end for origin in origins for name in names for end in ends]

    def cell_names(self) -> Sequence[str]:
        return self.grid.names()

    def turned_board(self, board: str) -> str:
        return swap_colours(_HANDS.sub(r" \2,\1", board))

    def parse_position(self, text: str) -> tuple[int, int]:
        stated = _HANDS.search(text) if self.takes else None
        text, turn = self.grid.split_turn(_HANDS.sub("", text) if stated else text, STONE_MARKS)
        marks = self.grid.read(text, STONE_MARKS)
        sides = [self._bits([cell for cell in marks if marks[cell] == mark]) for mark in "XO"]
        counts = [side.bit_count() for side in sides]
        if self.takes:
            hands = [int(stated[1]), int(stated[2])] if stated else [0, 0]
        else:
            hands = [self.men - count for count in counts]
        if turn is None:
            turn = int(hands[1] > hands[0])
        self._check_counts(counts, hands, turn)
        if not self.takes and any(sides[turn] & bits == bits for bits in self._made.board.patterns):
            raise PositionError(
                "illegal", f"play went on after a win: {'XO'[turn]} had {self.goal}"
            )
        stage = stage_of(counts[turn], counts[1 - turn], sum(hands))
        self.check_stage(stage)
        return (stage << self.grid.area | sides[turn]) << self.grid.area | sides[1 - turn], turn

    def _check_counts(self, counts: Sequence[int], hands: Sequence[int], turn: int) -> None:
        for mark, count, hand in zip("XO", counts, hands, strict=True):
            if count + max(hand, 0) > self.men:
                raise PositionError("illegal", f"{mark} has more than {self.men} men")
        if hands[turn] - hands[1 - turn] not in (0, 1):
            raise PositionError(
                "illegal",
                f"it cannot be {'XO'[turn]}'s move while X has {hands[0]} men to place "
                f"and O {hands[1]}",
            )

    def check_stage(self, stage: int) -> None:
        if stage not in self.stages:
            own, other, hand = counts_of(stage)
            hint = "" if hand else ". Give the men in hand after the board, such as 5,5"
            raise PositionError(
                "unreachable",
                f"the mover never has {own} against {other} with {hand} in hand{hint}",
            )

    def scene(self, board: str, turn: int) -> Scene:
        hands = re.search(r" (\d+),(\d+)", board)
        caption = f"In hand: first {hands[1]}, second {hands[2]}" if hands else ""
        return scenes.linked(self.grid, board, self._links)._replace(caption=caption)

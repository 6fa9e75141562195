"""Exact games and random odds with no table, where a stone may go on any empty cell.

The stones of an unfinished board can have come in any order, so it has x! o! paths. Every path of
one length is as likely as any other. So the numbers of unfinished boards give all the rest.
Classes follow from Burnside's lemma: they are the mean number of boards that a symmetry fixes.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ... import progress
from ...game.outcome import DRAW, LOSS, ONGOING, WIN
from ...game.placement import Placement
from ...game.position import Position
from ...machine import Workers
from .free_sets import FREE, JUST_WON, FreeSets, Query
from .rows import ply_row, winning_outcomes

Symmetries = Sequence[Sequence[int]]


class _Stage(NamedTuple):
    """The boards with some number of new stones. The lists are by outcome."""

    classes: int
    positions: list[int]
    paths: list[int]


class _Race:
    """The game on the cells that a position leaves empty, with no swap."""

    def __init__(self, placement: Placement, origin: Position, workers: Workers) -> None:
        self._workers = workers
        self._goal_outcome = WIN if placement.goal_loses else LOSS
        self._counts: dict[Query, list[list[int]]] = {}
        # A cell's two bits are 1 for X and 2 for O.
        stones = origin.key - origin.game.start
        cells = [1 << (2 * stack) for stack in range(placement.stacks)]
        held = [sum(cell for cell in cells if stones & (cell << side)) for side in (0, 1)]
        empty = [cell for cell in cells if not cell & (held[0] | held[1])]
        goals = [
            [
                sum(1 << at for at, cell in enumerate(empty) if goal & cell)
                for goal in placement.goals(side)
                if not goal & held[1 - side]
            ]
            for side in (0, 1)
        ]
        self.cells = len(empty)
        self._sets = FreeSets(self.cells, goals)

    def _query(self, first: int, stones: int, symmetry: Sequence[int]) -> Query:
        """The side to move has never just won."""
        mover = (first + stones) & 1
        return Query(0 if self._sets.is_impartial else mover, stones // 2, tuple(symmetry))

    def stages(self, first: int, most: int, symmetries: Symmetries = ()) -> Iterator[_Stage]:
        """With up to so many stones, if the side `first` begins. Classes need the symmetries."""
        symmetries = symmetries or [range(self.cells)]
        numbers = range(min(most, self.cells) + 1)
        queries = {self._query(first, n, image) for n in numbers for image in symmetries}
        due = sorted(queries - self._counts.keys())
        with progress.bar("Counting", len(due), " sums") as advance:
            for query, counts in zip(due, self._workers.map(self._sets.count, due), strict=True):
                self._counts[query] = counts
                advance(1)

        arriving = 1
        for stones in numbers:
            movers, others = stones // 2, (stones + 1) // 2
            fixed = [self._counts[self._query(first, stones, g)][others] for g in symmetries]
            positions, paths = [0] * (ONGOING + 1), [0] * (ONGOING + 1)
            free = DRAW if stones == self.cells else ONGOING
            positions[free] = fixed[0][FREE]
            positions[self._goal_outcome] = fixed[0][JUST_WON]
            paths[free] = positions[free] * math.factorial(movers) * math.factorial(others)
            paths[self._goal_outcome] = arriving - paths[free]
            classes = sum(boards[FREE] + boards[JUST_WON] for boards in fixed) // len(fixed)
            yield _Stage(classes, positions, paths)
            arriving = paths[ONGOING] * (self.cells - stones)
            if not arriving:
                return


class _Branch(NamedTuple):
    """The games with a swap, or those without."""

    chance: Fraction
    race: _Race
    first: int
    delay: int = 0
    """The plies that add no stone."""


def plies(
    placement: Placement, start: Position, last: int, workers: Workers
) -> Iterator[dict[str, Any]]:
    """The counting columns of `plies`."""
    race = _Race(placement, start, workers)
    by_ply = {ply: [own] for ply, own in enumerate(race.stages(0, last, placement.symmetries))}
    if placement.swap:
        # From a swap on, it is the game in which O begins, but one ply later.
        for ply, stage in enumerate(race.stages(1, last - 1, placement.symmetries), 1):
            if ply > 1:
                by_ply.setdefault(ply, []).append(stage)
    for ply, stages in by_ply.items():
        classes, positions, paths = zip(*stages, strict=True)
        totals = [list(map(sum, zip(*lists, strict=True))) for lists in (positions, paths)]
        yield ply_row(ply, sum(classes), totals[0], totals[1], exact=True)


def random_odds(
    placement: Placement, origin: Position, last: int | None, workers: Workers
) -> list[list[float]]:
    """For each ply from an unfinished position on: the chances that first wins there, that second
    does, of a draw, and that the game is cut off there."""
    last = placement.cells + 1 if last is None else last
    race = _Race(placement, origin, workers)
    ply = origin.key >> origin.game.codec.stage_shift
    branches = [_Branch(Fraction(1), race, origin.turn)]
    if placement.swap and ply < 2 <= ply + last:
        chance = Fraction(1, placement.cells)
        swapped = _Branch(chance, race, first=1, delay=1)
        if ply == 1:
            after = origin.moves()[origin.move_name(placement.cells)]
            swapped = _Branch(chance, _Race(placement, after, workers), first=0, delay=1)
        branches = [_Branch(1 - chance, race, origin.turn), swapped]

    rows = [[Fraction(0)] * 4 for _ in range(min(last, placement.cells + 1) + 1)]
    for chance, own, first, delay in branches:
        for stones, stage in enumerate(own.stages(first, last - delay)):
            endings = (*winning_outcomes(first + stones), DRAW, ONGOING)
            for ending, outcome in enumerate(endings):
                if outcome != ONGOING or delay + stones == last:
                    share = Fraction(stage.paths[outcome], math.perm(own.cells, stones))
                    rows[delay + stones][ending] += chance * share
    return [list(map(float, row)) for row in rows]

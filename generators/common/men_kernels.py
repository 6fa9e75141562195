"""The kernels of a MenGame."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tablebase.game.grid import STONE_MARKS, Cell, Grid
from tablebase.game.index import Ranking
from tablebase.game.interface import LOSS, ONGOING, Kernels
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel, lowest_bit
from tablebase.game.symmetry import BitMap, image_count, image_cycle, least_image

from .subsets import subsets

FEWEST = 3
"""Where men are taken, a side with fewer has lost."""

_STAGE_BITS = 13


@kernel
def stage_of(own: int, other: int, hand: int) -> int:
    """From the men on the board, the mover's first, and those in both hands together."""
    return own << 9 | other << 5 | hand


@kernel
def counts_of(stage: int) -> tuple[int, int, int]:
    return stage >> 9, stage >> 5 & 15, stage & 31


class Board(NamedTuple):
    """A board as bitboards."""

    grid: Grid
    slot: Mapping[Cell, int]
    images: Sequence[BitMap]
    neighbours: Sequence[int]
    patterns: Sequence[int]
    barred_opening: int


class MenKernels:
    def __init__(self, board: Board, men: int, takes: bool, flies_at: int) -> None:
        self.board, self._men, self._takes = board, men, takes
        self._points = points = board.grid.area
        full, neighbours = (1 << points) - 1, ConstArray(board.neighbours)
        patterns, count = ConstArray(board.patterns), len(board.patterns)
        # Where men are taken, a point lies on two patterns at most. -1 is one that nobody has.
        through = [[p for p in patterns if p >> point & 1] + [-1] for point in range(points)]
        first, second = ConstArray(own[0] for own in through), ConstArray(own[1] for own in through)

        @kernel
        def sides(key: int) -> tuple[int, int, int]:
            """The mover's men, the other's, and the empty points."""
            return key >> points & full, key & full, ~(key >> points | key) & full

        @kernel
        def reach(point: int, men: int, empty: int) -> int:
            return empty if men == flies_at else empty & neighbours[point]

        @kernel
        def in_patterns(bits: int) -> int:
            found = 0
            for i in range(count):
                found |= patterns[i] if bits & patterns[i] == patterns[i] else 0
            return found

        @kernel
        def earns_a_man(bits: int, point: int) -> bool:
            return takes and ((first[point] & ~bits == 0) | (second[point] & ~bits == 0))

        self._sides, self._reach = sides, reach
        self._in_patterns, self._earns_a_man = in_patterns, earns_a_man

    def kernels(self) -> Kernels:
        points = self._points
        stage = {bit: bit for bit in range(2 * points, min(2 * points + _STAGE_BITS, 63))}
        group = [
            {**image, **{points + a: points + b for a, b in image.items()}, **stage}
            for image in self.board.images
        ]
        return Kernels(
            outcome=self._outcome(),
            children=self._children(),
            canonical=least_image(group),
            weight=image_count(group),
            text=self._text(),
            next_image=image_cycle(group),
            read=self._read(),
        )

    def _outcome(self) -> Callable[[int], int]:
        sides, reach, in_patterns = self._sides, self._reach, self._in_patterns
        shift, takes = 2 * self._points, self._takes

        @kernel
        def outcome(key: int) -> int:
            own, other, empty = sides(key)
            men, _, hand = counts_of(key >> shift)
            if men + (hand + 1 >> 1) < FEWEST if takes else in_patterns(other) != 0:
                return LOSS
            while own and not hand and not reach(lowest_bit(own), men, empty):
                own &= own - 1
            return ONGOING if own or hand else LOSS

        return outcome

    def _children(self) -> Callable[[int, Buffer, Buffer, int], int]:
        sides, reach, in_patterns = self._sides, self._reach, self._in_patterns
        earns_a_man, board, points = self._earns_a_man, self.board, self._points
        shift, ends, barred = 2 * points, points + 1 if self._takes else 1, board.barred_opening
        order = ConstArray(board.grid.cells().index(cell) for cell in board.slot)

        @kernel
        def land(base: int, targets: int, origin: int, keys: Buffer, moves: Buffer, at: int) -> int:
            """`base` is the child, less the man who is on his way."""
            while targets:
                point = lowest_bit(targets)
                child, move = base | 1 << point, (origin * points + order[point]) * ends
                if earns_a_man(child & (1 << points) - 1, point):
                    enemies = sides(child)[0]
                    victims = enemies & ~in_patterns(enemies) or enemies
                    while victims:
                        victim = lowest_bit(victims)
                        keys[at] = child - (1 << points + victim) - (stage_of(1, 0, 0) << shift)
                        moves[at] = move + order[victim] + 1
                        at += 1
                        victims &= victims - 1
                else:
                    keys[at], moves[at] = child, move
                    at += 1
                targets &= targets - 1
            return at

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            own, other, empty = sides(key)
            men, enemies, hand = counts_of(key >> shift)
            stage = stage_of(enemies, men + (hand > 0), max(hand - 1, 0))
            base = stage << shift | other << points | own
            if hand:
                return land(base, empty if other else empty & ~barred, 0, keys, moves, at)
            while own:
                point = lowest_bit(own)
                targets = reach(point, men, empty)
                at = land(base ^ 1 << point, targets, order[point] + 1, keys, moves, at)
                own &= own - 1
            return at

        return children

    def _text(self) -> Callable[[int, Buffer, int], int]:
        sides, write = self._sides, self.board.grid.build_writer(self.board.slot)
        shift, takes, (space, comma, zero) = 2 * self._points, self._takes, b" ,0"

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            own, other, _ = sides(key)
            at, hand = write(own, other, 0, out, at), counts_of(key >> shift)[2]
            if not takes or not hand:
                return at
            out[at], out[at + 1] = space, zero + (hand + 1 >> 1)
            out[at + 2], out[at + 3] = comma, zero + (hand >> 1)
            return at + 4

        return text

    def _read(self) -> Callable[[Buffer, int, int], int]:
        sides, points, slot = self._sides, self._points, self.board.slot
        men, takes = self._men, self._takes
        marks = {typed: "OX.".index(mark) for typed, mark in STONE_MARKS.items()}
        stones = self.board.grid.build_reader(
            marks, lambda cell, side: (side < 2) << slot[cell] + side * points
        )

        @kernel
        def read(letters: Buffer, start: int, end: int) -> int:
            bits = stones(letters, start, end)
            own, other = count_bits(sides(bits)[0]), count_bits(sides(bits)[1])
            if bits < 0 or max(own, other) > men or not (takes or 0 <= other - own <= 1):
                return -1
            return stage_of(own, other, 0 if takes else 2 * men - own - other) << 2 * points | bits

        return read

    def ranking(self) -> Ranking:
        sides, reach, earns_a_man = self._sides, self._reach, self._earns_a_man
        points, shift = self._points, 2 * self._points
        _, rank_set, unrank_set = subsets(points)

        @kernel
        def rank(key: int) -> tuple[int, int]:
            own, other, _ = sides(key)
            return rank_set(own, 0), rank_set(other, own)

        @kernel
        def unrank(page: int, tail: int) -> int:
            own, other, _ = sides(page)
            return page ^ other | unrank_set(tail, counts_of(page >> shift)[1], own)

        @kernel
        def page(stage: int, lead: int) -> int:
            return unrank(stage << shift | unrank_set(lead, counts_of(stage)[0], 0) << points, 0)

        @kernel
        def passed(key: int) -> int:
            own, other, _ = sides(key)
            men, enemies, hand = counts_of(key >> shift)
            # With an odd number in hand, the side that has more must be the mover.
            return 0 if hand & 1 else stage_of(enemies, men, hand) << shift | other << points | own

        @kernel
        def parents(key: int, keys: Buffer, at: int) -> int:
            _, moved, empty = sides(key)
            _, men, hand = counts_of(key >> shift)
            base, rest = passed(key), 0 if hand else moved
            while rest:
                point = lowest_bit(rest)
                origins = 0 if earns_a_man(moved, point) else reach(point, men, empty)
                while origins:
                    keys[at] = base ^ (1 << point | origins & -origins) << points
                    at += 1
                    origins &= origins - 1
                rest &= rest - 1
            return at

        return Ranking(rank, page, unrank, parents, passed)

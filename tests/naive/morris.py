"""Six and Nine Men's Morris, from the mover's side.

A state is (mover's points, other's points, mover's men in hand, other's men in hand). A point is
(x, y) with the middle of the board at (0, 0) and y upwards; ring 1 is the innermost.
"""

import re
from itertools import combinations, pairwise

from . import grid

VARIANTS = []
LARGE = ["morris6", "morris9", "morris9-3v3", "morris9-4v3", "morris9-4v4"]

AROUND = [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)]
SPOKES = [(0, -1), (1, 0), (0, 1), (-1, 0)]


def from_name(variant):
    if variant == "morris6":
        return Morris(rings=2, men=6, flying=False)
    if variant == "morris9":
        return Morris(rings=3, men=9, flying=True)
    match = re.fullmatch(r"morris9-([3-9])v([3-9])", variant)
    if not match:
        raise ValueError(f"not a Morris variant: {variant}")
    return Endgame(int(match[1]), int(match[2]))


class Morris:
    cycles = True

    def __init__(self, rings, men, flying):
        self.rings = rings
        self.flying = flying
        self.start = (frozenset(), frozenset(), men, men)

        radii = range(1, rings + 1)
        lines = [[(x * r, y * r) for r in radii] for x, y in SPOKES]
        for r in radii:
            ring = [(x * r, y * r) for x, y in [*AROUND, AROUND[0]]]
            lines += [ring[corner : corner + 3] for corner in (0, 2, 4, 6)]
        # Across two rings a spoke is only two points long: a road, but no mill.
        self.mills = [set(line) for line in lines if len(line) == 3]
        self.links = [set(pair) for line in lines for pair in pairwise(line)]
        points = {point for line in lines for point in line}
        self.rows = [sorted(p for p in points if p[1] == y) for y in range(rings, -rings - 1, -1)]
        self.points = [point for row in self.rows for point in row]

    def name(self, point):
        x, y = point
        return grid.cell_name(x + self.rings, y + self.rings + 1)

    def in_mill(self, point, men):
        return any(point in mill and mill <= men for mill in self.mills)

    def steps(self, state):
        """(notation, the point reached, the mover's points afterwards), captures aside."""
        mine, theirs, hand, _ = state
        empty = [point for point in self.points if point not in mine and point not in theirs]
        if hand:
            return [(self.name(new), new, mine | {new}) for new in empty]
        flies = self.flying and len(mine) == 3
        return [
            (f"{self.name(old)}-{self.name(new)}", new, (mine - {old}) | {new})
            for old in sorted(mine)
            for new in empty
            if flies or {old, new} in self.links
        ]

    def moves(self, state):
        mine, theirs, hand, their_hand = state
        if len(mine) + hand < 3:
            return {}
        victims = [man for man in sorted(theirs) if not self.in_mill(man, theirs)] or sorted(theirs)
        hands = (their_hand, max(hand - 1, 0))
        moves = {}
        for move, new, after in self.steps(state):
            if self.in_mill(new, after) and victims:
                for victim in victims:
                    moves[f"{move}x{self.name(victim)}"] = (theirs - {victim}, after, *hands)
            else:
                moves[move] = (theirs, after, *hands)
        return moves

    def result(self, state):
        return None if self.moves(state) else "loss"

    def passed(self, state):
        mine, theirs, hand, their_hand = state
        return (theirs, mine, their_hand, hand)

    def text(self, state):
        mine, theirs, hand, their_hand = state
        marks = dict.fromkeys(mine, "X") | dict.fromkeys(theirs, "O")
        board = grid.text("".join(marks.get(point, ".") for point in row) for row in self.rows)
        return f"{board} {hand},{their_hand}" if hand or their_hand else board

    def parse(self, text):
        board, _, hands = text.partition(" ")
        marks = dict(zip(self.points, board.replace("/", ""), strict=True))
        mine, theirs = (frozenset(p for p in marks if marks[p] == mark) for mark in "XO")
        hand, their_hand = (hands or "0,0").split(",")
        return (mine, theirs, int(hand), int(their_hand))

    def to_move(self, state):
        return None

    def inside_out(self, x, y):
        ring = max(abs(x), abs(y))
        other = self.rings + 1 - ring
        return (x // ring * other, y // ring * other)

    def images(self, state):
        images = {state}
        for change in (lambda x, y: (-x, y), lambda x, y: (x, -y), lambda x, y: (y, x)):
            images |= {mapped(image, change) for image in images}
        return images | {mapped(image, self.inside_out) for image in images}


def mapped(state, change):
    mine, theirs, *hands = state
    return (frozenset(change(*p) for p in mine), frozenset(change(*p) for p in theirs), *hands)


class Endgame(Morris):
    """Nine Men's Morris with none in hand and these numbers of men, either side to move."""

    def __init__(self, one, other):
        super().__init__(rings=3, men=9, flying=True)
        self.start = None
        self.counts = sorted({(one, other), (other, one)})

    def states(self):
        for my_count, their_count in self.counts:
            for mine in combinations(self.points, my_count):
                rest = [point for point in self.points if point not in mine]
                for theirs in combinations(rest, their_count):
                    yield (frozenset(mine), frozenset(theirs), 0, 0)

    def holds(self, state):
        mine, theirs, hand, their_hand = state
        return hand == their_hand == 0 and (len(mine), len(theirs)) in self.counts

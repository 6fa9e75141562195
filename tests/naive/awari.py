"""Awari's endgame tables, by Romein and Bal's rules. A state is (mover's pits, other's pits)."""

import re

from .scores import Scored

VARIANTS = ["awari-n2", "awari-n5"]
LARGE = ["awari-n8", "awari-n13"]


def from_name(variant):
    match = re.fullmatch(r"awari-n(\d+)", variant)
    if not match:
        raise ValueError(f"not an Awari table: {variant}")
    return Awari(6, int(match[1]))


def row_text(row):
    return ",".join(str(seeds) for seeds in row)


def parse_row(text):
    return tuple(int(seeds) for seeds in text.split(","))


def spreads(seeds, pits):
    """Every way to put exactly this many seeds in this many pits."""
    if pits == 1:
        yield (seeds,)
        return
    for first in range(seeds + 1):
        for rest in spreads(seeds - first, pits - 1):
            yield (first, *rest)


class SeedTable(Scored):
    """Every board of up to `most` seeds in two rows, each from its owner's left."""

    cycles = True
    start = None

    def __init__(self, pits, most):
        self.pits = pits
        self.most = most

    def states(self):
        for seeds in range(self.most + 1):
            for ring in spreads(seeds, 2 * self.pits):
                yield ring[: self.pits], ring[self.pits :]

    def holds(self, state):
        return self.seeds(state) <= self.most

    def seeds(self, state):
        return sum(state[0]) + sum(state[1])

    def score(self, state):
        return sum(state[0]) - sum(state[1])

    def passed(self, state):
        return state[1], state[0]

    def text(self, state):
        return "/".join(row_text(row) for row in state)

    def parse(self, text):
        return tuple(parse_row(row) for row in text.split("/"))

    def to_move(self, state):
        return None

    def images(self, state):
        return {state}


class Awari(SeedTable):
    def sow(self, state, origin):
        """(mover's pits, other's pits, seeds captured)"""
        ring = [*state[0], *state[1]]
        hand, ring[origin], pit = ring[origin], 0, origin
        while hand:
            pit = (pit + 1) % len(ring)
            if pit != origin:
                ring[pit] += 1
                hand -= 1
        captured = 0
        while pit >= self.pits and ring[pit] in (2, 3):
            captured += ring[pit]
            ring[pit] = 0
            pit -= 1
        return tuple(ring[: self.pits]), tuple(ring[self.pits :]), captured

    def moves(self, state):
        moves = {}
        for pit in range(self.pits):
            if state[0][pit]:
                mine, theirs, _ = self.sow(state, pit)
                moves[str(pit + 1)] = (theirs, mine)
        return {move: child for move, child in moves.items() if any(child[0])} or moves

    def gain(self, state, move):
        return self.sow(state, int(move) - 1)[2]

    def finished(self, state):
        return not any(state[0])

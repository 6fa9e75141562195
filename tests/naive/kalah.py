"""Kalah, by the rules of Irving, Donkers and Uiterwijk: whole games, and endgame tables."""

import re

from . import grid
from .awari import SeedTable, parse_row, row_text
from .scores import Scored

VARIANTS = ["kalah-2x4", "kalah-3x2-noempty", "kalah-3-n9-noempty", "kalah-2-n12", "kalah-6-n5"]
LARGE = ["kalah-3x3", "kalah-4x2", "kalah-4x3-noempty", "kalah-6x4", "kalah-6-n10"]


def from_name(variant):
    match = re.fullmatch(r"kalah-(\d+)(x|-n)(\d+)(-noempty)?", variant)
    if not match:
        raise ValueError(f"not a Kalah variant: {variant}")
    kind = Kalah if match[2] == "x" else Endgame
    return kind(int(match[1]), int(match[3]), noempty=bool(match[4]))


def sow(mine, theirs, move, noempty):
    """(mover's pits, other's pits, seeds stored, whether the last seed fell in the store)"""
    ring, store, pit = [*mine, 0, *theirs], len(mine), int(move) - 1
    hand, ring[pit] = ring[pit], 0
    for _ in range(hand):
        pit = (pit + 1) % len(ring)
        ring[pit] += 1
    opposite = 2 * store - pit
    if pit < store and ring[pit] == 1 and (ring[opposite] or not noempty):
        ring[store] += ring[pit] + ring[opposite]
        ring[pit] = ring[opposite] = 0
    return tuple(ring[:store]), tuple(ring[store + 1 :]), ring[store], pit == store


def playable(mine, theirs):
    if not any(theirs):
        return []
    return [str(pit + 1) for pit, seeds in enumerate(mine) if seeds]


class Kalah(Scored):
    """A state is (mover's pits, mover's store, other's pits, other's store, mover's mark).

    A finished game keeps its seeds in the pits, and a last seed in the store keeps the move.
    """

    def __init__(self, pits, seeds, noempty):
        self.noempty = noempty
        self.start = ((seeds,) * pits, 0, (seeds,) * pits, 0, "X")

    def after(self, state, move):
        mine, my_store, theirs, their_store, mark = state
        mine, theirs, stored, again = sow(mine, theirs, move, self.noempty)
        my_store += stored
        if again:
            return mine, my_store, theirs, their_store, mark
        return theirs, their_store, mine, my_store, grid.OTHER[mark]

    def moves(self, state):
        return {move: self.after(state, move) for move in playable(state[0], state[2])}

    def again(self, state, move):
        return self.to_move(self.after(state, move)) == self.to_move(state)

    def finished(self, state):
        return not playable(state[0], state[2])

    def score(self, state):
        mine, my_store, theirs, their_store, _ = state
        return sum(mine) + my_store - sum(theirs) - their_store

    def text(self, state):
        mine, my_store, theirs, their_store, mark = state
        sides = [f"{row_text(mine)}:{my_store}", f"{row_text(theirs)}:{their_store}"]
        return f"{'/'.join(sides if mark == 'X' else reversed(sides))} {mark}"

    def parse(self, text):
        board, mark = text.split()
        sides = [side.split(":") for side in board.split("/")]
        (mine, my_store), (theirs, their_store) = sides if mark == "X" else reversed(sides)
        return parse_row(mine), int(my_store), parse_row(theirs), int(their_store), mark

    def to_move(self, state):
        return grid.PLAYER[state[4]]

    def images(self, state):
        return {state}


class Endgame(SeedTable):
    """A state is (mover's pits, other's pits). A finished board keeps its seeds in place."""

    def __init__(self, pits, most, noempty):
        super().__init__(pits, most)
        self.noempty = noempty

    def moves(self, state):
        moves = {}
        for move in playable(*state):
            mine, theirs, _, again = sow(*state, move, self.noempty)
            moves[move] = (mine, theirs) if again else (theirs, mine)
        return moves

    def gain(self, state, move):
        return sow(*state, move, self.noempty)[2]

    def again(self, state, move):
        return sow(*state, move, self.noempty)[3]

    def finished(self, state):
        return not playable(*state)

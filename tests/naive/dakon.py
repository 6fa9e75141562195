"""Dakon's opening turn. A state is (first's pits, first's store, second's pits, mark to move).

X moves until the game is over. The last ply passes the turn to O, who has lost or drawn.
"""

import re

from . import grid
from .awari import parse_row, row_text
from .scores import Scored

VARIANTS = ["dakon-3", "dakon-4"]
LARGE = ["dakon-5", "dakon-8"]


def from_name(variant):
    match = re.fullmatch(r"dakon-([1-8])", variant)
    if not match:
        raise ValueError(f"not a Dakon variant: {variant}")
    return Dakon(int(match[1]))


class Dakon(Scored):
    margins = False

    def __init__(self, pits):
        self.to_beat = 2 * pits * pits - pits
        self.start = ((pits,) * pits, 0, (pits,) * pits, "X")

    def after(self, state, move):
        mine, stored, theirs, _ = state
        ring, store, pit = [*mine, stored, *theirs], len(mine), int(move) - 1
        while True:
            hand, ring[pit] = ring[pit], 0
            for _ in range(hand):
                pit = (pit + 1) % len(ring)
                ring[pit] += 1
            if pit == store or ring[pit] == 1:
                break
        if pit < store:
            opposite = 2 * store - pit
            ring[store] += ring[pit] + ring[opposite]
            ring[pit] = ring[opposite] = 0
        mine, stored, theirs = tuple(ring[:store]), ring[store], tuple(ring[store + 1 :])
        over = stored > self.to_beat or pit != store or not any(mine)
        return mine, stored, theirs, "O" if over else "X"

    def moves(self, state):
        if self.finished(state):
            return {}
        playable = [str(pit + 1) for pit, seeds in enumerate(state[0]) if seeds]
        return {move: self.after(state, move) for move in playable}

    def again(self, state, move):
        return not self.finished(self.after(state, move))

    def finished(self, state):
        return state[3] == "O"

    def score(self, state):
        return -1 if state[1] > self.to_beat else 0

    def text(self, state):
        mine, stored, theirs, mark = state
        return f"{row_text(mine)}:{stored}/{row_text(theirs)}:0 {mark}"

    def parse(self, text):
        board, mark = text.split()
        (mine, stored), (theirs, _) = (side.split(":") for side in board.split("/"))
        return parse_row(mine), int(stored), parse_row(theirs), mark

    def to_move(self, state):
        return grid.PLAYER[state[3]]

    def images(self, state):
        return {state}

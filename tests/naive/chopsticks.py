"""Chopsticks, from the mover's side. A state is (mover's hands, other's hands), each ascending."""

import re

VARIANTS = ["chopsticks", "chopsticks-rollover"]
LARGE = []


def from_name(variant):
    match = re.fullmatch(r"chopsticks(-rollover)?", variant)
    if not match:
        raise ValueError(f"not a Chopsticks variant: {variant}")
    return Chopsticks(rollover=bool(match[1]))


class Chopsticks:
    cycles = True
    start = ((1, 1), (1, 1))

    def __init__(self, rollover):
        self.rollover = rollover

    def tapped(self, fingers, added):
        if self.rollover:
            return (fingers + added) % 5
        return fingers + added if fingers + added < 5 else 0

    def moves(self, state):
        mine, theirs = state
        moves = {}
        for hand in mine:
            for target, spared in (theirs, theirs[::-1]):
                if hand and target:
                    after = tuple(sorted([self.tapped(target, hand), spared]))
                    moves[f"{hand}x{target}"] = (after, mine)
        for low in range(5):
            for high in range(low, 5):
                if low + high == sum(mine) and (low, high) != mine:
                    moves[f"{low}-{high}"] = (theirs, (low, high))
        return moves

    def result(self, state):
        # Two dead hands can neither tap nor share.
        return None if self.moves(state) else "loss"

    def passed(self, state):
        mine, theirs = state
        return (theirs, mine)

    def text(self, state):
        return "/".join(f"{low}-{high}" for low, high in state)

    def parse(self, text):
        return tuple(tuple(int(hand) for hand in pair.split("-")) for pair in text.split("/"))

    def to_move(self, state):
        return None

    def images(self, state):
        return {state}

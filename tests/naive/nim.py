"""Nim, from the mover's side: taking the last wins, or in misere loses. A state is the heaps."""

import re
from itertools import permutations

VARIANTS = ["nim-3-4-5", "nim-3-4-5-misere", "nim-3-3-3", "nim-1-1-2-4-4-misere", "nim-5", "nim-1"]


def from_name(variant):
    match = re.fullmatch(r"nim-(\d+(?:-\d+)*)(-misere)?", variant)
    if not match:
        raise ValueError(f"not a Nim variant: {variant}")
    return Nim([int(heap) for heap in match[1].split("-")], misere=bool(match[2]))


class Nim:
    def __init__(self, heaps, misere):
        self.misere = misere
        self.start = tuple(heaps)

    def moves(self, state):
        return {
            f"{i + 1}:{take}": (*state[:i], heap - take, *state[i + 1 :])
            for i, heap in enumerate(state)
            for take in range(1, heap + 1)
        }

    def result(self, state):
        if any(state):
            return None
        return "win" if self.misere else "loss"

    def text(self, state):
        return ",".join(str(heap) for heap in state)

    def to_move(self, state):
        return None

    def images(self, state):
        # Only heaps that started equal may trade places, or an image could be unreachable.
        return {
            tuple(state[i] for i in order)
            for order in permutations(range(len(state)))
            if tuple(self.start[i] for i in order) == self.start
        }

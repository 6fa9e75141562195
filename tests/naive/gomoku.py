"""Gomoku: another name for the m,n,k-game with k = 5, on 15x15 unless a size is given."""

import re

from .mnk import Mnk

VARIANTS = []
LARGE = ["gomoku"]


def from_name(variant):
    match = re.fullmatch(r"gomoku(?:-(\d+)x(\d+))?", variant)
    if not match:
        raise ValueError(f"not a gomoku variant: {variant}")
    return Gomoku(int(match[1] or 15), int(match[2] or 15))


class Gomoku(Mnk):
    def __init__(self, width, height):
        super().__init__(width, height, k=5, misere=False)

    def again(self, state, move):
        return False

    def parse(self, text):
        lead = text.count("X") - text.count("O")
        if lead not in (0, 1):
            raise ValueError(f"X must have as many stones as O, or one more: {text}")
        return tuple(text.split("/")), "O" if lead else "X"

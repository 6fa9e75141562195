"""Naive twins of the games, written from the rules alone, to test the real solver against.

They share no code with `tablebase`, and are slow and obvious on purpose. A twin has:

    start           the first state; states are hashable
    moves(state)    {notation: next state}, empty once the game is over
    result(state)   None while play goes on, else "win", "draw" or "loss" for the side to move
    text(state)     the board as the datasets write it
    to_move(state)  "first" or "second"; None if the game is stored from the mover's side
    images(state)   its symmetry class, itself included, under the symmetries that fix the start

To add a game, add a module of its name with `from_name(variant)` and `VARIANTS`, a few small
variants that between them cover its shapes and options.
"""

import importlib

MODULE_OF_PROPER_NAME = {"tictactoe": "mnk"}


def twin(variant):
    """The twin for a canonical variant name."""
    word = variant.split("-")[0]
    module = importlib.import_module("." + MODULE_OF_PROPER_NAME.get(word, word), __name__)
    return module.from_name(variant)

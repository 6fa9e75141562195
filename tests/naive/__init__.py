"""Naive twins of the games, written from the rules alone, to test the real solver against.

They share no code with `tablebase`, and are slow and obvious on purpose. A twin has:

    start           the first state; states are hashable
    moves(state)    {notation: next state}, empty once the game is over
    result(state)   None while play goes on, else "win", "draw" or "loss" for the side to move
    text(state)     the board as the datasets write it
    to_move(state)  "first" or "second"; None if the game is stored from the mover's side
    images(state)   its symmetry class, itself included, under the symmetries that fix the start

A game with cycles is solved by `retrograde`, not `solver`. Its side to move is always X (Black in
draughts), so `moves` gives each next state from the next mover's side. Its twin also has:

    cycles          True
    passed(state)   the same board with the other side to move, reachable or not
    parse(text)     the inverse of `text`

The twins of the games for the prover all have `parse`, `again(state, move)` (see `scores`) and
`LARGE`, and keep the side to move in the state, even Maharajah with its cycles.

An endgame table has None for `start`, and its moves may lead out of the table. It adds:

    states()        an iterator over every position of the table
    holds(state)    whether a state is one of them

To add a game, add a module of its name with `from_name(variant)` and `VARIANTS`, a few small
variants that between them cover its shapes and options. A game with cycles also lists `LARGE`,
variants too large to solve naively in a test, which are checked by sampling.
"""

import importlib

MODULE_OF_PROPER_NAME = {
    "tictactoe": "mnk",
    "terni": "morris3",
    "achi": "morris3",
    "morris6": "morris",
    "morris9": "morris",
}


def twin(variant):
    """The twin for a canonical variant name."""
    word = variant.split("-")[0]
    module = importlib.import_module("." + MODULE_OF_PROPER_NAME.get(word, word), __name__)
    return module.from_name(variant)

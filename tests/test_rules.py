"""Random games of every family against its twin. Nothing is compiled, so all of them are quick."""

import random

import pytest

from tablebase.rules import catalogue
from tablebase.rules.game import ONGOING, VALUES

from .helpers import listed_by_twins
from .naive import twin

TWINNED = map(catalogue.resolve, listed_by_twins("VARIANTS") + listed_by_twins("LARGE"))
PLAYABLE = [game.variant for game in TWINNED if not game.endgame and game.fits_key]


@pytest.mark.parametrize("name", PLAYABLE)
def test_moves_results_and_classes_agree_with_the_twin(name):
    game, naive, rng = catalogue.resolve(name), twin(name), random.Random(name)
    plies = 0
    while plies < 100:
        key, state = game.start, naive.start
        for _ in range(100):
            plies, result = plies + 1, naive.result(state)
            assert game.text(key) == naive.text(state)
            assert game.kernels.weight(key) == len(set(naive.images(state)))
            if result is not None:
                break
            ours, theirs = game.moves(key), naive.moves(state)
            assert (game.outcome(key), sorted(ours)) == (ONGOING, sorted(theirs))
            move = rng.choice(sorted(ours))
            key, state = ours[move], theirs[move]
        if isinstance(result, str):
            assert VALUES[game.outcome(key)] == result
        elif result is not None:
            assert game.kernels.score(key) == result

"""Random games of every family against its twin. Nothing is compiled, so all of them are quick."""

import random

import numpy as np
import pytest

from tablebase.game import registry
from tablebase.game.outcome import VALUES
from tablebase.play.lines import set_up

from .helpers import listed_by_twins, stored, stored_moves
from .naive import twin

TWINNED = map(registry.resolve, listed_by_twins("VARIANTS") + listed_by_twins("LARGE"))
PLAYABLE = [game.variant for game in TWINNED if not game.endgame and game.codec.fits_key]


@pytest.mark.parametrize("name", PLAYABLE)
def test_moves_results_and_classes_agree_with_the_twin(name):
    game, naive, rng = registry.resolve(name), twin(name), random.Random(name)
    plies = 0
    while plies < 100:
        key, state = game.start, naive.start
        for _ in range(100):
            plies, result = plies + 1, naive.result(state)
            position = stored(game, key)
            assert position.board == naive.text(state)
            assert game.codec.symmetry.weight(key) == len(set(naive.images(state)))
            if result is not None:
                break
            ours, theirs = stored_moves(game, key), naive.moves(state)
            assert (position.result, sorted(ours)) == (None, sorted(theirs))
            move = rng.choice(sorted(ours))
            key, state = ours[move], theirs[move]
        if isinstance(result, str):
            assert VALUES[np.sign(position.result) + 1] == result
        elif result is not None:
            assert position.result == result


@pytest.mark.parametrize(
    ("name", "board", "moves"),
    [
        ("morris9", None, "a1 b2 d1 d2 a4 f2xa4"),  # every enemy man is in a mill
        ("awari-n5", "0,0,0,0,1,2/1,1,0,0,0,0", ""),  # the later move would take every seed
        ("awari-n5", "0,0,0,0,0,2/1,1,0,0,0,0", ""),  # and so would the only one
    ],
)
def test_cases_too_rare_for_random_games(name, board, moves):
    game, naive = registry.resolve(name), twin(name)
    key = set_up(game, board, moves).end.key
    due = naive.moves(naive.parse(game.notation.board(key)))
    assert {m: game.notation.board(child) for m, child in stored_moves(game, key).items()} == {
        m: naive.text(child) for m, child in due.items()
    }

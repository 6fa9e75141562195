"""Our rules against outside libraries."""

import random

import pytest

from tablebase.rules import catalogue


def random_draughts_position(rng):
    squares = rng.sample(range(1, 33), rng.randint(2, 20))
    cut = rng.randint(max(1, len(squares) - 12), min(12, len(squares) - 1))
    sides = {"W": (squares[:cut], range(1, 5)), "B": (squares[cut:], range(29, 33))}
    pieces = (
        colour + ",".join("K" * (s in last or rng.random() < 0.3) + str(s) for s in sorted(own))
        for colour, (own, last) in sides.items()
    )
    return ":".join([rng.choice("BW"), *pieces])


@pytest.mark.parametrize("positions", [100, pytest.param(10_000, marks=pytest.mark.slow)])
def test_draughts_moves_agree_with_pydraughts(positions):
    import draughts

    game, rng = catalogue.resolve("draughts"), random.Random(positions)
    for _ in range(positions):
        fen = random_draughts_position(rng)
        theirs = [move.steps_move for move in draughts.Board("english", fen).legal_moves()]
        ours = [move.replace("x", "-").split("-") for move in game.moves(*game.parse_position(fen))]
        assert sorted(list(map(int, path)) for path in ours) == sorted(theirs), fen

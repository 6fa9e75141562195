"""Our rules against outside libraries."""

import random

import numpy as np
import pytest

from tablebase.game import registry
from tablebase.game.position import Position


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

    game, rng = registry.resolve("draughts"), random.Random(positions)
    for _ in range(positions):
        fen = random_draughts_position(rng)
        theirs = [move.steps_move for move in draughts.Board("english", fen).legal_moves()]
        ours = [move.replace("x", "-").split("-") for move in Position.parse(game, fen).moves()]
        assert sorted(list(map(int, path)) for path in ours) == sorted(theirs), fen


def random_games(name, count):
    """OpenSpiel's states, each with the action that is about to be played."""
    pyspiel = pytest.importorskip("pyspiel")

    game, rng = pyspiel.load_game(name), random.Random(name)
    for _ in range(count):
        state, played = game.new_initial_state(), []
        while not state.is_terminal():
            played.append((state.clone(), rng.choice(state.legal_actions())))
            state.apply_action(played[-1][1])
        yield played, state


def test_reversi_agrees_with_openspiels_othello():
    game = registry.resolve("reversi-8x8")
    for played, end in random_games("othello", 20):
        position = Position.start(game)
        for state, action in played:
            assert set(position.moves()) == set(map(state.action_to_string, state.legal_actions()))
            position = position.moves()[state.action_to_string(action)]
        assert np.sign(position.result) == end.returns()[position.turn]


def test_kalah_agrees_with_openspiels_mancala():
    game = registry.resolve("kalah-6x4-noempty")
    for played, end in random_games("mancala", 100):
        position = Position.start(game)
        for state, action in played:
            assert position.turn == state.current_player()
            assert list(position.moves()) == sorted(str(a % 7) for a in state.legal_actions())
            position = position.moves()[str(action % 7)]
        assert np.sign(position.result) == end.returns()[position.turn]


def test_awari_agrees_with_openspiels_oware_until_a_row_could_be_emptied():
    game, compared = registry.resolve("awari"), 0
    for played, _ in random_games("oware", 100):
        position, won = Position.start(game), [0, 0]
        for state, action in played:
            mover, scores, pits = (part.split() for part in state.observation_string(0).split("|"))
            mover, pits = int(mover[0]), pits[6 * int(mover[0]) :] + pits[: 6 * int(mover[0])]
            assert position.key == game.notation.parse(" ".join(pits)).key
            assert won == list(map(int, scores))
            children = position.moves()
            if any(child.is_over for child in children.values()):
                break
            if list(children) != [str(a + 1) for a in state.legal_actions()]:
                # OpenSpiel allows a move that would take every enemy seed, and captures nothing.
                assert set(children) < {str(a + 1) for a in state.legal_actions()}
                assert max(map(int, pits[6:])) <= 2
                break
            child = children[str(action + 1)]
            won[mover] += position.gain(child)
            position, compared = child, compared + 1
    assert compared > 3000


def test_go_agrees_with_openspiels():
    game, scored = registry.resolve("go-4x4"), 0
    for played, end in random_games("go(board_size=4,komi=0.0,max_game_length=80)", 100):
        position = Position.start(game)
        for state, action in played:
            names = {a: state.action_to_string(a).split()[1].lower() for a in state.legal_actions()}
            assert set(position.moves()) == set(names.values())
            position = position.moves()[names[action]]
        # OpenSpiel also stops at a repeated board, and at a limit of moves.
        if not position.moves() and any(end.returns()):
            assert np.sign(position.result) == end.returns()[len(played) % 2]
            scored += 1
    assert scored > 20

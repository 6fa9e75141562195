"""Our rules against outside libraries."""

import random

import pytest

from tablebase.game import registry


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
        ours = [move.replace("x", "-").split("-") for move in game.moves(*game.parse_position(fen))]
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
        key = game.start
        for state, action in played:
            assert set(game.moves(key)) == set(map(state.action_to_string, state.legal_actions()))
            key = game.moves(key)[state.action_to_string(action)]
        assert game.outcome(key) - 1 == end.returns()[game.to_move(key)]


def test_kalah_agrees_with_openspiels_mancala():
    game = registry.resolve("kalah-6x4-noempty")
    for played, end in random_games("mancala", 100):
        key = game.start
        for state, action in played:
            assert game.to_move(key) == state.current_player()
            assert list(game.moves(key)) == sorted(str(a % 7) for a in state.legal_actions())
            key = game.moves(key)[str(action % 7)]
        assert game.outcome(key) - 1 == end.returns()[game.to_move(key)]


def test_awari_agrees_with_openspiels_oware_until_a_row_could_be_emptied():
    game, compared = registry.resolve("awari"), 0
    for played, _ in random_games("oware", 100):
        key, won = game.start, [0, 0]
        for state, action in played:
            mover, scores, pits = (part.split() for part in state.observation_string(0).split("|"))
            mover, pits = int(mover[0]), pits[6 * int(mover[0]) :] + pits[: 6 * int(mover[0])]
            assert (key, won) == (game.parse_board(" ".join(pits)), list(map(int, scores)))
            steps = game.steps(key)
            if any(game.outcome(step.child) != 3 for step in steps.values()):
                break
            if list(steps) != [str(a + 1) for a in state.legal_actions()]:
                # OpenSpiel allows a move that would take every enemy seed, and captures nothing.
                assert set(steps) < {str(a + 1) for a in state.legal_actions()}
                assert max(map(int, pits[6:])) <= 2
                break
            key, gain, _ = steps[str(action + 1)]
            won[mover], compared = won[mover] + gain, compared + 1
    assert compared > 3000


def test_go_agrees_with_openspiels():
    game, scored = registry.resolve("go-4x4"), 0
    for played, end in random_games("go(board_size=4,komi=0.0,max_game_length=80)", 100):
        key = game.start
        for state, action in played:
            names = {a: state.action_to_string(a).split()[1].lower() for a in state.legal_actions()}
            assert set(game.moves(key)) == set(names.values())
            key = game.moves(key)[names[action]]
        # OpenSpiel also stops at a repeated board, and at a limit of moves.
        if not game.moves(key) and any(end.returns()):
            assert game.outcome(key) - 1 == end.returns()[len(played) % 2]
            scored += 1
    assert scored > 20

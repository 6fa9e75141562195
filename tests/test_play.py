import io
import random
import re

import pytest

from tablebase.play.play_session import PlaySession
from tablebase.play.policy import Policy
from tablebase.play.prober import Prober
from tablebase.store.library import Library


@pytest.fixture
def play(cli, solved, monkeypatch):
    def call(typed, name, *options):
        if not name.endswith("-proof"):
            solved(name)
        monkeypatch.setattr("sys.stdin", io.StringIO(typed.replace(" ", "\n") + "\n"))
        outcome = cli("play", name, "--seed", 1, *options)
        assert (outcome.code, outcome.err) == (0, "")
        return outcome.out

    return call


def test_the_review_names_the_move_that_lost(play):
    said = play("b3 c3 a1 a2 b1 c1 c2", "tictactoe", "--as", "second", "--moves", "b2")
    assert "you are second (O), against perfect play" in said
    assert "You lose." in said
    assert "At the outset, best play gave you: a draw." in said
    assert "Ply 2: your b3 turned a draw into a loss. Best was a3, c3, a1 or c1." in said
    assert said.count("Ply ") == 1


def test_hints_undo_and_slips_of_the_finger(play):
    said = play("undo z9 a3 hint c2 undo moves help C3", "tictactoe", "--moves", "a3 a2 b3 b2")
    assert "You have no move to take back." in said
    assert "z9 is not a legal move: cells run from a1 to c3." in said
    assert "3   X   X   W1" in said
    assert "First to move: a win in 1 ply. Play c3." in said
    assert "\nc3 c2 a1 b1 c1\n" in said
    assert said.endswith(
        "You win.\nThe game: a3 a2 b3 b2 c3\n"
        "At the outset, best play gave you: a win.\nNo move changed that.\n"
    )


def test_leaving_early_is_no_error(play):
    assert play("quit", "tictactoe").endswith("No move was played.\n")
    assert "The game: b2 " in play("b2", "tictactoe")


def session(name, policy, seed, board=None):
    return PlaySession(Prober(Library().open(name)), board, None, Policy.named(policy), seed)


def finish(game, you, seed):
    chance = random.Random(seed)
    while not game.over:
        if game.analysis.position.turn == you:
            game.play(chance.choice(game.analysis.probe.moves).move)
        else:
            game.reply()
    return game


@pytest.mark.parametrize("variant", ["tictactoe", "nim-3-4-5", "achi", "kalah-2x4", "awari-n2"])
def test_perfect_play_gets_its_due_and_the_mistakes_add_up(variant, solved):
    solved(variant)
    for seed in range(6):
        you = seed % 2
        game = finish(session(variant, "perfect", seed), you, seed)
        mistakes = list(game.mistakes())
        assert {mistake.turn for mistake in mistakes} <= {you}
        due = game.analyses[0].standing().low * (1 - 2 * you)
        if not game.stop:
            assert game.margin(you) == due - sum(s.before.low - s.after.low for s in mistakes)


def test_an_imperfect_opponent_slips_and_a_seed_repeats_its_game(solved):
    solved("tictactoe")
    games = [finish(session("tictactoe", "perfect:0.5", seed), 0, seed) for seed in (*range(8), 0)]
    assert any(mistake.turn == 1 for game in games for mistake in game.mistakes())
    assert games[0].analysis.line.moves == games[-1].analysis.line.moves


def test_endless_play_stops_at_the_third_repetition(solved):
    solved("lgame")
    game = session("lgame", "perfect", 0)
    while not game.over:
        game.play(game.analysis.best[0])
    assert "three times" in game.stop
    assert game.margin(0) == 0


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["hex-3x3"])
def test_a_proof_wins_against_anything(variant, cli, play):
    assert cli("prove", variant).code == 0
    for seed in range(5):
        assert finish(session(f"{variant}-proof", "perfect", seed), 1, seed).margin(0) == 1
    assert "you are second" in play("quit", f"{variant}-proof")
    said = play("hint a1", f"{variant}-proof", "--as", "first")
    assert re.search(r"First to move: a win\. Play (b2|c1|a3|a2|c2)\.", said)
    assert "(at random: the proof has no move here)" in said
    assert "Ply 1: your a1 left the strategy that secures a win." in said


def test_bad_input(cli, solved):
    solved("tictactoe")
    cli("play", "tictactoe", "--against", "clever").refused("is not a policy")
    cli("play", "tictactoe", "--board", "XXX/OOO/...").refused("illegal")
    cli("play", "hex-5x4").refused("tablebase generate hex-5x4")


def test_another_order_of_moves_leads_back_into_a_proof(cli, library):
    assert cli("prove", "tictactoe").code == 0
    found = Prober(Library().open("tictactoe-proof")).analyse(None, "a1 a2")
    assert (found.unknown, found.best, found.probe.at_least) == (False, ["b2"], 0)

"""The twins of the score games, held to known figures.

A figure is published only where a comment says so. The others were computed by a separate
program, or follow from the rules by hand.
"""

import random
from functools import cache
from itertools import islice, product
from math import comb

import pytest

from tests.naive import awari, go, grid, kalah, reversi, scores, solver, twin
from tests.naive.retrograde import explore

GAMES = (reversi, kalah, awari, go)
LISTED = [variant for game in GAMES for variant in game.VARIANTS + game.LARGE]


@cache
def solved(variant):
    return scores.solve(twin(variant))


def start_score(variant):
    game = twin(variant)
    return solved(variant).rows[game.text(game.start)]["score"]


def games_by_winner(variant):
    columns = ("games_first", "games_second", "games_drawn")
    return [sum(row[column] for row in solved(variant).plies) for column in columns]


def moves_from(variant, text):
    """{move: (gain, next board)}"""
    game = twin(variant)
    state = game.parse(text)
    return {
        move: (game.gain(state, move), game.text(child))
        for move, child in game.moves(state).items()
    }


@pytest.mark.slow
def test_reversi_4x4():
    assert (len(solved("reversi-4x4").rows), start_score("reversi-4x4")) == (62_789, -10)
    assert games_by_winner("reversi-4x4") == [24_632, 30_116, 5312]


def test_reversi_paths():
    # Published: OEIS A124004.
    game = twin("reversi-8x8")
    layers = islice(solver.layers(game.start, cache(game.moves)), 1, 7)
    assert [sum(paths.values()) for paths, _ in layers] == [4, 12, 56, 244, 1396, 8200]


def test_reversi_moves():
    moves = moves_from("reversi-4x4", "..../.OX./.XO./.... X")
    assert moves["b1"] == (0, ".X../.XX./.XO./.... O")
    assert moves_from("reversi-4x2", "XO../.... O") == {"pass": (0, "XO../.... X")}


@pytest.mark.parametrize(
    ("size", "margin", "noempty_margin"),
    [
        ("2x1", 2, 2),
        ("2x2", -2, -2),
        ("2x3", -2, -2),
        ("2x4", -12, -10),
        ("2x5", 6, 6),
        ("2x6", 8, 8),
        ("3x1", 0, 0),
        ("3x2", 4, 4),
        ("4x1", 2, 2),
    ],
)
def test_kalah_margins(size, margin, noempty_margin):
    assert start_score(f"kalah-{size}") == margin
    assert start_score(f"kalah-{size}-noempty") == noempty_margin


def test_kalah_positions():
    game = twin("kalah-3x3")
    assert len(explore(game, [game.start])[0]) == 25_391


def test_kalah_winner_is_not_by_parity():
    # First's only seed falls in the store, so first is to move again, and the game is drawn.
    assert list(solved("kalah-1x1").rows) == ["1:0/1:0 X", "0:1/1:0 X"]
    # First is to move on an odd ply, and behind.
    game = twin("kalah-1x4")
    ended = game.parse("0:3/5:0 X")
    assert scores.ply_row(game, 1, {ended: 1}, {ended: 1})["games_second"] == 1


def test_kalah_table_agrees_with_the_whole_game():
    table = solved("kalah-2-n12").rows
    for row in solved("kalah-2x3").rows.values():
        mine, my_store, theirs, their_store, _ = row["state"]
        to_gain = table[twin("kalah-2-n12").text((mine, theirs))]["score"]
        assert row["score"] == my_store - their_store + to_gain


def test_rounds_agree_with_minimax():
    # Kalah's seeds only move forwards, so its tables can be solved either way.
    game = twin("kalah-3-n8")
    edges = {state: scores.describe(game, state, game.moves(state)) for state in game.states()}
    assert scores.settle(game, edges) == scores.minimax(game, edges)


def test_awari_boards():
    assert len(solved("awari-n4").rows) == sum(comb(n + 11, 11) for n in range(5))


def test_awari_moves():
    moves = moves_from("awari-n16", "1,1,1,1,1,2/4,2,3,0,0,0")
    assert moves["6"] == (3, "5,0,3,0,0,0/1,1,1,1,1,0")
    # The twelfth seed skips the emptied pit.
    moves = moves_from("awari-n12", "12,0,0,0,0,0/0,0,0,0,0,0")
    assert moves == {"1": (0, "1,1,1,1,1,1/0,2,1,1,1,1")}


def test_awari_leaves_nothing_only_if_every_move_does():
    assert set(moves_from("awari-n6", "1,0,0,0,0,2/1,2,0,0,0,0")) == {"1"}
    assert set(moves_from("awari-n6", "1,0,0,0,0,1/0,0,0,0,0,0")) == {"6"}
    moves = moves_from("awari-n6", "0,0,0,0,0,2/1,2,0,0,0,0")
    assert moves == {"6": (5, "0,0,0,0,0,0/0,0,0,0,0,0")}
    row = solved("awari-n4").rows["1,1,0,0,0,0/0,0,0,0,0,0"]
    assert (row["score"], row["depth"], row["moves"]) == (2, 1, 2)


def test_go_scores():
    assert (start_score("go-2x2"), start_score("go-3x2")) == (0, 0)


@pytest.mark.parametrize(("side", "legal"), [(2, 57), (3, 12_675)])
def test_go_legal_boards(side, legal):
    # Published: Tromp.
    def breathes(board):
        stones = grid.cells(board, "X") + grid.cells(board, "O")
        return all("." in go.region(board, *stone)[1].values() for stone in stones)

    rows = ["".join(marks) for marks in product("XO.", repeat=side)]
    assert sum(breathes(board) for board in product(rows, repeat=side)) == legal


def test_go_ko_suicide_and_passes():
    assert moves_from("go-4x1", ".OX.")["a1"] == (0, "O.O. ko:b1")
    assert moves_from("go-4x1", "O.OX ko:b1") == {"pass": (0, "X.XO pass")}
    assert moves_from("go-3x1", ".O. pass") == {"pass": (0, ".X. pass pass")}
    assert moves_from("go-3x1", ".X. pass pass") == {}


@pytest.mark.parametrize("variant", LISTED)
def test_interface_holds_along_a_random_game(variant):
    game, rng = twin(variant), random.Random(variant)
    assert game.scored
    state = game.start or rng.choice(list(islice(game.states(), 5000)))
    assert game.start or game.holds(state)
    for _ in range(40):
        moves = game.moves(state)
        assert game.parse(game.text(state)) == state
        assert game.result(state) == (None if moves else scores.value_of(game.score(state)))
        assert state in game.images(state)
        assert {len(game.moves(image)) for image in game.images(state)} == {len(moves)}
        if not moves:
            break
        move = rng.choice(sorted(moves))
        assert game.gain(state, move) == game.seeds(state) - game.seeds(moves[move])
        state = moves[move]

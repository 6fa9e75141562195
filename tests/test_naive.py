"""The twins judge the real solver, so they are first held to known figures themselves.

A figure is published only where a comment says so. The others were computed by a separate
program, or follow from the rules by hand.
"""

from collections import Counter
from fractions import Fraction
from functools import cache, reduce
from operator import xor

import pytest

from tests.naive import chomp, connect4, hex, mnk, nim, twin
from tests.naive.solver import solve

VARIANTS = [variant for game in (mnk, connect4, hex, chomp, nim) for variant in game.VARIANTS]


@cache
def solved(variant):
    return solve(twin(variant))


def row_after(variant, moves=""):
    return solved(variant).rows[text_after(variant, moves)]


def text_after(variant, moves):
    game = twin(variant)
    state = game.start
    for move in moves.split():
        state = game.moves(state)[move]
    return game.text(state)


def column(variant, name):
    return [row[name] for row in solved(variant).plies]


def values(variant):
    return Counter(row["value"] for row in solved(variant).rows.values())


def test_tictactoe_published_counts():
    # Published: OEIS A008907 (classes) and A061527-9 (games by winner).
    assert column("tictactoe", "classes") == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]
    assert sum(column("tictactoe", "games_first")) == 131_184
    assert sum(column("tictactoe", "games_second")) == 77_904
    assert sum(column("tictactoe", "games_drawn")) == 46_080


def test_tictactoe_computed_counts():
    assert column("tictactoe", "positions") == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]
    assert column("tictactoe", "games") == [0, 0, 0, 0, 0, 1440, 5328, 47952, 72576, 127872]
    assert sum(column("tictactoe", "p_first")) == Fraction(737, 1260)
    assert sum(column("tictactoe", "p_second")) == Fraction(121, 420)
    assert sum(column("tictactoe", "p_draw")) == Fraction(8, 63)
    assert values("tictactoe") == {"win": 2836, "draw": 1068, "loss": 1574}
    finished = [row for row in solved("tictactoe").rows.values() if row["terminal"]]
    assert Counter(row["winner"] for row in finished) == {"first": 626, "second": 316, "draw": 16}


def test_tictactoe_depth_and_best_moves():
    start = row_after("tictactoe")
    assert (start["value"], start["depth"], len(start["best_moves"])) == ("draw", None, 9)
    won = row_after("tictactoe", "a3 b3")
    assert (won["value"], won["depth"], won["best_moves"]) == ("win", 5, {"a1", "a2", "b2"})
    # Every move loses and so keeps the value, but only the block stalls.
    lost = row_after("tictactoe", "a3 b3 a2")
    assert (lost["depth"], lost["good_moves"], lost["best_moves"]) == (4, 6, {"a1"})


def test_misere_tictactoe_is_drawn_by_the_centre_alone():
    openings = solved("tictactoe-misere").openings
    assert [move for move in openings if openings[move]["value"] != "loss"] == ["b2"]
    assert openings["b2"] == {"board": ".../.X./...", "value": "draw", "depth": None}


def test_connect4_published_games():
    # Published: OEIS A342329.
    assert sum(column("connect4-4x3", "games")) == 356_232


def test_hex_3x3():
    start = row_after("hex-3x3")
    assert (len(solved("hex-3x3").rows), start["value"], start["depth"]) == (5514, "win", 5)


def test_hex_shorter_way_wins_even_moving_second():
    assert row_after("hex-4x2")["winner"] == "first"
    assert row_after("hex-2x4")["winner"] == "second"


def test_hex_swap_takes_over_the_winning_openings():
    assert row_after("hex-2x2")["best_moves"] == {"b1", "a2"}
    assert row_after("hex-2x2-swap")["winner"] == "second"
    assert row_after("hex-2x2-swap", "b1")["best_moves"] == {"swap"}


def test_chomp_square_is_won_by_b2_alone():
    start = row_after("chomp-4x4")
    assert (start["value"], start["good_moves"], start["best_moves"]) == ("win", 1, {"b2"})
    # One position for each staircase path across the bar, less the empty one.
    assert len(solved("chomp-4x4").rows) == 70 - 1


def test_chomp_nopass_forbids_the_corner_only_as_the_opening():
    assert set(solved("chomp-2x2-nopass").openings) == {"a2", "b1"}
    assert row_after("chomp-2x2-nopass")["value"] == "loss"
    assert set(solved("chomp-3x3").rows) - set(solved("chomp-3x3-nopass").rows) == {"XX./XXX/XXX"}


def test_nim_3_4_5():
    start = row_after("nim-3-4-5")
    assert values("nim-3-4-5") == {"win": 102, "loss": 18}
    assert (start["value"], start["depth"], start["best_moves"]) == ("win", 11, {"1:2"})


@pytest.mark.parametrize("variant", nim.VARIANTS)
def test_nim_follows_boutons_rule(variant):
    # Published: Bouton 1901. Misere differs only once no heap has more than one.
    for row in solved(variant).rows.values():
        lost = reduce(xor, row["state"]) == 0
        if variant.endswith("-misere") and max(row["state"]) <= 1:
            lost = not lost
        assert row["value"] == ("loss" if lost else "win")


def test_a_position_at_several_plies():
    # From a heap of 5 the games are its 16 compositions; first wins those of odd length.
    assert column("nim-5", "games_first") == [0, 1, 0, 6, 0, 1]
    assert column("nim-5", "games_second") == [0, 0, 4, 0, 4, 0]
    row = solved("nim-5").rows["2"]
    assert (row["ply"], row["paths"], row["probability"]) == (1, 4, Fraction(1, 3))
    assert (row["to_move"], row["winner"]) == (None, None)


@pytest.mark.parametrize(
    ("variant", "moves", "text"),
    [
        ("mnk-4x2-k3", "a1 d2", "...O/X..."),
        ("connect4-4x3", "1 1 4", "..../O.../X..X"),
        ("hex-3x2", "a1 c2", "X../..O"),
        ("hex-3x3-swap", "", ".../.../..."),
        ("hex-3x3-swap", "b1 swap", ".../O../..."),
        ("hex-3x3-swap", "b1 swap b1", ".X./O../... O"),
        ("hex-3x3-swap", "b1 a2", ".X./O../... X"),
        ("chomp-4x3", "c2", "XX../XX../XXXX"),
        ("nim-3-4-5", "2:1", "3,3,5"),
    ],
)
def test_notation(variant, moves, text):
    assert text_after(variant, moves) == text


@pytest.mark.parametrize("variant", VARIANTS)
def test_listed_variant_is_small_and_consistent(variant):
    game, rows = twin(variant), solved(variant).rows
    assert len(rows) < 12_000
    assert sum(sum(column(variant, name)) for name in ("p_first", "p_second", "p_draw")) == 1
    assert game.images(game.start) == {game.start}
    for row in rows.values():
        assert row["terminal"] == (row["moves"] == 0)
        for image in game.images(row["state"]):
            other = rows[game.text(image)]
            for name in ("value", "depth", "ply", "good_moves", "paths"):
                assert other[name] == row[name]

import csv
from dataclasses import asdict

import pytest

from tablebase.game import registry

from .helpers import SHARED


def probe(cli, variant, board="", moves=""):
    given = [*([board] if board else []), *(["--moves", moves] if moves else [])]
    return cli("probe", variant, *given, "--format", "json")


@pytest.mark.parametrize(
    ("variant", "board", "moves", "value", "depth"),
    [
        ("tictactoe", "XO./.../...", "", "win", 5),
        ("tictactoe", "xo-|---|---", "", "win", 5),
        ("tictactoe", "-o-|-x-|---", "", "win", 5),
        ("tictactoe", "---|-x-|---", "", "draw", None),
        ("tictactoe", "--x-o----", "", "draw", None),
        ("tictactoe", "x,o,b,b,b,b,b,b,b", "", "win", 5),
        ("tictactoe", "X O .\r\n. . .\r\n. . .\r\n", "", "win", 5),
        ("tictactoe", ". . . . . . . O X", "", "win", 5),
        ("tictactoe", "XO./.../... X", "", "win", 5),
        ("tictactoe", "[['X','O','_'],['_','_','_'],['_','_','_']]", "", "win", 5),
        ("tictactoe", "", "B2, b3", "win", 5),
        ("tictactoe", "", "1. b2b3", "win", 5),
        ("tictactoe", "X../.../...", "b3", "win", 5),
        ("tictactoe", "XXX/OO./...", "", "loss", 0),
        ("tictactoe", "XOX/XOO/OXX", "", "draw", 0),
        ("tictactoe-misere", "XXX/OO./...", "", "win", 0),
        ("connect4-5x4", "", "1212121", "loss", 0),
        ("connect4-5x4", "", "1, 2 12121", "loss", 0),
        ("hex-3x3-swap", "", "b2 SWAP", "loss", 4),
        ("chomp-4x4", "2,1", "", "loss", 2),
        ("chomp-4x4", "..../..../#.../P#..", "", "loss", 2),
        ("nim-3-4-5", "1 0 1", "", "loss", 2),
        ("nim-100", "", "", "win", 1),
        ("nim-100-misere", "", "", "win", 2),
        ("nim-1-misere", "", "", "loss", 1),
    ],
)
def test_input_as_people_type_it(cli, solved, variant, board, moves, value, depth):
    solved(variant)
    result = probe(cli, variant, board, moves).json()
    assert (result["value"], result["depth"]) == (value, depth)
    assert result["terminal"] == (depth == 0) == (result["moves"] == [])


@pytest.mark.parametrize(
    ("variant", "board", "moves", "phrases"),
    [
        ("tictactoe", "XXX/OOO/...", "", ["illegal", "both players have a line"]),
        ("tictactoe", "XXX/OO./O..", "", ["illegal", "play went on after a win"]),
        ("tictactoe", "OO./.../...", "", ["illegal", "the stone counts are impossible"]),
        ("tictactoe", "XO./...", "", ["malformed", "6 cells, not 9"]),
        ("connect4-5x4", "2 2 3", "", ["malformed", "after --moves"]),
        ("tictactoe", "XO/..../...", "", ["malformed", "3 rows of 3"]),
        ("tictactoe", "XO./.?./...", "", ["malformed", "'?'"]),
        ("tictactoe", "XO./.../... O", "", ["it is X's move"]),
        ("tictactoe", "", "b2 b2", ["move 2", "the cell is taken"]),
        ("tictactoe", "", "b2 d1", ["move 2", "a1 to c3"]),
        ("connect4-5x4", "", "12121212", ["move 8", "after the end"]),
        ("connect4-5x4", "", "0", ["columns run from 1 to 5"]),
        ("connect4-5x4", "", "11111", ["move 5", "the column is full"]),
        ("connect4-5x4", "...../...../X..../O....", "", ["unreachable", "O lies under the first"]),
        ("connect4-5x4", "...../X..../...../.....", "", ["illegal", "a disc floats"]),
        ("connect4-5x4", "...../O..../X..../X....", "", ["unreachable", "no order of turns"]),
        ("hex-3x3-swap", "X../.O./...", "", ["add ' X' or ' O'"]),
        ("hex-3x3-swap", "", "a1 b2 swap", ["move 3", "only be move 2"]),
        ("chomp-4x4", "", "a1", ["poisoned"]),
        ("chomp-4x4", "", "b2 c3", ["move 2", "already eaten"]),
        ("chomp-4x4", "1,2", "", ["illegal", "longer"]),
        ("chomp-3x3-nopass", "", "c3", ["nopass"]),
        ("chomp-3x3-nopass", "XX./XXX/XXX", "", ["unreachable"]),
        ("nim-3-4-5", "4,4,5", "", ["unreachable", "heap 1"]),
        ("nim-3-4-5", "-1,4,5", "", ["malformed"]),
        ("nim-3-4-5", "", "2:5", ["from 1 to 4"]),
    ],
)
def test_refusals_give_the_cause(cli, solved, variant, board, moves, phrases):
    solved(variant)
    probe(cli, variant, board, moves).refused(*phrases)


@pytest.mark.slow
def test_the_cases_that_users_brought(cli, solved):
    source = SHARED / "cases" / "probes.tsv"
    if not source.exists():
        pytest.skip("the shared cases are not beside this checkout")
    cases = csv.DictReader(source.read_text().splitlines(), delimiter="\t")
    cases = list(cases)
    assert cases
    for case in cases:
        solved(case["dataset"], lean=True)
        outcome = probe(cli, case["dataset"], case["board"], case["moves"])
        if case["value"] == "refuse":
            outcome.refused()
        else:
            assert (outcome.json()["value"], outcome.json()["depth"]) == (
                case["value"],
                int(case["depth"]),
            )


def test_json_has_the_promised_shape_in_the_users_orientation(cli, solved):
    table = solved("tictactoe")
    result = probe(cli, "tictactoe", "XO./.../...").json()
    assert result == asdict(table.probe("XO./.../..."))
    moves, line = result.pop("moves"), result.pop("line")
    assert result == {
        "variant": "tictactoe",
        "board": "XO./.../...",
        "to_move": "first",
        "value": "win",
        "winner": "first",
        "depth": 5,
        "score": None,
        "terminal": False,
    }
    best = {"move": "a2", "value": "win", "depth": 5, "score": None, "board": "XO./X../..."}
    assert (moves[0], len(moves), line[0], len(line)) == (best, 7, "a2", 5)


def test_moves_rank_quick_wins_then_draws_then_slow_losses(solved):
    ranked = [(m.value, m.depth) for m in solved("nim-3-4-5").probe().moves]
    assert ranked == sorted(ranked, key=lambda m: m[1] - 99 if m[0] == "win" else 99 - m[1])
    values = [move.value for move in solved("tictactoe").probe("XX./OO./...").moves]
    assert values == ["win", "draw", "loss", "loss", "loss"]


def test_players_are_named_only_where_they_are_known(solved):
    table = solved("nim-3-4-5")
    assert table.probe().winner == "first"
    assert table.probe(moves="1:2").to_move == "second"
    assert table.probe("1,4,5").to_move is table.probe("1,4,5").winner is None


def test_depths_are_shown_with_their_unit(cli, solved):
    solved("tictactoe")
    assert "a win in 5 plies" in cli("probe", "tictactoe", "XO./.../...").out
    assert "a win in 1 ply" in cli("probe", "tictactoe", "XX./OO./...").out
    assert "The game is over" in cli("probe", "tictactoe", "XXX/OO./...").out


def test_csv_starts_with_the_position_itself(cli, solved):
    solved("tictactoe")
    lines = cli("probe", "tictactoe", "XO./.../...", "--format", "csv").out.splitlines()
    assert lines[:3] == [
        "move,value,depth,score,board",
        ",win,5,,XO./.../...",
        "a2,win,5,,XO./X../...",
    ]


def test_a_misspelt_option_is_not_a_board(cli, solved):
    solved("tictactoe")
    cli("probe", "tictactoe", "--move", "b2").refused("no such option", "--moves")


def test_wide_boards_need_moves_apart():
    game = registry.resolve("connect4-12x2")
    assert game.notation.split_moves("12 1") == ["12", "1"]

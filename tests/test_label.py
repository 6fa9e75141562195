import csv
import io
import random

import polars as pl
import pytest

from tablebase.exchange import delimited

from .helpers import expected, process
from .naive import twin
from .naive.solver import winner

WORTH = {"loss": -1, "draw": 0, "win": 1}
TABLE = [["id", "board", "note"], ["1", "XO./.../...", "é, oui"], ["2", ".../.X./...", "x"]]


@pytest.fixture
def label(cli, solved, tmp_path):
    def run(content, *options, variant="tictactoe"):
        path = tmp_path / "input.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("label", solved(variant).path, path, *options)

    return run


def records(outcome):
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "variant", ["tictactoe", "connect4-4x3", "hex-3x3-swap", "chomp-4x4", "nim-3-4-5"]
)
def test_boards_and_move_lists_agree_with_the_twin(label, variant, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_ROWS", 100)
    game, naive, rng = twin(variant), expected(variant).rows, random.Random(variant)
    games = []
    for _ in range(300):
        row, moves, mistake = naive[game.text(game.start)], [], None
        while not row["terminal"] and (not moves or rng.random() < 0.85):
            move, child = rng.choice(sorted(game.moves(row["state"]).items(), key=str))
            moves.append(move)
            before, row = row, naive[game.text(child)]
            if not mistake and -WORTH[row["value"]] < WORTH[before["value"]]:
                mistake = len(moves)
        games.append((row, moves, mistake))
    boards = "\n".join(game.text(row["state"]) for row, _, _ in games)
    lists = "\n".join(" ".join(moves) for _, moves, _ in games)
    found = [label(text, "--format", "json", variant=variant).json() for text in (boards, lists)]
    for (row, moves, mistake), board, listed in zip(games, *found, strict=True):
        assert (board["board"], listed["moves"]) == (game.text(row["state"]), " ".join(moves))
        assert board["winner"] == row["winner"]
        assert listed["winner"] == winner(row["value"], ("first", "second")[len(moves) % 2])
        assert listed["first_mistake"] == mistake
        for own in (board, listed):
            assert (own["value"], own["depth"], own["error"]) == (row["value"], row["depth"], None)
            assert own["best_move"] in (row["best_moves"] or {None})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_files_as_people_save_them(label, encoding, delimiter):
    rows = [["Our boards", "", ""], [], TABLE[0], TABLE[1], ["", "", ""], TABLE[2], []]
    newline = random.Random(encoding + delimiter).choice(["\n", "\r\n", "\r"])
    named = {"utf-16-be": ["--encoding", "utf-16be"], "cp1252": ["--encoding", "cp1252"]}
    text = as_text(rows, delimiter=delimiter, lineterminator=newline)
    outcome = label(text.encode(encoding), *named.get(encoding, ()))
    assert outcome.out == label(as_text(TABLE)).out
    assert [list(row.values())[:4] for row in records(outcome)] == [
        [*TABLE[1], "win"],
        [*TABLE[2], "draw"],
    ]


@pytest.mark.parametrize(
    ("variant", "text", "names", "values"),
    [
        ("tictactoe", "xo.......\nXO-|---|---\n", "board", "win win"),
        ("tictactoe", "XO./..\nXO./.../...\n", "board", "- win"),
        ("tictactoe", "Mine\n\nwhat\nXO./.../...\n", "what", "win"),
        ("tictactoe", "1,junk\n2,XO./.../...\n", "column1 board", "- win"),
        ("tictactoe", "b2, a1\nb2\n1. b2 a2\nXO./.../...\n", "moves", "draw draw win win"),
        ("tictactoe", "n,m1,m2\n1,b2,a2\n2,b2,\n", "n m1 m2", "win draw"),
        ("tictactoe", "board,best\nXO./.../...,a2\n", "board best", "win"),
        ("tictactoe", 'n,board\n"Ann,XO./.../...\nBo,XO./.../...\n', "n board", "win win"),
        ("tictactoe", "board,n\nXO./.../...,1,2\n", "board n column3", "win"),
        ("tictactoe", "x,x,x,x,o,o,x,o,o,positive\nx,o,b,b,b,b,b,b,b,\n", None, "loss win"),
        ("tictactoe", "0,1,2,3,4,5,6,7,8\nx,o,,,,,,,\n", "0 1 2 3 4 5 6 7 8", "win"),
        ("tictactoe", "x,o,b,b,b,b,b,b,b\nx,o,b\nx,o,b,b,b,b,b,b,b\n", None, "win - win"),
        ("connect4-4x4", "x,o,b,b" + ",b" * 12 + ",draw\n", None, "draw"),
        ("connect4-4x4", "1,1212121\n2,12\n3,9\n", "column1 moves", "loss draw -"),
        ("connect4-4x4", "121212 1\n12 2\n", "moves column2", "win draw"),
        ("connect4-4x4", "1 2 1 2 1 2\n1 2\n", "moves", "win draw"),
        ("connect4-4x4", 'game,line\n1,"[1, 2, 1, 2, 1, 2]"\n', "game line", "win"),
        ("nim-3-4-5", "3,4,5\n1,2,3\n", "board", "win loss"),
        ("nim-3-4-5", "id;a;b;c\n1;3;4;5\n2;1;2;3\n", "id a b c", "win loss"),
        ("nim-3-4-5", 'id, heaps\n1, "3,4,5"\n', "id heaps", "win"),
        ("chomp-4x4", "2,1\n4,4,4,4\n2,2\n", "board", "loss win win"),
    ],
)
def test_layouts(label, variant, text, names, values):
    outcome = label(text, variant=variant)
    header = outcome.out.partition(",value,")[0].split(",")
    assert names is None or header == names.split()
    assert [row["value"] or "-" for row in records(outcome)] == values.split()


def test_cells_by_name_in_any_order(label):
    cells = dict.fromkeys([f"{x}{y}" for y in "1234" for x in "dcba"], "")
    cells |= {"a1": "x", "a2": "x", "a3": "x", "b1": "o", "b2": "o", "b3": "o"}
    (row,) = records(label(as_text([cells, cells.values()]), variant="connect4-4x4"))
    assert (row["value"], row["depth"], row["best_move"]) == ("win", "1", "1")


def test_bad_rows_get_their_reasons(label):
    outcome = label("id,board\n1,XXX/OOO/...\n2,XO\n3,\n4,XO./.../...\n")
    reasons = [row["error"] for row in records(outcome)]
    for phrase, reason in zip(["both players", "2 cells", "no board", ""], reasons, strict=True):
        assert phrase in reason and bool(phrase) == bool(reason)
    assert "3 bad rows" in outcome.err
    rows = records(label("b2 b2\nb2 z9\na1 a2 b1 b2 c1 c2\nb2\n"))
    assert [row["error"][:11] for row in rows] == ["move 2 (b2)", "move 2 (z9)", "move 6 (c2)", ""]


def test_two_columns_of_boards_need_a_choice(label):
    text = "before,after\n.../.../...,XO./.../...\n"
    label(text).refused("--column before or after")
    for column in ("after", " AFTER", "2"):
        assert records(label(text, "--column", column))[0]["value"] == "win"
    label(text, "--column", "later").refused("no column 'later'", "before, after")
    cells = "n,a,b,c\n5,3,4,5\n"
    assert records(label(cells, "--column", "a:c", variant="nim-3-4-5"))[0]["value"] == "win"


def test_nothing_is_lost_and_nothing_becomes_a_formula(label):
    rows = [["Value", "board", "=x", "tablebase_value"], ["-1,5", "XO-/---/---", "=1+1", " 007 "]]
    (row,) = records(label(as_text(rows)))
    assert list(row.items())[:5] == [
        ("Value", "-1,5"),
        ("board", "XO-/---/---"),
        ("'=x", "'=1+1"),
        ("tablebase_value", " 007 "),
        ("tablebase_tablebase_value", "win"),
    ]


def test_parquet_keeps_its_types(cli, solved, tmp_path):
    given = pl.DataFrame({"n": [2**40, None], "played": [[1, 2, 1, 2, 1, 2], None], "w": [0.5, 1]})
    given.write_parquet(tmp_path / "in.parquet")
    arguments = ("label", solved("connect4-4x4").path, tmp_path / "in.parquet")
    assert cli(*arguments, "--out", tmp_path / "out.parquet").code == 0
    found = pl.read_parquet(tmp_path / "out.parquet")
    assert found.select(given.columns).equals(given)
    assert found["depth"].to_list() == [1, None]
    assert records(cli(*arguments))[0]["played"] == "[1, 2, 1, 2, 1, 2]"


def test_standard_input(solved):
    outcome = process("label", solved("tictactoe").path, "-", input=b"XO./.../...\n")
    assert records(outcome)[0]["depth"] == "5"


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (b"", "is empty"),
        (b"name,age\nAnn,7\n", "no column"),
        (b"PK\3\4\0\0", "damaged workbook"),
        (b"PAR1 and no more", "damaged Parquet"),
    ],
)
def test_bad_files(label, content, phrase):
    label(content).refused(phrase)


def test_the_input_is_never_overwritten(label, tmp_path):
    label("XO./.../...\n", "--out", tmp_path / "input.csv").refused("is the input")


@pytest.mark.parametrize(
    ("variant", "text", "depth"),
    [
        ("tictactoe", "student,moves,reply\nAda,b2 b3,a1\nBen,b2,a1\nCy,a1,b2\n", "5"),
        ("connect4-4x4", "moves,player\n121212,1\n1,2\n2,2\n3,2\n", "1"),
        ("connect4-4x4", "round,m1,m2,m3,m4,m5,m6,won\n" + "1,1,2,1,2,1,2,1\n" * 4, "1"),
        ("chomp-4x4", "id,r1,r2,r3\n7,2,0,0\n8,4,4,4\n9,2,1,0\n", "1"),
    ],
)
def test_neighbouring_columns_are_no_part_of_the_position(label, variant, text, depth):
    first = records(label(text, variant=variant))[0]
    assert (first["value"], first["depth"]) == ("win", depth)


def test_first_moves_that_count_up_need_a_choice(label):
    games = "1,2,1,2,1,2\n2,3,2,3,2,3\n3,4,3,4,3,4\n4,1,4,1,4,1\n"
    label(games, variant="connect4-4x4").refused("--column 1:6 or 2:6")
    rows = records(label(games, "--column", "1:6", variant="connect4-4x4"))
    assert {row["depth"] for row in rows} == {"1"}


def test_a_guessed_header_is_announced(label):
    text = "Ada,resigned\nBen,b2 a1\nCy,b2 b3\n"
    assert "--no-header" in label(text).err
    assert len(records(label(text, "--no-header"))) == 3


def test_nanoseconds_survive(cli, solved, tmp_path):
    times = pl.Series([1700000000123456789]).cast(pl.Datetime("ns"))
    pl.DataFrame({"board": ["XO./.../..."], "at": times}).write_parquet(tmp_path / "in.parquet")
    for style in ("csv", "json"):
        outcome = cli("label", solved("tictactoe").path, tmp_path / "in.parquet", "--format", style)
        assert "22:13:20.123456789" in outcome.out

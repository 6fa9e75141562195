import csv
import io
import json
import shutil

import polars as pl
import pytest

import tablebase

from .helpers import PART, digests, process

MOVE_5 = "SELECT games FROM plies WHERE ply = 5"


@pytest.fixture(autouse=True)
def _tictactoe(solved):
    solved("tictactoe")


def test_the_headline_in_every_format(cli):
    assert cli("sql", "tictactoe", MOVE_5).out.split() == ["games", "-----", "1440"]
    assert cli("sql", "tictactoe", MOVE_5, "--format", "csv").out == "games\n1440\n"
    assert cli("sql", "tictactoe", MOVE_5, "--format", "JSON").json() == [{"games": 1440}]
    assert cli("sql", "tictactoe", "FROM plies LIMIT 0", "--format", "json").json() == []


def test_large_counts_stay_exact(cli, solved, tmp_path):
    query = "SELECT sum(games) AS games, sum(games)::HUGEINT AS huge FROM plies"
    assert solved("nim-100").sql(query).row(0) == (2**99, 2**99)
    for style in ("table", "csv", "json"):
        assert cli("sql", "nim-100", query, "--format", style).out.count(str(2**99)) == 2
    cli("sql", "nim-100", query, "--out", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").row(0) == (2**99, 2**99)


def test_null_counts_are_explained(cli, solved):
    assert "10^38" in (solved("chomp-8x9").path / "README.md").read_text()
    outcome = cli("ask", "chomp-8x9", "game-lengths", "--format", "json")
    assert {row["games"] for row in outcome.json()} == {None}
    assert "10^38" in outcome.err
    assert cli("sql", "chomp-8x9", "SELECT count(*) FROM positions").err == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_query_files_as_people_save_them(cli, tmp_path, encoding, newline):
    text = f"-- a note{newline}SELECT games, 'misère' AS word{newline}FROM plies WHERE ply = 5;"
    (tmp_path / "q.sql").write_bytes(text.encode(encoding))
    named = {"utf-16-le": ["--encoding", "utf-16le"], "cp1252": ["--encoding", "windows-1252"]}
    command = "sql", "tictactoe", "--file", tmp_path / "q.sql", "--format", "json"
    outcome = cli(*command, *named.get(encoding, ()))
    assert outcome.json() == [{"games": 1440, "word": "misère"}]


def test_a_query_from_standard_input_or_with_a_leading_comment(cli):
    assert "1440" in process("sql", "tictactoe", "-", input=MOVE_5.encode()).out
    assert "1440" in cli("sql", "tictactoe", f"-- move=5\n{MOVE_5}").out
    assert "1440" in cli("sql", "tictactoe", f"CREATE TABLE t AS {MOVE_5}; FROM t").out


def test_an_error_shows_duckdbs_message_and_the_columns(cli):
    outcome = cli("sql", "tictactoe", "SELECT gmes FROM plies")
    assert (outcome.code, outcome.out) == (2, "")
    assert 'Referenced column "gmes" not found' in outcome.err
    assert "plies: variant, ply, positions, classes" in outcome.err
    for query in ("SELEC 1", "FROM nowhere", "SELECT value::INT FROM positions"):
        outcome = cli("sql", "tictactoe", query, "--format", "csv")
        assert (outcome.code, outcome.out, "good_moves" in outcome.err) == (2, "", True)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["tictactoe"], "give a dataset and a query"),
        (["tictactoe", " -- nothing"], "empty"),
        (["tictactoe", "SELECT", "1"], "in quotes"),
        (["tictactoe", "SELECT 1", "--file", "q.sql"], "not both"),
        (["tictactoe", "--file", "absent.sql"], "absent.sql"),
        (["tictactoe", "SELECT 1", "--fromat=csv"], "--format"),
        (["tictactoe", "SELECT 1", "--out", "result.xlsx"], ".csv"),
        (["tictactoe", "SELECT 1", "--out", "absent/result.csv"], "no folder"),
        (["hex-5x4", "SELECT 1"], "`tablebase generate hex-5x4`"),
        (["hex-5x4-nosym", "SELECT 1"], "`tablebase generate hex-5x4 --no-symmetry`"),
        (["hex-5x4", "SELECT 1", "--dir", "my lib"], "--dir 'my lib'`"),
        (["no/such/folder", "SELECT 1"], "no such folder"),
        (["shogi-*", "SELECT 1"], "no dataset matches"),
    ],
)
def test_bad_requests(cli, arguments, phrase):
    cli("sql", *arguments).refused(phrase)


def test_out_writes_whole_files_and_spares_what_is_there(cli, copy_of, tmp_path):
    folder, out = copy_of("tictactoe"), tmp_path / "out.json"
    assert cli("sql", "tictactoe", MOVE_5, "--out", out).out == ""
    assert cli("sql", "tictactoe", "SELECT error('no')", "--out", out, "--force").code == 2
    assert json.loads(out.read_text()) == [{"games": 1440}]
    before = digests(folder)
    for name in (PART, "plies.parquet", "positions/new.parquet"):
        cli("sql", "tictactoe", MOVE_5, "--out", folder / name).refused("inside a dataset")
    assert digests(folder) == before


def test_text_stays_text(cli):
    query = "SELECT '=1+1' AS a, '-5' AS b, -5 AS c, 'x,\"y\"' AS d, '@f' AS a, 'nan'::DOUBLE AS e"
    rows = list(csv.reader(cli("sql", "tictactoe", query, "--format", "csv").out.splitlines()))
    assert rows == [[*"abcd", "a_1", "e"], ["'=1+1", "-5", "-5", 'x,"y"', "'@f", "nan"]]
    (row,) = cli("sql", "tictactoe", query, "--format", "json").json()
    assert (row["a"], row["a_1"], row["e"]) == ("=1+1", "@f", None)
    assert "\x1b" not in cli("sql", "tictactoe", "SELECT chr(27) || '[2J' AS text").out


@pytest.mark.parametrize("name", ["it's [here] é*?", "ply=3", 'a "b" {c}'])
def test_a_dataset_works_from_any_folder(cli, solved, tmp_path, name):
    folder = shutil.copytree(solved("tictactoe").path, tmp_path / name)
    query = "SELECT max(ply) AS ply, count(*) AS classes FROM positions"
    assert cli("sql", folder, query, "--format", "json").json() == [{"ply": 9, "classes": 765}]
    assert tablebase.open(folder).positions().collect()["ply"].max() == 9
    assert cli("probe", folder).code == cli("verify", folder).code == 0


def test_a_glob_compares_variants_and_skips_nosym(cli, library):
    cli("generate", "nim-3-4-5", "nim-3-4-5-misere", "nim-3-4-5-nosym", "tictactoe")
    query = "SELECT variant, count(*) AS n FROM positions GROUP BY ALL ORDER BY ALL"
    for pattern in ("NIM-*", f"{library}/nim*"):
        rows = cli("sql", pattern, query, "--format", "json").json()
        assert rows == [
            {"variant": "nim-3-4-5", "n": 120},
            {"variant": "nim-3-4-5-misere", "n": 120},
        ]
    assert len(cli("info", "nim-*", "--format", "json").json()) == 3
    cli("probe", "nim-*").refused("glob")


def test_a_lean_table_says_how_to_get_the_rest(cli, library):
    cli("generate", "tictactoe", "--lean")
    (row,) = cli("sql", "tictactoe", "FROM positions LIMIT 1", "--format", "json").json()
    assert " ".join(row) == "variant slice key value depth score weight terminal"
    ended = cli("sql", "tictactoe", "SELECT sum(weight) FROM positions WHERE terminal").out
    assert ended.split()[-1] == "958"
    for query in ("SELECT board FROM positions", "SELECT p.ply FROM positions p", MOVE_5):
        cli("sql", "tictactoe", query).refused("lean", "`tablebase generate tictactoe`")
    cli("ask", "tictactoe", "game-lengths").refused("lean")
    outcome = cli("ask", "tictactoe", "draw-fraction", "--format", "json")
    assert outcome.json()[0]["of_positions"] == 1068 / 5478
    assert (outcome.json()[0]["of_games"], "lean" in outcome.err) == (None, True)


def test_lean_and_full_under_one_glob(cli, library):
    cli("generate", "tictactoe")
    cli("generate", "nim-3-4-5", "--lean")
    cli("sql", "*", "SELECT board FROM positions").refused("nim-3-4-5 is lean")
    outcome = cli("sql", "*", "SELECT DISTINCT variant FROM plies", "--format", "json")
    assert outcome.json() == [{"variant": "tictactoe"}]
    assert "nim-3-4-5 is lean" in outcome.err


def test_info(cli, library):
    assert cli("info", "--format", "json").json() == []
    cli("generate", "tictactoe")
    assert [row["variant"] for row in cli("info", "--format", "json").json()] == ["tictactoe"]
    details = cli("info", "tictactoe", "--format", "json").json()
    assert (details["classes"], details["positions"], details["games"]) == (765, 5478, 255_168)


def test_a_word_that_a_column_never_holds_gets_a_note(cli, solved):
    solved("tictactoe")
    outcome = cli("sql", "tictactoe", "FROM positions WHERE value='won' AND winner = 'first'")
    assert outcome.err == "note: our `value` is 'loss', 'draw' or 'win', and never 'won'.\n"
    cli("ask", "tictactoe", "wins-on-move", "move=7").refused("--param")
    cli("sql", "tictactoe", "FROM plies", "--out", "x.parquet", "--format", "csv").refused(
        "Parquet"
    )


@pytest.mark.parametrize("text", ["a\r=1+1", "\r=1+1", "a\nb", "a\r\nb", 'say "hi"', "Łódź"])
def test_a_line_end_in_a_cell_stays_in_its_cell(cli, tmp_path, text):
    query, due = f"SELECT '{text}' AS \"x\ry\", 1 AS n", "'" * text.startswith("\r") + text
    assert cli("sql", "tictactoe", query, "--out", tmp_path / "out.csv").code == 0
    printed = cli("sql", "tictactoe", query, "--format", "csv").out
    assert printed == (tmp_path / "out.csv").read_bytes().decode()
    assert list(csv.reader(io.StringIO(printed, newline=""))) == [["x\ry", "n"], [due, "1"]]


def test_a_row_of_one_null_is_still_a_row(cli, tmp_path):
    assert (
        cli("sql", "tictactoe", "SELECT depth FROM positions", "--out", tmp_path / "d.csv").code
        == 0
    )
    with (tmp_path / "d.csv").open() as file:
        assert len(list(csv.DictReader(file))) == 765


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("'infinity'::date", "infinity"),
        ("'-infinity'::timestamp", "'-infinity"),
        ("'12345-01-02'::date", "12345-01-02"),
        ("['infinity'::date]", "[infinity]"),
        ("'2024-02-29'::date", "2024-02-29"),
    ],
)
def test_dates_beyond_the_calendar_of_python(cli, tmp_path, value, text):
    out = tmp_path / "dates.csv"
    assert cli("sql", "tictactoe", f"SELECT {value} AS day", "--out", out).code == 0
    assert out.read_text() == f"day\n{text}\n"

"""A user's game in plain Python: the same answers as the twins, and clear words for mistakes."""

import json
import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tablebase
from tablebase.custom import graph_cache

from .helpers import ROOT, digests, expected, process
from .naive import twin
from .test_conformance import PLAIN_COLUMNS

TWIN = """
import tablebase
from tests.naive import twin

class Mine(tablebase.Rules):
    game = twin({variant!r})
    start = game.start
    def moves(self, state): return self.game.moves(state)
    def result(self, state): return self.game.result(state)
    def text(self, state): return self.game.text(state)
    def passed(self, state): return getattr(self.game, "passed", lambda state: None)(state)
"""

TICTACTOE = '''
import tablebase

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]

class Mine(tablebase.Rules):
    """Three in a row."""
    start = "." * 9

    def moves(self, board):
        mark = "XO"[board.count(".") % 2 == 0]
        return {str(i): board[:i] + mark + board[i + 1 :] for i in range(9) if board[i] == "."}

    def result(self, board):
        if any({board[int(i)] for i in line} in ({"X"}, {"O"}) for line in LINES):
            return "loss"
        return None if "." in board else "draw"

    def text(self, board):
        return board

    def symmetries(self, board):
        return ["".join(board[int(i)] for i in order) for order in ("630741852", "210543876")]
'''

RACE = """
import tablebase

class Mine(tablebase.Rules):
    start = 700
    def moves(self, n): return {"-": n - 1, "+": n + 1} if n % 2 and n < 700 else {"-": n - 1}
    def result(self, n): return None if n else "loss"
    def text(self, n): return str(n)
"""


@pytest.fixture
def rules(tmp_path, library):
    def write(source, encoding="utf-8"):
        (tmp_path / "my rules.py").write_bytes(source.encode(encoding))
        return tmp_path / "my rules.py"

    return write


@pytest.mark.parametrize("variant", ["chopsticks", "achi", "nim-3-4-5-misere", "hex-2x2-swap"])
def test_a_twin_as_a_users_game(variant, rules, cli):
    path, naive = rules(TWIN.format(variant=variant)), expected(variant)
    table = tablebase.generate("mine", rules=path)
    rows = table.positions().collect().to_dicts()
    assert sorted(row["board"] for row in rows) == sorted(naive.rows)
    for row in rows:
        due = naive.rows[row["board"]]
        for name in {*PLAIN_COLUMNS, "pass_value", "paths"} & set(due):
            assert row[name] == due[name], (name, row)
        assert row["best_move"] in (due["best_moves"] or {None})
    if naive.plies:
        assert table.sql("SELECT games FROM plies")["games"].to_list() == [
            row["games"] for row in naive.plies
        ]
    opening = next(iter(twin(variant).moves(twin(variant).start)))
    assert table.probe(moves=opening).board == naive.openings[opening]["board"]
    assert cli("verify", "mine", "--rules", path).code == 0


@pytest.mark.parametrize("variant", ["kalah-2x4", "go-2x2"])
def test_a_users_game_with_scores(variant, rules, cli):
    source = TWIN.replace(
        "self.game.result(state)", "self.game.result(state) and self.game.score(state)"
    )
    source += "    def player(self, state): return self.game.to_move(state)\n" * (
        "kalah" in variant
    )
    path, naive = rules(source.format(variant=variant)), expected(variant)
    table = tablebase.generate("mine", rules=path)
    for row in table.positions().collect().to_dicts():
        due = naive.rows[row["board"]]
        assert all(row[name] == due[name] for name in (*PLAIN_COLUMNS, "score", "paths"))
        assert row["best_move"] in (due["best_moves"] or {None})
    if naive.plies:
        assert table.sql("FROM plies")["games_first"].to_list() == [
            r["games_first"] for r in naive.plies
        ]
    assert cli("verify", "mine", "--rules", path).code == 0


def test_extra_turns_among_cycles(rules, cli):
    # From n, step down and go again, or step up and hand over; 0 is worth 3 to the side to move.
    source = """
import tablebase

class Mine(tablebase.Rules):
    start = (5, "a")
    def player(self, s): return s[1]
    def result(self, s): return {0: 3, 9: -1}.get(s[0])
    def text(self, s): return f"{s[0]}{s[1]}"
    def moves(self, s):
        down = {"down": (s[0] - 1, s[1])} if s[0] != 7 else {}
        return {"up": (s[0] + 1, "ab"[s[1] == "a"])} | down
"""
    table = tablebase.generate("mine", rules=(path := rules(source)))
    result = table.probe()
    assert (result.score, result.winner, result.line) == (3, "first", ["down"] * 5)
    assert [(table.probe(b).score, table.probe(b).depth) for b in ("8a", "7b")] == [(1, 1), (-1, 2)]
    assert cli("verify", "mine", "--rules", path).code == 0


def test_symmetries_need_only_generators(rules, cli, solved, tmp_path):
    path = rules(TICTACTOE)
    table, built_in = tablebase.generate("mine", rules=path), solved("tictactoe")
    for question in ("summary", "game-lengths", "positions-by-ply", "symmetry-savings"):
        assert_frame_equal(*(t.ask(question).drop("variant") for t in (table, built_in)))
    assert "Three in a row." in (table.path / "README.md").read_text()
    assert cli("export", "mine", tmp_path / "all.parquet", "--expand", "--rules", path).code == 0
    due = tablebase.generate("mine", rules=path, no_symmetry=True).positions().drop("variant")
    found = pl.read_parquet(tmp_path / "all.parquet").sort("key")
    assert_frame_equal(found.select(due.collect_schema().names()), due.collect())
    assert "737/1260" in cli("odds", "mine", "--rules", path, "--max-plies", 9).out
    assert cli("odds", "mine", "--rules", path, "--list").code == 0
    (tmp_path / "games.csv").write_text("moves\n4 1\n4 4\n")
    labelled = cli("label", "mine", tmp_path / "games.csv", "--rules", path, "--format", "json")
    assert [(row["depth"], row["first_mistake"]) for row in labelled.json()] == [
        (5, 2),
        (None, None),
    ]


def test_symmetry_with_cycles_changes_no_answer(rules, cli, tmp_path):
    page = (ROOT / "docs" / "own-game.md").read_text()
    path = rules(re.search(r"```py\n(.*?)```", page, re.DOTALL)[1])
    plain = tablebase.generate("mutorere", rules=path, no_symmetry=True).positions().collect()
    plain = plain.drop("pass_key")
    tablebase.generate("mutorere", rules=path)
    cli("export", "mutorere", tmp_path / "all.parquet", "--expand", "--rules", path)
    found = pl.read_parquet(tmp_path / "all.parquet").sort("key")
    assert_frame_equal(found.select(plain.columns[1:]), plain.drop("variant"))
    cli("export", "mutorere", tmp_path / "edges.parquet", "--edges", "--expand", "--rules", path)
    for parent, move, child in pl.read_parquet(tmp_path / "edges.parquet")[:, 1:4].iter_rows():
        origin, target = (int(point) - 1 for point in move.split("-"))
        assert (child[origin], child[target]) == (".", parent[origin])


def test_depths_beyond_255_do_not_wrap(rules):
    table = tablebase.generate("mine", rules=rules(RACE.replace("n % 2 and", "n % 2 == 0 and")))
    assert table.probe().value == "draw"
    table = tablebase.generate("mine", rules=rules(RACE), force=True)
    assert table.sql("SELECT count(*) FROM positions WHERE depth = board::INT").item() == 701
    assert len(table.probe().line) == 700


def test_count_needs_no_end(rules, cli):
    path = rules(RACE.replace("n % 2 and n < 700", "n"))
    rows = cli("count", "mine", "--plies", 40, "--rules", path, "--format", "json").json()
    assert (rows[-1]["positions"], rows[-1]["paths"]) == (41, 2**40)


@pytest.mark.parametrize(
    ("old", "new", "line", "phrases"),
    [
        ('return None if "." in board else "draw"', "return None", 10, ["position X", "no move"]),
        ('"210543876"', '"102345678"', 22, ["position", "the symmetry changes"]),
        ("return board\n", "return board[:8]\n", 19, ["two states", "'........X'"]),
        (
            "return board\n",
            "return 1 / board.count('.') and board\n",
            20,
            ["ZeroDivision", "state"],
        ),
        ('return "loss"', 'return "X"', 14, ["result 'X'", "side to move"]),
        ("board[:i] + mark + board[i + 1 :]", "[mark]", 10, ["position .........", "tuples"]),
        ("{str(i):", "{i:", 10, ["a move called 0"]),
        ("{str(i):", "{f'cell {i}':", 10, ["no spaces"]),
        ("{str(i): board[:i] + mark + board[i + 1 :] for", "{i for", 10, ["give a dict"]),
        ("mark = ", "mark == ", 11, ["NameError", "at position ........."]),
        ("def text(self, board):", "def text(self, board)", 19, ["SyntaxError"]),
        ("def moves(self, board)", "def moves(board)", 10, ["TypeError"]),
        ("return board\n", "return board + ' '\n", 19, ["a space at one end"]),
        ('["".join(board', "[list(board", 22, ["a list of states"]),
        ("def text", "def show", 6, ["needs a method text"]),
        ("start =", "begin =", 6, ["needs a `start`"]),
    ],
)
def test_mistakes_get_the_position_and_the_line(rules, cli, library, old, new, line, phrases):
    assert old in TICTACTOE
    path = rules(TICTACTOE.replace(old, new))
    cli("generate", "mine", "--rules", path).refused(f"my rules.py, line {line}: ", *phrases)
    assert not library.exists()


def test_growth_is_stopped_at_the_memory_limit(rules):
    endless = RACE.replace('{"-": n - 1}', '{"a": 2 * n, "b": 2 * n + 1}').replace("n % 2", "0")
    outcome = process("generate", "mine", "--rules", rules(endless), "--memory", "300M")
    outcome.refused("line 6: position ", "outgrew", "--memory")


def test_changed_rules_are_refused(rules, cli, library):
    path = rules(TICTACTOE)
    assert cli("generate", "mine", "--rules", path).code == 0
    before = digests(library)
    assert len(json.loads((library / "mine" / "manifest.json").read_text())["rules_sha256"]) == 64
    cli("probe", "mine").refused("--rules")
    assert cli("ask", "mine", "summary").code == 0
    for encoding in ("utf-8-sig", "utf-16"):
        rules(TICTACTOE.replace("\n", "\r\n"), encoding)
        assert cli("probe", "mine", "--rules", path).code == 0
    rules(TICTACTOE.replace('return "loss"', 'return "win"'))
    for command in ("probe", "verify", "generate", "odds"):
        cli(command, "mine", "--rules", path).refused("other rules", "--force")
    assert digests(library) == before
    assert cli("generate", "mine", "--rules", path, "--force").code == 0


def test_a_changed_import_is_noticed_despite_the_cache(rules, tmp_path, monkeypatch):
    path = rules(RACE.replace("700\n", "__import__('size').N\n", 1))
    (tmp_path / "size.py").write_text("N = 10")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    assert process("generate", "mine", "--rules", path).code == 0
    (tmp_path / "size.py").write_text("N = 12")
    process("probe", "mine", "--rules", path).refused("a module that it imports")


def test_a_long_listing_is_kept(rules, cli, monkeypatch):
    path = rules(TICTACTOE)
    monkeypatch.setattr(graph_cache, "_WORTH_KEEPING", 0)
    tablebase.generate("mine", rules=path)
    monkeypatch.delattr("tablebase.custom.tabulate.tabulate")
    assert tablebase.open("mine", rules=path).probe("XO.......").depth == 5


def test_the_order_of_moves_changes_no_byte(rules, tmp_path):
    def solve(source):
        table = tablebase.generate("mine", rules=rules(source), force=True)
        return {name: sha for name, sha in digests(table.path).items() if "parquet" in name}

    assert solve(TICTACTOE) == solve(TICTACTOE.replace("range(9)", "range(8, -1, -1)"))


def test_bad_files_and_names(rules, cli, tmp_path):
    cli("generate", "mine", "--rules", tmp_path / "none.py").refused("cannot read")
    cli("generate", "mine", "--rules", rules("x = 1")).refused("tablebase.Rules")
    cli("generate", "yours", "--rules", rules(TICTACTOE)).refused("has mine")
    cli("generate", "nim", "--rules", rules(TICTACTOE.replace("Mine", "Nim"))).refused("built-in")
    assert "mine" in cli("games", "--rules", rules(TICTACTOE)).out
    assert "Three in a row" in cli("games", "mine", "--rules", rules(TICTACTOE)).out
    cli("probe", "mine", "--rules", rules(TICTACTOE)).refused("--rules")


@pytest.mark.parametrize("text", ["f'{n:03}'", "f'-{n} A'"])
def test_an_export_can_be_labelled_and_nothing_else_is_guessed(rules, cli, tmp_path, text):
    source = RACE.replace("700", "20").replace("str(n)", f"print('hello') or {text}")
    path, out = rules(source.replace('"-"', '"1"').replace('"+"', '"2"')), tmp_path / "all.csv"
    assert cli("generate", "mine", "--rules", path, "--format", "json").json()
    assert cli("export", "mine", out, "--rules", path).code == 0
    rows = cli("label", "mine", out, "--rules", path, "--format", "json").json()
    assert [int(row["depth"]) for row in rows] == [row["tablebase_depth"] for row in rows]
    out.write_text(f"board\n{rows[0]['board']}\n{rows[1]['board']}\n1\n")
    assert cli("label", "mine", out, "--rules", path, "--format", "json").json()[-1]["error"]
    assert "is unknown" in cli("probe", "mine", "--rules", path, "-3 a").err


def test_results_for_the_wrong_side_get_a_note(cli, library, tmp_path):
    for result in ("loss", "win"):
        (tmp_path / "mine.py").write_text(TICTACTOE.replace('return "loss"', f'return "{result}"'))
        outcome = cli("generate", "mine", "--rules", tmp_path / "mine.py", "--force")
        assert ("never wins" in outcome.err) == (result == "win")

"""No command answers from rules that a user has since changed."""

import sys

import pytest

import tablebase
from tablebase.custom import graph_cache

RACE = """
import tablebase
{opening}
class Race(tablebase.Rules):
    start = 9
    def moves(self, n): return {moves}
    def result(self, n): return None if n else {end}
    def text(self, n): return str(n)
"""
MOVES = "{str(k): n - k for k in (1, 2) if k <= n}"
DATA = "pathlib.Path(__file__).with_name('end.txt').read_text()"


@pytest.fixture
def rules(tmp_path, library, monkeypatch):
    monkeypatch.setattr(graph_cache, "_WORTH_KEEPING", 0)

    def write(opening="", end="'loss'", moves=MOVES):
        (tmp_path / "race.py").write_text(RACE.format(opening=opening, end=end, moves=moves))
        return tmp_path / "race.py"

    return write


@pytest.mark.parametrize("source", ["file", "file read late", "package", "environment"])
def test_what_the_rules_read_may_change(cli, rules, tmp_path, monkeypatch, source):
    (tmp_path / "elsewhere" / "ending").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    monkeypatch.delitem(sys.modules, "ending", raising=False)

    def end_in(value):
        (tmp_path / "end.txt").write_text(value)
        (tmp_path / "elsewhere" / "ending" / "__init__.py").write_text(f"END = {value!r:6}")
        monkeypatch.setenv("END", value)

    path = rules(
        *{
            "file": (f"import pathlib; END = {DATA}", "END"),
            "file read late": ("import pathlib", DATA),
            "package": ("from ending import END", "END"),
            "environment": ("import os", "os.environ['END']"),
        }[source]
    )
    end_in("loss")
    assert tablebase.generate("race", rules=path).probe().winner == "second"
    end_in("win")
    for command in ("verify", "probe", "generate", "info"):
        cli(command, "race", "--rules", path).refused("another game", "--force")
    assert tablebase.generate("race", rules=path, force=True).probe().winner == "first"
    assert cli("verify", "race", "--rules", path).code == 0


def test_names_of_moves_are_part_of_the_game(cli, rules, tmp_path):
    path = rules("import pathlib", moves=MOVES.replace("str(k)", f"{DATA}[k]"))
    (tmp_path / "end.txt").write_text("-ab")
    tablebase.generate("race", rules=path)
    (tmp_path / "end.txt").write_text("-ba")
    cli("sql", "race", "SELECT best_move FROM positions", "--rules", path).refused("another game")


def test_sql_ask_and_info_notice_an_edit(cli, rules):
    table = tablebase.generate("race", rules=rules()).path
    path = rules(end="'win'")
    for command in (
        ["sql", "race", "FROM plies"],
        ["sql", "r*", "FROM plies"],
        ["ask", "race", "summary"],
        ["info", table],
        ["info"],
    ):
        cli(*command, "--rules", path).refused("has been edited")
        assert cli(*command).code == 0
    with pytest.raises(tablebase.InputError, match="has been edited"):
        tablebase.open("race", rules=path).sql("FROM plies")


@pytest.mark.parametrize(
    "changes",
    [
        {"moves": "{'roll': max(n - random.randint(1, 2), 0)}"},
        {"moves": "{'a': n - 1, 'b': random.choice([0, n - 1]) if n == 2 else n - 1}"},
        {"end": "random.choice(['win', 'loss'])"},
    ],
)
def test_rules_of_chance_are_refused(cli, rules, library, changes):
    path = rules("import random; random.seed(1)", **changes)
    cli("generate", "race", "--rules", path).refused("race.py, line", "no chance")
    assert not library.exists()


def test_moves_in_a_random_order_are_no_chance(rules):
    path = rules("import random", moves=MOVES.replace("(1, 2)", "random.sample([1, 2], 2)"))
    assert tablebase.generate("race", rules=path).probe().winner == "second"
    assert tablebase.open("race", rules=path).probe().depth == 6

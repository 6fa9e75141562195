import inspect
from dataclasses import asdict

import numpy as np
import pandas as pd
import polars as pl
import pytest
import typer

import tablebase
from tablebase.cli.app import _app

from .helpers import PART, forge


def test_the_public_names():
    commands = set(typer.main.get_command(_app()).commands) - {"play", "serve", "uci"}
    assert commands <= {*tablebase.__all__, *vars(tablebase.Dataset)}
    assert all(getattr(tablebase, name).__doc__ for name in tablebase.__all__)


def test_a_dataset_by_name_or_path(solved, monkeypatch, tmp_path):
    path = solved("connect4-5x4").path
    monkeypatch.delenv("TABLEBASE_DIR")
    monkeypatch.chdir(path.parent)
    for table in (
        tablebase.open("Connect4-5×4", dir=path.parent),
        tablebase.open(path),
        tablebase.open(str(path)),
        tablebase.open("connect4-5x4"),
    ):
        assert (table.path, table.variant) == (path, "connect4-5x4")
    monkeypatch.chdir(tmp_path)
    assert table.probe(moves="3 3 2") == table.probe(moves=[3, 3, 2])
    assert tablebase.generate("nim-1").path == tmp_path / "artifacts" / "nim-1"


def test_results_are_polars_frames(solved):
    table = solved("tictactoe")
    assert isinstance(table.ask("game-lengths"), pl.DataFrame)
    assert isinstance(table.positions(), pl.LazyFrame)
    assert table.sql("FROM positions").equals(table.positions().collect())
    assert table.sql("SELECT ply, ply FROM plies WHERE false").columns == ["ply", "ply_1"]


@pytest.mark.parametrize(
    "call",
    [
        lambda table: table.sql("SELECT nothing FROM plies"),
        lambda table: table.sql("SELECT if(range < 900000, 1, error('late')) FROM range(1000000)"),
        lambda table: table.ask("nothing"),
        lambda table: table.probe("XXX/OOO/..."),
        lambda table: table.probe(""),
        lambda table: tablebase.open("hex-5x4"),
        lambda table: tablebase.generate("hex-11x11"),
        lambda table: tablebase.generate("tictactoe", threads=0),
    ],
)
def test_errors_derive_from_one_base(solved, call):
    with pytest.raises(tablebase.TablebaseError):
        call(solved("tictactoe"))


@pytest.mark.parametrize(
    "command",
    ["generate", "probe", "verify", "count", "odds", "label", "export", "prove", "report"],
)
def test_a_call_has_its_commands_options(command):
    options = typer.main.get_command(_app()).commands[command].params
    flags = {own.opts[0][2:].replace("-", "_") for own in options if own.opts[0].startswith("--")}
    call = getattr(tablebase, command, None) if command in tablebase.__all__ else None
    parameters = inspect.signature(call or getattr(tablebase.Dataset, command)).parameters
    returned = {"out", "force"} if command == "label" else set()
    assert flags - set(parameters) <= {"format", "dir", "rules", *returned}


def test_each_call_gives_what_its_command_prints(solved, cli, tmp_path):
    table = solved("tictactoe")
    (tmp_path / "games.csv").write_text("who,moves\nAda,b2 b3 a1\nBen,b2 b2\n")
    calls = {
        "count tictactoe --plies 6": tablebase.count("tictactoe", plies=6),
        "odds tictactoe --first perfect": table.odds(first="perfect"),
        "odds tictactoe --games 50 --seed 2": tablebase.odds("tictactoe", games=50, seed=2),
        "odds tictactoe --list --moves b2": table.odds(list=True, moves=["b2"]),
        "ask tictactoe traps": table.ask("traps"),
        "games": tablebase.games(),
        "games tictactoe": tablebase.games("tictactoe"),
        f"label tictactoe {tmp_path}/games.csv": table.label(tmp_path / "games.csv"),
        f"label tictactoe {tmp_path}/games.csv --search": tablebase.label(
            "tictactoe", tmp_path / "games.csv", search=True
        ),
    }
    for command, frame in calls.items():
        assert frame.to_dicts() == cli(*command.split(), "--format", "json").json(), command
    assert [asdict(table.verify())] == cli("verify", "tictactoe", "--format", "json").json()
    assert table.info() == cli("info", "tictactoe", "--format", "json").json()
    assert "tictactoe" in tablebase.info()["variant"]


def test_prove_matrix_and_large_counts(library):
    proof = tablebase.prove("tictactoe", moves="b2 b3")
    assert (proof.value, proof.winner) == ("win", "first")
    assert tablebase.open(proof.dataset).verify().classes
    mixed = tablebase.matrix([[0, 1], [2, 0]])
    assert (mixed.value, mixed.row_player[0].probability) == pytest.approx((2 / 3, 2 / 3))
    assert tablebase.matrix(np.array([[0.0, 1], [2, 0]])) == mixed


def test_label_takes_any_frame(solved):
    table, rows = solved("tictactoe"), {"id": [1, 2], "board": ["XO./.../...", "XXX/XXX/..."]}
    for frame in (pl.DataFrame(rows), pl.LazyFrame(rows), pd.DataFrame(rows), rows):
        found = table.label(frame)
        assert found.select("id", "value", "best_moves").rows() == [
            (1, "win", "a2 b2 a1"),
            (2, None, None),
        ]


def test_files(solved, copy_of, tmp_path):
    table = solved("tictactoe")
    out = table.export(tmp_path / "rows.parquet", sample=20, split=(0.8, 0.2))
    assert pl.read_parquet(out).height == 20
    with pytest.raises(tablebase.InputError, match="exists"):
        table.export(out)
    forge(copy_of("tictactoe"), PART, lambda rows: rows[0].update(depth=9))
    with pytest.raises(tablebase.DamagedDatasetError):
        tablebase.open("tictactoe").verify()


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        (lambda table: tablebase.generate(3), "`variant` takes a text, an instance"),
        (lambda table: tablebase.generate(dict), "a subclass of tablebase.Rules"),
        (lambda table: tablebase.generate([3]), "a variant is a name"),
        (lambda table: tablebase.generate("tictactoe", threads="2"), "a whole number"),
        (lambda table: tablebase.generate("tictactoe", lean="no"), "True or False"),
        (lambda table: tablebase.generate("x", rules=[1]), "`rules` takes"),
        (lambda table: tablebase.open(None), "`dataset` takes"),
        (lambda table: tablebase.count("tictactoe", plies=-1), "from 0 up"),
        (lambda table: tablebase.matrix([[1, 2], [3]]), "rows of finite numbers"),
        (lambda table: tablebase.matrix([[float("nan")]]), "rows of finite numbers"),
        (lambda table: table.sql(["FROM plies"]), "`query` takes a text"),
        (lambda table: table.probe(np.zeros((3, 3))), "`board` takes a text"),
        (lambda table: table.probe(moves=5), "`moves` takes a text or a list"),
        (lambda table: table.lookup("XO./.../..."), "Put it in a list"),
        (lambda table: table.lookup([1, 2]), "takes texts, or an array"),
        (lambda table: table.lookup(moves=[3.5]), "a text or a list of moves"),
        (lambda table: table.lookup(), "give `boards`, or `moves`"),
        (lambda table: table.label(["XO./.../..."]), "use `lookup`"),
        (lambda table: table.odds(first=3), "a text or a function"),
        (lambda table: table.blunders("random", side="white"), "'first' or 'second'"),
        (lambda table: table.export(3), "a text or a path"),
    ],
)
def test_a_wrong_type_is_told_what_is_wanted(solved, call, phrase):
    with pytest.raises(tablebase.InputError) as raised:
        call(solved("tictactoe"))
    assert phrase in str(raised.value)

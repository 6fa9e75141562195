import polars as pl
import pytest

import tablebase


def test_the_public_names():
    assert sorted(tablebase.__all__) == [
        "DamagedDatasetError",
        "Dataset",
        "Estimate",
        "InputError",
        "Move",
        "Probe",
        "Rules",
        "TablebaseError",
        "generate",
        "open",
    ]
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

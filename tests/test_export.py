import json

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest

from tablebase.exchange import export as exporting

from .helpers import PART, digests, expected
from .naive import twin
from .naive.solver import OPPOSITE


@pytest.fixture
def export(cli, solved, tmp_path):
    def run(*options, dataset="tictactoe"):
        source = solved(dataset).path if isinstance(dataset, str) else dataset
        outcome = cli("export", source, tmp_path / "out.parquet", "--force", *options)
        assert (outcome.code, outcome.out) == (0, ""), outcome.err
        return pl.read_parquet(tmp_path / "out.parquet")

    return run


def test_every_format_holds_the_same_rows_and_exact_counts(cli, solved, tmp_path):
    table = solved("nim-100")
    due = table.sql("SELECT board, paths, value FROM positions").rows()
    assert due[-1][1] == 2**99
    for suffix in ("parquet", "csv", "json", "duckdb"):
        assert cli("export", table.path, tmp_path / f"out.{suffix}").code == 0
    names, types = ["board", "paths", "value"], {"board": pl.String, "paths": pl.Decimal(38, 0)}
    exported = pl.read_parquet(tmp_path / "out.parquet")
    assert exported.drop("best_moves").rows() == table.positions().collect().rows()
    assert pl.read_csv(tmp_path / "out.csv", schema_overrides=types).select(names).rows() == due
    assert json.loads((tmp_path / "out.json").read_text())[-1]["paths"] == 2**99
    with duckdb.connect(tmp_path / "out.duckdb") as database:
        assert database.sql("SELECT board, paths, value FROM positions").fetchall() == due
        assert "heap" in dict(database.sql("FROM about").fetchall())["rules"]
        assert database.sql("SELECT count(comment) FROM duckdb_columns()").fetchall() == [(18,)]
    about = pq.read_schema(tmp_path / "out.parquet").metadata
    assert "side to move" in json.loads(about[b"columns"])["value"]
    assert len(list(tmp_path.iterdir())) == 4


def test_expand_undoes_symmetry_in_batches_of_any_size(export, monkeypatch):
    whole = export("--expand")
    assert sorted(whole["board"]) == sorted(expected("tictactoe").rows)
    assert (whole.height, whole["class"].n_unique()) == (5478, 765)
    monkeypatch.setattr(exporting, "_BATCH_ROWS", 7)
    assert export("--expand", "--where", "ply < 3").equals(whole.filter(pl.col("ply") < 3))


@pytest.mark.parametrize("variant", ["tictactoe", "nim-3-4-5"])
def test_edges_agree_with_the_twin(export, variant):
    game, naive, due = twin(variant), expected(variant).rows, set()
    for parent, row in naive.items():
        for move, state in game.moves(row["state"]).items():
            child = naive[game.text(state)]
            depth = None if child["value"] == "draw" else child["depth"] + 1
            due.add((parent, move, game.text(state), OPPOSITE[child["value"]], depth, row["value"]))
    names = ("parent", "move", "child", "value", "depth", "parent_value")
    rows = export("--edges", "--expand", dataset=variant).select(names).rows()
    assert (set(rows), len(rows)) == (due, len(due))
    assert export("--edges", dataset=variant)["weight"].sum() == len(due)


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        ([], "value = 'win' AND depth = (SELECT max(depth) FROM positions)"),
        ([], "false"),
        (["--expand"], "board LIKE 'X%' AND weight = 1"),
        (["--edges"], "value <> parent_value AND ply = 1"),
        (["--split", "50/50"], "split = 'test'"),
    ],
)
def test_where_is_about_the_rows_written(export, solved, options, condition):
    with duckdb.connect() as database:
        database.register("rows", export(*options))
        database.register("positions", solved("tictactoe").positions().collect())
        due = database.sql(f"FROM rows WHERE {condition}").fetchall()
    assert export(*options, "--where", condition).rows() == due


def test_a_lean_table_exports_with_its_boards(cli, export, library):
    cli("generate", "tictactoe", "--lean")
    for options in ([], ["--expand"], ["--edges"], ["--where", "board LIKE 'X%' AND terminal"]):
        lean = export(*options, dataset=library / "tictactoe").drop("variant")
        assert {"board", "parent"} & set(lean.columns)
        assert lean.equals(export(*options).select(lean.columns))


@pytest.mark.parametrize("options", [[], ["--expand"], ["--where", "value = 'win'"]])
def test_samples_are_seeded_subsets(export, options):
    one, same, other = (export(*options, "--sample", 50, "--seed", seed) for seed in (1, 1, 2))
    assert one.equals(same) and not one.equals(other)
    assert len(set(one.rows()) & set(export(*options).rows())) == 50
    assert export(*options, "--sample", 10**9).equals(export(*options))


@pytest.mark.parametrize("options", [[], ["--expand"], ["--where", "value = 'win'"]])
def test_a_sample_of_edges_has_every_move_of_its_positions(export, options):
    every, some = export("--edges", *options), export("--edges", *options, "--sample", 50)
    assert some["parent"].n_unique() == 50
    assert some.equals(every.filter(pl.col("parent").is_in(some["parent"].to_list())))


def test_no_mirror_image_leaks_across_a_split(export, solved):
    game, naive = twin("tictactoe"), expected("tictactoe").rows
    split = ("--split", "80/10/10", "--seed", 3)
    parts = dict(export("--expand", *split).select("board", "split").rows())
    for board, row in naive.items():
        assert {parts[game.text(image)] for image in game.images(row["state"])} == {parts[board]}
    shares = [list(parts.values()).count(part) / 5478 for part in ("train", "validation", "test")]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.04)
    plain = export(*split, dataset=solved("tictactoe", no_symmetry=True).path)
    assert dict(plain.select("board", "split").rows()) == parts
    assert set(export("--edges", *split).select("parent", "split").rows()) <= parts.items()
    assert dict(export("--expand", *split[:3], 4).select("board", "split").rows()) != parts


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["kept.csv"], "--force"),
        (["out.xlsx"], ".duckdb"),
        (["absent/out.csv"], "no folder"),
        ([f"library/tictactoe/{PART}", "--force"], "inside a dataset"),
        (["kept.csv", "--force", "--where", "valeu = 1"], "good_moves"),
        (["out.duckdb", "--where", "ply >"], "syntax error"),
        (["out.csv", "--split", "80/10"], "add up to 100"),
        (["out.csv", "--sample", "0"], "--sample"),
    ],
)
def test_a_refusal_leaves_everything_as_it_was(
    cli, copy_of, tmp_path, monkeypatch, arguments, phrase
):
    copy_of("tictactoe")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.csv").write_text("mine")
    before = digests(tmp_path)
    cli("export", "tictactoe", *arguments).refused(phrase)
    assert digests(tmp_path) == before

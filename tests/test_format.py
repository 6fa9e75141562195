"""What someone without this package finds in a dataset."""

import json
import re
import shutil
import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import tablebase

from .helpers import ROOT, digests

COUNT = "DECIMAL(38,0)"
COLUMNS = {
    "positions/*.parquet": (
        "slice VARCHAR, key BIGINT, value VARCHAR, depth SMALLINT, score SMALLINT, weight BIGINT, "
        "board VARCHAR, ply SMALLINT, to_move VARCHAR, winner VARCHAR, terminal BOOLEAN, "
        f"moves SMALLINT, good_moves SMALLINT, best_move VARCHAR, paths {COUNT}, probability DOUBLE"
    ),
    "plies.parquet": (
        f"ply SMALLINT, positions BIGINT, classes BIGINT, terminal BIGINT, paths {COUNT}, "
        f"games {COUNT}, games_first {COUNT}, games_second {COUNT}, games_drawn {COUNT}, "
        "p_first DOUBLE, p_second DOUBLE, p_draw DOUBLE"
    ),
    "openings.parquet": (
        "move VARCHAR, board VARCHAR, class SMALLINT, value VARCHAR, depth SMALLINT, score SMALLINT"
    ),
}


@pytest.mark.parametrize("variant", ["tictactoe", "chomp-8x9", "chomp-1x1"])
@pytest.mark.parametrize("files", COLUMNS)
def test_columns_and_types(solved, variant, files):
    described = duckdb.execute(f"DESCRIBE FROM '{solved(variant).path / files}'").fetchall()
    due = COLUMNS[files] if variant == "chomp-8x9" else COLUMNS[files].replace(COUNT, "BIGINT")
    assert ", ".join(f"{name} {kind}" for name, kind, *_ in described) == due


@pytest.mark.parametrize("variant", ["tictactoe", "nim-100"])
def test_duckdb_polars_and_pandas_read_the_same_rows(solved, variant):
    folder = solved(variant).path / "positions"
    rows = duckdb.execute(f"FROM read_parquet('{folder}/*.parquet')").fetchall()
    frame = pl.read_parquet(folder / "*.parquet")
    assert (frame.rows(), frame.schema["value"]) == (rows, pl.String)
    frame = pd.read_parquet(folder, engine="pyarrow").astype(object)
    assert list(frame.where(frame.notna(), None).itertuples(index=False, name=None)) == rows


def test_the_manifest_describes_every_file_and_holds_no_path(solved):
    folder = solved("connect4-5x4").path
    text = (folder / "manifest.json").read_text()
    manifest, found = json.loads(text), digests(folder)
    del found["manifest.json"]
    assert {file["path"]: file["sha256"] for file in manifest["files"]} == found
    for file in manifest["files"][:-1]:
        assert pq.read_metadata(folder / file["path"]).num_rows == file["rows"] <= 2**22
    assert (manifest["format"], manifest["strength"]) == (2, "strong")
    assert str(folder.parent) not in text


@pytest.mark.parametrize("lean", [False, True])
def test_the_cards_examples_run_on_a_copy(tmp_path, monkeypatch, lean):
    table = tablebase.generate("tictactoe", tmp_path / "library", lean=lean)
    monkeypatch.chdir(shutil.move(table.path, tmp_path / "moved"))
    card = (tmp_path / "moved" / "README.md").read_text()
    (query,) = re.findall(r"```sql\n(.*?)```", card, re.DOTALL)
    assert duckdb.execute(query).fetchall() == [("draw", 1068), ("loss", 1574), ("win", 2836)]
    programs = re.findall(r"```python\n(.*?)```", card, re.DOTALL)
    assert len(programs) == 2
    for program in programs:
        printed = subprocess.check_output([sys.executable, "-c", program]).decode()
        assert re.findall(r"\d{4}", printed) == ["1068", "1574", "2836"]


def test_the_committed_sample_is_what_generate_writes(cli, solved):
    sample, fresh = ROOT / "artifacts" / "samples" / "tictactoe", solved("tictactoe")
    assert cli("verify", sample).code == 0
    # Rows, not bytes: those differ between versions of pyarrow.
    for view in ("positions", "plies", "openings"):
        assert tablebase.open(sample).sql(f"FROM {view}").equals(fresh.sql(f"FROM {view}"))
    assert (sample / "README.md").read_text() == (fresh.path / "README.md").read_text()


def test_the_card_gives_each_table_a_config(solved):
    card = (solved("tictactoe").path / "README.md").read_text()
    assert card.split("---\n")[1].splitlines() == [
        "configs:",
        "- config_name: positions",
        "  data_files: positions/*.parquet",
        "  default: true",
        "- config_name: plies",
        "  data_files: plies.parquet",
        "- config_name: openings",
        "  data_files: openings.parquet",
    ]


def test_every_pandas_example_names_its_engine(cli, library):
    assert cli("prove", "tictactoe").code == cli("generate", "tictactoe").code == 0
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *library.glob("*/README.md")]
    calls = [call for p in pages for call in re.findall(r"pd\.read_parquet\(.*", p.read_text())]
    assert len(calls) > 2
    assert all('engine="pyarrow"' in call for call in calls)


def test_its_owner_may_edit_the_card(cli, library):
    assert cli("generate", "tictactoe", "--lean").code == 0
    card = library / "tictactoe" / "README.md"
    edited = card.read_text().replace("configs:", "license: mit\nconfigs:")
    card.write_text(edited)
    assert cli("verify", "tictactoe").code == 0
    assert cli("generate", "tictactoe", "--lean", "--force").err.count("README") == 0
    assert "README.new.md" in cli("generate", "tictactoe").err
    assert card.read_text() == edited
    assert "plies.parquet" in card.with_name("README.new.md").read_text()
    assert cli("verify", "tictactoe").code == 0


def test_the_card_of_format_1_may_be_edited_too(cli, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "format-1" / "tictactoe", tmp_path / "tictactoe")
    (folder / "README.md").write_text("Licence: MIT\n")
    assert cli("verify", folder).code == 0

"""The word-parallel solver against the general one, with which it shares no pass."""

import json
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import tablebase
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.game.ranked_keys import RankedKeys
from tablebase.solve.planes import size, solver
from tablebase.store import parquet
from tablebase.store.dataset import StoredDataset

from .helpers import PART, digests, forge, process
from .small import use_general_solver

VARIANTS = [
    *("tictactoe", "tictactoe-nosym", "tictactoe-misere", "mnk-1x1-k1", "mnk-1x1-k2"),
    *("mnk-2x2-k2", "mnk-3x2-k1", "mnk-3x2-k1-misere", "mnk-4x3-k2", "mnk-4x3-k2-misere"),
    *("mnk-9x1-k3", "mnk-1x10-k2", "mnk-12x1-k3-misere", "mnk-4x3-k3", "mnk-3x4-k3-misere"),
    *("mnk-5x2-k9", "mnk-5x3-k3", "mnk-7x2-k4", "mnk-4x4-k3", "mnk-4x4-k4-misere"),
    *("connect4-3x3-k3", "connect4-1x1-k1", "connect4-1x6-k2", "connect4-9x1-k3"),
    *("connect4-2x7", "connect4-4x3-k1", "connect4-4x3-k2", "connect4-4x4", "connect4-4x4-nosym"),
    *("connect4-5x4", "connect4-6x3-k3", "connect4-7x2", "connect4-3x6"),
    *("hex-1x1", "hex-1x1-swap", "hex-2x2-swap", "hex-3x3", "hex-3x3-swap", "hex-3x3-swap-nosym"),
    *("hex-1x6", "hex-6x1", "hex-4x3", "hex-3x5", "hex-4x4-swap", "qubic-2"),
]


def tables(dataset):
    """With the game's own keys."""
    rows = dataset.positions().collect()
    keys = StoredDataset.open(dataset.path).game_keys(rows["key"].to_numpy())
    small = [dataset.sql(f"FROM {view}") for view in ("plies", "openings")]
    return [rows.with_columns(key=pl.Series(keys)), *small]


def encoding_of(dataset):
    return json.loads((dataset.path / "manifest.json").read_text())["key_encoding"]


def solve_both_ways(variant, folder, monkeypatch):
    monkeypatch.setattr(size, "_TINY_SLOTS", 0)
    by_planes = tablebase.generate(variant, folder / "planes")
    lean = tablebase.generate(variant, folder / "lean", lean=True).positions().collect()
    use_general_solver(monkeypatch)
    general = tablebase.generate(variant, folder / "general")
    assert (encoding_of(by_planes), encoding_of(general)) == (2, 1)
    for ours, theirs in zip(tables(by_planes), tables(general), strict=True):
        assert_frame_equal(ours, theirs, rel_tol=1e-12, abs_tol=0)
    assert lean.equals(by_planes.positions().select(lean.columns).collect())


@pytest.mark.parametrize("variant", VARIANTS)
def test_both_solvers_give_the_same_tables(variant, tmp_path, monkeypatch):
    solve_both_ways(variant, tmp_path, monkeypatch)


@pytest.mark.slow
def test_a_processor_with_no_wide_vectors_gives_the_same_bytes(solved, tmp_path, monkeypatch):
    """This is x86-64 with SSE2 alone, or the plainest processor of another kind."""
    whole = digests(solved("connect4-5x4").path)
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    assert process("generate", "connect4-5x4", "--dir", tmp_path).code == 0
    assert digests(tmp_path / "connect4-5x4") == whole


def test_a_sparse_or_narrow_game_goes_to_the_general_solver():
    by_planes = ["mnk-5x5-k4", "hex-5x5", "connect4-6x5", "connect4-7x4"]
    others = ["mnk-5x5-k2", "connect4-6x5-k2", "connect4-1x26", "connect4-2x12", "renju-7x1"]
    assert [name for name in by_planes + others if size.suits(registry.resolve(name))] == by_planes


def test_a_tiny_game_compiles_no_solver(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    assert process("generate", "tictactoe", "--dir", tmp_path).code == 0
    modules = {path.name.partition(".")[0] for path in (tmp_path / "numba").rglob("*.nbi")}
    assert "packing" in modules and not modules & {"reach", "values", "counts", "forward"}


def test_rows_are_written_while_plies_are_solved(library, shrunk, monkeypatch):
    shrunk(256)
    work, held = library / ".connect4-4x4.partial" / "solve", []
    write = parquet.write_positions

    def watch(*arguments):
        kept = [path for path in work.glob("codes-*") if not path.suffix]
        held.append(sorted(int(path.name.partition("-")[2]) for path in kept))
        return write(*arguments)

    monkeypatch.setattr(parquet, "write_positions", watch)
    tablebase.generate("connect4-4x4", lean=True, threads=1)
    assert min(held[0]) == 16 and min(held[-1]) == 0 and max(held[-1]) < 8
    assert not list(library.rglob("key"))


@pytest.mark.parametrize("threads", [1, 3])
def test_the_bytes_do_not_depend_on_threads_or_batches(solved, library, monkeypatch, threads):
    whole = digests(solved("connect4-5x4").path)
    monkeypatch.setattr(solver, "FILES_PER_THREAD", 0)
    assert digests(tablebase.generate("connect4-5x4", threads=threads).path) == whole


@pytest.mark.parametrize("name", ["mnk-5x5-k4", "connect4-7x4", "hex-4x4-swap", "mnk-1x1-k1"])
@given(seed=st.integers(0, 10**6))
def test_ranked_keys_sort_alike_and_come_back(name, seed):
    game, rng = registry.resolve(name), random.Random(seed)
    position, found = Position.start(game), set()
    while not position.is_over:
        children = list(position.moves().values())
        found |= {child.key for child in children}
        position = rng.choice(children)
    keys, coder = np.array(sorted(found)), RankedKeys(game)
    ranked = coder.encode(keys)
    assert ranked.min() > 0 and (np.diff(ranked) > 0).all()
    assert coder.decode(ranked).tolist() == keys.tolist()


@pytest.mark.parametrize("more", [1 << 7, 3 << 8, 1 << 40, 1 << 62])
def test_a_key_that_stands_for_no_board_is_damage(cli, copy_of, more):
    folder = copy_of("tictactoe")
    forge(folder, PART, lambda rows: rows[-1].update(key=rows[-1]["key"] | more))
    for command in (["verify"], ["verify", "--sample", 1000], ["export", folder.parent / "a.csv"]):
        cli(command[0], folder, *command[1:]).refused("positions", code=1)


def test_both_kinds_of_key_export_alike(cli, solved, tmp_path, general_solver):
    ranked = solved("tictactoe").path
    general_solver()
    plain = tablebase.generate("tictactoe", tmp_path).path
    exports = []
    for number, folder in enumerate((ranked, plain)):
        out = tmp_path / f"{number}.parquet"
        assert cli("export", folder, out, "--expand", "--split", "80/20").code == 0
        rows, table = pl.read_parquet(out), pl.read_parquet(folder / PART)
        assert rows["key"].n_unique() == 5478 and set(rows["class"]) == set(table["key"])
        assert (
            rows.join(table, "key").filter(pl.col("board") == pl.col("board_right")).height == 765
        )
        exports.append(rows.drop("key", "class"))
    assert_frame_equal(*exports)

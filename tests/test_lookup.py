"""Many positions at once: `lookup`, and the arrays of an .npz export."""

import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tablebase

from .helpers import expected
from .naive import twin

VARIANTS = ["tictactoe", "connect4-3x3-k3", "hex-3x3-swap", "nim-3-4-5", "kalah-2x4", "achi"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_board_gets_the_twins_answer(solved, variant):
    naive = expected(variant).rows
    found = solved(variant).lookup([*naive, "nonsense", None])
    assert found.columns == ["value", "depth", "score", "best_moves", "error"]
    *good, bad, missing = found.to_dicts()
    for row, due in zip(good, naive.values(), strict=True):
        assert (row["value"], row["depth"], row["error"]) == (due["value"], due["depth"], None)
        assert (row["score"], set(row["best_moves"])) == (due.get("score"), due["best_moves"])
    for row in (bad, missing):
        assert row["error"] and (row["value"], row["best_moves"]) == (None, None)


def test_move_lists_in_every_form(solved):
    table = solved("connect4-5x4")
    due = [table.probe(moves=moves) for moves in ("3 3 2", "1", "")]
    for moves, options in (
        (["3 3 2", "1", ""], {}),
        ([[3, 3, 2], np.array([1]), []], {}),
        (pl.Series(["332", "1", ""]), {}),
        ([[2, 2, 1], [0], []], {"zero_based": True}),
    ):
        found = table.lookup(moves=moves, **options)
        assert found.select("value", "depth").rows() == [(p.value, p.depth) for p in due]
    assert table.lookup([due[1].board], ["3"]).equals(table.lookup(moves=["1 3"]))
    assert "illegal" in table.lookup(moves=["9"])["error"].item()
    with pytest.raises(tablebase.InputError, match="count from 0"):
        table.lookup(moves=[[1], [0]])
    assert table.lookup([]).shape == table.lookup(np.zeros((0, 4, 5))).shape == (0, 5)


def test_arrays(solved):
    table = solved("connect4-5x4")
    boards = table.sql("SELECT board FROM positions USING SAMPLE 200 (reservoir, 1)")["board"]
    grids = np.array([[["O.X".index(c) - 1 for c in row] for row in b.split("/")] for b in boards])
    due = table.lookup(boards)
    assert due["error"].null_count() == 200
    for array in (grids, grids.reshape(200, 20).astype(np.float32), grids.tolist()):
        assert table.lookup(array).equals(due)
    assert table.lookup(grids % 3, cells=(1, 2, 0)).equals(due)
    assert table.lookup(grids.transpose(0, 2, 1))["value"].null_count() == 200
    assert table.lookup(grids + 5)["value"].null_count() == 200
    heaps = solved("nim-3-4-5")
    rows, texts = [[1, 2, 3], [1, 1, 1], [1, 3, 2]], ["1,2,3", "1,1,1", "1,3,2"]
    frames = pl.DataFrame(rows, orient="row"), pd.DataFrame(rows), pd.DataFrame({"board": texts})
    for given in (np.array(rows), *frames):
        assert heaps.lookup(given).equals(heaps.lookup(texts))
    assert heaps.lookup(pd.Series(["1,2,3", float("nan")]))["value"].to_list() == ["loss", None]


def test_best_moves_count_as_the_caller_does(solved):
    found = solved("connect4-5x4").lookup(moves=[[3, 1, 3, 1, 3, 1]], zero_based=True)
    assert found["best_moves"].to_list() == [["3"]]


def test_captured_seeds_decide_the_winner(solved):
    found = solved("awari-n2").lookup(["0,0,0,0,0,1/1,0,0,0,0,0 0,20"])
    assert found.select("value", "winner").row(0) == ("win", "second")


def test_chess_in_either_colour_and_with_the_clock(solved):
    solved("chess-kpvk")
    fens = ["8/8/8/8/8/2k5/1R6/K7 w - - 80 100", "8/8/8/8/8/2k5/K1p5/8 b - - 0 1"]
    found = tablebase.open("chess").lookup(fens)
    assert found["category"].to_list() == ["cursed-win", "win"]
    assert found["best_moves"][1].to_list() == ["c1=R"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_masks_of_an_export_are_the_twins_moves(solved, tmp_path, variant):
    naive, rules = expected(variant).rows, twin(variant)
    arrays = dict(np.load(solved(variant).export(tmp_path / "all.npz", expand=True, split="90/10")))
    assert sorted(arrays["board"]) == sorted(naive)
    assert set(arrays["split"]) == {"train", "test"}
    pictures = {planes.tobytes() for planes in arrays["planes"]}
    assert len(pictures) == len(naive) or variant == "hex-3x3-swap"
    for row in random.Random(0).sample(range(len(naive)), min(300, len(naive))):
        due = naive[arrays["board"][row]]
        assert arrays["value"][row] == ["loss", "draw", "win"].index(due["value"]) - 1
        assert arrays["depth"][row] == (-1 if due["depth"] is None else due["depth"])
        assert set(arrays["actions"][arrays["best"][row]]) == due["best_moves"]
        assert arrays["good"][row].sum() == due["good_moves"]
        legal = set() if due["terminal"] else set(rules.moves(due["state"]))
        assert set(arrays["actions"][arrays["legal"][row]]) == legal


def test_planes_are_the_board(solved, cli, tmp_path):
    table = solved("connect4-5x4")
    arrays = np.load(table.export(tmp_path / "some.npz", sample=500))
    assert list(arrays["channels"]) == ["X", "O", "second to move"]
    assert list(arrays["actions"]) == list("12345")
    planes = arrays["planes"].astype(int)
    assert planes.shape == (500, 3, 4, 5)
    assert table.lookup(planes[:, 0] - planes[:, 1]).equals(table.lookup(arrays["board"]))
    assert (planes[:, 2, 0, 0] == planes[:, :2].sum((1, 2, 3)) % 2).all()
    cli("export", table.path, tmp_path / "e.npz", "--edges").refused("--edges")
    cli("export", table.path, tmp_path / "e.npz", "--memory", "650M").refused("--sample")
    assert not len(np.load(table.export(tmp_path / "none.npz", where="false"))["value"])


def test_planes_of_chess(solved, tmp_path):
    arrays = np.load(solved("chess-kpvk").export(tmp_path / "some.npz", sample=50))
    assert list(arrays["channels"]) == ["K", "P", "k", "second to move"]
    for board, planes in zip(arrays["board"], arrays["planes"], strict=True):
        ranks = board.split()[0].split("/")
        for letter, plane in zip("KPk", planes, strict=False):
            assert letter in ranks[plane.sum(1).argmax()] and plane.sum() == 1

"""Gomoku and Renju as a player asks about them, and the network that guides their search."""

import json
import random
import shutil

import numpy as np
import pytest

import tablebase
from tablebase.game import registry
from tablebase.pipeline.searching import SearchLimits
from tablebase.play.lines import set_up
from tablebase.prover.claims import solve
from tablebase.prover.compiled_game import CompiledGame

from .helpers import ROOT
from .test_naive_proved import twin
from .test_threat_space import random_positions

slow = pytest.mark.slow
GOMOKU = ROOT / "artifacts/proofs/gomoku-proof"


def ends_in(variant, moves):
    """Who has won by the naive rules."""
    naive = twin(variant)
    state = naive.start
    for move in moves:
        state = naive.moves(state)[move]
    assert naive.result(state) == "loss"
    return "first" if len(moves) % 2 else "second"


def description(game, moves):
    own, other, _, _ = game.codec.decode(set_up(game, None, moves).end.key)
    network = game.build_heuristics().cell_network
    words = [0] * network.room
    network.describe(own, other, (1 << 225) - 1 - own - other, 1, [], words)
    nodes, end, *rest = words
    cells, at, views = rest[:nodes], 2 + nodes, []
    while at < end:
        links = words[at + 1 : at + 1 + (words[at] >> 32)]
        node, kind = words[at] & 0xFFFF, words[at] >> 16 & 0xFFFF
        assert kind < network.kinds
        views.append((cells[node], kind, [(cells[own & 0xFFFF], own >> 16) for own in links]))
        at += 1 + len(links)
    return views


def test_a_mirror_image_has_the_mirrored_views():
    game = registry.resolve("gomoku")

    def seen(moves, image):
        views = description(game, moves)
        return sorted(
            (image(cell), kind, sorted((image(to), weight) for to, weight in links))
            for cell, kind, links in views
        )

    mirrored = seen("h8 g9 g7 f6 h7 o1 i7", lambda cell: cell - cell % 15 + 14 - cell % 15)
    assert len(mirrored) > 200 and mirrored == seen("h8 i9 i7 j6 h7 a1 g7", lambda cell: cell)


def test_a_mirror_image_has_its_moves_in_the_mirrored_order():
    """Or the checker might not settle a leaf as the writer did."""
    game = registry.resolve("gomoku")
    heuristics, orders = game.build_heuristics(), []
    for moves in ("h8 g9 g7 a1", "h8 i9 i7 o1"):
        own, other, _, _ = game.codec.decode(set_up(game, None, moves).end.key)
        notes = [0] * heuristics.notes
        heuristics.prepare(own, other, 1, notes)
        orders.append(sorted(range(225), key=lambda at: heuristics.order(None, at, None, 0, notes)))
    assert orders[0] == [cell - cell % 15 + 14 - cell % 15 for cell in orders[1]]


@slow
@pytest.mark.parametrize("weights", ["learnt", "random"])
def test_the_network_cannot_change_a_value(weights, tmp_path):
    """Late on a small board, where the search without a network finishes too."""
    game = registry.resolve("mnk-9x9-k5")
    network, values = game.build_heuristics().cell_network, []
    if weights == "random":
        shape = np.load(network.weights).shape
        np.save(tmp_path / "own.npy", np.random.default_rng(0).normal(0, 0.1, shape))
        network = network._replace(weights=tmp_path / "own.npy")
    positions = list(random_positions(game, 150, range(50, 70)))
    for own in (network, None):

        class Guided(type(game)):
            def build_heuristics(self, own=own):
                return super().build_heuristics()._replace(cell_network=own)

        guided = Guided(game.codec.grid, 5, False)
        assert CompiledGame(guided).heuristics.cell_network == own
        with SearchLimits.of(None, "2G", None).search(guided, []) as search:
            values.append([own.name for own in search.each(solve, positions)])
    assert values[0] == values[1] and set(values[0]) == {"win", "draw", "loss"}


@slow
@pytest.mark.parametrize("variant", ["gomoku", "renju"])
def test_prove_shows_a_line_that_ends_in_the_win(variant, prove, cli):
    for moves in ("h8 a1 i9 a15", "h8 a1 i8 a15 h9"):
        searched = prove(variant, "--moves", moves, "--no-certificate")
        written, recalled = prove(variant, "--moves", moves), prove(variant, "--moves", moves)
        for row in (searched, written, recalled):
            assert row["winner"] == ends_in(variant, moves.split() + row["line"]) == "first"
            assert row["best_move"] == row["line"][0] and len(row["line"]) < 30
    assert "line " in cli("prove", variant, "--moves", moves).out


@slow
def test_a_hint_may_be_a_move_that_the_network_would_not_try(prove, tmp_path):
    moves = (
        "h8 g9 i9 j10 g7 f6 i8 j8 i7 i6 h7 j7 j9 g6 h6 h9 k10 l11 f8 e9 e8 g8 i10 i11 h4 h5 "
        "f7 e7 k8 f9 d9 h11"
    )
    (tmp_path / "hints.txt").write_text(f"{moves} k7")
    row = prove("renju", "--moves", moves, "--hints", tmp_path / "hints.txt", "--no-certificate")
    assert (row["winner"], row["best_move"]) == ("first", "k7") and row["searched"] < 3000


@slow
@pytest.mark.parametrize("reply", ["", "i13"])
def test_a_win_by_threats_is_found_where_the_network_sees_none(prove, reply):
    moves = (
        "h8 h9 i9 g7 j10 i10 k11 l12 j11 j9 k8 k10 i11 l11 i8 j8 h12 g13 j12 g11 l8 k9 l10 m9 "
        f"h10 k13 h14 {reply}"
    )
    row = prove("renju", "--moves", moves, "--no-certificate")
    assert row["winner"] == ends_in("renju", moves.split() + row["line"]) == "first"
    assert row["searched"] < 1000


@slow
def test_label_shows_a_line(cli, tmp_path):
    games = ["h8 a1 i8 a15 h9 o1", "a1 h8 a15 i8 o1 h9 o15", "h8 a1 i8 a15 j8 o1 k8 o15 l8"]
    (tmp_path / "games.csv").write_text("\n".join(["moves", *games]))
    rows = cli("label", "gomoku", tmp_path / "games.csv", "--search", "--format", "json").json()
    ends = [ends_in("gomoku", f"{row['moves']} {row['line'] or ''}".split()) for row in rows]
    assert ends == [row["winner"] for row in rows] == ["first", "second", "first"]


@slow
def test_a_win_by_quiet_moves_is_proved_and_played_out(prove, cli):
    row = prove("gomoku", "--moves", "h8 a1 i9 a15")
    assert row["value"] == "win" and "zones" in cli("verify", row["dataset"]).out
    proof, rng, moves = tablebase.open(row["dataset"]), random.Random(0), []
    while not (found := proof.probe(moves=moves)).terminal:
        assert found.winner == "first", moves
        moves.append(found.line[0] if found.to_move == "first" else rng.choice(found.moves).move)
    assert found.winner == "first"


@pytest.mark.parametrize(
    ("moves", "foul"),
    [
        ("e8 a1 f8 a3 g8 a5 i8 a7 j8 a9", "an overline"),
        ("e8 a1 f8 a3 g8 a5 h5 a7 h6 a9 h7 a11", "two fours"),
        ("e8 a1 g8 a3 i8 a5 k8 a7", "two fours"),
        ("f8 a1 g8 a3 h6 a5 h7 a7", "two threes"),
    ],
)
def test_a_forbidden_move_names_its_rule(cli, moves, foul):
    cli("prove", "renju", "--moves", f"{moves} h8").refused(f"X may not make {foul}.")


def test_probe_does_not_list_hundreds_of_moves_that_it_knows_nothing_of(cli):
    said = cli("probe", GOMOKU, "--moves", "h8 h9").out
    assert "Nothing is known of 22" in said and len(said) < 3000


@slow
def test_the_line_follows_a_finished_proof(prove, library):
    """A search would take minutes to find this one."""
    shutil.copytree(GOMOKU, library / "proofs" / GOMOKU.name)
    for moves in ("h8 i9", "h8 g9"):
        row = prove("gomoku", "--moves", moves, "--no-certificate")
        assert ends_in("gomoku", moves.split() + row["line"]) == "first"
        assert row["searched"] < 20_000


@slow
def test_a_row_that_cannot_finish_starves_no_other(cli, tmp_path):
    (tmp_path / "games.csv").write_text("moves\nh8 i9\nh8 a1 i8 a15 h9 o1\n")
    flags = "--search", "--threads", 1, "--time", "15s", "--format", "json"
    hard, easy = json.loads(cli("label", "gomoku", tmp_path / "games.csv", *flags).out)
    assert "time ran out" in hard["error"] and easy["winner"] == "first"


@slow
def test_the_end_of_a_game_is_reviewed(cli, tmp_path):
    (tmp_path / "game.csv").write_text("moves\nh8 a1 i8 a2 j8 a3 k8 a4 l8\n")
    flags = "--search", "--each-move", "--format", "json"
    rows = cli("label", "gomoku", tmp_path / "game.csv", *flags).json()
    assert [row["value"] for row in rows[-2:]] == ["loss", "win"]
    assert rows[-1]["best_moves"] == "g8 l8 a5"  # that stops O, and keeps the straight four
    assert rows[0]["value"] is None

import math
from itertools import combinations, islice

import pytest

from tablebase import machine
from tablebase.game import registry
from tablebase.solve.count import perft

from .naive import twin
from .naive.solver import layers, ply_row

CONNECT4 = [1, 7, 49, 238, 1120, 4263, 16422, 54859, 184275, 558186, 1662623, 4568683, 12236101]


@pytest.fixture
def count(cli):
    return lambda variant, plies: cli("count", variant, "--plies", plies, "--format", "json").json()


def test_published_counts(count, library):
    assert [row["positions"] for row in count("connect4", 9)] == CONNECT4[:10]
    assert [row["classes"] for row in count("mnk-5x5-k5", 5)] == [1, 6, 85, 904, 9664, 66859]
    assert not library.exists()


@pytest.mark.slow
def test_deep_counts(count):
    assert [row["positions"] for row in count("connect4", 14)][:13] == CONNECT4
    last = count("mnk-6x5-k5", 7)[-1]
    assert (last["positions"], last["paths"]) == (math.comb(30, 7) * 35, math.perm(30, 7))


@pytest.mark.parametrize(
    ("variant", "plies"),
    [
        pytest.param("mnk-6x6-k2", 3, marks=pytest.mark.slow),
        pytest.param("connect4-13x10-k2", 4, marks=pytest.mark.slow),
        ("hex-6x6-swap", 2),
        pytest.param("hex-16x2", 3, marks=pytest.mark.slow),
    ],
)
def test_positions_wider_than_a_word(count, variant, plies):
    assert not registry.resolve(variant).codec.fits_key
    game = twin(variant)
    naive = islice(layers(game.start, game.moves), plies + 1)
    for ply, (row, layer) in enumerate(zip(count(variant, plies), naive, strict=True)):
        assert row.items() <= ply_row(game, ply, *layer).items()


@pytest.mark.slow
def test_wide_games_from_the_movers_side(count):
    heaps, bar = "nim-" + "-".join(map(str, range(16, 30))), "chomp-33x33"
    assert not any(registry.resolve(variant).codec.fits_key for variant in (heaps, bar))
    # Two takes come from one heap, leaving it at least 2 smaller, or from two.
    sizes = range(16, 30)
    pairs = sum(a * b for a, b in combinations(sizes, 2))
    last = count(heaps, 2)[-1]
    assert last["positions"] == pairs + sum(size - 1 for size in sizes)
    assert last["paths"] == 2 * pairs + sum(math.comb(size, 2) for size in sizes)
    last = count(bar, 1)[-1]
    assert (last["positions"], last["classes"]) == (33 * 33 - 1, 33 * 34 // 2 - 1)


def test_buckets_and_threads_change_nothing(cli, count, monkeypatch):
    whole = count("tictactoe", 50)
    monkeypatch.setattr("tablebase.play.count.formula_for", lambda *given: None)
    monkeypatch.setattr(perft, "_BUCKET_RECORDS", 100)
    assert cli("count", "ttt", "--plies=9", "--threads=3", "--format=json").json() == whole


def test_counts_are_exact_or_null(cli):
    outcome = cli("count", "nim-200", "--plies", 200, "--format", "json")
    due = [math.comb(200, ply) for ply in range(201)]
    found = [row["paths"] for row in outcome.json()]
    known = found.index(None)
    assert found[:known] == due[:known] and due[known] >= 10**38 > due[known - 1] > 2**64
    assert all(paths in (None, right) for paths, right in zip(found, due, strict=True))
    assert "10^38" in outcome.err


def test_what_cannot_fit_is_refused_at_once(cli):
    cli("count", "connect4", "--plies", 42).refused("of disk", "Give --plies")
    cli("count", "connect4").refused("--plies")


def test_a_full_disk_keeps_the_plies_so_far(cli, monkeypatch):
    room = iter([10**12] * 3)
    monkeypatch.setattr(machine, "free_disk", lambda folder: next(room, 0))
    outcome = cli("count", "nim-3-4-5", "--plies", 9, "--format", "csv")
    assert (outcome.code, len(outcome.out.splitlines())) == (2, 3)
    assert "Give --plies 2" in outcome.err

"""Games and random odds by formula, against the tables and against published figures."""

import math
import random

import pytest

from tablebase import machine
from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.play import odds
from tablebase.play.formula import formula_for
from tablebase.play.policy import Match, Policy
from tablebase.store.dataset import StoredDataset

from .helpers import ROOT

VARIANTS = [
    *("tictactoe", "tictactoe-misere", "mnk-1x1-k1", "mnk-3x2-k1", "mnk-4x3-k2", "mnk-9x1-k3"),
    *("mnk-5x2-k9", "mnk-4x4-k3", "mnk-4x4-k4", "qubic-2"),
    *("hex-3x3", "hex-1x1-swap", "hex-2x2-swap", "hex-3x3-swap", "hex-4x3", "hex-6x1"),
]


@pytest.mark.parametrize("variant", VARIANTS)
def test_counts_equal_the_tables(cli, solved, variant):
    due = solved(variant).sql("FROM plies").to_dicts()
    for last in (0, 1, 2, 99):
        rows = cli("count", variant, "--plies", last, "--format", "json").json()
        assert rows == [{name: row[name] for name in rows[0]} for row in due[: last + 1]]


@pytest.mark.parametrize("variant", VARIANTS)
def test_odds_from_any_position_equal_those_played_out(solved, variant):
    folder, rng = StoredDataset.open(solved(variant).path), random.Random(variant)
    position = Position.start(registry.resolve(variant))
    while not position.is_over:
        for last in (None, 0, 1, 2, 5):
            match = Match(Policy.named("random"), Policy.named("random"), position, last)
            ours = odds.by_formula(match, formula_for(position, 1)).rows(True)
            theirs = odds.exact(match, folder, 1).rows(True)
            assert ours == [pytest.approx(row, abs=1e-12) for row in theirs]
        position = rng.choice(list(position.moves().values()))


def test_five_by_five(cli, library):
    rows = cli("count", "mnk-5x5-k5", "--plies", 25, "--format", "json").json()
    # Published: OEIS A061526 and A317575.
    assert sum(row["games"] for row in rows) == 12_123_953_291_699_459_229_254_400
    assert [row["classes"] for row in rows[:6]] == [1, 6, 85, 904, 9664, 66859]
    # X fills one of 12 lines in 5! orders, and O's four stones go anywhere else.
    assert rows[9]["games"] == 12 * math.factorial(5) * math.perm(20, 4)
    assert not library.exists()


@pytest.mark.slow
def test_the_table_in_the_manual(cli, library):
    page = (ROOT / "docs" / "chances.md").read_text()
    for name in [f"mnk-{side}x{side}-k{k}" for side in (4, 5) for k in range(1, side + 1)]:
        counts = cli("count", name, "--plies", 25, "--format", "json").json()
        rows = cli("odds", name, "--format", "json").json()
        columns = ("p_first", "p_second", "p_draw")
        chances = " | ".join(f"{sum(row[column] for row in rows):.4f}" for column in columns)
        length = sum(row["ply"] * row[column] for row in rows for column in columns)
        games = sum(row["games"] for row in counts)
        assert f"| `{name}` | {games:,} | {chances} | {length:.2f} |" in page


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mnk-5x5-k4", "mnk-5x5-k5", "hex-5x5-swap", "qubic-3"])
def test_sampled_games_agree(cli, library, name):
    exact = cli("odds", name, "--format", "json").json()
    sampled = cli("odds", name, "--games", 400_000, "--format", "json").json()
    assert {row["method"] for row in exact} == {"exact"}
    for column in ("p_first", "p_second", "p_draw"):
        totals = [sum(row[column] for row in rows) for rows in (exact, sampled)]
        assert totals[0] == pytest.approx(totals[1], abs=0.003)


def test_it_gives_way_where_time_or_memory_would_not_do(monkeypatch):
    start = Position.start(registry.resolve("mnk-6x5-k4"))
    assert formula_for(start, 2) is None
    assert formula_for(Position.start(registry.resolve("connect4-4x4")), 2) is None
    later = start.moves()["a1"].moves()["b1"]
    for free, threads in ((10**10, 2), (2 * 10**9, 1), (10**9, None)):
        monkeypatch.setattr(machine, "safe_memory", lambda free=free: free)
        assert getattr(formula_for(later, 2), "threads", None) == threads

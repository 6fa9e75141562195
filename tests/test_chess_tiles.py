"""The word-parallel solver for games with cycles: no byte depends on how the work was cut."""

import random

import pytest

import tablebase
from tablebase.solve.tiles import levels
from tablebase.solve.work import journal

from .helpers import digests
from .test_cluster import kill_at, started
from .test_resume import fail_in

slow = pytest.mark.slow


@pytest.fixture
def whole(tmp_path, library):
    """The files of an undisturbed solve. This test's library gets the tables that it needs."""

    def solve(variant, **options):
        path = tablebase.generate(variant, **options).path
        return digests(path.rename(tmp_path / "whole"))

    return solve


@pytest.mark.parametrize(
    "material",
    ["kpvk", *(pytest.param(own, marks=slow) for own in ("knnvk", "krvkr", "kppvk", "kpvkp"))],
)
def test_every_row_follows_from_the_rules(solved, cli, material):
    """`verify` goes by the moves of one position at a time, and shares none of the tiles' code."""
    assert cli("verify", solved(f"chess-{material}", lean=True).path).code == 0


def test_symmetry_changes_no_result(solved):
    counts = "SELECT value, depth, dtz, sum(weight) FROM positions GROUP BY ALL ORDER BY ALL"
    plain = solved("chess-kpvk", lean=True, no_symmetry=True)
    assert plain.sql(counts).equals(solved("chess-kpvk").sql(counts))


@pytest.mark.parametrize("variant", ["chess-kpvk", pytest.param("chess-kqvkr", marks=slow)])
def test_planes_may_be_files(whole, shrunk, variant):
    shrunk(1 << 14)
    due = whole(variant, lean=True, threads=1)
    shrunk(1 << 14, room=1)
    assert digests(tablebase.generate(variant, lean=True, threads=3).path) == due


@pytest.mark.parametrize("lean", [True, False])
def test_it_is_stopped_again_and_again_and_loses_work_files(whole, cli, library, monkeypatch, lean):
    due, rng = whole("chess-kpvk", lean=lean), random.Random(lean)
    for stops in range(60):
        with monkeypatch.context() as patch:
            fail_in(patch, journal.FileJournal, "keep", KeyboardInterrupt, rng.randint(3, 20))
            fail_in(patch, levels.Levels, "append", KeyboardInterrupt, rng.randint(5, 80))
            if cli("generate", "chess-kpvk", *["--lean"] * lean).code != 130:
                break
        files = (library / ".chess-kpvk.partial" / "solve").rglob("*")
        for path in sorted(filter(lambda path: path.is_file() and stops in (2, 5), files)):
            if rng.random() < 0.3:
                data = path.read_bytes()
                kept = data[: rng.randint(0, len(data))]
                path.write_bytes(rng.choice([kept, kept.ljust(len(data), b"\0")]))
    assert 5 < stops < 59
    assert digests(library / "chess-kpvk") == due


@slow
@pytest.mark.parametrize(("variant", "lean"), [("chess-kqvkr", True), ("chess-kpvk", False)])
def test_a_cluster_shares_one_table_and_outlives_a_worker(whole, monkeypatch, variant, lean):
    due = whole(variant, lean=lean)
    with started("a", "b") as (address, workers):
        kill_at(monkeypatch, "seeds", workers[:1])
        assert digests(tablebase.generate(variant, lean=lean, cluster=address).path) == due

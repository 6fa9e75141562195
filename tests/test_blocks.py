"""Games with cycles, solved in blocks: under a limit on memory, and across a cluster."""

import numpy as np
import psutil
import pytest
from distributed import Client
from hypothesis import given
from hypothesis import strategies as st

import tablebase
from tablebase import machine
from tablebase.game import registry
from tablebase.pipeline import cluster
from tablebase.solve.cyclic import rounds
from tablebase.solve.work import snapshot
from tablebase.solve.work.column import Column
from tablebase.solve.work.pages import Pages

from .helpers import digests
from .test_cluster import started


@pytest.fixture
def divisions(monkeypatch):
    """How each pass was cut, on this side of any cluster."""
    begin, found = rounds._Rounds.__init__, []

    def watch(self, *arguments):
        begin(self, *arguments)
        found.append(self._division)

    monkeypatch.setattr(rounds._Rounds, "__init__", watch)
    return found


@pytest.mark.parametrize(
    ("variant", "room"),
    [("achi", 1000), ("awari-n4", 3000), ("draughts-n2", 4000), ("chopsticks", 3000)],
)
def test_blocks_in_files_give_the_same_bytes(
    variant, room, cli, tmp_path, shrunk, monkeypatch, divisions
):
    shrunk(64)
    whole = tablebase.generate(variant, tmp_path / "whole")
    assert {len(division.blocks) for division in divisions} == {1}
    shrunk(64, room)
    monkeypatch.setattr(rounds, "_PIECE", 256)
    monkeypatch.setattr(snapshot, "INTERVAL", 120)
    tight = tablebase.generate(variant, tmp_path / "tight", threads=3)
    assert max(len(division.blocks) for division in divisions if division.is_spilled) > 2
    assert digests(tight.path) == digests(whole.path)
    assert cli("verify", tight.path).code == 0


def test_a_spilled_pass_holds_few_letters_and_few_open_files(solved, library, monkeypatch):
    whole = digests(solved("lgame").path)
    divide, visit, sizes, files = rounds.divide, machine.Workers.visit, [], []

    def watch(*arguments):
        results = visit(*arguments)
        sizes.append(sum(path.stat().st_size for path in library.rglob("*-mail-*")))
        files.append(psutil.Process().num_fds())
        return results

    monkeypatch.setattr(rounds, "_PIECE", 256)
    monkeypatch.setattr(rounds, "divide", lambda own, room, *others: divide(own, 9000, *others))
    monkeypatch.setattr(machine.Workers, "visit", watch)
    before = psutil.Process().num_fds()
    assert digests(tablebase.generate("lgame", threads=1).path) == whole
    assert 0 < max(sizes) < 8 * registry.resolve("lgame").index.ranks(0)
    assert max(files) < before + 10


def test_a_snapshot_serves_under_another_limit(cli, solved, library, monkeypatch):
    whole = digests(solved("awari-n4").path)
    monkeypatch.setattr(rounds, "_PIECE", 256)
    monkeypatch.setattr(rounds, "_OPENING_INDICES", 256)
    monkeypatch.setattr(snapshot, "INTERVAL", 0)
    divide, offer, offers = rounds.divide, snapshot.Snapshot.offer, []

    def stop_now_and_then(*arguments):
        offer(*arguments)
        offers.append(None)
        if len(offers) % 9 == 0:
            raise KeyboardInterrupt

    def in_changing_room(propagation, room, *others):
        return divide(propagation, (3000, room, 5000)[len(offers) // 9 % 3], *others)

    monkeypatch.setattr(snapshot.Snapshot, "offer", stop_now_and_then)
    monkeypatch.setattr(rounds, "divide", in_changing_room)
    codes = iter(lambda: cli("generate", "awari-n4").code, 0)
    assert set(codes) == {130}
    assert digests(library / "awari-n4") == whole


@pytest.mark.parametrize("interval", [0, pytest.param(120, marks=pytest.mark.slow)])
def test_workers_share_one_group_and_one_may_die(solved, library, monkeypatch, divisions, interval):
    whole = digests(solved("chopsticks").path)
    divisions.clear()
    monkeypatch.setattr(rounds, "_SHARED_INDICES", 0)
    monkeypatch.setattr(rounds, "_PIECE", 256)
    monkeypatch.setattr(snapshot, "INTERVAL", interval)
    with started("a", "b") as (address, workers):
        settle = rounds._Rounds._settle

        def kill_midway(self, level):
            if self._settled and self._propagation.name.startswith("group"):
                workers[0].kill()
            settle(self, level)

        monkeypatch.setattr(rounds._Rounds, "_settle", kill_midway)
        assert digests(tablebase.generate("chopsticks", cluster=address).path) == whole
    assert [len(division.blocks) for division in divisions] == [2, 2, 1]


@pytest.mark.slow
def test_a_paused_worker_ends_the_solve(cli, library, monkeypatch):
    monkeypatch.setattr(rounds, "_SHARED_INDICES", 0)
    monkeypatch.setattr(cluster, "_PATIENCE", 1)
    begin = rounds._Rounds._open

    def pause(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 1e-6

    with started("a", "b") as (address, _), Client(address, set_as_default=False) as client:
        monkeypatch.setattr(rounds._Rounds, "_open", lambda own: (begin(own), client.run(pause)))
        cli("generate", "chopsticks", "--cluster", address).refused("paused the worker", "resume")


def test_workers_that_always_die_end_the_solve(cli, library, monkeypatch):
    def lose(*arguments):
        raise machine.LostWorker

    monkeypatch.setattr(machine.Workers, "visit", lose)
    cli("generate", "achi").refused("workers keep dying", "resume")


def test_the_estimate_spills_and_does_not_refuse(monkeypatch):
    monkeypatch.setattr(machine, "free_disk", lambda *asked: 10**14)
    roomy, tight = (
        tablebase.generate("awari-n28", lean=True, threads=2, memory=memory, dry_run=True)
        for memory in ("64G", "1G")
    )
    assert roomy.fits and tight.fits
    assert roomy.memory_bytes > 2**32 > 2**30 >= tight.memory_bytes
    assert tight.disk_bytes > roomy.disk_bytes and tight.seconds > roomy.seconds
    assert tablebase.generate("awari", lean=True, threads=16, memory="16G", dry_run=True).fits


@given(rows=st.lists(st.integers(0, 999), max_size=50), window=st.integers(0, 3000))
def test_windows_find_the_same_rows(tmp_path_factory, rows, window):
    column = Column(tmp_path_factory.getbasetemp() / "pages", np.int16)
    column.write(0, np.arange(1000, dtype=np.int16) * 3)
    places, values = Pages(column, 1000, window).look_up(np.array(rows, np.int64))
    assert values[places].tolist() == [3 * row for row in rows]

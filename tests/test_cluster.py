"""`--cluster`, with a scheduler and workers of our own, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from distributed import Client, LocalCluster

import tablebase
from tablebase.pipeline import cluster, on_worker
from tablebase.solve.work import journal

from .helpers import ROOT, digests, process

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def started(*names, **environment):
    """Yields a scheduler's address and its workers' processes."""
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with ExitStack() as stack:
        scheduler = LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options
        )
        address, workers = stack.enter_context(scheduler).scheduler_address, []
        for name in names:
            command = [sys.executable, "-P", "-m", "distributed.cli.dask_worker", address]
            command += [*LOOPBACK, "--nthreads", "1", "--no-nanny", "--name", name]
            worker = subprocess.Popen(
                command, env=os.environ | environment, stderr=subprocess.DEVNULL
            )
            workers.append(stack.enter_context(worker))
            stack.callback(worker.kill)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(len(names), 120) if names else None
        yield address, workers


def kill_at(monkeypatch, step, workers):
    """Kills some workers once the solve has finished a second piece of this step."""
    keep, seen = journal.FileJournal.keep, []

    def watch(self, name, *rest):
        seen.append(name.partition(" by ")[0])
        if seen.count(step) == 2:
            for worker in workers:
                worker.kill()
        keep(self, name, *rest)

    monkeypatch.setattr(journal.FileJournal, "keep", watch)


@pytest.mark.parametrize(
    "others", [["achi"], pytest.param(["nim-3-4-5", "draughts-n3"], marks=pytest.mark.slow)]
)
def test_one_cluster_serves_every_solver_and_outlives_a_worker(
    others, solved, library, monkeypatch
):
    with started("a", "b") as (address, workers):
        for variant in (*others, "connect4-5x4"):
            whole = digests(solved(variant).path)
            if variant == "connect4-5x4":
                kill_at(monkeypatch, "codes", workers[:1])
            assert digests(tablebase.generate(variant, cluster=address).path) == whole
        assert [worker.poll() for worker in workers] == [-9, None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "step"),
    [
        ("connect4-5x4", "find full"),
        ("chomp-8x9", "run"),
        ("quarto-3x3", "count"),
        ("mnk-4x4-k4", "write full"),
        ("kalah-3x3", "find"),
        ("draughts-n4", "solve"),
    ],
)
def test_a_worker_may_die_in_any_pass(solved, library, monkeypatch, variant, step):
    whole = digests(solved(variant).path)
    with started("a", "b") as (address, workers):
        kill_at(monkeypatch, step, workers[:1])
        assert digests(tablebase.generate(variant, cluster=address).path) == whole
        assert workers[0].wait(5) == -9


@pytest.mark.slow
def test_a_local_cluster(solved, library):
    whole = digests(solved("hex-3x3-swap").path)
    outcome = process("generate", "hex-3x3-swap", "--cluster", "local", "--threads", 2)
    assert (outcome.code, outcome.err) == (0, "")
    assert digests(library) == {f"hex-3x3-swap/{path}": digest for path, digest in whole.items()}


@pytest.mark.slow
def test_a_worker_without_the_folder_and_then_none_at_all(cli, solved, library, monkeypatch):
    whole = digests(solved("connect4-4x4").path)
    with started("far") as (address, workers):
        # This path names another folder in each process.
        monkeypatch.chdir(library.parent)
        flags = ["--cluster", address, "--dir", "/proc/self/cwd/library"]
        if os.path.exists("/proc/self/cwd"):  # noqa: PTH110
            cli("generate", "connect4-4x4", *flags).refused("worker far", "Mount it")
        monkeypatch.setattr(cluster, "_PATIENCE", 0)
        kill_at(monkeypatch, "find full", workers)
        cli("generate", "connect4-4x4", *flags[:2]).refused("no worker left", "resume")
    assert "Resuming" in cli("generate", "connect4-4x4").err
    assert digests(library / "connect4-4x4") == whole


def test_a_worker_with_another_version_is_refused_by_name(cli, library, tmp_path):
    other = shutil.copytree(ROOT / "tablebase", tmp_path / "tablebase")
    shutil.copytree(ROOT / "generators", other / "generators")
    with (other / "solve" / "sweep.py").open("a") as file:
        file.write("# another version\n")
    with started("odd", PYTHONPATH=str(tmp_path)) as (address, _):
        outcome = cli("generate", "tictactoe", "--cluster", address)
    outcome.refused("worker odd has tablebase", on_worker.versions()["tablebase"])
    assert not library.exists()


def test_no_scheduler_and_no_worker(cli, library, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        cli("generate", "tictactoe", "--cluster", address).refused("no Dask scheduler", address)
    with started() as (address, _):
        cli("generate", "tictactoe", "--cluster", address).refused("has no worker")
    monkeypatch.setitem(sys.modules, "distributed", None)
    cli("generate", "tictactoe", "--cluster", "local").refused("needs Dask")

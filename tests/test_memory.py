"""`--memory`: work is cut to fit it, or refused, and no byte of the result depends on it."""

import os
import subprocess
import sys
import time

import numpy as np
import pytest

import tablebase
from tablebase import machine, progress
from tablebase.pipeline import passes
from tablebase.play import bulk_prober
from tablebase.solve.acyclic import backward
from tablebase.solve.acyclic.runs import distinct
from tablebase.store import parquet

from .helpers import COMMAND, PART, digests, forge

# A child's peak starts at its parent's size, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
ROOMS = {"tictactoe": 600, "nim-3-4-5": 1500, "chomp-4x4": 200, "kalah-2x4": 500}


@pytest.mark.parametrize("variant", ROOMS)
def test_windows_and_tiny_tasks_give_the_same_rows(
    variant, general_solver, cli, tmp_path, shrunk, monkeypatch
):
    general_solver()
    whole = tablebase.generate(variant, tmp_path / "whole")
    shrunk(16)
    roomy = tablebase.generate(variant, tmp_path / "roomy", threads=1)
    shrunk(16, ROOMS[variant])
    if variant == "kalah-2x4":  # its count cannot be cut into windows
        cli("generate", variant, "--dir", tmp_path).refused("172 classes", "more memory", "--lean")
        monkeypatch.setattr(passes, "BY_PLY_BYTES", 0)
    tight = tablebase.generate(variant, tmp_path / "tight", threads=3)
    assert digests(tight.path) == digests(roomy.path)
    assert tight.positions().collect().equals(whole.positions().collect())
    assert tight.probe() == whole.probe()
    assert cli("verify", tight.path).code == 0


@pytest.mark.parametrize("row", [100, 300, 700])
def test_verify_finds_faults_in_any_window(cli, copy_of, shrunk, row):
    folder = copy_of("tictactoe")
    shrunk(64, 300)
    forge(folder, PART, lambda rows: rows[row].update(value="win", depth=8))
    cli("verify", folder).refused("contradict", code=1)
    forge(folder, PART, lambda rows: rows.pop(row))
    cli("verify", folder).refused("lacks the reachable position", code=1)


def test_less_memory_means_more_windows_and_then_a_refusal(
    cli, library, general_solver, monkeypatch
):
    general_solver()

    def estimate(memory):
        return tablebase.generate("connect4-6x5", lean=True, threads=2, memory=memory, dry_run=True)

    monkeypatch.setattr(machine, "free_disk", lambda *asked: 10**12)
    roomy, tight, hopeless = map(estimate, ("64G", "1G", "300M"))
    assert (tight.fits, hopeless.fits) == (True, False)
    assert roomy.memory_bytes > 2**31 > 2**30 >= tight.memory_bytes > hopeless.memory_bytes
    assert tight.seconds > roomy.seconds
    cli("generate", "awari-n24", "--memory", "300M").refused("of memory", "allowed by --memory")
    assert not library.exists()


def test_threads_give_way_to_memory(monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 64)
    assert tablebase.generate("connect4-5x5", lean=True, memory="1G", dry_run=True).fits
    assert not tablebase.generate("connect4-5x5", memory="1G", threads=64, dry_run=True).fits


@pytest.mark.parametrize(
    ("line", "folder", "files"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "file")),
        (
            "4:memory:/job/step",
            "memory/job",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_cache"),
        ),
    ],
)
def test_a_containers_limit_counts(cli, library, tmp_path, monkeypatch, line, folder, files):
    group = tmp_path / folder
    group.mkdir(parents=True)
    (tmp_path / "membership").write_text(line)
    (group / files[0]).write_text("500000000\n")
    (group / files[1]).write_text("450000000\n")
    (group / "memory.stat").write_text(f"{files[2]} 200000000\n")
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    cli("generate", "tictactoe").refused("where 200 MB are safely free")


def test_a_log_gets_lines_in_place_of_a_bar(cli, library, monkeypatch):
    rows = backward.solve_rows

    def slowly(*arguments):
        rows(*arguments)
        time.sleep(0.05)

    monkeypatch.setattr(progress, "_LOG_SECONDS", 0.02)
    monkeypatch.setattr(backward, "solve_rows", slowly)
    lines = cli("generate", "nim-3-4-5", "--lean").err.splitlines()
    timed = [line for line in lines if line.startswith("Solving: ") and "classes/s" in line]
    assert timed and all(line.endswith(" left") and "\r" not in line for line in timed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "megabytes"),
    [
        ("connect4-5x5", 700),
        ("connect4-6x4 --lean --threads 2", 600),
        ("connect4-6x5 --lean", None),
        ("hex-5x4 --lean", None),
        ("chomp-11x11", 700),
        ("kalah-4x3", 1000),
        ("draughts-n4", None),
        ("morris9-5v5 --lean", None),
        ("go-4x3", None),
        ("chess-kqvkr", None),
    ],
)
def test_the_peak_stays_within_the_promise(cli, library, tmp_path, arguments, megabytes):
    """Without a figure, the promise is the estimate. The compile cache is cold."""
    words = arguments.split()
    estimates = cli("generate", *words, "--dry-run", "--format", "json").json()
    limit = megabytes * 10**6 if megabytes else max(row["memory_bytes"] for row in estimates)
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    command = [sys.executable, "-c", PEAK, *COMMAND, "generate", *words, "--memory", str(limit)]
    assert int(subprocess.check_output(command, env=cold).split()[-1]) * 1024 <= limit


def test_readers_take_a_limit(cli, solved, tmp_path):
    path, setting = solved("tictactoe").path, "SELECT current_setting('memory_limit') AS bytes"
    (row,) = cli("sql", path, setting, "--memory", "1G", "--format", "json").json()
    assert row["bytes"].endswith("MiB")
    greedy = "SELECT len(list(range)) FROM range(100_000_000)"
    cli("sql", path, greedy, "--memory", "300M").refused("ran out of memory", "--memory")
    for command in (["sql", "FROM plies"], ["ask", "summary"], ["export", tmp_path / "out.csv"]):
        cli(command[0], path, command[1], "--memory", "9M").refused("MB of memory")
    cli("verify", path, "--memory", "9M").refused("MB of memory", "--quick")


@pytest.mark.slow
def test_look_ups_in_more_files_than_fit(cli, solved, tmp_path, shrunk, monkeypatch):
    assert cli("export", solved("tictactoe").path, tmp_path / "whole.csv", "--edges").code == 0
    shrunk(16)
    monkeypatch.setattr(bulk_prober, "_ROW_BYTES", 10**15)
    monkeypatch.setattr(machine, "free_disk", lambda *asked: 10**20)
    split = tablebase.generate("tictactoe", tmp_path)
    assert cli("export", split.path, tmp_path / "split.csv", "--edges").code == 0
    assert (tmp_path / "split.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_look_ups_do_not_fill_the_disk(cli, solved, monkeypatch):
    path = solved("tictactoe").path
    monkeypatch.setattr(machine, "free_disk", lambda *asked: 5000)
    cli("odds", path, "--first", "perfect").refused("unpacked", "TMPDIR")


@pytest.mark.parametrize("span", [2**32 - 1, 2**32, 2**62])
def test_distinct_keys_near_and_far(span):
    for least in (0, 7, 2**32 - 1, 2**61):
        keys = [least + offset for offset in (span, 0, 1, span, span - 1, 0)]
        assert distinct(np.array(keys)).tolist() == sorted(set(keys))


def test_row_groups_of_many_slices_and_of_few_share_a_file(library, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_ROWS", 128)
    assert tablebase.generate("nim-130", lean=True).sql("FROM positions").height == 131

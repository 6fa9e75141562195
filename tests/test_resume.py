"""A solve that is stopped, in any way and at any moment, goes on to the same bytes."""

import errno
import json
import math
import os
import random
import resource
import signal
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from functools import partial

import pytest

import tablebase
from tablebase.pipeline import lock, publish
from tablebase.solve.acyclic import backward, forward
from tablebase.solve.count import by_stage
from tablebase.solve.cyclic import retrograde
from tablebase.solve.planes import reach, solver
from tablebase.solve.work import journal, snapshot
from tablebase.store import parquet

from .helpers import COMMAND, PART, ROOT, digests, process

# One for each solver: the moves of a batch, and the room.
KINDS = {
    "connect4-4x4": (256, 0),
    "chomp-8x9": (2048, 400_000),
    "kalah-3x3": (32, 2_200_000),
    "go-3x3": (256, 0),
    "draughts-n3": (2048, 0),
}


def fail_in(monkeypatch, owner, name, error, after=0):
    """The call fails once it has gone through so many times. Returns those calls."""
    real, calls = getattr(owner, name), []

    def fail(*arguments):
        if len(calls) >= after:
            raise error
        calls.append(arguments)
        return real(*arguments)

    monkeypatch.setattr(owner, name, fail)
    return calls


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (solver.PlaneSolver, "_solve"),
        (parquet, "write_positions"),
        (publish, "card"),
        (publish.os, "link"),
    ],
)
def test_an_interrupted_solve_is_no_dataset_and_resumes(
    cli, solved, library, monkeypatch, owner, name
):
    stop_and_resume(cli, solved, library, monkeypatch, "connect4-4x4", owner, name)


@pytest.mark.parametrize(
    ("owner", "name"), [(backward, "solve_rows"), (by_stage.CountByStage, "run")]
)
def test_the_general_solver_resumes_too(cli, solved, library, monkeypatch, owner, name):
    stop_and_resume(cli, solved, library, monkeypatch, "nim-3-4-5", owner, name)


def stop_and_resume(cli, solved, library, monkeypatch, variant, owner, name):
    whole = digests(solved(variant).path)
    with monkeypatch.context() as patch:
        fail_in(patch, owner, name, KeyboardInterrupt)
        assert cli("generate", variant).code == 130
    cli("sql", variant, "FROM plies").refused("unfinished", f"tablebase generate {variant}")
    assert "unfinished" in cli("info").err
    for first_pass in (forward._Expand, reach.Reach):
        fail_in(monkeypatch, first_pass, "__call__", AssertionError("this was already done"))
    assert "Resuming" in cli("generate", variant).err
    assert digests(library) == {f"{variant}/{path}": digest for path, digest in whole.items()}


@pytest.mark.parametrize(
    ("variant", "room"),
    [
        ("connect4-4x3", 0),
        ("hex-3x3-swap", 0),
        ("nim-3-4-5", 1500),
        ("kalah-2x4", 15_000),
        ("achi", 0),
        ("awari-n3", 0),
    ],
)
def test_a_solve_that_is_stopped_again_and_again_gets_there(
    cli, library, tmp_path, shrunk, monkeypatch, variant, room
):
    """Each run may finish only a few pieces of work, so it must keep those of the others."""
    shrunk(16, room)
    whole, rng = digests(tablebase.generate(variant, tmp_path).path), random.Random(variant)
    for stops in range(200):  # noqa: B007 (it is read below)
        with monkeypatch.context() as patch:
            fail_in(patch, journal.FileJournal, "keep", KeyboardInterrupt, rng.randint(2, 25))
            fail_in(patch, snapshot.Snapshot, "offer", KeyboardInterrupt, rng.randint(1, 4))
            if cli("generate", variant).code != 130:
                break
    assert 2 < stops < 199
    assert digests(library) == {f"{variant}/{path}": digest for path, digest in whole.items()}


@pytest.mark.parametrize("variant", ["tictactoe", "chomp-4x4", "achi"])
@pytest.mark.parametrize(
    "seed", [1, 4, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (0, 2, 3, 5))]
)
def test_resuming_checks_what_it_reuses(cli, library, tmp_path, shrunk, monkeypatch, variant, seed):
    """As after a power cut, any work file may have lost its end."""
    shrunk(16, 900)
    rng = random.Random(seed)
    with monkeypatch.context() as patch:
        steps = [
            fail_in(patch, owner, name, None, 10**9)
            for owner, name in ((journal.FileJournal, "keep"), (snapshot.Snapshot, "offer"))
        ]
        whole = digests(tablebase.generate(variant, tmp_path).path)
    with monkeypatch.context() as patch:
        if steps[1] and seed & 1:
            after = len(steps[1]) * seed // 6
            fail_in(patch, snapshot.Snapshot, "offer", KeyboardInterrupt, after)
        else:
            after = len(steps[0]) * (seed + 1) // 6 - 1
            fail_in(patch, journal.FileJournal, "keep", KeyboardInterrupt, after)
        assert cli("generate", variant).code == 130
    for path in sorted((library / f".{variant}.partial" / "solve").rglob("*")):
        if path.is_file() and rng.random() < 0.5:
            data = path.read_bytes()
            kept = data[: rng.randint(0, len(data))]
            path.write_bytes(rng.choice([kept, kept.ljust(len(data), b"\0")]))
    assert cli("generate", variant).code == 0
    assert digests(library / variant) == whole


def test_a_long_group_resumes_from_its_snapshot(cli, library, shrunk, monkeypatch):
    shrunk(1024)
    with monkeypatch.context() as patch:
        fail_in(patch, retrograde.Retrograde, "store", KeyboardInterrupt)
        assert cli("generate", "lgame").code == 130
    for name in ("_open", "targets"):
        fail_in(monkeypatch, retrograde.Retrograde, name, AssertionError("this was already done"))
    assert cli("generate", "lgame").code == cli("verify", "lgame").code == 0


@pytest.fixture
def work(cli, library, monkeypatch):
    """The work folder of a solve that stopped just short of its end."""
    with monkeypatch.context() as patch:
        fail_in(patch, publish, "card", KeyboardInterrupt)
        cli("generate", "tictactoe")
    return library / ".tictactoe.partial" / "solve"


@pytest.mark.parametrize(
    ("setting", "value"), [("format", 0), ("rules", "Other rules."), ("moves", 0)]
)
def test_resuming_under_other_rules_or_format_is_refused(cli, work, setting, value):
    first, *steps = (work / "journal.txt").read_text().strip().splitlines()
    recipe = json.dumps(["recipe", json.loads(first.partition(" ")[2])[1] | {setting: value}])
    (work / "journal.txt").write_text(
        "\n".join([f"{zlib.crc32(recipe.encode())} {recipe}", *steps])
    )
    cli("generate", "tictactoe").refused(setting, "--force")
    assert cli("generate", "tictactoe", "--force").code == 0


def test_a_flipped_line_of_the_journal_is_not_believed(cli, solved, library, work):
    lines = (work / "journal.txt").read_text()
    assert '"totals": [1574' in lines
    (work / "journal.txt").write_text(lines.replace('"totals": [1574', '"totals": [1575'))
    assert cli("generate", "tictactoe").code == 0
    assert digests(library / "tictactoe") == digests(solved("tictactoe").path)


def test_a_second_run_is_told_who_holds_the_lock(work):
    with lock.exclusive(work.parent, "tictactoe"):
        outcome = process("generate", "tictactoe", "--memory", "1M")
    outcome.refused("another run", f"process {os.getpid()} on ")


def test_work_files_that_outlive_a_finished_solve_go(cli, library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(journal.shutil, "rmtree", lambda *a, **k: None)
        assert cli("generate", "tictactoe").code == 0
    assert (library / ".tictactoe.partial").exists()
    assert "already finished" in cli("generate", "tictactoe").err
    assert [path.name for path in library.iterdir()] == ["tictactoe"]


@pytest.mark.parametrize(
    ("error", "phrase"),
    [(OSError(errno.ENOSPC, "No space left"), "Make room"), (MemoryError, "memory ran out")],
)
def test_a_failed_forced_solve_keeps_the_old_dataset(cli, copy_of, monkeypatch, error, phrase):
    folder = copy_of("tictactoe")
    before = digests(folder)
    fail_in(monkeypatch, parquet, "write_positions", error)
    cli("generate", "tictactoe", "--force").refused(phrase, "resume")
    assert digests(folder) == before
    assert PART in before


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_real_signal_loses_nothing(solved, library, stop, code):
    whole = digests(solved("connect4-5x4").path)
    path = library / ".connect4-5x4.partial" / "solve" / "journal.txt"
    with subprocess.Popen([*COMMAND, "generate", "connect4-5x4"], stderr=subprocess.PIPE) as run:
        while run.poll() is None and not (path.exists() and "codes" in path.read_text()):
            time.sleep(0.005)
        run.send_signal(stop)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == code
    assert tablebase.generate("connect4-5x4").path == library / "connect4-5x4"
    assert digests(library / "connect4-5x4") == whole


@pytest.mark.slow
@pytest.mark.parametrize("variant", KINDS)
def test_twenty_kills_and_a_full_disk(tmp_path, variant):
    def start(library, **options):
        command = [sys.executable, "-m", "tests.small", *map(str, KINDS[variant])]
        command += ["generate", variant, "--dir", tmp_path / library]
        return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)

    def follow(run, library, lines):
        """Until the journal is so long, or the run is over. Returns its length."""
        path, length = tmp_path / library / f".{variant}.partial" / "solve" / "journal.txt", 0
        while run.poll() is None and length < lines:
            time.sleep(0.001)
            with suppress(FileNotFoundError):
                length = path.read_bytes().count(b"\n")
        return length

    with start("whole") as run:
        lines = follow(run, "whole", math.inf)
    rng, kills = random.Random(variant), 0
    moments = sorted(rng.uniform(0, lines * 0.95) for _ in range(20))
    # No file may pass 2 kB, so a write comes up short and then fails, as on a full disk.
    cramp = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2048, 2048))
    with start("broken", preexec_fn=cramp) as run:
        assert "Make room" in run.stderr.read()
    assert run.returncode == 2
    for moment in moments:
        with start("broken") as run:
            follow(run, "broken", moment)
            time.sleep(rng.uniform(0, 0.01))
            run.kill()
        kills += run.returncode == -9
    with start("broken") as run:
        assert run.wait() == 0
    assert kills == 20
    assert digests(tmp_path / "broken") == digests(tmp_path / "whole")

"""Sizes, containers, the way Windows deletes files, and readers during a solve."""

import os
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import tablebase
from tablebase import machine
from tablebase.pipeline import lock
from tablebase.pipeline.estimate import parse_size
from tablebase.store.dataset import StoredDataset
from tablebase.store.library import Library

from .helpers import process


@pytest.mark.parametrize(
    ("text", "size"),
    [("4GB", 4 * 10**9), ("1.5 mb", 1_500_000), ("4GiB", 2**32), ("4G", 2**32), ("512", 512)],
)
def test_sizes(text, size):
    assert parse_size(text) == size


def test_a_limit_is_printed_as_it_was_given(cli, library):
    cli("generate", "tictactoe", "--memory", "200MB").refused("200 MB are allowed")


@pytest.mark.parametrize(
    ("line", "folder", "files", "counts"),
    [
        ("0::/", "", ("memory.max", "memory.current"), ("file", "shmem")),
        (
            "4:memory:/",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes"),
            ("total_cache", "total_shmem"),
        ),
    ],
)
def test_a_containers_tmpfs_is_not_free(tmp_path, monkeypatch, line, folder, files, counts):
    (group := tmp_path / folder).mkdir(exist_ok=True)
    (tmp_path / "membership").write_text(line)
    (group / files[0]).write_text("500000000\n")
    (group / files[1]).write_text("450000000\n")
    (group / "memory.stat").write_text(f"{counts[0]} 400000000\n{counts[1]} 300000000\n")
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    assert machine.free_memory() == 150_000_000


def test_work_files_in_a_tmpfs_take_memory(cli, library, tmp_path, monkeypatch):
    mount = SimpleNamespace(mountpoint=str(tmp_path.resolve()), fstype="tmpfs")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [mount])
    monkeypatch.setattr(machine, "free_memory", lambda: 1_200_000_000)
    cli("generate", "connect4-5x5").refused("of disk")


@pytest.fixture
def as_windows(monkeypatch, tmp_path):
    """Refuses to delete a file that this process has open or mapped. Gives the temporary folder."""
    if sys.platform != "linux":
        pytest.skip("it reads /proc")
    real = os.unlink

    def unlink(path, *, dir_fd=None):
        name = os.path.realpath(path if dir_fd is None else f"/proc/self/fd/{dir_fd}/{path}")
        held = Path("/proc/self/maps").read_text().split()
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                held.append(str(descriptor.readlink()))
        if name in held:
            raise PermissionError(13, "it is being used by another process", name)
        real(path, dir_fd=dir_fd)

    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(os, "unlink", unlink)
    monkeypatch.setattr(lock, "_UNLINKS_OPEN_FILES", False, raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


@pytest.mark.parametrize("variant", ["tictactoe", "kalah-2x4", "achi"])
def test_no_file_is_deleted_while_mapped_or_locked(cli, library, as_windows, tmp_path, variant):
    for command in (
        ["generate", variant, "--dry-run"],
        ["generate", variant],
        ["generate", variant, "--force"],
        ["verify", variant],
        ["export", variant, tmp_path / "all.csv", "--edges"],
        ["label", variant, tmp_path / "all.csv", "--column", "parent"],
        ["odds", variant, "--first", "perfect", "--max-plies", 6],
        ["odds", variant, "--first", "perfect", "--games", 9],
        ["count", variant, "--plies", 3],
    ):
        outcome = cli(*command)
        assert outcome.code == 0, outcome.err
        assert not list(as_windows.iterdir()), command
        assert not list(library.glob(".*")), command


def test_readers_do_not_notice_a_solve_with_force(library):
    table, failures, done = tablebase.generate("tictactoe"), [], threading.Event()

    def read():
        while not done.is_set():
            try:
                folder = Library().open("tictactoe")
                folder.check(folder.manifest.files[:1])
            except Exception as error:
                failures.append(error)

    (reader := threading.Thread(target=read)).start()
    try:
        for _ in range(15):
            tablebase.generate("tictactoe", force=True)
    finally:
        done.set()
        reader.join()
    assert not failures
    assert table.probe().value == "draw"


def test_a_reader_of_a_table_that_changes_is_told_so(cli, library, monkeypatch):
    tablebase.generate("tictactoe", lean=True)
    check = StoredDataset.check

    def upgrade_meanwhile(folder, *arguments, **options):
        check(folder, *arguments, **options)
        monkeypatch.setattr(StoredDataset, "check", check)
        assert process("generate", "tictactoe").code == 0

    opened = StoredDataset.open(library / "tictactoe")
    monkeypatch.setattr(StoredDataset, "check", upgrade_meanwhile)
    outcome = cli("sql", "tictactoe", "SELECT count(*) FROM positions", "--format", "csv")
    outcome.refused("solved again", "Try again")
    with pytest.raises(tablebase.InputError, match="solved again"):
        opened.check(opened.manifest.files[:1])

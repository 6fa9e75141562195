"""What commands write for their users, and what they leave behind."""

import os
import signal
import stat
import subprocess
import tempfile
import time

import pytest

from tablebase import temporary

from .helpers import COMMAND

QUERY = "SELECT 1 AS n"


@pytest.fixture(params=["sql", "label", "export", "report"])
def write(request, cli, solved, tmp_path):
    """Runs a command that writes to a file, which is there already."""
    (tmp_path / "boards.txt").write_text("XO./.../...\n")
    command, table = request.param, solved("tictactoe").path
    out = tmp_path / ("mine.html" if command == "report" else "mine.csv")
    out.write_text("mine")
    rest = {"sql": [QUERY, "--out"], "label": [tmp_path / "boards.txt", "--out"], "export": []}

    def run(*options):
        return cli(command, table, *rest.get(command, ["--out"]), out, *options)

    run.out = out
    return run


def test_a_file_is_replaced_only_with_force_and_stays_private(write):
    write.out.chmod(0o600)
    write().refused("exists", "--force")
    assert write.out.read_text() == "mine"
    assert write("--force").code == 0
    assert write.out.read_text() != "mine"
    assert stat.S_IMODE(write.out.stat().st_mode) == 0o600 or os.name != "posix"
    assert {path.name for path in write.out.parent.iterdir()} == {"boards.txt", write.out.name}


def test_a_read_only_file_is_never_replaced(write):
    write.out.chmod(0o444)
    write("--force").refused("read-only")
    assert write.out.read_text() == "mine"


@pytest.mark.parametrize(
    "source",
    [
        *("'mine.csv'", "read_csv('*.csv')", '"mine.csv"', "mine.csv", "read_csv($$mine.csv$$)"),
        *("-- Ann's\n'mine.csv'", "(SELECT '--', $$/*$$), 'mine.csv' /* */"),
    ],
)
def test_a_query_never_replaces_what_it_reads(cli, solved, tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("n\n1\n2\n")
    command = "sql", solved("tictactoe").path, f"SELECT count(*) FROM {source}"
    cli(*command, "--out", "mine.csv", "--force").refused("is the input")
    assert (tmp_path / "mine.csv").read_text() == "n\n1\n2\n"


@pytest.mark.parametrize("comment", ["-- for mine.csv", "/* for\n'mine.csv' */"])
def test_a_file_in_a_comment_is_no_input(cli, solved, tmp_path, monkeypatch, comment):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("old")
    cli("sql", solved("tictactoe").path, f"{QUERY} {comment}", "--out", "mine.csv", "--force")
    assert (tmp_path / "mine.csv").read_text() == "n\n1\n"


def test_every_edited_card_is_kept(cli, copy_of):
    folder = copy_of("tictactoe")
    for name in ("README.md", "README.new.md"):
        (folder / name).write_text(name)
    for options in (["--lean"], []):
        assert "README.new-2.md" in cli("generate", "tictactoe", "--force", *options).err
    for name in ("README.md", "README.new.md"):
        assert (folder / name).read_text() == name
    assert "plies.parquet" in (folder / "README.new-2.md").read_text()


def test_a_file_that_appears_meanwhile_is_kept(cli, solved, tmp_path):
    out = tmp_path / "mine.csv"
    query = f"COPY (SELECT 'mine' AS word) TO '{out}'; {QUERY}"
    cli("sql", solved("tictactoe").path, query, "--out", out).refused("exists")
    assert out.read_text() == "word\nmine\n"


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGKILL")
def test_what_a_killed_run_leaves_is_removed_by_the_next(cli, solved, tmp_path, monkeypatch):
    table, home, spare = solved("tictactoe").path, tmp_path / "home", tmp_path / "spare"
    for folder in (home, spare):
        folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spare))
    endless = [*COMMAND, "sql", table, "FROM range(100000000000)", "--out", home / "big.csv"]
    with subprocess.Popen(endless, env=os.environ | {"TMPDIR": str(spare)}) as running:
        try:
            while running.poll() is None and not any(
                path.is_file() and path.stat().st_size > 100 for path in home.rglob("*")
            ):
                time.sleep(0.01)
            assert cli("sql", table, QUERY, "--out", home / "one.csv").code == 0
            assert len(list(home.iterdir())) == 2  # that of a live run is left alone
        finally:
            running.send_signal(signal.SIGKILL)
    monkeypatch.setattr(temporary, "_SECONDS_TO_LOCK", 0)
    assert cli("sql", table, QUERY, "--out", home / "two.csv").code == 0
    assert sorted(path.name for path in home.iterdir()) == ["one.csv", "two.csv"]
    assert not list(spare.iterdir())

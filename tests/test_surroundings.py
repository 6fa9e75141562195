"""Odd paths, rights and terminals."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

import tablebase

from .helpers import COMMAND, ROOT, Outcome, digests, process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these set up Linux's oddities")

# Root ignores a file's rights, unless it gives up this power.
WITHOUT_POWER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def run(command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, **options)
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


def every_reader(library, out):
    """Commands that only read the library's tictactoe, and write to the folder `out`."""
    (out / "in.txt").write_text("XO./.../...\n")
    for command in (
        ["info"],
        ["sql", "tic*", "SELECT count(*) FROM positions", "--out", out / "count.parquet"],
        ["ask", "tictactoe", "summary"],
        ["probe", "tictactoe"],
        ["verify", "tictactoe"],
        ["label", "tictactoe", out / "in.txt", "--out", out / "labelled.csv"],
        ["export", "tictactoe", out / "all.duckdb", "--where", "ply = 5"],
        ["generate", "tictactoe"],
    ):
        yield [*command, "--dir", library]


@pytest.mark.parametrize(
    "name", ['Zoë\'s "games" [1] (v2) 棋', "a*b?{c,d}", "ply=3 %20 #;$x", "s3:~ x", "a\\b"]
)
def test_paths(name, cli, solved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("generate", "tictactoe", "--dir", name).code == 0
    assert digests(tmp_path / name / "tictactoe") == digests(solved("tictactoe").path)
    for command in every_reader(name, tmp_path / name):
        assert (outcome := cli(*command)).code == 0, outcome.err
    table = tablebase.open(f"{name}/tictactoe")
    assert len(table.positions().collect()) == len(table.sql("FROM positions")) == 765


def test_a_path_that_is_no_text_gets_an_answer_or_one_line(cli, solved, tmp_path):
    library = tmp_path / os.fsdecode(b"caf\xe9")
    shutil.copytree(solved("tictactoe").path, library / "tictactoe")
    cli("sql", "tictactoe", "FROM plies", "--dir", library).refused("UTF-8")
    cli("generate", "nim-3-4-5", "--dir", library).refused("UTF-8")


@pytest.fixture
def read_only():
    """Locks a folder, and gives the start of a command line that respects that."""
    prefix, locked = WITHOUT_POWER * (os.geteuid() == 0), []
    if prefix and (not shutil.which("setpriv") or run([*prefix, "true"]).code):
        pytest.skip("root cannot give up its rights here")

    def lock(folder):
        locked.append(folder)
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        return [*prefix, *COMMAND]

    yield lock
    for folder in locked:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


@pytest.mark.parametrize("every", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_read_only_library(every, copy_of, library, read_only, tmp_path):
    copy_of("tictactoe")
    start = read_only(library)
    for command in list(every_reader(library, tmp_path))[:: 1 if every else 7]:
        assert (outcome := run([*start, *command])).code == 0, outcome.err
    for command in [["generate", "tictactoe", "--force"], *[["prove", "tictactoe"]] * every]:
        run([*start, *command]).refused("cannot write", "--dir")


@pytest.mark.slow
def test_a_read_only_install_with_no_compile_cache(solved, library, read_only, tmp_path):
    home = tmp_path / "home"
    for name in ("tablebase", "generators", "queries"):
        shutil.copytree(ROOT / name, home / name, ignore=shutil.ignore_patterns("__pycache__"))
    settings = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(home))
    start, before = read_only(home), digests(home)
    outcome = run([*start, "generate", "tictactoe"], cwd=home, env=os.environ | settings)
    assert (outcome.code, "NUMBA_CACHE_DIR" in outcome.err) == (0, True), outcome.err
    assert digests(library / "tictactoe") == digests(solved("tictactoe").path)
    assert run([*start, "probe", "tictactoe"], cwd=home, env=os.environ | settings).code == 0
    assert digests(home) == before


@pytest.mark.slow
def test_a_damaged_compile_cache_mends_itself(library, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    command = ["generate", "nim-2", "--lean", "--force"]
    first = process(*command, env=environment)
    for number, path in enumerate(sorted((tmp_path / "numba").rglob("*.nb?"))):
        path.write_bytes(path.read_bytes()[: 50 if number % 3 else None])
    assert process(*command, env=environment).out == first.out != ""
    assert process(*command, env=environment) == (0, first.out, "")


@pytest.mark.parametrize("command", [["games"], ["sql", "tictactoe", "FROM range(1000000)"]])
def test_a_closed_pipe(command, solved):
    solved("tictactoe")
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *command], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_solve_outlives_a_closed_log(library):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, "generate", "tictactoe"]
    (library / "tictactoe").mkdir(parents=True)
    for _ in range(2):  # the second has a message to give
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=writing)
        assert (done.returncode, b"is a draw" in done.stdout) == (0, True)
    os.close(writing)


ASCII_ONLY = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def on_a_terminal(*arguments, columns):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    environment = {n: v for n, v in os.environ.items() if n != "COLUMNS"} | ASCII_ONLY
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([*COMMAND, *arguments], env=environment, **streams) as running:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return running.returncode, shown.decode("ascii")


@pytest.mark.parametrize("columns", [0, 12])
def test_a_narrow_terminal_that_knows_only_ascii(columns, solved):
    solved("tictactoe")
    for command, phrase in (
        (["probe", "tictactoe"], "a draw"),
        (["sql", "tictactoe", "SELECT chr(322)"], r"\u0142"),
        *[(["games"], "connect4")] * bool(columns),
    ):
        code, shown = on_a_terminal(*command, columns=columns)
        assert (code, phrase in shown) == (0, True), shown


def test_a_pipe_gets_utf8_whatever_the_locale(solved):
    solved("tictactoe")
    command = ["sql", "tictactoe", "SELECT 'Łódź' AS town", "--format", "csv"]
    assert process(*command, env=os.environ | ASCII_ONLY).out == "town\nŁódź\n"

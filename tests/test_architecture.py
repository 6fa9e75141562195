import re
import subprocess
import sys

import pytest

from tablebase.game import registry

from .helpers import ROOT


def test_imports_follow_the_data():
    program = "from importlinter.cli import lint_imports_command as lint; lint(['--no-cache'])"
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
    assert b"0 broken" in done.stdout


def test_games_import_only_their_interface():
    for path in (ROOT / "generators").rglob("*.py"):
        imported = re.findall(r"^from (tablebase\S*) import (\w+)", path.read_text(), re.MULTILINE)
        for module, name in imported:
            is_shared = name == "words" or module == "tablebase.errors"
            assert module.startswith("tablebase.game") or is_shared, path


def test_the_core_names_no_game():
    words = {"go": r"go-\d", "hex": r"hex(?!\()"}
    games = [words.get(name, name) for name in (*registry.families(), "tictactoe")]
    names = re.compile(rf"\b({'|'.join(games)})\b", re.IGNORECASE)
    for path in (ROOT / "tablebase").glob("*/**/*.*"):
        assert path.parent.name == "__pycache__" or not names.search(path.read_text()), path


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["sql", "tictactoe", "FROM plies"], "numba polars pyarrow pandas numpy"),
        (["ask", "tictactoe", "summary"], "numba polars pyarrow pandas numpy"),
        (["info", "tictactoe"], "numba polars pyarrow pandas numpy duckdb"),
        (["probe", "tictactoe"], "numba polars pandas duckdb altair starlette"),
        (["generate", "tictactoe"], "numba polars pyarrow pandas duckdb"),
        (["generate", "tictactoe", "--force"], "polars pandas duckdb"),
    ],
)
def test_commands_import_only_what_they_need(copy_of, arguments, unwanted):
    copy_of("tictactoe")
    command = [sys.executable, "-X", "importtime", "-m", "tablebase", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in log.splitlines() if line}
    assert "typer" in imported
    assert not imported & set(unwanted.split())

"""Installs of the last commit into new environments. These need a package index."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from .helpers import ROOT

pytestmark = pytest.mark.slow

MOVE_5 = 'tablebase sql tictactoe "SELECT games FROM plies WHERE ply = 5" --format csv'
NEW_ENVIRONMENT = "python3 -m venv .venv && . .venv/bin/activate"


def shell(command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "TABLEBASE_DIR"}
    # The interpreter behind this environment, with none of its packages.
    environment["PATH"] = os.pathsep.join([str(Path(sys.base_prefix) / "bin"), os.defpath])
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    subprocess.run(["git", "clone", "-q", ROOT, tmp_path / "clone"], check=True)
    return tmp_path / "clone"


def test_the_readmes_two_commands(clone):
    solve, test = re.findall(r"```sh\n(.*)\n```", (clone / "README.md").read_text())
    assert shell(f"{solve} && {MOVE_5}", clone).endswith("games\n1440\n")
    assert " passed" in shell(test, clone)


@pytest.mark.parametrize(
    "install",
    [
        "pip wheel -q --no-deps ../clone && pip install -q game_tablebase-*.whl",
        'pip install -q "git+file://$PWD/../clone"',
    ],
    ids=["wheel", "git"],
)
def test_an_install_outside_the_checkout(clone, tmp_path, install):
    (tmp_path / "elsewhere").mkdir()
    job = f"tablebase generate tictactoe && tablebase ask tictactoe summary && {MOVE_5}"
    printed = shell(
        f"{NEW_ENVIRONMENT} && {install} && rm -rf ../clone && {job}", tmp_path / "elsewhere"
    )
    assert printed.endswith("games\n1440\n")
    shell(".venv/bin/pip uninstall -qy game-tablebase", tmp_path / "elsewhere")
    assert not list(tmp_path.glob("elsewhere/.venv/lib/*/site-packages/tablebase"))


READ_THREE_WAYS = """
import importlib.util, duckdb, pandas, polars
assert importlib.util.find_spec("tablebase") is None
for files in ("positions/*.parquet", "plies.parquet", "openings.parquet"):
    rows = duckdb.execute(f"FROM read_parquet('{files}')").fetchall()
    assert polars.read_parquet(files).rows() == rows
    frame = pandas.read_parquet(files.removesuffix("/*.parquet"), engine="pyarrow").astype(object)
    assert list(frame.where(frame.notna(), None).itertuples(index=False, name=None)) == rows
    print(len(rows))
"""


def test_a_copy_reads_the_same_without_this_package(solved, tmp_path):
    copy = shutil.copytree(solved("connect4-5x4").path, tmp_path / "copy")
    (tmp_path / "read.py").write_text(READ_THREE_WAYS)
    install = f"{NEW_ENVIRONMENT} && pip install -q duckdb pandas polars pyarrow"
    printed = shell(f"{install} && cd {copy.name} && python ../read.py", tmp_path)
    assert printed.split() == ["1974174", "21", "5"]


READ_AS_RESEARCHERS_DO = """
import datasets, polars
folder = "artifacts/connect4-5x4"
print(len(datasets.load_dataset(folder)["train"]))
print(len(datasets.load_dataset(folder, "plies")["train"]))
games = polars.read_parquet(f"{folder}/plies.parquet")["games"]
print(round((games / games.sum()).sum(), 9), 0 < (games / games.sum()).max() < 1)
print(polars.read_parquet(f"{folder}/positions/*.parquet")["weight"].sum())
"""


def test_a_fresh_install_writes_what_polars_and_datasets_read(clone):
    (clone / "read.py").write_text(READ_AS_RESEARCHERS_DO)
    job = "tablebase generate connect4-5x4 >&2 && tablebase sql connect4-5x4 "
    job += '"SELECT sum(weight) AS n FROM positions" --format csv && python read.py'
    printed = shell(f"{NEW_ENVIRONMENT} && pip install -q . datasets && {job}", clone)
    assert printed.split() == ["n", "3945711", "1974174", "21", "1.0", "True", "3945711"]

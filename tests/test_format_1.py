"""Datasets of each kind, as format 1 wrote them. Never write them again: they must keep opening.

`answers.jsonl` holds what the release that wrote them said of some positions in each.
"""

import hashlib
import json
import re
import struct
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import tablebase

from .conftest import QUICK
from .helpers import ROOT

RELEASE = "c2e97ff"
LIBRARY = Path(__file__).with_name("format-1")
RULES = LIBRARY / "take_away.py"
RECORDS = list(map(json.loads, (LIBRARY / "answers.jsonl").read_text().splitlines()))
ANSWERS = {record["dataset"]: record for record in RECORDS}
RELEASED_FAMILIES = 26  # with one of a user's, and without Gomoku, whose variants are m,n,k-games
TOO_LARGE_TO_KEEP = {"morris6", "teeko"}


@pytest.mark.parametrize(
    ("variant", "suffix", "board", "value", "depth", "score"),
    [
        ("tictactoe", "", "XO./.../...", "win", 5, None),
        ("tictactoe", "-nosym", "XO./.../...", "win", 5, None),
        ("tictactoe", "-proof", None, "draw", None, None),
        ("chopsticks", "", None, "loss", 26, None),
        ("kalah-2x4", "", None, "loss", 3, -12),
        ("awari-n2", "", "0,0,0,0,0,1/1,0,0,0,0,0", "win", 1, 2),
        ("chess-kpvk", "", "8/k1P5/2K5/8/8/8/8/8 w", "win", 3, None),
        ("nim-3-4-5", "", None, "win", 11, None),
        (None, "takeaway", None, "win", 5, None),
    ],
)
def test_it_opens_answers_and_verifies(cli, variant, suffix, board, value, depth, score):
    name = (variant or "") + suffix
    table = tablebase.open(name, LIBRARY, rules=RULES)
    found = table.probe(board)
    assert (found.value, found.depth, found.score) == (value, depth, score)
    rows = table.sql(f"SELECT count(*) FROM {'proof' if 'proof' in name else 'positions'}").item()
    assert rows == table.sql("SELECT classes FROM datasets").item()
    assert cli("verify", name, "--dir", LIBRARY, "--rules", RULES).code == 0


@pytest.mark.parametrize("dataset", ANSWERS)
def test_it_gives_the_answers_that_its_release_gave(dataset):
    table = tablebase.open(LIBRARY / dataset, rules=RULES)
    for due in ANSWERS[dataset]["probes"]:
        found = table.probe(ANSWERS[dataset]["from"], due["moves"])
        # That release ended every FEN in 0 1.
        assert re.sub(r"(?<=[-36]) \d+ \d+$", " 0 1", found.board) == due["board"]
        assert (found.value, found.depth, found.score) == (due["value"], due["depth"], due["score"])
        assert (found.moves[0].move if found.moves else None) == due["best"]


def quick_if_compiled(dataset):
    variant = dataset.rpartition("/")[2]
    marks = [] if variant in QUICK else [pytest.mark.slow]
    return pytest.param(dataset, marks=[*marks, pytest.mark.xdist_group(variant)])


@pytest.mark.parametrize("dataset", [quick_if_compiled(d) for d in ANSWERS if "/" in d])
def test_it_verifies(cli, dataset):
    (result,) = cli("verify", LIBRARY / dataset, "--rules", RULES, "--format", "json").json()
    manifest = json.loads((LIBRARY / dataset / "manifest.json").read_text())
    assert (manifest["format"], result["classes"]) == (1, manifest["classes"])


def test_every_released_family_has_a_lean_and_a_full_table():
    manifests = [json.loads(path.read_text()) for path in LIBRARY.rglob("manifest.json")]
    assert len(manifests) == len(ANSWERS)
    tables = [manifest for manifest in manifests if manifest["strength"] != "weak"]
    for lean in (False, True):
        covered = {manifest["game"] for manifest in tables if manifest["lean"] == lean}
        assert len(covered | TOO_LARGE_TO_KEEP) == RELEASED_FAMILIES


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder with its source."""
    source = tmp_path_factory.mktemp("release")
    archive = source / "release.tar"
    if subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT).returncode:
        pytest.skip("the release is not in this checkout's history")
    with tarfile.open(archive) as files:
        files.extractall(source, filter="data")
    return source


@pytest.mark.slow
@pytest.mark.parametrize("start", [["hex-6x6"], ["gomoku", "--moves", "h8 a1 i8 a15 h9 o1"]])
def test_the_releases_search_leaves_verify(cli, release, tmp_path, start):
    """They were cut to another size, under other lemmas."""
    command = [sys.executable, "-m", "tablebase", "prove", *start, "--dir", tmp_path]
    subprocess.check_call(command, cwd=release)
    (folder,) = tmp_path.glob("[!.]*-proof*")
    assert json.loads((folder / "manifest.json").read_text())["format"] == 1
    assert "search" in tablebase.open(folder).sql("SELECT leaf FROM proof")["leaf"]
    assert cli("verify", folder).code == 0


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["--lean"], []])
@pytest.mark.parametrize("variant", sorted(TOO_LARGE_TO_KEEP))
def test_the_release_itself_writes_the_tables_that_are_too_large(
    cli, release, tmp_path, variant, flags
):
    old = [sys.executable, "-m", "tablebase"]
    subprocess.check_call([*old, "generate", variant, *flags, "--dir", tmp_path], cwd=release)
    assert json.loads((tmp_path / variant / "manifest.json").read_text())["format"] == 1
    question = ["probe", tmp_path / variant, "--moves", "a1 e5", "--format", "json"]
    assert cli(*question).json() == json.loads(subprocess.check_output(old + question, cwd=release))
    assert cli("verify", tmp_path / variant).code == 0


def test_the_hash_of_results_follows_the_manual():
    table, signs = tablebase.open("chess-kpvk", LIBRARY), {"win": 1, "draw": 0, "loss": -1}
    rows = table.positions().select("value", "depth").collect().rows()
    numbers = [signs[value] * ((1 << 15) - 1 - (depth or 0)) for value, depth in rows]
    of_file = hashlib.sha256(struct.pack(f"<{len(rows)}h", *numbers)).hexdigest()
    stated = json.loads((table.path / "manifest.json").read_text())["results_sha256"]
    assert hashlib.sha256(of_file.encode()).hexdigest() == stated

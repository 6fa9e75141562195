import json
import os

import pytest

import tablebase
from tablebase import machine

from .helpers import PART, digests, process

# With the quick ones, every family.
ESTIMATED = ["chomp-8x9", "chopsticks", "lgame", "achi", "morris6", "morris9-4v4", "teeko"]
ESTIMATED += ["draughts-4x6", "draughts-n4", "fanorona-5x3", "fanorona-n4", "chess-kqvkr"]
ESTIMATED += ["kalah-4x4", "kalah-6-n12", "reversi-4x4", "go-4x4"]


def test_it_prints_the_result_the_counts_and_a_query_that_works(cli, library):
    outcome = cli("generate", "tic-tac-toe")
    assert outcome.code == 0
    for phrase in ("is a draw", "positions  5,478", "classes    765", "games      255,168"):
        assert phrase in outcome.out
    query = outcome.out.splitlines()[-1].split('"')[1]
    assert "1440" in cli("sql", "tictactoe", query).out
    assert [path.name for path in library.iterdir()] == ["tictactoe"]
    assert list(digests(library / "tictactoe")) == [
        "README.md",
        "manifest.json",
        "openings.parquet",
        "plies.parquet",
        PART,
    ]


def test_several_variants_are_all_checked_before_any_is_solved(cli, library):
    cli("generate", "tictactoe", "hex-11x11").refused("hex-11x11")
    assert not library.exists()
    rows = cli("generate", "nim-3-4-5", "ttt", "tictactoe", "--format", "json").json()
    assert [(row["variant"], row["positions"]) for row in rows] == [
        ("nim-3-4-5", 120),
        ("tictactoe", 5478),
    ]


def test_a_finished_dataset_is_left_alone(cli, library):
    first = cli("generate", "tictactoe")
    written = (library / "tictactoe" / PART).stat().st_mtime_ns
    for flags in ([], ["--lean"]):
        again = cli("generate", "tictactoe", *flags)
        assert (again.out, "already finished" in again.err) == (first.out, True)
    assert (library / "tictactoe" / PART).stat().st_mtime_ns == written


def test_full_upgrades_lean_and_keeps_the_users_own_files(cli, solved, library):
    cli("generate", "tictactoe", "--lean")
    assert not (library / "tictactoe" / "plies.parquet").exists()
    (library / "tictactoe" / "notes.txt").write_text("mine")
    assert cli("generate", "tictactoe").code == 0
    after = digests(library / "tictactoe")
    assert after.pop("notes.txt")
    assert after == digests(solved("tictactoe").path)


def test_a_folder_that_is_not_ours_is_not_overwritten(cli, library):
    (library / "tictactoe").mkdir(parents=True)
    (library / "tictactoe" / "README.md").write_text("mine")
    cli("generate", "tictactoe", "--force").refused("is not a dataset")
    assert (library / "tictactoe" / "README.md").read_text() == "mine"
    cli("generate", "tictactoe", "--dir", library / "tictactoe" / "README.md").refused(
        "not a folder"
    )


def test_force_mends_a_damaged_dataset(cli, copy_of):
    folder = copy_of("tictactoe")
    whole = digests(folder)
    (folder / PART).unlink()
    cli("generate", "tictactoe").refused(PART, "--force", code=1)
    assert cli("generate", "tictactoe", "--force").code == 0
    assert digests(folder) == whole


@pytest.mark.parametrize("variant", ["connect4-5x4", "chomp-8x9"])
def test_the_bytes_do_not_depend_on_the_threads(variant, solved, tmp_path):
    for threads in (1, 3):
        table = tablebase.generate(variant, tmp_path / str(threads), threads=threads)
        assert digests(table.path) == digests(solved(variant).path)


def test_no_symmetry_has_a_folder_of_its_own(cli, library):
    (row,) = cli("generate", "tictactoe", "--no-symmetry", "--format", "json").json()
    assert (row["variant"], row["classes"]) == ("tictactoe-nosym", 5478)
    assert tablebase.open("Tic-Tac-Toe-nosym").probe("XO./.../...").depth == 5


@pytest.mark.parametrize(
    "variant",
    [
        *("connect4-5x4", "mnk-4x4-k3", "hex-4x3", "nim-3-3-3", "kalah-2x4", "go-3x3", "awari-n5"),
        *(pytest.param(variant, marks=pytest.mark.slow) for variant in ESTIMATED),
        pytest.param("reversi-6x4", marks=pytest.mark.huge),
    ],
)
def test_dry_run_is_near_the_truth_and_writes_nothing(cli, solved, library, variant):
    manifest = json.loads((solved(variant, lean=True).path / "manifest.json").read_text())
    flags = ["--dry-run", "--format", "json", *["--lean"] * manifest["lean"]]
    estimate = cli("generate", variant, *flags).json()[-1]
    assert not library.exists()
    assert estimate["classes"] == pytest.approx(manifest["classes"], rel=0.25)
    assert 0.5 < estimate["dataset_bytes"] / sum(file["bytes"] for file in manifest["files"]) < 2
    assert tablebase.generate(variant, dry_run=True).classes == estimate["classes"]


@pytest.mark.slow
def test_a_solve_that_cannot_fit_is_refused_with_one_that_can(cli, library, monkeypatch):
    monkeypatch.setattr(machine, "free_disk", lambda *asked: 10**9)
    cli("generate", "connect4").refused("trillion classes", "TB", "1 GB are free", "6x4 --lean")
    cli("generate", "connect4-5x5").refused("connect4-5x5 --lean")
    cli("generate", "connect4-5x5", "--lean", "--memory", "100M").refused("memory", "--memory")
    cli("generate", "mnk-6x6-k1").refused("63 bits")
    cli("generate", "gomoku").refused("63 bits", "a smaller size", "prove gomoku")
    assert not library.exists()


@pytest.mark.parametrize(
    "flags", [["--threads", "0"], ["--threads", "x"], ["--memory", "lots"], ["--format", "xml"]]
)
def test_bad_options(cli, library, flags):
    cli("generate", "tictactoe", *flags).refused(flags[0])


def test_the_first_run_says_that_it_compiles_and_the_second_does_not(library, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "numba")}
    first = process("generate", "nim-2-3", "--lean", env=environment)
    assert "Compiling the rules of nim-2-3" in first.err
    compiled = {path.name for path in (tmp_path / "numba").rglob("*.nbi")}
    assert not [name for name in compiled if "._boards_" in name or name.startswith("counters")]
    second = process("generate", "nim-2-3", "--lean", "--force", env=environment)
    assert (second.out, second.err) == (first.out, "")

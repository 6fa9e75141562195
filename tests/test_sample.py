"""`verify --sample`."""

import pytest

from .helpers import PART, forge, listed_by_twins


@pytest.mark.parametrize("variant", listed_by_twins("VARIANTS"))
def test_a_sound_table_passes(cli, solved, variant):
    dataset = solved(variant)
    (result,) = cli("verify", dataset.path, "--sample", 60, "--format", "json").json()
    assert result["classes"] == min(60, result["sampled_from"])
    assert result["columns"] == result["tables"] == []


def test_it_says_what_a_sample_shows(cli, solved):
    said = " ".join(cli("verify", solved("tictactoe").path, "--sample", 300).out.split())
    assert "300 of the 765 rows" in said and "under 1 row in 100" in said
    assert "proves no value" in said


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        (lambda rows: rows[300].update(value="win", depth=8), "that the rules contradict"),
        (lambda rows: rows[0].update(depth=9), "`depth`"),
        (lambda rows: rows[300].update(weight=3), "`weight`"),
        (lambda rows: rows[300].update(slice="00"), "`slice`"),
        (lambda rows: rows.pop(300), "lacks the position"),
        (lambda rows: rows.insert(2, rows[1] | {"key": rows[1]["key"] + 1}), "no position"),
    ],
)
def test_a_sample_of_every_row_finds_a_fault(cli, copy_of, change, phrase):
    folder = copy_of("tictactoe")
    forge(folder, PART, change)
    cli("verify", folder, "--sample", 1000).refused(PART, phrase, code=1)


def test_it_reads_every_file(cli, library, shrunk):
    shrunk(16)
    assert cli("generate", "tictactoe", "--lean").code == 0
    assert cli("verify", "tictactoe", "--sample", 765).code == 0
    last = "positions/part-00011.parquet"
    forge(library / "tictactoe", last, lambda rows: rows[-1].update(weight=5))
    cli("verify", "tictactoe", "--sample", 765).refused(last, code=1)


def test_refusals(cli, copy_of):
    copy_of("tictactoe")
    cli("verify", "tictactoe", "--sample", 5, "--quick").refused("one of them")
    cli("verify", "tictactoe", "--sample", 0).refused("--sample")
    assert cli("prove", "tictactoe").code == 0
    cli("verify", "tictactoe-proof", "--sample", 5).refused("is a proof")

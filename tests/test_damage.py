"""A damaged dataset is named and never answers, and `verify` sees through valid checksums."""

import json
import os
import time

import pytest

import tablebase
from tablebase.store import files

from .helpers import PART, alter_manifest, forge

READERS = {
    PART: [("sql", "FROM positions"), ("ask", "summary"), ("probe",), ("verify", "--quick")],
    "plies.parquet": [("sql", "FROM plies"), ("ask", "game-lengths"), ("verify",)],
    "openings.parquet": [("sql", "SELECT * FROM query_table('open' || 'ings')"), ("verify",)],
    "manifest.json": [("sql", "FROM datasets"), ("info",), ("probe",), ("verify",)],
}


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flip(path):
    """Changes one bit, and neither the size nor the time of last writing."""
    stat, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 4] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def delete(path):
    path.unlink()


@pytest.mark.parametrize("spoil", [halve, flip, delete])
@pytest.mark.parametrize("name", READERS)
def test_the_error_names_the_file_and_no_value_is_printed(cli, copy_of, name, spoil):
    folder = copy_of("tictactoe")
    time.sleep(0.03)  # old enough for its checks to be remembered
    assert cli("verify", "tictactoe", "--quick").code == 0
    spoil(folder / name)
    for command, *arguments in READERS[name]:
        cli(command, "tictactoe", *arguments).refused(name, code=1)


def test_sizes_are_checked_even_of_files_that_are_not_read(cli, copy_of):
    halve(copy_of("tictactoe") / PART)
    cli("sql", "tictactoe", "FROM plies").refused(PART, code=1)


def test_an_open_dataset_notices_later_damage(copy_of):
    table = tablebase.open(copy_of("tictactoe"))
    assert table.probe().value == "draw"
    flip(table.path / PART)
    for read in (table.probe, table.positions, lambda: table.ask("summary")):
        with pytest.raises(tablebase.DamagedDatasetError, match=PART):
            read()


def test_a_check_is_remembered_but_not_by_verify(cli, copy_of, monkeypatch):
    copy_of("tictactoe")
    time.sleep(0.03)
    cli("probe", "tictactoe")
    monkeypatch.setattr(files, "sha256", lambda path: "changed")
    assert cli("probe", "tictactoe").code == 0
    assert cli("verify", "tictactoe", "--quick").code == 1


def test_a_glob_does_not_pass_over_a_damaged_dataset(cli, copy_of):
    copy_of("nim-3-4-5")
    delete(copy_of("tictactoe") / "manifest.json")
    cli("sql", "*", "FROM datasets").refused("manifest.json", code=1)
    for command in ("info", "verify"):
        outcome = cli(command, "*")
        assert (outcome.code, "nim-3-4-5" in outcome.out, "manifest" in outcome.err) == (
            1,
            True,
            True,
        )


def test_a_stray_file_among_the_positions_is_reported(cli, copy_of):
    folder = copy_of("tictactoe") / "positions"
    (folder / ".DS_Store").touch()
    assert cli("verify", "tictactoe", "--quick").code == 0
    for name in ("part-00000 copy.parquet", "._part-00000.parquet"):
        (folder / name).touch()
        cli("verify", "tictactoe").refused(name, code=1)


def edit_json(folder, change):
    content = json.loads((folder / "manifest.json").read_text())
    change(content)
    (folder / "manifest.json").write_text(json.dumps(content))


@pytest.mark.parametrize(
    "change",
    [
        lambda m: m["start"].update(value="win"),
        lambda m: m["files"][0].update(path="../elsewhere.parquet"),
        lambda m: m["files"].pop(0),
        lambda m: m.update(classes="765"),
        lambda m: m.pop("start"),
        lambda m: m.clear(),
    ],
)
def test_an_edited_manifest_is_damaged(cli, copy_of, change):
    edit_json(copy_of("tictactoe"), change)
    cli("info", "tictactoe").refused("manifest.json", code=1)


def test_a_newer_format_is_refused_by_name(cli, copy_of):
    edit_json(copy_of("tictactoe"), lambda manifest: manifest.update(format=3))
    cli("sql", "tictactoe", "FROM plies").refused("format 3", "Upgrade")


def test_another_key_encoding_is_not_probed(cli, copy_of):
    alter_manifest(copy_of("tictactoe"), key_encoding=7)
    cli("probe", "tictactoe").refused("key encoding 7")
    assert cli("sql", "tictactoe", "FROM plies").code == 0


def a_win_in_3(rows):
    return next(row for row in rows if (row["value"], row["depth"]) == ("win", 3))


@pytest.mark.parametrize("lean", [False, True])
@pytest.mark.parametrize(
    "wrong", [{"value": "loss"}, {"value": "draw", "depth": None}, {"depth": 5}, {"depth": None}]
)
def test_verify_catches_one_wrong_value_or_depth(cli, solved, library, lean, wrong):
    board = a_win_in_3(solved("tictactoe").positions().collect().to_dicts())["board"]
    folder = tablebase.generate("tictactoe", lean=lean).path
    forge(folder, PART, lambda rows: a_win_in_3(rows).update(wrong))
    assert cli("verify", "tictactoe", "--quick").code == 0
    cli("verify", "tictactoe").refused(PART, board, code=1)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("slice", "99"),
        ("score", 1),
        ("weight", 3),
        ("board", "XXX/XXX/XXX"),
        ("ply", 1),
        ("to_move", None),
        ("winner", "draw"),
        ("terminal", True),
        ("moves", 9),
        ("good_moves", 0),
        ("best_move", "z9"),
        ("paths", 1),
        ("probability", 0.5),
    ],
)
def test_verify_proves_every_other_column(cli, copy_of, column, value):
    forge(copy_of("tictactoe"), PART, lambda rows: a_win_in_3(rows).update({column: value}))
    cli("verify", "tictactoe").refused(PART, f"`{column}`", code=1)


@pytest.mark.parametrize(
    ("path", "change", "phrase"),
    [
        (PART, lambda rows: rows.pop(300), "lacks the reachable position"),
        (PART, lambda rows: rows.pop(), "lacks the reachable position"),
        (PART, lambda rows: rows.append(rows[-1] | {"key": rows[-1]["key"] + 1}), "no move leads"),
        (PART, lambda rows: rows.append(rows[-1] | {"key": 2**63 - 1}), "no board"),
        (PART, lambda rows: rows.append(rows[-1]), "out of order"),
        (PART, lambda rows: rows[0].update(depth=4), "`depth`"),
        (PART, lambda rows: rows[0].update(value="tie"), "`value`"),
        ("plies.parquet", lambda rows: rows[5].update(games=1441), "`games`"),
        ("openings.parquet", lambda rows: rows[0].update(value="win"), "`value`"),
    ],
)
def test_verify_catches_missing_extra_and_derived_rows(cli, copy_of, path, change, phrase):
    forge(copy_of("tictactoe"), path, change)
    cli("verify", "tictactoe").refused(path, phrase, code=1)


def test_verify_checks_the_manifests_claims(cli, copy_of):
    alter_manifest(copy_of("tictactoe"), games=1)
    cli("verify", "tictactoe").refused("manifest.json", "`games`", code=1)


def test_verify_says_which_columns_it_proves(cli, library):
    cli("generate", "tictactoe", "--lean")
    (result,) = cli("verify", "tictactoe", "--format", "json").json()
    assert result["columns"] == ["slice", "key", "value", "depth", "score", "weight"]
    assert "No row was checked" in cli("verify", "tictactoe", "--quick").out


def test_a_probe_does_not_follow_a_table_that_contradicts_itself(cli, copy_of):
    forge(copy_of("tictactoe"), PART, lambda rows: rows[0].update(value="win", depth=5))
    cli("probe", "tictactoe").refused(PART, "contradicts", code=1)

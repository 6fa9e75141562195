"""A stranger's dataset whose checksums match may hold anything. It gets an answer or an error."""

import io
import json
import os
import random
import shutil
from dataclasses import replace

import pytest

from tablebase.store.dataset import StoredDataset
from tablebase.store.manifest import _digest

from .helpers import PART, ROOT, alter_manifest, digests, forge

NUMBERS = (0, -1, 1, 2, 9, 30_000, -30_000)
TEXTS = ("", "win", "draw", "first", "b2", "search", "table", "../x", "'\x1b[2J", "XXX/OOO/...")
VALUES = (*NUMBERS, *TEXTS, None, True, 10**30, [], {}, {"tictactoe": "0"}, "achi", "weak", "final")
PROOF = "proof/part-00000.parquet"
SAMPLE = ROOT / "artifacts" / "samples" / "tictactoe"


def commands(folder, tmp_path, report):
    (tmp_path / "boards.txt").write_text("X../.../...\nXO./.../...\n")
    yield from ([name, folder] for name in ("info", "probe", "verify", "play"))
    yield ["probe", folder, "--moves", "b2 a3 c3"]
    yield ["ask", folder, "summary"]
    yield ["label", folder, tmp_path / "boards.txt"]
    yield ["odds", folder, "--first", "perfect"]
    yield ["export", folder, tmp_path / "out.csv", "--edges"]
    if report:
        yield ["report", folder, "--out", tmp_path / "out.html"]


def spoil_manifest(folder, chance):
    content = json.loads((folder / "manifest.json").read_text())
    del content["digest"]
    part = chance.choice([content, content, content["start"], chance.choice(content["files"])])
    name = chance.choice(sorted(part.keys() - {"files"}))
    alike = [value for value in VALUES if type(value) is type(part[name])]
    part[name] = chance.choice([*alike * 4, *VALUES])
    (folder / "manifest.json").write_text(json.dumps({**content, "digest": _digest(content)}))
    return name, part[name]


def spoil_rows(folder, chance):
    done = []

    def change(rows):
        for row in rows[: chance.choice([1, 4, len(rows)])]:
            if not done:
                name = chance.choice([n for n in row if type(row[n]) in (int, str) or n == "leaf"])
                wide = (2**62, -(2**62)) * (name in ("key", "weight"))
                done[:] = (
                    name,
                    chance.choice((*NUMBERS, *wide) if type(row[name]) is int else TEXTS),
                )
            row[done[0]] = done[1]

    forge(folder, PROOF if (folder / PROOF).exists() else PART, change)
    return done


@pytest.mark.parametrize("rounds", [4, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("spoil", [spoil_manifest, spoil_rows])
@pytest.mark.parametrize("name", ["tictactoe", "tictactoe-proof"])
def test_no_traceback_and_no_control_code(name, spoil, rounds, cli, copy_of, tmp_path, monkeypatch):
    sound, faults = copy_of("tictactoe").with_name(name), []
    assert name == "tictactoe" or cli("prove", "tictactoe").code == 0
    for seed in range(rounds):
        folder = shutil.copytree(sound, tmp_path / str(seed) / name)
        spoilt = spoil(folder, random.Random(seed))
        for command in commands(folder, tmp_path, report=seed % 6 == 5):
            monkeypatch.setattr("sys.stdin", io.StringIO("hint\nb2\na1\na3\n"))
            try:
                outcome = cli(*command)
                assert "\x1b" not in outcome.err + outcome.out * (command[0] != "export")
            except Exception as error:
                faults.append(f"{command[0]} with {spoilt}: {error!r:.100}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("name", ["manifest.json", "plies.parquet", PART, "positions"])
def test_a_link_cannot_lead_out_of_the_dataset(name, cli, copy_of, tmp_path):
    folder = copy_of("tictactoe")
    (folder / name).symlink_to((folder / name).rename(tmp_path / "private"))
    for command in ("info", "probe", "verify"):
        cli(command, folder).refused(name, "leads out", code=1)
    before = digests(tmp_path / "private") or (tmp_path / "private").read_bytes()
    assert cli("generate", "tictactoe", "--force", "--lean").code == 0
    assert (digests(tmp_path / "private") or (tmp_path / "private").read_bytes()) == before


def test_a_link_to_the_whole_dataset_is_followed(cli, copy_of, tmp_path):
    folder = copy_of("tictactoe")
    folder.symlink_to(folder.rename(tmp_path / "elsewhere"))
    assert cli("verify", "tictactoe").code == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
@pytest.mark.parametrize("name", ["manifest.json", "plies.parquet"])
def test_a_pipe_in_place_of_a_file_is_not_waited_on(name, cli, copy_of):
    folder = copy_of("tictactoe")
    (folder / name).unlink()
    os.mkfifo(folder / name)
    cli("verify", folder).refused(name, "not a file", code=1)


@pytest.mark.parametrize("path", ["../x.parquet", "/x.parquet", "positions/../../part-0.parquet"])
def test_a_manifest_cannot_name_another_file(path, cli, copy_of):
    folder = copy_of("tictactoe")
    files = StoredDataset.open(folder).manifest.files
    alter_manifest(folder, files=[*files, replace(files[1], path=path)])
    cli("sql", folder, "FROM plies").refused("no part of a dataset", code=1)
    alter_manifest(folder := shutil.copytree(SAMPLE, folder / "again"), files=[*files, files[1]])
    cli("sql", folder, "FROM plies").refused("twice", code=1)

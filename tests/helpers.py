import hashlib
import importlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from tablebase.game import registry
from tablebase.game.position import Position
from tablebase.store.manifest import Manifest

from .naive import MODULE_OF_PROPER_NAME, retrograde, scores, solver, twin

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
PART = "positions/part-00000.parquet"
COMMAND = [sys.executable, "-m", "tablebase"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def refused(self, *phrases, code=2):
        """Asserts one line of error with these phrases in it, and no result."""
        lines = [line for line in self.err.splitlines() if not line.startswith("Compiling")]
        assert (self.code, self.out, len(lines)) == (code, "", 1), self
        assert lines[0].startswith("error: ")
        for phrase in phrases:
            assert phrase in lines[0]


@cache
def expected(variant):
    game = twin(variant)
    if getattr(game, "scored", False):
        return scores.solve(game)
    return (retrograde if getattr(game, "cycles", False) else solver).solve(game)


def listed_by_twins(attribute):
    """The VARIANTS or LARGE of every registered game. A game with no twin is an error."""
    names = dict.fromkeys(MODULE_OF_PROPER_NAME.get(name, name) for name in registry.families())
    modules = [importlib.import_module(f"tests.naive.{name}") for name in names]
    return [variant for module in modules for variant in getattr(module, attribute, ())]


def process(*arguments, **options):
    """Runs a command as a process of its own."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, **options)
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


def digests(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(f.relative_to(folder)): hashlib.sha256(f.read_bytes()).hexdigest() for f in files}


def forge(folder, path, change):
    """Rewrites a file's rows with `change`, and the manifest to match, as a faulty solver might."""
    table = pq.read_table(folder / path)
    rows = table.to_pylist()
    change(rows)
    pq.write_table(pa.Table.from_pylist(rows, table.schema), folder / path, store_schema=False)
    data = (folder / path).read_bytes()
    manifest = Manifest.from_json((folder / "manifest.json").read_bytes())
    facts = {"rows": len(rows), "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    files = [replace(file, **facts) if file.path == path else file for file in manifest.files]
    classes = sum(file.rows for file in files if file.view == manifest.table)
    (folder / "manifest.json").write_text(replace(manifest, files=files, classes=classes).to_json())


def alter_manifest(folder, **changes):
    manifest = Manifest.from_json((folder / "manifest.json").read_bytes())
    (folder / "manifest.json").write_text(replace(manifest, **changes).to_json())


def stored(game, key):
    """A position in its key's own colours."""
    return Position(game, key, game.codec.turn_of(key))


def stored_moves(game, key):
    """Each move's name, and the key that it leads to."""
    return {move: child.key for move, child in stored(game, key).moves().items()}


def copy_project(target):
    """Without compiled code."""
    for folder in ("tablebase", "generators", "queries", "tests", "docs"):
        shutil.copytree(ROOT / folder, target / folder, ignore=shutil.ignore_patterns("*.nb?"))
    for file in ("pyproject.toml", "README.md", "CHANGELOG.md"):
        shutil.copy(ROOT / file, target)


def pytest_in(project, *arguments):
    """What pytest prints in a copy of the project."""
    command = [sys.executable, "-m", "pytest", "-n0", "-x", *arguments]
    environment = os.environ | {"PYTHONPATH": str(project)}
    return subprocess.run(
        command, cwd=project, env=environment, capture_output=True, text=True
    ).stdout

"""Moving a finished dataset from its work folder into the library."""

import os
import shutil
from pathlib import Path

from ..store import files
from ..store.folder import Folder
from ..store.manifest import CARD, MANIFEST, OPENINGS, PART, PLIES, File, Manifest


def entry(folder: Path, path: str, rows: int | None, first_key: int | None = None) -> File:
    file = folder / path
    return File(path, rows, file.stat().st_size, files.sha256(file), first_key)


def publish(staged: Path, folder: Path, manifest: Manifest) -> None:
    """Replace our own files and no others. While they are mixed, there is no manifest."""
    files.write_text(staged / MANIFEST, manifest.to_json())
    Folder.open(staged)
    (folder / manifest.table).mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST).unlink(missing_ok=True)
    old = [path for path in (folder / manifest.table).iterdir() if PART.fullmatch(path.name)]
    for path in (*old, folder / PLIES, folder / OPENINGS, folder / CARD):
        path.unlink(missing_ok=True)
    for file in manifest.files:
        try:
            # The staged file then stays, and a run that is stopped here need not write it again.
            os.link(staged / file.path, folder / file.path)
        except OSError:
            shutil.move(staged / file.path, folder / file.path)
    shutil.move(staged / MANIFEST, folder / MANIFEST)

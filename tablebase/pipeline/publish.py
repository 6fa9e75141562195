"""What a table and a proof share: a work folder, and the way from there into the library."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..rules import catalogue
from ..rules.game import Game
from ..store import files
from ..store.card import card
from ..store.folder import Folder
from ..store.manifest import CARD, MANIFEST, OPENINGS, PART, PLIES, File, Manifest, scores_of
from .lock import exclusive


def refuse_if_in_the_way(path: Path, table: str) -> None:
    """For a place with no manifest. Somebody's own README must not become a data card."""
    foreign = (path / CARD).exists() and not (path / table).exists()
    if foreign or (path.exists() and not path.is_dir()):
        raise InputError(f"{path} exists and is not a dataset. Move it, or give --dir.")


@contextmanager
def working_in(work: Path, name: str) -> Iterator[None]:
    """Holds a work folder, and explains a failure to write."""
    try:
        with exclusive(files.nameable(work), name):
            yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            advice = f"Make room and run the command again to resume, or delete {work}."
        else:
            advice = "Mend that, or give --dir another folder."
        place = error.filename or work.parent
        raise InputError(f"cannot write {place}: {error.strerror or error}. {advice}") from None


def described(game: Game) -> dict[str, Any]:
    """The fields of a manifest that follow from the rules alone."""
    return {
        "game": catalogue.family_of(game).name,
        "rules": game.rules,
        "rules_sha256": game.rules_sha256,
        "notation": game.notation,
        "cycles": game.cycles,
        "scores": scores_of(game),
        "key_encoding": game.key_version,
    }


def with_card(staged: Path, manifest: Manifest) -> Manifest:
    files.write_text(staged / CARD, card(manifest))
    return replace(manifest, files=[*manifest.files, entry(staged, CARD, None)])


def entry(folder: Path, path: str, rows: int | None, first_key: int | None = None) -> File:
    file = folder / path
    return File(path, rows, file.stat().st_size, files.sha256(file), first_key)


def publish(staged: Path, folder: Path, manifest: Manifest) -> None:
    """Replace our own files and no others. While they are mixed, there is no manifest."""
    files.write_text(staged / MANIFEST, manifest.to_json())
    Folder.open(staged)
    (folder / MANIFEST).unlink(missing_ok=True)
    if (folder / manifest.table).is_symlink():  # what it leads to is not ours to replace
        (folder / manifest.table).unlink()
    (folder / manifest.table).mkdir(parents=True, exist_ok=True)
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

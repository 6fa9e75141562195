"""What a table and a proof share: a work folder, and the way from there into the library."""

import errno
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from .. import progress
from ..errors import InputError, TablebaseError
from ..game import registry
from ..game.interface import Game
from ..solve.planes import size
from ..store import files
from ..store.card import card
from ..store.dataset import StoredDataset, read_manifest
from ..store.library import Library
from ..store.manifest import CARD, MANIFEST, OPENINGS, PART, PLIES, File, Manifest, scores_of
from ..store.swap import swapping
from .lock import exclusive


def refuse_if_in_the_way(path: Path, table: str) -> None:
    """For a folder with no manifest. Somebody's own README must not become a data card."""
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
        "game": registry.family_of(game).name,
        "rules": game.rules,
        "notation": game.notation.description,
        "cycles": game.index is not None,
        "scores": scores_of(game),
        "has_halves": game.has_halves,
        **game.fingerprint._asdict(),
    }


def needs_of(tables: Iterable[StoredDataset]) -> dict[str, str]:
    return {table.manifest.variant: table.manifest.results_sha256 or "" for table in tables}


def key_encoding(game: Game) -> int:
    """Of a table that is solved now."""
    return game.codec.ranked_version if size.suits(game) else game.fingerprint.key_encoding


def with_card(staged: Path, manifest: Manifest) -> Manifest:
    files.write_text(staged / CARD, card(manifest))
    return replace(manifest, files=[*manifest.files, entry(staged, CARD, None)])


def entry(folder: Path, path: str, rows: int | None, first_key: int | None = None) -> File:
    file = folder / path
    return File(path, rows, file.stat().st_size, files.sha256(file), first_key)


def copy_rows(folder: StoredDataset, staged: Path) -> Manifest:
    for file in folder.manifest.data_files:
        (staged / file.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder.path / file.path, staged / file.path)
    return replace(folder.manifest, files=list(folder.manifest.data_files))


def publish_searched(
    library: Library, name: str, write: Callable[[Path], Manifest]
) -> StoredDataset:
    """A proof or a book, whose files `write` puts in the folder that it is given."""
    staged = library.work_folder(name) / "dataset"
    shutil.rmtree(staged, ignore_errors=True)
    publish(staged, library.path / name, with_card(staged, write(staged)))
    shutil.rmtree(staged, ignore_errors=True)
    return library.open(name)


def publish(staged: Path, folder: Path, manifest: Manifest) -> None:
    """Replace our own files and no others. While old and new are mixed, there is no manifest."""
    files.write_text(staged / MANIFEST, manifest.to_json())
    StoredDataset.open(staged)
    earlier = _manifest_in(folder)
    rows = folder / manifest.table
    with swapping(folder) as show_life:
        if rows.is_symlink():  # what it leads to is not ours to replace
            rows.unlink()
        rows.mkdir(parents=True, exist_ok=True)
        _place_card(staged, folder, earlier)
        if not earlier or earlier.data_files != manifest.data_files:
            (folder / MANIFEST).unlink(missing_ok=True)
        for file in manifest.data_files:
            _place(staged / file.path, folder / file.path, folder)
            show_life()
        parts = [path for path in rows.iterdir() if PART.fullmatch(path.name)]
        due = {folder / file.path for file in manifest.data_files}
        for path in {*parts, folder / PLIES, folder / OPENINGS} - due:
            path.unlink(missing_ok=True)
        _place(staged / MANIFEST, folder / MANIFEST, folder)


def _manifest_in(folder: Path) -> Manifest | None:
    with suppress(TablebaseError, OSError):
        return read_manifest(folder)
    return None


def _place_card(staged: Path, folder: Path, earlier: Manifest | None) -> None:
    """Any card that its owner has edited stays, and the new one takes the next free name."""
    generated = {file.sha256 for file in earlier.files if file.path == CARD} if earlier else set()
    new = files.sha256(staged / CARD)
    old = folder / CARD

    def is_free(path: Path) -> bool:
        is_ours = path.is_file() and files.sha256(path) in {new, *generated}
        return is_ours or not os.path.lexists(path)

    if is_free(old):
        _place(staged / CARD, old, folder)
    elif new not in generated:
        names = chain(["README.new.md"], (f"README.new-{number}.md" for number in count(2)))
        name = next(name for name in names if is_free(folder / name))
        _place(staged / CARD, folder / name, folder)
        progress.say(f"note: kept your {old}. The new card is beside it, as {name}.")


def _place(source: Path, target: Path, folder: Path) -> None:
    """In one step, so that a reader never finds the file missing."""
    draft = folder / ".incoming"
    draft.unlink(missing_ok=True)
    try:
        # The staged file then stays, and a run that is stopped here need not write it again.
        os.link(source, draft)
    except OSError:
        shutil.move(source, draft)
    draft.replace(target)
    draft.unlink(missing_ok=True)  # it stays where both names were of one file

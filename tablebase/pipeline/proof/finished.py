"""The finished parts that a proof can use: other proofs of its game, and its own earlier runs'."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ... import progress, words
from ...errors import TablebaseError, UnfinishedError
from ...game.interface import Game
from ...store import files
from ...store.dataset import StoredDataset
from ...store.library import Library, natural_order
from ...store.manifest import PROOF
from ...store.proof_rows import Rows, row_bytes
from ..publish import needs_of


def in_library(
    library: Library, game: Game, tables: Sequence[StoredDataset], room: int
) -> dict[str, Rows]:
    """By digest: those that fit, are whole, and rest on no table that the search lacks."""
    found, names = {}, []
    homes = library.searched_homes
    paths = [path for home in homes for path in home.glob(f"{game.variant}-{PROOF}*")]
    for path in sorted(paths, key=natural_order):
        with suppress(TablebaseError, OSError):
            folder = library.folder(path)
            manifest = folder.manifest
            size = manifest.classes * row_bytes(game)
            is_ours = manifest.weak and manifest.game_variant == game.variant and folder.game()
            if is_ours and manifest.needs.items() <= needs_of(tables).items() and size <= room:
                found[manifest.files_of(PROOF)[0].sha256] = Rows.read(folder)
                names.append(manifest.variant)
                room -= size
    if found:
        progress.say(f"Reusing {words.some(names, 'and', 3)}.")
    return found


class Shelf:
    """Parts in a work folder. A file's name is a digest of its bytes and of what they rest on."""

    def __init__(self, folder: Path, game: Game, tables: Sequence[StoredDataset]) -> None:
        self._folder = folder.absolute()
        self._basis = repr((game.rules, game.fingerprint, needs_of(tables))).encode()

    def _name(self, data: bytes) -> str:
        return hashlib.sha256(self._basis + data).hexdigest()

    def read(self) -> dict[str, Rows]:
        contents = ((path.name, path.read_bytes()) for path in sorted(self._folder.glob("*")))
        return {name: Rows.from_bytes(data) for name, data in contents if name == self._name(data)}

    def rows(self, name: str) -> Rows:
        data = (self._folder / name).read_bytes()
        if name != self._name(data):
            raise UnfinishedError("a finished part was damaged on the disk")
        return Rows.from_bytes(data)

    def keep(self, rows: Rows) -> str:
        """Returns its name."""
        data = rows.to_bytes()
        self._folder.mkdir(exist_ok=True)
        with files.atomic(self._folder / self._name(data)) as file:
            file.write(data)
        return self._name(data)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

"""`verify`: the files against their checksums, then the rows against the rules."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..errors import DamagedDatasetError, InputError
from ..machine import Workers
from ..store import schema
from ..store.folder import Folder
from ..store.manifest import POSITIONS


@dataclass(frozen=True)
class Verified:
    variant: str
    files: int
    """How many matched their checksums."""
    classes: int
    """How many rows were checked against the rules."""
    columns: list[str]
    """Those of `positions` that this proves."""
    tables: list[str]
    """The other tables that this proves, whole."""


def verify(folder: Folder, *, quick: bool, threads: int | None) -> Verified:
    """Raises DamagedDatasetError, which names the file, at the first kind of fault."""
    manifest = folder.manifest
    folder.check(manifest.files, afresh=True, threads=threads)
    listed = {folder.path / file.path for file in manifest.files}
    for path in sorted((folder.path / POSITIONS).iterdir()):
        # Every reader skips hidden files, which file managers leave about.
        if path not in listed and not path.name.startswith("."):
            raise DamagedDatasetError(
                f"{path} is not in the manifest, and other programs would read it as rows. "
                "Move it out."
            )
    if quick:
        return Verified(manifest.variant, len(manifest.files), 0, [], [])

    from .audit import Audit  # numba is slow to import

    with tempfile.TemporaryDirectory(prefix="tablebase-") as work, Workers(threads) as workers:
        try:
            Audit(folder, Path(work), workers).run()
        except OSError as error:
            raise InputError(
                f"cannot keep work files in {Path(work).parent}: {error.strerror or error}. "
                "Set TMPDIR to a folder with room, or use --quick."
            ) from None
    columns = [column.name for column in schema.positions(manifest.lean)]
    tables = ["openings"] if manifest.lean else ["plies", "openings"]
    return Verified(manifest.variant, len(manifest.files), manifest.classes, columns, tables)

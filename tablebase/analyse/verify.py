"""`verify`: the files against their checksums, then the rows against the rules."""

from dataclasses import dataclass

from ..errors import DamagedDatasetError
from ..machine import Workers, work_folder
from ..pipeline.estimate import Planner
from ..store.folder import Folder
from ..store.library import Library, Target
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
    given: list[str]
    """The datasets whose results it takes on trust."""


def verify(folder: Folder, quick: bool, threads: int | None, memory: str | None = None) -> Verified:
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
        return Verified(manifest.variant, len(manifest.files), 0, [], [], [])

    from .audit import Audit  # numba is slow to import

    planner = Planner(Library(folder.path.parent), threads, memory)
    plan = planner.admit(Target(folder.game(), manifest.symmetric), manifest.lean, checking=True)
    with work_folder() as work, Workers(plan.threads, plan.room) as workers:
        Audit(folder, work, workers).run()
    return Verified(
        manifest.variant,
        len(manifest.files),
        manifest.classes,
        [column.name for column in manifest.columns],
        [view for view in ("plies", "openings") if manifest.files_of(view)],
        list(manifest.needs),
    )

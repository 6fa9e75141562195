"""Temporary folders. One that a killed run leaves is removed by the next run in that place."""

import gc
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError

_PREFIX, _LOCK = ".tablebase-temporary-", "lock"
_SECONDS_TO_LOCK = 60


@contextmanager
def folder_in(parent: Path) -> Iterator[Path]:
    """A private folder, which is locked for as long as it is in use."""
    from filelock import FileLock  # slow to import

    for other in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            _remove_if_abandoned(other)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        with FileLock(folder / _LOCK):
            yield folder
    finally:
        remove(folder)


def _remove_if_abandoned(folder: Path) -> None:
    from filelock import FileLock

    if folder.is_symlink():
        return
    unused = {path.name for path in folder.iterdir()} <= {_LOCK}
    if unused and time.time() < folder.stat().st_mtime + _SECONDS_TO_LOCK:
        return  # its run may be about to lock it
    with FileLock(folder / _LOCK, blocking=False):
        pass  # the system frees the lock of a run that has died
    remove(folder)


@contextmanager
def work_folder() -> Iterator[Path]:
    """In the system's place for temporary files."""
    parent = Path(tempfile.gettempdir())
    try:
        with folder_in(parent) as work:
            yield work
    except OSError as error:
        if not is_inside(error.filename, parent):
            raise
        raise InputError(
            f"cannot keep work files in {parent}: {error.strerror or error}. "
            "Set TMPDIR to a folder with room."
        ) from None


def is_inside(path: object, parent: Path) -> bool:
    """Whether a path is that of a folder from `folder_in(parent)`, or of a file in one."""
    return str(path).startswith(str(parent / _PREFIX))


def remove(folder: Path) -> None:
    """Windows deletes no file that is mapped, and arrays in a cycle of references keep theirs."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        gc.collect()
        shutil.rmtree(folder, ignore_errors=True)

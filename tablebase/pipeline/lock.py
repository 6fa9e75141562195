"""One run at a time in a dataset's work folder."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import words
from ..errors import InputError

_UNLINKS_OPEN_FILES = os.name == "posix"


@contextmanager
def exclusive(work: Path, name: str) -> Iterator[None]:
    """Hold the folder, and remove it if it is left empty. The system frees a dead run's lock."""
    from filelock import FileLock, Timeout

    work.mkdir(parents=True, exist_ok=True)
    holder = work / "holder"
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        who = "another run"
        with suppress(OSError):
            who += f" ({words.echo(holder.read_text(errors='replace'))})"
        raise InputError(f"{who} is generating {name}. Wait for it, or stop it.") from None
    try:
        with lock:
            since = time.strftime("%Y-%m-%d %H:%M")
            host = socket.gethostname()[:24]
            try:
                holder.write_text(f"process {os.getpid()} on {host}, since {since}")
                yield
            finally:
                holder.unlink(missing_ok=True)
                # Once it is released, another run may lock the file that we are about to delete.
                if _UNLINKS_OPEN_FILES:
                    _remove_if_unused(work)
    finally:
        if not _UNLINKS_OPEN_FILES:
            _remove_if_unused(work)


def _remove_if_unused(work: Path) -> None:
    with suppress(OSError):
        if {path.name for path in work.iterdir()} <= {"lock"}:
            (work / "lock").unlink(missing_ok=True)
            work.rmdir()

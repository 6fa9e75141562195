"""One run at a time in a dataset's work folder."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import words
from ..errors import InputError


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
    with lock:
        since = time.strftime("%Y-%m-%d %H:%M")
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()[:24]}, since {since}")
        yield
        holder.unlink()
        if [path.name for path in work.iterdir()] == ["lock"]:
            with suppress(OSError):
                (work / "lock").unlink()
                work.rmdir()

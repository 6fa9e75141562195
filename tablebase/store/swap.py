"""The moment in which a solve moves its files into the library. Readers wait for it to pass."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .manifest import MANIFEST

_SIGN = "swapping"
_STALE_SECONDS, _PAUSE_SECONDS = 3.0, 0.01


def work_folder_of(dataset: Path) -> Path:
    """Where a solve keeps its files until the dataset is whole."""
    return dataset.parent / f".{dataset.name}.partial"


@contextmanager
def swapping(dataset: Path) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each file, which shows that the solve is alive."""
    sign = work_folder_of(dataset) / _SIGN
    sign.touch()
    try:
        yield sign.touch
    finally:
        sign.unlink(missing_ok=True)


def wait_for_swap(dataset: Path) -> None:
    """This takes no lock, since a reader may not be able to write to the library."""
    sign = work_folder_of(dataset.resolve()) / _SIGN
    with suppress(OSError):
        while abs(time.time() - sign.stat().st_mtime) < _STALE_SECONDS:
            time.sleep(_PAUSE_SECONDS)


def has_manifest(dataset: Path) -> bool:
    if not os.path.lexists(dataset / MANIFEST):
        wait_for_swap(dataset)
    return os.path.lexists(dataset / MANIFEST)

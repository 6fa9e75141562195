"""Copies on disk of a pass's words, so that a crash costs minutes."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...machine import Workers
from .column import Checksum, Column
from .journal import sealed, unsealed

INTERVAL = 120.0
_WORK_PER_SAVE = 20


class Snapshot:
    """Two files take turns, so that one is whole while the other is written.

    A marker names the whole one, with its checksums and the state of the pass.
    """

    def __init__(self, path: Path) -> None:
        self._marker = path.with_suffix(".marker")
        self._files = [Column(path.with_suffix(f".{slot}"), np.int32) for slot in range(2)]
        self._slot = 0
        self._due = time.monotonic() + INTERVAL

    def restore(self, workers: Workers) -> tuple[Column, list[int]] | None:
        """The words and the state, if there is a sound copy."""
        with suppress(FileNotFoundError):
            if marker := unsealed(self._marker.read_bytes()):
                slot, sums, state = marker
                file = self._files[slot]
                if all(Checksum(str(file.path), *own).holds(workers) for own in sums):
                    self._slot = 1 - slot
                    return file, state
        return None

    def offer(self, save: Callable[[Column], Iterable[Checksum]], state: Sequence[int]) -> None:
        """If it is time, have `save` write every word into a file."""
        if (began := time.monotonic()) < self._due:
            return
        sums = [checksum[1:] for checksum in save(self._files[self._slot])]
        draft = self._marker.with_suffix(f".{secrets.token_hex(8)}.tmp")
        draft.write_bytes(sealed([self._slot, sums, state]))
        draft.replace(self._marker)
        self._slot = 1 - self._slot
        ended = time.monotonic()
        self._due = ended + (INTERVAL and max(INTERVAL, _WORK_PER_SAVE * (ended - began)))

    def discard(self) -> None:
        for path in (self._marker, *(file.path for file in self._files)):
            path.unlink(missing_ok=True)

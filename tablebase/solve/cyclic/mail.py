"""Results on their way from one block of a pass to another, in files."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...array_types import Integers
from ..work.column import Column
from .words import SHARE_BITS


class Bundle(NamedTuple):
    """Letters for one block, all of one level."""

    path: Path
    rows: range
    level: int

    def read(self) -> Integers:
        return Column(self.path, np.int64).read(self.rows)


class Outbox:
    """One block's letters of one round. Threads may add to it at once."""

    def __init__(self, path: Path, level: int, blocks: Sequence[range], most: int) -> None:
        """`blocks` are offsets in the pass. Letters are written when `most` are waiting."""
        self._file = Column(path, np.int64)
        self._level = level
        self._firsts = np.array([block.start for block in blocks]) << SHARE_BITS
        self._most = most
        self._lock = threading.Lock()
        self._waiting: list[Integers] = []
        self._written = self.added = 0
        self._bundles = defaultdict[int, list[Bundle]](list)

    def add(self, letters: Integers) -> None:
        with self._lock:
            self._waiting.append(letters)
            self.added += len(letters)
        self._write(self._most)

    def close(self) -> dict[int, list[Bundle]]:
        """By the number of the block that they are for."""
        self._write(1)
        return dict(self._bundles)

    def _write(self, least: int) -> None:
        with self._lock:
            if self.added - self._written < least:
                return
            waiting, self._waiting = self._waiting, []
            first, self._written = self._written, self.added
        letters = np.concatenate(waiting)
        del waiting
        letters.sort()
        self._file.write(first, letters)
        cuts = [*(first + letters.searchsorted(self._firsts)).tolist(), first + len(letters)]
        with self._lock:
            for number, (start, stop) in enumerate(pairwise(cuts)):
                if stop > start:
                    bundle = Bundle(self._file.path, range(start, stop), self._level)
                    self._bundles[number].append(bundle)

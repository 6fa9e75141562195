"""The datasets on offer. A request names one from this list, and never a path."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from .. import words
from ..errors import InputError, TablebaseError
from ..play.prober import Prober
from ..store.card import verdict
from ..store.dataset import StoredDataset
from ..store.library import Library, comparable
from ..store.manifest import MANIFEST

EVERY_TABLE = "*"

_KEPT = 4  # probers, each with the row groups that it read last


class ServedDatasets:
    def __init__(self, library: Library, only: Sequence[Path] | None = None) -> None:
        self._library, self._only = library, only
        self._kept = lru_cache(_KEPT)(self._open)
        self._opening = threading.Lock()

    def paths(self) -> dict[str, Path]:
        """Read anew each time: datasets may come and go."""
        found = self._only or self._library.paths()
        names = words.distinct([path.absolute().resolve().name for path in found])
        return dict(zip(names, found, strict=True))

    def path(self, name: str) -> Path:
        paths = self.paths()
        if name not in paths:
            offers = words.did_you_mean(words.nearest(name[:200], paths))
            raise InputError(f"no dataset here is called '{words.echo(name)}'.{offers}")
        return paths[name]

    def comparable(self, name: str) -> list[Path]:
        """One dataset, or each game's one table."""
        if name != EVERY_TABLE:
            return [self._library.folder(self.path(name)).path]  # which refuses edited rules
        tables: dict[str, Path] = {}
        for path in comparable(self.paths().values()):
            manifest = self._library.folder(path).manifest  # damage must not just be left out
            tables.setdefault(manifest.variant, path)
        if not tables:
            raise InputError("there are no tables here, only proofs. Choose one of those.")
        return list(tables.values())

    def listing(self) -> list[dict[str, Any]]:
        return [{"name": name, **self._describe(path)} for name, path in self.paths().items()]

    def _describe(self, path: Path) -> dict[str, Any]:
        try:
            manifest = StoredDataset.open(path).manifest
        except TablebaseError as error:
            return {"error": str(error)}
        about = {name: getattr(manifest, name) for name in ("rules", "notation", "lean")}
        return {**manifest.summary(), "verdict": verdict(manifest), **about}

    @contextmanager
    def prober(self, name: str) -> Iterator[Prober]:
        path = self.path(name)
        try:
            stat = (path / MANIFEST).stat()
            state = stat.st_ino, stat.st_mtime_ns
        except OSError:
            state = None  # opening it says what is wrong
        with self._opening:
            prober, lock = self._kept(path, state)
        with lock:
            yield prober

    def _open(self, path: Path, state: object) -> tuple[Prober, threading.Lock]:
        return Prober(self._library.folder(path)), threading.Lock()

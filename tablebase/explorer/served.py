"""The datasets on offer. A request names one from this list, and never a path."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from .. import words
from ..errors import InputError
from ..game import registry
from ..game.interface import Game
from ..game.protocols import LookUp
from ..play.family_tables import FamilyTables
from ..play.lines import table_for
from ..play.prober import Prober
from ..store.dataset import StoredDataset
from ..store.library import Library, comparable
from ..store.manifest import MANIFEST
from . import about
from .worker import Query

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

    def holder(self, name: str, board: str | None) -> str:
        """Where boards say which table they are in, the family or any of its tables means that."""
        paths = self.paths()
        if name in paths:
            if board and (family := registry.any_table(name.partition("-")[0])):
                with suppress(InputError):  # the dataset itself says what is wrong
                    table = table_for(family, board)
                    return table if table in paths and not name.startswith(f"{table}-") else name
            return name
        if not (family := registry.any_table(name)):
            return name
        if not board:
            return next((own for own in paths if own.startswith(f"{family.variant}-")), name)
        if (table := table_for(family, board)) not in paths:
            raise self.lack(table)
        return table

    def lack(self, table: str) -> InputError:
        if self._only:
            return InputError(f"{table} is not served. Leave out DATASET to serve the library.")
        command = self._library.generate_command(table)
        return InputError(f"{table} is not in the library. Make it with `{command}`.")

    def look_up(self, family: Game) -> LookUp:
        """For one request, in the tables on offer and those that they lead into."""

        def open_table(name: str) -> StoredDataset:
            if path := self.paths().get(name):
                return self._library.folder(path)
            for folder in map(self._library.folder, self._only or ()):
                if name in folder.manifest.needs:
                    return folder.needed(name)
            raise self.lack(name)

        return FamilyTables(family, open_table).look_up

    def folder(self, name: str) -> StoredDataset:
        return self._library.folder(self.path(name))

    def query(self, name: str, sql: str, is_csv: bool, parameters: Mapping[str, str]) -> Query:
        """Of one dataset, or of each game's one table."""
        chosen = self._comparable() if name == EVERY_TABLE else [self.folder(name).path]
        others = [own for own, path in self.paths().items() if path not in chosen]
        source = self._library.rulebook.own
        return Query(
            paths=list(map(str, chosen)),
            sql=sql,
            is_csv=is_csv,
            parameters=parameters,
            passed_over=others if name == EVERY_TABLE else (),
            library=str(self._library.path),
            rules=str(source.path) if source else None,
        )

    def _comparable(self) -> list[Path]:
        tables: dict[str, Path] = {}
        for path in comparable(self.paths().values()):
            manifest = self._library.folder(path).manifest  # damage must not just be left out
            tables.setdefault(manifest.variant, path)
        if not tables:
            raise InputError("there are no tables here, only proofs. Choose one of those.")
        return list(tables.values())

    def listing(self) -> list[dict[str, Any]]:
        return [{"name": name, **about.described(path)} for name, path in self.paths().items()]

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

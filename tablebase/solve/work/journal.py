"""The record of an unfinished solve, from which the next run resumes."""

import json
import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ... import temporary
from ...errors import InputError
from ...machine import Workers
from .column import Checksum, Column

_NAME = "journal.txt"

Finished = Column | tuple[Column, range] | Checksum
"""A step's own rows of a column, other rows of one, or bytes whose checksum is known."""


def sealed(entry: Any) -> bytes:
    """A checksum, and JSON."""
    text = json.dumps(entry).encode()
    return b"%d %b" % (zlib.crc32(text), text)


def unsealed(line: bytes) -> Any:
    """None if the line is damaged."""
    total, _, text = line.partition(b" ")
    return json.loads(text) if text and total == b"%d" % zlib.crc32(text) else None


class Entry(NamedTuple):
    rows: range
    note: Any


class Journal:
    """This one keeps nothing, for work that is not to be resumed."""

    def kept(self, step: str) -> list[Entry]:
        """What earlier runs finished of a step, and is still sound; in the order of the rows."""
        return []

    def keep(self, step: str, rows: range, files: Sequence[Finished], note: Any = None) -> None:
        """Record that some rows are finished, and what a resumed run must check to reuse them."""


class FileJournal(Journal):
    """One sealed line per finished piece of work."""

    def __init__(
        self, folder: Path, recipe: dict[str, Any], restart: bool, workers: Workers
    ) -> None:
        """`recipe` holds everything that the work so far depends on."""
        self._folder, self._workers = folder, workers
        self._steps: dict[str, list[Any]] = defaultdict(list)
        with suppress(FileNotFoundError):
            for line in (folder / _NAME).read_bytes().splitlines():
                if found := unsealed(line):
                    step, entry = found
                    self._steps[step].append(entry)
        earlier = self._steps.pop("recipe", [None])[0]
        if isinstance(earlier, dict) and earlier != recipe and not restart:
            differing = ", ".join(name for name in recipe if earlier.get(name) != recipe[name])
            raise InputError(
                f"the unfinished solve in {folder.parent} was begun under other settings "
                f"({differing or 'unknown ones'}), so it cannot resume. Add --force to start again."
            )
        if earlier != recipe:
            self._steps.clear()
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            self._append("recipe", recipe)
        for draft in folder.rglob("*.tmp"):
            draft.unlink(missing_ok=True)
        self.resuming = bool(self._steps)

    def kept(self, step: str) -> list[Entry]:
        entries = {}
        for start, stop, checksums, note in reversed(self._steps.pop(step, [])):
            found = (Checksum(str(self._folder / path), *rest) for path, *rest in checksums)
            if (start, stop) not in entries and all(
                checksum.holds(self._workers) for checksum in found
            ):
                entries[start, stop] = Entry(range(start, stop), note)
        return [entries[ends] for ends in sorted(entries)]

    def keep(self, step: str, rows: range, files: Sequence[Finished], note: Any = None) -> None:
        parts = [(file, rows) if isinstance(file, Column) else file for file in files]
        checksums = [
            p if isinstance(p, Checksum) else p[0].checksum(p[1], self._workers) for p in parts
        ]
        listed = [[str(Path(path).relative_to(self._folder)), *rest] for path, *rest in checksums]
        self._append(step, [rows.start, rows.stop, listed, note])

    def close(self) -> None:
        """The solve is over: delete its work."""
        (self._folder / _NAME).unlink()
        temporary.remove(self._folder)

    def _append(self, step: str, entry: Any) -> None:
        with (self._folder / _NAME).open("ab") as file:
            file.write(b"\n" + sealed([step, entry]))


def gaps(rows: range, done: Iterable[range]) -> list[range]:
    """What is left of `rows`."""
    found, at = [], rows.start
    for part in sorted(done, key=lambda part: part.start):
        found.append(range(at, min(part.start, rows.stop)))
        at = max(at, part.stop)
    return list(filter(None, [*found, range(at, rows.stop)]))


def unbroken(entries: Sequence[Entry]) -> list[Entry]:
    """Those that follow one another from row 0."""
    chain: list[Entry] = []
    for entry in entries:
        if entry.rows.start == (chain[-1].rows.stop if chain else 0):
            chain.append(entry)
    return chain

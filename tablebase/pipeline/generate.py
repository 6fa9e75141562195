"""`generate`: reuse a finished dataset, or build one aside and move it into the library."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import progress, words
from ..errors import InputError, TablebaseError
from ..machine import Workers
from ..store import files
from ..store.folder import Folder
from ..store.library import Library, Target
from ..store.manifest import CARD, FORMAT, MANIFEST, OPENINGS, PART, PLIES, POSITIONS, Manifest
from .estimate import Planner
from .journal import Journal


class Generator:
    """Generates datasets in one library, all with the same options."""

    def __init__(
        self,
        library: Library,
        *,
        lean: bool,
        threads: int | None,
        memory: str | int | None,
        force: bool,
    ) -> None:
        self._library, self._lean, self._threads, self._force = library, lean, threads, force
        self.planner = Planner(library, threads, memory)

    def missing(self, target: Target) -> list[Target]:
        """The tables that this one needs and the library lacks, in the order of solving."""
        path = self._library.path
        return [other for other in target.needs() if not (path / other.name / MANIFEST).exists()]

    def check(self, target: Target) -> None:
        """Raise now whatever would stop `generate` at its start."""
        for wanted in ([] if self._finished(target) else [target]) + self.missing(target):
            self.planner.admit(wanted, self._lean)

    def generate(self, target: Target) -> Folder:
        if missing := self.missing(target):
            self.check(target)
        for other in missing:
            progress.say(f"Solving {other.name}, which {target.name} leads into.")
            self._finished(other)  # refuses a folder that is in the way
            self._solve(other)
        if folder := self._finished(target):
            progress.say(f"{target.name} is already finished; --force solves it again.")
            return folder
        return self._solve(target)

    def _solve(self, target: Target) -> Folder:
        others = list(map(self._library.open_target, target.needs()))
        estimate = self.planner.admit(target, self._lean)
        if estimate.seconds > 60:
            progress.say(
                f"Solving {target.name}: about {words.roughly(estimate.classes)} classes, "
                f"{words.size(estimate.disk_bytes)} of disk and {words.duration(estimate.seconds)}."
            )
        work = self._library.work_folder(target.name)
        try:
            with _exclusive(work, target.name):
                self._build(target, others, work / "solve")
        except MemoryError:
            raise InputError(
                f"memory ran out while solving {target.name}. Free some or use fewer --threads, "
                "then run the command again to resume."
            ) from None
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                advice = f"Make room and run the command again to resume, or delete {work}."
            else:
                advice = "Mend that, or give --dir another folder."
            place = error.filename or self._library.path
            raise InputError(f"cannot write {place}: {error.strerror or error}. {advice}") from None
        return self._library.open_target(target)

    def _finished(self, target: Target) -> Folder | None:
        path = self._library.path / target.name
        if not (path / MANIFEST).exists():
            in_the_way = (path / CARD).exists() and not (path / POSITIONS).exists()
            if in_the_way or (path.exists() and not path.is_dir()):
                raise InputError(f"{path} exists and is not a dataset. Move it, or give --dir.")
            return None
        if self._force:
            return None
        folder = self._library.open_target(target)
        if target.game.rules_sha256:
            folder.game()  # refuses changed rules
        if folder.manifest.lean and not self._lean:
            return None
        folder.check([file for file in folder.manifest.files if file.view], threads=self._threads)
        return folder

    def _smaller(self, target: Target) -> list[Folder]:
        """The largest sound table in the library that is part of this one, if there is any."""
        for name in target.game.smaller():
            with suppress(TablebaseError):
                folder = self._library.open_target(Target.named(name, target.symmetric))
                folder.game()
                folder.check(folder.manifest.files_of(POSITIONS), threads=self._threads)
                progress.say(f"Reusing {folder.manifest.variant}.")
                return [folder]
        return []

    def _build(self, target: Target, others: list[Folder], work: Path) -> None:
        from .build import Build  # numba is slow to import, and a finished dataset needs none

        game = target.game
        for other in others:
            other.game()  # refuses another key encoding
        recipe = {
            "format": FORMAT,
            "variant": target.name,
            "rules": game.rules,
            "key_encoding": game.key_version,
            "needs": [other.manifest.results_sha256 for other in others],
        }
        journal = Journal(work, recipe, restart=self._force)
        if journal.resuming:
            progress.say(f"Resuming {target.name}.")
        with Workers(self._threads) as workers:
            build = Build(target, self._lean, work, journal, workers)
            manifest = build.run(others, [] if self._force else self._smaller(target))
        _publish(build.staged, self._library.path / target.name, manifest)


@contextmanager
def _exclusive(work: Path, name: str) -> Iterator[None]:
    """Hold the work folder, and delete it on success. A dead run's lock does not block."""
    from filelock import FileLock, Timeout

    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is generating {name}. Wait for it, or stop it.") from None
    with lock:
        yield
        shutil.rmtree(work / "solve")
    with suppress(OSError):
        (work / "lock").unlink(missing_ok=True)
        work.rmdir()


def _publish(staged: Path, folder: Path, manifest: Manifest) -> None:
    """Replace our own files and no others. While they are mixed, there is no manifest."""
    (folder / POSITIONS).mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST).unlink(missing_ok=True)
    old = [path for path in (folder / POSITIONS).iterdir() if PART.fullmatch(path.name)]
    for path in (*old, folder / PLIES, folder / OPENINGS):
        path.unlink(missing_ok=True)
    for file in manifest.files:
        shutil.move(staged / file.path, folder / file.path)
    files.write_text(folder / MANIFEST, manifest.to_json())

"""A file that a command is asked to write. It replaces nothing that the user did not give up."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .. import temporary
from ..errors import InputError
from ..store import files
from ..store.manifest import MANIFEST, POSITIONS, PROOF
from .tables import BY_SUFFIX, Format


@dataclass(frozen=True)
class Output:
    path: Path
    force: bool
    """Whether it may replace a file."""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def check(self, inputs: Iterable[Path | None] = ()) -> None:
        """Raises InputError if it must not be written. Among the inputs, `-` is standard input."""
        path = self.path
        if (path.exists() and not path.is_file()) or not path.parent.is_dir():
            problem = "it is not a file" if path.exists() else f"there is no folder {path.parent}"
            raise InputError(
                f"cannot write {path}: {problem}. Name a file in a folder that exists."
            )
        if _is_in_a_dataset(path):
            raise InputError(f"{path} lies inside a dataset. Name a file elsewhere.")
        if not path.exists():
            return
        if any(_is_same_file(path, source) for source in inputs if source):
            raise InputError(f"{path} is the input. Give the output another name.")
        # Root may write anything, so the file's own bits count too.
        if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            raise InputError(f"{path} is read-only. Give another name, or make it writable.")
        if not self.force:
            raise InputError(f"{path} exists. Give another name, or add --force to replace it.")

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A name in a private folder. The file takes its real name once it is whole."""
        target = self.path.resolve()
        try:
            with temporary.folder_in(target.parent) as folder:
                yield (draft := folder / "draft")
                files.sync(draft)
                self.check()  # a file may have appeared meanwhile
                if target.exists():
                    _inherit_rights(target, draft)
                draft.replace(target)
        except OSError as error:
            if error.filename is None or temporary.is_inside(error.filename, target.parent):
                error.filename = str(self.path)
            raise


def rows_output(out: Path, force: bool, style: Format | None) -> Output:
    if style is None and out.suffix.lower() not in (*BY_SUFFIX, ".parquet"):
        raise InputError(f"end {out} in .csv, .tsv, .json or .parquet, or give --format.")
    if style and out.suffix.lower() == ".parquet":
        raise InputError(f"{out} would be Parquet, not {style}. Leave out --format.")
    return Output(out, force)


def _is_in_a_dataset(path: Path) -> bool:
    parent = path.resolve().parent
    home = parent.parent if parent.name in (POSITIONS, PROOF) else parent
    return (home / MANIFEST).exists() and any((home / name).is_dir() for name in (POSITIONS, PROOF))


def _is_same_file(path: Path, source: Path) -> bool:
    with suppress(OSError, ValueError):
        return os.path.samestat(path.stat(), os.fstat(0) if source == Path("-") else source.stat())
    return False


def _inherit_rights(old: Path, new: Path) -> None:
    """A private file stays private."""
    before = old.stat()
    shutil.copystat(old, new)  # access lists too
    new.touch()
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, -1, before.st_gid)
            os.chown(new, before.st_uid, -1)
        if new.stat().st_gid != before.st_gid:
            new.chmod(before.st_mode & ~stat.S_IRWXG)

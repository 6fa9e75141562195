"""Files that appear whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .. import words
from ..errors import InputError


def nameable(path: Path) -> Path:
    """DuckDB and Arrow take paths as UTF-8."""
    try:
        str(path.absolute()).encode()
    except UnicodeError:
        shown = words.echo(str(path.absolute()))
        raise InputError(
            f"the path {shown} is not UTF-8. Rename it, or set PYTHONUTF8=1."
        ) from None
    return path


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A temporary name, which becomes `path` if all goes well."""
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        if error.filename in (None, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """The file takes its name once the bytes are on disk."""
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    with atomic(path) as file:
        file.write(text.encode())


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

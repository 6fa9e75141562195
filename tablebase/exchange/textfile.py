"""Text files as people save them, with any delimiter and line ends."""

import csv
import io
import re
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self, TextIO

import webencodings

from .. import limits, words
from ..errors import InputError
from . import formats

Row = list[str]

_LINES_READ_AGAIN = 1_000_000


class Dialect(NamedTuple):
    delimiter: str
    padded: bool = False
    """Spaces after a delimiter are no part of the cell."""


WHOLE_LINES = Dialect("\0")
DIALECTS = (
    *(Dialect(mark, padded) for mark in "\t;," for padded in (False, True)),
    WHOLE_LINES,
    Dialect("|", True),
    Dialect(" ", True),
)
"""The likeliest first. A board may hold a bar or a space, so these come after whole lines."""


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """A file that can be read more than once; `-` is standard input."""
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if path == Path("-") else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}. Check the name.") from None
        if not file.seekable():
            pipe = file
            file = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        yield file


class Text:
    def __init__(self, file: BinaryIO, name: str, encoding: str | None = None) -> None:
        """A byte order mark overrules the encoding, which by default is UTF-8."""
        self._file, self._name = file, name
        self.characters = 0
        """How many the latest `rows` has read."""
        if not webencodings.lookup(label := encoding or "utf-8"):
            raise InputError(
                f"--encoding takes a name such as windows-1252, not '{words.echo(label)}'."
            )
        file.seek(0)
        formats.refuse_binary(name, file.read(4))
        file.seek(0)
        self._codec = self._checked(label)

    def _checked(self, label: str) -> str:
        """The codec that reads the whole file. No other is tried: a guess would garble names."""
        line = 1
        chunks = iter(partial(self._file.read, 1 << 20), b"")
        try:
            parts, found = webencodings.iter_decode(chunks, label, errors="strict")
            for part in parts:
                if "\0" in part:
                    raise InputError(f"{self._name} is not text. Save it as UTF-8.")
                line += part.count("\n")
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            raise InputError(
                f"line {line} of {self._name} is not {label.upper()}: it has the byte "
                f"{error.object[error.start]:#04x}. Save the file as UTF-8, or name its encoding, "
                "as in --encoding windows-1252."
            ) from None
        return str(found.codec_info.name)

    @contextmanager
    def _stream(self) -> Iterator[io.TextIOWrapper]:
        self._file.seek(0)
        text = io.TextIOWrapper(self._file, self._codec, newline="")
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        finally:
            if not text.closed:
                text.detach()

    def head(self) -> str:
        """Enough to tell what kind of file it is."""
        with self._stream() as text:
            return text.read(1 << 14)

    def pieces(self, size: int) -> Generator[str, None, None]:
        with self._stream() as text:
            for piece in iter(partial(text.read, size), ""):
                yield piece.removesuffix("\x1a")

    def lines(self) -> Iterator[str]:
        """One that is over the limit of a row comes in pieces, of which the first shows that."""
        with self._stream() as text:
            for line in iter(partial(text.readline, limits.ROW_CHARACTERS + 1), ""):
                yield line.removesuffix("\x1a")

    def whole(self) -> Self:
        """For a caller that will hold all of it."""
        if self._file.seek(0, io.SEEK_END) > limits.WHOLE_FILE_BYTES:
            size = words.size(limits.WHOLE_FILE_BYTES)
            raise InputError(f"{self._name} is over the limit of {size}. Give a smaller file.")
        return self

    def read(self) -> str:
        with self.whole()._stream() as text:
            return re.sub(r"\r\n?", "\n", text.read()).removesuffix("\x1a")

    def rows(self, dialect: Dialect) -> Iterator[Row]:
        """Blank ones too. Read one such iterator at a time."""
        csv.field_size_limit(limits.ROW_CHARACTERS)
        again: deque[str] = deque()
        taken: list[str] = []
        self.characters = repeated = 0

        def lines(text: TextIO) -> Iterator[str]:
            length = 0
            while line := again.popleft() if again else text.readline(limits.ROW_CHARACTERS + 1):
                length = length + len(line) if taken else len(line)
                self.characters += len(line)
                taken.append(line)
                if length > limits.ROW_CHARACTERS:
                    raise csv.Error
                yield line.removesuffix("\x1a")

        with self._stream() as text:
            while True:
                reader = csv.reader(
                    lines(text),
                    delimiter=dialect.delimiter,
                    skipinitialspace=dialect.padded,
                    strict=True,
                )
                try:
                    for row in reader:
                        taken.clear()
                        yield row
                    return
                except csv.Error:
                    # A stray quote is plain text, and must not swallow the lines after it.
                    again.extendleft(reversed(taken[1:]))
                    self.characters -= sum(map(len, taken[1:]))
                    repeated += len(taken) - 1
                    self._refuse_excess(taken[0], repeated)
                    row = taken[0].rstrip("\r\n").split(dialect.delimiter)
                    taken.clear()
                    yield [re.sub(r'^"([^"]*)"\s*$', r"\1", cell) for cell in row]

    def _refuse_excess(self, line: str, repeated: int) -> None:
        if len(line) > limits.ROW_CHARACTERS:
            raise InputError(
                f"{self._name} has a line of over {limits.ROW_CHARACTERS:,} characters. "
                "Put each row on a line of its own."
            )
        if repeated > _LINES_READ_AGAIN + self.characters:
            raise InputError(f"{self._name} has many quotes that never close. Remove them.")


def is_blank(row: Row) -> bool:
    return not any(map(str.strip, row))


def read(path: Path, encoding: str | None) -> str:
    with opened(path) as file:
        return Text(file, str(path), encoding).read()

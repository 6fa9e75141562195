"""Text files as people save them: UTF-8, UTF-16 or Windows-1252, with any line ends."""

import codecs
import csv
import io
import re
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self, TextIO

from .. import limits, words
from ..errors import InputError

Row = list[str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_KINDS = {
    b"PK\3\4": "is a workbook or an archive. Save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "is a workbook. Save the sheet as CSV",
    b"\x1f\x8b": "is compressed. Unpack it first",
}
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
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        yield file


class Text:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name
        self.letters = 0
        """How many the latest `rows` has read."""
        file.seek(0)
        head = file.read(4)
        encodings = [encoding for mark, encoding in _MARKS if head.startswith(mark)]
        if b"\0" in head[:2]:  # UTF-16 with no mark
            encodings.append("utf-16-le" if head[0] else "utf-16-be")
        for self._encoding in encodings[:1] or ("utf-8-sig", "cp1252", "latin-1"):
            with suppress(UnicodeDecodeError), self._stream() as text:
                if not any("\0" in part for part in iter(lambda: text.read(1 << 20), "")):
                    return
        kinds = (problem for mark, problem in _KINDS.items() if head.startswith(mark))
        raise InputError(f"{name} {next(kinds, 'is not text. Save it as UTF-8')}.")

    @contextmanager
    def _stream(self) -> Iterator[io.TextIOWrapper]:
        self._file.seek(0)
        text = io.TextIOWrapper(self._file, self._encoding, newline="")
        try:
            yield text
        finally:
            if not text.closed:
                text.detach()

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
        csv.field_size_limit(limits.ROW_LETTERS)
        again: deque[str] = deque()
        taken: list[str] = []
        self.letters = repeated = 0

        def lines(text: TextIO) -> Iterator[str]:
            length = 0
            while line := again.popleft() if again else text.readline(limits.ROW_LETTERS + 1):
                length = length + len(line) if taken else len(line)
                self.letters += len(line)
                taken.append(line)
                if length > limits.ROW_LETTERS:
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
                    self.letters -= sum(map(len, taken[1:]))
                    repeated += len(taken) - 1
                    self._refuse_excess(taken[0], repeated)
                    row = taken[0].rstrip("\r\n").split(dialect.delimiter)
                    taken.clear()
                    yield [re.sub(r'^"([^"]*)"\s*$', r"\1", cell) for cell in row]

    def _refuse_excess(self, line: str, repeated: int) -> None:
        if len(line) > limits.ROW_LETTERS:
            raise InputError(
                f"{self._name} has a line of over {limits.ROW_LETTERS:,} letters. "
                "Put each row on a line of its own."
            )
        if repeated > _LINES_READ_AGAIN + self.letters:
            raise InputError(f"{self._name} has many quotes that never close. Remove them.")


def is_blank(row: Row) -> bool:
    return not any(map(str.strip, row))


def read(path: Path) -> str:
    with opened(path) as file:
        return Text(file, str(path)).read()


def decode(data: bytes, name: str) -> str:
    return Text(io.BytesIO(data), name).read()

"""Text files as people save them: UTF-8, UTF-16 or Windows-1252, with any line ends."""

import codecs
import re
import sys
from pathlib import Path

from ..errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read(path: Path) -> str:
    """The file's text; `-` is standard input."""
    try:
        data = sys.stdin.buffer.read() if path == Path("-") else path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the name.") from None
    return decode(data, str(path))


def decode(data: bytes, name: str) -> str:
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)]
    if b"\0" in data[:2]:  # UTF-16 with no mark
        encodings.append("utf-16-le" if data[0] else "utf-16-be")
    for encoding in encodings[:1] or ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return re.sub(r"\r\n?", "\n", text).removesuffix("\x1a")
    raise InputError(f"{name} is not text. Save it as UTF-8.")

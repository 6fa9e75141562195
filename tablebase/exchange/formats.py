"""Telling the kinds of file apart. Taken for loose text, some would give wrong answers."""

import re
from pathlib import PurePath

from ..errors import InputError

_BINARY = {
    b"\xd0\xcf\x11\xe0": "is an old workbook (.xls), which we do not read. Save it as .xlsx or CSV",
    b"PK\3\4": "is a workbook or an archive, and not text. Give a text file",
    b"\x1f\x8b": "is compressed. Unpack it first",
    b"\x28\xb5\x2f\xfd": "is compressed. Unpack it first",
    b"\x93NUM": "is a NumPy array (.npy), which we do not read. Save it as CSV",
}


def refuse_binary(name: str, head: bytes) -> None:
    for signature, problem in _BINARY.items():
        if head.startswith(signature):
            raise InputError(f"{name} {problem}.")


def _is(name: str, head: str, suffixes: tuple[str, ...], opening: str) -> bool:
    return PurePath(name).suffix.lower() in suffixes or bool(re.match(opening, head.lstrip()))


def is_json(name: str, head: str) -> bool:
    return _is(name, head, (".json", ".jsonl", ".ndjson"), r'(?:\[\s*)?\{\s*"')


def is_gambit(name: str, head: str) -> bool:
    return _is(name, head, (".nfg", ".efg"), r"[NE]FG\s+\d\s")


def is_epd(name: str, head: str) -> bool:
    """Its semicolons part no columns, and one of its operations may be the clock."""
    with_operation = r"(?m)^\S+/\S+ [wb] \S+ \S+ [a-z]\w* .*;\s*$"
    return PurePath(name).suffix.lower() == ".epd" or bool(re.search(with_operation, head))

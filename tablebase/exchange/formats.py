"""Kinds of file that we do not read. Taken for loose text, some would give wrong answers."""

import re
from pathlib import PurePath
from typing import NamedTuple

from ..errors import InputError

_BINARY = {
    b"PK\3\4": "is a workbook (.xlsx) or an archive, which we do not read. Save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "is a workbook (.xls), which we do not read. Save the sheet as CSV",
    b"\x1f\x8b": "is compressed. Unpack it first",
    b"\x93NUM": "is a NumPy array (.npy), which we do not read. Save it as CSV",
}
_TAG = r'\[\s*\w+\s+"[^"\n]*"\s*\]'
_LINES = "Save it as CSV, with a row for each game: its moves, and any board that they start from"


class _Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    opening: str
    """Matches at the start of the text."""
    advice: str


_TEXT = (
    # A list of FEN tags alone is a list of boards.
    _Format(
        "PGN or PDN",
        (".pgn", ".pdn"),
        rf"(?:[%;].*\s*)*(?:\[FEN\s.*\]\s*)*(?:(?!\[FEN\s){_TAG}|(?<=\s)\d+\.)",
        _LINES,
    ),
    _Format("SGF", (".sgf",), r"\(\s*;", _LINES),
    _Format("JSON", (".json", ".jsonl", ".ndjson"), r'(?:\[\s*)?\{\s*"', "Save it as CSV"),
    _Format(
        "Gambit's .nfg or .efg",
        (".nfg", ".efg"),
        r"[NE]FG\s+\d\s",
        "Save the row player's payoffs as CSV",
    ),
)


def refuse_binary(name: str, head: bytes) -> None:
    for signature, problem in _BINARY.items():
        if head.startswith(signature):
            raise InputError(f"{name} {problem}.")


def refuse_structured(name: str, head: str) -> None:
    """For a command that wants rows and columns."""
    for kind in _TEXT:
        if PurePath(name).suffix.lower() in kind.suffixes or re.match(kind.opening, head.lstrip()):
            raise InputError(f"{name} is {kind.name}, which we do not read. {kind.advice}.")

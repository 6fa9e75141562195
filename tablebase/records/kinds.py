"""Which kind of record a text is."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath

from ..game.interface import Game
from . import pgn, sgf
from .record import Record

Reader = Callable[[Iterable[str], Game, str], Iterator[Record]]
"""From a text's lines, of which a very long one may come in pieces, and its name."""

# FEN tags with nothing else are a list of boards.
_PGN = re.compile(
    r'^[ \t]*\[\s*(?!FEN\s)\w+\s+"[^\n]*"\s*\]|^[ \t]*\[FEN\s[^\n\]]*\]\s*(?:[0-9]+\.|[*{])',
    re.MULTILINE,
)
_SGF = re.compile(r"^[ \t]*\(\s*;\s*[A-Z(;]", re.MULTILINE)


def reader_for(name: str, head: str) -> Reader | None:
    """By a file's name, or else by how it begins. A title may come first."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".csv", ".tsv"):
        return None
    opening = "\n".join(head.splitlines()[:20])
    if suffix == ".sgf" or (suffix not in (".pgn", ".pdn") and _SGF.search(opening)):
        return sgf.read
    if suffix in (".pgn", ".pdn") or _PGN.search(opening):
        return pgn.read
    return None

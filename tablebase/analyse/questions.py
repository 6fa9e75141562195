"""The named questions: SQL files in `queries`, each described by the comments at its top."""

import importlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .. import words
from ..errors import InputError


@dataclass(frozen=True)
class Question:
    name: str
    sql: str

    def _header(self, field: str) -> str:
        """`-- field: text`, with any indented comment lines that follow."""
        found = re.search(rf"^-- {field}: (.*(?:\n--  .*)*)", self.sql, re.MULTILINE)
        return " ".join(found[1].replace("\n--", "").split()) if found else ""

    @property
    def title(self) -> str:
        return self._header("title")

    @property
    def note(self) -> str:
        """What is counted."""
        return self._header("note")

    @property
    def optional(self) -> list[str]:
        """Views without which the question still has part of its answer."""
        return self._header("optional").split()


@cache
def questions() -> dict[str, Question]:
    folder = Path(next(iter(importlib.import_module("tablebase.queries").__path__)))
    paths = sorted(folder.glob("*.sql"))
    return {path.stem: Question(path.stem, path.read_text("utf-8")) for path in paths}


def find(name: str) -> Question:
    plain = re.sub(r"[\s_]+", "-", name.strip().lower()).removesuffix(".sql")
    if plain not in questions():
        offers = words.did_you_mean(words.nearest(plain, questions()))
        raise InputError(
            f"no question is called '{words.echo(name)}'.{offers} `tablebase ask` lists them."
        )
    return questions()[plain]

"""The named questions: SQL files in `queries`, each described by the comments at its top."""

import importlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .. import progress, words
from ..errors import InputError
from ..store.dataset import StoredDataset
from .views import Views, left_out


@dataclass(frozen=True)
class Question:
    name: str
    sql: str

    def _headers(self, field: str) -> list[str]:
        """Each `-- field: text`, with any indented comment lines that follow."""
        found = re.findall(rf"^-- {field}: (.*(?:\n--  .*)*)", self.sql, re.MULTILINE)
        return [" ".join(text.replace("\n--", "").split()) for text in found]

    @property
    def title(self) -> str:
        return " ".join(self._headers("title"))

    @property
    def note(self) -> str:
        """What is counted."""
        return " ".join(self._headers("note"))

    @property
    def optional(self) -> list[str]:
        """Views without which the question still has part of its answer."""
        named = " ".join(self._headers("optional")).split()
        return [view for view in named if view in ("plies", "openings")]

    @property
    def needs(self) -> list[str]:
        """Views and columns without which it has no answer."""
        return " ".join(self._headers("needs")).split()

    @property
    def adds(self) -> str:
        """`refutations` or `solutions`, if `ask` adds columns that need the rules."""
        return " ".join(self._headers("adds"))

    @property
    def parameters(self) -> dict[str, str]:
        """What each takes: `N` for a number, or words joined by bars. The SQL has the defaults."""
        return dict(text.partition(" ")[0].split("=") for text in self._headers("param"))

    @property
    def meanings(self) -> list[str]:
        """Of each parameter, as the rest of a sentence that begins with its name."""
        return [text.partition(" ")[2] for text in self._headers("param")]

    def bind(self, given: Mapping[str, object]) -> dict[str, int | str]:
        values: dict[str, int | str] = {}
        for name, value in given.items():
            takes = self.parameters.get(name)
            text = str(value).strip().lower()
            if takes is None:
                known = ", ".join(f"{own}={kind}" for own, kind in self.parameters.items())
                raise InputError(
                    f"{self.name} has no parameter '{words.echo(name)}'. "
                    f"It takes {known or 'none'}."
                )
            if not re.fullmatch("[0-9]{1,18}" if takes == "N" else takes, text):
                wanted = "a whole number" if takes == "N" else words.listed(takes.split("|"), "or")
                raise InputError(f"{name} takes {wanted}, not '{words.echo(str(value))}'.")
            values[name] = int(text) if takes == "N" else text
        return values

    def lacks(self, folder: StoredDataset) -> str | None:
        """Why a dataset cannot answer it."""
        views = Views([folder.require_table()])
        gaps = (views.why_missing(n, f"`{n}`, which {self.name} reads,") for n in self.needs)
        return next(filter(None, gaps), None)

    def answerable(self, folders: Sequence[StoredDataset]) -> list[StoredDataset]:
        """The datasets that have what the question needs. One note names all the others."""
        reasons = {f.manifest.variant: reason for f in folders if (reason := self.lacks(f))}
        able = [folder for folder in folders if folder.manifest.variant not in reasons]
        if not able:
            raise InputError(next(iter(reasons.values())))
        if reasons:
            progress.say(left_out(reasons))
        return able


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

"""What a report is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from markupsafe import Markup

from ..game.outcome import PLAYERS
from ..query import questions, session
from ..show import headline
from ..store.dataset import StoredDataset

Row = Mapping[str, Any]


class Data(NamedTuple):
    """A query and its whole answer."""

    sql: str
    rows: list[Row]


class Figure(NamedTuple):
    picture: Markup
    caption: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    figures: Sequence[Figure] = ()
    data: Data | None = None
    layout: str = "charts"
    """Or `boards`, `strip` or `wide`; `table` shows the data and no figure."""
    more: Sequence[Figure] = ()
    """Folded away."""
    after: str = ""


class Source:
    """The datasets of one report."""

    def __init__(self, folders: Sequence[StoredDataset], memory: int | None) -> None:
        self.folders, self._memory = folders, memory
        self.players = headline.players(folders[0]) if len(folders) == 1 else PLAYERS

    def of(self, folders: Sequence[StoredDataset]) -> "Source":
        return Source(folders, self._memory)

    def run(self, sql: str, optional: Sequence[str] = ()) -> Data:
        with session.query(self.folders, sql, optional, memory=self._memory) as answer:
            names, rows = answer.rows()
            return Data(sql.strip(), [dict(zip(names, row, strict=True)) for row in rows])

    def ask(self, name: str) -> Data:
        """Of the datasets that can answer. Raises InputError, with the reason, if none can."""
        question = questions.find(name)
        return self.of(question.answerable(self.folders)).run(question.sql, question.optional)

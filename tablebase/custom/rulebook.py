"""The games that are not built in, each listed when it is first asked for."""

import re
from typing import NamedTuple

from ..game import registry
from ..game.interface import Game
from . import openspiel
from .source import Objects, Source


class Means(NamedTuple):
    """What listing a game may use."""

    memory: int | None = None
    threads: int | None = None
    trusts_cache: bool = True


class Rulebook:
    """A user's own games, if there are any, and those of OpenSpiel."""

    def __init__(self, own: Source | None = None) -> None:
        self.own = own
        self.means = Means()
        self._adapted: dict[str, Source] = {}
        self._games: dict[tuple[str, int | None], Game] = {}

    @property
    def names(self) -> list[str]:
        """Of the user's own."""
        return list(self.own.games) if self.own else []

    def find(self, typed: str) -> str | None:
        """The name of the game that is meant. A file's only game also goes by the file's name."""
        if openspiel.is_named(typed):
            source = openspiel.OpenSpiel(typed)
            (name,) = source.games
            self._adapted.setdefault(name, source)
            return name
        if typed in self.names or typed in self._adapted:
            return typed
        spellings = {name.replace("-", ""): name for name in self.names}
        if self.own and not registry.knows(self.own.path.stem):
            classes = [name for name, game in self.own.games.items() if isinstance(game, type)]
            if len(only := classes or self.names) == 1:
                spellings.setdefault(_bare(self.own.path.stem), only[0])
        return spellings.get(_bare(typed))

    def source_of(self, name: str) -> Source | None:
        return self.own if name in self.names else self._adapted.get(name)

    def is_live(self, name: str) -> bool:
        """Its rules are an object of this program, which a notebook's user edits as they go."""
        return isinstance(self.source_of(name), Objects)

    def game(self, name: str, plies: int | None = None) -> Game:
        """By a name from `find`. With `plies`, only so deep, which is enough to count them."""
        from .graph_cache import graph_of  # numpy is slow to import
        from .graph_game import GraphGame

        if (name, plies) not in self._games:
            source = self.source_of(name)
            assert source
            rules = source.rules_of(source.games[name])
            graph = graph_of(source, name, rules, plies, *self.means)
            self._games[name, plies] = GraphGame(name, source, rules, graph)
        return self._games[name, plies]


def _bare(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())

"""The games of a user's file, each listed when it is first asked for."""

from pathlib import Path

from ..game.interface import Game
from .source import RulesSource


class Rulebook(RulesSource):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._games: dict[tuple[str, int | None], Game] = {}

    def game(self, name: str, plies: int | None = None) -> Game:
        """With `plies`, only so many moves deep, which is enough to count them."""
        from .graph_game import GraphGame  # numpy is slow to import
        from .listing import graph_of

        if (name, plies) not in self._games:
            graph = graph_of(self, name, plies)
            self._games[name, plies] = GraphGame(name, self.classes[name], self.sha256, graph)
        return self._games[name, plies]

"""Looking up boards of any material, in whichever table has each."""

from collections.abc import Callable
from functools import cache

from ..game.interface import Game
from ..game.value import Entry
from ..store.dataset import StoredDataset
from .lines import read_board


class FamilyTables:
    """It keeps the tables that it has opened, so take a new one to notice a change."""

    def __init__(self, game: Game, open_table: Callable[[str], StoredDataset]) -> None:
        """`game` is from `registry.any_table`."""
        from ..store.reader import Reader  # Arrow is slow to import

        self._game = game
        self._reader = cache(lambda name: Reader(open_table(name)))

    def look_up(self, board: str) -> Entry:
        position = read_board(self._game, board)
        return self._reader(self._game.table_of(position.key)).entry(position)

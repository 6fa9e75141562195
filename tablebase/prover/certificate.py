"""The rows of both sides' strategies."""

from collections.abc import Iterable, Iterator
from itertools import chain

from ..game.position import Position
from ..progress import Advance
from ..store.proof import Row, strategies
from ..store.proof_rows import Rows, row_bytes
from . import strategy
from .leaf_search import LeafSearch
from .parts import Parts
from .search import Search
from .strategy import Goal, Strategy

Goals = list[tuple[int, Goal]]
"""Each with its player."""

_LEAVES_WRITTEN = 64


def goals_for(position: Position, value: int, ply: int = 0) -> Goals:
    return [(player, Goal(position, bound, ply)) for player, bound in strategies(position, value)]


class Certifier:
    def __init__(self, search: Search, parts: Parts, room: int) -> None:
        """A third of the room is for the caches of the leaves' search."""
        self._search = search
        self._parts = parts
        self._max_rows = 2 * room // 3 // row_bytes(search.compiled.game)
        cache_bytes = room // (3 * search.threads)
        self._leaf_search = LeafSearch(search.compiled, search.endgames, cache_bytes)

    def rows(self, goals: Goals, advance: Advance, sharers: int = 1) -> Rows:
        """`sharers` is how many parts like this one the whole proof will have."""
        by_player: dict[int, list[Goal]] = {}
        for player, goal in goals:
            by_player.setdefault(player, []).append(goal)
        # Writing out means searching the replies that lemmas rule out. Small leaves show that
        # a search is slow.
        whole = min(strategy.WRITTEN_OUT, _LEAVES_WRITTEN * self._leaf_search.leaf_nodes) // sharers
        each: Iterable[Iterator[Row]] = (
            self._strategy(player, own, whole, advance) for player, own in by_player.items()
        )
        return Rows.of(chain.from_iterable(each))

    def _strategy(
        self, player: int, goals: list[Goal], whole: int, advance: Advance
    ) -> Iterator[Row]:
        own = Strategy(self._search, self._leaf_search, self._parts, player)
        own.explore(goals, whole, self._max_rows, advance)
        return own.rows(goals)

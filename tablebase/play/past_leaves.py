"""Past a leaf of a proof, where a search takes up what the leaf claims."""

import sys
import threading
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..game.interface import Game
from ..game.value import Value
from ..prover.claims import securing
from ..prover.compiled_game import Claim, compiled_game_for
from ..prover.endgames import EndgameTables
from ..prover.search import Search
from ..prover.searcher import Searcher
from .debts import Debt

LEEWAY = 64  # times the limit at a leaf
SEARCH_MEMORY = 1 << 28

_LEAST_SEARCH = 20_000  # positions, since a reply that a lemma ruled out was never searched
_NO_LIMIT = sys.maxsize >> 1


def _holds(searcher: Searcher, debt: Debt, limit: int) -> bool | None:
    claim = Claim(debt.position.key, debt.bound if debt.is_movers else 1 - debt.bound)
    found = searcher.test(claim, limit)
    return None if found is None else (found >= claim.bound) == debt.is_movers


class PastLeaves:
    """It keeps what it finds, so that a game needs a long search only once."""

    def __init__(self, game: Game, endgames: EndgameTables) -> None:
        compiled = compiled_game_for(game)
        self._limit = max(LEEWAY * compiled.heuristics.leaf_nodes, _LEAST_SEARCH)
        self._search = Search(compiled, endgames, 1, SEARCH_MEMORY)
        self._lock = threading.Lock()

    def advise(self, trails: Iterable[Sequence[Debt]], known: Value) -> tuple[Value, str | None]:
        """Closer bounds for the position where the trails end, and any move of its strategy."""

        def work(searcher: Searcher, value: Value) -> tuple[Value, str | None]:
            move = None
            for trail in trails:
                if not self._is_kept(searcher, trail):
                    continue
                debt = trail[-1]
                if debt.is_movers:
                    value = value._replace(low=max(value.low, debt.bound))
                    move = securing(searcher, debt.position, debt.bound)[0]
                else:
                    value = value._replace(high=min(value.high, -debt.bound))
            return value, move

        with self._lock, self._search as search:
            return next(search.each(work, [known]))

    def _is_kept(self, searcher: Searcher, trail: Sequence[Debt]) -> bool:
        """Whether the player is still within its strategy."""
        if (is_kept := _holds(searcher, trail[-1], self._limit)) is not None:
            return is_kept
        # A lemma may rule out a reply only as no better than another, so it can be as hard.
        # But no reply undoes a result, and a search that must succeed needs no limit.
        return all(
            _holds(searcher, debt, self._limit if before.is_movers else _NO_LIMIT)
            for before, debt in pairwise(trail)
        )

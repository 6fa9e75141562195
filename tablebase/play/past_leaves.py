"""Past a leaf of a proof, where a search takes up what the leaf claims."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import pairwise

from ..game.interface import Game
from ..game.value import Value
from ..prover.claims import securing
from ..prover.compiled_game import NO_LIMIT, Claim, compiled_game_for
from ..prover.endgames import EndgameTables
from ..prover.search import Search
from ..prover.searcher import Searcher
from .debts import Debt

LEEWAY = 64  # times the limit at a leaf
SEARCH_MEMORY = 1 << 28

_LEAST_SEARCH = 20_000  # positions, since a reply that a lemma ruled out was never searched

_Advice = tuple[Value, str | None]


def _holds(searcher: Searcher, debt: Debt, limit: int) -> bool | None:
    claim = Claim(debt.position.key, debt.bound if debt.is_movers else 1 - debt.bound)
    found = searcher.test(claim, limit)
    return None if found is None else (found >= claim.bound) == debt.is_movers


def _shown(searcher: Searcher, debt: Debt, holds: bool) -> _Advice:
    widest = Value.by_rules(debt.position)
    if not holds:
        return widest, None  # the player has left the strategy
    if debt.is_movers:
        return widest._replace(low=debt.bound), securing(searcher, debt.position, debt.bound)[0]
    return widest._replace(high=-debt.bound), None


class PastLeaves:
    def __init__(self, game: Game, endgames: EndgameTables) -> None:
        compiled = compiled_game_for(game)
        self._limit = max(LEEWAY * compiled.heuristics.leaf_nodes, _LEAST_SEARCH)
        self._new_search = partial(Search, compiled, endgames, 1, SEARCH_MEMORY)

    def advise(self, trails: Iterable[Sequence[Debt]], value: Value) -> _Advice:
        """Closer bounds for the position where the trails end, and any move of its strategy."""
        move = None
        for trail in trails:
            with self._new_search() as search:
                (advice,) = search.each(self._at_once, [trail[-1]])
            if not advice:
                with self._long_search as search:
                    (advice,) = search.each(self._step_by_step, [trail])
            value, move = value.within(advice[0]), advice[1] or move
        return value, move

    @cached_property
    def _long_search(self) -> Search:
        """It is kept, so that a game needs its work only once."""
        return self._new_search()

    def _at_once(self, searcher: Searcher, debt: Debt) -> _Advice | None:
        holds = _holds(searcher, debt, self._limit)
        return None if holds is None else _shown(searcher, debt, holds)

    def _step_by_step(self, searcher: Searcher, trail: Sequence[Debt]) -> _Advice:
        """A lemma may rule out a reply only as no better than another, so it can be as hard.

        But no reply undoes a result, and a search that must succeed needs no limit. Every probe
        of a game takes the same steps, and so knows the moves that the earlier ones gave.
        """
        advice = None
        for before, debt in pairwise(trail):
            if not _holds(searcher, debt, self._limit if before.is_movers else NO_LIMIT):
                return _shown(searcher, trail[-1], holds=False)
            advice = _shown(searcher, debt, holds=True)
        return advice or _shown(searcher, trail[0], holds=True)

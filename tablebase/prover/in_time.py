"""A position's value under the fifty-move rule, by search.

Its Search must serve nothing else, and its tables must obey the rule: what it learns is true only
under the rule.
"""

from ..game.position import Position
from ..game.value import Value
from .claims import narrowing
from .compiled_game import NO_LIMIT, Claim
from .cyclic_search import UNKNOWN
from .searcher import Searcher


def _test(searcher: Searcher, position: Position, bound: int, limit: int) -> int | None:
    """First with no clock, which is far quicker and mostly enough."""
    assert position.game.clock
    if (result := position.result) is not None:
        return result
    claim = Claim(position.key, bound)
    plies = position.game.clock.plies
    left = max(plies - position.clock, 0)
    found = searcher.test(claim, limit)
    is_decisive = found is not None and (found >= bound) == (bound > 0)
    if not is_decisive or 0 <= searcher.inspect(claim).plies <= left:
        return found
    return searcher.test(claim, limit, left, plies)


def value_in_time(
    searcher: Searcher, position: Position, limit: int = NO_LIMIT
) -> tuple[Value, str | None]:
    """With a move that gets it. Each test gives up after `limit` positions, and leaves bounds."""
    *_, value = narrowing(position, lambda claim: _test(searcher, position, claim.bound, limit))
    children = position.moves()
    bound = 1 - value.low

    def promise(move: str) -> tuple[bool, int]:
        """What the search has settled comes first, and of wins the quickest."""
        child = children[move]
        plies = 0 if child.is_over else searcher.inspect(Claim(child.key, bound)).plies
        is_as_hoped = plies != UNKNOWN and (plies >= 0) == (value.low > 0)
        return not is_as_hoped, plies

    for move in sorted(children, key=promise) if value.low >= 0 else ():
        found = _test(searcher, children[move], bound, limit)
        if found is not None and found < bound:
            return value, move
    return value, next(iter(children), None) if value.is_exact else None

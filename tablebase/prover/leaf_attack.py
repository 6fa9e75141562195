"""The checker's search for a win among cycles, where a game can say how hard each move looks.

A plain search would follow a poor move for ever. This one turns back when a line has come to look
harder than another. Each ply makes a line look harder, so no cycle holds it. It shows only wins:
an effort is 0 if a lemma says so, or if it is 0 for one of the attacker's moves, or for all of the
defender's. Any other effort is a guess.
"""

from ..jit.compiled import Compiled
from ..jit.pointers import WORD, call, int64_at
from .compiled_game import expanded
from .leaf_cache import (
    DEEPEST,
    MAX_ANSWER,
    UNSETTLED,
    context_at,
    gives_up,
    pair_of,
    recall,
    remember,
)
from .network import effort_of
from .search_rules import COST, FIELDS

HOPELESS = MAX_ANSWER
_TOLL = 32  # a ply adds about one part in so many


@Compiled
def attack(context: int, board: int, bound: int, top: int, depth: int, limit: int) -> int:
    """Work on a board until the effort that is left is 0, or reaches the limit."""
    me = context_at(context)
    before, attacks = me.nodes_left, bound > 0
    if depth == DEEPEST:
        return limit
    if gives_up(me, top, depth):
        return UNSETTLED
    low, _, count = expanded(call(me.expand, (board, bound, top, me.endgames)))
    size, cost = FIELDS * me.width * WORD, COST * me.width
    above = top + count * size
    for child in range(top, above, size):
        call(me.identify, (child, child))
        known = recall(me, pair_of(me, child, 1 - bound), child, 1 - bound)
        int64_at(child)[cost] = effort_of(int64_at(child)[cost]) if known == UNSETTLED else known

    effort = 0 if (low >= bound) == attacks else HOPELESS
    allowed = limit - limit // (_TOLL + 1) - 1
    while count:
        best, total, second = top, 0, HOPELESS
        for child in range(top, above, size):
            own, rival = int64_at(child)[cost], int64_at(best)[cost]
            total += own
            if child != top:
                second = min(second, max(own, rival))
            best = child if (own < rival if attacks else own > rival) else best
        chosen = int64_at(best)[cost]
        effort = chosen if attacks else total
        if not effort or effort > allowed:
            break
        share = min(allowed, second + second // 4) if attacks else allowed - total + chosen
        found = recall(me, pair_of(me, best, 1 - bound), best, 1 - bound)
        if found:
            found = call(me.search, (context, best, 1 - bound, above, depth + 1, share + 1))
        if found == UNSETTLED:
            return UNSETTLED
        int64_at(best)[cost] = found
    if effort:
        effort = max(min(effort + effort // _TOLL + 1, HOPELESS), limit)
    remember(me, pair_of(me, board, bound), board, bound, effort, before - me.nodes_left)
    return effort


def attacker_wins(context: int, board: int, bound: int, top: int, depth: int) -> bool:
    """The limit grows by steps, since a cycle makes its boards look as hard as the limit.

    Under a far higher one they would stay in the cache as hopeless.
    """
    effort = 1
    while 0 < effort < HOPELESS:
        effort = attack(context, board, bound, top, depth, min(2 * effort, HOPELESS))
    return effort == 0

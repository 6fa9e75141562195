"""Proof numbers for a win among cycles, where the game's network gives them their first values.

There are no disproof numbers. The attacker follows the move that looks easiest, until it has come
to look harder than the next. The defender's hardest move comes first, so that a poor attack fails
soon. A win is kept as a fact for `cyclic_search`, which is left to show that there is none.
"""

from ..game.kernel import kernel
from ..game.search import NO_TT
from ..jit.compiled import Compiled
from ..jit.pointers import call, fetch
from .compiled_game import Node, node_at
from .context import STOPPED, Context, context_at, expand, is_busy, is_on_path, must_stop
from .cyclic_search import HELD, UNKNOWN, check_of, fact, keep_win
from .network import effort_of
from .transposition import FOUND, bucket_of, probe, store, variant_of, work_of

HOPELESS = FOUND - 1
"""An effort is above 0. Any other result is a win, in that many plies below 0."""

_KIND = 1
_SLACK = 4  # a move may get a quarter harder than the next, which saves going back and forth


@kernel
def _guess(me: Context, node: Node, bound: int) -> int:
    return probe(me.transpositions, check_of(node, bound), variant_of(node.tag, _KIND, bound))


@kernel
def _recalled(me: Context, node: Node, bound: int, otherwise: int) -> int:
    plies = fact(me, node, bound)
    if plies != UNKNOWN:
        return HOPELESS if plies == HELD else -plies
    return _guess(me, node, bound) & HOPELESS or otherwise


@kernel
def _keep(me: Context, node: Node, bound: int, result: int, nodes: int) -> int:
    if node.lookahead == NO_TT:
        return result
    earlier = _guess(me, node, bound)
    if result > 0:
        tag = variant_of(node.tag, _KIND, bound)
        store(me.transpositions, check_of(node, bound), tag, result, nodes, earlier)
        return result
    return -keep_win(me, node, bound, -result, nodes + (1 << work_of(earlier)))


@kernel
def _easiest(me: Context, top: int, above: int, limit: int) -> tuple[int, int, int]:
    """The attacker's result so far, the child to work on, and its limit."""
    best, second = top, HOPELESS
    for at in range(top + me.stride, above, me.stride):
        own, rival = node_at(at).proof, node_at(best).proof
        second = min(second, max(own, rival))
        best = at if (own > rival if max(own, rival) <= 0 else own < rival) else best
    return node_at(best).proof, best, min(limit, second + second // _SLACK + 1)


@kernel
def _hardest(me: Context, top: int, above: int, limit: int, depth: int) -> tuple[int, int, int]:
    """As `_easiest`, for the defender. It leaves to another thread what that has begun."""
    best, most, total, longest = top, 0, 0, 0
    for at in range(top, above, me.stride):
        effort = node_at(at).proof
        total, longest = total + max(effort, 0), min(longest, effort)
        if effort > most and is_busy(me, node_at(at).check, depth + 1):
            effort = 1
        if effort > most:
            best, most = at, effort
    return min(total, HOPELESS) or longest, best, limit - total + node_at(best).proof


@Compiled
def attack(context: int, address: int, bound: int, top: int, depth: int, limit: int) -> int:
    """Work on a node until it is won, or its effort reaches the limit."""
    me = context_at(context)
    node, began, theirs = node_at(address), me.nodes, 1 - bound
    result = _recalled(me, node, bound, 1)
    if not 0 < result < limit:
        return result
    if is_on_path(me, node.check, bound, depth):
        return HOPELESS
    if must_stop(me, address, bound, top, depth):
        return STOPPED
    low, _, count = expand(me, address, bound, top)
    if not count:
        return _keep(me, node, bound, 0 if (low >= bound) == (bound > 0) else HOPELESS, 1)
    above = top + count * me.stride
    for at in range(top, above, me.stride):
        fetch(bucket_of(me.transpositions, check_of(node_at(at), theirs)))
    for at in range(top, above, me.stride):
        node_at(at).proof = _recalled(me, node_at(at), theirs, effort_of(node_at(at).cost))
    while True:
        if bound > 0:
            result, best, share = _easiest(me, top, above, limit)
        else:
            result, best, share = _hardest(me, top, above, limit, depth)
        if not 0 < result < limit:
            return _keep(me, node, bound, result - (result <= 0), me.nodes - began)
        found = call(me.attack, (context, best, theirs, above, depth + 1, share))
        if found == STOPPED:
            _keep(me, node, bound, result, me.nodes - began)
            return STOPPED
        node_at(best).proof = found

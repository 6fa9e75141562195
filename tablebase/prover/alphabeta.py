"""Alpha-beta with a null window.

Threads share the transposition table, and put off a move that another is searching.
"""

from ..game.kernel import kernel
from ..game.search import NO_TT, UNIT
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, call, int64_at
from .compiled_game import ANY, NODE_BYTES, expanded, node_at
from .context import (
    DONE,
    STOPPED,
    Context,
    best_of,
    bounds_of,
    cheapest,
    child_bound,
    conclude,
    context_at,
    expand,
    gets,
    is_busy,
    known,
    must_stop,
    resumes_here,
)
from .search_rules import COST, EFFECT, FIELDS
from .transposition import work_of

_FAR = 1 << 20
_LATER = 1 << 40
_MARGIN = 3 * UNIT  # moves that look this much worse than the best need no order among them


@kernel
def _seems_to_get(
    me: Context, board: int, effect: int, low: int, high: int, top: int, plies: int
) -> int:
    """What a move seems to get, in UNITs. A move that keeps the turn costs no ply."""
    gain = UNIT * (effect >> 1)
    again = effect & 1
    low, high = (low - gain, high - gain) if again else (gain - high, gain - low)
    value = call(me.helper, (me.address, board, low, high, top, plies - 1 + again))
    return gain + (value if again else -value)


@Compiled
def shallow_search(context: int, board: int, low: int, high: int, top: int, plies: int) -> int:
    """A search of few plies with the game's `evaluate`. It only ever orders moves."""
    me = context_at(context)
    me.nodes += 1
    if plies <= 0 or top >= me.stack_end:
        return call(me.evaluate, (board,))
    least, _, count = expanded(call(me.expand, (board, ANY, top, me.endgames)))
    width = (me.stride - NODE_BYTES) // (2 * WORD)
    size, best = FIELDS * width, UNIT * least
    moves = int64_at(top)
    above = top + count * size * WORD
    for _ in range(count):
        at = 0
        for other in range(size, count * size, size):
            at = other if moves[other + COST * width] < moves[at + COST * width] else at
        moves[at + COST * width], effect = DONE, moves[at + EFFECT * width]
        best = max(
            best, _seems_to_get(me, top + at * WORD, effect, max(low, best), high, above, plies)
        )
        if best >= high:
            break
    return best


@kernel
def _look_ahead(me: Context, top: int, count: int, plies: int) -> None:
    best = -_FAR
    above = top + count * me.stride
    for address in range(top, above, me.stride):
        child = node_at(address)
        board = address + NODE_BYTES
        if child.cost != DONE:
            seems = _seems_to_get(me, board, child.effect, best - _MARGIN, _FAR, above, plies)
            best = max(best, seems)
            child.cost -= seems


@Compiled
def search(context: int, address: int, bound: int, top: int, depth: int) -> int:
    me = context_at(context)
    node = node_at(address)
    data = known(me, node)
    low, high = bounds_of(data)
    if not low < bound <= high:
        return low if low >= bound else high
    began = me.nodes
    if must_stop(me, address, bound, top, depth):
        return STOPPED
    best, high, count = expand(me, address, bound, top)
    if not best < bound <= high:
        return conclude(me, node, bound, best if best >= bound else high, -1, 1)

    left, stride = count, me.stride
    if node.lookahead != NO_TT:
        # What is known of the children may settle the node, or rule some of them out.
        for at in range(count):
            child = node_at(top + at * stride)
            ends = bounds_of(known(me, child))
            one = gets(ends[0], child.effect)
            other = gets(ends[1], child.effect)
            if min(one, other) >= bound:
                work = 1 << work_of(known(me, child))
                return conclude(me, node, bound, min(one, other), at, work)
            if max(one, other) < bound:
                best = max(best, max(one, other))
                child.cost = DONE
                left -= 1
    if node.lookahead > 0 and left > 1:
        _look_ahead(me, top, count, node.lookahead)
    if 0 <= best_of(data) < count and node_at(top + best_of(data) * stride).cost != DONE:
        node_at(top + best_of(data) * stride).cost = -_LATER

    eldest = True
    while left:
        at = cheapest(me, top, count)
        child = node_at(top + at * stride)
        if not eldest and child.cost < _LATER >> 1 and is_busy(me, child.check, depth + 1):
            child.cost += _LATER
            continue
        wanted = child_bound(bound, child.effect)
        value = call(
            me.method, (context, top + at * stride, wanted, top + count * stride, depth + 1)
        )
        if value == STOPPED:
            again = resumes_here(me, depth)
            return call(me.method, (context, address, bound, top, depth)) if again else STOPPED
        best = max(best, gets(value, child.effect))
        if best >= bound:
            return conclude(me, node, bound, best, at, me.nodes - began)
        child.cost, eldest = DONE, False
        left -= 1
    return conclude(me, node, bound, best, -1, me.nodes - began)

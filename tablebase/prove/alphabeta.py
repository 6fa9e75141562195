"""Alpha-beta with a null window. Threads share the memo, and put off a move that another is on."""

from typing import Any

from ..game.kernel import kernel
from ..game.search import FIELDS, UNIT
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, call, words
from .compiled_game import ANY, CHECK, COST, EFFECT, EFFORT, HEADER, surveyed
from .context import (
    DONE,
    END,
    ENDINGS,
    ESTIMATE,
    HELPER,
    METHOD,
    NODES,
    SELF,
    STOPPED,
    STRIDE,
    SURVEY,
    best_of,
    bounds_of,
    cheapest,
    child_bound,
    conclude,
    expand,
    gets,
    is_busy,
    known,
    must_stop,
    resumes_here,
)
from .transposition import work_of

_FAR = 1 << 20
_LATER = 1 << 40
_MARGIN = 3 * UNIT  # moves that look this much worse than the best need no order among them


@kernel
def _glance_at(me: Any, state: int, effect: int, low: int, high: int, top: int, plies: int) -> int:
    """What a move seems to get, in UNITs. A move that keeps the turn costs no ply."""
    gain, again = UNIT * (effect >> 1), effect & 1
    low, high = (low - gain, high - gain) if again else (gain - high, gain - low)
    value = call(me[HELPER], (me[SELF], state, low, high, top, plies - 1 + again))
    return gain + (value if again else -value)


@Compiled
def glance(context: int, state: int, low: int, high: int, top: int, plies: int) -> int:
    """A search of few plies with the game's `estimate`. It only ever orders moves."""
    me = words(context)
    me[NODES] += 1
    if plies <= 0 or top >= me[END]:
        return call(me[ESTIMATE], (state,))
    least, _, count = surveyed(call(me[SURVEY], (state, ANY, top, me[ENDINGS])))
    width = (me[STRIDE] // WORD - HEADER) // 2
    size, best = FIELDS * width, UNIT * least
    moves, above = words(top), top + count * size * WORD
    for _ in range(count):
        at = 0
        for other in range(size, count * size, size):
            at = other if moves[other + 3 * width] < moves[at + 3 * width] else at
        moves[at + 3 * width], effect = DONE, moves[at + 2 * width]
        best = max(
            best, _glance_at(me, top + at * WORD, effect, max(low, best), high, above, plies)
        )
        if best >= high:
            break
    return best


@kernel
def _look_ahead(me: Any, top: int, count: int, plies: int) -> None:
    best, above = -_FAR, top + count * me[STRIDE]
    for node in range(top, above, me[STRIDE]):
        child, state = words(node), node + HEADER * WORD
        if child[COST] != DONE:
            seems = _glance_at(me, state, child[EFFECT], best - _MARGIN, _FAR, above, plies)
            best = max(best, seems)
            child[COST] -= seems


@Compiled
def search(context: int, node: int, bound: int, top: int, depth: int) -> int:
    me, record = words(context), words(node)
    data = known(me, record)
    low, high = bounds_of(data)
    if not low < bound <= high:
        return low if low >= bound else high
    began = me[NODES]
    if must_stop(me, node, bound, top, depth):
        return STOPPED
    best, high, count = expand(me, node, bound, top)
    if not best < bound <= high:
        return conclude(me, record, bound, best if best >= bound else high, -1, 1)

    left, stride = count, me[STRIDE]
    for at in range(count if record[EFFORT] >= 0 else 0):
        child = words(top + at * stride)
        ends, effect = bounds_of(known(me, child)), child[EFFECT]
        one, other = gets(ends[0], effect), gets(ends[1], effect)
        if min(one, other) >= bound:
            return conclude(me, record, bound, min(one, other), at, 1 << work_of(known(me, child)))
        if max(one, other) < bound:
            best, child[COST], left = max(best, max(one, other)), DONE, left - 1
    if record[EFFORT] > 0 and left > 1:
        _look_ahead(me, top, count, record[EFFORT])
    if 0 <= best_of(data) < count and words(top + best_of(data) * stride)[COST] != DONE:
        words(top + best_of(data) * stride)[COST] = -_LATER

    eldest = True
    while left:
        at = cheapest(me, top, count)
        child = words(top + at * stride)
        if not eldest and child[COST] < _LATER >> 1 and is_busy(me, child[CHECK], depth + 1):
            child[COST] += _LATER
            continue
        wanted = child_bound(bound, child[EFFECT])
        value = call(
            me[METHOD], (context, top + at * stride, wanted, top + count * stride, depth + 1)
        )
        if value == STOPPED:
            again = resumes_here(me, depth)
            return call(me[METHOD], (context, node, bound, top, depth)) if again else STOPPED
        best = max(best, gets(value, child[EFFECT]))
        if best >= bound:
            return conclude(me, record, bound, best, at, me[NODES] - began)
        child[COST], left, eldest = DONE, left - 1, False
    return conclude(me, record, bound, best, -1, me[NODES] - began)

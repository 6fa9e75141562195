"""Alpha-beta for games with cycles, where endless play gains nothing.

So whoever needs more than 0, the attacker, must end the game or gain; the defender need only last.
A win for the attacker is a fact however it was reached. Any other node is marked as held, for now:
it may repeat, or lie past the horizon. Passes deepen until one leaves no mark unexplored and has
relied on none that fell. Then the marks are a set that the attacker cannot leave, and facts too.
"""

from typing import Any

from ..game.kernel import kernel
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, call, words
from ..solve.work.column import Array
from .compiled_game import CHECK, COST, EFFECT, TAG
from .context import (
    BASE,
    DONE,
    DOUBT,
    FAULT,
    HELPER,
    HORIZON,
    MARKED,
    MARKS,
    MAX_MARKS,
    MEMO,
    METHOD,
    NODES,
    OPEN,
    SLOTS,
    STOPPED,
    STRIDE,
    TOO_WIDE,
    WITHIN,
    cheapest,
    child_bound,
    expand,
    must_stop,
)
from .transposition import FOUND, recall, store, variant_of

HELD, UNKNOWN = -1, -2
"""Any other result is the attacker's win, within so many plies."""

# The words of a mark. Marks are a stack, and a hash table of slots points into it.
_CHECK, _TAG, _SLOT, _PLIES, _RELIED = range(5)
MARK_BYTES = 5 * WORD

_KIND = 2
_FALLEN = -1  # as _PLIES
_FAMILIAR = 1 << 30


@kernel
def fact(me: Any, record: Any, bound: int) -> int:
    data = recall(me[MEMO], record[CHECK], variant_of(record[TAG], _KIND, bound))
    return (data & FOUND - 1) - 1 if data else UNKNOWN


@kernel
def _slot_of(me: Any, record: Any, bound: int) -> int:
    """The address of the slot that has the address of a node's mark, or 0."""
    tag, count = variant_of(record[TAG], _KIND, bound), 2 * me[MAX_MARKS]
    at = (record[CHECK] + bound & (1 << 62) - 1) % count
    while words(me[SLOTS])[at]:
        mark = words(words(me[SLOTS])[at])
        ours = words(me[SLOTS])[at] >= me[MARKS] + MARK_BYTES * me[BASE]
        if ours and mark[_CHECK] == record[CHECK] and mark[_TAG] == tag:
            break
        at = (at + 1) % count
    return int(me[SLOTS] + WORD * at)


@kernel
def _result(reached: bool, bound: int, plies: int) -> int:
    return plies if reached == (bound > 0) else HELD


@kernel
def _follow(me: Any, context: int, child: int, bound: int, top: int, depth: int, plies: int) -> int:
    """The result of a move, for the parent's attacker."""
    effect = words(child)[EFFECT]
    wanted = child_bound(bound, effect)
    if ((wanted > 0) == (bound > 0)) == effect & 1:
        return call(me[HELPER], (context, child, wanted, top, depth + 1, plies - 1))
    # A gain has swapped the roles. No cycle has a gain, so the rest is a game of its own.
    within, me[WITHIN] = me[WITHIN], -1
    value, me[WITHIN] = call(me[METHOD], (context, child, wanted, top, depth + 1)), within
    return STOPPED if value == STOPPED else _result((value >= wanted) == effect & 1, bound, 0)


@Compiled
def visit(context: int, node: int, bound: int, top: int, depth: int, plies: int) -> int:
    me, record = words(context), words(node)
    result, slot = fact(me, record, bound), _slot_of(me, record, bound)
    if result != UNKNOWN and (result <= plies or me[WITHIN] < 0):
        return result
    if words(slot)[0] and words(words(slot)[0])[_PLIES] >= plies:
        words(words(slot)[0])[_RELIED] = 1
        return HELD
    began = me[NODES]
    if must_stop(me, node, bound, top, depth):
        return STOPPED
    low, _, count = expand(me, node, bound, top)
    if not count:
        return _result(low >= bound, bound, 0)

    if words(slot)[0]:
        me[OPEN] -= words(words(slot)[0])[_PLIES] == 0
    elif me[MARKED] == me[MAX_MARKS]:
        me[FAULT] = TOO_WIDE
        return STOPPED
    else:
        words(slot)[0] = me[MARKS] + MARK_BYTES * me[MARKED]
        new, me[MARKED] = words(words(slot)[0]), me[MARKED] + 1
        new[_CHECK], new[_TAG] = record[CHECK], variant_of(record[TAG], _KIND, bound)
        new[_SLOT], new[_RELIED] = slot, 0
    mark, above = words(words(slot)[0]), top + count * me[STRIDE]
    mark[_PLIES], me[OPEN] = plies, me[OPEN] + (plies == 0)

    # Known results come first, and the defender keeps to marked ground, which keeps it small.
    for at in range(top, above, me[STRIDE]):
        child = words(at)
        wanted = child_bound(bound, child[EFFECT])
        settled, marked = fact(me, child, wanted) != UNKNOWN, words(_slot_of(me, child, wanted))[0]
        child[COST] -= _FAMILIAR * (2 * settled + (bound <= 0 and marked != 0))
    result = HELD if bound > 0 or not plies else 0
    for _ in range(count if plies else 0):
        at = top + cheapest(me, top, count) * me[STRIDE]
        words(at)[COST], after = DONE, _follow(me, context, at, bound, above, depth, plies)
        if after == STOPPED:
            return STOPPED
        if after != HELD:
            result = max(result, after + 1)
        if (after != HELD) == (bound > 0):
            result = result if bound > 0 else HELD
            break
    if result == HELD:
        mark[_RELIED] = 1
    else:
        mark[_PLIES], me[DOUBT] = _FALLEN, me[DOUBT] | mark[_RELIED]
        store(me[MEMO], mark[_CHECK], mark[_TAG], result + 1, me[NODES] - began, 0)
    return result


@Compiled
def search(context: int, node: int, bound: int, top: int, depth: int) -> int:
    me = words(context)
    base, outer, hurried = me[MARKED], (me[BASE], me[OPEN], me[DOUBT]), me[WITHIN] >= 0
    me[BASE], plies = base, me[WITHIN] if hurried else me[HORIZON]
    while True:
        me[OPEN] = me[DOUBT] = 0
        began = me[NODES]
        result = call(me[HELPER], (context, node, bound, top, depth, plies))
        closed = result == HELD and not me[DOUBT] and (hurried or not me[OPEN])
        while me[MARKED] > base:
            me[MARKED] -= 1
            mark = words(me[MARKS] + MARK_BYTES * me[MARKED])
            words(mark[_SLOT])[0] = 0
            if closed and not hurried and mark[_PLIES] != _FALLEN:
                nodes = me[NODES] - began if me[MARKED] == base else 1
                store(me[MEMO], mark[_CHECK], mark[_TAG], HELD + 1, nodes, 0)
        if closed or result != HELD:
            me[BASE], me[OPEN], me[DOUBT] = outer
            return STOPPED if result == STOPPED else bound - ((result == HELD) == (bound > 0))
        plies += (2 + plies // 8) * (me[OPEN] > 0 and not hurried)


def abandon(me: Array, marks: Array, slots: Array) -> None:
    """Clear the marks of a search that an exception cut short, or the next would rely on them."""
    fields = MARK_BYTES // WORD
    addresses = marks[_SLOT : me[MARKED] * fields : fields]
    slots[(addresses - address_of(slots)) // WORD] = 0
    me[[MARKED, BASE, OPEN, DOUBT]] = 0

"""What the prover's methods share: a thread's context, and the steps at every node.

A method is a compiled function `(context, node, bound, top, depth)` of addresses and numbers. It
returns a value that reaches `bound`, and is then a lower bound of the node's, or one that does not
and is an upper bound; or STOPPED. `top` is where the stack of records is free.
"""

from typing import Any

from ..game.kernel import kernel
from ..game.search import NO_TT
from ..jit.pointers import WORD, call, fetch, words
from .compiled_game import CHECK, COST, EFFORT, HEADER, TAG, surveyed
from .transposition import bucket_of, recall, store

# The words of a context.
(
    SELF,  # the address of the context
    SURVEY,
    RECORD,
    ESTIMATE,
    METHOD,
    HELPER,  # a method's second function
    ENDINGS,
    MEMO,
    STRIDE,
    OUT,  # room for the moves of one state
    END,  # of the stack, less the records of one state
    NODES,
    POLL,  # the count of nodes at which to look up from the work
    LIMIT,
    HALT,  # set from outside
    FAULT,
    FLOOR,  # the depth of an ancestor that another thread has settled
    SHARED,  # the depth down to which another thread is on the same path
    PATH,
    PEERS,  # the address of every thread's path, if they work on one claim
    THREADS,
    NO_DRAWS,
    HORIZON,
    WITHIN,  # if not negative, the plies that an attacker has to win in
    MARKS,
    SLOTS,
    MAX_MARKS,
    MARKED,
    BASE,  # the first mark of the innermost search
    OPEN,
    DOUBT,
) = range(31)
CONTEXT = 32

TOO_DEEP, TOO_WIDE = 1, 2
DEEPEST = 4000
STEP = 3
"""Words for each depth of a path: the node's check, its address and the bound."""

STOPPED = -(1 << 20)
DONE = 1 << 60
"""As the cost of a move that needs no more search."""

_MOST = 2047
_POLL_NODES = 512
_SHARING_PLIES = 6


@kernel
def known(me: Any, record: Any) -> int:
    """A position's data in the memo."""
    return 0 if record[EFFORT] == NO_TT else recall(me[MEMO], record[CHECK], record[TAG])


@kernel
def bounds_of(data: int) -> tuple[int, int]:
    return (data & 0xFFF) - _MOST, _MOST - (data >> 12 & 0xFFF)


@kernel
def best_of(data: int) -> int:
    """The place of the move that last reached a bound, or -1."""
    return (data >> 24 & 0x3FFF) - 1


@kernel
def conclude(me: Any, record: Any, bound: int, value: int, best: int, nodes: int) -> int:
    """Remember a result, and return it."""
    if record[EFFORT] != NO_TT:
        data = known(me, record)
        low, high = bounds_of(data)
        low, high = (max(low, value), high) if value >= bound else (low, min(high, value))
        move = (best if best >= 0 else best_of(data)) + 1 & 0x3FFF
        payload = move << 24 | _MOST - high << 12 | low + _MOST
        store(me[MEMO], record[CHECK], record[TAG], payload, nodes, data)
    return value


@kernel
def child_bound(bound: int, effect: int) -> int:
    """A move gets `bound` if its child reaches this and the player moves again; else if not."""
    return bound - (effect >> 1) if effect & 1 else (effect >> 1) - bound + 1


@kernel
def gets(value: int, effect: int) -> int:
    return (effect >> 1) + (value if effect & 1 else -value)


@kernel
def expand(me: Any, node: int, bound: int, top: int) -> tuple[int, int, int]:
    """A node's bounds, and how many records of children begin at `top`."""
    answer = call(me[SURVEY], (node + HEADER * WORD, bound, me[OUT], me[ENDINGS]))
    low, high, count = surveyed(answer)
    if count:
        call(me[RECORD], (me[OUT], count, top, me[ENDINGS]))
        for child in range(top, top + count * me[STRIDE], me[STRIDE]):
            if words(child)[EFFORT] != NO_TT:
                fetch(bucket_of(me[MEMO], words(child)[CHECK]))
    return low, high, count


@kernel
def cheapest(me: Any, top: int, count: int) -> int:
    """The place of the next child to try, or -1."""
    best, least = -1, DONE
    for at in range(count):
        cost = words(top + at * me[STRIDE])[COST]
        best, least = (at, cost) if cost < least else (best, least)
    return best


@kernel
def is_busy(me: Any, check: int, depth: int) -> bool:
    """Whether another thread is at work on a position."""
    busy = False
    for thread in range(me[THREADS] if depth <= me[SHARED] + _SHARING_PLIES and check else 0):
        path = words(me[PEERS])[thread]
        busy |= (path != me[PATH]) & (words(path)[STEP * depth] == check)
    return busy


@kernel
def _poll(me: Any, depth: int) -> bool:
    me[POLL] = min(me[NODES] + _POLL_NODES, me[LIMIT])
    if me[HALT] or me[NODES] > me[LIMIT]:
        return True
    path, me[SHARED] = words(me[PATH]), 0
    for above in range(depth if me[THREADS] > 1 else 0):
        low, high = bounds_of(known(me, words(path[STEP * above + 1])))
        if not low < path[STEP * above + 2] <= high:
            me[FLOOR] = above
            return True
        if is_busy(me, path[STEP * above], above):
            me[SHARED] = above
    return False


@kernel
def must_stop(me: Any, node: int, bound: int, top: int, depth: int) -> bool:
    """Count a node, and put it on the path."""
    me[NODES] += 1
    if depth >= DEEPEST or top >= me[END]:
        me[FAULT] = TOO_DEEP
        return True
    step = words(me[PATH] + STEP * WORD * depth)
    step[0], step[1], step[2] = words(node)[CHECK], node, bound
    return me[NODES] > me[POLL] and _poll(me, depth)


@kernel
def resumes_here(me: Any, depth: int) -> bool:
    """After a child has STOPPED: whether that was only because this node is settled."""
    here: bool = me[FLOOR] == depth
    me[FLOOR] = -1 if here else me[FLOOR]
    return here

"""What the prover's methods share: a thread's context, and the steps at every node.

A method is a compiled function `(context, address, bound, top, depth)` of addresses and numbers. It
returns a value that reaches `bound`, and is then a lower bound of the node's, or one that does not
and is an upper bound; or STOPPED. `top` is where the stack of nodes is free.
"""

import ctypes

from ..game.kernel import kernel
from ..game.search import NO_TT
from ..jit.pointers import call, fetch, int64_at, pointer_to_struct, struct
from .compiled_game import NODE_BYTES, Node, node_at
from .listing import list_moves
from .transposition import bucket_of, probe, store


@struct
class Context(ctypes.Structure):
    """One thread's settings and state."""

    address: int
    expand: int
    """The addresses of a CompiledGame's three functions."""
    make_nodes: int
    evaluate: int
    method: int
    """The addresses of the method's two functions."""
    helper: int
    attack: int
    deepen: int
    """Those of the searches that a network guides."""
    net: int
    expansions: int
    written: int
    """Words that have gone into `expansions`."""
    endgames: int
    transpositions: int
    stride: int
    """Bytes from one node of the stack to the next."""
    out: int
    """Room for the moves of one board."""
    stack_end: int
    """Less the children of one node."""
    nodes: int
    next_poll: int
    """The count of nodes at which to look up from the work."""
    node_limit: int
    halt: int
    """Set from outside."""
    fault: int
    settled_depth: int
    """Of an ancestor that another thread has settled."""
    shared_depth: int
    """Down to here another thread is on the same path."""
    path: int
    peers: int
    """The address of every thread's path, if they work on one claim."""
    threads: int
    reopens: int
    """Proof numbers search the root's moves, although its result is known."""
    no_draws: int
    focus: int
    horizon: int
    within: int
    """If not negative, the plies that an attacker has to win in."""
    clock: int
    """If not 0, a zeroing move gives the attacker so many plies anew."""
    marks: int
    slots: int
    max_marks: int
    mark_count: int
    first_mark: int
    """Of the innermost search."""
    unexplored: int
    """How many marks lie at the horizon."""
    doubt: int
    """A mark that was relied on has fallen."""


@struct
class PathStep(ctypes.Structure):
    """A path has one for each depth, down to the node that its thread is at."""

    check: int
    node: int
    bound: int


context_at = pointer_to_struct(Context)
_step_at = pointer_to_struct(PathStep)
STEP_BYTES = ctypes.sizeof(PathStep)

TOO_DEEP, TOO_WIDE = 1, 2
DEEPEST = 4000

STOPPED = -(1 << 20)
DONE = 1 << 60
"""As the cost of a move that needs no more search."""

_MAX_VALUE = 2047
_POLL_NODES = 512
_SHARING_PLIES = 6


@kernel
def known(me: Context, node: Node) -> int:
    """A position's data in the transposition table."""
    return 0 if node.lookahead == NO_TT else probe(me.transpositions, node.check, node.tag)


@kernel
def bounds_of(data: int) -> tuple[int, int]:
    return (data & 0xFFF) - _MAX_VALUE, _MAX_VALUE - ((data >> 12) & 0xFFF)


@kernel
def best_of(data: int) -> int:
    """Which of the listed moves last reached a bound, or -1."""
    return ((data >> 24) & 0x3FFF) - 1


@kernel
def conclude(me: Context, node: Node, bound: int, value: int, best: int, nodes: int) -> int:
    """Remember a result, and return it."""
    if node.lookahead != NO_TT:
        data = known(me, node)
        low, high = bounds_of(data)
        low, high = (max(low, value), high) if value >= bound else (low, min(high, value))
        move = ((best if best >= 0 else best_of(data)) + 1) & 0x3FFF
        payload = (move << 24) | ((_MAX_VALUE - high) << 12) | (low + _MAX_VALUE)
        store(me.transpositions, node.check, node.tag, payload, nodes, data)
    return value


@kernel
def shown_value(me: Context, bound: int, reached: bool) -> int:
    """What a test of `bound` shows. With no draws, a side that cannot win has lost."""
    return 2 * reached - 1 if me.no_draws else bound - (not reached)


@kernel
def child_bound(bound: int, effect: int) -> int:
    """A move gets `bound` if its child reaches this and the player moves again; else if not."""
    return bound - (effect >> 1) if effect & 1 else (effect >> 1) - bound + 1


@kernel
def gets(value: int, effect: int) -> int:
    return (effect >> 1) + (value if effect & 1 else -value)


@kernel
def expand(me: Context, address: int, bound: int, top: int) -> tuple[int, int, int]:
    """A node's bounds, and how many children begin at `top`."""
    board = address + NODE_BYTES
    low, high, count = list_moves(me.net, me.expand, board, bound, me.out, me.endgames)
    if count:
        call(me.make_nodes, (me.out, count, top, me.endgames))
        for child in range(top, top + count * me.stride, me.stride):
            if node_at(child).lookahead != NO_TT:
                fetch(bucket_of(me.transpositions, node_at(child).check))
    return low, high, count


@kernel
def cheapest(me: Context, top: int, count: int) -> int:
    """Which child to try next, or -1."""
    best, least = -1, DONE
    for at in range(count):
        cost = node_at(top + at * me.stride).cost
        best, least = (at, cost) if cost < least else (best, least)
    return best


@kernel
def is_busy(me: Context, check: int, depth: int) -> bool:
    """Whether another thread is at work on a position."""
    busy = False
    if check and depth <= me.shared_depth + _SHARING_PLIES:
        for thread in range(me.threads):
            path = int64_at(me.peers)[thread]
            busy |= (path != me.path) & (_step_at(path + depth * STEP_BYTES).check == check)
    return busy


@kernel
def is_on_path(me: Context, check: int, bound: int, depth: int) -> bool:
    found = False
    for above in range(depth):
        step = _step_at(me.path + above * STEP_BYTES)
        found |= (step.check == check) & (step.bound == bound)
    return found


@kernel
def _poll(me: Context, depth: int) -> bool:
    me.next_poll = min(me.nodes + _POLL_NODES, me.node_limit)
    if me.halt or me.nodes > me.node_limit:
        return True
    me.shared_depth = 0
    if me.threads <= 1:
        return False
    for above in range(depth):
        step = _step_at(me.path + above * STEP_BYTES)
        low, high = bounds_of(known(me, node_at(step.node)))
        if not low < step.bound <= high:
            me.settled_depth = above
            return True
        if is_busy(me, step.check, above):
            me.shared_depth = above
    return False


@kernel
def must_stop(me: Context, address: int, bound: int, top: int, depth: int) -> bool:
    """Count a node, and put it on the path."""
    me.nodes += 1
    if depth >= DEEPEST or top >= me.stack_end:
        me.fault = TOO_DEEP
        return True
    step = _step_at(me.path + depth * STEP_BYTES)
    step.check = node_at(address).check
    step.node = address
    step.bound = bound
    return me.nodes > me.next_poll and _poll(me, depth)


@kernel
def resumes_here(me: Context, depth: int) -> bool:
    """After a child has STOPPED: whether that was only because this node is settled."""
    here: bool = me.settled_depth == depth
    me.settled_depth = -1 if here else me.settled_depth
    return here

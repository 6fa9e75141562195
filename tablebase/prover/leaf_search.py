"""The plain, bounded search that settles a proof's leaves. It is part of the checker.

It shares nothing with the prover's search but the game's rules and lemmas, and the tables. So it
works out for itself what a move gets. Costs only order the moves. Its cache compares whole
boards, and starts empty for each leaf.
"""

import ctypes
import threading

from ..array_types import Integers
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, allocate, call, int64_at, pointer_to_struct, struct
from .compiled_game import ANY, Claim, CompiledGame, expanded
from .endgames import EndgameTables
from .search_rules import COST, EFFECT, FIELDS


@struct
class _Context(ctypes.Structure):
    search: int
    """The address of `_holds`, by which it calls itself."""
    expand: int
    endgames: int
    width: int
    cache: int
    leaf: int
    """Its number, which keeps the cache's entries for other leaves from matching."""
    nodes_left: int
    stack_end: int


_context_at = pointer_to_struct(_Context)

_UNSETTLED = -1
_DEEPEST = 300
_CACHE_BITS = 16
_WORTH_CACHING = 4
_TRIED = 1 << 62
_STACK_BYTES = 1 << 23
_SCATTER = 0x2545F4914F6CDD1D


@Compiled
def _holds(context: int, board: int, bound: int, top: int, depth: int) -> int:
    """1 if the side to move can get `bound`, 0 if it cannot, or _UNSETTLED."""
    me = _context_at(context)
    own = int64_at(board)
    width, scattered = me.width, bound
    for word in range(2 * width):
        scattered = (scattered ^ (scattered >> 29) ^ own[word]) * _SCATTER
    place = (scattered >> (64 - _CACHE_BITS)) & ((1 << _CACHE_BITS) - 1)
    entry = int64_at(me.cache + place * (2 * width + 1) * WORD)
    asked = ((me.leaf << 16) + bound) << 1
    same = (entry[2 * width] & ~1) == asked
    for word in range(2 * width):
        same &= entry[word] == own[word]
    if same:
        return int(entry[2 * width] & 1)

    before = me.nodes_left
    me.nodes_left -= 1
    if before <= 0 or depth > _DEEPEST or top > me.stack_end:
        return _UNSETTLED
    low, _, count = expanded(call(me.expand, (board, bound, top, me.endgames)))
    moves = int64_at(top)
    size = FIELDS * width
    holds = int(low >= bound)
    for _ in range(count):
        at = 0
        for other in range(size, count * size, size):
            at = other if moves[other + COST * width] < moves[at + COST * width] else at
        moves[at + COST * width] = _TRIED
        gain = moves[at + EFFECT * width] >> 1
        again = moves[at + EFFECT * width] & 1
        wanted = bound - gain if again else gain - bound + 1
        above = top + count * size * WORD
        reached = call(me.search, (context, top + at * WORD, wanted, above, depth + 1))
        if reached == _UNSETTLED:
            return _UNSETTLED
        if reached == again:
            holds = 1
            break
    if before - me.nodes_left >= _WORTH_CACHING:
        for word in range(2 * width):
            entry[word] = own[word]
        entry[2 * width] = asked | holds
    return holds


class LeafSearch:
    """Threads may share one."""

    def __init__(self, compiled: CompiledGame, endgames: EndgameTables) -> None:
        self._compiled = compiled
        self._endgames = endgames
        self._local = threading.local()
        self.leaf_nodes = compiled.heuristics.leaf_nodes
        self._search = _holds.address()
        self._expand = compiled.expand.address()

    def _workspace(self) -> tuple[_Context, Integers]:
        """This thread's context and stack."""
        own, compiled = self._local, self._compiled
        if not hasattr(own, "context"):
            own.stack = allocate(_STACK_BYTES + compiled.listing)
            own.cache = allocate((WORD * (2 * compiled.width + 1)) << _CACHE_BITS)
            own.context = me = _Context.from_buffer(allocate(ctypes.sizeof(_Context)).data)
            me.search = self._search
            me.expand = self._expand
            me.endgames = self._endgames.address
            me.width, me.cache = compiled.width, address_of(own.cache)
            me.stack_end = address_of(own.stack) + _STACK_BYTES
        return own.context, own.stack

    def holds(self, claim: Claim, limit: int) -> bool | None:
        """None if that takes more than so many positions."""
        me, stack = self._workspace()
        me.leaf = me.leaf + 1
        me.nodes_left = limit
        bound = claim.bound - self._compiled.load(claim.key, stack)
        board = address_of(stack)
        answer = _holds(ctypes.addressof(me), board, bound, board + 2 * me.width * WORD, 0)
        return None if answer == _UNSETTLED else bool(answer)

    def tabled(self, key: int) -> int | None:
        """An unfinished position's value, if a table gives it."""
        if not self._endgames.folders:
            return None
        me, stack = self._workspace()
        lead = self._compiled.load(key, stack)
        low, high, _ = expanded(self._compiled.expand(address_of(stack), ANY, 0, me.endgames))
        return low + lead if low == high else None

"""The plain, bounded search that settles a proof's leaves. It is part of the checker.

It shares nothing with the prover's search but the game's `bounds` and `moves` and the tables. Costs
only order the moves. Its cache compares whole states, and starts empty for each leaf.
"""

import threading

from ..game.search import FIELDS
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, call, words
from ..solve.work.column import Array
from .compiled_game import ANY, Claim, CompiledGame, room, surveyed
from .endgames import EndgameTables

# The words of a context.
_SELF, _SURVEY, _ENDINGS, _WIDTH, _CACHE, _LEAF, _LEFT, _END = range(8)

_UNSETTLED = -1
_DEEPEST = 300
_CACHE_BITS = 16
_WORTH_CACHING = 4
_TRIED = 1 << 62
_STACK_BYTES = 1 << 23
_SCATTER = 0x2545F4914F6CDD1D


@Compiled
def _holds(context: int, state: int, bound: int, top: int, depth: int) -> int:
    """1 if the side to move can get `bound`, 0 if it cannot, or _UNSETTLED."""
    me, own = words(context), words(state)
    width, scattered = me[_WIDTH], bound
    for word in range(2 * width):
        scattered = (scattered ^ scattered >> 29 ^ own[word]) * _SCATTER
    place = scattered >> 64 - _CACHE_BITS & (1 << _CACHE_BITS) - 1
    entry = words(me[_CACHE] + place * (2 * width + 1) * WORD)
    asked = (me[_LEAF] << 16) + bound << 1
    same = entry[2 * width] & ~1 == asked
    for word in range(2 * width):
        same &= entry[word] == own[word]
    if same:
        return int(entry[2 * width] & 1)

    before = me[_LEFT]
    me[_LEFT] -= 1
    if before <= 0 or depth > _DEEPEST or top > me[_END]:
        return _UNSETTLED
    low, _, count = surveyed(call(me[_SURVEY], (state, bound, top, me[_ENDINGS])))
    moves, size, holds = words(top), FIELDS * width, int(low >= bound)
    for _ in range(count):
        at = 0
        for other in range(size, count * size, size):
            at = other if moves[other + 3 * width] < moves[at + 3 * width] else at
        moves[at + 3 * width] = _TRIED
        gain, again = moves[at + 2 * width] >> 1, moves[at + 2 * width] & 1
        wanted, above = bound - gain if again else gain - bound + 1, top + count * size * WORD
        reached = call(me[_SELF], (context, top + at * WORD, wanted, above, depth + 1))
        if reached == _UNSETTLED:
            return _UNSETTLED
        if reached == again:
            holds = 1
            break
    if before - me[_LEFT] >= _WORTH_CACHING:
        for word in range(2 * width):
            entry[word] = own[word]
        entry[2 * width] = asked | holds
    return holds


class LeafSearch:
    """Threads may share one."""

    def __init__(self, port: CompiledGame, endings: EndgameTables) -> None:
        self._port, self._endings, self._local = port, endings, threading.local()
        self.leaf_nodes = port.tactics.leaf_nodes
        self._functions = _holds.address(), port.survey.address()

    def _rooms(self) -> list[Array]:
        """This thread's context, stack and cache."""
        if not hasattr(self._local, "rooms"):
            port, entry = self._port, WORD * (2 * self._port.width + 1)
            sizes = 8 * WORD, _STACK_BYTES + port.listing, entry << _CACHE_BITS
            me, stack, cache = self._local.rooms = list(map(room, sizes))
            me[:_LEAF] = *self._functions, self._endings.address, port.width, address_of(cache)
            me[_END] = address_of(stack) + _STACK_BYTES
        return list(self._local.rooms)

    def holds(self, claim: Claim, limit: int) -> bool | None:
        """None if that takes more than so many positions."""
        port, (me, stack, _) = self._port, self._rooms()
        me[_LEAF], me[_LEFT] = me[_LEAF] + 1, limit
        bound, state = claim.bound - port.load(claim.key, stack), address_of(stack)
        answer = _holds(address_of(me), state, bound, state + 2 * port.width * WORD, 0)
        return None if answer == _UNSETTLED else bool(answer)

    def tabled(self, key: int) -> int | None:
        """An unfinished position's value, if a table gives it."""
        if not self._endings.folders:
            return None
        stack = self._rooms()[1]
        banked = self._port.load(key, stack)
        low, high, _ = surveyed(self._port.survey(address_of(stack), ANY, 0, self._endings.address))
        return low + banked if low == high else None

"""The plain, bounded search that settles a proof's leaves. It is part of the checker.

It shares with the prover's search only the lists of moves, from the game's rules and lemmas, and
the tables. So it works out for itself what a move gets. Costs only order the moves.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import NamedTuple, Self

from ..array_types import Integers
from ..game.position import Position
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, allocate, call, int64_at
from .cell_network import Workspace
from .compiled_game import ANY, Claim, CompiledGame, copy_words, expanded
from .endgames import EndgameTables
from .leaf_attack import attack, attacker_wins
from .leaf_cache import (
    MAX_LEAF,
    UNSETTLED,
    LeafContext,
    context_at,
    gives_up,
    pair_of,
    recall,
    remember,
)
from .listing import list_moves
from .search_rules import COST, EFFECT, FIELDS, Method

CACHE_BYTES = 1 << 27
"""The most that a thread has."""

_WORTH_CACHING = 4
_TRIED = 1 << 62
_STACK_BYTES = 1 << 23


@Compiled
def _holds(context: int, board: int, bound: int, top: int, depth: int, hope: int) -> int:
    """1 if the side to move can get `bound`, 0 if it cannot, or UNSETTLED.

    `hope` is 1 or -1 if the answer is expected to be yes or no. A move of the side that is
    expected to succeed may then use only half of the positions that are left.
    """
    me = context_at(context)
    width = me.width
    before = me.nodes_left
    if gives_up(me, top, depth):
        return UNSETTLED
    stand_in, listing = board if me.leaf else top, top + 2 * width * WORD
    is_cached = me.leaf != 0 or call(me.identify, (board, stand_in)) != 0
    pair = pair_of(me, stand_in, bound) if is_cached else 0
    recalled = recall(me, pair, stand_in, bound) if pair else UNSETTLED
    if recalled != UNSETTLED:
        return recalled

    low, _, listed = list_moves(me.net, me.expand, board, bound, listing, me.endgames)
    moves = int64_at(listing)
    size = FIELDS * width
    holds = int(low >= bound)
    for untried in range(listed - 1, -1, -1):
        at = 0
        for other in range(size, listed * size, size):
            at = other if moves[other + COST * width] < moves[at + COST * width] else at
        moves[at + COST * width] = _TRIED
        gain = moves[at + EFFECT * width] >> 1
        again = moves[at + EFFECT * width] & 1
        wanted = bound - gain if again else gain - bound + 1
        above = listing + listed * size * WORD
        child, childs_hope = listing + at * WORD, hope if again else -hope
        reserved = me.nodes_left // 2 if hope > 0 and untried else 0
        me.nodes_left -= reserved
        reached = call(me.search, (context, child, wanted, above, depth + 1, childs_hope))
        me.nodes_left += reserved
        if reached == again:
            holds = 1
            break
        if reached == UNSETTLED:
            holds = UNSETTLED
            if reserved <= 0:
                break
    if pair and holds != UNSETTLED and before - me.nodes_left >= _WORTH_CACHING:
        remember(me, pair, stand_in, bound, holds, before - me.nodes_left)
    return holds


@Compiled
def _unrefuted(expand: int, endgames: int, bound: int, size: int, listing: int, count: int) -> int:
    """Keep the moves after which no lemma shows at once that the other side gets `bound`."""
    kept = 0
    for move in range(listing, listing + count * size, size):
        if expanded(call(expand, (move, bound, 0, endgames)))[0] < bound:
            copy_words(move, listing + kept * size, size)
            kept += 1
    return kept


class _Workspace(NamedTuple):
    context: LeafContext
    stack: Integers
    cache: Integers
    network: Workspace | None


class LeafSearch:
    """Threads may share one. Leaving a `with` ends their searches."""

    def __init__(
        self, compiled: CompiledGame, endgames: EndgameTables, cache_bytes: int = CACHE_BYTES
    ) -> None:
        """`cache_bytes` is for each thread."""
        self._compiled = compiled
        self._endgames = endgames
        self._pair_bytes = 2 * (2 * compiled.width + 1) * WORD
        pairs = min(cache_bytes, CACHE_BYTES) // self._pair_bytes
        self._cache_bits = max(pairs.bit_length() - 1, 1)
        self._every: list[_Workspace] = []
        self._idle: list[_Workspace] = []
        self._is_halted = False
        self.leaf_nodes = compiled.heuristics.leaf_nodes
        self._addresses = compiled.expand.address(), compiled.identify.address()
        self._leaves = count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_halted = True
        for own in self._every:
            own.context.halt = 1

    @contextmanager
    def _workspace(self) -> Iterator[_Workspace]:
        """The last one used, so that work done one task at a time is the same on every run."""
        try:
            own = self._idle.pop()
        except IndexError:
            own = self._new_workspace()
            self._every.append(own)
            own.context.halt = self._is_halted
        try:
            yield own
        finally:
            self._idle.append(own)

    def _new_workspace(self) -> _Workspace:
        stack = allocate(_STACK_BYTES + 2 * self._compiled.listing)
        cache = allocate(self._pair_bytes << self._cache_bits)
        me = LeafContext.from_buffer(allocate(ctypes.sizeof(LeafContext)).data)
        me.expand, me.identify = self._addresses
        me.endgames, me.width = self._endgames.address, self._compiled.width
        me.cache, me.cache_bits = address_of(cache), self._cache_bits
        me.stack_end = address_of(stack) + _STACK_BYTES
        network = self._compiled.heuristics.cell_network
        own = self._compiled.workspace() if network and network.sees_all else None
        me.net = ctypes.addressof(own.net) if own else 0
        return _Workspace(me, stack, cache, own)

    def holds(self, claim: Claim, limit: int, expected: bool | None = None) -> bool | None:
        """None if that takes more than so many positions.

        An expected answer is never trusted. It stops one poor move from using the whole limit.
        """
        with self._workspace() as (me, stack, *_):
            me.nodes_left = limit
            bound = claim.bound - self._compiled.load(claim.key, stack)
            board = address_of(stack)
            given = ctypes.addressof(me), board, bound, board + 2 * me.width * WORD, 0
            if self._compiled.is_guided(bound):
                me.search, me.leaf = attack.address(), 0
                if attacker_wins(*given):
                    return bound > 0
            me.search = _holds.address()
            if self._compiled.method is Method.CYCLIC:
                # Another order of moves may go round for ever. So whether a leaf is settled
                # must owe nothing to other leaves, or to mirror images.
                me.leaf = next(self._leaves) % MAX_LEAF + 1
            answer = _holds(*given, {True: 1, False: -1, None: 0}[expected])
        return None if answer == UNSETTLED else bool(answer)

    def tabled(self, key: int) -> int | None:
        """An unfinished position's value, if a table gives it."""
        if not self._endgames.folders:
            return None
        with self._workspace() as (me, stack, *_):
            lead = self._compiled.load(key, stack)
            low, high, _ = expanded(self._compiled.expand(address_of(stack), ANY, 0, me.endgames))
        return low + lead if low == high else None

    def tries(self, position: Position, bound: int) -> list[Position] | None:
        """The children by which the mover might get a bound; None if a lemma shows that it can."""
        compiled, endgames = self._compiled, self._endgames.address
        if not compiled.lemmas.prune or position.game.key_logic.effect_bits:
            return list(position.children().values())
        size = FIELDS * compiled.width * WORD
        sift = partial(_unrefuted, self._addresses[0], endgames, 1 - bound, size)
        # Among cycles, a win needs a row that brings it nearer.
        is_cyclic = compiled.method is Method.CYCLIC
        low, boards = compiled.moves_of(position.key, bound, endgames, None if is_cyclic else sift)
        return None if low >= bound else [compiled.child(position, board) for board in boards]

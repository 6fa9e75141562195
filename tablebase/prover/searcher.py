"""One thread's part of a search: its context, and the questions that it answers."""

import ctypes
import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..errors import UnfinishedError
from ..game.position import Position
from ..game.search import WINNING
from ..game.value import Value
from ..jit.compiled import Compiled
from ..jit.pointers import WORD, address_of, allocate, call
from . import alphabeta, cyclic_search, dfpn, effort_search
from .attack import HOPELESS, attack
from .compiled_game import NO_LIMIT, REGARDLESS, Claim, CompiledGame, copy_words, node_at
from .context import (
    DEEPEST,
    STEP_BYTES,
    STOPPED,
    TOO_DEEP,
    TOO_WIDE,
    Context,
    bounds_of,
    conclude,
    context_at,
    known,
)
from .cyclic_search import MARK_BYTES, assume, fact, fact_data
from .endgames import EndgameTables
from .expansions import EXPANSION_BYTES
from .network import PROMISING
from .search_rules import FIELDS, Method
from .transposition import probe, store, variant_of, work_of

_METHODS: dict[Method, tuple[Compiled[..., int], Compiled[..., int]]] = {
    Method.ALPHA_BETA: (alphabeta.search, alphabeta.shallow_search),
    Method.PROOF_NUMBERS: (dfpn.search, dfpn.deepen),
    Method.CYCLIC: (cyclic_search.search, cyclic_search.visit),
}
LookUp = Callable[[Position], Value | None]

_NOTE = 3  # a kind of entry in the transposition table
_ASSUMED_WORK = 1 << 30  # so that the entry stays
_STACK_BYTES = 1 << 25
_FAULTS = {
    TOO_DEEP: "a line of play is too long to search, so try a smaller size",
    TOO_WIDE: "the positions that can repeat do not fit, so allow more --memory",
}


@Compiled
def _inspect(context: int, address: int, bound: int, salt: int) -> tuple[int, int, int]:
    me = context_at(context)
    node = node_at(address)
    note = probe(me.transpositions, node.check ^ salt, variant_of(node.tag, _NOTE, bound))
    noted = note & 3 if node.lookahead >= 0 else 0
    return work_of(known(me, node) or fact_data(me, node, bound)), fact(me, node, bound), noted


@Compiled
def _note(context: int, address: int, bound: int, salt: int, note: int, work: int) -> None:
    node = node_at(address)
    tag = variant_of(node.tag, _NOTE, bound)
    store(context_at(context).transpositions, node.check ^ salt, tag, note, work, 0)


@Compiled
def _assume(context: int, address: int, bound: int, value: int, is_cyclic: bool) -> None:
    me = context_at(context)
    if is_cyclic:
        assume(me, node_at(address), bound, value >= bound, _ASSUMED_WORK)
    else:
        conclude(me, node_at(address), bound, value, -1, _ASSUMED_WORK)


@Compiled
def _known_to_give(context: int, top: int, bound: int, size: int, listing: int, count: int) -> int:
    """Keep the listed moves that are known to get a bound."""
    me, kept = context_at(context), 0
    for move in range(listing, listing + count * size, size):
        copy_words(move, me.out, size)
        call(me.make_nodes, (me.out, 1, top, me.endgames))
        if bounds_of(known(me, node_at(top)))[1] <= -bound:
            copy_words(move, listing + kept * size, size)
            kept += 1
    return kept


class Knowledge(NamedTuple):
    work: int
    """About how many positions its search took."""
    plies: int
    """With cycles, the length of the attacker's win, or less than 0."""
    note: int
    """What `Searcher.note` left, or 0."""


class Halted(Exception):
    """A task was stopped from outside."""


class Searcher:
    def __init__(self, compiled: CompiledGame, endgames: EndgameTables, marks: int) -> None:
        self._compiled = compiled
        self._method, helper = _METHODS[compiled.method]
        spare = compiled.stride * (compiled.game.move_limit + 1) + compiled.listing
        self._stack = allocate(_STACK_BYTES + spare)
        self._out = allocate(compiled.listing)
        self._path = allocate(STEP_BYTES * (DEEPEST + 2))
        self._marks = allocate(marks * MARK_BYTES)
        self._slots = allocate(2 * marks * WORD)
        self._expansions = allocate(EXPANSION_BYTES)
        self._root = address_of(self._stack)
        self.book: LookUp = lambda position: None
        self.headway = compiled.heuristics.headway or (lambda key: 0)
        # A note holds only for the tables that it was made with.
        tables = [table.manifest.variant for table in endgames.folders]
        self._salt = zlib.crc32(repr(tables).encode())

        self.context = me = Context.from_buffer(allocate(ctypes.sizeof(Context)).data)
        self._address = me.address = ctypes.addressof(me)
        me.expand, me.make_nodes = compiled.expand.address(), compiled.make_nodes.address()
        me.evaluate = compiled.evaluate.address()
        me.method, me.helper = self._method.address(), helper.address()
        me.attack = attack.address() if compiled.heuristics.network else 0
        if compiled.heuristics.cell_network:
            self._workspace = compiled.workspace()
            me.net = ctypes.addressof(self._workspace.net)
            self._method, me.deepen = effort_search.search, effort_search.deepen.address()
        me.expansions = address_of(self._expansions)
        me.endgames, me.stride = endgames.address, compiled.stride
        me.out, me.path = address_of(self._out), address_of(self._path)
        me.stack_end = self._root + _STACK_BYTES
        me.no_draws = not compiled.lemmas.draws
        me.horizon, me.focus = compiled.heuristics.horizon, compiled.heuristics.focus
        me.marks, me.slots, me.max_marks = address_of(self._marks), address_of(self._slots), marks

    def _enter(self, claim: Claim) -> int:
        """Returns the points that the root's board leaves out."""
        lead = self._compiled.load(claim.key, self._out)
        self._compiled.make_nodes(address_of(self._out), 1, self._root, self.context.endgames)
        return lead

    def test(
        self, claim: Claim, limit: int = NO_LIMIT, within: int = -1, clock: int = 0
    ) -> int | None:
        """A lower bound if the claim holds, else an upper one; None after so many positions.

        With cycles, `within` asks instead what the attacker can get in so many plies. With a
        `clock` too, each zeroing move gives it that many anew.
        """
        me = self.context
        lead = self._enter(claim)
        me.next_poll = 0
        me.node_limit = me.nodes + limit
        me.settled_depth, me.fault = -1, 0
        me.within, me.clock = within, clock
        given = self._address, self._root, claim.bound - lead, self._root + self._compiled.stride, 0
        try:
            is_guided = within < 0 and self._compiled.is_guided(claim.bound - lead)
            is_stopped = is_guided and attack(*given, HOPELESS) == STOPPED
            value = STOPPED if is_stopped else self._method(*given)
        except Exception:
            cyclic_search.abandon(me)
            raise
        if me.fault:
            raise UnfinishedError(_FAULTS[me.fault])
        if me.halt and value == STOPPED:
            raise Halted
        return None if value == STOPPED else value + lead

    def retrace(self, claim: Claim) -> None:
        """Search a claim that holds, so that a move which shows it is known too."""
        self.context.reopens = True
        try:
            self.test(claim)
        finally:
            self.context.reopens = False

    def likely(self, position: Position, bound: int) -> list[Position]:
        """In a game that shows its lines: the children known to give a bound, or a lemma's."""
        compiled, endgames = self._compiled, self.context.endgames
        if not compiled.game.shows_line:
            return []
        size = FIELDS * compiled.width * WORD
        sift = partial(_known_to_give, self._address, self._root, bound, size)
        low, costs = compiled.moves_of(position.key, bound, endgames, sift)
        if low >= bound:
            return self._in_order(position, WINNING if low > 0 else REGARDLESS)[:1]
        return [compiled.child(position, board) for board in costs]

    def defences(self, position: Position) -> list[Position]:
        """Of a lost position in such a game: the children that no lemma rules out, best first."""
        return self._in_order(position, REGARDLESS)

    def _in_order(self, position: Position, wanted: int) -> list[Position]:
        _, costs = self._compiled.moves_of(position.key, wanted, self.context.endgames)
        boards = sorted(costs, key=costs.__getitem__)
        return [self._compiled.child(position, board) for board in boards]

    def first_bound(self, position: Position) -> int:
        """The claim to test first: the network's, for the side that it favours; or else a win."""
        network = self._compiled.heuristics.network
        if not network or position.is_over:
            return 1
        looks = {1: PROMISING}
        for bound in (network.bound, 1 - network.bound):
            low, costs = self._compiled.moves_of(position.key, bound, self.context.endgames)
            is_won = not costs and (low >= bound) == (bound > 0)
            looks[bound] = abs(min(costs.values(), default=0 if is_won else PROMISING))
        return min(looks, key=looks.__getitem__)

    def assume(self, claim: Claim, value: int) -> None:
        """Take an answer of `test` from elsewhere."""
        lead = self._enter(claim)
        is_cyclic = self._compiled.method is Method.CYCLIC
        _assume(self._address, self._root, claim.bound - lead, value - lead, is_cyclic)

    def inspect(self, claim: Claim) -> Knowledge:
        bound = claim.bound - self._enter(claim)
        work, plies, note = _inspect(self._address, self._root, bound, self._salt)
        return Knowledge(1 << work, plies, note)

    def note(self, claim: Claim, note: int, work: int) -> None:
        """Keep a number from 1 to 3 with a claim, for as long as so much work deserves."""
        _note(self._address, self._root, claim.bound - self._enter(claim), self._salt, note, work)

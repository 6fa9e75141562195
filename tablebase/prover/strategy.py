"""Writing down what a search has found: one side's strategy, a ply at a time."""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import UnfinishedError
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..progress import Advance
from ..store.proof import REST, SEARCH, TABLE, TERMINAL, Row
from .claims import Contradiction, securing
from .compiled_game import Claim
from .context import DEEPEST
from .leaf_search import LeafSearch
from .parts import Found, Parts
from .search import Search
from .search_rules import Method
from .searcher import Searcher

WRITTEN_OUT = 20_000
"""Rows, within which a strategy leaves nothing to a search."""

_ANY = 1 << 30
_SETTLED, _UNSETTLED = 1, 2
_BOUND_BITS = 16

_Node = int
"""A class where a strategy's player must secure a bound: | key | turn, 1 bit | bound, 16 |"""


class Goal(NamedTuple):
    position: Position
    bound: int
    ply: int = 0


class _Step(NamedTuple):
    """What a node's row will say."""

    move: str | None = None
    leaf: str | None = None
    children: tuple[_Node, ...] = ()

    @property
    def stops(self) -> bool:
        return self.leaf not in (None, REST)


class _Plan(NamedTuple):
    choices: list[_Step]
    """Any one will do."""
    within: int = _ANY
    """The plies in which the children must be won."""
    settled: Sequence[_Node] = ()
    """Children that a finished part leaves to a search."""


_STOPS = {leaf: _Step(leaf=leaf) for leaf in (TERMINAL, TABLE, SEARCH)}
_WAITING = _Step()


def _node_of(position: Position, bound: int) -> _Node:
    place = 2 * position.canonical().key + position.turn
    return (place << _BOUND_BITS) + bound + (1 << (_BOUND_BITS - 1))


class Strategy:
    """A win among cycles must get nearer with each move, so its nodes have a limit on plies."""

    def __init__(self, search: Search, leaf_search: LeafSearch, parts: Parts, player: int) -> None:
        self._search = search
        self._leaf_search = leaf_search
        self._parts = parts
        self._player = player
        self._game = search.compiled.game
        self._has_leaves = False
        self._start: _Node | None = None
        self._steps: dict[_Node, _Step] = {}
        self._limits: dict[_Node, int] = {}

    def explore(self, goals: Sequence[Goal], whole: int, most: int, advance: Advance) -> None:
        """Up to about `whole` nodes, nothing is left to a search. More than `most` do not fit."""
        layer = list(dict.fromkeys(_node_of(position, bound) for position, bound, _ in goals))
        self._start = layer[0] if goals[0].ply == 0 else None
        self._steps = dict.fromkeys(layer, _WAITING)
        alone = self._search.is_small
        while layer:
            tasks = [(node, self._limits.get(node, _ANY)) for node in layer]
            due = dict[_Node, None]()
            for node, plan in zip(layer, self._search.each(self._plan, tasks, alone), strict=True):
                due |= dict.fromkeys(self._adopt(node, plan))
                advance(1)
                if len(self._steps) > most:
                    raise UnfinishedError("the proof's rows do not fit, so allow more --memory")
            layer = list(due)
            self._has_leaves |= len(self._steps) + len(layer) * self._game.max_moves > whole

    def rows(self, goals: Sequence[Goal]) -> Iterator[Row]:
        """In the order in which the checker meets them."""
        queue = deque((_node_of(position, bound), ply) for position, bound, ply in goals)
        due = {hash(self._row(node, 0)[:4]) for node in self._needed([node for node, _ in queue])}
        while queue:
            node, ply = queue.popleft()
            row = self._row(node, ply)
            if hash(row[:4]) in due:
                due.remove(hash(row[:4]))
                queue.extend((child, ply + 1) for child in self._steps[node].children)
                yield row

    def _needed(self, roots: list[_Node]) -> set[_Node]:
        """All that play can reach, but for the replies that a `rest` row stops at."""
        needed, waiting = set(roots), roots
        while waiting:
            step = self._steps[waiting.pop()]
            for child in step.children:
                if child not in needed and not (step.leaf == REST and self._steps[child].stops):
                    needed.add(child)
                    waiting.append(child)
        return needed

    def _row(self, node: _Node, ply: int) -> Row:
        position, bound = self._parse(node)
        move, leaf, _ = self._steps[node]
        return Row(
            position.board, PLAYERS[position.turn], PLAYERS[self._player], bound, move, leaf, ply
        )

    def _parse(self, node: _Node) -> tuple[Position, int]:
        place, bound = divmod(node, 1 << _BOUND_BITS)
        return Position(self._game, place >> 1, place & 1), bound - (1 << (_BOUND_BITS - 1))

    def _adopt(self, node: _Node, plan: _Plan) -> Iterator[_Node]:
        """Yields the children that need a plan, or a quicker one."""
        steps, limits = self._steps, self._limits
        if steps[node].stops:
            return
        known = (step for step in plan.choices if all(map(steps.__contains__, step.children)))
        steps[node] = step = next(known, plan.choices[0])
        for child in plan.settled:
            steps[child] = _STOPS[TERMINAL if self._parse(child)[0].is_over else SEARCH]
        if plan.within != _ANY:
            limits[node] = min(limits.get(node, _ANY), plan.within + 1)
        for child in step.children:
            if plan.within < limits.get(child, _ANY) and self._parse(child)[1] > 0:
                limits[child] = plan.within
            elif child in steps:
                continue
            if not steps.setdefault(child, _WAITING).stops:
                yield child

    def _plan(self, searcher: Searcher, task: tuple[_Node, int]) -> _Plan:
        node, limit = task
        position, bound = self._parse(node)
        if position.is_over:
            return _Plan([_STOPS[TERMINAL]])
        own = position.turn == self._player
        claim = Claim(position.key, bound if own else 1 - bound)
        tabled = self._leaf_search.tabled(position.key) is not None
        if tabled and node != self._start:
            return _Plan([_STOPS[TABLE]])
        if copied := self._copy(node):
            return copied
        if self._has_leaves and self._settles(searcher, claim, own):
            return _Plan([_STOPS[SEARCH]])
        within = _ANY
        if self._search.compiled.method is Method.CYCLIC and bound > 0 and not tabled:
            # A lemma says that a win is there, but not which move brings it nearer.
            if self._confirms(claim, own, 1):
                return _Plan([_STOPS[SEARCH]])
            searcher.test(claim, within=-1 if limit == _ANY else limit)
            plies = searcher.inspect(claim).plies
            within = min(limit, plies if plies > 0 else DEEPEST) - 1
            if within < 0:
                raise Contradiction(f"the win at {position.board} comes no nearer")
        if not own:
            return _Plan([self._replies(position, bound, is_rest=self._has_leaves)], within)
        moves = securing(searcher, position, bound, -1 if within == _ANY else within)
        choices = [self._move(position, bound, move) for move in moves]
        finished = [step for step in choices if self._finished(step.children[0])]
        return _Plan(finished or choices, within)

    def _move(self, position: Position, bound: int, move: str) -> _Step:
        child = position.moves()[move]
        return _Step(sys.intern(move), None, (_node_of(child, bound - position.gain(child)),))

    def _replies(self, position: Position, bound: int, *, is_rest: bool) -> _Step:
        replies = self._leaf_search.tries(position, 1 - bound) if is_rest else None
        replies = list(position.children().values()) if replies is None else replies
        nodes = dict.fromkeys(_node_of(child, bound + position.gain(child)) for child in replies)
        return _Step(None, REST if is_rest else None, tuple(nodes))

    def _finished(self, node: _Node) -> list[Found]:
        position, bound = self._parse(node)
        return self._parts.rows(position, self._player, bound)

    def _copy(self, node: _Node) -> _Plan | None:
        """From a finished part."""
        position, bound = self._parse(node)
        for strategy, is_movers, _, move, leaf in self._finished(node)[:1]:
            if leaf == SEARCH and self._may_stop(node):
                return _Plan([_STOPS[SEARCH]])
            if is_movers and move in position.moves():
                return _Plan([self._move(position, bound, str(move))])
            if not is_movers and leaf in (None, REST):
                step = self._replies(position, bound, is_rest=leaf == REST)
                settled = [
                    child
                    for child in (step.children if leaf == REST else ())
                    if all(own.strategy != strategy for own in self._finished(child))
                ]
                return _Plan([step], settled=list(filter(self._may_stop, settled)))
        return None

    def _may_stop(self, node: _Node) -> bool:
        """The start keeps its move, unless that might lead round a cycle to the start again."""
        is_cyclic = self._search.compiled.method is Method.CYCLIC
        return node != self._start or (is_cyclic and self._parse(node)[1] > 0)

    def _settles(self, searcher: Searcher, claim: Claim, holds: bool) -> bool:
        """Whether the checker's search will. The answer is noted, for a run that resumes."""
        leaf_nodes, (work, _, note) = self._leaf_search.leaf_nodes, searcher.inspect(claim)
        if note or work > leaf_nodes // 2:
            return note == _SETTLED
        is_settled = self._confirms(claim, holds, leaf_nodes)
        searcher.note(claim, _SETTLED if is_settled else _UNSETTLED, leaf_nodes)
        return is_settled

    def _confirms(self, claim: Claim, holds: bool, limit: int) -> bool:
        """Whether the checker's search agrees, within so many positions."""
        found = self._leaf_search.holds(claim, limit)
        if found is not None and found != holds:
            board = self._game.notation.board(claim.key)
            raise Contradiction(f"the two searches differ at {board}")
        return found is not None

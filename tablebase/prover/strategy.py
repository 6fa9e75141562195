"""Writing down what a search has found: each side's strategy, a ply at a time."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ..errors import UnfinishedError
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..progress import Advance
from ..store.proof import SEARCH, TABLE, TERMINAL, Row, RowKey
from .claims import securing
from .compiled_game import Claim
from .context import DEEPEST
from .leaf_search import LeafSearch
from .search import Search, Searcher
from .search_rules import Method

ROW_BYTES = 900
"""While a proof is written or checked."""

_WRITTEN_OUT = 20_000  # rows, within which a strategy leaves nothing to a search
_ANY = 1 << 30
_SETTLED, _UNSETTLED = 1, 2


class _Node(NamedTuple):
    """A position where a strategy's player must secure a bound."""

    position: Position
    bound: int


class _Plan(NamedTuple):
    board: str
    leaf: str | None
    choices: list[tuple[str, _Node]]
    """Every reply; or the player's own sound moves, of which one is needed."""
    within: int = _ANY
    """The plies in which the children must be won."""


class Strategy:
    """A win among cycles must get nearer with each move, so its nodes have a limit on plies."""

    def __init__(self, search: Search, player: int, max_rows: int) -> None:
        self._search = search
        self._player = player
        self._max_rows = max_rows
        self._game = search.compiled.game
        self._leaf_search = LeafSearch(search.compiled, search.endgames)
        self._alone, self._has_leaves = search.is_small, False
        self._plans: dict[_Node, _Plan] = {}
        self._limits: dict[_Node, int] = {}

    def rows(self, position: Position, bound: int, advance: Advance) -> Iterator[Row]:
        root = _Node(position.canonical(), bound)
        self._explore(root, advance)
        layer = [root]
        places = set[RowKey]()
        for ply in count():
            if not layer:
                return
            parents, layer = layer, []
            for node in parents:
                board, leaf, choices, _ = self._plans[node]
                place = board, PLAYERS[node.position.turn], PLAYERS[self._player], node.bound
                if place not in places:
                    places.add(place)
                    layer += [child for _, child in choices]
                    own = node.position.turn == self._player and choices
                    yield Row(*place, choices[0][0] if own else None, leaf, ply)

    def _explore(self, root: _Node, advance: Advance) -> None:
        layer, limits = [root], self._limits
        limits[root] = _ANY
        while layer:
            size = len(limits) + len(layer) * self._game.max_moves
            self._has_leaves |= size > _WRITTEN_OUT and bool(self._plans)
            tasks = [(node, limits[node]) for node in layer]
            due = dict[_Node, None]()
            plans = self._search.each(self._plan, tasks, self._alone)
            for node, plan in zip(layer, plans, strict=True):
                if node.position.turn == self._player:
                    known = [pair for pair in plan.choices if pair[1] in limits]
                    plan = plan._replace(choices=(known or plan.choices)[:1])
                self._plans[node] = plan
                limits[node] = min(limits[node], plan.within + 1)
                for _, child in plan.choices:
                    limit = plan.within if child.bound > 0 else _ANY
                    if limit < limits.get(child, _ANY + 1):
                        limits[child], due[child] = limit, None
                advance(1)
                if len(limits) > self._max_rows:
                    raise UnfinishedError("the proof's rows do not fit, so allow more --memory")
            layer = list(due)

    def _plan(self, searcher: Searcher, task: tuple[_Node, int]) -> _Plan:
        (position, bound), limit = task
        if position.is_over:
            return _Plan(position.board, TERMINAL, [])
        own = position.turn == self._player
        claim = Claim(position.key, bound if own else 1 - bound)
        tabled = self._leaf_search.tabled(position.key) is not None
        if tabled and self._plans:
            return _Plan(position.board, TABLE, [])
        if self._has_leaves and self._settles(searcher, claim, own):
            return _Plan(position.board, SEARCH, [])
        within = _ANY
        if self._search.compiled.method is Method.CYCLIC and bound > 0 and not tabled:
            searcher.test(claim, within=-1 if limit == _ANY else limit)
            plies = searcher.inspect(claim).plies
            within = min(limit, plies if plies > 0 else DEEPEST) - 1
        children = position.moves()
        moves = list(children)
        if own:
            moves = securing(searcher, position, bound, -1 if within == _ANY else within)
        choices = []
        for move in moves:
            gain = position.gain(children[move])
            left = bound - gain if own else bound + gain
            choices.append((move, _Node(children[move].canonical(), left)))
        return _Plan(position.board, None, choices, within)

    def _settles(self, searcher: Searcher, claim: Claim, holds: bool) -> bool:
        """Whether the checker's search will. The answer is noted, for a run that resumes."""
        leaf_nodes, (work, _, note) = self._leaf_search.leaf_nodes, searcher.inspect(claim)
        if note or work > leaf_nodes // 2:
            return note == _SETTLED
        found = self._leaf_search.holds(claim, leaf_nodes)
        if found is not None and found != holds:
            raise AssertionError(
                f"the two searches differ at {self._game.notation.board(claim.key)}"
            )
        searcher.note(claim, _UNSETTLED if found is None else _SETTLED, leaf_nodes)
        return found is not None

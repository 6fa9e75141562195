"""Writing down what a search has found: each side's strategy, a ply at a time."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ..errors import UnfinishedError
from ..game.interface import PLAYERS
from ..game.search import CYCLIC
from ..game.value import final_value
from ..progress import Advance
from ..store.proof import SEARCH, TABLE, TERMINAL, Row, RowKey
from .claims import securing
from .compiled_game import Claim
from .context import DEEPEST
from .leaf_search import LeafSearch
from .search import Search, Searcher

ROW_BYTES = 900
"""While a proof is written or checked."""

_WRITTEN_OUT = 20_000  # rows, within which a strategy leaves nothing to a search
_ANY = 1 << 30
_SETTLED, _UNSETTLED = 1, 2


class _Node(NamedTuple):
    """A position where a strategy's player must secure a bound."""

    key: int
    turn: int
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
        self._search, self._player, self._max_rows = search, player, max_rows
        self._game, self._plain = search.port.game, LeafSearch(search.port, search.endings)
        self._alone, self._leaves = search.is_small, False
        self._plans: dict[_Node, _Plan] = {}
        self._limits: dict[_Node, int] = {}

    def rows(self, key: int, turn: int, bound: int, advance: Advance) -> Iterator[Row]:
        root = _Node(int(self._game.kernels.canonical(key)), turn, bound)
        self._explore(root, advance)
        layer, places = [root], set[RowKey]()
        for ply in count():
            if not layer:
                return
            parents, layer = layer, []
            for node in parents:
                board, leaf, choices, _ = self._plans[node]
                place = board, PLAYERS[node.turn], PLAYERS[self._player], node.bound
                if place not in places:
                    places.add(place)
                    layer += [child for _, child in choices]
                    own = node.turn == self._player and choices
                    yield Row(*place, choices[0][0] if own else None, leaf, ply)

    def _explore(self, root: _Node, advance: Advance) -> None:
        layer, limits = [root], self._limits
        limits[root] = _ANY
        while layer:
            size = len(limits) + len(layer) * self._game.max_moves
            self._leaves |= size > _WRITTEN_OUT and bool(self._plans)
            tasks, due = [(node, limits[node]) for node in layer], dict[_Node, None]()
            plans = self._search.each(self._plan, tasks, self._alone)
            for node, plan in zip(layer, plans, strict=True):
                if node.turn == self._player:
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
        game, ((key, turn, bound), limit) = self._game, task
        board, own = game.text(key, turn), turn == self._player
        claim, tabled = Claim(key, bound if own else 1 - bound), self._plain.tabled(key) is not None
        if final_value(game, key) is not None:
            return _Plan(board, TERMINAL, [])
        if tabled and self._plans:
            return _Plan(board, TABLE, [])
        if self._leaves and self._settles(searcher, claim, own):
            return _Plan(board, SEARCH, [])
        within = _ANY
        if self._search.port.tactics.method == CYCLIC and bound > 0 and not tabled:
            searcher.test(claim, within=-1 if limit == _ANY else limit)
            plies = searcher.inspect(claim).plies
            within = min(limit, plies if plies > 0 else DEEPEST) - 1
        steps, choices = game.steps(key, turn), []
        moves = (
            securing(searcher, game, claim, steps, -1 if within == _ANY else within)
            if own
            else steps
        )
        for move in moves:
            child, gain, again = steps[move]
            key, left = int(game.kernels.canonical(child)), bound - gain if own else bound + gain
            choices.append((move, _Node(key, turn ^ (not again), left)))
        return _Plan(board, None, choices, within)

    def _settles(self, searcher: Searcher, claim: Claim, holds: bool) -> bool:
        """Whether the checker's search will. The answer is noted, for a run that resumes."""
        leaf_nodes, (work, _, note) = self._search.port.tactics.leaf_nodes, searcher.inspect(claim)
        if note or work > leaf_nodes // 2:
            return note == _SETTLED
        found = self._plain.holds(claim, leaf_nodes)
        if found is not None and found != holds:
            raise AssertionError(f"the two searches differ at {self._game.text(claim.key)}")
        searcher.note(claim, _UNSETTLED if found is None else _SETTLED, leaf_nodes)
        return found is not None

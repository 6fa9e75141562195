"""Writing down what a search has found: each side's strategy, a ply at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..errors import UnfinishedError
from ..rules.game import PLAYERS
from ..rules.results import final_value
from ..store.proof import SEARCH, TABLE, TERMINAL, Place, Row
from .plain import Plain
from .port import Claim
from .search import Search, Searcher
from .value import securing

ROW_BYTES = 900
"""While a proof is written or checked."""

_WRITTEN_OUT = 20_000  # rows, within which a strategy leaves nothing to a search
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


class Strategy:
    def __init__(self, search: Search, player: int, most_rows: int) -> None:
        self._search, self._player, self._most_rows = search, player, most_rows
        self._game, self._plain = search.port.game, Plain(search.port, search.endings)
        self._alone, self._leaves = search.is_small, False

    def rows(self, key: int, turn: int, bound: int, show: Callable[[int], object]) -> Iterator[Row]:
        layer = [_Node(int(self._game.kernels.canonical(key)), turn, bound)]
        seen, places, ply = set(layer), set[Place](), 0
        while layer:
            self._leaves |= (
                len(seen) + len(layer) * self._game.most_moves > _WRITTEN_OUT and ply > 0
            )
            plans, parents, layer = self._search.each(self._plan, layer, self._alone), layer, []
            for node, (board, leaf, choices) in zip(parents, plans, strict=True):
                move = None
                if node.turn == self._player and choices:
                    move, child = next((pair for pair in choices if pair[1] in seen), choices[0])
                    choices = [(move, child)]
                fresh = dict.fromkeys(child for _, child in choices if child not in seen)
                layer += fresh
                seen.update(fresh)
                place = board, PLAYERS[node.turn], PLAYERS[self._player], node.bound
                if place not in places:  # two keys may share a board, if one has the colours turned
                    places.add(place)
                    yield Row(*place, move, leaf, ply)
                show(1)
                if len(seen) > self._most_rows:
                    raise UnfinishedError("the proof's rows do not fit; allow more --memory")
            ply += 1

    def _plan(self, searcher: Searcher, node: _Node) -> _Plan:
        game, (key, turn, bound) = self._game, node
        board, own = game.text(key, turn), turn == self._player
        claim = Claim(key, bound if own else 1 - bound)
        if final_value(game, key) is not None:
            return _Plan(board, TERMINAL, [])
        if self._plain.tabled(key) is not None:
            return _Plan(board, TABLE, [])
        if self._leaves and self._settles(searcher, claim, own):
            return _Plan(board, SEARCH, [])
        steps, choices = game.steps(key, turn), []
        for move in securing(searcher, game, claim, steps) if own else steps:
            child, gain, again = steps[move]
            left = bound - gain if own else bound + gain
            choices.append(
                (move, _Node(int(game.kernels.canonical(child)), turn ^ (not again), left))
            )
        return _Plan(board, None, choices)

    def _settles(self, searcher: Searcher, claim: Claim, holds: bool) -> bool:
        """Whether the checker's search will. The answer is noted, for a run that resumes."""
        patience, (work, _, note) = self._search.port.tactics.patience, searcher.inspect(claim)
        if note or work > patience // 2:
            return note == _SETTLED
        found = self._plain.holds(claim, patience)
        if found is not None and found != holds:
            raise AssertionError(f"the two searches differ at {self._game.text(claim.key)}")
        searcher.note(claim, _UNSETTLED if found is None else _SETTLED, patience)
        return found is not None

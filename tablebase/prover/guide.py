"""The first plies of a search: finished parts, hints, and work for other machines.

All three only fill the transposition table, from which the search itself then answers.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing

from ..game.position import Hints, Place, Position
from .claims import bound_after
from .compiled_game import ANY, Claim
from .parts import Parts, assume
from .search import Search

Errand = tuple[Position, int]
"""A claim that the mover gets so much."""
Spread = Callable[[Sequence[Errand]], Generator[int, None, None]]
"""Gives answers as `Searcher.test` does, in order. Closing it abandons the rest."""

_SPLIT_PLIES = 2  # past the hints
_HINTED_PLIES = 200  # well within Python's limit on recursion


class Guide:
    def __init__(
        self, search: Search, parts: Parts, hints: Hints, spread: Spread | None = None
    ) -> None:
        self._search = search
        self._parts = parts
        self._hints = hints
        self._spread = spread
        self._path: list[Place] = []

    def decide(self, position: Position, bound: int, splits: int = _SPLIT_PLIES) -> int:
        """As `Search.decide`."""
        claim = Claim(position.key, bound)
        has_move = bool(self._parts) and self._take_parts(position, bound)
        place = position.place
        is_new = place not in self._path and len(self._path) < _HINTED_PLIES
        if is_new and (place in self._hints or self._spread) and not self._is_settled(claim):
            self._path.append(place)
            has_move = has_move or self._prepare(position, bound, splits)
            self._path.pop()
        if has_move and self._search.compiled.heuristics.cell_network:
            # That search tries only the moves that it likes, and would overlook this one.
            self._assume(claim, bound)
        return self._search.decide(claim)

    def _take_parts(self, position: Position, bound: int) -> bool:
        """Tell the search what they know here. Returns whether some move then gets the bound."""
        children = [(own, self._parts.value(own)) for own in position.children().values()]
        known = [(position, self._parts.value(position)), *children]
        list(self._search.each(assume, known, alone=True))
        return any(value.of_move(position, own).low >= bound for own, value in children)

    def _assume(self, claim: Claim, value: int) -> None:
        list(self._search.each(lambda searcher, own: searcher.assume(own, value), [claim]))

    def in_order(self, position: Position) -> list[Position]:
        """A child of each class: those hinted at, and then as the game orders its moves."""
        compiled = self._search.compiled
        _, costs = compiled.moves_of(position.key, ANY, self._search.endgames.address)
        hinted = {own: at for at, own in enumerate(self._hints.get(position.place, ()))}

        def rank(child: Position) -> tuple[int, bool, int]:
            cost = costs.get(compiled.rules.board_of(child.key)[:2])
            return hinted.get(child.place, len(hinted)), cost is None, cost or 0

        children = {child.place: child for child in position.children().values()}
        return sorted(children.values(), key=rank)

    def _is_settled(self, claim: Claim) -> bool:
        """By what is known, or by a search that is not worth steering."""
        limit = self._search.compiled.heuristics.leaf_nodes // 16
        (found,) = self._search.each(lambda searcher, own: searcher.test(own, limit), [claim])
        return found is not None

    def _prepare(self, position: Position, bound: int, splits: int) -> bool:
        """Settle children until one gets the bound. Returns whether one did.

        The first is likely to, so only after it do the others go to a cluster side by side.
        """
        children = (child for child in self.in_order(position) if not child.is_over)
        errands = [(child, bound_after(position, child, bound)) for child in children]

        def gets_bound(errand: Errand, found: int) -> bool:
            return (found >= errand[1]) == (errand[0].turn == position.turn)

        hinted = self._hints.get(position.place, ())
        eldest = [errand for errand in errands if errand[0].place in hinted]
        if not eldest and self._spread and splits > 1:
            eldest, splits = errands[:1], splits - 1
        if any(gets_bound(own, self.decide(*own, splits)) for own in eldest):
            return True
        if not self._spread:
            return False
        others = [own for own in errands if not self._is_settled(Claim(own[0].key, own[1]))]
        if self._is_settled(Claim(position.key, bound)):
            return False
        with closing(self._spread(others)) as answers:
            for errand, found in zip(others, answers, strict=True):
                self._assume(Claim(errand[0].key, errand[1]), found)
                if gets_bound(errand, found):
                    return True
        return False

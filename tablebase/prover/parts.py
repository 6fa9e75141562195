"""Finished strategies, which a larger proof takes over as they are."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from ..game.notation import PositionError
from ..game.position import Position
from ..game.value import Value
from ..store.proof import bounds_of
from ..store.proof_rows import Rows
from .compiled_game import Claim
from .search import Search
from .searcher import Searcher


def assume(searcher: Searcher, known: tuple[Position, Value]) -> None:
    """Bound by bound, since a search among cycles keeps them apart."""
    position, value = known
    widest = Value.by_rules(position)
    for bound in range(widest.low + 1, widest.high + 1):
        if not value.low < bound <= value.high:
            searcher.assume(
                Claim(position.key, bound), value.low if bound <= value.low else value.high
            )


class Found(NamedTuple):
    """A part's row, as it applies to a position."""

    strategy: tuple[int, str]
    """The number of the part, and the player that it names."""
    is_movers: bool
    bound: int
    move: str | None
    leaf: str | None


class Parts:
    """Where several strategies have a row, the earliest counts. So no mix can go round a cycle."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._parts: list[Rows] = []
        self._joined: tuple[Rows, list[int]] | None = None
        """All their rows, and where each part ends."""

    def __bool__(self) -> bool:
        return bool(self._parts)

    def add(self, rows: Rows) -> None:
        """The search learns of its start and its openings."""
        self._parts.append(rows)
        self._joined = None
        known = []
        for row in rows:
            with suppress(PositionError):
                if row.ply <= 1:
                    position = Position.parse(self._search.compiled.game, row.board)
                    known.append((position, bounds_of(position, [row])))
        list(self._search.each(assume, known, alone=True))

    def _at(self, position: Position) -> Iterator[Found]:
        """The search knows a position by its key, so rows count in either colouring."""
        if not self._parts:
            return
        if not self._joined:
            self._joined = Rows.joined(self._parts), list(accumulate(map(len, self._parts)))
        rows, ends = self._joined
        stored = position.canonical()
        swapped = stored._replace(turn=1 - stored.turn)
        can_swap = not position.game.codec.keeps_turn or swapped.board != stored.board
        for own in (stored, swapped) if can_swap else (stored,):
            for number, row in rows.at(own).items():
                move = row.move
                if move and own is swapped:
                    move = dict(zip(swapped.moves(), stored.moves(), strict=True)).get(move)
                strategy = bisect_right(ends, number), row.strategy_for
                yield Found(strategy, row.is_movers, row.bound, move, row.leaf)

    def value(self, position: Position) -> Value:
        return bounds_of(position, self._at(position))

    def winning_move(self, position: Position) -> str | None:
        """As it is played on this board, which may be a mirror image of the row's."""
        moves = (row.move for row in self.rows(position, position.turn, 1) if row.move)
        due = position.canonical().moves().get(next(moves, ""))
        if due is None:
            return None
        return next(move for move, own in position.moves().items() if own.place == due.place)

    def rows(self, position: Position, player: int, bound: int) -> list[Found]:
        """Those by which a player secures at least so much, the one to follow first."""
        is_movers = player == position.turn
        rows = (own for own in self._at(position) if own.is_movers == is_movers)
        return sorted(
            (own for own in rows if own.bound >= bound), key=lambda own: (own.strategy, -own.bound)
        )

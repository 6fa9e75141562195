"""The two ways to value the positions of a game that was played: by tables, and by search."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from ..array_types import Keys
from ..errors import InputError, UnfinishedError
from ..game.position import Position
from ..game.timed_moves import Timed, Timer
from ..game.value import Value
from ..play import lines
from ..play.best_moves import BestMoves
from ..play.bulk_prober import BulkProber
from ..play.lines import Line
from ..prover.claims import solve
from ..prover.compiled_game import NO_LIMIT
from ..prover.in_time import value_in_time
from ..prover.search import Search
from ..prover.searcher import Searcher

_LEAST_A_TEST, _POSITIONS_A_TEST = 20_000, 2_000_000
_LEAVES_A_TEST = 128  # a limit too, since in some games a position takes a millisecond
_TESTS_A_POSITION = 16  # and a limit for all its moves together, since there may be hundreds


class Rated(NamedTuple):
    value: Value
    best_moves: str | None


class Judge(Protocol):
    def has_table(self, variant: str | None) -> bool: ...

    def rate(self, games: Sequence[Line]) -> Iterator[list[Rated] | InputError]:
        """For each game, its last positions: as many as can be judged.

        Raises UnfinishedError if the time runs out.
        """


def keys_of(positions: Sequence[Position]) -> Keys:
    return np.array([position.key for position in positions], np.int64)


class TableJudge:
    def __init__(self, table: BulkProber, fifty_move: bool) -> None:
        self.table = table
        self.timer = table.game.clock and Timer(table.game.clock, fifty_move)

    def has_table(self, variant: str | None) -> bool:
        return self.table.has_table(variant)

    def lacks(self, origins: Sequence[Position]) -> dict[int, InputError]:
        """Why some of them are in none of the datasets."""
        absent = np.flatnonzero(~self.table.holds(keys_of(origins))).tolist()
        return {at: self._why_absent(origins[at]) for at in absent}

    def _why_absent(self, position: Position) -> InputError:
        game = position.game
        if (home := game.table_of(position.key) or game.variant) == game.variant:
            return lines.unreachable(game, position.board)
        return InputError(
            f"its table is not in the library. Make it with `tablebase generate {home}`."
        )

    def values(self, positions: Sequence[Position]) -> list[Value]:
        if self.timer:
            return [own.value for own in self.in_time(positions, self.timer)[0]]
        return self.table.values(keys_of(positions))

    def in_time(self, positions: Sequence[Position], timer: Timer) -> tuple[list[Timed], BestMoves]:
        clocks = np.array([position.clock for position in positions], np.int64)
        return self.table.in_time(keys_of(positions), clocks, timer)

    def rate(self, games: Sequence[Line]) -> Iterator[list[Rated] | InputError]:
        lacks = self.lacks([line.origin for line in games])
        held = [line for at, line in enumerate(games) if at not in lacks]
        rated = self._rated([position for line in held for position in line.positions])
        for at, line in enumerate(games):
            yield lacks.get(at) or list(islice(rated, len(line.positions)))

    def _rated(self, positions: Sequence[Position]) -> Iterator[Rated]:
        keys = keys_of(positions)
        if self.timer:
            timed, best = self.in_time(positions, self.timer)
            values = [own.value for own in timed]
        else:
            values, best = self.table.values(keys), self.table.best_moves(keys)
        flipped = np.array([position.is_flipped for position in positions], np.bool_)
        names = best.columns(self.table.engine, keys, flipped)["best_moves"]
        yield from map(Rated, values, names.to_pylist())


class SearchJudge:
    """It works back from a game's end, until a position needs more than a short search."""

    def __init__(self, search: Search, obeys_clock: bool, has_book: bool) -> None:
        """Past a book, every search is short enough to finish."""
        self._search, self._obeys_clock = search, obeys_clock
        by_leaves = _LEAVES_A_TEST * search.compiled.heuristics.leaf_nodes
        short = min(max(by_leaves, _LEAST_A_TEST), _POSITIONS_A_TEST)
        self._limit = NO_LIMIT if has_book else short
        self._budget = NO_LIMIT if has_book else _TESTS_A_POSITION * min(by_leaves, short)

    def has_table(self, variant: str | None) -> bool:
        return True

    def rate(self, games: Sequence[Line]) -> Iterator[list[Rated] | InputError]:
        try:
            yield from self._search.each(self._ending, games)
        except UnfinishedError:
            self._search.halt()
            raise

    def _ending(self, searcher: Searcher, line: Line) -> list[Rated]:
        found = []
        for position in reversed(line.positions):
            if (rated := self._rated(searcher, position)) is None:
                break
            found.append(rated)
        return found[::-1]

    def _rated(self, searcher: Searcher, position: Position) -> Rated | None:
        """A search knows no depth, so its best moves are all those that keep the value."""
        clock = position.game.clock
        if self._obeys_clock and clock and position.clock >= clock.plies and not position.is_over:
            return Rated(Value.exact(0), " ".join(position.moves()))
        gets, began = {}, searcher.context.nodes
        for move, child in position.moves().items():
            gets[move] = self._value(searcher, child).of_move(position, child)
            if not gets[move].is_exact or searcher.context.nodes - began > self._budget:
                return None
        if not gets:
            return Rated(Value.by_rules(position), None)
        top = max(value.low for value in gets.values())
        return Rated(Value.exact(top), " ".join(move for move in gets if gets[move].low == top))

    def _value(self, searcher: Searcher, position: Position) -> Value:
        if self._obeys_clock:
            return value_in_time(searcher, position, self._limit)[0]
        return solve(searcher, position, self._limit)

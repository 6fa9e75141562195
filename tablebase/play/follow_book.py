"""Perfect play from a book, and from a search beyond it."""

from typing import NamedTuple

from .. import machine
from ..game.position import Position
from ..game.value import Value
from ..prover.claims import securing, solve
from ..prover.compiled_game import Claim, compiled_game_for
from ..prover.endgames import EndgameTables
from ..prover.search import Search
from ..prover.searcher import Searcher
from ..store.book import Book
from ..store.dataset import StoredDataset

_SEARCH_MEMORY = 1 << 28
_TIMING_NODES = 1 << 18  # for each move


class Rating(NamedTuple):
    value: Value
    moves: dict[str, Value]
    """What each gets, the best first."""
    best: list[str]
    line: list[str]


class BookFollower:
    """A win or a loss has a depth only where a short search finds it."""

    def __init__(self, folder: StoredDataset) -> None:
        self.book = Book(folder)
        game = self.book.game
        self._timed = game.build_timed()
        self._search, *timing = (
            Search(
                compiled_game_for(own),
                EndgameTables(),
                min(machine.cores(), game.max_moves),
                _SEARCH_MEMORY,
            )
            for own in filter(None, (game, self._timed))
        )
        self._timing = timing[0] if timing else None
        self._search.consult(self.book.value)

    def value(self, position: Position) -> Value:
        with self._search as search:
            return next(search.each(solve, [position]))

    def rate(self, position: Position, with_line: bool) -> Rating:
        if position.is_over:
            return Rating(Value.by_rules(position), {}, [], [])
        children = position.moves()
        with self._search as search:
            values = list(search.each(solve, children.values()))
        if self._timing:
            with self._timing as search:
                scores = list(search.each(self._score, zip(children.values(), values, strict=True)))
        else:
            scores = list(map(self._untimed, children.values(), values))
        # A child's score is its parent's loss, and the best move is sure of the most.
        ends = {move: own.for_opponent().bounds for move, own in zip(children, scores, strict=True)}
        ranked = sorted(ends, key=ends.__getitem__, reverse=True)
        score = Value(ends[ranked[0]][0], max(high for _, high in ends.values()))
        moves = {move: self._in_plies(position, Value(*ends[move])) for move in ranked}
        best = [move for move in ranked if ends[move] == ends[ranked[0]]]
        line = self._line(children[best[0]], -score.low) if with_line and score.is_exact else []
        return Rating(self._in_plies(position, score), moves, best, [best[0], *line])

    def _left(self, position: Position) -> int:
        """The most plies that the game can still last."""
        codec = position.game.codec
        return codec.last_stage - (position.key >> codec.stage_shift)

    def _untimed(self, position: Position, value: Value) -> Value:
        """The bounds of a position's timed score that follow from its value."""
        if position.is_over or not value.low:
            return Value.exact(value.low * (1 + self._left(position)))
        return Value(1, self._left(position)) if value.low > 0 else Value(-self._left(position), -1)

    def _score(self, searcher: Searcher, task: tuple[Position, Value]) -> Value:
        """Short wins are tried first, since they are the cheapest to find or to rule out."""
        position, value = task
        low, high = self._untimed(position, value).bounds
        stop = searcher.context.nodes + _TIMING_NODES
        while low < high:
            bound = high if value.low > 0 else low + 1
            found = searcher.test(Claim(position.key, bound), max(stop - searcher.context.nodes, 0))
            if found is None:
                break
            low, high = (max(low, found), high) if found >= bound else (low, min(high, found))
        return Value(low, high)

    def _in_plies(self, position: Position, score: Value) -> Value:
        sign = (score.low > 0) - (score.high < 0)
        is_known = sign and score.is_exact
        return Value.exact(sign, self._left(position) + 1 - abs(score.low) if is_known else None)

    def _line(self, position: Position, score: int) -> list[str]:
        """Of a win whose length is known."""
        if not score or not self._timing or not self._timed:
            return []

        def follow(searcher: Searcher, at: Position) -> list[str]:
            line: list[str] = []
            while not at.is_over:
                line.append(securing(searcher, at, -score if len(line) % 2 else score)[0])
                at = at.moves()[line[-1]]
            return line

        with self._timing as search:
            return next(search.each(follow, [position._replace(game=self._timed)]))

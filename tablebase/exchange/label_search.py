"""`label --search`: a user's rows, each valued by a search in place of a table."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa

from ..errors import InputError, UnfinishedError
from ..game.position import Position
from ..game.value import Value
from ..play import review
from ..prover.claims import all_securing, securing, solve
from ..prover.compiled_game import NO_LIMIT
from ..prover.in_time import value_in_time
from ..prover.search import Search
from ..prover.searcher import Searcher
from ..prover.winning_line import winning_line
from .columns import OF_A_ROW, OF_THE_CLOCK, Columns
from .reading import Grader
from .sheet import Given, Sheet

_BATCH_ROWS = 256
_ROUNDS = 2_000, 200_000, NO_LIMIT
"""Under a limit on time, the positions that each row may take. Hard rows then starve no others."""


class SearchLabeller(Columns):
    def __init__(
        self, search: Search, grader: Grader, sheet: Sheet, obeys_clock: bool, has_book: bool
    ) -> None:
        """With `obeys_clock`, the search must be one that does.

        Past a book, searches are short enough to find every move that keeps the value.
        """
        self._search = search
        self._game = grader.game
        self._grader = grader
        self._sheet = sheet
        self._obeys_clock = obeys_clock
        self._has_book = has_book
        absent = [*OF_THE_CLOCK, "judged_from", "first_mistake"]
        absent += [] if has_book else ["best_moves"]
        absent += [] if self._game.shows_line else ["line"]
        super().__init__(self._game, sheet.schema, OF_A_ROW, absent)
        self._halted = False

    def batches(self) -> Iterator[pa.RecordBatch]:
        for columns in self._sheet.batches():
            results = self._results(self._sheet.given(columns))
            for start in range(0, len(columns[0]), _BATCH_ROWS):
                rows = list(islice(results, _BATCH_ROWS))
                added = list(self.from_rows(rows).values())
                self.count(added[-1])
                yield self.joined([column.slice(start, len(rows)) for column in columns], added)

    def _results(self, given: list[Given]) -> Iterator[dict[str, Any]]:
        found: dict[int, dict[str, Any]] = {}

        def work(searcher: Searcher, row: int, limit: int) -> None:
            if row not in found and (labels := self._label(searcher, given[row], limit)):
                found[row] = labels

        done = 0
        limits = [NO_LIMIT] if self._search.seconds_left is None else _ROUNDS
        try:
            for limit in () if self._halted else limits:
                for _ in self._search.each(partial(work, limit=limit), range(done, len(given))):
                    while done in found:
                        yield found[done]
                        done += 1
        except UnfinishedError as stop:
            self.stopped = str(stop)
            self._halted = True
            self._search.halt()
        for row in range(done, len(given)):
            yield found.get(row, {"error": f"unfinished: {self.stopped}."})

    def _label(self, searcher: Searcher, given: Given, limit: int) -> dict[str, Any] | None:
        """None if its value takes more than so many positions."""
        game = self._game
        try:
            position = self._sheet.follow(self._grader, given, lambda table: True).line.end
            value, best = self._rate(searcher, position, limit)
            if not value.is_exact:
                return None
            line = winning_line(searcher, position, value.low) if game.shows_line else []
        except InputError as error:
            return {"error": str(error)}
        except UnfinishedError as stop:
            self.stopped = str(stop)
            return {"error": f"unfinished: {stop}."}
        result = review.with_komi(position, value, given.komi) if given.komi else value
        return value.columns(game) | {
            "value": result.name,
            "winner": result.winner(position),
            "best_move": next(iter(line or best), None),
            "line": " ".join(line) or None,
            "best_moves": " ".join(best) or None,
        }

    def _rate(self, searcher: Searcher, position: Position, limit: int) -> tuple[Value, list[str]]:
        """With moves that keep the value."""
        if self._obeys_clock:
            value, move = value_in_time(searcher, position, limit)
            return value, [move] if move else []
        value = solve(searcher, position, limit)
        if position.is_over or not value.is_exact:
            return value, []
        find = all_securing if self._has_book else securing
        return value, find(searcher, position, value.low)

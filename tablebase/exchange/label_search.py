"""`label --search`: a user's rows, each valued by a search in place of a table."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from ..analyse import probe
from ..errors import InputError, UnfinishedError
from ..prove.port import Claim
from ..prove.search import Search, Searcher
from ..prove.value import narrowing, securing
from .columns import Columns
from .reading import Grader
from .sheet import Sheet

_BATCH_ROWS = 256


class SearchLabeller(Columns):
    def __init__(self, search: Search, grader: Grader, sheet: Sheet) -> None:
        self._search, self._game, self._grader, self._sheet = search, grader.game, grader, sheet
        absent = [
            "mate_in",
            "warning",
            "first_mistake",
            *["score"] * (self._game.top_score is None),
        ]
        super().__init__(sheet, absent)
        self._halted = False
        self.stopped: str | None = None
        """Why some rows have no result."""

    def batches(self) -> Iterator[pa.RecordBatch]:
        for columns in self._sheet.batches():
            results = self._results(self._sheet.texts(columns).to_list())
            for start in range(0, len(columns[0]), _BATCH_ROWS):
                rows = list(islice(results, _BATCH_ROWS))
                added = [pa.array([row.get(n) for row in rows], t) for n, t in self.own.items()]
                yield self.joined([column.slice(start, len(rows)) for column in columns], added)

    def _results(self, texts: list[str]) -> Iterator[dict[str, Any]]:
        found: dict[int, dict[str, Any]] = {}

        def work(searcher: Searcher, row: int) -> int:
            found[row] = self._label(searcher, texts[row])
            return row

        done = 0
        try:
            for row in self._search.each(work, range(0 if self._halted else len(texts))):
                done += 1
                yield found.pop(row)
        except UnfinishedError as stop:
            self.stopped, self._halted = str(stop), True
            self._search.halt()
        for row in range(done, len(texts)):
            yield found.get(row, {"error": f"not searched: {self.stopped}."})

    def _label(self, searcher: Searcher, text: str) -> dict[str, Any]:
        game, moves = self._game, self._sheet.reading.moves
        # One file may hold both kinds; but in a user's game, a mistyped board may be a move.
        if not game.rules_sha256 and not self._grader.grade(text, moves):
            moves ^= self._grader.grade(text, not moves) > 0
        try:
            if not (game.split_moves(text) if moves else text):
                raise InputError(f"there is no {'move' if moves else 'board'} in this row.")
            key, turn, *_ = probe.set_up(
                game, None, None if moves else text, text if moves else None
            )
            *_, bounds = narrowing(game, key, searcher.test)
            steps = game.steps(key, turn)
            best = securing(searcher, game, Claim(key, bounds.low), steps)[0] if steps else None
        except InputError as error:
            return {"error": str(error)}
        except UnfinishedError as stop:
            self.stopped = str(stop)
            return {"error": f"unfinished: {stop}."}
        return {
            "value": bounds.value,
            "winner": bounds.winner(None if game.from_movers_side and not moves else turn),
            "depth": None if steps else 0,
            "score": bounds.score(game),
            "best_move": best,
        }

"""`label --each-move`: a row for each ply of each game."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from .. import progress
from ..errors import InputError, UnfinishedError
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..game.whole import WholePosition
from ..play import review
from ..play.lines import Line
from .columns import OF_A_PLY, Columns
from .judges import Judge, Rated
from .reading import Grader
from .sheet import Given, Sheet

Row = dict[str, Any]

_BATCH_PLIES = 1 << 13


class _Game(NamedTuple):
    row: int
    """In its batch."""
    early: list[Row]
    """The plies before any table."""
    line: Line | None = None
    komi: float = 0
    error: str | None = None


class MoveLabeller(Columns):
    def __init__(self, judge: Judge, grader: Grader, sheet: Sheet) -> None:
        self._judge, self._grader, self._sheet = judge, grader, sheet
        reading = sheet.reading
        used = {*reading.columns, *reading.sequel, reading.side}
        self._kept = [at for at in range(len(sheet.schema)) if at not in used]
        theirs = pa.schema([sheet.schema.field(at) for at in self._kept])
        super().__init__(grader.game, theirs, OF_A_PLY, ())

    def batches(self) -> Iterator[pa.RecordBatch]:
        with progress.bar("Labelling", None, " games") as advance:
            for columns in self._sheet.batches():
                games: list[_Game] = []
                plies = 0
                for row, given in enumerate(self._sheet.given(columns)):
                    games.append(game := self._read(row, given))
                    plies += 1 + len(game.early) + len(game.line.moves if game.line else ())
                    if plies >= _BATCH_PLIES or row == len(columns[0]) - 1:
                        yield self._batch(columns, games)
                        advance(len(games))
                        games, plies = [], 0

    def _read(self, row: int, given: Given) -> _Game:
        early: list[Row] = []

        def passing(position: WholePosition, move: str) -> None:
            side = PLAYERS[position.turn] if position.sided or self._sheet.of_records else None
            early.append({"side": side, "board": position.text, "move": move})

        try:
            line, _ = self._sheet.follow(self._grader, given, self._judge.has_table, passing)
            if not (early or line.moves):
                raise InputError("there is no move in this row.")
            return _Game(row, early, line, given.komi)
        except InputError as error:
            is_legal = isinstance(error, review.NeverTabled)
            return _Game(row, early if is_legal else [], error=str(error))

    def _batch(self, columns: list[pa.Array], games: list[_Game]) -> pa.RecordBatch:
        ratings = self._ratings([game.line for game in games if game.line])
        rows: list[Row] = []
        sources: list[int] = []
        errors = []
        for number, game in enumerate(games, self.rows + 1):
            plies = _plies(game, next(ratings) if game.line else [])
            rows += [{"game": number, **ply} for ply in plies]
            sources += [game.row] * len(plies)
            errors.append(plies[-1].get("error"))
        self.count(pa.array(errors, pa.string()))
        theirs = [columns[at].take(pa.array(sources)) for at in self._kept]
        return self.joined(theirs, list(self.from_rows(rows).values()))

    def _ratings(self, games: list[Line]) -> Iterator[list[Rated] | InputError]:
        try:
            yield from () if self.stopped else self._judge.rate(games)
        except UnfinishedError as stop:
            self.stopped = str(stop)
        while True:
            yield InputError(f"not searched: {self.stopped}.")


def _plies(game: _Game, rated: list[Rated] | InputError) -> list[Row]:
    """An error goes in the last row."""
    if isinstance(rated, InputError):
        return [{"error": str(rated)}]
    rows = list(game.early)
    error = game.error
    if game.line:
        positions, moves = game.line
        rows += map(_described, positions, moves)
        judged = list(_judged(positions[len(positions) - len(rated) :], rated, game.komi))
        for at, columns in enumerate(judged, len(rows) - len(judged)):
            rows[at] |= columns
        if not judged:
            error = "no move of it could be judged: only its end is within reach."
    rows = [{"ply": ply, **row} for ply, row in enumerate(rows, 1)] or [{}]
    rows[-1]["error"] = error
    return rows


def _described(position: Position, move: str) -> Row:
    side = PLAYERS[position.turn] if position.sided else None
    return {"side": side, "board": position.whole_board, "move": move}


def _judged(positions: list[Position], rated: list[Rated], komi: float) -> Iterator[Row]:
    values = [own.value for own in rated]
    for at, is_mistake in enumerate(review.mistakes(positions, values, komi)):
        parent, child = positions[at : at + 2]
        before = values[at]
        after = values[at + 1].of_move(parent, child)
        game = parent.game
        yield {
            **before.columns(game),
            "value": review.with_komi(parent, before, komi).name,
            "best_moves": rated[at].best_moves,
            "value_after": review.with_komi(parent, after, komi).name,
            "points_lost": game.points(before.low - after.low),
            "mistake": is_mistake,
        }

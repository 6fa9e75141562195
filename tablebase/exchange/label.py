"""`label`: a user's rows, with each position's result beside them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from .. import limits, progress
from ..array_types import Array
from ..errors import InputError
from ..game.outcome import DRAW
from ..game.position import Position
from ..game.timed_moves import Timed, Timer
from ..machine import Workers
from ..pipeline.rows import result_columns, winners
from ..play import lines
from ..play.best_moves import BestMoves
from ..play.bulk_prober import BulkProber
from ..play.lines import Line
from ..play.timed_probe import timed_columns
from ..solve import choice
from ..store import arrays
from .columns import OF_THE_CLOCK, Columns
from .reading import Grader
from .sheet import Sheet

_PLAIN_LIST = r"^[-+:0-9A-Za-z ,]+$"


class _Row(NamedTuple):
    """One row, read as `probe` would read it."""

    board: str | None
    line: Line


class _Positions:
    """What is known of a batch's rows so far."""

    def __init__(self, count: int) -> None:
        self.keys = np.full(count, -1, np.int64)
        self.turns = np.zeros(count, np.int64)
        self.leads = np.zeros(count, np.int64)
        self.sided = np.zeros(count, np.bool_)
        """In a game stored from the mover's side: whether the row tells who the mover is."""
        self.mistakes = np.zeros(count, np.int16)
        self.lines: dict[int, _Row] = {}
        self.errors: dict[int, str] = {}


class Labeller(Columns):
    """Plain rows are read in bulk. Any that this leaves go one by one, the way `probe` goes."""

    def __init__(self, table: BulkProber, grader: Grader, sheet: Sheet, fifty_move: bool) -> None:
        self._table = table
        self._timer = table.game.clock and Timer(table.game.clock, fifty_move)
        self._game = table.game
        self._grader = grader
        self._sheet = sheet
        played = sheet.reading.moves or bool(sheet.reading.sequel)
        wanted = dict.fromkeys(OF_THE_CLOCK, bool(self._timer))
        wanted["first_mistake"] = played
        super().__init__(table.game, sheet, [name for name in wanted if not wanted[name]])
        self._line = lru_cache(1 << 12)(self._read_line)

    def batches(self, workers: Workers) -> Iterator[pa.RecordBatch]:
        with progress.bar("Labelling", None, " rows") as advance:
            for theirs, ours in workers.map(self._label, self._sheet.batches()):
                advance(len(ours[0]))
                yield self.joined(theirs, ours)

    def _label(self, columns: list[pa.Array]) -> tuple[list[pa.Array], list[pa.Array]]:
        texts = self._sheet.texts(columns)
        sequels = self._sheet.sequels(columns)
        found = _Positions(len(texts))
        if self._sheet.reading.moves:
            self._play_lists(texts, found)
        else:
            self._read_boards(texts, found)
            found.keys[(sequels != "").to_numpy()] = -1
        left = np.flatnonzero(found.keys < 0)
        found.mistakes[left] = 0
        rest = zip(left.tolist(), texts.gather(left), sequels.gather(left), strict=True)
        for row, text, sequel in rest:
            try:
                found.lines[row] = self._line(text, sequel)
            except InputError as error:
                found.errors[row] = str(error)
        self._follow_lines(found)
        errors = pl.repeat(None, len(texts), dtype=pl.String, eager=True)
        if found.errors:
            errors = errors.scatter(*zip(*sorted(found.errors.items()), strict=True))
        own = {**self._results(found), "error": errors.to_arrow()}
        return columns, [own[name].cast(kind) for name, kind in self.own.items()]

    def _read_boards(self, texts: pl.Series, found: _Positions) -> None:
        keys = self._table.engine.read(*arrays.characters_of(texts.to_arrow()))
        read = np.flatnonzero(keys >= 0)
        held = read[self._table.holds(keys[read])]
        found.keys[held], found.turns[held] = keys[held], self._stored_turns(keys[held])

    def _stored_turns(self, keys: Array) -> Array:
        return (keys >> self._game.codec.stage_shift) & self._game.codec.keeps_turn

    def _move_numbers(self, texts: pl.Series) -> tuple[Array, Array]:
        """The length of each plain list, or else 0; and all their moves, with -1 for a bad one."""
        game, base = self._game, self._grader.base
        plain = texts.zip_with(texts.str.contains(_PLAIN_LIST), pl.Series([""]))
        lists = plain.str.to_lowercase().str.extract_all(game.notation.move_pattern)
        lengths = lists.list.len().to_numpy().astype(np.int64)
        numbers = {name: number for number, name in enumerate(game.notation.names)}
        if base is not None:
            counted = enumerate(lines.numbered_moves(game), base)
            numbers = {str(given): numbers[name] for given, name in counted}
        words = lists.filter(lengths > 0).explode()
        return lengths, words.replace_strict(numbers, default=-1, return_dtype=pl.Int16).to_numpy()

    def _after(self, keys: Array, wanted: Array) -> Array:
        """Each key's child by a move's number, or -1."""
        after = np.full(len(keys), -1)
        for batch in self._table.engine.batches(keys, as_played=True):
            picks = choice.matching(batch, wanted[batch.rows])
            after[batch.rows][picks >= 0] = batch.children[picks[picks >= 0]]
        return after

    def _play_lists(self, texts: pl.Series, found: _Positions) -> None:
        table, game = self._table, self._game
        if not game.notation.names or game.endgame or game.extra_turns:
            return
        lengths, played = self._move_numbers(texts)
        starts = np.cumsum(lengths) - lengths
        live = np.flatnonzero((lengths > 0) & (lengths <= limits.MOVES))
        keys = np.full(len(live), game.start)
        ply = 0
        values = np.sign(table.packed_values[table.require(keys)])  # for the side to move
        while len(live):
            after = self._after(keys, played[starts[live] + ply])
            ply = ply + 1
            live, keys, had = (own[after >= 0] for own in (live, after, values))
            values = np.sign(table.packed_values[table.require(keys)])
            erred = live[-values < had]
            found.mistakes[erred[found.mistakes[erred] == 0]] = ply
            done = lengths[live] == ply
            ended = live[done]
            found.keys[ended] = keys[done]
            found.turns[ended] = ply & 1
            found.sided[ended] = True
            live, keys, values = (own[~done] for own in (live, keys, values))

    def _read_line(self, text: str, sequel: str) -> _Row:
        board, moves = self._grader.sort(text, sequel, self._sheet.reading.moves)
        return _Row(board, lines.play(lines.origin(self._game, board), moves))

    def _follow_lines(self, found: _Positions) -> None:
        table = self._table
        rows = list(found.lines)
        origins = np.array([line.origin.key for _, line in found.lines.values()], np.int64)
        for at in np.flatnonzero(~table.holds(origins)):
            found.errors[rows[at]] = self._why_absent(found.lines.pop(rows[at]).board or "")
        played = [position for _, line in found.lines.values() for position in line.positions]
        bounds = iter(self._bounds(played) if "first_mistake" in self.own else ())
        for row, (_, line) in found.lines.items():
            end = line.end
            found.keys[row], found.turns[row] = end.key, end.turn
            found.leads[row], found.sided[row] = end.lead, end.sided
            found.mistakes[row] = _first_mistake(line, list(islice(bounds, len(line.positions))))

    def _bounds(self, positions: list[Position]) -> list[tuple[int, int]]:
        """The least and the greatest that each mover's result may be: -1, 0 or 1."""
        table = self._table
        if self._timer:
            return [own.value.bounds for own in self._in_time(positions, self._timer)[0]]
        keys = np.array([position.key for position in positions], np.int64)
        leads = np.array([position.lead for position in positions], np.int64)
        scores = table.engine.packing.scores(table.packed_values[table.require(keys)])
        return [(sign, sign) for sign in np.sign(scores + leads).tolist()]

    def _in_time(self, positions: list[Position], timer: Timer) -> tuple[list[Timed], BestMoves]:
        keys = np.array([position.key for position in positions], np.int64)
        clocks = np.array([position.clock for position in positions], np.int64)
        return self._table.in_time(keys, clocks, timer)

    def _why_absent(self, board: str) -> str:
        if (home := lines.table_for(self._game, board)) != self._game.variant:
            return f"its table is not in the library. Make it with `tablebase generate {home}`."
        return str(lines.unreachable(self._game, board))

    def _results(self, found: _Positions) -> dict[str, pa.Array]:
        good = found.keys >= 0
        keys = np.where(good, found.keys, self._table.first_keys[0])
        if self._timer:
            columns, best = self._timed_values(found, self._timer)
        else:
            columns = self._values(found, keys, good)
            best = self._table.best_moves(keys[good]).spread(np.flatnonzero(good), len(keys))
        columns |= best.columns(self._table.engine, keys, found.turns != self._stored_turns(keys))
        erred = good & (found.mistakes > 0)
        return columns | {"first_mistake": arrays.numbers(pa.int16(), found.mistakes, erred)}

    def _values(self, found: _Positions, keys: Array, good: Array) -> dict[str, pa.Array]:
        engine = self._table.engine
        packed_values = self._table.packed_values[self._table.require(keys)]
        results = engine.packing.unpack(packed_values, engine.outcomes(keys) == DRAW)
        overall = DRAW + np.sign(engine.packing.scores(packed_values) + found.leads)
        winner = winners(found.turns, overall, good if self._game.codec.keeps_turn else found.sided)
        return {**result_columns(results, good), "winner": winner}

    def _timed_values(
        self, found: _Positions, timer: Timer
    ) -> tuple[dict[str, pa.Array], BestMoves]:
        """A board with a clock is never read in bulk, so each has a line."""
        ends = [line.end for _, line in found.lines.values()]
        timed, best = self._in_time(ends, timer)
        rows: list[dict[str, Any]] = [{}] * len(found.keys)
        for row, end, own in zip(found.lines, ends, timed, strict=True):
            rows[row] = timed_columns(timer, own, end)
        return self.from_rows(rows), best.spread(np.array(list(found.lines), np.int64), len(rows))


def _first_mistake(line: Line, bounds: list[tuple[int, int]]) -> int:
    """The first ply that surely made its player's result worse, or 0."""
    for number in range(1, len(bounds)):
        low, high = bounds[number]
        again = line.positions[number].turn == line.positions[number - 1].turn
        if (high if again else -low) < bounds[number - 1][0]:
            return number
    return 0

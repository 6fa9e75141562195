"""`label`: a user's rows, with each position's result beside them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from .. import limits, progress
from ..array_types import Array
from ..errors import InputError
from ..game.outcome import DRAW
from ..machine import Workers
from ..pipeline.rows import move_texts, result_columns, winners
from ..play import lines
from ..play.bulk_prober import BulkProber
from ..play.lines import Line
from ..play.probe import clock_warning
from ..solve import choice
from ..store import arrays
from .columns import Columns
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

    def __init__(self, table: BulkProber, grader: Grader, sheet: Sheet) -> None:
        self._table = table
        self._game = table.game
        self._grader = grader
        self._sheet = sheet
        played = sheet.reading.moves or bool(sheet.reading.sequel)
        wanted = dict.fromkeys(("mate_in", "warning"), bool(table.game.notation.mating))
        wanted |= {"first_mistake": played, "score": table.engine.packing.scored}
        super().__init__(sheet, [name for name in wanted if not wanted[name]])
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
        keys = [position.key for _, line in found.lines.values() for position in line.positions]
        packed = table.packed_values[table.require(np.array(keys, np.int64))]
        scores = iter(table.engine.packing.scores(packed).tolist())
        for row, (_, line) in found.lines.items():
            _, found.keys[row], found.turns[row], found.leads[row], found.sided[row] = line.end
            found.mistakes[row] = _first_mistake(line, [next(scores) for _ in line.positions])

    def _why_absent(self, board: str) -> str:
        if (home := lines.table_for(self._game, board)) != self._game.variant:
            return f"its table is not in the library. Make it with `tablebase generate {home}`."
        return str(lines.unreachable(self._game, board))

    def _results(self, found: _Positions) -> dict[str, pa.Array]:
        table = self._table
        game = self._game
        good = found.keys >= 0
        keys = np.where(good, found.keys, table.first_keys[0])
        ended = table.engine.outcomes(keys) == DRAW
        packed_values = table.packed_values[table.require(keys)]
        results = table.engine.packing.unpack(packed_values, ended)
        values, depths = results.values, results.depths
        moves = np.where(good, table.best_moves(keys)[0], np.int16(-1))
        best = move_texts(table.engine, keys, moves)
        turns = found.turns != self._stored_turns(keys)
        if not game.notation.names and turns.any():
            named = zip(best.to_pylist(), turns, strict=True)
            turned = [
                game.notation.flip_move(name) if name and turn else name for name, turn in named
            ]
            best = pl.Series(turned, dtype=pl.String).to_arrow()
        overall = DRAW + np.sign(table.engine.packing.scores(packed_values) + found.leads)
        winner = winners(found.turns, overall, found.sided if not game.codec.keeps_turn else good)
        decided = good & (values != DRAW)
        mating = game.notation.mating
        return {
            **result_columns(results, good),
            "winner": winner,
            "mate_in": arrays.numbers(pa.int16(), (depths + 1) // 2, decided),
            "best_move": best,
            "warning": mating and self._warnings(mating, found, keys, depths * decided),
            "first_mistake": arrays.numbers(
                pa.int16(), found.mistakes, good & (found.mistakes > 0)
            ),
        }

    def _warnings(self, mating: object, found: _Positions, keys: Array, depths: Array) -> pa.Array:
        """Lines are played out only where they are long enough for the clock to matter."""
        played = {
            row: list(line.moves)
            for row, (board, line) in found.lines.items()
            if depths[row]
            if mating.read_clock(board or "") + len(line.moves) + depths[row] > mating.clock_plies
        }
        live = np.array(list(played), np.int64)
        keys = keys[live]
        while len(live):
            moves, children = self._table.best_moves(keys)
            names = move_texts(self._table.engine, keys, moves).to_pylist()
            for row, name in zip(live.tolist(), names, strict=True):
                played[row] += [name] if name else []
            live, keys = live[children >= 0], children[children >= 0]
        warnings: list[str | None] = [None] * len(depths)
        for row, line in played.items():
            warnings[row] = clock_warning(mating, found.lines[row].board or "", line)
        return pl.Series(warnings, dtype=pl.String).to_arrow()


def _first_mistake(line: Line, scores: list[int]) -> int:
    """The first ply that made its player's result worse, or 0. `scores` are for each mover."""
    totals = (score + own.lead for score, own in zip(scores, line.positions, strict=True))
    values = [(total > 0) - (total < 0) for total in totals]
    for number in range(1, len(values)):
        again = line.positions[number].turn == line.positions[number - 1].turn
        if (values[number] if again else -values[number]) < values[number - 1]:
            return number
    return 0

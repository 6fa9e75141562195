"""`label`: a user's rows, with each position's result beside them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, repeat

import numpy as np
import pyarrow as pa

from .. import limits, progress
from ..analyse import probe
from ..analyse.table import Table
from ..errors import InputError
from ..frames import pl
from ..machine import Workers
from ..pipeline.rows import move_texts, result_columns, winners
from ..rules.game import DRAW, MOVE_NUMBER
from ..solve import choice
from ..solve.engine import Array
from ..store import arrays
from .columns import Columns
from .reading import Grader
from .sheet import Sheet


class _Positions:
    """What is known of a batch's rows so far."""

    def __init__(self, count: int) -> None:
        self.keys = np.full(count, -1, np.int64)
        self.turns = np.zeros(count, np.int64)
        self.from_start = np.zeros(count, np.bool_)
        self.mistakes = np.zeros(count, np.int16)


class Labeller(Columns):
    def __init__(self, table: Table, grader: Grader, sheet: Sheet) -> None:
        self._table, self._game, self._grader, self._sheet = table, table.game, grader, sheet
        wanted = dict.fromkeys(("mate_in", "warning"), table.game.mates)
        wanted |= {"first_mistake": sheet.reading.moves, "score": table.engine.scale.scored}
        super().__init__(sheet, [name for name in wanted if not wanted[name]])
        self._step = lru_cache(1 << 16)(self._play_move)
        self._parse = lru_cache(1 << 16)(self._parse_board)

    def batches(self, workers: Workers) -> Iterator[pa.RecordBatch]:
        with progress.bar("Labelling", None, " rows") as advance:
            for theirs, ours in workers.map(self._label, self._sheet.batches()):
                advance(len(ours[0]))
                yield self.joined(theirs, ours)

    def _label(self, columns: list[pa.Array]) -> tuple[list[pa.Array], list[pa.Array]]:
        texts, moves = self._sheet.texts(columns), self._sheet.reading.moves
        found, readers = _Positions(len(texts)), (self._read_boards, self._play_lists)
        readers[moves](texts, np.arange(len(texts)), found)
        # One file may hold both kinds; but in a user's game, a mistyped board may be a move.
        failed, mixed = np.flatnonzero(found.keys < 0), not self._game.rules_sha256
        other = [mixed and self._grader.grade(text, not moves) > 0 for text in texts.gather(failed)]
        if len(others := failed[np.array(other, np.bool_)]):
            readers[not moves](texts.gather(others), others, found)
        errors = pl.Series([None], dtype=pl.String).new_from_index(0, len(texts))
        kinds = zip(failed.tolist(), texts.gather(failed), other, strict=True)
        if bad := {i: self._reason(t, moves != flip) for i, t, flip in kinds if found.keys[i] < 0}:
            errors = errors.scatter(list(bad), list(bad.values()))
        own = {**self._results(texts, found), "error": errors.to_arrow()}
        return columns, [own[name].cast(kind) for name, kind in self.own.items()]

    def _read_boards(self, texts: pl.Series, rows: Array, found: _Positions) -> None:
        keys = self._table.engine.read(*arrays.letters_of(texts.to_arrow()))
        unread, found.turns[rows] = np.flatnonzero(keys < 0), self._stored_turns(keys)
        parsed = np.array([self._parse(text) for text in texts.gather(unread)], np.int64)
        keys[unread], found.turns[rows[unread]] = parsed.reshape(-1, 2).T
        read = np.flatnonzero(keys >= 0)
        keys[read[~self._table.holds(keys[read])]] = -1
        found.keys[rows] = keys

    def _stored_turns(self, keys: Array) -> Array:
        return keys >> self._game.stage_shift & (not self._game.from_movers_side)

    def _parse_board(self, text: str) -> tuple[int, int]:
        try:
            return probe.read_board(self._game, text) if text else (-1, 0)
        except InputError:
            return -1, 0

    def _split(self, texts: pl.Series) -> tuple[Array, Array]:
        """The length of each list, and all their moves: as numbers where the game has names."""
        game = self._game
        if not game.names:
            split = list(map(game.split_moves, texts))
            return np.array(list(map(len, split))), np.array([*chain(*split)], object)
        plain = texts.str.to_lowercase().str.replace_all(MOVE_NUMBER, " ${3}")
        lists = plain.str.extract_all(game.move_pattern)
        lengths = lists.list.len().to_numpy().astype(np.int64)
        numbers = {name: number for number, name in enumerate(game.names)}
        words = lists.filter(lengths > 0).explode()
        return lengths, words.replace_strict(numbers, default=-1, return_dtype=pl.Int16).to_numpy()

    def _play_move(self, key: int, turn: int, typed: str) -> int:
        legal = self._game.moves(key, turn)
        return legal.get(self._game.find_move(key, turn, typed, legal) or "", -1)

    def _after(self, keys: Array, turn: int, wanted: Array) -> Array:
        """Each key's child by a move from `_split`, or -1."""
        if not self._game.names:
            return np.array(list(map(self._step, keys.tolist(), repeat(turn), wanted)))
        after = np.full(len(keys), -1)
        for block in self._table.engine.blocks(keys, as_played=True):
            picks = choice.matching(block, wanted[block.rows])
            after[block.rows][picks >= 0] = block.children[picks[picks >= 0]]
        return after

    def _play_lists(self, texts: pl.Series, rows: Array, found: _Positions) -> None:
        table, game = self._table, self._game
        lengths, played = self._split(texts)
        starts = np.cumsum(lengths) - lengths
        live = np.flatnonzero((lengths > 0) & (lengths <= limits.MOVES))
        keys, ply = np.full(len(live), game.start), 0
        values = np.sign(table.merits[table.require(keys)])  # for the first player
        turns = np.zeros(len(live), np.int64)
        while len(live):
            after = self._after(keys, ply & 1, played[starts[live] + ply])
            live, keys, had, movers = (own[after >= 0] for own in (live, after, values, turns))
            turns, ply = self._stored_turns(keys) if game.extra_turns else 1 - movers, ply + 1
            values = np.sign(table.merits[table.require(keys)]) * (1 - 2 * turns)
            erred = rows[live[(values - had) * (1 - 2 * movers) < 0]]
            found.mistakes[erred[found.mistakes[erred] == 0]] = ply
            done = lengths[live] == ply
            ended = rows[live[done]]
            found.keys[ended], found.turns[ended] = keys[done], turns[done]
            found.from_start[ended] = True
            live, keys, values, turns = (own[~done] for own in (live, keys, values, turns))

    def _reason(self, text: str, moves: bool) -> str:
        game = self._game
        try:
            if not (game.split_moves(text) if moves else text):
                return f"there is no {'move' if moves else 'board'} in this row."
            if moves:
                probe.play(game, game.start, 0, probe.split(game, text))
            elif (home := probe.table_for(game, text)) != game.variant:
                return f"its table is not in the library. Make it with `tablebase generate {home}`."
        except InputError as error:
            return str(error)
        return str(probe.unreachable(game, text))

    def _results(self, texts: pl.Series, found: _Positions) -> dict[str, pa.Array]:
        table, game, good = self._table, self._game, found.keys >= 0
        keys = np.where(good, found.keys, table.folders[0].manifest.files[0].first_key or 0)
        ended = table.engine.outcomes(keys) == DRAW
        results = table.engine.scale.unpack(table.merits[table.require(keys)], ended)
        values, depths = results.values, results.depths
        moves = np.where(good, table.best_moves(keys)[0], np.int16(-1))
        best, turns = move_texts(table.engine, keys, moves), found.turns != self._stored_turns(keys)
        if not game.names and turns.any():
            named = zip(best.to_pylist(), turns, strict=True)
            turned = [game.turned_move(name) if name and turn else name for name, turn in named]
            best = pl.Series(turned, dtype=pl.String).to_arrow()
        winner = winners(found.turns, values, found.from_start if game.from_movers_side else good)
        decided = good & (values != DRAW)
        return {
            **result_columns(results, good),
            "winner": winner,
            "mate_in": arrays.numbers(pa.int16(), (depths + 1) // 2, decided),
            "best_move": best,
            "warning": self._warnings(texts, keys, depths * decided) if game.mates else None,
            "first_mistake": arrays.numbers(
                pa.int16(), found.mistakes, good & (found.mistakes > 0)
            ),
        }

    def _warnings(self, texts: pl.Series, keys: Array, depths: Array) -> pa.Array:
        """Lines are played out only where they are long enough for the clock to matter."""
        game, limit = self._game, self._game.clock.plies if self._game.clock else 0
        decided = np.flatnonzero(depths)
        clocks = np.array(list(map(game.read_clock, texts.gather(decided))), np.int64)
        live = decided[clocks + depths[decided] > limit]
        lines: dict[int, list[str]] = {row: [] for row in live.tolist()}
        keys = keys[live]
        while len(live):
            moves, children = self._table.best_moves(keys)
            names = move_texts(self._table.engine, keys, moves).to_pylist()
            for row, name in zip(live.tolist(), names, strict=True):
                lines[row] += [name] * bool(name)
            live, keys = live[children >= 0], children[children >= 0]
        warnings: list[str | None] = [None] * len(texts)
        for row, line in lines.items():
            warnings[row] = probe.clock_warning(game, texts[row], line)
        return pl.Series(warnings, dtype=pl.String).to_arrow()

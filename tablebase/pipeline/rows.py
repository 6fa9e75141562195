"""From the solver's columns to rows of `positions`."""

import bisect
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from ..array_types import Array, Integers, Keys, MoveNumbers, PackedValues
from ..game.interface import Game
from ..game.outcome import DRAW, LOSS, PLAYERS, VALUES, WIN
from ..game.position import Position
from ..game.value import Value
from ..jit.compiled import Compiled
from ..solve import packing
from ..solve.engine import Engine
from ..solve.packing import MATE, sign
from ..solve.solved import Solved
from ..store import arrays, parquet
from ..store.schema import VALUES_50, Column

_WINNERS = (*PLAYERS, "draw")


@Compiled
def _sum_by_value(values: Array, weights: Integers, totals: Array) -> None:
    lost = won = total = 0
    for i in range(len(values)):
        lost += weights[i] if values[i] == LOSS else 0
        won += weights[i] if values[i] == WIN else 0
        total += weights[i]
    totals[LOSS] += lost
    totals[DRAW] += total - lost - won
    totals[WIN] += won


def winners(movers: Array, values: Array, valid: Array | None = None) -> pa.Array:
    # By mover, then by value: loss, draw, win.
    codes = np.array([1, 2, 0, 0, 2, 1], np.int8).take(3 * movers + values)
    return arrays.named(arrays.texts(_WINNERS), codes, valid)


@cache
def _all_names(game: Game) -> pa.Array:
    return arrays.texts(game.notation.names)


def move_texts(engine: Engine, keys: Keys, moves: MoveNumbers) -> pa.Array:
    """The name of a move from each key; null for -1."""
    names = _all_names(engine.game)
    if not len(names):
        return arrays.strings(*engine.names(keys, moves), moves >= 0)
    texts = arrays.named(names, moves, moves >= 0)
    # A dictionary is written whole, with every row group.
    return texts if len(names) < 1000 else texts.dictionary_decode()


def result_columns(results: packing.Unpacked, valid: Array | None = None) -> dict[str, pa.Array]:
    values, depths, known, scores = results
    return {
        "value": arrays.named(arrays.texts(VALUES), values, valid),
        "depth": arrays.numbers(pa.int16(), depths, known if valid is None else known & valid),
        "score": (
            pa.nulls(len(values), pa.int16())
            if scores is None
            else arrays.numbers(pa.from_numpy_dtype(scores.dtype), scores, valid)
        ),
    }


@Compiled
def _unpack_dtz(packed_values: PackedValues, limit: int, values: Array, dtz: Array) -> None:
    for i in range(len(packed_values)):
        packed = packed_values[i]
        dtz[i] = MATE - abs(packed) if packed else 0
        values[i] = 2 + sign(packed) * (1 if dtz[i] > limit else 2)


def clock_columns(packed_dtz: PackedValues, limit: int) -> dict[str, pa.Array]:
    values, dtz = np.empty(len(packed_dtz), np.int8), np.empty(len(packed_dtz), np.int16)
    _unpack_dtz(packed_dtz, limit, values, dtz)
    return {
        "value50": arrays.named(arrays.texts(VALUES_50), values),
        "dtz": arrays.numbers(pa.int16(), dtz, packed_dtz != 0),
    }


def details(engine: Engine, keys: Keys) -> dict[str, pa.Array]:
    """The game's own columns."""
    columns = {}
    for (name, _, _, texts), values in engine.details(keys).items():
        columns[name] = (
            arrays.named(arrays.texts(texts), values) if texts else arrays.flags(values != 0)
        )
    return columns


class Tally:
    """What the manifest says of one file's rows."""

    def __init__(self) -> None:
        self.by_value = np.zeros(len(VALUES), np.int64)
        self.results = hashlib.sha256()
        """Of an endgame table alone."""


def results_hash(game: Game, by_file: Iterable[str]) -> str | None:
    """Names an endgame table's results, whether it is lean or full and whoever wrote it.

    The recipe is part of the format. So are the packed values and file lengths that it rests on.
    """
    return hashlib.sha256(" ".join(by_file).encode()).hexdigest() if game.endgame else None


class Rows:
    """Builds any range of rows. Threads may share one."""

    def __init__(self, table: Solved, columns: Sequence[Column], counted: bool) -> None:
        """`counted` is False where there are no path counts, or they are too large to store."""
        self._table = table
        self._counted = counted
        self._columns = columns
        self._engine, self._game = table.engine, table.engine.game
        self._full = any(column.name == "board" for column in columns)
        self._values = arrays.texts(VALUES)
        self._players = arrays.texts(PLAYERS)
        self._types = {field.name: field.type for field in parquet.arrow_schema(columns)}

    def look_up(self, position: Position) -> Value:
        """For any position of the table."""
        packed = np.array([self._table.packed_value_of(position.key)], np.int16)
        _, depths, known, _ = self._engine.packing.unpack(packed, np.array([position.is_over]))
        margin = int(self._engine.packing.scores(packed)[0])
        return Value.exact(margin, int(depths[0]) if known[0] else None)

    def batches(self, groups: Sequence[range], tally: Tally) -> Iterator[pa.RecordBatch]:
        """One for each group of a file's rows."""
        for group, found in zip(groups, self._table.read(groups, self._full), strict=True):
            yield self._build(group, found, tally)

    def _build(self, rows: range, found: dict[str, Array], tally: Tally) -> pa.RecordBatch:
        if "stored_key" not in found:
            found["stored_key"] = found["key"]
            found["drawn"] = self._drawn(found["key"], found["packed"])
        if "weight" not in found:
            found["weight"] = self._engine.weights(found["key"])
        results = self._engine.packing.unpack(found["packed"], found["drawn"])
        values = results.values
        _sum_by_value(values, found["weight"], tally.by_value)
        if self._game.endgame:
            tally.results.update(found["packed"].data)
        columns = {
            "slice": self._slice_names(rows),
            "key": arrays.numbers(pa.int64(), found["stored_key"]),
            **result_columns(results),
            "weight": arrays.numbers(pa.int64(), found["weight"]),
        }
        if self._game.clock and "dtz" in self._types:
            columns |= clock_columns(found["dtz"], self._game.clock.plies)
        if self._full:
            keys = found["key"]
            columns |= (
                self._players_of(keys, values) | self._rest(found) | details(self._engine, keys)
            )
        nulls = {n: pa.nulls(len(rows), t) for n, t in self._types.items() if n not in columns}
        return parquet.batch_of(self._columns, columns | nulls)

    def _drawn(self, keys: Keys, packed_values: PackedValues) -> Array:
        """Which games have ended in a draw."""
        if not self._game.index:  # there the rules are quicker than picking out the draws
            return np.asarray(self._engine.outcomes(keys) == DRAW)
        if not self._game.index.ends_in_draws:
            return np.zeros(len(keys), np.bool_)
        drawn: Array = packed_values == 0
        rows = np.flatnonzero(drawn)
        drawn[rows] = self._engine.outcomes(keys[rows]) == DRAW
        return drawn

    def _slice_names(self, rows: range) -> pa.Array:
        layers = self._table.layers
        first = bisect.bisect_right(layers, rows.start, key=lambda part: part.stop)
        stop = bisect.bisect_left(layers, rows.stop, key=lambda part: part.start)
        sizes: dict[str, int] = {}
        for part in layers[first:stop]:
            name = self._game.codec.slice_name(part.stage)
            sizes[name] = (
                sizes.get(name, 0) + min(part.stop, rows.stop) - max(part.start, rows.start)
            )
        # Arrow's statistics are quicker on bytes. Every group of a file must have the same type.
        kind = np.int8 if len(layers) < 128 else np.int32
        numbers = np.concatenate(
            [np.full(size, at, kind) for at, size in enumerate(sizes.values())]
        )
        return arrays.named(arrays.texts(list(sizes)), numbers)

    def _players_of(self, keys: Keys, values: Array) -> dict[str, pa.Array]:
        if not self._game.codec.keeps_turn:
            return {}
        movers = self._engine.movers(keys)
        return {"to_move": arrays.named(self._players, movers), "winner": winners(movers, values)}

    def _rest(self, found: dict[str, Array]) -> dict[str, pa.Array]:
        plain = ["moves", "good_moves", "ply", "probability"]
        columns = {
            "board": arrays.strings(*self._engine.boards(found["key"])),
            "terminal": arrays.flags(found["moves"] == 0),
            "best_move": move_texts(self._engine, found["key"], found["best_move"]),
            **{n: arrays.numbers(self._types[n], found[n]) for n in plain if n in found},
        }
        if self._counted:
            columns["paths"] = self._paths(found["paths"])
        if (passed := found.get("passed")) is not None:
            values = (DRAW + np.sign(passed)).astype(np.int8)
            columns["pass_value"] = arrays.named(self._values, values, passed != packing.ABSENT)
            mutual = (passed != packing.ABSENT) & (np.sign(found["packed"]) + np.sign(passed) < 0)
            columns["pass_key"] = arrays.numbers(pa.int64(), found["passed_key"], mutual)
        return columns

    def _paths(self, paths: Array) -> pa.Array:
        kind = self._types["paths"]
        return arrays.numbers(kind, paths["low"].copy() if kind == pa.int64() else paths)

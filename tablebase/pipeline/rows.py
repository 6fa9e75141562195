"""From the solver's scratch columns to rows of `positions`."""

import bisect
from typing import Any

import numpy as np
import pyarrow as pa

from ..rules.game import DRAW, PLAYERS, VALUES
from ..solve import merit
from ..solve.engine import Array
from ..solve.jit import Compiled
from ..solve.scratch import Scratch
from ..store import arrays, parquet, schema

_WINNERS = (*PLAYERS, "draw")


@Compiled
def _sum_by_value(values: Any, weights: Any, totals: Any) -> None:
    for value in range(len(totals)):
        total = 0
        for i in range(len(values)):
            total += weights[i] if values[i] == value else 0
        totals[value] += total


def winners(movers: Array, values: Array, valid: Array | None = None) -> pa.Array:
    # By mover, then by value: loss, draw, win.
    codes = np.array([1, 2, 0, 0, 2, 1], np.int8)[3 * movers + values]
    return arrays.named(arrays.texts(_WINNERS), codes, valid)


class Rows:
    """Builds any range of rows. Threads may share one."""

    def __init__(self, table: Scratch, lean: bool, counted: bool) -> None:
        """`counted` is False where path counts are too large to store."""
        self._table, self._lean, self._counted = table, lean, counted
        self._game = table.engine.game
        self._values = arrays.texts(VALUES)
        self._players, self._moves = arrays.texts(PLAYERS), arrays.texts(self._game.move_names())

    def build(self, rows: range, totals: Array) -> pa.RecordBatch:
        """Also adds the rows' weights to `totals`, by value."""
        table, count = self._table, len(rows)
        keys = table["key"].read(rows)
        ended = table.engine.outcomes(keys) == DRAW
        values, depths, known = merit.unpack(table["merit"].read(rows), ended)
        weights = table.engine.weights(keys)
        _sum_by_value(values, weights, totals)
        columns = {
            "slice": self._slices(rows),
            "key": arrays.numbers(pa.int64(), keys),
            "value": arrays.named(self._values, values),
            "depth": arrays.numbers(pa.int16(), depths, known),
            "score": pa.nulls(count, pa.int16()),
            "weight": arrays.numbers(pa.int64(), weights),
        }
        if not self._lean:
            columns |= self._players_of(keys, values) | self._details(rows, keys)
        return parquet.batch_of(schema.positions(self._lean), columns)

    def _slices(self, rows: range) -> pa.Array:
        slices = self._table.slices
        first = bisect.bisect_right(slices, rows.start, key=lambda part: part.stop)
        stop = bisect.bisect_left(slices, rows.stop, key=lambda part: part.start)
        parts = slices[first:stop]
        sizes = [min(part.stop, rows.stop) - max(part.start, rows.start) for part in parts]
        names = arrays.texts([self._game.slice_name(part.stage) for part in parts])
        return arrays.named(names, np.repeat(np.arange(len(parts), dtype=np.int32), sizes))

    def _players_of(self, keys: Array, values: Array) -> dict[str, pa.Array]:
        if self._game.from_movers_side:
            return dict.fromkeys(("to_move", "winner"), pa.nulls(len(keys), pa.string()))
        movers = (keys >> self._game.stage_shift & 1).astype(np.int8)
        return {"to_move": arrays.named(self._players, movers), "winner": winners(movers, values)}

    def _details(self, rows: range, keys: Array) -> dict[str, pa.Array]:
        table, count = self._table, pa.decimal128(38, 0)
        moves = table["moves"].read(rows)
        return {
            "board": arrays.strings(*table.engine.boards(keys)),
            "ply": arrays.numbers(pa.int16(), table["ply"].read(rows)),
            "terminal": arrays.flags(moves == 0),
            "moves": arrays.numbers(pa.int16(), moves),
            "good_moves": arrays.numbers(pa.int16(), table["good_moves"].read(rows)),
            "best_move": arrays.named(self._moves, table["best_move"].read(rows), moves != 0),
            "paths": (
                arrays.numbers(count, table["paths"].read(rows))
                if self._counted
                else pa.nulls(len(rows), count)
            ),
            "probability": arrays.numbers(pa.float64(), table["probability"].read(rows)),
        }

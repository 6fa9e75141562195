"""The counting pass, a ply at a time, for games whose stages say little about the ply.

Where players pass or move again, counting by stage would keep hundreds of empty counters for each
class. Here the classes that can stand after each ply are visited in turn, once a ply.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from ...array_types import Array, Integers, Probabilities
from ...game.outcome import DRAW, ONGOING
from ...jit.compiled import Compiled
from ...machine import Workers
from ...progress import Advance
from ..acyclic.btree import search
from ..acyclic.table import AcyclicTable
from ..budget import pieces
from ..work.column import Column
from ..work.journal import Journal
from .by_stage import CountByStage
from .counters import COUNT_COLUMNS
from .rows import COUNT_LIMIT, ply_row, winning_outcomes

_PATHS = np.dtype("V16")
_TASK_ROWS = 1 << 16


def _deposit(
    rows: Integers,
    paths: Array,
    chances: Probabilities,
    all_paths: Array,
    all_chances: Probabilities,
) -> None:
    for i in range(len(rows)):
        all_paths[rows[i]] += paths[i]
        all_chances[rows[i]] += chances[i]


class CountByPly:
    """Sums of doubles run in the order of the rows, whatever the threads."""

    def __init__(self, table: AcyclicTable, workers: Workers) -> None:
        self._table, self._engine, self._workers = table, table.engine, workers
        self._keys, self._deposit = table["key"].view(table.rows), Compiled(_deposit)
        self._starts = np.array([*(part.start for part in table.layers), len(table.rows)])
        self._layers = np.zeros(table.engine.game.codec.last_stage + 1, np.int64)
        self._layers[[part.stage for part in table.layers]] = np.arange(len(table.layers))
        kinds = {"paths": _PATHS, "chances": np.dtype(float), "live": np.dtype(np.bool_)}
        self._columns = [
            Column(table.folder / f"{name}-{ply}", kinds[name]) for ply in (0, 1) for name in kinds
        ]

    def run(self, advance: Advance) -> list[dict[str, Any]]:
        """As `CountByStage.run`."""
        rows = list(self._plies(advance))
        for column in self._columns:  # only now, since Windows deletes no file that is mapped
            column.path.unlink()
        total = sum(COUNT_LIMIT if row["paths"] is None else row["paths"] for row in rows)
        counts = ("paths", "games", "games_first", "games_second", "games_drawn")
        return rows if total < COUNT_LIMIT else [row | dict.fromkeys(counts) for row in rows]

    def _plies(self, advance: Advance) -> Iterator[dict[str, Any]]:
        table, size = self._table, len(self._table.rows)
        views = [column.zeros(size) for column in self._columns]
        now, after, exact = views[:3], views[3:], True
        totals = table["paths"].zeros(size).view(_PATHS), table["probability"].zeros(size)
        first_ply = table["ply"].zeros(size)
        now[0].view(np.uint64)[0], now[1][0], now[2][0] = 1, 1.0, True
        span = range(1)
        for ply in count():
            positions, sums = np.zeros(ONGOING + 1, np.int64), np.zeros(ONGOING + 1, _PATHS)
            chances, classes, low, high = np.zeros(ONGOING + 1), 0, size, 0
            live = (
                np.flatnonzero(now[2][s.start : s.stop]) + s.start for s in pieces(span, _TASK_ROWS)
            )
            for rows, outcomes, weights, counts, children in self._workers.map(
                self._visit, filter(len, live)
            ):
                paths, odds = now[0][rows], now[1][rows]
                now[0][rows], now[1][rows], now[2][rows] = np.zeros(1, _PATHS), 0, False
                fresh = rows[(first_ply[rows] == 0) & (rows > 0)]
                first_ply[fresh], classes = ply, classes + len(rows)
                outcomes = self._engine.by_parity(outcomes, self._keys[rows], ply)
                np.add.at(positions, outcomes, weights)
                self._deposit(outcomes.astype(np.int64), paths, odds, sums, chances)
                self._deposit(rows, paths, odds, *totals)
                shares = np.repeat(odds / np.maximum(counts, 1), counts)
                self._deposit(children, np.repeat(paths, counts), shares, after[0], after[1])
                after[2][children] = True
                low, high = children.min(initial=low), children.max(initial=high)
                advance(len(fresh))
            by_outcome = [int.from_bytes(total.tobytes(), "little") for total in sums]
            first, second = winning_outcomes(ply)
            yield ply_row(ply, classes, positions.tolist(), by_outcome, exact) | {
                "p_first": float(chances[first]),
                "p_second": float(chances[second]),
                "p_draw": float(chances[DRAW]),
            }
            # False before any count could wrap.
            exact &= by_outcome[ONGOING] * self._engine.game.max_moves < 2**128
            if not (span := range(low, high + 1)):
                break
            now, after = after, now

    def _visit(self, rows: Integers) -> tuple[Array, Array, Array, Array, Array]:
        engine, keys, parts = self._engine, self._keys[rows], []
        for batch in engine.batches(keys):
            layers = self._layers[batch.children >> engine.game.codec.stage_shift]
            found = search(self._keys, self._starts, layers, batch.children)
            parts.append((batch.outcomes.copy(), np.diff(batch.ends, prepend=0), found))
        outcomes, counts, children = map(np.concatenate, zip(*parts, strict=True))
        return rows, outcomes, engine.weights(keys), counts, children


def count_paths(
    table: AcyclicTable, journal: Journal, workers: Workers, advance: Advance
) -> list[dict[str, Any]]:
    """Fill the COUNT_COLUMNS by whichever method suits the game, and return the rows of `plies`."""
    if not table.engine.game.codec.uneven:
        return CountByStage(table, journal, workers).run(advance)
    for _, kept in journal.kept("count"):
        return list(kept)
    plies = CountByPly(table, workers).run(advance)
    journal.keep("count", table.rows, [table[name] for name in COUNT_COLUMNS], plies)
    return plies

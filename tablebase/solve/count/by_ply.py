"""The counting pass, a ply at a time, for games whose stages say little about the ply.

Where players pass or move again, counting by stage would keep hundreds of empty counters for each
class. Here the classes that can stand after each ply are visited in turn, once a ply.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, Integers, Outcomes, Probabilities
from ...game.outcome import DRAW, ONGOING
from ...machine import Workers
from ...progress import Advance
from ..acyclic.btree import search
from ..acyclic.table import AcyclicTable
from ..work.journal import Journal
from .by_stage import CountByStage
from .counters import COUNT_COLUMNS
from .rows import COUNT_LIMIT, ply_row, winning_outcomes
from .walk import PATHS, PlyWalk, Shares, deposit


class _Visited(NamedTuple):
    """Some rows that stand after one ply."""

    rows: Integers
    outcomes: Outcomes
    weights: Integers
    paths: Array
    chances: Probabilities


class CountByPly:
    def __init__(self, table: AcyclicTable, workers: Workers) -> None:
        self._table = table
        self._engine = table.engine
        self._workers = workers
        self._keys = table["key"].view(table.rows)
        self._starts = np.array([*(part.start for part in table.layers), len(table.rows)])
        self._layers = np.zeros(table.engine.game.codec.last_stage + 1, np.int64)
        self._layers[[part.stage for part in table.layers]] = np.arange(len(table.layers))

    def run(self, advance: Advance) -> list[dict[str, Any]]:
        """As `CountByStage.run`."""
        one_path = np.array([1, 0], np.uint64).view(PATHS)
        walk = PlyWalk[_Visited](self._table.folder, len(self._keys), 0, [one_path, np.ones(1)])
        rows = list(self._plies(walk, advance))
        walk.delete()
        total = sum(COUNT_LIMIT if row["paths"] is None else row["paths"] for row in rows)
        counts = ("paths", "games", "games_first", "games_second", "games_drawn")
        return rows if total < COUNT_LIMIT else [row | dict.fromkeys(counts) for row in rows]

    def _plies(self, walk: PlyWalk[_Visited], advance: Advance) -> Iterator[dict[str, Any]]:
        table = self._table
        size = len(self._table.rows)
        all_paths = table["paths"].zeros(size).view(PATHS)
        all_chances = table["probability"].zeros(size)
        first_ply = table["ply"].zeros(size)
        ply, exact = 0, True
        while not walk.is_over:
            positions = np.zeros(ONGOING + 1, np.int64)
            sums = np.zeros(ONGOING + 1, PATHS)
            chances = np.zeros(ONGOING + 1)
            classes = 0
            for rows, outcomes, weights, paths, odds in walk.step(self._share, self._workers):
                fresh = rows[(first_ply[rows] == 0) & (rows > 0)]
                first_ply[fresh] = ply
                classes += len(rows)
                endings = self._engine.by_parity(outcomes, self._keys[rows], ply).astype(np.int64)
                np.add.at(positions, endings, weights)
                deposit(endings, paths, sums)
                deposit(endings, odds, chances)
                deposit(rows, paths, all_paths)
                deposit(rows, odds, all_chances)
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
            ply += 1

    def _share(self, rows: Integers, amounts: Sequence[Array]) -> tuple[Shares, _Visited]:
        """Each child gets all its parent's paths, and an equal part of its chance."""
        engine = self._engine
        keys = self._keys[rows]
        parts = []
        for batch in engine.batches(keys):
            layers = self._layers[batch.children >> engine.game.codec.stage_shift]
            found = search(self._keys, self._starts, layers, batch.children)
            parts.append((batch.outcomes.copy(), np.diff(batch.ends, prepend=0), found))
        outcomes, counts, children = map(np.concatenate, zip(*parts, strict=True))
        paths, chances = amounts
        each = chances / np.maximum(counts, 1)
        shares = Shares(children, [np.repeat(paths, counts), np.repeat(each, counts)])
        return shares, _Visited(rows, outcomes, engine.weights(keys), paths, chances)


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

"""The Indexer of a user's game, whose predecessors come from inverting its moves."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...array_types import Array, Ends, Flags, Integers, Keys
from ...custom.graph import NUMBER
from ...jit.compiled import Compiled
from ..graph_engine import GraphEngine, copy_run
from .indexer import AHEAD, Indexer, Predecessors


@Compiled
def _retract(
    starts: Integers, edges: Keys, keys: Keys, ends: Ends, parents: Keys, most: int
) -> int:
    at = 0
    for i in range(len(keys)):
        if at + most > len(parents):
            return i
        start = starts[keys[i] & NUMBER]
        stop = starts[(keys[i] & NUMBER) + 1]
        at = ends[i] = copy_run(edges, start, stop - start, parents, at)
    return len(keys)


@Compiled
def _invert(
    keys: Keys, starts: Integers, counts: Array, targets: Keys, bounds: Integers, parents: Keys
) -> None:
    """A counting sort of these positions' moves by their targets."""
    for key in keys:
        for edge in range(starts[key & NUMBER], starts[key & NUMBER] + counts[key & NUMBER]):
            bounds[(targets[edge] & NUMBER) + 2] += 1
    for i in range(2, len(bounds)):
        bounds[i] += bounds[i - 1]
    for key in keys:
        for edge in range(starts[key & NUMBER], starts[key & NUMBER] + counts[key & NUMBER]):
            parents[bounds[(targets[edge] & NUMBER) + 1]] = key
            bounds[(targets[edge] & NUMBER) + 1] += 1


class GraphIndexer(Indexer):
    def __init__(self, engine: GraphEngine) -> None:
        super().__init__(engine, {})
        self._graph = graph = engine.graph
        keys = graph.keys[engine.classes(graph.keys) == graph.keys]
        targets = engine.classes(graph.children) if engine.reduces else graph.children
        self._bounds = np.zeros(len(graph.keys) + 2, np.int64)
        self._parents = np.empty(graph.counts[keys & NUMBER].sum(), np.int64)
        _invert(keys, graph.starts, graph.counts, targets, self._bounds, self._parents)

    @cached_property
    def max_predecessors(self) -> int:
        return int(np.diff(self._bounds).max())

    def _in_use(self, first_keys: Keys) -> Flags:
        return np.ones(len(first_keys), np.bool_)

    def _retract(self, classes: Keys, ends: Ends, parents: Keys) -> int:
        return _retract(self._bounds, self._parents, classes, ends, parents, self.max_predecessors)

    def _null_moves(self, keys: Keys) -> tuple[Keys, Flags]:
        others = self._graph.passes[keys & NUMBER]
        return np.where(others < 0, keys, others), others >= 0

    def shares(self, indices: Integers, classes: Keys) -> Array:
        """The parents are listed class by class, and so do mirror the moves."""
        return np.ones(len(classes), np.int64)

    def predecessors(self, classes: Keys) -> Iterator[Predecessors]:
        for batch in super().predecessors(classes):
            if not self.game.extra_turns:
                yield batch
                continue
            owners = np.repeat(np.arange(len(batch.ends)), np.diff(batch.ends, prepend=0))
            places = batch.indices[: len(owners)]
            movers = self.engine.movers(classes[batch.rows])
            same = (places >= self.stages[1].start) == movers[owners]
            for again in (False, True):
                ends = np.bincount(owners[same == again], minlength=len(movers)).cumsum()
                own = np.append(places[same == again], np.zeros(AHEAD, np.int64))
                yield Predecessors(batch.rows, ends.astype(np.int32), own, again)

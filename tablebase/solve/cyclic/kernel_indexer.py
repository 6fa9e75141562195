"""The Indexer of a built-in game, whose kernels take moves back."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...array_types import Array, Ends, Flags, Integers, Keys, MoveNumbers, Outcomes
from ...game.outcome import ONGOING
from ..kernel_engine import KernelEngine
from ..work.column import Column
from .indexer import Conversions, Indexer

_EXIT_ROWS = 1 << 13

rules: Any = None  # `Compiled` binds this name to each game's kernels and Ranking


def _retract(keys: Keys, ends: Ends, parents: Keys, most: int) -> int:
    """Returns how many keys there was room for."""
    count = 0
    for i in range(len(keys)):
        if count + most > len(parents):
            return i
        count = ends[i] = rules.predecessors(keys[i], parents, count)
    return len(keys)


def _list(
    starts: Integers, first_keys: Keys, start: int, stop: int, reduce: bool, out: Array
) -> int:
    """Store the index and the key of each legal class, from these blocks on."""
    count = block = 0
    while starts[block] < stop:
        first = max(start, starts[block])
        stage = first_keys[block] & ~rules.low
        offset = first - starts[block]
        keys = out[1, first - start :]
        kept = out[0, first - start :]
        size = min(stop, starts[block + 1]) - first
        for i in range(size):
            keys[i] = key = stage | (rules.unrank(first_keys[block], offset + i) & rules.low)
            kept[i] = ((not reduce) | (rules.canonical(key) == key)) & (rules.is_legal(key) != 0)
        for i in range(size):
            keep = kept[i]
            out[0, np.uint64(count)], out[1, np.uint64(count)] = first + i, keys[i]
            count += keep
        block += 1
    return count


def _leave(
    keys: Keys, outcomes: Outcomes, ends: Ends, counts: Array, children: Keys, moves: MoveNumbers
) -> int:
    at = stop = 0
    while stop < len(keys):
        start = stop
        stage, stop = rules.run(keys, start)
        for i in range(np.uint64(start), np.uint64(stop)):
            key = stage | (keys[i] & rules.low)
            end, counts[i] = rules.conversions(key, children, moves, at)
            outcomes[i] = ONGOING if end > at or counts[i] else rules.outcome(key)
            at = ends[i] = end
    return at


def _pass(keys: Keys) -> None:
    for i in range(len(keys)):
        keys[i] = rules.null_move(keys[i])


class KernelIndexer(Indexer):
    def __init__(self, engine: KernelEngine) -> None:
        super().__init__(engine, engine.kernels)

    @property
    def max_predecessors(self) -> int:
        return self.index.max_predecessors

    def _in_use(self, first_keys: Keys) -> Flags:
        return np.asarray((self.engine.classes(first_keys) == first_keys) & (first_keys >= 0))

    def _retract(self, classes: Keys, ends: Ends, parents: Keys) -> int:
        return int(self._compiled(_retract)(classes, ends, parents, self.max_predecessors))

    def _null_moves(self, keys: Keys) -> tuple[Keys, bool]:
        others = keys.copy()
        self._compiled(_pass)(others)
        return others, True

    def shares(self, classes: Keys) -> Integers:
        """With symmetry, predecessors do not match moves one for one.

        But a class's moves into another, times its weight, are as many as the other's
        predecessors in it, times the other's weight.
        """
        return self.engine.weights(classes)

    def members(self, indices: range, plies: Column) -> tuple[Integers, Keys]:
        if not self.game.endgame:
            return super().members(indices, plies)
        first = self._starts.searchsorted(indices.start, "right") - 1
        blocks = self._starts[first:], self._first_keys[first:]
        out = np.empty((2, len(indices)), np.int64)
        count = self._compiled(_list)(
            *blocks, indices.start, indices.stop, self.engine.reduces, out
        )
        return out[0, :count], out[1, :count]

    def conversions(self, keys: Keys, inside: Flags) -> Iterator[Conversions]:
        if not self.index.ranking.conversions:
            yield from super().conversions(keys, inside)
            return
        children = np.empty(_EXIT_ROWS * self.game.max_moves + 1, np.int64)
        moves = np.empty(len(children), np.int16)
        counts = np.empty(len(keys), np.int64)
        outcomes = np.empty(len(keys), np.int8)
        ends = np.empty(len(keys), np.int32)
        for start in range(0, len(keys), _EXIT_ROWS):
            rows = slice(start, start + _EXIT_ROWS)
            judged = outcomes[rows], ends[rows]
            found = self._compiled(_leave)(keys[rows], *judged, counts[rows], children, moves)
            self.engine.reduce(children[:found])
            indices = self.locate(children[:found])
            yield Conversions(rows, *judged, indices, moves[:found], counts[rows])

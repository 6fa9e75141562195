"""A index for every class of a game with cycles, found from its key by arithmetic alone."""

import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from ...game.index import CyclicGame
from ...game.interface import ONGOING
from ...jit.compiled import Compiled
from ..engine import Array, Engine

AHEAD = 24
"""How far a loop may look past the end of `Predecessors.indices`, to prefetch."""

_EXIT_ROWS = 1 << 13

rules: Any = None  # `Compiled` binds this name to each game's Kernels and Ranking


def _open_pages(stage: int, pages: Any) -> None:
    for block in range(len(pages)):
        pages[block] = rules.page(stage, block)


def _locate(keys: Any, books: Any, directory: Any, indices: Any) -> int:
    """Returns how many keys are of no stage in use. Their indices are -1."""
    strays, last = 0, np.uint64(len(directory) - 1)
    for i in range(len(keys)):
        book = books[np.uint64(keys[i] >> rules.shift)]
        if book:
            block, offset = rules.rank(keys[i])
            indices[i] = directory[min(np.uint64(book + block), last)] + offset
        else:
            indices[i] = -1
            strays += 1
    return strays


def _recover(starts: Any, pages: Any, indices: Any, keys: Any) -> None:
    page = 0
    for i in range(len(indices)):
        if not starts[page] <= indices[i] < starts[page + 1]:
            page, stop = 0, len(pages)
            while stop - page > 1:
                middle = page + stop >> 1
                page, stop = (middle, stop) if starts[middle] <= indices[i] else (page, middle)
        keys[i] = rules.unrank(pages[page], indices[i] - starts[page])


def _retract(keys: Any, ends: Any, parents: Any, most: int) -> int:
    """Returns how many keys there was room for."""
    count = 0
    for i in range(len(keys)):
        if count + most > len(parents):
            return i
        count = ends[i] = rules.parents(keys[i], parents, count)
    return len(keys)


def _list(starts: Any, pages: Any, start: int, stop: int, reduce: bool, out: Any) -> int:
    """Store the index and the key of each legal class, from these pages on."""
    count = page = 0
    while starts[page] < stop:
        first, stage = max(start, starts[page]), pages[page] & ~rules.low
        offset, keys, kept = first - starts[page], out[1, first - start :], out[0, first - start :]
        size = min(stop, starts[page + 1]) - first
        for i in range(size):
            keys[i] = key = stage | rules.unrank(pages[page], offset + i) & rules.low
            kept[i] = ((not reduce) | (rules.canonical(key) == key)) & (rules.legal(key) != 0)
        for i in range(size):
            keep = kept[i]
            out[0, np.uint64(count)], out[1, np.uint64(count)] = first + i, keys[i]
            count += keep
        page += 1
    return count


def _leave(keys: Any, outcomes: Any, ends: Any, counts: Any, children: Any, moves: Any) -> int:
    at = stop = 0
    while stop < len(keys):
        start = stop
        stage, stop = rules.run(keys, start)
        for i in range(np.uint64(start), np.uint64(stop)):
            key = stage | keys[i] & rules.low
            end, counts[i] = rules.leaving(key, children, moves, at)
            outcomes[i] = ONGOING if end > at or counts[i] else rules.outcome(key)
            at = ends[i] = end
    return at


@Compiled
def _sift(ends: Any, children: Any, moves: Any, shift: int, inside: Any, counts: Any) -> int:
    """Count the children within the group, and keep only the others."""
    start = kept = 0
    for i in range(len(ends)):
        before = kept
        for edge in range(np.uint64(start), np.uint64(ends[i])):
            children[np.uint64(kept)] = child = children[edge]
            moves[np.uint64(kept)] = moves[edge]
            kept += not inside[np.uint64(child >> shift)]
        counts[i], start, ends[i] = ends[i] - start - kept + before, ends[i], kept
    return kept


def _pass(keys: Any) -> None:
    for i in range(len(keys)):
        keys[i] = rules.passed(keys[i])


class Predecessors(NamedTuple):
    """The parents of some classes. The arrays are reused for the thread's next batch."""

    rows: slice
    ends: Array
    indices: Array
    again: bool = False
    """These parents keep the turn."""


class Conversions(NamedTuple):
    """The indices of the children that lie outside some classes' group."""

    rows: slice
    outcomes: Array
    ends: Array
    indices: Array
    moves: Array
    """These need be right only where a move can have an effect."""
    counts: Array
    """Of the other children."""


class Indexer:
    """The first indices stand for positions outside any table, by outcome.

    Then come the stages that are borrowed from other tables, and then the game's own, by group.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine, self.game = engine, cast(CyclicGame, engine.game)
        game = self.game
        self._locate, self._recover = self._compile(_locate), self._compile(_recover)
        self._retract, self._list = self._compile(_retract), self._compile(_list)
        self._leave = self._compile(_leave)
        self._pass, open_pages = self._compile(_pass), self._compile(_open_pages)
        self._local, self._max_predecessors = (
            threading.local(),
            game.max_predecessors or 4 * game.max_moves,
        )

        self.stages: dict[int, range] = {}
        self._books = np.zeros(game.last_stage + 1, np.int64)
        directory, starts, pages, book, end = [np.zeros(1, np.int64)], [], [], 1, ONGOING + 1
        for stage in (*game.borrowed(), *(stage for group in game.groups() for stage in group)):
            blocks, offsets = game.extent(stage)
            firsts = np.empty(blocks, np.int64)
            open_pages(stage, firsts)
            live = self._in_use(firsts)
            directory.append(np.where(live, end + (np.cumsum(live) - 1) * offsets, -(2**62)))
            starts.append(directory[-1][live])
            pages.append(firsts[live])
            self.stages[stage] = range(end, end + len(pages[-1]) * offsets)
            self._books[stage], book, end = book, book + blocks, self.stages[stage].stop
        self._directory, self._pages = np.concatenate(directory), np.concatenate(pages)
        self._starts = np.append(np.concatenate(starts), end)
        self.groups = [
            range(self.stages[group[0]].start, self.stages[group[-1]].stop)
            for group in game.groups()
        ]
        self.own = range(self.groups[0].start, end)

    def _compile(self, loop: Callable[..., Any]) -> Callable[..., Any]:
        return Compiled(loop, self.game, self.engine.rules | self.game.ranking._asdict())

    def _in_use(self, pages: Array) -> Array:
        return np.asarray((self.engine.classes(pages) == pages) & (pages >= 0))

    def locate(self, classes: Array, out: Array | None = None) -> Array:
        indices = np.empty(len(classes), np.int64) if out is None else out
        if self._locate(classes, self._books, self._directory, indices):
            strays = np.flatnonzero(indices[: len(classes)] == -1)
            indices[strays] = self.engine.outcomes(classes[strays])
        return indices

    def keys(self, indices: Array) -> Array:
        """Quickest for rising indices."""
        keys = np.empty(len(indices), np.int64)
        self._recover(self._starts, self._pages, indices, keys)
        return keys

    def legal_classes(self, indices: range) -> tuple[Array, Array]:
        """The indices and keys of an endgame table."""
        first = self._starts.searchsorted(indices.start, "right") - 1
        pages, out = (
            (self._starts[first:], self._pages[first:]),
            np.empty((2, len(indices)), np.int64),
        )
        count = self._list(*pages, indices.start, indices.stop, self.engine.reduces, out)
        return out[0, :count], out[1, :count]

    def exits(self, keys: Array, inside: Array) -> Iterator[Conversions]:
        """`inside` says which stages are of the keys' own group."""
        engine, counts = self.engine, np.empty(len(keys), np.int64)
        if not self.game.ranking.leaving:
            for batch in engine.batches(keys, as_played=True):
                own, shift = counts[batch.rows], self.game.stage_shift
                kept = _sift(batch.ends, batch.children, batch.moves, shift, inside, own)
                children, moves = batch.children[:kept], batch.moves[:kept]
                engine.reduce(children)
                yield Conversions(
                    batch.rows, batch.outcomes, batch.ends, self.locate(children), moves, own
                )
            return
        children = np.empty(_EXIT_ROWS * self.game.max_moves + 1, np.int64)
        moves = np.empty(len(children), np.int16)
        outcomes, ends = np.empty(len(keys), np.int8), np.empty(len(keys), np.int32)
        for rows in (slice(at, at + _EXIT_ROWS) for at in range(0, len(keys), _EXIT_ROWS)):
            judged = outcomes[rows], ends[rows]
            found = children[: self._leave(keys[rows], *judged, counts[rows], children, moves)]
            engine.reduce(found)
            yield Conversions(rows, *judged, self.locate(found), moves[: len(found)], counts[rows])

    def passed(self, keys: Array) -> tuple[Array, Array]:
        """The class of each board with the other side to move; and its index, or 0 if not ours."""
        others, indices = keys.copy(), np.empty(len(keys), np.int64)
        self._pass(others)
        self.engine.reduce(others)
        self._locate(others, self._books, self._directory, indices)
        return others, np.where(indices < self.own.start, 0, indices)

    def shares(self, classes: Array) -> Array:
        """What one move from or to each class counts for.

        With symmetry, un-moves do not mirror moves one for one. But a class's moves into another
        times its weight are as many as the other's un-moves into it times theirs.
        """
        return self.engine.weights(classes)

    def parents(self, classes: Array) -> Iterator[Predecessors]:
        if not hasattr(self._local, "buffers"):
            edges = (1 << 16) + self._max_predecessors
            self._local.buffers = [np.empty(edges + extra, np.int64) for extra in (0, AHEAD)]
        keys, indices = self._local.buffers
        ends, start = np.empty(len(classes), np.int32), 0
        while start < len(classes):
            stop = start + self._retract(
                classes[start:], ends[start:], keys, self._max_predecessors
            )
            found = keys[: ends[stop - 1]]
            self.engine.reduce(found)
            self._locate(found, self._books, self._directory, indices)
            yield Predecessors(slice(start, stop), ends[start:stop], indices)
            start = stop


@lru_cache(1)
def indexer_for(engine: Engine) -> Indexer:
    if engine.game.rules_sha256:
        from ..graph_engine import GraphIndexer

        return GraphIndexer(engine)
    return Indexer(engine)

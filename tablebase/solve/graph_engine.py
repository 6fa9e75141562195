"""The steps of the solvers for a user's game, which read its arrays and so suit every such game."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from ..custom.graph import NUMBER, SHIFT, GraphGame
from ..game.interface import Game
from ..game.kernel import kernel
from ..jit.compiled import Compiled
from .cyclic.indexer import AHEAD, Indexer, Predecessors
from .engine import Array, Engine

_SPACE = ord(" ")


@kernel
def _copy(source: Any, start: int, count: int, out: Any, at: int) -> int:
    for i in range(count):
        out[at + i] = source[start + i]
    return at + count


@Compiled
def _expand(graph: Any, parents: Any, _: Any, ends: Any, children: Any, moves: Any) -> int:
    (starts, counts, edges, effects), at = graph, 0
    for i in range(len(parents)):
        first, number = at, parents[i] & NUMBER
        for move in range(counts[number]):
            # An insertion sort: the rules may list their moves in any order.
            child, place = edges[starts[number] + move], at
            while place > first and children[place - 1] > child:
                children[place] = children[place - 1]
                place -= 1
            children[place], moves[at] = child, move
            at += 1
        for edge in range(first, at if effects else 0):
            moves[edge] = moves[edge] << 1 | ~(parents[i] ^ children[edge]) >> SHIFT & 1
        ends[i] = at
    return at


@Compiled
def _retract(starts: Any, edges: Any, keys: Any, ends: Any, parents: Any, most: int) -> int:
    at = 0
    for i in range(len(keys)):
        if at + most > len(parents):
            return i
        start, stop = starts[keys[i] & NUMBER], starts[(keys[i] & NUMBER) + 1]
        at = ends[i] = _copy(edges, start, stop - start, parents, at)
    return len(keys)


@Compiled
def _invert(keys: Any, starts: Any, counts: Any, targets: Any, bounds: Any, parents: Any) -> None:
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


@Compiled
def _cut(source: Any, starts: Any, offsets: Any, characters: Any) -> None:
    for i in range(len(starts)):
        _copy(source, starts[i], offsets[i + 1] - offsets[i], characters, offsets[i])


@Compiled
def _find_names(
    edges: Any, starts: Any, counts: Any, characters: Any, wanted: Any, repeats: Any, spans: Any
) -> None:
    """Narrow each position's `spans` of letters to the name of one move to the child `wanted`."""
    for i in range(len(wanted)):
        at, stop, skip = spans[0, i], spans[1, i], repeats[i]
        spans[1, i] = at
        for edge in range(starts[i], starts[i] + counts[i]):
            end = at
            while end < stop and characters[end] != _SPACE:
                end += 1
            if edges[edge] == wanted[i]:
                if not skip:
                    spans[0, i], spans[1, i] = at, end
                    break
                skip -= 1
            at = end + 1


def _fill(values: Array, keys: Array, out: Array | None = None) -> None:
    (keys if out is None else out)[: len(keys)] = values[keys & NUMBER]


def _texts(source: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
    offsets = np.append(0, np.cumsum(stops - starts))
    characters = np.empty(offsets[-1], np.uint8)
    _cut(source, starts, offsets, characters)
    return offsets, characters


def _frozen(array: Array) -> Array:
    """To numba a read-only array is another type, and a fresh graph has both kinds."""
    view = array.view()
    view.flags.writeable = False
    return view


class GraphEngine(Engine):
    def __init__(self, game: Game, symmetric: bool) -> None:
        super().__init__(game, symmetric)
        self.graph = graph = cast(GraphGame, game).graph
        self._judge = partial(_fill, graph.outcomes)
        self._expand = partial(
            _expand, (graph.starts, graph.counts, graph.children, game.effect_bits)
        )
        self._tally = partial(_fill, graph.scores)
        self._reduce = partial(_fill, graph.keys[graph.classes])
        self._weigh = partial(_fill, cast(GraphGame, game).weights)

    def boards(self, keys: Array) -> tuple[Array, Array]:
        offsets, numbers = self.graph.text_offsets, keys & NUMBER
        return _texts(_frozen(self.graph.text_bytes), offsets[numbers], offsets[numbers + 1])

    def names(self, keys: Array, moves: Array) -> tuple[Array, Array]:
        graph, numbers, characters = self.graph, keys & NUMBER, _frozen(self.graph.name_bytes)
        bits = self.game.effect_bits
        wanted, repeats = np.full(len(keys), -1), np.zeros(len(keys), np.int64)
        for batch in self.batches(keys, as_played=True):
            own = np.flatnonzero(moves[batch.rows] >= 0)
            picks = np.append(0, batch.ends)[own] + (moves[batch.rows][own] >> bits)
            wanted[batch.rows][own] = batch.children[picks]
            new = (batch.moves >> bits == 0) | (np.diff(batch.children, prepend=-1) != 0)
            repeats[batch.rows][own] = (
                picks - np.maximum.accumulate(new * np.arange(len(new)))[picks]
            )
        lines = graph.name_lines[numbers]
        spans = graph.name_offsets[np.stack([lines, lines + 1])]
        starts, counts = graph.starts[numbers], graph.counts[numbers]
        _find_names(graph.children, starts, counts, characters, wanted, repeats, spans)
        return _texts(characters, *spans)

    @cached_property
    def _by_class(self) -> tuple[Array, Array]:
        """Every key, class by class, and each position's place among them."""
        order = np.argsort(self.graph.classes, kind="stable")
        return self.graph.keys[order], np.argsort(order)

    def images(self, keys: Array, counts: Array) -> Array:
        members, places = self._by_class
        firsts, weights = places[self.classes(keys) & NUMBER], self.weights(keys)
        done, owners = places[keys & NUMBER] - firsts, np.repeat(np.arange(len(keys)), counts)
        steps = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        keys[:] = members[firsts + (done + counts) % weights]
        images: Array = members[firsts[owners] + done[owners] + steps]
        return images


class GraphIndexer(Indexer):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._graph = graph = cast(GraphEngine, engine).graph
        keys = graph.keys[engine.classes(graph.keys) == graph.keys]
        targets = engine.classes(graph.children) if engine.reduces else graph.children
        bounds = np.zeros(len(graph.keys) + 2, np.int64)
        parents = np.empty(graph.counts[keys & NUMBER].sum(), np.int64)
        _invert(keys, graph.starts, graph.counts, targets, bounds, parents)
        self._retract = partial(_retract, bounds, parents)
        self._max_predecessors = int(np.diff(bounds).max())
        self._pass = partial(_fill, np.where(graph.passes < 0, graph.keys, graph.passes))

    def parents(self, classes: Array) -> Iterator[Predecessors]:
        for batch in super().parents(classes):
            if not self.game.extra_turns:
                yield batch
                continue
            owners = np.repeat(np.arange(len(batch.ends)), np.diff(batch.ends, prepend=0))
            places, movers = batch.indices[: len(owners)], self.engine.movers(classes[batch.rows])
            same = (places >= self.stages[1].start) == movers[owners]
            for again in (False, True):
                ends = np.bincount(owners[same == again], minlength=len(movers)).cumsum()
                own = np.append(places[same == again], np.zeros(AHEAD, np.int64))
                yield Predecessors(batch.rows, ends.astype(np.int32), own, again)

    def _in_use(self, pages: Array) -> Array:
        return np.ones(len(pages), np.bool_)

    def shares(self, classes: Array) -> Array:
        """The parents are listed class by class, and so do mirror the moves."""
        return np.ones(len(classes), np.int64)

    def passed(self, keys: Array) -> tuple[Array, Array]:
        classes, places = super().passed(keys)
        return classes, np.where(self._graph.passes[keys & NUMBER] < 0, 0, places)

"""The Engine of a user's game. It reads arrays, and so is compiled once for all such games."""

from functools import cached_property

import numpy as np

from ..array_types import Array, Bytes, Ends, Integers, Keys, MoveNumbers, Outcomes
from ..custom.graph import NUMBER, SHIFT
from ..custom.graph_game import GraphGame
from ..game.kernel import kernel
from ..jit.compiled import Compiled
from .engine import Engine

_SPACE = ord(" ")


@kernel
def copy_run(source: Array, start: int, count: int, out: Array, at: int) -> int:
    for i in range(count):
        out[at + i] = source[start + i]
    return at + count


@Compiled
def _expand(
    graph: tuple[Array, Array, Keys, int],
    parents: Keys,
    ends: Ends,
    children: Keys,
    moves: MoveNumbers,
) -> int:
    (starts, counts, edges, effects), at = graph, 0
    for i in range(len(parents)):
        first = at
        number = parents[i] & NUMBER
        for move in range(counts[number]):
            # An insertion sort: the rules may list their moves in any order.
            child = edges[starts[number] + move]
            place = at
            while place > first and children[place - 1] > child:
                children[place] = children[place - 1]
                place -= 1
            children[place], moves[at] = child, move
            at += 1
        if effects:
            for edge in range(first, at):
                moves[edge] = (moves[edge] << 1) | ((~(parents[i] ^ children[edge]) >> SHIFT) & 1)
        ends[i] = at
    return at


@Compiled
def _cut(source: Array, starts: Integers, offsets: Array, characters: Bytes) -> None:
    for i in range(len(starts)):
        copy_run(source, starts[i], offsets[i + 1] - offsets[i], characters, offsets[i])


@Compiled
def _find_names(
    edges: Keys,
    starts: Integers,
    counts: Array,
    characters: Bytes,
    wanted: Keys,
    repeats: Integers,
    spans: Integers,
) -> None:
    """Narrow each position's span of characters to the name of one move to the child `wanted`."""
    for i in range(len(wanted)):
        at = spans[0, i]
        stop = spans[1, i]
        skip = repeats[i]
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


def _texts(source: Array, starts: Integers, stops: Array) -> tuple[Array, Array]:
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
    def __init__(self, game: GraphGame, symmetric: bool) -> None:
        super().__init__(game, symmetric)
        self.graph, self._weights = game.graph, game.codec.weights
        self._canonical = game.graph.keys[game.graph.classes]

    def fill_outcomes(self, keys: Keys, outcomes: Outcomes) -> None:
        outcomes[: len(keys)] = self.graph.outcomes[keys & NUMBER]

    def fill_scores(self, keys: Keys, scores: Array) -> None:
        scores[:] = self.graph.scores[keys & NUMBER]

    def fill_weights(self, keys: Keys, weights: Integers) -> None:
        weights[:] = self._weights[keys & NUMBER]

    def fill_children(
        self, parents: Keys, outcomes: Outcomes, ends: Ends, children: Keys, moves: MoveNumbers
    ) -> int:
        graph, effect_bits = self.graph, self.game.key_logic.effect_bits
        edges = graph.starts, graph.counts, graph.children, effect_bits
        return _expand(edges, parents, ends, children, moves)

    def make_canonical(self, keys: Keys) -> None:
        keys[:] = self._canonical[keys & NUMBER]

    def boards(self, keys: Keys) -> tuple[Array, Array]:
        offsets = self.graph.text_offsets
        numbers = keys & NUMBER
        return _texts(_frozen(self.graph.text_bytes), offsets[numbers], offsets[numbers + 1])

    def names(self, keys: Keys, moves: MoveNumbers) -> tuple[Array, Array]:
        graph = self.graph
        numbers = keys & NUMBER
        characters = _frozen(self.graph.name_bytes)
        bits = self.game.key_logic.effect_bits
        wanted = np.full(len(keys), -1)
        repeats = np.zeros(len(keys), np.int64)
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

    def images(self, keys: Keys, counts: Array) -> Array:
        members, places = self._by_class
        firsts = places[self.classes(keys) & NUMBER]
        weights = self.weights(keys)
        done = places[keys & NUMBER] - firsts
        owners = np.repeat(np.arange(len(keys)), counts)
        steps = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        keys[:] = members[firsts + (done + counts) % weights]
        images: Array = members[firsts[owners] + done[owners] + steps]
        return images

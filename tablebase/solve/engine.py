"""A game's kernels, compiled to work on many keys at a time.

Each step is its own plain loop over a batch, which the compiler turns into vector code.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..game import registry
from ..game.interface import LOSS, ONGOING, WIN, Game
from ..game.kernel import kernel
from ..jit.compiled import Compiled, key_type
from .packing import Packing

Array = NDArray[Any]

_BATCH_EDGES = 1 << 17  # enough to dwarf a call from Python, yet mostly in the L2 cache

rules: Any = None  # `Compiled` binds this name to each game's Kernels, and to `_by_stage`


def _by_stage(game: Game) -> dict[str, Any]:
    """`run` gives a key's stage bits, and where the keys that share them end.

    A loop that puts those bits back into each key lets the compiler work out once whatever depends
    on the stage alone. That pays where the stage is a material.
    """
    shift, pays = game.stage_shift, game.cycles and game.fits_key

    @kernel
    def run(keys: Any, start: int) -> tuple[int, int]:
        stage, stop = keys[start] >> shift, start + 1
        while stop < len(keys) and keys[np.uint64(stop)] >> shift == stage:
            stop += 1
        return stage << shift, stop

    whole = kernel(lambda keys, start: (0, len(keys)))
    return {"run": run if pays else whole, "low": (1 << shift) - 1 if pays else -1, "shift": shift}


def _judge(keys: Any, outcomes: Any) -> None:
    stop = 0
    while stop < len(keys):
        start = stop
        stage, stop = rules.run(keys, start)
        for i in range(np.uint64(start), np.uint64(stop)):
            outcomes[i] = rules.outcome(stage | keys[i] & rules.low)


def _expand(parents: Any, outcomes: Any, ends: Any, children: Any, moves: Any) -> int:
    count = 0
    for i in range(len(parents)):
        if outcomes[i] == ONGOING:
            count = rules.children(parents[i], children, moves, count)
        ends[i] = count
    return count


def _reduce(keys: Any) -> None:
    stop = 0
    while stop < len(keys):
        start = stop
        stage, stop = rules.run(keys, start)
        for i in range(np.uint64(start), np.uint64(stop)):
            keys[i] = rules.canonical(stage | keys[i] & rules.low)


def _weigh(keys: Any, weights: Any) -> None:
    stop = 0
    while stop < len(keys):
        start = stop
        stage, stop = rules.run(keys, start)
        for i in range(np.uint64(start), np.uint64(stop)):
            weights[i] = rules.weight(stage | keys[i] & rules.low)


def _spell(keys: Any, offsets: Any, characters: Any) -> None:
    at = offsets[0] = 0
    for i in range(len(keys)):
        at = offsets[i + 1] = rules.text(keys[i], characters, at)


def _name(keys: Any, moves: Any, offsets: Any, characters: Any) -> None:
    at = offsets[0] = 0
    for i in range(len(keys)):
        if moves[i] >= 0:
            at = rules.name(keys[i], moves[i], characters, at)
        offsets[i + 1] = at


def _describe(keys: Any, number: int, values: Any) -> None:
    for i in range(len(keys)):
        values[i] = rules.detail(keys[i], number)


def _tally(keys: Any, scores: Any) -> None:
    for i in range(len(keys)):
        scores[i] = rules.score(keys[i])


def _turn(keys: Any, weights: Any, images: Any) -> None:
    at = 0
    for i in range(len(keys)):
        for _ in range(weights[i]):
            images[at] = keys[i]
            keys[i] = rules.next_image(keys[i])
            at += 1


def _read(offsets: Any, characters: Any, keys: Any) -> None:
    for i in range(len(keys)):
        keys[i] = rules.read(characters, offsets[i], offsets[i + 1])


class Batch(NamedTuple):
    """Some parents and their children. The arrays are reused for the thread's next batch."""

    rows: slice
    """Which of the given parents these are."""
    outcomes: Array
    ends: Array
    """Where each parent's children end in the arrays below."""
    children: Array
    """The key of each child's class, or of the child itself."""
    moves: Array
    found: Array
    """Room for each child's row."""


class Engine:
    """One variant, with or without its symmetries."""

    def __init__(self, game: Game, symmetric: bool) -> None:
        self.game, self._symmetric = game, symmetric
        self.batch_rows = max(1, _BATCH_EDGES // max(1, game.max_moves))
        self.reduces = symmetric and game.symmetry_order > 1
        self.key_type = key_type(game)
        self.rules = game.kernels._asdict() | _by_stage(game)
        self._judge, self._expand = self._compile(_judge), self._compile(_expand)
        self._reduce, self._weigh = self._compile(_reduce), self._compile(_weigh)
        self._spell, self._name = self._compile(_spell), self._compile(_name)
        self._turn, self._read = self._compile(_turn), self._compile(_read)
        self._describe, self._tally = self._compile(_describe), self._compile(_tally)
        self.packing = Packing(game)
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker builds its own, from the name."""
        return _engine_named, (self.game.variant, self._symmetric)

    def _compile(self, loop: Callable[..., Any]) -> Callable[..., Any]:
        return Compiled(loop, self.game, self.rules)

    def reduce(self, keys: Array) -> None:
        """Replace each key by that of its class."""
        if self.reduces:
            self._reduce(keys)

    def pack(self, keys: Sequence[int]) -> Array:
        size = self.key_type.itemsize
        raw = bytearray().join(key.to_bytes(size, "little", signed=True) for key in keys)
        return np.frombuffer(raw, self.key_type)

    def batches(self, parents: Array, *, as_played: bool = False) -> Iterator[Batch]:
        """With `as_played`, children keep their parents' orientation."""
        if not hasattr(self._local, "buffers"):
            edges = self.batch_rows * self.game.move_limit + 1
            self._local.buffers = [
                np.empty(self.batch_rows, np.int8),
                np.empty(self.batch_rows, np.int32),
                *(np.empty(edges, dtype) for dtype in (self.key_type, np.int16, np.int64)),
            ]
        outcomes, ends, children, moves, found = self._local.buffers
        for start in range(0, len(parents), self.batch_rows):
            size = min(self.batch_rows, len(parents) - start)
            rows = slice(start, start + size)
            self._judge(parents[rows], outcomes)
            count = self._expand(parents[rows], outcomes, ends, children, moves)
            if not as_played:
                self.reduce(children[:count])
            yield Batch(
                rows, outcomes[:size], ends[:size], children[:count], moves[:count], found[:count]
            )

    def outcomes(self, keys: Array) -> Array:
        outcomes = np.empty(len(keys), np.int8)
        self._judge(keys, outcomes)
        return outcomes

    def scores(self, keys: Array) -> Array:
        """Of finished games, in a game with scores."""
        scores = np.empty(len(keys), np.int16)
        self._tally(keys, scores)
        return scores

    def movers(self, keys: Array) -> Array:
        """0 or 1, in a game whose keys have colours. They may be wide."""
        byte, bit = divmod(self.game.stage_shift, 8)
        movers: Array = keys.view(np.uint8)[byte :: keys.itemsize] >> bit & 1
        return movers

    def by_parity(self, outcomes: Array, keys: Array, ply: int) -> Array:
        """Outcomes for the player who would move at this ply, if nobody had extra turns."""
        if not self.game.extra_turns:
            return outcomes
        reverse = (self.movers(keys) != ply & 1) & (outcomes != ONGOING)
        return np.where(reverse, WIN + LOSS - outcomes, outcomes)

    def classes(self, keys: Array) -> Array:
        classes = keys.copy()
        self.reduce(classes)
        return classes

    def images(self, keys: Array, counts: Array) -> Array:
        """So many positions of each key's class. `keys` is left at the next of each."""
        images = np.empty(counts.sum(), self.key_type)
        self._turn(keys, counts, images)
        return images

    def read(self, offsets: Array, characters: Array) -> Array:
        """The reverse of `boards`; -1 for a text that needs `Game.parse_board`."""
        keys = np.full(len(offsets) - 1, -1, np.int64)
        if self.game.kernels.read:
            self._read(offsets, characters, keys)
        return keys

    def weights(self, keys: Array) -> Array:
        if not self.reduces:
            return np.ones(len(keys), np.int64)
        weights = np.empty(len(keys), np.int64)
        self._weigh(keys, weights)
        return weights

    def details(self, keys: Array, number: int) -> Array:
        values = np.empty(len(keys), np.int16)
        self._describe(keys, number, values)
        return values

    def boards(self, keys: Array) -> tuple[Array, Array]:
        """Each key's text, laid out as Arrow does: offsets, then the letters end to end."""
        offsets = np.empty(len(keys) + 1, np.int64)
        characters = np.empty(len(keys) * self.game.max_text, np.uint8)
        self._spell(keys, offsets, characters)
        return offsets, characters[: offsets[-1]]

    def names(self, keys: Array, moves: Array) -> tuple[Array, Array]:
        """As `boards`, for a game with no `move_names`. A move of -1 has an empty name."""
        offsets = np.empty(len(keys) + 1, np.int64)
        characters = np.empty(len(keys) * self.game.max_name, np.uint8)
        self._name(keys, moves, offsets, characters)
        return offsets, characters[: offsets[-1]]


@cache
def engine_for(game: Game, symmetric: bool) -> Engine:
    if game.rules_sha256:
        from .graph_engine import GraphEngine

        return GraphEngine(game, symmetric)
    return Engine(game, symmetric)


@cache
def _engine_named(variant: str, symmetric: bool) -> Engine:
    return engine_for(registry.resolve(variant), symmetric)

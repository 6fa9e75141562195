"""A game's rules, applied to many keys at a time. This is all that the solvers know of a game."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..array_types import Array, Bytes, Ends, Integers, Keys, MoveNumbers, Outcomes
from ..game.interface import Game
from ..game.notation import Detail
from ..game.outcome import LOSS, ONGOING, WIN
from ..jit.compiled import key_type
from .packing import Packing

_BATCH_EDGES = 1 << 17  # enough to dwarf a call from Python, yet mostly in the L2 cache

Texts = tuple[Integers, Bytes]
"""Laid out as Arrow does: offsets, then the characters end to end."""


class Batch(NamedTuple):
    """Some parents and their children. The arrays are reused for the thread's next batch."""

    rows: slice
    """Which of the given parents these are."""
    outcomes: Outcomes
    ends: Ends
    """Where each parent's children end in the arrays below."""
    children: Keys
    """The key of each child's class, or of the child itself."""
    moves: MoveNumbers
    found: Integers
    """Room for each child's row."""


class Engine(ABC):
    """One variant, with or without its symmetries."""

    def __init__(self, game: Game, symmetric: bool) -> None:
        self.game, self.symmetric = game, symmetric
        self.batch_rows = max(1, _BATCH_EDGES // max(1, game.max_moves))
        self.reduces = symmetric and game.codec.symmetry_order > 1
        self.key_type = key_type(game)
        self.packing = Packing(game)
        self._local = threading.local()

    @abstractmethod
    def fill_outcomes(self, keys: Keys, outcomes: Outcomes) -> None:
        pass

    @abstractmethod
    def fill_scores(self, keys: Keys, scores: Array) -> None:
        pass

    @abstractmethod
    def fill_weights(self, keys: Keys, weights: Integers) -> None:
        pass

    @abstractmethod
    def fill_children(
        self, parents: Keys, outcomes: Outcomes, ends: Ends, children: Keys, moves: MoveNumbers
    ) -> int:
        """Returns how many there are."""

    @abstractmethod
    def make_canonical(self, keys: Keys) -> None:
        pass

    @abstractmethod
    def images(self, keys: Keys, counts: Integers) -> Keys:
        """So many positions of each key's class. `keys` is left at the next of each."""

    @abstractmethod
    def boards(self, keys: Keys) -> Texts:
        pass

    @abstractmethod
    def names(self, keys: Keys, moves: MoveNumbers) -> Texts:
        """For a notation with no `move_names`. A move of -1 has an empty name."""

    def read(self, offsets: Integers, characters: Bytes) -> Keys:
        """The reverse of `boards`; -1 for a text that needs `Notation.parse`."""
        return np.full(len(offsets) - 1, -1, np.int64)

    def details(self, keys: Keys) -> dict[Detail, Array]:
        return {}

    def reduce(self, keys: Keys) -> None:
        """Replace each key by that of its class."""
        if self.reduces:
            self.make_canonical(keys)

    def pack(self, keys: Sequence[int]) -> Array:
        size = self.key_type.itemsize
        raw = bytearray().join(key.to_bytes(size, "little", signed=True) for key in keys)
        return np.frombuffer(raw, self.key_type)

    def batches(self, parents: Keys, *, as_played: bool = False) -> Iterator[Batch]:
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
            self.fill_outcomes(parents[rows], outcomes)
            count = self.fill_children(parents[rows], outcomes, ends, children, moves)
            if not as_played:
                self.reduce(children[:count])
            yield Batch(
                rows, outcomes[:size], ends[:size], children[:count], moves[:count], found[:count]
            )

    def outcomes(self, keys: Keys) -> Array:
        outcomes = np.empty(len(keys), np.int8)
        self.fill_outcomes(keys, outcomes)
        return outcomes

    def scores(self, keys: Keys) -> Array:
        """Of finished games, in a game with scores."""
        scores = np.empty(len(keys), np.int16)
        self.fill_scores(keys, scores)
        return scores

    def movers(self, keys: Keys) -> Array:
        """0 or 1, in a game whose keys have colours. They may be wide."""
        byte, bit = divmod(self.game.codec.stage_shift, 8)
        movers: Array = (keys.view(np.uint8)[byte :: keys.itemsize] >> bit) & 1
        return movers

    def by_parity(self, outcomes: Outcomes, keys: Keys, ply: int) -> Array:
        """Outcomes for the player who would move at this ply, if nobody had extra turns."""
        if not self.game.extra_turns:
            return outcomes
        reverse = (self.movers(keys) != (ply & 1)) & (outcomes != ONGOING)
        return np.where(reverse, WIN + LOSS - outcomes, outcomes)

    def classes(self, keys: Keys) -> Array:
        classes = keys.copy()
        self.reduce(classes)
        return classes

    def weights(self, keys: Keys) -> Array:
        if not self.reduces:
            return np.ones(len(keys), np.int64)
        weights = np.empty(len(keys), np.int64)
        self.fill_weights(keys, weights)
        return weights

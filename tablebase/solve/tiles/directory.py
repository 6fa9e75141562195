"""A number for every tile of a table, and of the tables that it leads into."""

from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, Integers, Keys
from ...game.kernel import count_bits, kernel, lowest_bit
from ...game.tiles import TILE_BITS, TILE_SLOTS, TiledIndex
from ...jit.compiled import BareCompiled
from ..engine import Engine

NOWHERE = -1

rules: Any = None  # `BareCompiled` binds this name to each game's Tiling


class Ranks(NamedTuple):
    """A bit for each tile that a stage could have. A tile's number is the count of bits before."""

    stages: Integers
    first_words: Integers
    bits: Integers
    counts: Integers
    """Of the bits before each word."""
    shift: int


@kernel
def number_of(ranks: Ranks, key: int) -> int:
    """Of a key's tile, or NOWHERE."""
    for at in range(len(ranks.stages)):
        if ranks.stages[at] == key >> ranks.shift:
            tile = (key & ((1 << ranks.shift) - 1)) >> TILE_BITS
            word = ranks.first_words[at] + (tile >> 6)
            if word < ranks.first_words[at + 1] and (ranks.bits[word] >> (tile & 63)) & 1:
                number: int = ranks.counts[word] + count_bits(
                    ranks.bits[word] & ~(-1 << (tile & 63))
                )
                return number
    return NOWHERE


def _mark_tiles(first_key: int, span: int, reduces: bool, bits: Integers) -> None:
    for number in range(span):
        tile = first_key + (number << TILE_BITS)
        if (not reduces or rules.least_tile(tile)[0] == tile) and rules.is_tile(tile):
            bits[number >> 6] |= 1 << (number & 63)


def _list_tiles(first_key: int, bits: Integers, tiles: Keys, phases: Array, exits: Array) -> None:
    at = 0
    for word in range(len(bits)):
        rest = bits[word]
        while rest:
            tiles[at] = tile = first_key + ((64 * word + lowest_bit(rest)) << TILE_BITS)
            phases[at] = rules.phase_of(tile)
            exits[at] = rules.has_exits(tile)
            at += 1
            rest &= rest - 1


@BareCompiled
def _find_slots(ranks: Ranks, keys: Keys, slots: Integers) -> None:
    for i in range(len(keys)):
        number = number_of(ranks, keys[i])
        inside = keys[i] & (TILE_SLOTS - 1)
        slots[i] = NOWHERE if number == NOWHERE else number * TILE_SLOTS + inside


class Directory:
    """The borrowed stages come first. Within a stage, tiles are in the order of their keys."""

    def __init__(self, engine: Engine) -> None:
        game = engine.game
        assert isinstance(game.index, TiledIndex)
        self.engine = engine
        self.index = game.index
        kernels = game.index.tiling._asdict() | game.codec.symmetry._asdict()
        kernels["null_move"] = game.index.ranking.null_move
        self.compiled = cache(partial(BareCompiled, game=game, rules=kernels))
        (self.own_stages,) = game.index.groups()
        self._shift = game.codec.stage_shift

        bits = {stage: self._mark(stage) for stage in (*game.dependencies, *self.own_stages)}
        first_words = np.cumsum([0, *map(len, bits.values())])
        every = np.concatenate(list(bits.values()))
        counts = np.append(0, np.cumsum(np.bitwise_count(every.view(np.uint64)), dtype=np.int64))
        self.ranks = Ranks(np.array(list(bits)), first_words, every, counts, self._shift)
        ends = counts[first_words].tolist()
        self.stages = dict(zip(bits, map(range, ends, ends[1:]), strict=True))
        """The numbers of each one's tiles."""
        self.first_own = self.stages[self.own_stages[0]].start

        listed = [self._list(stage, bits[stage]) for stage in self.own_stages]
        self.tiles: Keys = np.concatenate([tiles for tiles, _, _ in listed])
        """The table's own. These and their phases are indexed from `first_own`."""
        self.phases: Array = np.concatenate([phases for _, phases, _ in listed])
        self.has_exits = [bool(exits.any()) for _, _, exits in listed]
        """By side."""

    def _mark(self, stage: int) -> Integers:
        span = self.index.tile_span(stage)
        bits = np.zeros(-(-span // 64), np.int64)
        self.compiled(_mark_tiles)(stage << self._shift, span, self.engine.reduces, bits)
        return bits

    def _list(self, stage: int, bits: Integers) -> tuple[Keys, Array, Array]:
        count = len(self.stages[stage])
        listed = np.empty(count, np.int64), np.empty(count, np.int16), np.empty(count, np.bool_)
        self.compiled(_list_tiles)(stage << self._shift, bits, *listed)
        return listed

    def own(self, side: int) -> slice:
        """One side's part of `tiles`."""
        numbers = self.stages[self.own_stages[side]]
        return slice(numbers.start - self.first_own, numbers.stop - self.first_own)

    def slots_of(self, classes: Keys) -> Integers:
        """Counted over all tiles; or NOWHERE."""
        slots = np.empty(len(classes), np.int64)
        _find_slots(self.ranks, classes, slots)
        return slots


directory_for = lru_cache(1)(Directory)

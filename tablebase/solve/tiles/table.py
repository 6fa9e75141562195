"""Solved tiles as a finished table, for the writer."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, Flags, Integers, Keys, PackedValues
from ...game.kernel import lowest_bit
from ...game.tiles import TILE_WORDS, WORD_BITS
from ..backup import rate
from ..engine import Batch
from ..packing import ABSENT
from ..solved import Layer
from ..work.column import Column
from .directory import NOWHERE
from .known import Known, packed_values
from .layout import Layout
from .results import Sweeps, results_of
from .size import BLOCK_TILES, BLOCK_WORDS

_KEPT_BLOCKS = 12  # the tiles of several phases may alternate

rules: Any = None  # `BareCompiled` binds this name to each game's Tiling and Symmetry


class _Block(NamedTuple):
    rows: Integers
    drawn: Integers
    packed: PackedValues
    dtz: PackedValues


class _Rows(NamedTuple):
    key: Keys
    packed: PackedValues
    dtz: PackedValues
    weight: Integers
    drawn: Flags


def _list_rows(
    tiles: Keys, places: Integers, block: _Block, reduces: bool, rows: _Rows, at: int
) -> None:
    """`places` are the tiles' indices within their block."""
    for number in range(len(tiles)):
        for square in range(TILE_WORDS):
            word = places[number] * TILE_WORDS + square
            rest, drawn = block.rows[word], block.drawn[word]
            if not rest:
                continue
            first_key = tiles[number] | (square << WORD_BITS)
            weights_differ = reduces and rules.is_symmetric(first_key)
            weight = rules.weight(first_key) if reduces else 1
            while rest:
                bit = lowest_bit(rest)
                rows.key[at] = first_key | bit
                rows.packed[at] = block.packed[(word << WORD_BITS) | bit]
                rows.dtz[at] = block.dtz[(word << WORD_BITS) | bit]
                rows.weight[at] = rules.weight(first_key | bit) if weights_differ else weight
                rows.drawn[at] = (drawn >> bit) & 1
                at += 1
                rest &= rest - 1


def _null_moves(keys: Keys) -> None:
    for i in range(len(keys)):
        keys[i] = rules.null_move(keys[i])


class TileTable:
    """A full table's rows need all of its own results to be in `Known`."""

    def __init__(self, layout: Layout, sweeps: dict[int, Sweeps], layers: list[Layer]) -> None:
        self.engine = layout.engine
        self.layers = layers
        self._layout = layout
        self._sweeps = sweeps
        self._directory = layout.directory
        self._known = Known(layout)
        self.first_rows = Column(layout.folder / "first-rows", np.int64)
        """Of each own tile, and then the end of the last."""

    def __reduce__(self) -> tuple[Any, ...]:
        return TileTable, (self._layout, self._sweeps, self.layers)

    @property
    def rows(self) -> range:
        return range(self.layers[-1].stop)

    def read(self, groups: Iterable[range], full: bool) -> Iterator[dict[str, Array]]:
        block_at = lru_cache(_KEPT_BLOCKS)(self._block_at)
        first_rows = self.first_rows.view(range(len(self._directory.tiles) + 1))
        for rows in groups:
            found = self._list(rows, first_rows, block_at)
            found["stored_key"] = found["key"]
            yield found | self._described(found["key"]) if full else found

    def _block_at(self, phase: int, block: int) -> _Block:
        words = range(block * BLOCK_WORDS, (block + 1) * BLOCK_WORDS)
        rows, drawn = (self._layout.plane(kind, phase).read(words) for kind in ("rows", "drawn"))
        results = results_of(self._layout, phase, self._sweeps[phase], block)
        return _Block(rows, drawn, results[0], results[-1])

    def _list(
        self, rows: range, first_rows: Integers, block_at: Callable[[int, int], _Block]
    ) -> dict[str, Array]:
        """It lists whole tiles, and then trims the ends."""
        first, stop = first_rows.searchsorted((rows.start + 1, rows.stop)).tolist()
        first -= 1
        base = int(first_rows[first])
        types = np.int64, np.int16, np.int16, np.int64, np.bool_
        listed = _Rows(*(np.empty(first_rows[stop] - base, kind) for kind in types))

        numbers = first + np.flatnonzero(np.diff(first_rows[first : stop + 1]))
        phases = self._directory.phases[numbers]
        blocks, places = np.divmod(self._layout.places[numbers], BLOCK_TILES)
        cuts = (np.flatnonzero(np.diff(phases) | np.diff(blocks)) + 1).tolist()
        for start, end in zip([0, *cuts], [*cuts, len(numbers)], strict=True):
            self._directory.compiled(_list_rows)(
                self._directory.tiles[numbers[start:end]],
                places[start:end],
                block_at(int(phases[start]), int(blocks[start])),
                self.engine.reduces,
                listed,
                int(first_rows[numbers[start]]) - base,
            )
        own = slice(rows.start - base, rows.stop - base)
        return {name: column[own] for name, column in listed._asdict().items()}

    def _described(self, keys: Keys) -> dict[str, Array]:
        known = self._known.mapped()

        def find(batch: Batch) -> tuple[Batch, Array]:
            batch.found[:] = self._known.look_up(known, batch.children)
            return batch, self._packed_by_code

        columns = rate(self.engine, keys, find, True)
        passed = keys.copy()
        self._directory.compiled(_null_moves)(passed)
        self.engine.reduce(passed)
        slots = self._directory.slots_of(passed)
        values = np.where(slots == NOWHERE, np.int16(ABSENT), packed_values(known.take(slots)))
        return columns | {"passed_key": passed, "passed": values}

    @cached_property
    def _packed_by_code(self) -> PackedValues:
        return packed_values(np.arange(1 << 15, dtype=np.int16))

    def packed_value_of(self, key: int) -> int:
        """Of a full table."""
        classes = self.engine.classes(self.engine.pack([key]))
        return int(packed_values(self._known.look_up(self._known.mapped(), classes))[0])

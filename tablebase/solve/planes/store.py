"""The planes on disk: a file for each kind and ply.

| kind     | an entry for each | holds                                                  |
|----------|-------------------|--------------------------------------------------------|
| reached  | word              | a bit for each slot that play can reach                |
| live     | word              | the same, where no goal has ended the game             |
| codes    | slot              | its result; see `values.py`                            |
| rows     | CHUNK of strips   | how many of the ply's rows come before it              |
| ranks    | word              | how many reached slots come before it                  |
| paths    | reached slot      | the move sequences that lead to it                     |
| chances  | reached slot      | the chance that random play meets it                   |

A task maps the files that it reads, and drops them when it ends. So it holds only the pages that it
has touched, and a ply may be far larger than memory.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ...array_types import Array
from ...game.halves import stack_materials
from ...game.ranked_keys import RankedKeys
from ...jit.lanes import LANES
from ..engine import Engine
from ..work.column import Column
from .board import board_of
from .layout import Layout, first_slot, first_word, layout_of, split_place

CHUNK = 64
"""Rows are counted for each so many high entries, in key order."""
WIDE_COUNT = np.dtype("V16")
_KINDS: dict[str, DTypeLike] = {
    "reached": np.int64,
    "live": np.int64,
    "codes": np.int8,
    "rows": np.int64,
    "ranks": np.int64,
    "paths": WIDE_COUNT,
    "chances": np.float64,
}


class Planes:
    def __init__(self, engine: Engine, folder: Path) -> None:
        assert engine.game.placement
        self.engine = engine
        self.folder = folder
        self.placement = engine.game.placement
        self.board = board_of(self.placement, engine.symmetric)
        self.ranked_keys = RankedKeys(engine.game)
        self.widest = LANES * -(-int(np.diff(self.board.low.firsts).max()) // LANES)
        """No strip has more slots than this, even in whole words."""
        self.chunks = -(-len(self.board.by_key) // CHUNK)
        self._layouts: dict[int, Layout] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker builds its own tables."""
        return Planes, (self.engine, self.folder)

    def layout(self, ply: int) -> Layout:
        if ply not in self._layouts:
            self._layouts[ply] = layout_of(self.board, ply)
        return self._layouts[ply]

    def column(self, kind: str, ply: int) -> Column:
        return Column(self.folder / f"{kind}-{ply}", _KINDS[kind])

    def _padded_slots(self, ply: int) -> int:
        """A tile is read whole, even where the plane has fewer strips left."""
        return self.layout(ply).slots + LANES * self.widest

    def make_room_for_codes(self, ply: int) -> None:
        self.column("codes", ply).blank(self._padded_slots(ply))

    def view(self, kind: str, ply: int) -> Array:
        """The whole file. Its length is worked out, since a network's file sizes can be stale."""
        layout = self.layout(ply)
        if kind in ("paths", "chances"):
            length = self.column("ranks", ply).at(layout.words)
        else:
            length = {
                "reached": layout.words,
                "live": layout.words,
                "codes": self._padded_slots(ply),
                "rows": self.chunks + 1,
                "ranks": layout.words + 1,
            }[kind]
        return self.column(kind, ply).view(range(length))

    def delete(self, kind: str, ply: int) -> None:
        self.column(kind, ply).delete()

    def locate(self, key: int) -> tuple[int, int] | None:
        """A position's index among bytes and among bits; None if only its image has a slot."""
        game, placement = self.engine.game, self.placement
        ply, stones = divmod(key - game.start, 1 << game.codec.stage_shift)
        number = material = 0
        for stack in reversed(range(placement.low_stacks, placement.stacks)):
            digit = (stones >> (stack * placement.stack_bits)) & placement.stack_states
            number = number * placement.stack_states + digit
            material += int(stack_materials(placement)[digit])
        place, symmetry = split_place(int(self.board.high.places[number]))
        if symmetry:
            return None
        slot = int(self.ranked_keys.encode(np.array([key]))[0]) % (1 << placement.low_bits)
        layout = self.layout(ply)
        return (
            int(first_slot(layout, material, place)) + slot,
            LANES * int(first_word(layout, material, place)) + slot,
        )

"""The best moves of many positions, and their names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ..array_types import Flags, Integers, Keys, MoveNumbers
from ..pipeline.rows import move_texts
from ..solve.engine import Engine
from ..store import arrays


class BestMoves(NamedTuple):
    counts: Integers
    """For each position."""
    moves: MoveNumbers
    """One position's after another's, each in order of preference."""

    @classmethod
    def joined(cls, parts: Sequence["BestMoves"]) -> "BestMoves":
        empty = cls(np.zeros(0, np.int64), np.zeros(0, np.int16))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def spread(self, rows: Integers, length: int) -> "BestMoves":
        """As the rising `rows` of so many positions, of which the others have no move."""
        counts = np.zeros(length, np.int64)
        counts[rows] = self.counts
        return BestMoves(counts, self.moves)

    def columns(
        self, engine: Engine, keys: Keys, flipped: Flags | None = None
    ) -> dict[str, pa.Array]:
        """`best_move` and `best_moves`. `flipped` positions reverse their keys' colours."""
        names = move_texts(engine, np.repeat(keys, self.counts), self.moves).cast(pa.string())
        notation = engine.game.notation
        if flipped is not None and flipped.any() and not notation.names:
            named = zip(names.to_pylist(), np.repeat(flipped, self.counts), strict=True)
            texts = [notation.flip_move(name) if turns else name for name, turns in named]
            names = pl.Series(texts, dtype=pl.String).to_arrow().cast(pa.string())
        offsets = np.append(0, np.cumsum(self.counts)).astype(np.int32)
        has_any = self.counts > 0
        lists = pa.ListArray.from_arrays(
            arrays.numbers(pa.int32(), offsets), names, mask=arrays.flags(~has_any)
        )
        return {
            "best_move": names.take(arrays.numbers(pa.int32(), offsets[:-1], has_any)),
            "best_moves": pc.binary_join(lists, arrays.texts([" "])[0]),
        }

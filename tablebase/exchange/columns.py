"""The columns that `label` adds to a user's own."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ..game.interface import Game
from .sheet import Sheet

_PREFIX = "tablebase_"
_TYPES = {
    "value": pa.string(),
    "winner": pa.string(),
    "depth": pa.int16(),
    "score": pa.int16(),
    "mate_in": pa.int16(),
    "category": pa.string(),
    "dtz": pa.int16(),
    "best_move": pa.string(),
    "best_moves": pa.string(),
    "first_mistake": pa.int16(),
    "warning": pa.large_string(),
    "error": pa.large_string(),
}

OF_THE_CLOCK = ("mate_in", "category", "dtz", "warning")
"""Only in a game with the fifty-move rule."""


class Columns:
    def __init__(self, game: Game, sheet: Sheet, absent: Collection[str]) -> None:
        self.own = {name: kind for name, kind in _TYPES.items() if name not in absent}
        if game.max_score is None:
            del self.own["score"]
        elif game.has_halves:
            self.own["score"] = pa.float64()
        taken = {name.strip().lower() for name in sheet.schema.names}
        self.renamed = {}
        for name in self.own:
            free = name
            while free in taken:
                free = self.renamed[name] = _PREFIX + free
        own = [pa.field(self.renamed.get(name, name), kind) for name, kind in self.own.items()]
        self.schema = pa.schema([*sheet.schema, *own])
        self.rows = self.bad_rows = 0
        self.first_error = ""
        self.stopped: str | None = None
        """Why a search left some rows with no result."""

    def from_rows(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, pa.Array]:
        """What a row lacks is null."""
        return {
            name: pa.array([row.get(name) for row in rows], kind) for name, kind in self.own.items()
        }

    def joined(self, theirs: Sequence[pa.Array], ours: Sequence[pa.Array]) -> pa.RecordBatch:
        """One batch of the result, which this counts."""
        self.first_error = self.first_error or next(iter(ours[-1].drop_null().to_pylist()), "")
        self.rows += len(ours[-1])
        self.bad_rows += len(ours[-1]) - ours[-1].null_count
        return pa.RecordBatch.from_arrays([*theirs, *ours], schema=self.schema)

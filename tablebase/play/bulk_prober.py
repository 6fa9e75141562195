"""Looking up many positions at once. `store.reader` serves a few, without compiling."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Self

import numpy as np

from .. import machine, words
from ..array_types import Array, Integers, Keys
from ..errors import InputError
from ..game import registry
from ..game.clock import UNKNOWN
from ..game.interface import Game
from ..game.outcome import DRAW
from ..game.timed_moves import Timed, Timer
from ..game.value import Entry, Value
from ..machine import Workers
from ..solve import choice, packing
from ..solve.acyclic.btree import search
from ..solve.acyclic.table import AcyclicTable
from ..solve.engine import Batch
from ..solve.engines import engine_for
from ..solve.work.column import Column, release
from ..store import parquet, stored
from ..store.dataset import StoredDataset
from ..store.manifest import POSITIONS, File
from ..temporary import work_folder
from .best_moves import BestMoves

_ROW_BYTES, _DTZ_BYTES = 10, 2


class BulkProber:
    """Use it in `with`. Each file is unpacked when first needed. Threads may share one.

    The rows are the dataset's, then those of the tables that it leads into, and then one for each
    outcome of a position that needs no table.
    """

    def __init__(
        self, game: Game, folders: Sequence[StoredDataset], room: int | None = None
    ) -> None:
        """The folders are one dataset of the game, or any number of its family's.

        About `room` bytes of the unpacked files stay in memory.
        """
        self.game, self.folders = game, folders
        self.engine = engine_for(game, all(folder.manifest.symmetric for folder in folders))
        sources = {folder.manifest.game_variant: folder for folder in folders}
        self._own = set(sources)
        for folder in folders:
            for other in registry.needs(folder.game()):
                sources.setdefault(other.variant, folder.needed(other.variant))
        self._files: list[tuple[StoredDataset, File]] = []
        self._files_of: dict[str | None, range] = {}
        for source in sources.values():
            first = len(self._files)
            self._files += [(source, file) for file in source.manifest.files_of(POSITIONS)]
            self._files_of[source.manifest.game_variant] = range(first, len(self._files))
        self.first_keys = np.concatenate(list(map(stored.first_keys, sources.values())))
        self._starts = np.cumsum([0, *(file.rows or 0 for _, file in self._files)])
        self._locks = [threading.Lock() for _ in self._files]
        self._loaded = np.zeros(len(self._files), np.bool_)
        self._mapped = np.zeros(len(self._files), np.bool_)
        self._row_bytes = _ROW_BYTES + (_DTZ_BYTES if game.clock else 0)
        file_bytes = self._row_bytes * max(int(np.diff(self._starts).max()), parquet.FILE_ROWS)
        self._max_mapped = max(1, (room or machine.safe_memory() // 2) // file_bytes)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.work = stack.enter_context(work_folder())
            self._scratch, rows = AcyclicTable(self.engine, self.work, []), int(self._starts[-1])
            self._scratch["key"].write(rows, np.zeros(len(packing.ENDINGS), np.int64))
            self._scratch["packed"].write(rows, packing.ENDINGS)
            every = range(rows + len(packing.ENDINGS))
            self.keys, self.packed_values = (
                self._scratch[name].view(every) for name in ("key", "packed")
            )
            self._dtz_file = Column(self.work / "dtz", np.int16)
            self.dtz = self._dtz_file.blank(len(every) if self.game.clock else 1)
            """By row, in a game with a Clock."""
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        # Their files cannot be deleted on Windows while mapped.
        del self.keys, self.packed_values, self.dtz
        self._stack.__exit__(*exception)

    def has_table(self, variant: str | None) -> bool:
        """Whether it is one of the datasets themselves."""
        return variant in self._own

    def holds(self, keys: Keys) -> Array:
        """Which positions are in the datasets themselves."""
        rows = self._find(keys)
        own: Array = (rows >= 0) & (rows < sum(folder.manifest.classes for folder in self.folders))
        return own

    def _find(self, keys: Keys) -> Array:
        """The row of each position's class, or -1."""
        classes = self.engine.classes(keys)
        game = self.game
        if not game.endgame:
            return self._search(classes, self._files_of[game.variant])
        rows = np.full(len(keys), -1)
        stages, which = np.unique(classes >> game.codec.stage_shift, return_inverse=True)
        tables = [game.endgame.table_of(stage) for stage in stages.tolist()]
        for table in set(tables):
            own = np.flatnonzero(np.array([other == table for other in tables])[which])
            if table in self._files_of:
                rows[own] = self._search(classes[own], self._files_of[table])
            else:  # every table that play from the datasets needs is here
                rows[own] = self._starts[-1] + self.engine.outcomes(classes[own])
                self.keys[rows[own]] = classes[own]  # any one of them plays out alike
        return rows

    def _search(self, classes: Keys, among: range) -> Array:
        firsts = self.first_keys[among.start : among.stop]
        files = np.maximum(firsts.searchsorted(classes, "right") - 1, 0) + among.start
        wanted = np.flatnonzero(np.bincount(files))
        absent = wanted[~self._loaded[wanted]]
        if len(absent):
            self._admit(absent)
        if len(wanted) > self._max_mapped:
            rows = np.empty(len(classes), np.int64)
            lower = files < wanted[len(wanted) // 2]
            for half in (lower, ~lower):
                rows[half] = self._search(classes[half], among)
            return rows
        for number in absent.tolist():
            self._load(number)
        if self._mapped.sum() + np.sum(~self._mapped[wanted]) > self._max_mapped:
            self._mapped[:] = False
            for view in (self.keys, self.packed_values, self.dtz):
                release(view)
        self._mapped[wanted] = True
        return search(self.keys, self._starts, files, classes)

    def _admit(self, files: Array) -> None:
        """Refuse to fill the disk with unpacked files."""
        need = self._row_bytes * int(np.diff(self._starts)[files].sum())
        if need > (free := machine.free_disk(self.work)):
            raise InputError(
                f"these positions lie in {words.counted(len(files), 'more file')} of "
                f"{self.folders[0].manifest.variant}, which take {words.size(need)} unpacked, "
                f"where {words.size(free)} are free. Ask for fewer, or set TMPDIR to a folder with "
                "more room."
            )

    def require(self, keys: Keys) -> Array:
        """The rows of positions that play can reach from the datasets."""
        rows = self._find(keys)
        if len(rows) and rows.min() < 0:
            board = self.game.notation.board(int(keys[rows.argmin()]))
            raise self.folders[0].damaged(POSITIONS, f"lacks the position {board}")
        return rows

    def rated(self, keys: Keys) -> Iterator[tuple[Batch, Array]]:
        """Batches of children as played, with their rows, and what each move gets its player."""
        for batch in self.engine.batches(keys, as_played=True):
            batch.found[:] = self.require(batch.children)
            yield batch, self.engine.packing.gets(batch.found, batch.moves, self.packed_values)

    def best_moves(self, keys: Keys) -> BestMoves:
        """Of each position as given. The first is the one that `best_move` would hold."""
        parts = []
        for batch, gets in self.rated(keys):
            counts, edges = choice.best_edges(batch, gets)
            parts.append(BestMoves(counts, batch.moves[edges]))
        return BestMoves.joined(parts)

    def in_time(self, keys: Keys, clocks: Integers, timer: Timer) -> tuple[list[Timed], BestMoves]:
        """Each position under the fifty-move rule."""
        parts = []
        tops = np.zeros((len(keys), 2), np.int64)  # the best move's category and rank
        for batch, _ in self.rated(keys):
            tables = self.packed_values, self.dtz
            categories, ranks = choice.rated_in_time(batch, timer, clocks[batch.rows], *tables)
            counts, edges = choice.best_edges(batch, ranks)
            parts.append(BestMoves(counts, batch.moves[edges]))
            parents = np.repeat(np.arange(len(counts)), counts)
            tops[batch.rows][parents] = np.stack([categories[edges], ranks[edges]], 1)
        best = BestMoves.joined(parts)
        columns = (own.tolist() for own in (clocks, tops, best.counts))
        timed = [
            timer.position(entry, clock, [Timed(category, None, None, rank)] if count else [])
            for entry, clock, (category, rank), count in zip(
                self._entries(keys), *columns, strict=True
            )
        ]
        return timed, best

    def values(self, keys: Keys) -> list[Value]:
        """Without the fifty-move rule."""
        return self._values(keys, self.require(keys))

    def _values(self, keys: Keys, rows: Array) -> list[Value]:
        packed_values, packing = self.packed_values[rows], self.engine.packing
        _, depths, has_depth, _ = packing.unpack(packed_values, self.engine.outcomes(keys) == DRAW)
        columns = (own.tolist() for own in (packing.scores(packed_values), depths, has_depth))
        return [
            Value.exact(margin, depth if is_known else None)
            for margin, depth, is_known in zip(*columns, strict=True)
        ]

    def _entries(self, keys: Keys) -> Iterator[Entry]:
        rows = self.require(keys)
        for value, dtz in zip(self._values(keys, rows), self.dtz[rows].tolist(), strict=True):
            yield Entry(value, dtz if value.low else UNKNOWN)

    def _load(self, number: int) -> None:
        with self._locks[number]:
            if self._loaded[number]:
                return
            folder, file = self._files[number]
            packing = self.engine.packing
            start = int(self._starts[number])
            for _, keys, scores, depths, dtz in stored.scan(
                folder, lambda own: own, Workers(1), [file]
            ):
                self._scratch["key"].write(start, keys)
                self._scratch["packed"].write(start, packing.pack(scores, depths))
                if self.game.clock:
                    unknown = np.full(len(keys), UNKNOWN, np.int16)
                    self._dtz_file.write(start, unknown if dtz is None else dtz)
            self._loaded[number] = True

"""Looking up many positions at once. `store.reader` serves a few, without compiling."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Self

import numpy as np

from .. import machine
from ..rules import catalogue
from ..rules.game import Game
from ..solve import choice, merit
from ..solve.column import release
from ..solve.engine import Array, Block, engine_for
from ..solve.index import search
from ..solve.scratch import Scratch
from ..store import parquet, stored
from ..store.folder import Folder
from ..store.manifest import POSITIONS, File
from ..temporary import work_folder

_FILE_BYTES = 10 * parquet.FILE_ROWS


class Table:
    """Use it in `with`. Each file is unpacked when first needed. Threads may share a table.

    The rows are the dataset's, then those of the tables that it leads into, and then one for each
    outcome of a position that needs no table.
    """

    def __init__(self, game: Game, folders: Sequence[Folder], room: int | None = None) -> None:
        """The folders are one dataset of the game, or any number of its family's.

        About `room` bytes of the unpacked files stay in memory.
        """
        self.game, self.folders = game, folders
        self.engine = engine_for(game, all(folder.manifest.symmetric for folder in folders))
        sources = {folder.manifest.game_variant: folder for folder in folders}
        for folder in folders:
            for other in catalogue.needs(folder.game()):
                sources.setdefault(other.variant, folder.needed(other.variant))
        self._files: list[tuple[Folder, File]] = []
        self._files_of: dict[str | None, range] = {}
        for source in sources.values():
            first = len(self._files)
            self._files += [(source, file) for file in source.manifest.files_of(POSITIONS)]
            self._files_of[source.manifest.game_variant] = range(first, len(self._files))
        self._firsts = np.array([file.first_key for _, file in self._files], np.int64)
        self._starts = np.cumsum([0, *(file.rows or 0 for _, file in self._files)])
        self._locks = [threading.Lock() for _ in self._files]
        self._loaded = np.zeros(len(self._files), np.bool_)
        self._mapped = np.zeros(len(self._files), np.bool_)
        self._most_mapped = max(1, (room or machine.safe_memory() // 2) // _FILE_BYTES)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.work = stack.enter_context(work_folder())
            self._scratch, rows = Scratch(self.engine, self.work, []), int(self._starts[-1])
            self._scratch["key"].write(rows, np.zeros(len(merit.ENDINGS), np.int64))
            self._scratch["merit"].write(rows, merit.ENDINGS)
            every = range(rows + len(merit.ENDINGS))
            self.keys, self.merits = (self._scratch[name].view(every) for name in ("key", "merit"))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        del self.keys, self.merits  # their files cannot be deleted on Windows while mapped
        self._stack.__exit__(*exception)

    def holds(self, keys: Array) -> Array:
        """Which positions are in the datasets themselves."""
        rows = self.find(keys)
        own: Array = (rows >= 0) & (rows < sum(folder.manifest.classes for folder in self.folders))
        return own

    def find(self, keys: Array) -> Array:
        """The row of each position's class, or -1."""
        classes, game = self.engine.classes(keys), self.game
        if not game.endgame:
            return self._search(classes, self._files_of[game.variant])
        stages, rows = classes >> game.stage_shift, np.full(len(keys), -1)
        found, which = np.unique(stages, return_inverse=True)
        homes = [
            (game.table_of if game.table_of(s) in self._files_of else game.home)(s)
            for s in found.tolist()
        ]
        for home in set(homes):
            own = np.flatnonzero(np.array([other == home for other in homes])[which])
            if home is None:
                rows[own] = self._starts[-1] + self.engine.outcomes(classes[own])
                self.keys[rows[own]] = classes[own]  # any one of them plays out alike
            elif home in self._files_of:
                rows[own] = self._search(classes[own], self._files_of[home])
        return rows

    def _search(self, classes: Array, among: range) -> Array:
        firsts = self._firsts[among.start : among.stop]
        files = np.maximum(firsts.searchsorted(classes, "right") - 1, 0) + among.start
        wanted = np.flatnonzero(np.bincount(files))
        if len(wanted) > self._most_mapped:
            rows, lower = np.empty(len(classes), np.int64), files < wanted[len(wanted) // 2]
            for half in (lower, ~lower):
                rows[half] = self._search(classes[half], among)
            return rows
        for number in wanted[~self._loaded[wanted]].tolist():
            self._load(number)
        if self._mapped.sum() + np.sum(~self._mapped[wanted]) > self._most_mapped:
            self._mapped[:] = False
            release(self.keys)
            release(self.merits)
        self._mapped[wanted] = True
        return search(self.keys, self._starts, files, classes)

    def require(self, keys: Array) -> Array:
        """As `find`, for positions that are known to be reachable."""
        rows = self.find(keys)
        if len(rows) and rows.min() < 0:
            board = self.game.text(int(keys[rows.argmin()]))
            raise self.folders[0].damaged(POSITIONS, f"lacks the position {board}")
        return rows

    def rated(self, keys: Array) -> Iterator[tuple[Block, Array]]:
        """Blocks of children as played, with their rows, and what each move gets its player."""
        for block in self.engine.blocks(keys, as_played=True):
            block.found[:] = self.require(block.children)
            yield block, self.engine.scale.gets(block.found, block.moves, self.merits)

    def best_moves(self, keys: Array) -> tuple[Array, Array]:
        """The move that `best_move` would hold for each position as given, and its child; or -1."""
        best, children = np.full(len(keys), -1, np.int16), np.full(len(keys), -1)
        for block, gets in self.rated(keys):
            picks = choice.preferred(block, gets)
            best[block.rows][picks >= 0] = block.moves[picks[picks >= 0]]
            children[block.rows][picks >= 0] = block.children[picks[picks >= 0]]
        return best, children

    def _load(self, number: int) -> None:
        with self._locks[number]:
            if not self._loaded[number]:
                folder, file = self._files[number]
                folder.check([file], threads=1)
                keys, scores, depths = stored.results(folder, file)
                self._scratch["key"].write(int(self._starts[number]), keys)
                self._scratch["merit"].write(
                    int(self._starts[number]), self.engine.scale.pack(scores, depths)
                )
                self._loaded[number] = True

"""`prove --book`: the value of every position of the first plies."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ... import progress, words
from ...errors import InputError, UnfinishedError
from ...game.interface import CustomGame, Game
from ...game.position import Position
from ...game.value import Value
from ...store import files
from ...store.dataset import StoredDataset
from ...store.library import Library
from ...store.manifest import BOOK, MANIFEST, POSITIONS, Manifest
from ..publish import described, entry, publish_searched, refuse_if_in_the_way, working_in
from ..searching import SearchLimits
from .request import Proved

if TYPE_CHECKING:
    from ...array_types import Array
    from ...prover.search import Search
    from ...prover.searcher import Searcher
    from .book_rows import BookRows

_UNKNOWN = 2


def can_have_book(game: Game) -> bool:
    """Its keys must fit a column, and give the ply."""
    codec = game.codec
    if isinstance(game, CustomGame):
        return False
    is_plain = game.index is None and game.max_score is None and not game.key_logic.effect_bits
    return is_plain and codec.fits_key and codec.keeps_turn and codec.max_step == 1


class BookMaker:
    def __init__(self, library: Library, game: Game, plies: int, limits: SearchLimits) -> None:
        if not can_have_book(game):
            raise InputError(
                f"{game.variant} cannot have a book, which needs a built-in game with short keys, "
                "no scores, and a piece added at each ply. Try --openings."
            )
        self._library = library
        self._game = game
        self._plies = plies
        self._limits = limits
        self._name = f"{game.variant}-{BOOK}"
        self._work = library.work_folder(self._name)

    def run(self, force: bool) -> Proved:
        path = self._library.path / self._name
        if (path / MANIFEST).exists() and not force:
            folder = self._library.open(self._name)
            if (folder.manifest.plies or 0) >= self._plies:
                progress.say(f"{self._name} is already finished; --force searches again.")
                return _recalled(folder)
        refuse_if_in_the_way(path, POSITIONS)
        from .book_rows import BookRows  # numba is slow to import

        rows = BookRows(self._game, self._plies)
        search = self._limits.search(self._game, [])
        with working_in(self._work, self._name):
            try:
                write = partial(self._write, rows, rows.margins(self._search(search, rows)))
                found = _recalled(publish_searched(self._library, self._name, write))
                (self._work / "values").unlink(missing_ok=True)
            except UnfinishedError as stop:
                found = Proved(Value.by_rules(Position.start(self._game)), stopped=str(stop))
        found.positions, found.seconds = search.nodes, time.monotonic() - search.began
        return found

    def _search(self, search: "Search", rows: "BookRows") -> "Array":
        """The margins of the last ply. Those that are found outlive a stop."""
        import numpy as np

        from ...prover.claims import solve
        from ...solve.work.journal import sealed, unsealed

        saved = self._work / "values"
        basis = [self._game.rules, self._game.codec.version, self._plies]
        margins = np.full(len(rows.horizon), _UNKNOWN, np.int8)
        with suppress(OSError):
            if (earlier := unsealed(saved.read_bytes())) and earlier[0] == basis:
                progress.say(f"Resuming {self._name}.")
                margins[:] = earlier[1]

        def save() -> None:
            with files.atomic(saved) as file:
                file.write(sealed([basis, margins.tolist()]))

        def work(searcher: "Searcher", number: int) -> None:
            key = int(rows.keys[rows.horizon[number]])
            margins[number] = solve(searcher, Position(self._game, key, self._plies & 1)).low

        due = np.flatnonzero(margins == _UNKNOWN).tolist()
        search.save, search.advance = save, lambda nodes: None
        try:
            with search, progress.bar("Searching", len(due)) as advance:
                for _ in search.each(work, due):
                    advance(1)
        finally:
            with suppress(OSError):
                save()
        return margins

    def _write(self, rows: "BookRows", margins: "Array", staged: Path) -> Manifest:
        from ...store import parquet

        game = self._game
        (staged / POSITIONS).mkdir(parents=True)
        table, path = rows.table(margins), f"{POSITIONS}/part-00000.parquet"
        with files.atomic_path(staged / path) as draft:
            first_key = parquet.write_positions(draft, table.to_batches(parquet.GROUP_ROWS))
        files.sync(staged / path)
        start, by_value = rows.summary(margins)
        return Manifest(
            variant=self._name,
            **described(game),
            symmetry=game.codec.symmetry_name if game.codec.symmetry_order > 1 else None,
            strength=BOOK,
            lean=False,
            own_columns=[],
            start=start,
            classes=len(table),
            positions=sum(by_value.values()),
            positions_by_value=by_value,
            games=None,
            results_sha256=None,
            needs={},
            files=[entry(staged, path, len(table), first_key)],
            command=words.command("prove", game.variant, "--book", str(self._plies)),
            plies=self._plies,
        )


def _recalled(folder: StoredDataset) -> Proved:
    from ...store.book import Book  # Arrow is slow to import

    book, start = Book(folder), Position.start(folder.game())
    value = Value.exact(folder.manifest.margin)
    keeping = (
        move
        for move, child in start.moves().items()
        if (after := book.value(child)) and -after.low == value.low
    )
    return Proved(value, next(keeping, None), folder=folder)

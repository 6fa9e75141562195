"""`verify` of a book: its rows against the rules, and its last ply against a plain search."""

import random

from .. import progress
from ..errors import InputError
from ..machine import Workers
from ..pipeline.proof.book import can_have_book
from ..pipeline.proof.book_rows import BookRows
from ..pipeline.searching import SearchLimits
from ..prover.compiled_game import NO_LIMIT, Claim, compiled_game_for
from ..prover.endgames import EndgameTables
from ..prover.leaf_search import LeafSearch
from ..store.book import Book
from ..store.dataset import StoredDataset
from ..store.manifest import MANIFEST, POSITIONS


def check_book(folder: StoredDataset, sample: int | None, limits: SearchLimits) -> tuple[int, int]:
    """Returns how many rows of the last ply it searched, and how many there are."""
    book = Book(folder)
    rows = _due_rows(folder, book)
    chosen = rows.horizon.tolist()
    chosen = sorted(random.sample(chosen, min(sample, len(chosen)))) if sample else chosen
    search = LeafSearch(
        compiled_game_for(book.game), EndgameTables(), limits.room // limits.threads
    )

    def check(row: int) -> None:
        key, margin = int(book.keys[row]), int(book.margins[row])
        for bound in {margin, margin + 1} & {0, 1}:
            if search.holds(Claim(key, bound), NO_LIMIT) != (bound == margin):
                board = book.game.notation.board(key)
                raise folder.damaged(POSITIONS, f"has a value at {board} that a search contradicts")

    with (
        Workers(limits.threads) as workers,
        search,
        progress.bar("Checking", len(chosen)) as advance,
    ):
        for _ in workers.map(check, chosen):
            advance(1)
    return len(chosen), len(rows.horizon)


def _due_rows(folder: StoredDataset, book: Book) -> BookRows:
    """Raises unless the book is what its last ply makes it."""
    manifest = folder.manifest
    if not can_have_book(book.game):
        raise folder.damaged(MANIFEST, "names a game that has no books")
    try:
        rows = BookRows(book.game, book.plies)
    except InputError:
        raise folder.damaged(MANIFEST, "names more plies than a book can have") from None
    if rows.keys.tolist() != book.keys.tolist():
        raise folder.damaged(POSITIONS, "does not have the positions of its plies")
    due = rows.table(rows.margins(book.margins[rows.horizon]))
    for name in due.column_names:
        if not book.table[name].cast(due[name].type).equals(due[name]):
            raise folder.damaged(POSITIONS, f"has a `{name}` that the rules contradict")
    start, by_value = rows.summary(book.margins)
    stated = manifest.start, manifest.positions, manifest.positions_by_value
    if stated != (start, sum(by_value.values()), by_value):
        raise folder.damaged(MANIFEST, "has a start or totals that its rows contradict")
    return rows

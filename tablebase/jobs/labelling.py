"""`label` and `lookup`: the tables or the search that value a user's rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from .. import progress, words
from ..errors import InputError
from ..game import registry
from ..game.interface import Game
from ..machine import Workers
from ..pipeline.searching import SearchLimits, tables_for
from ..store.dataset import StoredDataset
from ..store.library import Library
from .memory import memory_shares

if TYPE_CHECKING:
    import pyarrow as pa

    from ..exchange.columns import Columns
    from ..exchange.judges import Judge
    from ..exchange.reading import Grader
    from ..exchange.sheet import Sheet

Labelled = tuple["Columns", Iterator["pa.RecordBatch"]]


class Valuer(NamedTuple):
    library: Library
    game: Game
    folders: Sequence[StoredDataset]
    """With none, or with a book, it searches."""
    threads: int | None
    memory: str | int | None
    time: str | float | None
    fifty_move: bool

    @contextmanager
    def labelled(
        self, grader: "Grader", sheet: "Sheet", each_move: bool = False
    ) -> Iterator[Labelled]:
        """The result's columns, and its rows, which must be read inside the block."""
        from ..exchange.judges import SearchJudge, TableJudge  # numba and Polars are slow to import
        from ..exchange.label import Labeller
        from ..exchange.label_moves import MoveLabeller
        from ..exchange.label_search import SearchLabeller
        from ..play.bulk_prober import BulkProber
        from ..store.book import Book

        def by_move(judge: "Judge") -> Labelled:
            labeller = MoveLabeller(judge, grader, sheet)
            return labeller, labeller.batches()

        game = self.game
        if each_move and not sheet.has_moves:
            raise InputError("--each-move needs games, and these are boards alone. Leave it out.")
        books = [Book(folder) for folder in self.folders if folder.manifest.is_book]
        if self.folders and not books:
            room, threads = memory_shares(self.memory, self.threads)
            with BulkProber(game, self.folders, 2 * room) as table, Workers(threads) as workers:
                judge = TableJudge(table, self.fifty_move)
                labeller = Labeller(judge, grader, sheet)
                yield by_move(judge) if each_move else (labeller, labeller.batches(workers))
            return
        means = SearchLimits.of(self.threads, self.memory, self.time)
        obeys_clock = game.clock is not None and self.fifty_move
        tables = tables_for(game, self.library, means.room // 2)
        with means.search(game, tables, obeys_clock=obeys_clock) as search:
            for book in books:
                search.consult(book.value)
            if each_move:
                yield by_move(SearchJudge(search, obeys_clock, bool(books)))
            else:
                searcher = SearchLabeller(search, grader, sheet, obeys_clock, bool(books))
                yield searcher, searcher.batches()


def sources_for(
    library: Library, dataset: str, search: bool, time: object
) -> tuple[Game, list[StoredDataset]]:
    if search:
        return library.searched(dataset), []
    if time and not _is_book(library, dataset):
        raise InputError("--time limits a search. Add --search, or leave it out.")
    if game := registry.any_table(dataset):
        return game, library.open_family(game)
    folder = _table_or_book(library, dataset)
    return folder.game(), [folder]


def _is_book(library: Library, dataset: str) -> bool:
    with suppress(InputError):
        return library.table_or_book(dataset).manifest.is_book
    return False


def _table_or_book(library: Library, dataset: str) -> StoredDataset:
    try:
        folder = library.table_or_book(dataset)
        return folder if folder.manifest.is_book else folder.require_table()
    except InputError as error:
        hint = " With --search, `label` needs no table." if registry.knows(dataset) else ""
        raise InputError(f"{error}{hint}") from None


def unless_all_bad(labelled: Labelled, name: str) -> Iterator["pa.RecordBatch"]:
    """Raises before an output file takes its name."""
    columns, batches = labelled
    yield from batches
    if not columns.rows:
        raise InputError(f"{name} has names but no rows. Give a file of boards or move lists.")
    if columns.bad_rows == columns.rows and not columns.stopped:
        raise InputError(f"no row of {name} could be labelled. The first: {columns.first_error}")


def summarise(columns: "Columns", sheet: "Sheet", ending: str = "") -> None:
    """Say how the rows were read, since that was worked out from their look."""

    def place(*numbers: int) -> str:
        ends = sorted({min(numbers), max(numbers)})
        return words.echo(" to ".join(sheet.schema.names[i] or f"column {i + 1}" for i in ends))

    if columns.renamed:
        theirs = words.listed(columns.renamed)
        ours = words.listed(columns.renamed.values())
        progress.say(f"note: your file has {theirs} already, so the new ones are {ours}.")
    reading = sheet.reading
    kind = "game" if sheet.of_records else "move list" if reading.moves else "board"
    said = f"Read {words.counted(columns.rows, kind)}"
    if not sheet.of_records:
        said += f" from {place(*reading.columns)}"
    if reading.order:
        said += ", with their cells by columns"
    if reading.side is not None:
        said += f", with the side to move in {place(reading.side)}"
    if reading.sequel and not sheet.of_records:
        said += f", and played the moves in {place(*reading.sequel)}"
    if sheet.of_records:
        said += f": {columns.bad_rows:,} not judged"
    else:
        said += f": {words.counted(columns.bad_rows, 'bad row')}"
    if columns.bad_rows:
        said += f", explained in {columns.schema.names[-1]}"
    progress.say(f"{said}.{ending}")

"""The Python interface. DuckDB, Polars and numba are imported only by the calls that need them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from .custom.rules import Rules
from .draw import notebook
from .game import registry
from .game.interface import Game
from .pipeline.estimate import Estimate
from .pipeline.generate import Generator
from .play.lines import folder_for
from .play.probe import Move, Probe
from .play.prober import Prober
from .query import questions
from .store import schema
from .store.dataset import StoredDataset
from .store.library import Library, Location
from .store.manifest import POSITIONS

if TYPE_CHECKING:
    import polars as pl

__all__ = ["Dataset", "Estimate", "Move", "Probe", "Rules", "generate", "open"]


class Dataset:
    """A finished tablebase, from `generate` or `open`.

    Every call checks the files that it reads, and raises DamagedDatasetError for a bad one.
    """

    def __init__(self, folder: StoredDataset) -> None:
        self._rulebook = folder.rulebook
        self._path = folder.path.absolute()
        self._variant = folder.manifest.variant
        self._library = folder.library and folder.library.absolute()

    def __repr__(self) -> str:
        return f"tablebase.open({str(self._path)!r})"

    @property
    def path(self) -> Path:
        """The dataset's folder."""
        return self._path

    @property
    def variant(self) -> str:
        """Its canonical name."""
        return self._variant

    def sql(self, query: str) -> "pl.DataFrame":
        """Run DuckDB SQL over `positions`, `plies`, `openings` and `datasets`, or `proof`.

        Counts are Int64, or Int128 where they add up to 2^53. Raises InputError for a bad query.
        """
        return _frame(self._folders(), query)

    def ask(self, question: str, **parameters: int | str) -> "pl.DataFrame":
        """Answer a named question, as `tablebase ask` does: `ask("wins-on-move", move=5)`."""
        found = questions.find(question)
        folders = found.answerable(self._folders())
        return _frame(folders, found.sql, found.optional, found.bind(parameters))

    def positions(self) -> "pl.LazyFrame":
        """The view `positions`: one row per symmetry class."""
        import polars as pl

        return pl.concat(list(map(_positions, self._folders())), how="diagonal")

    def probe(
        self,
        board: str | None = None,
        moves: str | Iterable[str | int] | None = None,
        *,
        no_fifty_move: bool = False,
    ) -> Probe:
        """The position after `moves` from `board`, which is the start if left out.

        Raises InputError for a board or move that is malformed, illegal or unreachable. In a
        notebook, the result draws its board.
        """
        analysis = Prober(self._folder_for(board), not no_fifty_move).probe(board, moves)
        return analysis.probe.with_picture(notebook.drawing(analysis))

    def _folders(self) -> list[StoredDataset]:
        return [self._folder_for(None)]

    def _folder_for(self, board: str | None) -> StoredDataset:
        # Read anew each time: the dataset may have been upgraded or replaced.
        return StoredDataset.open(self._path, self._library, self._rulebook)


class _Family(Dataset):
    """All of a library's tables of one game, whose boards say which table they are in."""

    def __init__(self, library: Library, game: Game) -> None:
        self._path = library.path.absolute()
        self._variant = game.variant
        self._game = game
        self._folders()  # which raises if there are none

    def __repr__(self) -> str:
        return f"tablebase.open({self._variant!r}, {str(self._path)!r})"

    def _folders(self) -> list[StoredDataset]:
        return Library(self._path).open_family(self._game)

    def _folder_for(self, board: str | None) -> StoredDataset:
        return folder_for(Library(self._path), self._variant, board)


def _positions(folder: StoredDataset) -> "pl.LazyFrame":
    import polars as pl

    from .store import stored

    files = folder.require_table().manifest.files_of(POSITIONS)
    folder.check(files)
    paths = [folder.path / file.path for file in files]
    rows = pl.scan_parquet(paths, glob=False, hive_partitioning=False)
    view = rows.select(pl.lit(folder.manifest.variant).alias("variant"), pl.all())
    if folder.manifest.lean:
        return view.with_columns(terminal=pl.col("depth").eq_missing(0))
    small = stored.count_type(folder) == schema.SMALL_COUNT
    return view.with_columns(pl.col("paths").to_physical().cast(pl.Int64 if small else pl.Int128))


def _frame(
    folders: Sequence[StoredDataset],
    query: str,
    optional: Sequence[str] = (),
    values: Mapping[str, int | str] | None = None,
) -> "pl.DataFrame":
    import polars as pl

    from .query import session
    from .store import counts

    with session.query(folders, query, optional, values) as result:
        rows = result.batches().read_all()
    totals = counts.Totals(rows.schema)
    totals.add(rows)
    # Polars divides integers as it should, and decimals to whole numbers.
    frame = pl.DataFrame(rows.cast(totals.narrowed()))
    return frame.with_columns(pl.col(pl.Decimal(38, 0)).to_physical())


def open(
    dataset: Location, dir: Location | None = None, *, rules: Location | None = None
) -> Dataset:
    """A variant in the library, or the dataset at a path.

    The library is `dir`, else `$TABLEBASE_DIR`, else `./artifacts`. To probe a game of your own,
    give its file as `rules`. Raises InputError if there is no such dataset.

    The bare name of a game with a table for each material means all of them. `probe` then picks
    the table by the board.
    """
    library = Library(dir, rules)
    if isinstance(dataset, str) and (family := registry.any_table(dataset)):
        return _Family(library, family)
    return Dataset(library.open(dataset))


@overload
def generate(
    variant: str,
    dir: Location | None = ...,
    *,
    lean: bool = ...,
    threads: int | None = ...,
    memory: str | int | None = ...,
    no_symmetry: bool = ...,
    force: bool = ...,
    cluster: str | None = ...,
    rules: Location | None = ...,
    dry_run: Literal[False] = ...,
) -> Dataset: ...


@overload
def generate(
    variant: str,
    dir: Location | None = ...,
    *,
    lean: bool = ...,
    threads: int | None = ...,
    memory: str | int | None = ...,
    no_symmetry: bool = ...,
    force: bool = ...,
    cluster: str | None = ...,
    rules: Location | None = ...,
    dry_run: Literal[True],
) -> Estimate: ...


def generate(
    variant: str,
    dir: Location | None = None,
    *,
    lean: bool = False,
    threads: int | None = None,
    memory: str | int | None = None,
    no_symmetry: bool = False,
    force: bool = False,
    cluster: str | None = None,
    rules: Location | None = None,
    dry_run: bool = False,
) -> Dataset | Estimate:
    """Solve a variant into the library, unless it is there already.

    The options are those of `tablebase generate`; `memory` is bytes or a size such as "4G". With
    `dry_run` nothing is solved, and the result is an Estimate of this table, without any that it
    leads into. Raises InputError for a bad name, or for a solve that cannot fit.
    """
    library = Library(dir, rules)
    with Generator(
        library, lean=lean, threads=threads, memory=memory, force=force, cluster=cluster
    ) as generator:
        target = library.target(variant, symmetric=not no_symmetry)
        if dry_run:
            generator.connect(target)
            generator.planner.list_if_cheap(target)
            return generator.planner.estimate(target, lean)
        return Dataset(generator.run(target, generator.plan([target])[target]))

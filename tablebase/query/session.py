"""Running SQL over datasets, with errors that say what is there."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from .. import machine, progress, words
from ..errors import InputError
from ..game.outcome import PLAYERS, VALUES
from ..store.card import UNCOUNTED
from ..store.dataset import StoredDataset
from ..temporary import work_folder
from .views import VIEWS, Views, left_out, literal

if TYPE_CHECKING:
    import pyarrow as pa

_COUNT_COLUMNS = {"paths", "games", "games_first", "games_second", "games_drawn"}
_WORDS = {"value": VALUES, "pass_value": VALUES, "to_move": PLAYERS, "winner": (*PLAYERS, "draw")}
SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,  # we work offline
    "python_enable_replacements": False,  # or a misspelt view could find one of our variables
}


_NOT_IN_ARROW = re.compile(
    r"\b(UHUGEINT|BIGNUM|BIT|INTERVAL|VARIANT|TIME WITH TIME ZONE)(?=$|[\[,)])"
)

_OWN_MEMORY = 200_000_000
_THREAD_MEMORY = 125_000_000
_DUCKDB_SHARE = 0.7
_SMALL_CLASSES = 10**6


def within(memory: int) -> dict[str, Any]:
    """Settings that keep a process to so many bytes. DuckDB's limit covers only its buffers."""
    buffers = int(max(memory - _OWN_MEMORY, _OWN_MEMORY // 4) * _DUCKDB_SHARE)
    threads = max(1, min(machine.cores(), buffers // _THREAD_MEMORY))
    return SETTINGS | {"memory_limit": f"{buffers}B", "threads": threads}


class Answer:
    """A query that is ready to run. Call one method, once: its result streams."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, sql: str, folders: Sequence[StoredDataset]
    ) -> None:
        self._connection = connection
        self._sql = sql
        self._folders = folders

    def confine(self, paths: Sequence[str]) -> None:
        """From here on it can open no other file, spill nothing and change no setting."""
        for setting in (
            "temp_directory = ''",
            f"allowed_paths = [{', '.join(map(literal, paths))}]::VARCHAR[]",
            "enable_external_access = false",
            "lock_configuration = true",
        ):
            self._connection.execute(f"SET {setting}")

    def rows(self) -> tuple[list[str], Iterator[Sequence[Any]]]:
        """The names of the columns, and the rows."""
        cursor = self._connection.execute(self._sql)
        columns = cursor.description or []
        # DuckDB gives its longest integers as text.
        numbers = {at for at, column in enumerate(columns) if str(column[1]) == "BIGNUM"}

        def rows() -> Iterator[Sequence[Any]]:
            for row in chain.from_iterable(iter(lambda: cursor.fetchmany(10_000), [])):
                yield _with_numbers(row, numbers) if numbers else row
            self._confirm()

        return words.distinct([column[0] for column in columns]), rows()

    def batches(self) -> "pa.RecordBatchReader":
        """As Arrow, which keeps counts of 128 bits exact."""
        import pyarrow as pa

        relation = self._connection.sql(self._sql)
        if relation is None:
            return pa.RecordBatchReader.from_batches(pa.schema([]), [])
        names = words.distinct(relation.columns)
        reader: pa.RecordBatchReader = _fit_for_arrow(relation).to_arrow_reader(1 << 17)

        def renamed() -> Iterator[pa.RecordBatch]:
            try:
                yield from (batch.rename_columns(names) for batch in reader)
            except (OSError, pa.ArrowException) as error:
                raise duckdb.Error(str(error)) from None  # Arrow passes on only the message
            self._confirm()

        schema = pa.schema(map(pa.Field.with_name, reader.schema, names))
        return pa.RecordBatchReader.from_batches(schema, renamed())

    def _confirm(self) -> None:
        """DuckDB opens files by name, and so could have read parts of two solves."""
        for folder in self._folders:
            folder.confirm()


def _with_numbers(row: Sequence[Any], numbers: set[int]) -> list[Any]:
    return [Decimal(cell) if cell and at in numbers else cell for at, cell in enumerate(row)]


def _fit_for_arrow(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Types that would lose their values on the way become text."""
    kinds = list(map(str, relation.types))
    fit = ["VARCHAR" if "UNION(" in kind else _NOT_IN_ARROW.sub("VARCHAR", kind) for kind in kinds]
    if fit == kinds:
        return relation
    return relation.project(", ".join(f"#{at}::{kind}" for at, kind in enumerate(fit, 1)))


class Filter:
    """A condition in SQL, for batches of rows. It may consult the views."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, condition: str, views: Views) -> None:
        self._connection = connection
        self._condition = condition
        self._views = views

    def binds(self, schema: "pa.Schema") -> bool:
        try:
            self._connection.from_arrow(schema.empty_table()).filter(self._condition)
        except duckdb.Error:
            return False
        return True

    def check(self, schema: "pa.Schema") -> None:
        try:
            self._connection.from_arrow(schema.empty_table()).filter(self._condition)
        except duckdb.Error as error:
            problem = str(error).partition("\n")[0]
            raise InputError(
                _why_missing(error, self._views)
                or f"--where: {problem} The columns are {', '.join(schema.names)}."
            ) from None

    def __call__(self, batch: "pa.RecordBatch") -> "pa.RecordBatch":
        import pyarrow as pa

        rows = pa.Table.from_batches([batch]).append_column("#", pa.arange(0, len(batch)))
        kept = self._connection.from_arrow(rows).filter(self._condition).project('"#"').order('"#"')
        return batch.take(kept.to_arrow_table()["#"].combine_chunks())


@contextmanager
def filtering(folder: StoredDataset, condition: str, memory: int) -> Iterator[Filter]:
    with _connected([folder], f"SELECT 1 WHERE {condition}", (), memory) as connection:
        yield Filter(connection, condition, Views([folder]))


@contextmanager
def query(
    folders: Sequence[StoredDataset],
    sql: str,
    optional: Sequence[str] = (),
    variables: Mapping[str, int | str] | None = None,
    memory: int | None = None,
) -> Iterator[Answer]:
    """The result of `sql`, to be read inside the block. Of several statements, the last answers.

    An `optional` view that no dataset has is empty, where it would be an error.
    """
    with _connected(folders, sql, optional, memory) as connection:
        if not connection.extract_statements(sql):
            raise InputError('the query is empty. Try "SELECT * FROM datasets".')
        for name, value in (variables or {}).items():
            connection.execute(f'SET VARIABLE "{name}" = ?', [value])
        yield Answer(connection, sql, folders)


@contextmanager
def _connected(
    folders: Sequence[StoredDataset], sql: str, optional: Sequence[str], memory: int | None
) -> Iterator[duckdb.DuckDBPyConnection]:
    views = Views(folders)
    # Asking the system would slow down the many quick queries on small tables.
    small = memory is None and sum(f.manifest.classes for f in folders) < _SMALL_CLASSES
    settings = SETTINGS if small else within(memory or machine.safe_memory())
    with (
        work_folder() as work,
        duckdb.connect(config={**settings, "temp_directory": str(work / "spill")}) as connection,
    ):
        try:
            connection.execute("SET enable_progress_bar = false")
            wanted = _views_read(connection, sql)
            for view in [view for view in {*views.columns(), *optional} if view in wanted]:
                for folder in folders:
                    folder.check(folder.manifest.files_of(view))
                connection.execute(views.definition(view, sql))
            yield connection
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            for folder in folders:
                folder.confirm()
            raise InputError(_explain(error, views)) from None
        except RuntimeError as error:
            # How DuckDB reports Ctrl-C.
            if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise
    _note_gaps(views, sql, optional)
    _note_impossible_words(sql)


def files_named(sql: str) -> Iterator[Path]:
    """Any file that a query may read: each of its words and texts, taken as a glob."""
    comment = r"--[^\r\n]*|/\*.*?\*/"
    quoted = r"""'((?:[^']|'')*)'|"([^"]*)"|\$\w*\$(.*?)\$\w*\$"""
    for parts in re.findall(rf"{comment}|{quoted}|([\w.]+)", sql, re.DOTALL):
        name = "".join(parts).replace("''", "'")
        if "." in name and "\0" not in name:
            pattern = os.path.expanduser(name)  # noqa: PTH111 (Path's fails on an unknown user)
            yield from map(Path, [pattern, *glob.glob(pattern, recursive=True)])  # noqa: PTH207


def _views_read(connection: duckdb.DuckDBPyConnection, sql: str) -> set[str]:
    """The views that a query reads, or all of them if that is unclear. Only these are checked."""
    everything = set(VIEWS)
    with suppress(duckdb.Error):
        tree = connection.execute(f"SELECT json_serialize_sql({literal(sql)})").fetchall()[0][0]
        names = {name.lower() for name in re.findall(r'"table_name":"(\w+)"', tree)}
        if names & everything and not re.search('"type":"(TABLE_FUNCTION|SHOW_REF)"', tree):
            return names & everything
    return everything


def _why_missing(error: duckdb.Error, views: Views) -> str | None:
    headline = str(error).strip().partition("\n")[0]
    named = re.findall(r'(?:column(?: named)? "|name )(\w+)', headline, re.IGNORECASE)
    there = {*views.columns(), *views.columns().get("positions", ())}
    missing = [name.lower() for name in named if name.lower() not in there]
    return next(filter(None, map(views.why_missing, missing)), None)


def _explain(error: duckdb.Error, views: Views) -> str:
    message = str(error).strip()
    if reason := _why_missing(error, views):
        return reason
    if message.startswith("Out of Memory"):
        return (
            "the query ran out of memory or of room in TMPDIR. Allow more --memory, or narrow it."
        )
    available = [f"  {view}: {', '.join(columns)}" for view, columns in views.columns().items()]
    return "\n".join([message, "Views and their columns:", *available])


def _note_gaps(views: Views, sql: str, optional: Sequence[str]) -> None:
    """Say why rows or counts that the query asks for are absent."""
    mentioned = set(re.findall(r"\w+|(?<!\()\*", re.sub("--.*", "", sql.lower())))
    if absent := views.uncounted(sql, optional):
        progress.say(left_out(absent))
    elif absent := views.uncounted(sql):
        progress.say(f"note: {next(iter(absent.values()))}")
    if mentioned & {"positions", "plies"} and mentioned & {"*", *_COUNT_COLUMNS}:
        for folder in views.folders:
            if folder.manifest.uncounted:
                progress.say(f"note: {folder.manifest.variant}: {UNCOUNTED}")


def _note_impossible_words(sql: str) -> None:
    """`value = 'won'` is sound SQL, and silently matches nothing."""
    for column, word in dict.fromkeys(re.findall(r"(\w+)\s*(?:=|<>|!=)\s*'([^']*)'", sql)):
        if word not in (known := _WORDS.get(column.lower(), (word,))):
            options = words.listed((f"'{own}'" for own in known), "or")
            progress.say(f"note: our `{column}` is {options}, and never '{words.echo(word)}'.")

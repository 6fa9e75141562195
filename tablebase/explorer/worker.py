"""The process that runs one query.

A Query comes as JSON on stdin. The answer is a line of JSON on stdout, and after it any CSV.
"""

import faulthandler
import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, TypeVar

from .. import words
from ..errors import DamagedDatasetError, InputError, TablebaseError
from ..query import questions
from ..query.questions import Question
from ..query.views import LEFT_OUT, Views
from ..show import tables
from ..store.dataset import StoredDataset
from ..store.library import Library

if TYPE_CHECKING:
    from ..query.session import Answer

Part = TypeVar("Part")

SHOWN_ROWS, SHOWN_CHARACTERS = 1000, 2_000_000
SAVED_ROWS, SAVED_CHARACTERS = 1_000_000, 100_000_000
_LONGEST_CELL = 10_000


class Query(NamedTuple):
    paths: Sequence[str]
    sql: str
    is_csv: bool = False
    parameters: Mapping[str, str] = {}
    passed_over: Sequence[str] = ()
    """Datasets of the library that a comparison does not take."""
    library: str | None = None
    rules: str | None = None


def main() -> None:
    seconds, memory, *given = json.load(sys.stdin)
    # If the server dies first, nobody else will end this process.
    faulthandler.dump_traceback_later(2 * seconds, exit=True)
    try:
        found = answer(Query(*given), memory)
    except TablebaseError as error:
        found = {"error": str(error), "damaged": isinstance(error, DamagedDatasetError)}
    except (OverflowError, ValueError, ImportError) as error:
        advice = "Cast it to VARCHAR."
        found = {"error": f"a value cannot be shown: {error}. {advice}", "damaged": False}
    text = found.pop("csv", "")
    sys.stdout.buffer.writelines([json.dumps(found).encode(), b"\n", text.encode(errors="replace")])


def answer(query: Query, memory: int) -> dict[str, Any]:
    """Cells are text, since JavaScript would round a large number."""
    library = Library(query.library, query.rules)
    folders = [library.folder(Path(path)) for path in query.paths]
    named = (own for own in questions.questions().values() if own.sql == query.sql)
    question = next(named, None)
    with redirect_stderr(io.StringIO()) as said, redirect_stdout(said):
        typed = question or Question("this query", query.sql)
        able = typed.answerable(folders) if typed.needs else folders
        values = typed.bind(query.parameters)
        if question and question.adds:
            found = _with_rules(able, question, values, query.is_csv, memory)
        else:
            from ..query import sandbox  # DuckDB is slow to import

            with sandbox.query(able, query.sql, typed.optional, memory, values) as result:
                found = _saved(result) if query.is_csv else _shown(*result.rows())
    absent = [folder.manifest.variant for folder in folders if folder not in able]
    absent += Views(able).uncounted(query.sql, typed.optional)
    return found | {"notes": _notes(said.getvalue(), query.passed_over, absent)}


def _with_rules(
    folders: Sequence[StoredDataset],
    question: Question,
    values: Mapping[str, int | str],
    is_csv: bool,
    memory: int,
) -> dict[str, Any]:
    """Its SQL is our own, and so needs no sandbox."""
    from ..lessons import answering

    with answering.answered(folders, question, values, memory) as (names, rows):
        if not is_csv:
            return _shown(names, rows)
        out = io.StringIO()
        tables.write_csv(out, names, _limited(rows, lambda row: 1, out))
        return {"csv": out.getvalue()}


def _notes(said: str, passed_over: Sequence[str], absent: Sequence[str]) -> list[str]:
    """One of them names every table that was left out."""
    lines = [line.removeprefix("note: ") for line in said.splitlines() if line.startswith("note: ")]
    notes = [line for line in lines if not line.startswith(LEFT_OUT)]
    reasons = {
        "for lack of what the query reads": absent,
        "as proofs, or as second tables of a game": passed_over,
    }
    if parts := [f"{words.listed(names)}, {why}" for why, names in reasons.items() if names]:
        notes.insert(0, f"Left out: {'; '.join(parts)}.")
    return notes


def _shown(names: Sequence[str], rows: Iterator[Sequence[Any]]) -> dict[str, Any]:
    shown: list[list[str | None]] = []
    numeric = [False] * len(names)
    characters = 0
    truncated = False
    for row in rows:
        cells = [None if cell is None else _clipped(tables.plain(cell)) for cell in row]
        characters += sum(map(len, filter(None, cells)))
        if truncated := len(shown) == SHOWN_ROWS or characters > SHOWN_CHARACTERS:
            break
        shown.append(cells)
        numeric = [n or tables.is_number(c) for n, c in zip(numeric, row, strict=True)]
    columns = [{"name": name, "numeric": n} for name, n in zip(names, numeric, strict=True)]
    return {"columns": columns, "rows": shown, "truncated": truncated}


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}… (cut short)"


def _saved(result: "Answer") -> dict[str, Any]:
    """In batches, as `sql --out` writes."""
    from ..show import save  # Arrow is slow to import

    out = io.StringIO()
    batches = result.batches()
    save.write_text(out, tables.Format.csv, batches.schema, _limited(batches, len, out))
    return {"csv": out.getvalue()}


def _limited(parts: Iterable[Part], rows_in: Callable[[Part], int], out: TextIO) -> Iterator[Part]:
    """All of it or an error: a file that is cut short looks whole."""
    rows = 0
    for part in parts:
        rows += rows_in(part)
        if rows <= SAVED_ROWS:
            yield part
        if rows > SAVED_ROWS or out.tell() > SAVED_CHARACTERS:
            raise InputError(
                f"a download has at most {SAVED_ROWS:,} rows and "
                f"{words.size(SAVED_CHARACTERS)}. Use `tablebase sql --out`."
            )

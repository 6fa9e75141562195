"""The process that runs one query: a request as JSON on stdin, and its answer on stdout."""

import faulthandler
import io
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from .. import words
from ..errors import DamagedDatasetError, InputError, TablebaseError
from ..query.questions import Question
from ..show import tables
from ..store.dataset import StoredDataset

SHOWN_ROWS, SHOWN_CHARACTERS = 1000, 2_000_000
SAVED_ROWS, SAVED_CHARACTERS = 1_000_000, 100_000_000
_LONGEST_CELL = 10_000


def main() -> None:
    request = json.load(sys.stdin)
    # If the server dies first, nobody else will end this process.
    faulthandler.dump_traceback_later(2 * request["seconds"], exit=True)
    try:
        with redirect_stderr(io.StringIO()) as said:
            found = answer(request["paths"], request["sql"], request["csv"], request["memory"])
        found["notes"] = [line.removeprefix("note: ") for line in said.getvalue().splitlines()]
    except TablebaseError as error:
        found = {"error": str(error), "damaged": isinstance(error, DamagedDatasetError)}
    except (OverflowError, ValueError, ImportError) as error:
        advice = "Cast it to VARCHAR."
        found = {"error": f"a value cannot be shown: {error}. {advice}", "damaged": False}
    json.dump(found, sys.stdout)


def answer(paths: Sequence[str], sql: str, csv: bool, memory: int) -> dict[str, Any]:
    """Cells are text, since JavaScript would round a large number."""
    from ..query import sandbox  # DuckDB is slow to import

    folders = [StoredDataset.open(Path(path)) for path in paths]
    question = Question("this query", sql)
    if question.needs:
        folders = question.answerable(folders)
    with sandbox.query(folders, sql, question.optional, memory) as result:
        names, rows = result.rows()
        return _saved(names, rows) if csv else _shown(names, rows)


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


def _saved(names: Sequence[str], rows: Iterator[Sequence[Any]]) -> dict[str, Any]:
    """All of it or an error: a file that is cut short looks whole."""
    out = io.StringIO()

    def limited() -> Iterator[Sequence[Any]]:
        for count, row in enumerate(rows):
            if count == SAVED_ROWS or out.tell() > SAVED_CHARACTERS:
                raise InputError(
                    f"a download has at most {SAVED_ROWS:,} rows and "
                    f"{words.size(SAVED_CHARACTERS)}. Use `tablebase sql --out`."
                )
            yield row

    tables.write_csv(out, names, limited())
    return {"csv": out.getvalue()}

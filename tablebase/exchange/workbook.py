"""The sheets of an .xlsx workbook, each copied to a file of CSV for the usual readers."""

import csv
import io
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, time
from typing import Any, BinaryIO

from .. import limits, words
from ..errors import InputError
from .textfile import Dialect

SIGNATURE = b"PK\3\4"
DIALECT = Dialect(",")

_MOST_ROWS = 1 << 20  # as many as a spreadsheet has


@contextmanager
def sheets(file: BinaryIO, name: str, wanted: str | None) -> Iterator[dict[str, BinaryIO]]:
    """By their titles: the one `wanted`, or else each that is shown and has anything in it."""
    import openpyxl  # slow to import

    with ExitStack() as stack:
        copies: dict[str, BinaryIO] = {}
        try:
            _refuse_if_large(file, name)
            with warnings.catch_warnings(action="ignore"):  # of styles and the like
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                for sheet in _chosen(book.worksheets, name, wanted):
                    copy = stack.enter_context(tempfile.TemporaryFile())
                    if _copy(sheet, copy, name):
                        copies[sheet.title] = copy
        except (InputError, MemoryError):
            raise
        except Exception:  # zipfile, the XML parser and openpyxl each raise kinds of their own
            raise InputError(
                f"{name} is an archive or a damaged workbook. Unpack it, or save it as .xlsx."
            ) from None
        if not copies:
            raise InputError(f"{name} is empty. Give a workbook with something in its cells.")
        yield copies


def _refuse_if_large(file: BinaryIO, name: str) -> None:
    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > limits.WORKBOOK_BYTES:
        raise _too_large(name)


def _too_large(name: str) -> InputError:
    size = words.size(limits.WORKBOOK_BYTES)
    return InputError(f"{name} unpacks to over {size}. Save the sheet as CSV.")


def _chosen(every: list[Any], name: str, wanted: str | None) -> list[Any]:
    if wanted is None:
        return [sheet for sheet in every if sheet.sheet_state == "visible"]
    if found := [sheet for sheet in every if sheet.title.lower() == wanted.lower()]:
        return found
    titles = words.echo(words.listed((sheet.title for sheet in every), "or"))
    raise InputError(f"{name} has no sheet '{words.echo(wanted)}'. Give --sheet {titles}.")


def _copy(sheet: Any, copy: BinaryIO, name: str) -> bool:
    """Whether it has anything in it."""
    sheet.reset_dimensions()  # some programs state too few rows
    text = io.TextIOWrapper(copy, "utf-8", newline="")
    writer = csv.writer(text)
    is_filled, size = False, 0
    for number, row in enumerate(sheet.iter_rows(values_only=True)):
        cells = list(map(_as_text, row))
        is_filled = is_filled or any(cells)
        size += writer.writerow(cells)
        if number > _MOST_ROWS or size > limits.WORKBOOK_BYTES:
            raise _too_large(name)
    text.detach()
    return is_filled


def _as_text(value: Any) -> str:
    """A long list of moves that was typed as a number has lost digits, and must not look whole."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) >= 1e15:
            return f"{value:.14e}"
        return str(int(value) if value == int(value) else value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def several(name: str, titles: list[str], what: str) -> InputError:
    choices = words.echo(words.listed(titles, "or"))
    return InputError(f"{name} has {what} on several sheets. Choose with --sheet {choices}.")

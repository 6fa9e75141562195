"""Printing the rows of a query, for `sql` and `ask`."""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from .. import progress
from ..show import tables
from ..show.tables import Format

_SCREEN_ROWS = 1000


def show_answer(names: Sequence[str], rows: Iterator[Sequence[Any]], style: Format) -> None:
    clip = style is Format.table and sys.stdout.isatty()
    tables.write(sys.stdout, style, names, islice(rows, _SCREEN_ROWS if clip else None))
    if next(rows, None) is not None:
        progress.say(f"note: these are the first {_SCREEN_ROWS:,} rows; --out or a pipe gets all.")

"""Printing the rows of a query, for `sql` and `ask`."""

import sys
from itertools import islice
from typing import TYPE_CHECKING

from .. import progress
from ..show import tables
from ..show.tables import Format

if TYPE_CHECKING:
    from ..query.session import Answer

_SCREEN_ROWS = 1000


def show_answer(result: "Answer", style: Format) -> None:
    names, rows = result.rows()
    clip = style is Format.table and sys.stdout.isatty()
    tables.write(sys.stdout, style, names, islice(rows, _SCREEN_ROWS if clip else None))
    if next(rows, None) is not None:
        progress.say(f"note: these are the first {_SCREEN_ROWS:,} rows; --out or a pipe gets all.")

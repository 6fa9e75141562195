"""The one writer of CSV. Text stays text: it cannot start a row, or run as a formula."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, TextIO

import polars as pl

# A leading apostrophe stops a spreadsheet from running text as a formula. A number needs none.
_FORMULA = r"^\s*[-+=@]"
_SIGNED_NUMBER = r"^\s*[-+](?:[\d.,]+(?:[eE][-+]?\d+|%)?|inf)?\s*$"


def write(
    out: TextIO, names: Sequence[str], batches: Iterable[Sequence[Any]], delimiter: str = ","
) -> None:
    """A batch has a list of texts, or an Arrow array of a simple type, for each column."""
    text = pl.col(pl.String)
    rest = iter(batches)
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_SIGNED_NUMBER)
    guarded = pl.when(is_formula).then("'" + text).otherwise(text).name.keep()
    # A row that is one NULL would be an empty line, which readers skip.
    null = '""' if len(names) == 1 else ""
    first = list(islice(rest, 1))  # a query that fails at once leaves no header behind
    for columns in chain([[[name or None] for name in names]], first, rest):
        frame = pl.DataFrame({str(i): column for i, column in enumerate(columns)})
        if frame.width:
            safe = frame.with_columns(guarded)
            out.write(safe.write_csv(include_header=False, separator=delimiter, null_value=null))

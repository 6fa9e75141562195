"""The command `verify`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library
from ..verify import dataset as verification
from .options import Datasets, Dir, Failures, Memory, RulesFile, Style, Threads


def verify(
    dataset: Datasets,
    quick: Annotated[bool, typer.Option("--quick", help="Check the checksums alone.")] = False,
    sample: Annotated[
        int | None,
        typer.Option(min=1, max=10**7, metavar="N", help="Check only so many random rows."),
    ] = None,
    threads: Threads = None,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Check a dataset's checksums, then every row against the rules."""
    library = Library(dir, rules)
    failures = Failures()
    records = []
    library.distrust_cache()
    for result in failures.each(
        lambda path: verification.verify(library.folder(path), quick, threads, memory, sample),
        library.glob(dataset) or [library.open(dataset).path],
    ):
        records.append(asdict(result))
        if style is Format.table:
            print(prose.verified(result), flush=True)
    if records and style is not Format.table:
        tables.write_records(sys.stdout, style, records)
    failures.finish()

"""The command `report`."""

from pathlib import Path
from typing import Annotated

import typer

from ..jobs import exporting
from ..store.library import Library
from .options import Datasets, Dir, Memory, Replace, RulesFile


def report(
    dataset: Datasets,
    out: Annotated[
        Path | None, typer.Option(metavar="F", help="Default: VARIANT.html, or comparison.html.")
    ] = None,
    puzzles: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Write a worksheet of so many puzzles.")
    ] = None,
    plies: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Their depth. Default: the shortest few.")
    ] = None,
    force: Replace = False,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Write one self-contained HTML file with boards and charts. A glob compares variants."""
    folders = Library(dir, rules).open_comparable(dataset)
    exporting.report(folders, dataset, out, force, memory, puzzles, plies)

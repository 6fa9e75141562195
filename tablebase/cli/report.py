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
    force: Replace = False,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Write one self-contained HTML file with boards and charts. A glob compares variants."""
    exporting.report(Library(dir, rules).open_comparable(dataset), dataset, out, force, memory)

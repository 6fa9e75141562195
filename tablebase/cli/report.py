"""The command `report`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import progress
from ..errors import InputError
from ..show.output import Output
from ..store.library import Library
from .options import Datasets, Dir, Memory, Replace, RulesFile, allowed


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
    folders = Library(dir, rules).open_comparable(dataset)
    name = folders[0].manifest.variant if len(folders) == 1 else "comparison"
    path = out or Path(f"{name}.html")
    limit = allowed(memory)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page: end {path} in .html.")

    from ..report import page

    output = Output(path, force or page.is_report(path))
    output.check()
    with output.draft() as draft:
        draft.write_bytes(page.render(folders, dataset, limit).encode())
    progress.say(f"Wrote {path}.")

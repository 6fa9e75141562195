"""The commands for a browser: `report` and `serve`."""

import errno
from pathlib import Path
from typing import Annotated

import typer

from .. import progress
from ..errors import InputError
from ..rules import catalogue
from ..show.output import Output
from ..store.library import Library
from .options import Datasets, Dir, Memory, Replace, RulesFile, allowed

_PORT = 8765
_QUERY_MEMORY = 2_000_000_000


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
    path, limit = out or Path(f"{name}.html"), allowed(memory)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report is a web page: end {path} in .html.")

    from ..report import page

    output = Output(path, force or page.is_report(path))
    output.check()
    with output.draft() as draft:
        draft.write_bytes(page.render(folders, dataset, limit).encode())
    progress.say(f"Wrote {path}.")


def serve(
    dataset: Annotated[
        str | None,
        typer.Argument(
            metavar="[DATASET]", help="A variant, a folder or a glob. Default: the whole library."
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help=f"Default: {_PORT}, or any free one."),
    ] = None,
    time: Annotated[str, typer.Option(metavar="LENGTH", help="The limit for a query.")] = "30s",
    memory: Annotated[
        str | None, typer.Option(metavar="SIZE", help="The limit for a query. Default: 2G.")
    ] = None,
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Browse datasets, query them and play against them, in a browser on this machine."""
    from ..explorer import app
    from ..explorer.queries import Queries
    from ..explorer.shelf import Shelf
    from ..pipeline.searching import parse_time

    library = Library(dir, rules)
    if library.rulebook:
        _ = library.rulebook.classes  # a mistake in the file shows now, and not at a click
    only = (library.glob(dataset) or [library.open(dataset).path]) if dataset else None
    shelf = Shelf(library, only)
    queries = Queries(parse_time(time), allowed(memory) or _QUERY_MEMORY)
    if not shelf.paths():
        command = library.generate_command(catalogue.first_game())
        raise InputError(f"{library.path} has no datasets. Make one with `{command}`.")
    try:
        listener = app.listen(_PORT if port is None else port)
    except OSError as error:
        if port is not None:
            problem = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
            raise InputError(f"cannot use port {port}: {problem}. Give --port another.") from None
        listener = app.listen(0)
    with listener:
        print(f"http://{app.LOOPBACK}:{listener.getsockname()[1]}/", flush=True)
        progress.say("Open that address in a browser. Ctrl-C stops the explorer.")
        app.serve(shelf, queries, listener)

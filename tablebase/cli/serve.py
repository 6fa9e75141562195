"""The command `serve`."""

import errno
from typing import Annotated

import typer

from .. import progress
from ..errors import InputError
from ..game import registry
from ..jobs.memory import allowed
from ..store.library import Library
from .options import Dir, RulesFile

_PORT = 8765
_QUERY_MEMORY = 2_000_000_000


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
    from ..explorer.served import ServedDatasets
    from ..pipeline.searching import parse_time

    library = Library(dir, rules)
    _ = library.rulebook.names  # a mistake in the file shows now, and not at a click
    only = (library.glob(dataset) or [library.open(dataset).path]) if dataset else None
    served = ServedDatasets(library, only)
    queries = Queries(parse_time(time), allowed(memory) or _QUERY_MEMORY)
    if not served.paths():
        command = library.generate_command(registry.first_game())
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
        app.serve(served, queries, listener)

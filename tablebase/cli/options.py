"""Arguments and options that several commands share."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from .. import machine, progress, words
from ..errors import DamagedDatasetError, InputError, TablebaseError
from ..pipeline.estimate import parse_size
from ..show.output import Output
from ..show.tables import BY_SUFFIX, Format

Result = TypeVar("Result")

_MIN_MEMORY = 250_000_000
_BASE_MEMORY, _THREAD_MEMORY = 500_000_000, 60_000_000

Dir = Annotated[
    Path | None,
    typer.Option(
        "--dir", metavar="FOLDER", help="The library. Default: $TABLEBASE_DIR, else ./artifacts."
    ),
]
RulesFile = Annotated[
    Path | None, typer.Option("--rules", metavar="FILE.py", help="A file with games of your own.")
]
Style = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
Threads = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Default: every core.")
]
Memory = Annotated[
    str | None,
    typer.Option(metavar="SIZE", help="A limit, such as 4GB. Default: 80% of what is free."),
]
Time = Annotated[
    str | None, typer.Option(metavar="LENGTH", help="A limit on the search, such as 30m.")
]
Board = Annotated[
    str | None, typer.Option("--board", metavar="BOARD", help="A position in place of the start.")
]
Moves = Annotated[
    str | None, typer.Option("--moves", metavar="MOVES", help='Play these first, such as "b2 a1".')
]
ZeroBased = Annotated[
    bool | None,
    typer.Option("--zero-based/--one-based", help="Where moves given as numbers count from."),
]
NoFiftyMove = Annotated[
    bool, typer.Option("--no-fifty-move", help="Ignore the fifty-move rule, as studies do.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of the input file. Default: UTF-8.")
]
Replace = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]
Variant = Annotated[str, typer.Argument(metavar="VARIANT", help="`tablebase games` lists them.")]
Dataset = Annotated[
    str, typer.Argument(metavar="DATASET", help="A variant in the library, or a dataset's folder.")
]
Datasets = Annotated[
    str,
    typer.Argument(
        metavar="DATASET", help="A variant in the library, a dataset's folder, or a quoted glob."
    ),
]


def allowed(memory: str | None, least: int = _MIN_MEMORY) -> int | None:
    if memory is None:
        return None
    if (size := parse_size(memory)) < least:
        raise InputError(f"this needs {words.size(least)} of memory. Allow more --memory.")
    return size


def memory_shares(memory: str | None, threads: int | None) -> tuple[int, int]:
    """A quarter of what the libraries leave, and the threads that fit in one quarter.

    The others are for the rows looked up, a filter and a database.
    """
    limit = allowed(memory, _BASE_MEMORY + 2 * _THREAD_MEMORY) or machine.safe_memory()
    share = max(limit - _BASE_MEMORY, 4) // 4
    return share, threads or max(1, min(machine.cores(), share // _THREAD_MEMORY))


def refuse_unknown_options(context: typer.Context, *values: str | None) -> None:
    """A command that takes arguments with a dash would take a misspelt option for one."""
    for value in values:
        if value and re.fullmatch(r"-h|--(?![-xob]*$)[a-z][-a-z]*(=.*)?", value):
            known = [name for parameter in context.command.params for name in parameter.opts]
            offers = words.did_you_mean(words.nearest(value.partition("=")[0], known)[:1])
            raise InputError(
                f"no such option: {words.echo(value)}.{offers} See `{context.command_path} --help`."
            )


def rows_output(out: Path, force: bool, style: Format | None) -> Output:
    if style is None and out.suffix.lower() not in (*BY_SUFFIX, ".parquet"):
        raise InputError(f"end {out} in .csv, .tsv, .json or .parquet, or give --format.")
    if style and out.suffix.lower() == ".parquet":
        raise InputError(f"{out} would be Parquet, not {style}. Leave out --format.")
    return Output(out, force)


def first_number(zero_based: bool | None) -> int | None:
    return None if zero_based is None else 0 if zero_based else 1


class Failures:
    """Lets a command go on past a bad dataset, and fail at the end."""

    def __init__(self) -> None:
        self._codes: list[int] = []

    def each(self, work: Callable[[Path], Result], paths: Iterable[Path]) -> Iterator[Result]:
        for path in paths:
            try:
                yield work(path)
            except TablebaseError as error:
                progress.say(f"error: {error}")
                self._codes.append(1 if isinstance(error, DamagedDatasetError) else 2)

    def finish(self) -> None:
        if self._codes:
            raise typer.Exit(min(self._codes))

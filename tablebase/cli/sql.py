"""The command `sql`."""

import os
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import progress, words
from ..errors import InputError
from ..exchange import textfile
from ..jobs.memory import allowed
from ..query import questions
from ..show.output import Output, rows_output
from ..show.tables import Format
from ..store.library import Library
from .answers import show_answer
from .options import Datasets, Dir, Encoding, Memory, Replace, RulesFile, refuse_unknown_options

if TYPE_CHECKING:
    from ..query.session import Answer


def sql(
    context: typer.Context,
    dataset: Datasets,
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUERY]", help="In quotes; - reads it from standard input."),
    ] = None,
    file: Annotated[Path | None, typer.Option(metavar="F", help="Read the query from F.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="F", help="Write the result to a .csv, .tsv, .json or .parquet."),
    ] = None,
    force: Replace = False,
    encoding: Encoding = None,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Annotated[
        Format | None, typer.Option("--format", case_sensitive=False, help="Default: table.")
    ] = None,
) -> None:
    """Run DuckDB SQL over the views positions, plies, openings and datasets."""
    from ..query import session

    refuse_unknown_options(context, dataset, *(query or ()))
    text = _query_text(dataset, query or [], file, encoding)
    folders = Library(dir, rules).open_comparable(dataset)
    if output := out and rows_output(out, force, style):
        piped = Path("-") if query == ["-"] else None
        output.check(chain([file, piped, rules], session.files_named(text)))
    # A report prints its queries with their headers.
    optional = questions.Question("this query", text).optional
    with session.query(folders, text, optional, memory=allowed(memory)) as result:
        if output:
            _save(result, output, style)
        else:
            show_answer(*result.rows(), style or Format.table)


def _query_text(dataset: str, query: list[str], file: Path | None, encoding: str | None) -> str:
    if len(query) > 1:
        raise InputError("there are too many arguments. Put the query, and any glob, in quotes.")
    if query and file:
        raise InputError("give the query or --file, not both.")
    if not query and not file:
        name = "DATASET" if " " in dataset else words.echo(dataset)
        raise InputError(
            f'give a dataset and a query: tablebase sql {name} "SELECT * FROM datasets".'
        )
    if file or query == ["-"]:
        return textfile.read(file or Path("-"), encoding)
    try:
        return os.fsencode(query[0]).decode()
    except UnicodeError:
        raise InputError("the query is not UTF-8. Give it as a --file, with --encoding.") from None


def _save(result: "Answer", out: Output, style: Format | None) -> None:
    from ..show.save import save_answer

    save_answer(out, style, result)
    progress.say(f"Wrote {out.path}.")

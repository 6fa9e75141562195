"""The commands that run SQL: `sql` and `ask`."""

import os
import sys
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import progress, words
from ..analyse import questions
from ..analyse.views import VIEWS, Views, literal
from ..errors import InputError
from ..exchange import textfile
from ..rules import catalogue
from ..show import prose, tables
from ..show.output import Output
from ..show.tables import Format
from ..store.folder import Folder
from ..store.library import Library
from .options import (
    Datasets,
    Dir,
    Encoding,
    Memory,
    Replace,
    RulesFile,
    Style,
    allowed,
    refuse_unknown_options,
    rows_output,
)

if TYPE_CHECKING:
    from ..analyse.session import Answer

_SCREEN_ROWS = 1000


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
    from ..analyse import session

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
            _show(result, style or Format.table)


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


def _show(result: "Answer", style: Format) -> None:
    names, rows = result.rows()
    clip = style is Format.table and sys.stdout.isatty()
    tables.write(sys.stdout, style, names, islice(rows, _SCREEN_ROWS if clip else None))
    if next(rows, None) is not None:
        progress.say(f"note: these are the first {_SCREEN_ROWS:,} rows; --out or a pipe gets all.")


def _save(result: "Answer", out: Output, style: Format | None) -> None:
    from ..show.save import save_answer

    save_answer(out, style, result)
    progress.say(f"Wrote {out.path}.")


def ask(
    context: typer.Context,
    dataset: Annotated[
        str | None,
        typer.Argument(metavar="[DATASET]", help="A variant, a folder, or a quoted glob."),
    ] = None,
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]")] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Set a parameter of the question."),
    ] = None,
    show_sql: Annotated[
        bool, typer.Option("--show-sql", help="Print SQL for plain DuckDB, and run nothing.")
    ] = False,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Answer a named question; with no question, list them."""
    if context.args:
        raise InputError(
            f"'{words.echo(context.args[0])}' is no argument or option of `ask`. "
            "Give a question's parameter as --param NAME=VALUE."
        )
    if dataset is None or question is None:
        _list_questions(dataset, Library(dir, rules), style)
        return
    from ..analyse import session

    found = questions.find(question)
    values = found.bind(dict(map(_name_and_value, param or ())))
    folders = found.answerable(Library(dir, rules).open_comparable(dataset))
    if show_sql:
        print(_standalone(found, folders, values))
        return
    with session.query(folders, found.sql, found.optional, values, allowed(memory)) as result:
        _show(result, style)
        if style is Format.table:
            sys.stdout.flush()
            progress.say(f"\n{prose.wrap(f'{found.title}. {found.note}')}")


def _list_questions(dataset: str | None, library: Library, style: Format) -> None:
    if dataset in questions.questions():
        example = library.command("ask", catalogue.first_game(), dataset)
        raise InputError(f"name a dataset before the question, as in `{example}`.")
    rows = [
        (question.name, question.title, " ".join(map("=".join, question.parameters.items())))
        for question in questions.questions().values()
    ]
    tables.write(sys.stdout, style, ("question", "title", "parameters"), rows)
    if style is Format.table:
        sys.stdout.flush()
        progress.say("\nAsk one with `tablebase ask DATASET QUESTION --param NAME=VALUE`.")


def _name_and_value(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"--param takes NAME=VALUE, such as limit=5, not '{words.echo(setting)}'.")
    return name.strip().lower(), value


def _standalone(
    question: questions.Question, folders: Sequence[Folder], values: Mapping[str, int | str]
) -> str:
    views = Views(folders)
    used = [view for view in VIEWS if view in (*views.columns(), *question.optional)]
    settings = [f'SET VARIABLE "{name}" = {literal(value)};' for name, value in values.items()]
    definitions = [views.definition(view, question.sql) for view in used]
    return "\n\n".join([*definitions, *settings, question.sql.rstrip()])

"""The command `ask`."""

import sys
from collections.abc import Mapping, Sequence
from typing import Annotated

import typer

from .. import progress, words
from ..errors import InputError
from ..game import registry
from ..jobs.memory import allowed
from ..query import questions
from ..query.views import VIEWS, Views, literal
from ..show import prose, tables
from ..show.tables import Format
from ..store.dataset import StoredDataset
from ..store.library import Library
from .answers import show_answer
from .options import Dir, Memory, RulesFile, Style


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
    from ..lessons import answering  # DuckDB is slow to import

    found = questions.find(question)
    values = found.bind(dict(map(_name_and_value, param or ())))
    folders = found.answerable(Library(dir, rules).open_comparable(dataset))
    if show_sql and answering.needs_rules(values):
        raise InputError(
            f"unique={values['unique']} needs the rules, not SQL. Leave out --show-sql."
        )
    if show_sql:
        print(_standalone(found, folders, values))
        return
    with answering.answered(folders, found, values, allowed(memory)) as (names, rows):
        show_answer(names, rows, style)
        if style is Format.table:
            sys.stdout.flush()
            progress.say(f"\n{prose.wrap(f'{found.title}. {found.note}')}")


def _list_questions(dataset: str | None, library: Library, style: Format) -> None:
    if dataset in questions.questions():
        example = library.command("ask", registry.first_game(), dataset)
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
    question: questions.Question, folders: Sequence[StoredDataset], values: Mapping[str, int | str]
) -> str:
    views = Views(folders)
    used = [view for view in VIEWS if view in (*views.columns(), *question.optional)]
    settings = [f'SET VARIABLE "{name}" = {literal(value)};' for name, value in values.items()]
    definitions = [views.definition(view, question.sql) for view in used]
    return "\n\n".join([*definitions, *settings, question.sql.rstrip()])

"""The command `games`."""

import sys
from typing import Annotated

import typer

from ..jobs import catalogue
from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library
from .options import Dir, RulesFile, Style


def games(
    variant: Annotated[
        str | None, typer.Argument(metavar="[VARIANT]", help="One variant, in detail.")
    ] = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """List the games, or give one variant's rules, notation, size and cost."""
    library = Library(dir, rules)
    if variant is None:
        _list_games(catalogue.game_rows(library), style)
        return
    found = catalogue.describe(library, variant)
    if style is Format.table:
        costs = {
            "size": prose.extent(found.full),
            "full": prose.cost(found.full),
            "lean": prose.cost(found.lean),
        }
        print(f"{found.full.variant}\n{prose.facts(found.entries | costs)}")
    else:
        tables.write_records(sys.stdout, style, [found.record])


def _list_games(rows: list[list[str]], style: Format) -> None:
    if style is not Format.table:
        tables.write(sys.stdout, style, catalogue.GAME_COLUMNS, rows)
        return
    for _, pattern, example, solves, known in rows:
        shown = example if example != pattern else ""
        entries = {"example": shown, "we solve": solves, "known": known}
        print(f"{pattern}\n{prose.facts(entries)}")

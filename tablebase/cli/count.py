"""The command `count`."""

import sys
from typing import Annotated, Any

import typer

from .. import progress
from ..play.count import count as count_plies
from ..show import tables
from ..show.tables import Format
from ..store.library import Library
from .options import Dir, RulesFile, Style, Threads, Variant


def count(
    variant: Variant,
    plies: Annotated[int, typer.Option(min=0, metavar="N", help="The last ply to count.")],
    threads: Threads = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Count positions, classes, paths and games at each ply, with no table."""
    rows: list[dict[str, Any]] = []
    try:
        for row in count_plies(
            Library(dir, rules).target(variant, plies=plies).game, plies, threads
        ):
            rows.append(row)
    finally:
        if rows:  # even after Ctrl-C or a full disk
            tables.write_records(sys.stdout, style, rows)
    if any(row["paths"] is None for row in rows):
        progress.say("note: path and game counts are NULL once they reach 10^38.")

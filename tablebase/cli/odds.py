"""The command `odds`."""

import sys
from typing import Annotated

import typer

from .. import progress
from ..jobs.matches import LISTED_COLUMNS, Contest
from ..play.policy import Policy
from ..show import chances, tables
from ..show.tables import Format
from ..store.library import Library
from .options import Board, Dir, Moves, RulesFile, Style, Threads, Variant

Player = Annotated[
    str,
    typer.Option(
        metavar="POLICY", help="random, perfect, perfect:0.1, depth:2 or FILE.py:FUNCTION."
    ),
]


def odds(
    variant: Variant,
    first: Player = "random",
    second: Player = "random",
    games: Annotated[
        int | None, typer.Option(min=1, max=10**15, metavar="N", help="Sample so many games.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed, the same games.")] = 0,
    listed: Annotated[bool, typer.Option("--list", help="Show each sampled game.")] = False,
    board: Board = None,
    moves: Moves = None,
    max_plies: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Cut off longer games; with cycles, at 200."),
    ] = None,
    threads: Threads = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Give the chance of each result and game length, between two kinds of player."""
    library = Library(dir, rules)
    policies = Policy.given(first), Policy.given(second)
    game, folder = library.game_and_table(variant)
    contest = Contest(library, game, folder, policies, board, moves, max_plies, threads)
    if listed:
        experiment = contest.experiment(games, seed)
        tables.write(sys.stdout, style, LISTED_COLUMNS, experiment.listing())
        result = experiment.odds
    else:
        result = contest.odds(games, seed)
        chances.write_rows(sys.stdout, style, result.rows(contest.match.max_plies is not None))
    sys.stdout.flush()
    if style is Format.table or listed:
        theory = contest.theory() if result.games else None
        summary = chances.summary(contest.match, result, theory, seed)
        if style is Format.table:
            print(f"\n{summary}")
        else:
            progress.say(summary)

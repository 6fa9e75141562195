"""The command `odds`."""

import sys
from typing import Annotated

import typer

from .. import progress, words
from ..errors import InputError
from ..play import odds as matches
from ..play.formula import formula_for
from ..play.lines import set_up, unreachable
from ..play.policy import Match, Policy
from ..show import chances, tables
from ..show.tables import Format
from ..store.library import Library
from .options import Board, Dir, Moves, RulesFile, Style, Threads, Variant

_SAMPLED_GAMES = 1_000_000
_LISTED_GAMES = 20
_CYCLIC_PLIES = 200
_QUICK_CLASSES = 5_000_000  # exact odds over so many take a second or two
Player = Annotated[str, typer.Option(metavar="POLICY", help="random, perfect or perfect:0.1.")]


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
    policies = (Policy.named(first), Policy.named(second))
    game, folder = library.game_and_table(variant)
    line = set_up(game, board, moves)
    if folder and board is not None:
        from ..store.reader import Reader  # only now, so that bad input is answered at once

        if Reader(folder).find(line.origin.key) is None:
            raise unreachable(game, board)
    small = (
        folder
        and game.codec.keeps_lead
        and folder.manifest.classes < _QUICK_CLASSES // (100 if game.index else 1)
    )
    # With cycles, every ply of exact odds may visit the whole table.
    exactly = (
        folder and game.codec.keeps_lead and (small or not game.index or max_plies is not None)
    )
    if game.index and max_plies is None:
        max_plies = _CYCLIC_PLIES
    match = Match(*policies, line.end, max_plies)
    solve = library.generate_command(game.variant)
    if not folder and not match.random:
        raise InputError(f"perfect play needs the table of {game.variant}. Run `{solve}`.")
    theory = None
    is_sampled = games or listed
    is_stored = folder and matches.is_stored(match, folder)
    formula = formula_for(line.end, threads) if match.random and not is_stored else None
    if formula and not is_sampled:
        result = matches.by_formula(match, formula)
    elif folder and exactly and not is_sampled:
        result = matches.exact(match, folder, threads)
    else:
        size = games or (_LISTED_GAMES if listed else _SAMPLED_GAMES // (10 if game.index else 1))
        if not is_sampled:
            why, way = ("cycles", "--max-plies") if folder else ("no table", f"`{solve}`")
            sampling = f"this samples {words.counted(size, 'game')}."
            progress.say(
                f"note: the table leaves out the points won so far, so {sampling}"
                if not game.codec.keeps_lead
                else f"note: with {why}, {sampling} Exact odds need {way}."
            )
        experiment = matches.Experiment(match, folder, size, seed, threads)
        result = experiment.odds if listed else experiment.run()
        if listed:
            names = ("game", "plies", "winner", "moves")
            tables.write(sys.stdout, style, names, experiment.listing())
        if folder and (small or is_stored):
            theory = matches.exact(match, folder, threads)
    if not listed:
        chances.write_rows(sys.stdout, style, result.rows(max_plies is not None))
    sys.stdout.flush()
    if style is Format.table:
        print(f"\n{chances.summary(match, result, theory, seed)}")
    elif listed:
        progress.say(chances.summary(match, result, theory, seed))

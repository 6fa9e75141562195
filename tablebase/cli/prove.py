"""The command for a weak solution: `prove`."""

import sys
from typing import Annotated

import typer

from .. import words
from ..errors import InputError, UnfinishedError
from ..game.interface import PLAYERS
from ..game.value import winner_of
from ..pipeline.proving import Prover
from ..pipeline.searching import SearchLimits
from ..play.probe import separate, set_up
from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library
from ..store.manifest import PROOF_SUFFIX
from .options import Board, Dir, Memory, Moves, RulesFile, Style, Threads, Time, Variant


def prove(
    variant: Variant,
    board: Board = None,
    moves: Moves = None,
    no_certificate: Annotated[
        bool, typer.Option("--no-certificate", help="Find the value, and write no dataset.")
    ] = False,
    time: Time = None,
    memory: Memory = None,
    threads: Threads = None,
    force: Annotated[
        bool, typer.Option("--force", help="Search for a finished one again.")
    ] = False,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Solve one position by search, and write the strategy as a dataset that can be checked."""
    library, means = Library(dir, rules), SearchLimits.of(threads, memory, time)
    if (suffix := PROOF_SUFFIX.search(variant)) and suffix[1]:
        raise InputError(f"{words.echo(variant)} names a proof. Give its variant, and --board.")
    game = library.searched(PROOF_SUFFIX.sub("", variant))
    board, played = separate(game, board, moves)
    setup = set_up(game, None, board, played)
    key, turn, lead = setup.key, setup.turn, setup.stated_lead(game, board)
    found = Prover(library, game, key, turn, lead, means).run(not no_certificate, force)
    winner = winner_of(game, found.bounds, turn, lead)
    record = {
        "variant": game.variant,
        "board": game.text(key, turn),
        "to_move": PLAYERS[turn],
        "value": found.bounds.value,
        "winner": winner,
        "depth": None if game.steps(key) else 0,
        "score": found.bounds.score(game),
        "best_move": found.best_move,
        "at_least": found.bounds.low,
        "at_most": found.bounds.high,
        "searched": found.positions,
        "seconds": round(found.seconds, 2),
        "dataset": found.folder and found.folder.manifest.variant,
    }
    if style is Format.table:
        print(prose.proved(game, game.text(key, turn), turn, winner, found))
    else:
        tables.write_records(sys.stdout, style, [record])
    sys.stdout.flush()
    if found.stopped:
        lacking = "certificate" if found.best_move else "proof"
        raise UnfinishedError(
            f"the {lacking} is unfinished: {found.stopped}. A new run resumes it."
        )
    if found.folder and style is Format.table:
        print(f"Check it: {library.command('verify', found.folder.manifest.variant)}")

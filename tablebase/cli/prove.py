"""The command for a weak solution: `prove`."""

import sys
from typing import Annotated

import typer

from .. import words
from ..errors import InputError, UnfinishedError
from ..game import registry
from ..game.clock import category_name
from ..game.outcome import PLAYERS
from ..pipeline.proving import Prover
from ..pipeline.searching import SearchLimits
from ..play.lines import set_up
from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library
from ..store.manifest import PROOF_SUFFIX
from .options import (
    Board,
    Dir,
    Memory,
    Moves,
    NoFiftyMove,
    RulesFile,
    Style,
    Threads,
    Time,
    Variant,
)


def prove(
    variant: Variant,
    board: Board = None,
    moves: Moves = None,
    no_certificate: Annotated[
        bool, typer.Option("--no-certificate", help="Find the value, and write no dataset.")
    ] = False,
    no_fifty_move: NoFiftyMove = False,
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
    library = Library(dir, rules)
    limits = SearchLimits.of(threads, memory, time)
    if (suffix := PROOF_SUFFIX.search(variant)) and suffix[1]:
        raise InputError(f"{words.echo(variant)} names a proof. Give its variant, and --board.")
    game = library.searched(PROOF_SUFFIX.sub("", variant))
    position = set_up(game, board, moves).end
    if registry.any_table(game.variant):  # a proof belongs to one variant, and uses its tables
        position = position._replace(game=registry.resolve(game.table_of(position.key) or ""))
    prover = Prover(library, position, limits)
    root = prover.root
    found = prover.run(not no_certificate, force, not no_fifty_move)
    record = {
        "variant": game.variant,
        "board": root.board_with_clock,
        "to_move": PLAYERS[root.turn],
        "value": found.value.name,
        "winner": found.value.winner(root),
        "depth": 0 if root.is_over else None,
        "score": found.value.score(game),
        "best_move": found.best_move,
        "at_least": found.value.low,
        "at_most": found.value.high,
        "searched": found.positions,
        "seconds": round(found.seconds, 2),
        "dataset": found.folder and found.folder.manifest.variant,
    }
    if game.clock:
        category = None if found.category is None else category_name(found.category)
        record |= {"category": category, "dtz": found.dtz}
    if style is Format.table:
        print(prose.proved(root, found))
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

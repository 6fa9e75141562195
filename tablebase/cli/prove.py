"""The command for a weak solution: `prove`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from ..jobs import proofs
from ..pipeline.searching import SearchLimits
from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library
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
    attempt = proofs.attempt(
        library,
        variant,
        board,
        moves,
        SearchLimits.of(threads, memory, time),
        certificate=not no_certificate,
        fifty_move=not no_fifty_move,
        force=force,
    )
    if style is Format.table:
        print(prose.proved(attempt.root, attempt.found))
    else:
        tables.write_records(sys.stdout, style, [asdict(attempt.proof)])
    sys.stdout.flush()
    attempt.require_finished()
    if (folder := attempt.found.folder) and style is Format.table:
        print(f"Check it: {library.command('verify', folder.manifest.variant)}")

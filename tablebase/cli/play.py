"""The command for a game in the terminal: `play`."""

import sys
from contextlib import suppress
from enum import StrEnum
from typing import Annotated

import typer

from .. import words
from ..errors import InputError
from ..game.outcome import PLAYERS
from ..play.lines import folder_for
from ..play.play_session import PlaySession
from ..play.policy import Policy
from ..play.prober import Prober
from ..show import commentary, prose
from ..store.library import Library
from .options import Board, Dataset, Dir, Moves, NoFiftyMove, RulesFile

_HELP = "Type a move, or one of: hint, moves, undo, help, quit."


class Side(StrEnum):
    first = "first"
    second = "second"


def play(
    dataset: Dataset,
    against: Annotated[
        str,
        typer.Option(
            metavar="POLICY", help="perfect, perfect:0.2, random, depth:2 or FILE.py:FUNCTION."
        ),
    ] = "perfect",
    side: Annotated[
        Side | None,
        typer.Option(
            "--as", case_sensitive=False, help="Default: the side to move, or a proof's loser."
        ),
    ] = None,
    board: Board = None,
    moves: Moves = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="The same seed, the same replies.")
    ] = None,
    no_fifty_move: NoFiftyMove = False,
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Play a game against a dataset, with hints and undo, and see where it was decided."""
    policy = Policy.given(against)
    folder = folder_for(Library(dir, rules), dataset, board)
    session = PlaySession(Prober(folder, not no_fifty_move), board, moves, policy, seed)
    you = session.analysis.position.turn
    proved = folder.manifest.weak and folder.manifest.start
    if side:
        you = PLAYERS.index(side)
    elif proved and proved.score is None and proved.winner in PLAYERS:
        you = 1 - PLAYERS.index(proved.winner)  # the proof has no moves for the loser
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (it gives `input` the arrow keys)
    print(prose.wrap(f"{commentary.introduction(session, you, policy)} {_HELP}"))
    while not session.over:
        if session.analysis.position.turn != you:
            print(commentary.reply(session))
        elif not _take_turn(session, you):
            break
    if session.over:
        print(f"\n{commentary.board(session)}\n")
    print(commentary.review(session, you))


def _take_turn(session: PlaySession, you: int) -> bool:
    """False if the player leaves."""
    print(f"\n{commentary.board(session)}\n")
    game = session.analysis.game
    while True:
        try:
            typed = input("Your move: ").strip()
        except (EOFError, UnicodeDecodeError):
            print()
            return False
        if not sys.stdin.isatty():
            print(words.echo(typed))
        legal = session.analysis.position.moves()
        match "" if typed in legal else typed.lower():
            case "quit" | "q" | "exit":
                return False
            case "hint" | "h":
                print(commentary.hint(session))
            case "moves" | "m":
                print(prose.wrap(" ".join(legal)))
            case "undo" | "u":
                if session.undo(you):
                    return True
                print("You have no move to take back.")
            case "help" | "?":
                print(prose.wrap(f"{game.rules} {game.notation.description} {_HELP}"))
            case _ if typed:
                try:
                    session.play(typed)
                    return True
                except InputError as error:
                    print(f"{error} `moves` lists them.")

"""The command for a game in the terminal: `play`."""

import sys
from contextlib import suppress
from enum import StrEnum
from typing import Annotated

import typer

from .. import words
from ..analyse import probe as lookup
from ..analyse.adviser import Adviser
from ..analyse.duel import Duel
from ..analyse.policy import Policy
from ..errors import InputError
from ..rules.game import PLAYERS
from ..show import commentary, prose
from ..store.library import Library
from .options import Board, Dataset, Dir, Moves, RulesFile

_HELP = "Type a move, or one of: hint, moves, undo, help, quit."


class Side(StrEnum):
    first = "first"
    second = "second"


def play(
    dataset: Dataset,
    against: Annotated[
        str, typer.Option(metavar="POLICY", help="perfect, perfect:0.2 or random.")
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
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Play a game against a dataset, with hints and undo, and see where it was decided."""
    policy = Policy.named(against)
    folder = lookup.folder_for(Library(dir, rules), dataset, board)
    duel = Duel(Adviser(folder), board, moves, policy, seed)
    you, proved = duel.look.setup.turn, folder.manifest.weak and folder.manifest.start
    if side:
        you = PLAYERS.index(side)
    elif proved and proved.score is None and proved.winner in PLAYERS:
        you = 1 - PLAYERS.index(proved.winner)  # the proof has no moves for the loser
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (it gives `input` the arrow keys)
    print(prose.wrap(f"{commentary.introduction(duel, you, policy)} {_HELP}"))
    while not duel.over:
        if duel.look.setup.turn != you:
            print(commentary.reply(duel))
        elif not _take_turn(duel, you):
            break
    if duel.over:
        print(f"\n{commentary.board(duel)}\n")
    print(commentary.review(duel, you))


def _take_turn(duel: Duel, you: int) -> bool:
    """False if the player leaves."""
    print(f"\n{commentary.board(duel)}\n")
    game = duel.look.game
    while True:
        try:
            typed = input("Your move: ").strip()
        except (EOFError, UnicodeDecodeError):
            print()
            return False
        if not sys.stdin.isatty():
            print(words.echo(typed))
        legal = game.steps(duel.look.setup.key, you)
        match "" if typed in legal else typed.lower():
            case "quit" | "q" | "exit":
                return False
            case "hint" | "h":
                print(commentary.hint(duel))
            case "moves" | "m":
                print(prose.wrap(" ".join(legal)))
            case "undo" | "u":
                if duel.undo(you):
                    return True
                print("You have no move to take back.")
            case "help" | "?":
                print(prose.wrap(f"{game.rules} {game.notation} {_HELP}"))
            case _ if typed:
                try:
                    duel.play(typed)
                    return True
                except InputError as error:
                    print(f"{error} `moves` lists them.")

"""One position's value, its moves ranked, and its best line."""

from collections.abc import Iterable
from dataclasses import dataclass

from .. import words
from ..errors import InputError
from ..rules.game import ONGOING, PLAYERS, Game, PositionError
from ..rules.results import Result
from ..store.folder import Folder

_LONGEST_INPUT = 1 << 20


@dataclass(frozen=True)
class Move:
    """What the player who makes this move gets by it. `depth` is in plies, the move counted."""

    move: str
    value: str
    depth: int | None
    score: int | None
    board: str


@dataclass(frozen=True)
class Probe:
    """A position under perfect play. `value` is for the side to move, and `depth` is in plies.

    `to_move` and `winner` are None for a board that does not say who is first. `moves` has every
    legal move, the best first, and `line` is best play to the end.
    """

    variant: str
    board: str
    to_move: str | None
    value: str
    winner: str | None
    depth: int | None
    score: int | None
    terminal: bool
    line: list[str]
    moves: list[Move]


def read_board(game: Game, board: str) -> int:
    """Raises InputError, which says whether the board is malformed, illegal or unreachable."""
    try:
        if len(board) > _LONGEST_INPUT:
            raise PositionError("malformed", "it is far too long")
        return game.parse_board(board)
    except PositionError as problem:
        advice = f" The start is {words.echo(game.text(game.start))}." * (
            problem.kind == "malformed"
        )
        raise InputError(
            f"{words.echo(board) or 'an empty board'} is {problem.kind} in {game.variant}: "
            f"{problem}.{advice}"
        ) from None


def play(game: Game, key: int, moves: list[str]) -> int:
    """The position after some moves. Raises InputError, which names the first bad one."""
    for number, move in enumerate(moves, 1):
        legal = game.moves(key)
        if move not in legal:
            ended = f"it comes after the end of the game, at {words.echo(game.text(key))}"
            reason = game.explain_illegal(key, move) if legal else ended
            raise InputError(f"move {number} ({words.echo(move)}) is illegal: {reason}.")
        key = legal[move]
    return key


def set_up(
    game: Game, folder: Folder | None, board: str | None, moves: str | Iterable[str | int] | None
) -> tuple[int, int]:
    """The position after `moves` from `board`, and how many moves they are."""
    origin = game.start if board is None else read_board(game, board)
    played = game.split_moves(moves if isinstance(moves, str) else " ".join(map(str, moves or ())))
    key = play(game, origin, played)
    if folder and board is not None:
        from ..store.reader import Reader  # only now, so that bad input is answered at once

        if Reader(folder).find(origin) is None:
            raise unreachable(game, board)
    return key, len(played)


def unreachable(game: Game, board: str) -> InputError:
    return InputError(
        f"{words.echo(board)} is unreachable in {game.variant}: no legal moves lead to it."
    )


def probe(folder: Folder, board: str | None, moves: str | Iterable[str | int] | None) -> Probe:
    game = folder.game()
    key, played = set_up(game, folder, board, moves)

    from ..store.reader import Reader

    reader = Reader(folder)
    result = reader.require(key)
    to_move = game.to_move(key) if board is not None or not game.from_movers_side else played & 1
    rated = [(reader.require(child).before(), m, child) for m, child in game.moves(key).items()]
    rated.sort(key=lambda entry: entry[0].preference())

    def best_line(key: int, result: Result) -> list[str]:
        line = []
        while options := game.moves(key):
            for move, child in options.items():
                if (after := reader.require(child)).before() == result:
                    line.append(move)
                    key, result = child, after
                    break
            else:
                raise reader.contradiction(key, "contradicts the rules at")
        return line

    return Probe(
        variant=folder.manifest.variant,
        board=game.text(key),
        to_move=None if to_move is None else PLAYERS[to_move],
        value=result.value,
        winner=result.winner(to_move),
        depth=result.depth,
        score=None,
        terminal=game.outcome(key) != ONGOING,
        line=best_line(key, result),
        moves=[Move(move, *gets, None, game.text(child)) for gets, move, child in rated],
    )

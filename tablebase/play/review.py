"""Reviewing a game: where the tables take it up, and which of its moves were mistakes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from .. import limits, words
from ..errors import InputError
from ..game import registry
from ..game.interface import Game
from ..game.notation import PositionError
from ..game.position import Position
from ..game.value import Value
from ..game.whole import WholePosition
from . import lines
from .lines import Line

IsHeld = Callable[[str | None], bool]
"""Whether a table is at hand, by its name."""
Passing = Callable[[WholePosition, str], None]


class Followed(NamedTuple):
    line: Line
    """From the first position that a table holds."""
    skipped: int = 0
    """The plies before that."""


class NeverTabled(InputError):
    """The game is legal, and no table at hand holds any of its positions."""


def follow(
    game: Game,
    board: str | None,
    moves: Sequence[str],
    is_held: IsHeld,
    passing: Passing | None = None,
) -> Followed:
    """`passing` is told of each ply that comes before the tables."""
    is_bare = board is not None and not moves
    is_direct = not game.endgame or is_bare or (board and _held(game, board, is_held))
    whole = None if is_direct else _whole(game, board)
    if whole is None:
        return Followed(lines.play(lines.origin(game, board), moves))
    ply = 0
    while not (whole.may_be_tabled and (found := _held(game, whole.text, is_held))):
        if ply == len(moves):
            raise _never_tabled(game, whole.text)
        if (step := whole.after(moves[ply])) is None:
            reason = f"it fits no one move at {words.echo(whole.text)}"
            raise lines.illegal(ply + 1, moves[ply], reason)
        if passing:
            passing(whole, step[0])
        whole = step[1]
        ply += 1
    origin = found._replace(turn=whole.turn, sided=whole.sided)
    return Followed(lines.play(origin, moves[ply:], ply), ply)


def _whole(game: Game, board: str | None) -> WholePosition | None:
    """None where the table's own notation can say better what is wrong."""
    if not game.endgame or (board is None and not game.endgame.has_start):
        return None
    if board is not None and len(board) > limits.BOARD_CHARACTERS:
        return None
    try:
        return game.endgame.whole_position(board)
    except PositionError as problem:
        if problem.kind != "illegal":
            return None
        raise InputError(f"{words.echo(board or '')} is illegal: {problem}.") from None


def _held(game: Game, board: str, is_held: IsHeld) -> Position | None:
    with suppress(PositionError):
        position = Position.parse(game, board[: limits.BOARD_CHARACTERS])
        return position if is_held(game.table_of(position.key)) else None
    return None


def _never_tabled(game: Game, last: str) -> NeverTabled:
    try:
        table = game.table_of(Position.parse(game, last).key)
        reason = f"it needs `{words.command('generate', table or game.variant)}`"
    except PositionError as problem:
        reason = str(problem)
    family = registry.family_of(game)
    if family.any_table and family.name == game.variant:
        return NeverTabled(f"the game never reaches a table that is here: at its end {reason}.")
    advice = f" The name {family.name} stands for all its tables." if family.any_table else ""
    return NeverTabled(f"the game never reaches {game.variant}: at its end {reason}.{advice}")


def with_komi(position: Position, value: Value, komi: float) -> Value:
    """Whether a margin wins, draws or loses for the mover."""
    points = komi if position.turn else -komi
    low, high = ((end + points > 0) - (end + points < 0) for end in value.bounds)
    return Value(low, high)


def results(positions: Sequence[Position], values: Sequence[Value], komi: float) -> list[Value]:
    """Whether each mover wins, draws or loses the game, with captures and komi counted."""
    return [
        with_komi(position, value.plus(position.lead), komi)
        for position, value in zip(positions, values, strict=True)
    ]


def mistakes(positions: Sequence[Position], values: Sequence[Value], komi: float) -> list[bool]:
    """For each ply, whether it surely made its player's result worse."""
    each = results(positions, values, komi)
    found = []
    for ply in range(1, len(each)):
        again = positions[ply].turn == positions[ply - 1].turn
        after = each[ply] if again else each[ply].for_opponent()
        found.append(after.high < each[ply - 1].low)
    return found

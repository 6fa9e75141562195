"""The way from a user's board and moves to a position."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import count, takewhile
from numbers import Integral
from typing import NamedTuple

from .. import limits, words
from ..errors import InputError
from ..game import registry
from ..game.interface import CustomGame, Game
from ..game.notation import PositionError
from ..game.position import Position
from ..store.dataset import StoredDataset
from ..store.library import Library

Moves = str | Iterable[str | int] | None


class Line(NamedTuple):
    """Some moves, with the position before the first and after each."""

    positions: list[Position]
    moves: list[str]

    @property
    def origin(self) -> Position:
        return self.positions[0]

    @property
    def end(self) -> Position:
        return self.positions[-1]


def written(origin: Position, moves: Sequence[str]) -> str:
    """With move numbers, in a game whose boards count the moves."""
    if not origin.game.clock:
        return " ".join(moves)
    parts = [f"{origin.move_number}..."] if origin.turn and moves else []
    for ply, move in enumerate(moves, origin.turn):
        parts += [move] if ply % 2 else [f"{origin.move_number + ply // 2}.", move]
    return " ".join(parts)


def read_board(game: Game, board: str) -> Position:
    """Raises InputError, which says what kind of fault the board has."""
    try:
        if len(board) > limits.BOARD_CHARACTERS:
            raise PositionError("malformed", f"it has over {limits.BOARD_CHARACTERS:,} characters")
        return Position.parse(game, board)
    except PositionError as problem:
        advice = _advice(game, board) if problem.shapeless else ""
        raise InputError(
            f"{words.echo(board) or 'an empty board'} is {problem.kind} in {game.variant}: "
            f"{problem}.{advice}"
        ) from None


def _advice(game: Game, board: str) -> str:
    """For a text that may be no board at all."""
    if game.endgame:
        return f" One board is `{_example(game)}`."
    typed = game.notation.split_moves(board[: limits.NAME_CHARACTERS].lower())
    if typed and all(map(game.notation.is_move, typed)):
        return f" The start is `{_example(game)}`. A list of moves goes after --moves."
    return f" The start is `{_example(game)}`."


def _example(game: Game) -> str:
    return words.echo(game.notation.board(game.start))


def origin(game: Game, board: str | None) -> Position:
    """A board, or the start."""
    if board is None and game.endgame:
        raise InputError(f"{game.variant} has no start. Give a board, such as {_example(game)}.")
    return Position.start(game) if board is None else read_board(game, board)


@lru_cache(1 << 16)
def _step(position: Position, typed: str) -> tuple[str, Position] | None:
    """Remembered, since the lists in a file share their openings."""
    return position.after(typed)


def play(position: Position, moves: Sequence[str], before: int = 0) -> Line:
    """Raises InputError, which names the first bad move, counting so many `before` these."""
    line = Line([position], [])
    unwritten = position.game.notation.unwritten
    for number, typed in enumerate(moves, before + 1):
        found = _step(position, typed)
        if found is None and unwritten and list(position.moves()) == [unwritten]:
            position = position.moves()[unwritten]
            line.moves.append(unwritten)
            line.positions.append(position)
            found = _step(position, typed)
        if found is None:
            raise illegal(number, typed, _why_illegal(position, typed))
        move, position = found
        line.moves.append(move)
        line.positions.append(position)
    return line


def _why_illegal(position: Position, typed: str) -> str:
    if position.is_over:
        return "it comes after the end of the game"
    reason = position.game.notation.explain_illegal(position.key, typed)
    reason = reason or f"the legal moves are {words.echo(' '.join(position.moves()))}"
    if typed == "0" and numbered_moves(position.game):
        return f"{reason}; `probe` and `label` take --zero-based"
    return reason


def illegal(number: int, typed: str, reason: str) -> InputError:
    return InputError(f"move {number} ({words.echo(typed)}) is illegal: {reason}.")


def first_number(zero_based: bool | None) -> int | None:
    """The `base` of `split`."""
    return None if zero_based is None else 0 if zero_based else 1


def split(game: Game, moves: Moves, base: int | None = None) -> list[str]:
    """`base` is the first number, where moves are given as numbers that count from it."""
    items = [moves] if isinstance(moves, str) else list(moves or ())
    text = " ".join(map(str, items))
    if (
        len(text) > limits.ROW_CHARACTERS
        or len(found := game.notation.split_moves(text)) > limits.MOVES
    ):
        raise InputError(
            f"a list has at most {limits.MOVES:,} moves and {limits.ROW_CHARACTERS:,} characters. "
            "Begin from a later board."
        )
    for number, item in enumerate(items, 1):
        if isinstance(item, Integral) and len(game.notation.split_moves(str(item))) > 1:
            raise illegal(number, str(item), "no move has that number")
    return found if base is None else _renumbered(game, found, base)


@cache
def numbered_moves(game: Game) -> Sequence[str]:
    """The moves that numbers may stand for: columns, pits, or cells by rows from the top left."""
    if isinstance(game, CustomGame) or game.notation.is_move("0"):
        return ()
    numbers = list(takewhile(game.notation.is_move, map(str, count(1))))
    cells = game.notation.cell_names()
    return numbers or (cells if all(map(game.notation.is_move, cells)) else ())


def _renumbered(game: Game, moves: list[str], base: int) -> list[str]:
    if not (names := numbered_moves(game)):
        raise InputError(
            f"the moves of {game.variant} are not numbered. Leave out --zero-based and --one-based."
        )
    by_number = {str(number): name for number, name in enumerate(names, base)}
    for number, typed in enumerate(moves, 1):
        if typed.isdecimal() and typed not in by_number:
            raise illegal(number, typed, f"numbers run from {base} to {base + len(names) - 1}")
    return [by_number.get(typed, typed) for typed in moves]


def separate(
    game: Game, board: str | None, moves: Moves, base: int | None = None
) -> tuple[str | None, list[str]]:
    """The board alone, and every move: first those that its own text goes on with."""
    own = ""
    if board is not None and len(board) <= limits.BOARD_CHARACTERS:
        board, own = game.notation.split_line(board)
    return board, split(game, own) + split(game, moves, base)


def set_up(game: Game, board: str | None, moves: Moves) -> Line:
    """As a command's --board and --moves give it."""
    board, played = separate(game, board, moves)
    return play(origin(game, board), played)


def table_for(game: Game, board: str | None) -> str:
    """For a game from `registry.any_table`."""
    position = origin(game, board and game.notation.split_line(board)[0])
    return game.table_of(position.key) or game.variant


def folder_for(library: Library, dataset: str, board: str | None) -> StoredDataset:
    """The bare name of some families means whichever table has the board."""
    family = registry.any_table(dataset)
    return library.table_or_book(table_for(family, board) if family else dataset)


def unreachable(game: Game, board: str) -> InputError:
    return InputError(
        f"{words.echo(board)} is unreachable in {game.variant}: no legal moves lead to it."
    )

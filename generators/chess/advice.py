"""What the tables say of any board and its moves, where some tables may be missing."""

from typing import NamedTuple

from tablebase import words
from tablebase.errors import InputError
from tablebase.game.clock import SURE
from tablebase.game.notation import PositionError
from tablebase.game.protocols import LookUp
from tablebase.game.timed_moves import Timed, Timer
from tablebase.game.value import Entry, Value

from .board import Board, Move


class Option(NamedTuple):
    move: Move
    child: Board
    entry: Entry | None
    """Of the child, if a table has it."""
    timed: Timed | None


class Advice(NamedTuple):
    entry: Entry | None
    category: int | None
    options: list[Option]
    """The best first. An unknown move comes after the sure wins, since it may beat any other."""
    lack: str
    """Why the board has no entry, or else why one of its children has none."""


def read_board(text: str) -> Board:
    try:
        return Board.read(text)
    except PositionError as problem:
        raise InputError(
            f"{words.echo(text) or 'an empty FEN'} is {problem.kind}: {problem}."
        ) from None


def _place(option: Option) -> tuple[int, int]:
    if option.timed is None:
        return 1, 0
    return 0 if option.timed.category == SURE else 2, -option.timed.rank


def advise(board: Board, look_up: LookUp, timer: Timer) -> Advice:
    lacks = []

    def entry_of(own: Board) -> Entry | None:
        if own.has_no_move and own.in_check:
            return Entry(Value.exact(-1, 0), 0)
        if own.has_no_move or own.lacks_material:
            return Entry(Value.exact(0))
        try:
            return look_up(own.text)
        except InputError as lack:
            lacks.append(str(lack))
            return None

    entry = entry_of(board)
    options = []
    for move, child in board.children.items():
        after = entry_of(child)
        timed = after and timer.move(after, child.fen.clock == 0, board.fen.clock)
        options.append(Option(move, child, after, timed))
    options.sort(key=_place)

    known = [option.timed for option in options if option.timed]
    is_settled = bool(known) and (len(known) == len(options) or known[0].category == SURE)
    if is_settled:
        category: int | None = known[0].category
    else:
        category = timer.position(entry, board.fen.clock).category if entry else None
    return Advice(entry, category, options, lacks[0] if lacks else "")

"""A chess engine that plays from tables, and speaks the Universal Chess Interface."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from tablebase import words
from tablebase.errors import InputError, TablebaseError
from tablebase.game.clock import MAYBE, SURE
from tablebase.game.protocols import LookUp
from tablebase.game.timed_moves import Timed, Timer

from .advice import advise, read_board
from .board import Board
from .pieces import FIFTY_MOVES

_NO_MOVE = "0000"
_TABLE_WIN = 20_000
"""In centipawns, as other engines give a win that is not a known mate."""
_GREETING = (
    "id name tablebase",
    "id author the tablebase project",
    "option name FiftyMoveRule type check default true",
    "option name MultiPV type spin default 1 min 1 max 256",
    "uciok",
)


def _score(timed: Timed, timer: Timer, next_clock: int) -> str:
    sign = 1 if timed.category > 0 else -1
    if abs(timed.category) == MAYBE:
        return f"cp 0 {'lowerbound' if sign > 0 else 'upperbound'}"
    if abs(timed.category) != SURE:
        return "cp 0"
    depth = timed.depth or 0
    if timer.mates_in_time(depth - 1, next_clock):
        return f"mate {sign * ((depth + 1) // 2)}"
    return f"cp {sign * (_TABLE_WIN - (timed.dtz or 0))}"


def _set_up(text: str) -> Board:
    """From what follows the word `position`."""
    start, *moves = re.split(r"\bmoves\b", text, maxsplit=1)
    board = read_board(start)
    for typed in "".join(moves).split():
        by_name = {move.uci: child for move, child in board.children.items()}
        if typed.lower() not in by_name:
            raise InputError(f"{words.echo(typed)} is not a legal move at {board.text}.")
        board = by_name[typed.lower()]
    return board


class _Engine:
    def __init__(self, open_tables: Callable[[], LookUp]) -> None:
        self._open_tables = open_tables
        self._position = "startpos"
        self._timer = Timer(FIFTY_MOVES)
        self._lines = 1
        self._held: list[str] = []
        """The answer to a search that must wait to be stopped."""

    def answer(self, command: str, rest: str) -> Iterator[str]:
        if command == "uci":
            yield from _GREETING
        elif command == "isready":
            yield "readyok"
        elif command == "setoption":
            self._set_option(rest.lower())
        elif command == "position":
            self._position = rest
        elif command == "go":
            *said, move = self._search(rest.split())
            yield from said
            self._held = [f"bestmove {move}"]
        waits = command == "go" and bool({"infinite", "ponder"} & set(rest.split()))
        if command in ("go", "stop", "ponderhit") and not waits:
            yield from self._held
            self._held = []

    def _set_option(self, text: str) -> None:
        if found := re.fullmatch(r"name fiftymoverule value (true|false)", text):
            self._timer = Timer(FIFTY_MOVES, found[1] == "true")
        elif found := re.fullmatch(r"name multipv value ([1-9][0-9]{0,2})", text):
            self._lines = int(found[1])

    def _search(self, limits: list[str]) -> list[str]:
        """Lines of information, and then the move."""
        try:
            board = _set_up(self._position)
            advice = advise(board, self._open_tables(), self._timer)
        except (TablebaseError, OSError) as error:
            return [f"info string {error}", _NO_MOVE]
        if board.has_no_move:
            return [f"info depth 0 score {'mate 0' if board.in_check else 'cp 0'}", _NO_MOVE]
        options = advice.options
        if "searchmoves" in limits:
            options = [option for option in options if option.move.uci in limits] or options
        # A move that comes after an unknown one may be a blunder.
        known = list(takewhile(lambda option: option.timed, options))
        if not known:
            return [f"info string No table: {advice.lack}", _NO_MOVE]
        said = [
            f"info depth 1 multipv {number} score {_score(timed, self._timer, child.fen.clock)} "
            f"tbhits {len(options)} pv {move.uci}"
            for number, (move, child, _, timed) in enumerate(known[: self._lines], 1)
            if timed
        ]
        return [*said, known[0].move.uci]


def engine(lines: Iterable[str], open_tables: Callable[[], LookUp]) -> Iterator[str]:
    """As the protocol asks, it ignores what it does not know."""
    state = _Engine(open_tables)
    for line in lines:
        command, _, rest = " ".join(line.split()).partition(" ")
        if command == "quit":
            return
        yield from state.answer(command, rest)

"""The answers of Lichess's tablebase server, from our tables.

Its distances are signed plies for the side to move. A move's are for the side that moves after it.
"""

from collections.abc import Mapping
from typing import Any

from tablebase.errors import InputError
from tablebase.game.clock import UNKNOWN, category_name
from tablebase.game.protocols import LookUp
from tablebase.game.timed_moves import Timer
from tablebase.game.value import Entry

from .advice import Option, advise, read_board
from .board import Board
from .pieces import FIFTY_MOVES

_TIMER = Timer(FIFTY_MOVES)


def _board_in(given: Mapping[str, str]) -> Board:
    if "fen" not in given:
        raise InputError("give the position as ?fen=FEN, with underscores for its spaces.")
    return read_board(given["fen"].replace("_", " "))


def _dtz(entry: Entry | None) -> dict[str, int | None]:
    """As in Syzygy's tables, a side that is mated has -1."""
    if entry is None or (entry.value.low and entry.dtz == UNKNOWN):
        return {"dtz": None, "precise_dtz": None}
    return dict.fromkeys(("dtz", "precise_dtz"), entry.value.low * max(entry.dtz, 1))


def _described(board: Board, entry: Entry | None, category: int | None) -> dict[str, Any]:
    return {
        "checkmate": board.has_no_move and board.in_check,
        "stalemate": board.has_no_move and not board.in_check,
        "variant_win": False,
        "variant_loss": False,
        "insufficient_material": board.lacks_material,
        **_dtz(entry),
        "dtm": entry and entry.value.low * (entry.value.depth or 0),
        "dtw": None,
        "dtc": None,
        "category": "unknown" if category is None else category_name(category),
    }


def position(given: Mapping[str, str], look_up: LookUp) -> tuple[int, Any]:
    board = _board_in(given)
    advice = advise(board, look_up, _TIMER)
    moves = [
        {
            "uci": move.uci,
            "san": board.san(move),
            "zeroing": child.fen.clock == 0,
            "conversion": board.converts(move),
            **_described(child, entry, entry and _TIMER.position(entry, child.fen.clock).category),
        }
        for move, child, entry, _ in advice.options
    ]
    return 200, {**_described(board, advice.entry, advice.category), "moves": moves}


def _by_dtz(option: Option) -> tuple[int, int, int]:
    """More is better. Here the winner heads for a zeroing move even where mate is near."""
    assert option.timed
    category, depth, dtz, *_ = option.timed
    haste = -1 if category > 0 else 1
    return category, haste * (dtz or 0), haste * (depth or 0)


def mainline(given: Mapping[str, str], look_up: LookUp) -> tuple[int, Any]:
    board = _board_in(given)
    advice = advise(board, look_up, _TIMER)
    first = _dtz(advice.entry)
    steps = []
    while True:
        entries = [advice.entry, *(option.entry for option in advice.options)]
        if first["dtz"] != 0 and any(_dtz(entry)["dtz"] is None for entry in entries):
            return 404, {"error": advice.lack or "a table has no dtz. `generate` upgrades it."}
        if not first["dtz"] or board.has_no_move or board.fen.clock >= FIFTY_MOVES.plies:
            break
        move, child, entry, _ = max(advice.options, key=_by_dtz)
        steps.append({"uci": move.uci, "san": board.san(move), **_dtz(entry)})
        board, advice = child, advise(child, look_up, _TIMER)
    winner = "bw"[board.fen.mover] if board.has_no_move and board.in_check else None
    return 200, {"mainline": steps, "winner": winner, **first}


ROUTES = {"/standard": position, "/standard/mainline": mainline}

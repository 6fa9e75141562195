"""FEN, EPD, SAN and UCI, for a square board of any size."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from tablebase.game import scenes
from tablebase.game.grid import Grid
from tablebase.game.kernel import Buffer, ConstArray, buffer, kernel
from tablebase.game.logic import LOST, KeyLogic
from tablebase.game.notation import MoveWriter, Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Scene

from ..common.movetext import main_line, without_line_comments
from .pieces import (
    BLACK_KING,
    BLACK_PAWN,
    LETTERS,
    PROMOTIONS,
    WHITE_KING,
    WHITE_KNIGHT,
    WHITE_PAWN,
)
from .ranks import build_write_ranks, read_ranks

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_CAPITALS = ConstArray(LETTERS.upper().encode())
_SIDES, _CLOCKS = ConstArray(b" w -  b - "), ConstArray(b" 0 1")
_A, _ONE, _DASH, _TAKES, _EQUALS, _CHECK, _MATE = b"a1-x=+#"
_MAX_MOVES = 128
_FIELDS = re.compile(
    r"(?:\[FEN\s*\"|position fen\s+|fen:?\s+)?(?P<rows>[^\s]+)\s+(?P<side>[wb])(?![^\s\"])"
    r"(?:\s+(?P<castling>-|[A-HKQa-hkq]{1,4})(?![^\s\";]))?"
    r"(?:\s+(?P<passed>-|[a-h][1-8])(?![^\s\";]))?(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
_SQUARE = r"[a-h][1-8]"
# The comments c1 to c8 come with quotes, which tells them from moves.
_STANDARD_OPERATION = r"(?:ac[dnst]|[abps]m|ce|dm|eco|id|nic|pv|v[0-9]|c[09]|c[1-8](?=\s+\"))\s.*"
# Any other EPD operation must name no square, or it may be moves to play.
_OTHER_OPERATION = rf"(?!moves\b|[^;\"]*{_SQUARE})[a-z]\w*\s.*"
_OPERATION = rf"(?:{_STANDARD_OPERATION}|{_OTHER_OPERATION})"
_REST = re.compile(
    rf"(?:\s+([0-9]{{1,9}})(?:\s+([0-9]{{1,9}}))?)?(?:\"?\]?|\s*;.*|\s+{_OPERATION})", re.DOTALL
)
# One move alone may be a puzzle's answer, so it needs its number or the word `moves`.
_WITH_LINE = re.compile(
    r"(\S+\s+[wb]\s+\S+\s+\S+(?:\s+[0-9]+\s+[0-9]+)?)\s+"
    rf"([0-9]+\..*|[KQRBN]?[-x1-8a-h]{{0,3}}{_SQUARE}\S*\s+[^\s\";][^\";]*)",
    re.DOTALL,
)
CASTLING = re.compile(r"[O0]-[O0](-[O0])?", re.IGNORECASE)
_OUR_RULES = ("", "chess", "standard", "normal", "from position")
_MOVE = re.compile(
    r"([KQRBNP]?)([a-h]?)([1-8]?)[-x:]?([a-h][1-8])[=(/]?([QRBN]?)\)?", re.IGNORECASE
)


class Fen(NamedTuple):
    pieces: dict[int, int]
    """The code on each square."""
    mover: int
    passed: int | None
    clock: int = 0
    move_number: int = 1
    castling: str = ""

    def parsed(self, key: int) -> Parsed:
        if self.castling:
            raise PositionError("not", "it has castling rights, which no table holds")
        return Parsed(key, self.mover, None, self.clock, self.move_number)

    def passing_pawn(self, passed: int) -> int:
        """The square of the pawn that has just passed another, on 8x8. Raises PositionError."""
        pawn, step = (WHITE_PAWN, 8) if self.mover else (BLACK_PAWN, -8)
        stepped = passed >> 3 == 5 - 3 * self.mover and self.pieces.get(passed + step) == pawn
        if not stepped or {passed, passed - step} & set(self.pieces):
            raise PositionError("illegal", "no pawn has just passed its en passant square")
        return passed + step


def _counter(field: str | None, operation: str, rest: str, default: int) -> int:
    """From a FEN's own field, or from an operation of EPD."""
    found = re.search(rf"\b{operation}\s+([0-9]{{1,9}})", re.sub('"[^"]*"', "", rest))
    return int(field or (found[1] if found else default))


def read_fen(text: str, size: int) -> Fen:
    if size == 8 and text.split() in (["startpos"], ["position", "startpos"]):
        text = START
    fields = _FIELDS.fullmatch(text.strip().replace("\u2013", "-"))
    rest = fields and _REST.fullmatch(fields["rest"])
    if not fields or not rest:
        shape = "a FEN is the rows, then w or b for the side to move"
        raise PositionError(
            "malformed", shape + ("; put the word moves before any moves" if fields else "")
        )
    squares = read_ranks(fields["rows"], size, size)
    if squares is None or set(squares) - set(LETTERS):
        raise PositionError("malformed", f"a FEN has {size} rows of {size} squares, with KQRBNP")
    pieces = {at: LETTERS.index(letter) for at, letter in enumerate(squares)}
    if [list(pieces.values()).count(king) for king in (WHITE_KING, BLACK_KING)] != [1, 1]:
        raise PositionError("illegal", "each side has one king")
    passed = None if fields["passed"] in (None, "-") else fields["passed"].lower()
    return Fen(
        {square: code for square, code in pieces.items() if code},
        "wb".index(fields["side"].lower()),
        None if passed is None else ord(passed[0]) - _A + size * (int(passed[1]) - 1),
        _counter(rest[1], "hmvc", fields["rest"], 0),
        max(_counter(rest[2], "fmvn", fields["rest"], 1), 1),
        (fields["castling"] or "").strip("-"),
    )


def refuse_check(fen: Fen, size: int) -> PositionError:
    """For a position in which the side that has moved is in check."""
    one, other = (divmod(s, size) for s, code in fen.pieces.items() if LETTERS[code] in "Kk")
    if max(abs(one[0] - other[0]), abs(one[1] - other[1])) == 1:
        return PositionError("illegal", "the kings touch")
    return PositionError("illegal", "the side not to move is in check")


class ChessKernels(NamedTuple):
    """What the notation needs to know of a board's keys."""

    size: int
    logic: KeyLogic
    lay_out: Callable[[int, Buffer], int]
    """Puts each piece's code on its square, and returns the square passed by a pawn, or -1."""
    mover: Callable[[int], int]
    in_check: Callable[[int], bool]


class ChessNotation(Notation):
    max_name = 10
    players = ("White", "Black")

    def __init__(self, kernels: ChessKernels) -> None:
        self._kernels, self.size = kernels, kernels.size

    def build_write(self) -> Writer:
        size, _, lay_out, mover, _ = self._kernels
        area = size * size
        write_ranks = build_write_ranks(size, size, LETTERS)

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            cells = buffer(area)
            for square in range(area):
                cells[square] = 0
            passed = lay_out(key, cells)
            at = write_ranks(cells, out, at)
            for i in range(5):
                out[at + i] = _SIDES[5 * mover(key) + i]
            out[at + 5] = _DASH if passed < 0 else _A + passed % size
            out[at + 6] = _ONE + max(passed, 0) // size
            at += 6 + (passed >= 0)
            for i in range(4):
                out[at + i] = _CLOCKS[i]
            return at + 4

        return write

    def build_write_move(self) -> MoveWriter:
        size, (result, successors, _), lay_out, _, in_check = self._kernels
        area = size * size

        @kernel
        def write_move(key: int, move: int, out: Buffer, at: int) -> int:
            cells = buffer(area)
            keys = buffer(_MAX_MOVES)
            moves = buffer(_MAX_MOVES)
            for square in range(area):
                cells[square] = 0
            lay_out(key, cells)
            origin = move >> 9
            target = (move >> 3) & 63
            child = 0
            code = cells[origin]
            rival = False
            same_file = False
            same_rank = False
            for edge in range(successors(key, keys, moves, 0)):
                other = moves[edge] >> 9
                if moves[edge] == move:
                    child = keys[edge]
                elif (moves[edge] & 511) == (move & 511) and cells[other] == code:
                    rival = True
                    same_file |= other % size == origin % size
                    same_rank |= other // size == origin // size
            pawn = code >= BLACK_PAWN
            takes = origin % size != target % size if pawn else cells[target] != 0
            out[at] = _CAPITALS[code]
            at += not pawn
            out[at] = _A + origin % size
            at += takes if pawn else rival and (same_rank or not same_file)
            out[at] = _ONE + origin // size
            at += same_file and not pawn
            out[at] = _TAKES
            at += takes
            out[at], out[at + 1] = _A + target % size, _ONE + target // size
            out[at + 2], out[at + 3] = _EQUALS, _CAPITALS[WHITE_KNIGHT + (move & 7) - 1]
            at += 4 if 0 < (move & 7) <= PROMOTIONS else 2
            if in_check(child):
                out[at] = _MATE if result(child) == LOST else _CHECK
                at += 1
            return at

        return write_move

    def flip_move(self, move: str) -> str:
        ranks = "12345678"[: self.size]
        return move.translate(str.maketrans(ranks, ranks[::-1]))

    def flip_board(self, board: str) -> str:
        rows, side, castling, passed, clocks = board.split(" ", 4)
        turned = "/".join(rows.swapcase().split("/")[::-1])
        return f"{turned} {'wb'[side == 'w']} {castling} {self.flip_move(passed)} {clocks}"

    def split_line(self, text: str) -> tuple[str, str]:
        board, moves = super().split_line(text)
        found = None if moves else _WITH_LINE.fullmatch(text.strip())
        return (found[1], found[2]) if found else (board, moves)

    def other_rules(self, tags: Mapping[str, str]) -> str | None:
        return None if tags.get("variant", "").lower() in _OUR_RULES else "variant"

    def split_moves(self, text: str) -> list[str]:
        """Letters keep their case: bxc3 is not Bxc3."""
        noise = r"(?<![a-h\d])\d+\.+|\.\.+|\$\d+|e\.p\.|[!?*,\[\]'\"]|(?<=[+#])(?=\d)"
        figures = str.maketrans("♔♕♖♗♘♚♛♜♝♞", "KQRBN" * 2)
        moves = main_line(without_line_comments(text)).translate(figures)
        return self.without_result(re.sub(noise, " ", moves)).split()

    def explain_illegal(self, key: int, move: str) -> str:
        if ";" in move:
            return "a semicolon begins a comment, so put a space before it, or leave it out"
        return ""

    def is_move(self, word: str) -> bool:
        bare = word.rstrip("+#")
        return bool(_MOVE.fullmatch(bare) or CASTLING.fullmatch(bare))

    def candidates(self, flipped: bool, typed: str, numbers: Collection[int]) -> Collection[int]:
        """Those that end on the last square named."""
        target = "".join(re.findall(_SQUARE, typed.lower())[-1:])
        target = self.flip_move(target) if flipped else target
        return [move for move in numbers if self.square_name((move >> 3) & 63) == target]

    def find_move(self, key: int, flipped: bool, typed: str, legal: Collection[str]) -> str | None:
        """SAN, strict or loose, long algebraic, or UCI."""
        bare = typed.rstrip("+#")
        if exact := [name for name in legal if name.rstrip("+#") == bare]:
            return exact[0]
        # In b1c2 and B1C2, the b is a file and no bishop.
        by_squares = re.match(rf"{_SQUARE}[-x:]?{_SQUARE}|B[1-8][-Xx:]?[A-H]", bare)
        keys = [0] * _MAX_MOVES
        numbers = [0] * _MAX_MOVES
        fitting = []
        count = self._kernels.logic.successors(key, keys, numbers, 0)
        for move in self.candidates(flipped, typed, sorted(numbers[:count])):
            name = self.flip_move(self.move(key, move)) if flipped else self.move(key, move)
            squares = [self.square_name((move >> shift) & 63) for shift in (9, 3)]
            source, target = map(self.flip_move, squares) if flipped else squares
            file, rank = source[0], source[1]
            piece = name[0] if name[0].isupper() else "P"
            origins = [source]
            if not by_squares:
                origins.append(f"{piece}{file}?{rank}?")
            if piece == "P":
                origins.append(f"{file}?" if "x" in name else "")
            origin = "|".join(origins)
            promotion = f"[=(/]?{name.partition('=')[2][0]}\\)?" if "=" in name else ""
            if re.fullmatch(f"({origin})[-x:]?{target}{promotion}", bare, re.IGNORECASE):
                fitting.append(name)
        if len(fitting) > 1 and bare[0] in "bB":
            fitting = [name for name in fitting if name[0] == bare[0]]
        return fitting[0] if len(fitting) == 1 else None

    def square_name(self, square: int) -> str:
        return f"{chr(_A + square % self.size)}{square // self.size + 1}"

    def with_clock(self, board: str, clock: int, move_number: int) -> str:
        return f"{board.rsplit(' ', 2)[0]} {clock} {move_number}"

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.figures(Grid(self.size, self.size), board)

    def route(self, scene: Scene, move: str, after: str) -> Sequence[str]:
        return scene.moved_in(self.scene(after, 0))

"""How the Maharajah's boards and moves are written."""

import re
from collections.abc import Sequence

from tablebase.game import scenes
from tablebase.game.grid import Grid, cell_name
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.notation import Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Scene

from ..chess.ranks import build_write_ranks, read_ranks
from .rules import MaharajahRules

_SPACE, _WHITE, _BLACK = b" wb"


class MaharajahNotation(Notation):
    players = ("White", "Black")
    description = (
        "A board is the ranks of a FEN, with M for the Maharajah, and w or b for the side to move. "
        "A move is its two squares: e1e2."
    )

    def __init__(self, rules: MaharajahRules) -> None:
        self._rules, self._codec = rules, rules.codec
        self._width = rules.codec.width
        self._height = rules.codec.height
        self.max_text = rules.codec.area + self._height + 1

    def build_write(self) -> Writer:
        unpack = self._codec.unpack
        shift = self._codec.stage_shift
        army = self._codec.army
        write_ranks = build_write_ranks(self._width, self._height, f".{army}")
        count, room = len(army), self._codec.area + 1  # the last is for captured pieces

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            squares, cells = buffer(count), buffer(room)
            unpack(key, squares)
            for square in range(room):
                cells[square] = 0
            for piece in range(count):
                cells[squares[piece]] = piece + 1
            at = write_ranks(cells, out, at)
            out[at] = _SPACE
            out[at + 1] = _BLACK if key >> shift else _WHITE
            return at + 2

        return write

    def move_names(self) -> Sequence[str]:
        squares = [cell_name((x, y)) for y in range(self._height) for x in range(self._width)]
        return [origin + to for origin in squares for to in squares]

    def split_moves(self, text: str) -> list[str]:
        return [re.sub("[-x+#]", "", move) for move in super().split_moves(text)]

    def parse(self, text: str) -> Parsed:
        if not (found := re.fullmatch(r"\s*([1-8/.Mkqrbnp]+)\s+([wb])(\s[-\s\d]*)?", text)):
            raise PositionError("malformed", "it needs ranks of M, kqrbnp and digits, then w or b")
        if (letters := read_ranks(found[1], self._width, self._height)) is None:
            raise PositionError("malformed", f"it needs {self._height} ranks of {self._width}")
        turn = "wb".index(found[2])
        key = self._codec.pack(self.squares_of(letters), turn)
        if self._rules.in_check(key, 1 - turn):
            raise PositionError("illegal", "the side that has just moved is in check")
        return Parsed(key)

    def squares_of(self, letters: str) -> list[int]:
        """Each piece's square."""
        codec, captured = self._codec, self._codec.area
        squares = [captured] * len(codec.army)
        for square, kind in enumerate(letters):
            y, x = divmod(square, self._width)
            pieces = [piece for piece, its in enumerate(codec.army) if its == kind]
            if kind == "p":  # a pawn keeps to its file, and begins below the top rank
                pieces = [codec.first_pawn + x] if y < self._height - 1 else []
            if free := [piece for piece in pieces if squares[piece] == captured]:
                squares[free[0]] = square
            elif kind != ".":
                reason = f"no piece of this game can be the {kind} on {cell_name((x, y))}"
                raise PositionError("illegal", reason)
        if captured in (squares[0], squares[codec.king]):
            raise PositionError("illegal", "it needs the Maharajah and the king")
        return squares

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.figures(Grid(self._width, self._height), board)

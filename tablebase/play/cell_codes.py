"""`--cells`: boards whose cells are numbers, or other marks than ours."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from .. import words
from ..errors import InputError
from ..game.grid import ROW_BREAK
from ..game.interface import Game

Codes = str | Sequence[object]
UNKNOWN_CELL = "?"

_MARKS = "XO."
_CELL = r"""[^\s,\[\]()'"]+"""


def _plain(code: str) -> str:
    """1, +1, 1. and 1.0e+00 are one code."""
    if re.fullmatch(r"[-+]?[0-9]{1,9}\.[0-9]{0,30}([eE][-+]?[0-9]{1,2})?", code):
        return f"{float(code) + 0:g}"
    return "0" if code == "-0" else re.sub(r"^\+(?=[0-9])", "", code.lower())


class CellCodes(NamedTuple):
    codes: tuple[str, ...]
    """Of first, second and empty."""

    @classmethod
    def of(cls, game: Game, given: Codes | None) -> Self | None:
        if given is None:
            return None
        parts = given.split(",") if isinstance(given, str) else map(str, given)
        codes = tuple(_plain(part.strip()) for part in parts)
        is_sound = all(re.fullmatch(_CELL, code) for code in codes)
        if not is_sound or len(codes) != len(_MARKS) or len(set(codes)) != len(codes):
            raise InputError(
                "--cells takes three different codes, for first, second and empty, such as 1,-1,0."
            )
        if not re.fullmatch(r"[XO./]+( .*)?", game.notation.board(game.start)):
            raise InputError(f"the boards of {game.variant} are not X and O. Leave out --cells.")
        return cls(codes)

    def decoded(self, board: str) -> str:
        """In our marks, with UNKNOWN_CELL for anything else. Rows and a side to move stay."""
        has_letters = not {"x", "o"}.isdisjoint(self.codes)
        side = "" if has_letters else "".join(re.findall(r"\s[xXoO]$", board))
        rows = re.split(ROW_BREAK, board.removesuffix(side).replace("\u2212", "-"))
        decoded = ("".join(map(self._cells, re.findall(_CELL, row))) for row in rows)
        return "/".join(filter(None, decoded)) + side

    def _cells(self, word: str) -> str:
        """A word is one code, or several with nothing between them."""
        word = _plain(word)
        longest_first = sorted(self.codes, key=len, reverse=True)
        parts = re.findall("|".join(map(re.escape, longest_first)), word)
        if "".join(parts) != word:
            return UNKNOWN_CELL
        return "".join(_MARKS[self.codes.index(part)] for part in parts)

    def require(self, decoded: str) -> str:
        if UNKNOWN_CELL in decoded:
            codes = words.echo(words.listed(self.codes, "or"))
            raise InputError(f"a cell of the board is not {codes}, as --cells says.")
        return decoded


def board_of(game: Game, board: str | None, cells: Codes | None) -> str | None:
    """For a command that takes one board."""
    codes = CellCodes.of(game, cells)
    return codes.require(codes.decoded(board)) if codes and board else board

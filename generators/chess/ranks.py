"""The first field of a FEN: the ranks from the top, with a digit for each run of empty squares."""

import re
from collections.abc import Callable

from tablebase.game.kernel import Buffer, ConstArray, kernel

_ZERO, _SLASH = b"0/"


def read_ranks(text: str, width: int, height: int) -> str | None:
    """A letter or a dot for each square, from a1 on. None if the board has another shape."""
    ranks = [re.sub("[1-8]", lambda run: "." * int(run[0]), rank) for rank in text.split("/")]
    return "".join(ranks[::-1]) if list(map(len, ranks)) == [width] * height else None


def build_write_ranks(
    width: int, height: int, letters: str
) -> Callable[[Buffer, Buffer, int], int]:
    """A kernel `(cells, out, at)`. Each cell is an index into `letters`, or 0 if it is empty."""
    codes = ConstArray(letters.encode())

    @kernel
    def write_ranks(cells: Buffer, out: Buffer, at: int) -> int:
        for y in range(height - 1, -1, -1):
            gap = 0
            for square in range(y * width, y * width + width):
                # Each empty square writes the count so far over that of the one before.
                at -= (gap > 0) & (cells[square] == 0)
                gap = 0 if cells[square] else gap + 1
                out[at] = _ZERO + gap if gap else codes[cells[square]]
                at += 1
            out[at] = _SLASH
            at += y > 0
        return at

    return write_ranks

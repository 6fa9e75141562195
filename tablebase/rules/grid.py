"""The notation that games on a grid share: cell names, boards and lists of cells."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase

from .. import words
from .game import WORD, PositionError
from .kernel import Buffer, Table, kernel

Cell = tuple[int, int]
"""Column from the left and row from row 1, both counted from 0."""

EMPTY_MARKS = tuple(".-_b*·")
CELL_PATTERN = rf"[a-z]+\d+|{WORD}"
"""Cells need nothing between them: `b2a1`."""

_ROW_BREAK = r"[/|;\n]"
_PADDING = r"[\s,\[\]()'\"]"


def column_name(x: int) -> str:
    """a to z, then aa, ab and so on."""
    return (column_name(x // 26 - 1) if x >= 26 else "") + ascii_lowercase[x % 26]


def cell_name(cell: Cell) -> str:
    return f"{column_name(cell[0])}{cell[1] + 1}"


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    row_one_on_top: bool = False

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def text_length(self) -> int:
        return self.area + self.height - 1

    def cells(self) -> list[Cell]:
        """Every cell in reading order: the top row first, left to right."""
        rows = range(self.height) if self.row_one_on_top else reversed(range(self.height))
        return [(x, y) for y in rows for x in range(self.width)]

    def names(self) -> list[str]:
        return [cell_name(cell) for cell in self.cells()]

    def explain_unknown(self, move: str) -> str | None:
        """Why `move` names no cell, or None if it does."""
        if move in self.names():
            return None
        return f"cells run from a1 to {cell_name((self.width - 1, self.height - 1))}"

    def read(self, text: str, marks: Mapping[str, str]) -> dict[Cell, str]:
        """Each cell's mark. `marks` maps what people type, in lower case, to what it means."""
        rows = [re.sub(_PADDING, "", row) for row in re.split(_ROW_BREAK, text.lower())]
        rows = [row for row in rows if row]
        typed = "".join(rows)
        if unknown := [mark for mark in typed if mark not in marks]:
            allowed = words.listed(dict.fromkeys(marks.values()), "or")
            raise PositionError("malformed", f"'{words.echo(unknown[0])}' is not {allowed}")
        if len(typed) != self.area:
            cells = words.counted(len(typed), "cell")
            raise PositionError("malformed", f"it has {cells}, not {self.area}")
        if len(rows) > 1 and any(len(row) != self.width for row in rows):
            shape = f"{words.counted(self.height, 'row')} of {self.width}"
            raise PositionError("malformed", f"the board is {shape}, and these rows are not")
        return {cell: marks[mark] for cell, mark in zip(self.cells(), typed, strict=True)}

    def build_reader(
        self, marks: Mapping[str, int], worth: Callable[[Cell, int], int]
    ) -> Callable[[Buffer, int, int], int]:
        """A kernel that does what `read` does, and sums the cells' worths; -1 if malformed.

        `marks` numbers what people type from 0, and `worth` takes a cell and such a number.
        """
        unknown, padding, row_break = -1, -2, -3
        width, area, kinds = self.width, self.area, max(marks.values()) + 1
        worths = Table(worth(cell, kind) for cell in self.cells() for kind in range(kinds))
        meanings = {**dict.fromkeys(" ,", padding), **marks, "/": row_break}
        meaning = Table(meanings.get(chr(code).lower(), unknown) for code in range(128))

        @kernel
        def read(letters: Buffer, start: int, end: int) -> int:
            total = cells = breaks = 0
            for at in range(start, end):
                kind = meaning[letters[at]] if letters[at] < 128 else unknown
                if kind >= 0 and cells < area:
                    total += worths[cells * kinds + kind]
                    cells += 1
                elif kind == row_break and cells == (breaks + 1) * width:
                    breaks += 1
                elif kind != padding:
                    return -1
            whole = cells == area and (breaks == 0 or (breaks + 1) * width >= area)
            return total if whole else -1

        return read

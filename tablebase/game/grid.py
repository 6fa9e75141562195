"""The notation that games on a grid share: cell names, boards and lists of cells."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate, permutations, product
from string import ascii_lowercase

from .. import words
from .kernel import Buffer, ConstArray, kernel
from .notation import WORD, PositionError

Cell = tuple[int, int]
"""Column from the left and row from row 1, both counted from 0."""
CellMap = Callable[[int, int], Cell]

EMPTY_MARKS = tuple(".-_b·")
STONE_MARKS = {"x": "X", "o": "O", **dict.fromkeys(EMPTY_MARKS, ".")}
CELL_PATTERN = rf"[a-z]+\d+|{WORD}"
"""Cells need nothing between them: `b2a1`."""

ROW_BREAK = r"[/|;\n]|\][\s,]*\["
_BLANK_IN_LIST = r"""(?<=[\[,])\s?(?:" ?"|' ?'|none|null)(?=[,\]])"""
_PADDING = r"[\s,\[\]()'\"]"


def column_name(x: int) -> str:
    """a to z, then aa, ab and so on."""
    return (column_name(x // 26 - 1) if x >= 26 else "") + ascii_lowercase[x % 26]


def cell_name(cell: Cell) -> str:
    return f"{column_name(cell[0])}{cell[1] + 1}"


def _may_mean_black(board: str) -> bool:
    """The UCI data sets write b for a blank, and have no other. Many others write B for Black."""
    marks = set(board.lower())
    if "b" in marks and len(marks.intersection(EMPTY_MARKS)) > 1:
        return True
    return "B" in board and "o" in marks and "x" not in marks


def line_symmetries(side: int, axes: int) -> list[dict[tuple[int, ...], tuple[int, ...]]]:
    """The maps of a square or a cube that keep its full-length lines, the identity first."""
    last = side - 1
    points = list(product(range(side), repeat=axes))
    mirrored = [p for p in permutations(range(side)) if p[::-1] == tuple(last - at for at in p)]
    images = dict.fromkeys(
        tuple(tuple(abs(last * flips[i] - p[point[i]]) for i in order) for point in points)
        for p in mirrored
        for flips in product((0, 1), repeat=axes)
        for order in permutations(range(axes))
    )
    return [dict(zip(points, image, strict=True)) for image in images]


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    row_one_on_top: bool = False
    holes: frozenset[Cell] = frozenset()
    """Cells that are no part of the board, or of its text."""

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def area(self) -> int:
        return self.width * self.height - len(self.holes)

    @property
    def text_length(self) -> int:
        return self.area + self.height - 1

    def rows(self) -> list[list[Cell]]:
        """From the top, each from the left."""
        ys = range(self.height) if self.row_one_on_top else reversed(range(self.height))
        return [[(x, y) for x in range(self.width) if (x, y) not in self.holes] for y in ys]

    def cells(self) -> list[Cell]:
        """Every cell in reading order."""
        return [cell for row in self.rows() for cell in row]

    def symmetries(self) -> list[CellMap]:
        """The identity and the reflections; on a square board, the rotations too."""
        right, top = self.width - 1, self.height - 1
        of_any: list[CellMap] = [
            lambda x, y: (x, y),
            lambda x, y: (right - x, y),
            lambda x, y: (x, top - y),
            lambda x, y: (right - x, top - y),
        ]
        of_square: list[CellMap] = [
            lambda x, y: (y, x),
            lambda x, y: (right - y, x),
            lambda x, y: (y, top - x),
            lambda x, y: (right - y, top - x),
        ]
        return of_any + of_square if right == top else of_any

    def lines(self, length: int) -> list[list[int]]:
        """Every row, column and diagonal of so many cells, by their places in reading order."""
        number = {cell: at for at, cell in enumerate(self.cells())}
        runs = (
            [(x + i * dx, y + i * dy) for i in range(length)]
            for x, y in number
            for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        )
        return [sorted(map(number.__getitem__, run)) for run in runs if run[-1] in number]

    def names(self) -> list[str]:
        return [cell_name(cell) for cell in self.cells()]

    def named_rows(self) -> list[list[str]]:
        return [list(map(cell_name, row)) for row in self.rows()]

    def explain_unknown(self, move: str) -> str | None:
        """Why `move` names no cell, or None if it does."""
        if move in self.names():
            return None
        return f"cells run from a1 to {cell_name((self.width - 1, self.height - 1))}"

    def read(self, text: str, marks: Mapping[str, str]) -> dict[Cell, str]:
        """Each cell's mark. `marks` maps what people type, in lower case, to what it means."""
        filled = re.sub(_BLANK_IN_LIST, ".", text.lower())
        rows = [re.sub(_PADDING, "", row) for row in re.split(ROW_BREAK, filled)]
        rows = [row for row in rows if row]
        typed = "".join(rows)
        if unknown := [mark for mark in typed if mark not in marks]:
            allowed = words.listed(dict.fromkeys(marks.values()), "or")
            raise PositionError("malformed", f"'{words.echo(unknown[0])}' is not {allowed}")
        if marks.get("b") == "." and _may_mean_black(text):
            reason = "b may be a blank or a black stone here, so write X, O and . for an empty cell"
            raise PositionError("malformed", reason)
        if len(typed) != self.area:
            cells = words.counted(len(typed), "cell")
            raise PositionError("malformed", f"it has {cells}, not {self.area}")
        lengths = list(map(len, self.rows()))
        if len(rows) > 1 and list(map(len, rows)) != lengths:
            each = words.listed(map(str, lengths)) if self.holes else self.width
            shape = f"{words.counted(self.height, 'row')} of {each}"
            raise PositionError("malformed", f"the board is {shape}, and these rows are not")
        return {cell: marks[mark] for cell, mark in zip(self.cells(), typed, strict=True)}

    def split_turn(self, text: str, marks: Mapping[str, str]) -> tuple[str, int | None]:
        """The board, and the side to move if the text ends by naming it: 0 for X, 1 for O."""
        if suffix := re.search(r"\s([xo])\s*$", text, re.IGNORECASE):
            body = text[: suffix.start()]
            # With spaces between cells, a last X or O may be a cell.
            if sum(mark in marks for mark in body.lower()) == self.area:
                return body, "xo".index(suffix[1].lower())
        return text, None

    def build_writer(self, slot: Mapping[Cell, int]) -> Callable[[int, int, int, Buffer, int], int]:
        """A kernel that writes bitboards of X, O and N as text. `slot` has each cell's bit."""
        layout = ConstArray(
            [bit for row in self.rows() for bit in (-1, *map(slot.__getitem__, row))][1:]
        )
        length = len(layout)
        marks = ConstArray(b".XON")
        slash = ord("/")

        @kernel
        def write(xs: int, os: int, neutral: int, out: Buffer, at: int) -> int:
            for i in range(length):
                bit = max(layout[i], 0)
                mark = marks[((xs >> bit) & 1) + 2 * ((os >> bit) & 1) + 3 * ((neutral >> bit) & 1)]
                out[at + i] = slash if layout[i] < 0 else mark
            return at + length

        return write

    def build_reader(
        self, marks: Mapping[str, int], worth: Callable[[Cell, int], int]
    ) -> Callable[[Buffer, int, int], int]:
        """A kernel that does what `read` does, and sums the cells' worths; -1 if malformed.

        `marks` numbers what people type from 0, and `worth` takes a cell and such a number.
        """
        unknown, padding, row_break = -1, -2, -3
        height = self.height
        area = self.area
        kinds = max(marks.values()) + 1
        row_ends = ConstArray([*accumulate(map(len, self.rows())), -1])
        worths = ConstArray(worth(cell, kind) for cell in self.cells() for kind in range(kinds))
        meanings = {**dict.fromkeys(" ,", padding), **marks, "/": row_break}
        # Any board with a B, or with a b beside another blank, is left to `read`.
        typed = ("" if chr(code) == "B" else chr(code).lower() for code in range(128))
        meaning = ConstArray(meanings.get(letter, unknown) for letter in typed)
        blank = marks["."]
        letter_b = ord("b")

        @kernel
        def read(characters: Buffer, start: int, end: int) -> int:
            total = cells = breaks = blanks = bs = 0
            for at in range(start, end):
                kind = meaning[characters[at]] if characters[at] < 128 else unknown
                if kind >= 0 and cells < area:
                    total += worths[cells * kinds + kind]
                    cells += 1
                    blanks += kind == blank
                    bs += characters[at] == letter_b
                elif kind == row_break and cells == row_ends[breaks]:
                    breaks += 1
                elif kind != padding:
                    return -1
            whole = cells == area and (breaks == 0 or breaks + 1 >= height)
            return total if whole and (bs == 0 or bs == blanks) else -1

        return read


def swap_colours(board: str) -> str:
    """A board with X to move, as the same position with O to move."""
    return board.translate(str.maketrans("XO", "OX")) + " O"

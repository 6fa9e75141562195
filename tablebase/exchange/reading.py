"""The ways in which a table's columns may hold positions, and how well each fits some rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import dropwhile, groupby, pairwise

from .. import limits
from ..errors import InputError
from ..game.grid import EMPTY_MARKS
from ..game.interface import CustomGame, Game
from ..game.notation import PositionError
from ..play import lines
from ..play.cell_codes import CellCodes
from .textfile import Row, is_blank

GAP = "?"
WHOLE_FLOAT = r"^([0-9]{1,2})\.0$"
"""As pandas writes a move, in a column where some are missing."""
SIDES = {"x": "X", "o": "O", "first": "X", "second": "O"}
_PLAYED = r"(?:uci|san|pgn|played|made)"
NAMES_OF_MOVES = rf"(?:{_PLAYED}.?)?moves(?:.?{_PLAYED})?|move.?(?:list|sequence)|sequence"
USUAL_NAMES = rf"(?:boards?|positions?|states?|fen|epd|line|{NAMES_OF_MOVES})"
_PLAYER = r"[xobw]|first|second|black|white|red|yellow|p(?:layer)? ?[12]"
_NUMBERED = r"[A-Za-z_ ]+\d+"
_ENDS_IN_SIDE = re.compile(r"\s[xo]$", re.IGNORECASE)
_SEARCHED_COLUMNS = 1000

UNKNOWN, WELL_FORMED, LEGAL = range(3)


class Grader:
    """How much a text is like one game's boards, or like its move lists."""

    def __init__(self, game: Game, base: int | None = None, codes: CellCodes | None = None) -> None:
        """`base` is as for `lines.split`. With `codes`, boards come to it decoded."""
        self.game = game
        self.codes = codes
        self.cell_names = list(game.notation.cell_names())
        self.base = base
        self.grade = lru_cache(1 << 16)(self._grade)
        self.resembles_moves = lru_cache(1 << 16)(self._resembles_moves)
        self._numbers: set[str] = set()
        if base is not None:
            lines.split(game, None, base)  # refuses a game with no numbered moves
            self._numbers = set(map(str, range(base, base + len(lines.numbered_moves(game)))))
        examples = [*game.notation.names, *lines.numbered_moves(game), *self._numbers]
        self._shapes = set(map(_shape, examples))

    def _grade(self, text: str, moves: bool) -> int:
        if not text or len(text) > limits.BOARD_CHARACTERS:
            return UNKNOWN
        if moves:
            has_start = not self.game.endgame or self.game.endgame.has_start
            return WELL_FORMED if has_start and not self.codes and self.is_list(text) else UNKNOWN
        try:
            self.game.notation.parse(self.game.notation.split_line(text)[0])
        except PositionError as problem:
            return UNKNOWN if problem.shapeless else WELL_FORMED
        return LEGAL

    def is_list(self, text: str) -> bool:
        """A list with a move off the board is still a list, and gets an error of its own."""
        played = self.game.notation.split_moves(text)
        parts = re.findall(r"[^\s,;]+", self.game.notation.without_result(text))
        if len(played) > len(parts):
            # `4453 2` is a list and a score, not five moves.
            return len(parts) == 1 and all(map(self._is_move, played))
        return any(map(self._is_move, played)) and all(map(self.resembles_a_move, played))

    def has_several_moves(self, text: str) -> bool:
        return len(self.game.notation.split_moves(text)) > 1

    def _resembles_moves(self, text: str) -> bool:
        opening = text[: limits.NAME_CHARACTERS].strip()
        played = self.game.notation.split_moves(opening)
        return bool(played) and self.resembles_a_move(played[0])

    def _is_move(self, word: str) -> bool:
        return word in self._numbers or self.game.notation.is_move(word)

    def is_one_move(self, text: str) -> bool:
        return self._is_move(text.lower())

    def resembles_a_move(self, text: str) -> bool:
        """As the moves of a larger board do, and the ends of a list in brackets."""
        bare = re.sub(WHOLE_FLOAT, r"\1", text.lower().strip("[]()'\""))
        return self._is_move(bare) or _shape(bare) in self._shapes

    def sort(self, text: str, sequel: str, moves: bool) -> tuple[str | None, list[str]]:
        """A row's board and its moves. `moves` is whether its column holds lists."""
        # One file may hold both kinds; but in a user's game, a mistyped board may be a move.
        if not (sequel or isinstance(self.game, CustomGame) or self.grade(text, moves)):
            moves ^= self.grade(text, not moves) != UNKNOWN
        if not (self.game.notation.split_moves(text) if moves else text):
            raise InputError(f"there is no {'move' if moves else 'board'} in this row.")
        if moves:
            return lines.separate(self.game, None, text, self.base)
        if text.endswith(f" {GAP}"):
            raise InputError("there is no side to move in this row.")
        board = self.codes.require(text) if self.codes else text
        return lines.separate(self.game, board, sequel, self.base)


def _shape(move: str) -> str:
    return re.sub(r"\d", "0", re.sub(r"(?<![a-z])[a-z]\d+", "a0", move))


def cell(row: Row, column: int) -> str:
    return row[column].strip() if column < len(row) else ""


@dataclass(frozen=True)
class Reading:
    """One column with boards or move lists, or several with a cell or a move each."""

    columns: tuple[int, ...]
    moves: bool
    blank: str = ""
    """What a blank cell stands for."""
    side: int | None = None
    """The column that says who is to move on a board."""
    sequel: tuple[int, ...] = ()
    """The columns with moves to play from a board."""
    order: tuple[int, ...] = ()
    """Where each cell's letter is, in boards that are written column by column."""
    codes: CellCodes | None = None
    has_lines: bool = False
    """Some boards have moves after them, in the same cell."""

    @property
    def move_columns(self) -> tuple[int, ...]:
        return self.columns if self.moves else self.sequel

    def text(self, row: Row) -> str:
        if self.moves:
            return joined_moves([cell(row, i) for i in self.columns])
        board = ",".join(cell(row, i) or self.blank for i in self.columns)
        board = reordered(self.codes.decoded(board) if self.codes else board, self.order)
        return board if self.side is None else with_side(board, cell(row, self.side))


def joined_moves(cells: Sequence[str]) -> str:
    """Blanks may pad a list. One in its middle is a missing move, and must not close up."""
    return " ".join(re.sub(WHOLE_FLOAT, r"\1", text) or GAP for text in cells).rstrip(f" {GAP}")


def reordered(board: str, order: Sequence[int]) -> str:
    return "".join(board[at] for at in order) if len(board) == len(order) else board


def has_side(board: str) -> bool:
    return bool(_ENDS_IN_SIDE.search(board))


def with_side(board: str, side: str) -> str:
    """A missing side leaves a gap, since the board alone would be read as X's turn."""
    mark = SIDES.get(side.lower(), side)
    if not board or (has_side(board) and mark in ("", board[-1].upper())):
        return board
    return f"{board} {mark or GAP}"


class Trial:
    """A reading, tried on the first rows of a file."""

    def __init__(
        self, grader: Grader, rows: Sequence[Row], columns: Sequence[int], moves: bool
    ) -> None:
        self._grader, self.rows = grader, rows
        marked = any(cell(row, i).lower() in EMPTY_MARKS for row in rows[1:] for i in columns)
        codes = None if moves else grader.codes
        blank = "." if len(columns) > 1 and not (moves or marked or codes) else ""
        self.reading = Reading(tuple(columns), moves, blank, codes=codes)
        self.grades = [
            UNKNOWN if is_blank(row) else grader.grade(self.reading.text(row), moves)
            for row in rows
        ]
        self.fitting = [row for row, grade in zip(rows, self.grades, strict=True) if grade]
        self.texts = [self.reading.text(row) for row in self.fitting]

    @property
    def numeric(self) -> bool:
        return all(text.isdigit() for text in self.texts)

    @property
    def has_lines(self) -> bool:
        split_line = self._grader.game.notation.split_line
        return not self.reading.moves and any(split_line(text)[1] for text in self.texts)

    @property
    def counts_rows(self) -> bool:
        return len(self.reading.columns) == 1 and counts_rows(self.rows, self.reading.columns[0])

    @property
    def single_moves(self) -> bool:
        return self.reading.moves and all(map(self._grader.is_one_move, self.texts))

    @property
    def may_lack_a_move(self) -> bool:
        """The column before these moves was taken for row numbers, but could be a move."""
        before = (cell(row, 0) for row in self.fitting)
        spread = self.reading.moves and self.reading.columns[:2] == (1, 2) and self.header is None
        return spread and all(map(self._grader.is_one_move, before))

    @cached_property
    def named(self) -> bool:
        """The header says that this is the position."""
        possible = any(map(self._names_it, self.rows))  # far quicker than finding the header
        return possible and self.header is not None and self._names_it(self.rows[self.header])

    def _names_it(self, row: Row) -> bool:
        names = [cell(row, i).lower() for i in self.reading.columns]
        by_cell = names == self._grader.cell_names
        return by_cell or bool(re.fullmatch(USUAL_NAMES, names[0]) and not any(names[1:]))

    @cached_property
    def header(self) -> int | None:
        """Which row holds the names. Those above it are titles, and those below it are data."""
        first = next((index for index, grade in enumerate(self.grades) if grade), len(self.rows))
        width = max((len(list(filter(str.strip, row))) for row in self.fitting), default=1)
        ranks = []
        for index, row in enumerate(self.rows[:first]):
            filled = len(list(filter(str.strip, row)))
            named = self._names_it(row)
            if not named and filled == 1 and row[0].startswith("# "):
                continue  # a comment
            if named or (filled >= min(width, max(2, width / 2)) and not self._is_data(row)):
                after_gap = index > 0 and is_blank(self.rows[index - 1])
                ranks.append((named, not row[0].startswith("#"), filled, after_gap, -index))
        return -max(ranks)[-1] if ranks else None

    @property
    def names(self) -> Row:
        return [] if self.header is None else self.rows[self.header]

    @property
    def first_row(self) -> int:
        """Where the data begins."""
        if self.header is not None:
            return self.header + 1
        starts = (i for i, row in enumerate(self.rows) if self.grades[i] or self._is_data(row))
        return next(starts, 0)

    def _is_series(self, row: Row) -> bool:
        """Names such as m1, m2, m3, which look like cells of a larger board."""
        names = [cell(row, i) for i in self.reading.columns]
        stems = {name.rstrip("0123456789") for name in names}
        return len(stems) == 1 and all(map(re.compile(_NUMBERED).fullmatch, names))

    def _is_data(self, row: Row) -> bool:
        """A bad position is still spelt much as the good ones are, or has a number beside it."""
        letters = [c for i in self.reading.columns for c in cell(row, i).lower()]
        usual = set("".join(self.texts).lower())
        text = self.reading.text(row)
        if self.reading.moves and not self._is_series(row) and self._grader.resembles_moves(text):
            return True
        if self.reading.moves and usual & set("123456789"):
            usual |= set("123456789")
        if sum(letter in usual for letter in letters) > 0.6 * len(letters):
            return True
        others = set(range(len(row))) - set(self.reading.columns)
        numbered = [cell(row, i).isdigit() for i in range(len(row)) if cell(row, i)]
        return not all(numbered) and any(
            all(cell(r, i).isdigit() for r in (row, *self.fitting[:5])) for i in others
        )


def counts_rows(rows: Sequence[Row], column: int) -> bool:
    numbers = [int(text) for row in rows if re.fullmatch("[0-9]{1,18}", text := cell(row, column))]
    return len(numbers) > 1 and numbers[0] < 2 and all(b == a + 1 for a, b in pairwise(numbers))


def trials_of(grader: Grader, rows: Sequence[Row], columns: Sequence[int]) -> Iterator[Trial]:
    """Every way to read exactly these columns."""
    yield from (Trial(grader, rows, columns, moves) for moves in (False, True))
    yield from _by_file(grader, rows, columns)


def board_then_moves(grader: Grader, rows: Sequence[Row], columns: Sequence[int]) -> Trial | None:
    """If these columns are a board, and then moves to play from it."""
    trial = Trial(grader, rows, columns[:1], False)

    def is_note(column: int) -> bool:
        return not any(grader.resembles_moves(cell(row, column)) for row in trial.fitting)

    sequel = tuple(dropwhile(is_note, columns[1:]))
    if any(grader.is_list(joined_moves([cell(row, i) for i in sequel])) for row in trial.fitting):
        trial.reading = replace(trial.reading, sequel=sequel)
        return trial
    return None


def board_and_side(grader: Grader, rows: Sequence[Row], columns: Sequence[int]) -> Trial | None:
    """If a board is at one end of these columns, and its side to move at the other."""
    for side, rest in ((columns[-1], columns[:-1]), (columns[0], columns[1:])):
        for board in (rest, rest[:1], rest[-1:]):
            trial = Trial(grader, rows, board, False)
            trial.reading = replace(trial.reading, side=side)
            fitting = [row for row in rows if grader.grade(trial.reading.text(row), False)]
            if holds_sides(trial.fitting or fitting, side):
                return trial
    return None


def holds_sides(rows: Sequence[Row], column: int) -> bool:
    """Most of its filled cells name a player, in our words or in others."""
    texts = [text.lower() for row in rows if (text := cell(row, column))]
    return 2 * sum(bool(re.fullmatch(_PLAYER, text)) for text in texts) > len(texts)


def _by_file(grader: Grader, rows: Sequence[Row], columns: Sequence[int]) -> Iterator[Trial]:
    order = order_by_file(grader.cell_names)
    if len(columns) == len(order) and list(order) != sorted(order):
        yield Trial(grader, rows, [columns[at] for at in order], False)


def order_by_file(names: Sequence[str]) -> tuple[int, ...]:
    """Where each cell comes in the order a1, a2, ... b1 of the UCI repository."""
    by_file = sorted(names, key=lambda name: (name.rstrip("0123456789"), len(name), name))
    return tuple(map(by_file.index, names))


def every_trial(grader: Grader, rows: Sequence[Row]) -> Iterator[Trial]:
    filled = [i for row in rows for i in range(len(row))[:_SEARCHED_COLUMNS] if cell(row, i)]
    columns = range(max(filled, default=-1) + 1)
    names = grader.cell_names
    for row in rows if len(names) > 1 else ():
        header = [text.strip().lower() for text in row]
        if set(names) <= set(header):
            trial = Trial(grader, rows, [header.index(name) for name in names], False)
            if trial.fitting:
                yield trial
                return
    for column in columns:
        yield from (Trial(grader, rows, [column], moves) for moves in (False, True))
    for start in range(len(columns) - len(names) + 1) if len(names) > 1 else ():
        cells = columns[start : start + len(names)]
        # Codes may happen to count up, but only row numbers go unnamed.
        if not counts_rows(rows, start) or (grader.codes and cell(rows[0], start)):
            yield Trial(grader, rows, cells, False)
            yield from _by_file(grader, rows, cells)

    def holds_moves(column: int) -> bool:
        texts = [text for row in rows if (text := cell(row, column).strip(GAP))]
        # One row may be the header.
        fit = 2 * sum(map(grader.resembles_a_move, texts)) >= len(texts) - 1
        return fit and not (column == 0 and len(rows) > 2 and counts_rows(rows, column))

    for fit, group in groupby(columns, holds_moves):
        if fit and len(run := list(group)) > 1:
            yield _series_within(Trial(grader, rows, run, True), grader)
    numbered = [i for i in columns if re.fullmatch(_NUMBERED, cell(rows[0], i))]
    if 1 < len(numbered) != len(names):
        yield Trial(grader, rows, numbered, False)


def _series_within(trial: Trial, grader: Grader) -> Trial:
    """Under `round, m1, m2, m3, result`, the numbered names alone are parts of the position."""
    numbered = [i for i in trial.reading.columns if re.fullmatch(_NUMBERED, cell(trial.names, i))]
    if len(numbered) < 2:
        return trial
    return Trial(grader, trial.rows, range(numbered[0], numbered[-1] + 1), trial.reading.moves)

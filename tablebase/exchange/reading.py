"""The ways in which a table's columns may hold positions, and how well each fits some rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from .. import limits
from ..rules.game import Game, PositionError
from ..rules.grid import EMPTY_MARKS
from .textfile import Row, is_blank

_USUAL_NAMES = r"(?:boards?|positions?|states?|fen|epd|moves|move.?(?:list|sequence)|sequence|line)"
_NUMBERED = r"[A-Za-z_ ]+\d+"
_SEARCHED_COLUMNS = 1000

UNKNOWN, WELL_FORMED, LEGAL = range(3)


class Grader:
    """How much a text is like one game's boards, or like its move lists."""

    def __init__(self, game: Game) -> None:
        self.game, self.cell_names = game, list(game.cell_names())
        self.grade = lru_cache(1 << 16)(self._grade)

    def _grade(self, text: str, moves: bool) -> int:
        if not text or len(text) > limits.BOARD_LETTERS or (moves and self.game.endgame):
            return UNKNOWN
        if moves:
            played, parts = self.game.split_moves(text), re.findall(r"[^\s,;]+", text)
            # `4453 2` is a list and a score, not five moves.
            run_together = len(played) > len(parts) > 1
            sound = played and not run_together and all(map(self.game.is_move, played))
            return WELL_FORMED if sound else UNKNOWN
        try:
            self.game.parse_board(text)
        except PositionError as problem:
            return UNKNOWN if problem.shapeless else WELL_FORMED
        return LEGAL

    def is_one_move(self, text: str) -> bool:
        return self.game.is_move(text.lower())


def cell(row: Row, column: int) -> str:
    return row[column].strip() if column < len(row) else ""


@dataclass(frozen=True)
class Reading:
    """One column with boards or move lists, or several with a cell or a move each."""

    columns: tuple[int, ...]
    moves: bool
    blank: str = ""
    """What a blank cell stands for."""

    @property
    def separator(self) -> str:
        return " " if self.moves else ","

    def text(self, row: Row) -> str:
        return self.separator.join(cell(row, i) or self.blank for i in self.columns).strip()


class Trial:
    """A reading, tried on the first rows of a file."""

    def __init__(
        self, grader: Grader, rows: Sequence[Row], columns: Sequence[int], moves: bool
    ) -> None:
        self._grader, self.rows = grader, rows
        marked = any(cell(row, i).lower() in EMPTY_MARKS for row in rows[1:] for i in columns)
        blank = "." * (len(columns) > 1 and not moves and not marked)
        self.reading = Reading(tuple(columns), moves, blank)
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
        return by_cell or bool(re.fullmatch(_USUAL_NAMES, names[0]) and not any(names[1:]))

    @cached_property
    def header(self) -> int | None:
        """Which row holds the names. Those above it are titles, and those below it are data."""
        first = next((index for index, grade in enumerate(self.grades) if grade), len(self.rows))
        width = max((len(list(filter(str.strip, row))) for row in self.fitting), default=1)
        ranks = []
        for index, row in enumerate(self.rows[:first]):
            filled = len(list(filter(str.strip, row)))
            named = self._names_it(row)
            if named or (filled >= min(width, max(2, width / 2)) and not self._is_data(row)):
                after_gap = index > 0 and is_blank(self.rows[index - 1])
                ranks.append((named, not row[0].startswith("#"), filled, after_gap, -index))
        return -max(ranks)[-1] if ranks else None

    @property
    def first_row(self) -> int:
        """Where the data begins."""
        if self.header is not None:
            return self.header + 1
        starts = (i for i, row in enumerate(self.rows) if self.grades[i] or self._is_data(row))
        return next(starts, 0)

    def _is_data(self, row: Row) -> bool:
        """A bad position is still spelt much as the good ones are, or has a number beside it."""
        letters = [c for i in self.reading.columns for c in cell(row, i).lower()]
        usual = set("".join(self.texts).lower())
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


def _by_file(grader: Grader, rows: Sequence[Row], columns: Sequence[int]) -> Iterator[Trial]:
    """Cells in the order a1, a2, ... b1, as in the UCI repository."""
    names = grader.cell_names
    by_file = sorted(names, key=lambda name: (name.rstrip("0123456789"), len(name), name))
    if len(columns) == len(names) and by_file != names:
        yield Trial(grader, rows, [columns[by_file.index(name)] for name in names], False)


def every_trial(grader: Grader, rows: Sequence[Row]) -> Iterator[Trial]:
    filled = [i for row in rows for i in range(len(row))[:_SEARCHED_COLUMNS] if cell(row, i)]
    columns, names = range(max(filled, default=-1) + 1), grader.cell_names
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
        if not counts_rows(rows, start):
            yield Trial(grader, rows, cells, False)
            yield from _by_file(grader, rows, cells)

    def holds_moves(column: int) -> bool:
        texts = [text for row in rows if (text := cell(row, column))]
        # One row may be the header.
        fit = 2 * sum(map(grader.is_one_move, texts)) >= len(texts) - 1
        return fit and not (column == 0 and len(rows) > 2 and counts_rows(rows, column))

    for fit, group in groupby(columns, holds_moves):
        if fit and len(run := list(group)) > 1:
            yield _series_within(Trial(grader, rows, run, True), grader)
    numbered = [i for i in columns if re.fullmatch(_NUMBERED, cell(rows[0], i))]
    if 1 < len(numbered) != len(names):
        yield Trial(grader, rows, numbered, False)


def _series_within(trial: Trial, grader: Grader) -> Trial:
    """Under `round, m1, m2, m3, result`, the numbered names alone are parts of the position."""
    header = [] if trial.header is None else trial.rows[trial.header]
    numbered = [i for i in trial.reading.columns if re.fullmatch(_NUMBERED, cell(header, i))]
    if len(numbered) < 2:
        return trial
    return Trial(grader, trial.rows, range(numbered[0], numbered[-1] + 1), trial.reading.moves)

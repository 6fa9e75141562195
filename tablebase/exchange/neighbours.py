"""What the rest of a file adds to a position: more moves, the side to move, an order of cells.

Leaving any of it out would give the value of another position, with no sign of it.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import starmap

from ..errors import InputError
from ..game.position import Position
from ..play.lines import origin, play, separate
from .reading import (
    LEGAL,
    NAMES_OF_MOVES,
    SIDES,
    WELL_FORMED,
    Grader,
    Reading,
    Trial,
    cell,
    counts_rows,
    joined_moves,
    order_by_file,
    reordered,
)
from .textfile import Row

_NAMES_OF_SIDE = r"turn|side|stm|mover|(side.?)?to.?(move|play)"

Choice = Callable[[str, Sequence[int], Sequence[int]], InputError]
"""Makes the refusal of a file: from the doubt, and the two sets of columns that may be meant."""


class Neighbours:
    def __init__(self, grader: Grader, trial: Trial, header: Row, choice: Choice) -> None:
        self._grader, self._game, self._choice = grader, grader.game, choice
        self._trial, self._rows = trial, trial.rows[trial.first_row :]
        self._names = [name.strip().lower() for name in header]
        self._width = max(map(len, trial.rows))

    def _unnamed_after(self, column: int) -> range:
        end = column + 1
        while end < self._width and not cell(self._names, end):
            end += 1
        return range(column + 1, end)

    def _called(self, pattern: str) -> int | None:
        named = (i for i, name in enumerate(self._names) if re.fullmatch(pattern, name))
        return next((i for i in named if i not in self._trial.reading.columns), None)

    def of_moves(self, boards: Sequence[Trial]) -> Reading:
        """`boards` are the other columns that read as boards."""
        reading = self._trial.reading
        first, last = reading.columns[0], reading.columns[-1]
        for trial in boards:
            lines = [(trial.reading.text(row), reading.text(row)) for row in self._rows]
            lines = [(board, moves) for board, moves in lines if board]
            starts = (trial.named and lines) or _most(self._plays_from, lines)
            if starts and not _most(self._leads_to, lines):
                return replace(trial.reading, sequel=reading.columns)
        if stem := re.fullmatch(r"(\D+)\d+", cell(self._names, first)):
            pattern = re.escape(stem[1]) + r"\d+"
            series = [i for i, name in enumerate(self._names) if re.fullmatch(pattern, name)]
            if self._is_spread and series == list(range(series[0], series[-1] + 1)):
                return replace(reading, columns=tuple(series))
        if first and self._is_spread and self._may_be_moves(first - 1):
            raise self._choice(
                f"column {first} may be names or first moves",
                range(first - 1, last + 1),
                reading.columns,
            )
        after = self._unnamed_after(last)
        loose = not (self._is_spread or self._names or self._trial.numeric)
        if loose and any(self._grader.resembles_moves(self._words(r, after)) for r in self._rows):
            raise self._choice(
                f"column {last + 2} may be a note or more moves", reading.columns, [first, *after]
            )
        return reading

    @property
    def _is_spread(self) -> bool:
        """Each move has a cell of its own."""
        return len(self._trial.reading.columns) > 1 or self._trial.single_moves

    @property
    def runs_on(self) -> bool:
        """Whether moves in unnamed cells to the right belong to the list."""
        return self._trial.reading.moves and (self._is_spread or bool(self._names))

    def _may_be_moves(self, column: int) -> bool:
        if cell(self._names, column) or counts_rows(self._rows, column):
            return False
        return any(self._grader.resembles_a_move(cell(row, column)) for row in self._rows)

    def _words(self, row: Row, columns: Sequence[int]) -> str:
        """Those cells, unless they are one number, which is likelier a score."""
        text = joined_moves([cell(row, i) for i in columns])
        return "" if re.fullmatch(r"[-+]?\d+", text) else text

    def of_boards(self) -> Reading:
        reading = replace(self._trial.reading, side=self._side(), order=self._order())
        column = self._called(NAMES_OF_MOVES)
        if column is not None:
            return replace(reading, sequel=(column,)) if self._follows(reading, column) else reading
        last = max(*reading.columns, reading.side or 0)
        after = self._unnamed_after(last)
        if any(self._grader.is_list(self._words(row, after)) for row in self._trial.fitting):
            raise self._choice(
                f"column {last + 2} may be a note or moves to play",
                reading.columns,
                [*reading.columns, *after],
            )
        return reading

    def _order(self) -> tuple[int, ...]:
        """Boards with no break between rows may run by columns. The more legal reading wins."""
        order, texts = order_by_file(self._grader.cell_names), self._trial.texts
        by_rows = sum(self._grader.grade(text, False) == LEGAL for text in texts)
        by_columns = sum(
            self._grader.grade(reordered(text, order), False) == LEGAL for text in texts
        )
        return order if by_columns > max(by_rows, len(texts) / 2) else ()

    def _side(self) -> int | None:
        """Only where a board may end in its side to move, and its stones do not tell."""
        start = self._game.notation.board(self._game.start).removesuffix(" X")
        grade = self._grader.grade(f"{start} O", False)
        if grade < (WELL_FORMED if not self._game.codec.keeps_turn else LEGAL):
            return None
        if all(re.search(r"\s[xo]$", text.lower()) for text in self._trial.texts or [""]):
            return None
        named = self._called(_NAMES_OF_SIDE)
        if named is not None:
            texts = [cell(row, named) for row in self._rows]
            return named if any(text and not text.isdecimal() for text in texts) else None
        beside = self._unnamed_after(max(self._trial.reading.columns))[:1]
        for column in (self._called("player"), *beside):
            if column is not None and all(
                cell(r, column).lower() in SIDES for r in self._trial.fitting
            ):
                return column
        return None

    def _follows(self, reading: Reading, column: int) -> bool:
        """A column called `moves` may also count the legal moves, or tell how the board arose."""
        lines = [(reading.text(row), cell(row, column)) for row in self._trial.fitting]
        if "good_moves" in self._names:  # a file of our own
            return False
        if (
            lines
            and all(starmap(self._counts, lines))
            and not all(starmap(self._plays_from, lines))
        ):
            return False
        lines = [(board, moves) for board, moves in lines if moves]
        if _most(self._leads_to, lines):
            return False
        if not lines or not all(moves.isdecimal() for _, moves in lines):
            return True
        if not any(self._grader.resembles_moves(moves) for _, moves in lines):
            return False
        if all(len(moves) <= 2 for _, moves in lines):
            raise self._choice(
                f"column {column + 1} may be counts or moves to play",
                reading.columns,
                [reading.columns[0], column],
            )
        return True

    def _after(self, board: str | None, moves: str) -> Position | None:
        with suppress(InputError):
            board, played = separate(self._game, board, moves, self._grader.base)
            return play(origin(self._game, board), played).end
        return None

    def _plays_from(self, board: str, moves: str) -> bool:
        return self._after(board, moves) is not None

    def _leads_to(self, board: str, moves: str) -> bool:
        one, other = self._after(None, moves), self._after(board, "")
        return (
            one is not None and other is not None and one.canonical().key == other.canonical().key
        )

    def _counts(self, board: str, moves: str) -> bool:
        position = self._after(board, "") if moves.isdecimal() else None
        return position is not None and moves == str(len(position.moves()))


def _most(holds: Callable[[str, str], bool], lines: Sequence[tuple[str, str]]) -> bool:
    return 2 * sum(holds(*line) for line in lines) > len(lines)

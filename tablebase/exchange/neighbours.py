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
from ..play.lines import separate
from ..play.review import follow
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
    has_side,
    holds_sides,
    joined_moves,
    order_by_file,
    reordered,
)
from .textfile import Row

_NAMES_OF_MOVER = (
    r"stm|((side|player|colou?r).?)?to.?(move|play)"
    r"|(current|next|active).?(player|side|colou?r|turn)"
)
_NAMES_OF_SIDE = rf"(whose.?)?turn|side|mover|{_NAMES_OF_MOVER}"
_LOOSE_NAMES_OF_SIDE = r"player|next|colou?r"
"""These may also head people's names, or moves."""
_NAMES_OF_RESULT = r".*(win|won|los|result|outcome|label|class|value).*"
_LOOSE_NAMES_OF_MOVES = r"(?!.*(best|good|legal|optimal|win|valid)).*(moves|uci|pgn|played).*|san"

Choice = Callable[[str, Sequence[int], Sequence[int]], InputError]
"""Makes the refusal of a file: from the doubt, and the two sets of columns that may be meant."""


class Neighbours:
    def __init__(self, grader: Grader, trial: Trial, header: Row, choice: Choice) -> None:
        self._grader = grader
        self._game = grader.game
        self._choice = choice
        self._trial = trial
        self._rows = trial.rows[trial.first_row :]
        self._names = [name.strip().lower() for name in header]
        self._width = max(map(len, trial.rows))
        self._others = [i for i in range(self._width) if i not in trial.reading.columns]

    def _unnamed_after(self, column: int) -> range:
        end = column + 1
        while end < self._width and not cell(self._names, end):
            end += 1
        return range(column + 1, end)

    def _called(self, pattern: str) -> int | None:
        return next((i for i in self._others if re.fullmatch(pattern, cell(self._names, i))), None)

    def of_moves(self, boards: Sequence[Trial]) -> Reading:
        """`boards` are the other columns that read as boards."""
        reading = self._trial.reading
        first, last = reading.columns[0], reading.columns[-1]
        for trial in boards:
            lines = [(trial.reading.text(row), reading.text(row)) for row in self._rows]
            lines = [(board, moves) for board, moves in lines if board]
            starts = (trial.named and lines) or _most(self._plays_from, lines)
            if starts and not _most(self._leads_to, lines):
                own = Neighbours(self._grader, trial, self._names, self._choice)
                return replace(own.completed(trial.reading), sequel=reading.columns)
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
        if not self.runs_on(reading):
            self._refuse_more_moves(reading, reading.columns)
        return reading

    def _refuse_more_moves(self, reading: Reading, columns: Sequence[int]) -> None:
        """For lists that fill a cell each, with unnamed cells after them."""
        last, rows = columns[-1], self._rows
        if self._trial.numeric:  # after `4453`, numbers are scores
            rows = [r for r in rows if self._names and self._grader.is_one_move(cell(r, last))]
        after = self._unnamed_after(last)
        if any(self._grader.resembles_moves(self._words(row, after)) for row in rows):
            raise self._choice(
                f"column {last + 2} may be a note or more moves",
                [*reading.columns, *reading.sequel],
                [reading.columns[0], after[-1]],
            )

    @property
    def _is_spread(self) -> bool:
        """Each move has a cell of its own."""
        return len(self._trial.reading.columns) > 1 or self._trial.single_moves

    def runs_on(self, reading: Reading) -> bool:
        """Whether moves in unnamed cells to the right belong to the list."""
        if reading.moves and self._is_spread:
            return True
        if not (self._names and reading.move_columns):
            return False
        # A delimiter that follows a whole list does not part its moves.
        last = reading.move_columns[-1]
        return not any(
            self._grader.has_several_moves(cell(row, last)) and cell(row, last + 1)
            for row in self._rows
        )

    def _may_be_moves(self, column: int) -> bool:
        if cell(self._names, column) or counts_rows(self._rows, column):
            return False
        return any(self._grader.resembles_a_move(cell(row, column)) for row in self._rows)

    def _words(self, row: Row, columns: Sequence[int]) -> str:
        """Those cells, unless they are one number, which is likelier a score."""
        text = joined_moves([cell(row, i) for i in columns])
        return "" if re.fullmatch(r"[-+]?\d+", text) else text

    def completed(self, reading: Reading) -> Reading:
        """With what its boards cannot be read without."""
        side = reading.side
        if side is None:
            side = self._side() if self._needs_side else self._side_to_confirm()
        return replace(reading, side=side, order=self._order())

    def of_boards(self) -> Reading:
        reading = self.completed(self._trial.reading)
        if reading.side is None and self._needs_side:
            self._refuse_loose_side(reading)
        column = self._called(NAMES_OF_MOVES)
        if column is None:
            self._refuse_loose_moves(reading)
        elif self._follows(reading, column):
            reading = replace(reading, sequel=(column,))
            if not self.runs_on(reading):
                self._refuse_more_moves(reading, reading.sequel)
        return reading

    def _refuse_loose_side(self, reading: Reading) -> None:
        for column in self._others:
            is_result = re.fullmatch(_NAMES_OF_RESULT, cell(self._names, column))
            if not is_result and holds_sides(self._trial.fitting, column):
                raise self._choice(
                    f"column {column + 1} may be a note or the side to move",
                    reading.columns,
                    [*reading.columns, column],
                )

    def _refuse_loose_moves(self, reading: Reading) -> None:
        """Moves with no name, or an unclear one, may be to play or may be somebody's answer."""
        rows = self._trial.fitting
        last = max(*reading.columns, reading.side or 0)
        after = self._unnamed_after(last)
        if any(self._grader.is_list(self._words(row, after)) for row in rows):
            raise self._doubt_about_moves(reading, after)
        for column in self._others:
            name = cell(self._names, column)
            if name and not re.fullmatch(_LOOSE_NAMES_OF_MOVES, name):
                continue
            lines = [(reading.text(row), self._words(row, [column])) for row in rows]
            lines = [(board, moves) for board, moves in lines if self._grader.is_list(moves)]
            if any(starmap(self._plays_from, lines)) and not _most(self._leads_to, lines):
                raise self._doubt_about_moves(reading, [column])

    def _doubt_about_moves(self, reading: Reading, columns: Sequence[int]) -> InputError:
        return self._choice(
            f"column {columns[0] + 1} may be a note or moves to play",
            reading.columns,
            [*reading.columns, *columns],
        )

    def _order(self) -> tuple[int, ...]:
        """Boards with no break between rows may run by columns. The more legal reading wins."""
        order = order_by_file(self._grader.cell_names)
        texts = self._trial.texts
        by_rows = sum(self._grader.grade(text, False) == LEGAL for text in texts)
        by_columns = sum(
            self._grader.grade(reordered(text, order), False) == LEGAL for text in texts
        )
        return order if by_columns > max(by_rows, len(texts) / 2) else ()

    @property
    def _grade_of_o_first(self) -> int:
        start = self._game.notation.board(self._game.start).removesuffix(" X")
        return self._grader.grade(f"{start} O", False)

    @property
    def _needs_side(self) -> bool:
        """A board may end in its side to move, its stones do not tell, and some do not say."""
        if self._grade_of_o_first < (LEGAL if self._game.codec.keeps_turn else WELL_FORMED):
            return False
        return not all(map(has_side, self._trial.texts or [""]))

    def _side_to_confirm(self) -> int | None:
        """Where the stones tell whose turn it is, a row that says otherwise is a bad row."""
        column = self._called(_NAMES_OF_MOVER)
        if column is None or self._grade_of_o_first < WELL_FORMED:
            return None
        texts = [cell(row, column).lower() for row in self._trial.fitting]
        return column if all(text in SIDES for text in texts) else None

    def _side(self) -> int | None:
        rows = self._trial.fitting or self._rows
        columns = self._trial.reading.columns
        for pattern in (_NAMES_OF_SIDE, _LOOSE_NAMES_OF_SIDE):
            for column in self._others:
                if re.fullmatch(pattern, cell(self._names, column)) and self._is_side(column):
                    return column
        for column in (max(columns) + 1, min(columns) - 1):
            unnamed = column in self._others and not cell(self._names, column)
            if unnamed and holds_sides(rows, column):
                return column
        return None

    def _is_side(self, column: int) -> bool:
        """For a column with such a name. Under `turn`, there may be a count of turns."""
        name = self._names[column]
        texts = {cell(row, column) for row in self._rows} - {""}
        if texts and all(re.fullmatch(r"[-+]?[012](\.0)?", text) for text in texts):
            raise InputError(
                f"the column '{name}' has numbers, and people number the sides in several ways. "
                "Write X or O in it, or rename it if it is not the side to move."
            )
        if re.fullmatch(_LOOSE_NAMES_OF_SIDE, name):
            return holds_sides(self._trial.fitting or self._rows, column)
        return not all(map(str.isdecimal, texts))

    def _follows(self, reading: Reading, column: int) -> bool:
        """A column called `moves` may also count the legal moves, or tell how the board arose."""
        lines = [(reading.text(row), cell(row, column)) for row in self._trial.fitting]
        if "good_moves" in self._names or {"terminal", "line"} <= set(
            self._names
        ):  # a file of our own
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
            return follow(self._game, board, played, lambda table: True).line.end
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

"""Finding where a file keeps its positions: by what its first rows hold, and then by names."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from .. import words
from ..errors import InputError
from ..game.position import Position
from ..play.lines import numbered_moves
from .neighbours import Neighbours
from .reading import (
    LEGAL,
    NAMES_OF_MOVES,
    Grader,
    Reading,
    Trial,
    board_and_side,
    board_then_moves,
    cell,
    every_trial,
    trials_of,
)
from .textfile import WHOLE_LINES, Dialect, Row, is_blank


class Layout(NamedTuple):
    dialect: Dialect
    header: Row
    """Empty if there is none."""
    first_row: int
    titles: int
    """Rows of text above the table."""
    guessed: bool
    """Nothing but its look says that the header is no data."""
    reading: Reading
    runs_on: bool = False
    """Moves in unnamed cells to the right belong to the list."""


class Request(NamedTuple):
    name: str
    """The file's, for messages."""
    column: str | None
    header: bool | None
    encoding: str | None = None
    sheet: str | None = None


class NothingFound(InputError):
    """No column holds positions."""


_PREFERENCES: Sequence[Callable[[Trial], object]] = (
    lambda trial: trial.named and not trial.reading.moves,
    lambda trial: not trial.numeric,
    lambda trial: trial.named,
    lambda trial: not trial.reading.moves,
    lambda trial: not trial.single_moves,
)


def find(grader: Grader, samples: Mapping[Dialect, Sequence[Row]], request: Request) -> Layout:
    """`samples` has the first rows as each dialect splits them, the likeliest first."""
    if all(map(is_blank, next(iter(samples.values())))):
        raise NothingFound(f"{request.name} is empty. Give a file of boards or move lists.")
    trials = {dialect: _trials(grader, rows, request) for dialect, rows in samples.items()}
    scores = {
        dialect: max((_score(trial, dialect, len(samples)) for trial in own), default=0)
        for dialect, own in trials.items()
    }
    best = max(scores.values())
    likely = [dialect for dialect in trials if 2 * scores[dialect] > best]
    # A header that names the position settles the delimiter, however many rows are bad.
    headed = [d for d in trials if d.delimiter in "\t;," and any(map(_is_headed, trials[d]))]
    if headed:
        likely = [dialect for dialect in headed if dialect in likely] or headed
    for dialect in likely or trials:
        found = _favourites(trials[dialect], request)
        if found and WHOLE_LINES in likely and _is_plain_list(found, trials[WHOLE_LINES]):
            dialect = WHOLE_LINES
            found = _favourites(trials[WHOLE_LINES], request)
        if len(found) > 1 and all(t.numeric and t.single_moves and not t.names for t in found):
            break  # these are only some of a row of numbers, which cannot be read whole
        if len(found) > 1:
            options = words.listed((_spelling(t.names, t.reading.columns) for t in found[:6]), "or")
            raise InputError(
                f"{request.name} has positions in more than one place. "
                f"Choose with --column {words.echo(options)}."
            )
        if found and request.column is None and found[0].may_lack_a_move:
            last = found[0].reading.columns[-1] + 1
            raise InputError(
                f"the first column of {request.name} may be row numbers or first moves. "
                f"Choose with --column 1:{last} or 2:{last}."
            )
        if found and request.column is None and _cuts_lists(dialect, found[0]):
            return _layout(WHOLE_LINES, Trial(grader, samples[WHOLE_LINES], [0], True), request)
        if found:
            layout = _layout(dialect, found[0], request)
            layout = _with_neighbours(grader, layout, found[0], trials[dialect], request)
            return layout._replace(reading=replace(layout.reading, has_lines=found[0].has_lines))
    raise NothingFound(_nothing_found(grader, samples, request))


def _is_headed(trial: Trial) -> bool:
    return trial.named and len(trial.names) > 1


def _cuts_lists(dialect: Dialect, trial: Trial) -> bool:
    """Spaces part the moves of a list, unless a header gives each a column."""
    names = trial.names
    spread = trial.single_moves or len(trial.reading.columns) > 1
    if dialect.delimiter != " " or not (trial.reading.moves and spread):
        return False
    top = next(filterfalse(is_blank, trial.rows))
    return len(names) == 1 or (not names and (trial.reading.columns[0] == 0 or len(top) == 1))


def _with_neighbours(
    grader: Grader, layout: Layout, trial: Trial, others: Sequence[Trial], request: Request
) -> Layout:
    def choice(doubt: str, *options: Sequence[int]) -> InputError:
        spelt = words.listed((_spelling(layout.header, columns) for columns in options), "or")
        return InputError(f"in {request.name}, {doubt}. Choose with --column {words.echo(spelt)}.")

    neighbours = Neighbours(grader, trial, layout.header, choice)
    if request.column is not None:
        reading = trial.reading if trial.reading.moves else neighbours.completed(trial.reading)
        # A range says where a list ends; a name says only where it begins.
        is_open = bool(layout.header) and len(reading.move_columns) == 1
        return layout._replace(reading=reading, runs_on=is_open and neighbours.runs_on(reading))
    if not trial.reading.moves:
        reading = neighbours.of_boards()
        return layout._replace(reading=reading, runs_on=neighbours.runs_on(reading))
    boards = [
        other
        for other in others
        if not other.reading.moves and (other.named or 2 * len(other.fitting) > len(trial.fitting))
        if set(other.reading.columns).isdisjoint(trial.reading.columns)
    ]
    reading = neighbours.of_moves(boards)
    return layout._replace(reading=reading, runs_on=neighbours.runs_on(reading))


def _trials(grader: Grader, rows: Sequence[Row], request: Request) -> list[Trial]:
    if request.column is None:
        return [trial for trial in every_trial(grader, rows) if _is_plausible(trial)]
    columns, header = _columns_called(rows, request.column)
    if len(columns) > 1:
        # Between a board's name and that of its moves there may be other columns.
        named = header is not None and re.fullmatch(
            NAMES_OF_MOVES, cell(rows[header], columns[-1]).lower()
        )
        if trial := board_then_moves(grader, rows, [columns[0], columns[-1]] if named else columns):
            return [trial]
    trials = list(trials_of(grader, rows, columns)) if columns else []
    if len(columns) > 1 and not any(LEGAL in trial.grades for trial in trials):
        sided = board_and_side(grader, rows, columns)
        return [sided] if sided else trials
    return trials


def _is_plausible(trial: Trial) -> bool:
    """Some row numbers and ratings look like moves."""
    filled = [row for row in trial.rows if not is_blank(row)]
    if trial.named or not trial.numeric or max(map(len, filled)) == 1:
        return True
    return 3 * len(trial.fitting) >= len(filled) and not trial.counts_rows


def _score(trial: Trial, dialect: Dialect, dialects: int) -> int:
    """A delimiter earns nothing by the rows that it leaves whole."""
    return sum(len(row) > 1 or dialect == WHOLE_LINES or dialects == 1 for row in trial.fitting)


def _favourites(trials: list[Trial], request: Request) -> list[Trial]:
    best = max((len(trial.fitting) for trial in trials), default=0)
    if not best:
        return [trial for trial in trials if trial.named or request.column][:1]
    trials = [trial for trial in trials if 2 * len(trial.fitting) > best]
    # A column that the header calls the position is the whole of it.
    named = {i for trial in trials if trial.named for i in trial.reading.columns}
    trials = [trial for trial in trials if trial.named or named.isdisjoint(trial.reading.columns)]
    spans = [set(trial.reading.columns) for trial in trials]
    trials = [t for t, own in zip(trials, spans, strict=True) if not any(own < s for s in spans)]
    for prefers in _PREFERENCES:
        trials = list(filter(prefers, trials)) or trials
    if all(len(trial.reading.columns) > 1 for trial in trials):
        most = max(sum(trial.grades) for trial in trials)
        trials = [trial for trial in trials if sum(trial.grades) == most]
    # Of two orders that read the same columns equally well, the first is the usual one.
    return list({frozenset(t.reading.columns): t for t in reversed(trials)}.values())[::-1]


def _is_plain_list(found: list[Trial], whole: list[Trial]) -> bool:
    """`3,4,5` or `b2, a1` on a line of its own is one position, not several columns."""
    trial = found[0]
    if trial.header is not None and len(trial.rows[trial.header]) > 1:
        return False
    if len(found) > 1:
        return max(len(other.fitting) for other in whole) >= len(trial.fitting)
    every_column = len(trial.reading.columns) >= max(map(len, trial.fitting))
    return every_column and (trial.reading.moves or trial.texts[0][0].isdigit())


def _columns_called(rows: Sequence[Row], column: str) -> tuple[Sequence[int], int | None]:
    """The columns that a name, a number or FIRST:LAST means, and the row that names them."""
    wanted = column.strip()
    for parts in ([wanted], [part.strip() for part in wanted.split(":", 1)]):
        numbers = all(re.fullmatch("[0-9]{1,9}", part) for part in parts)
        for fold in () if numbers else (str, str.lower):
            for index, row in enumerate(rows):
                names = [fold(name.strip()) for name in row]
                if all(fold(part) in names for part in parts):
                    if len(parts) == 1 and names.count(fold(wanted)) > 1:
                        raise InputError(
                            f"several columns are called '{words.echo(column)}'. "
                            "Give --column its number, from 1."
                        )
                    first, last = (names.index(fold(parts[end])) for end in (0, -1))
                    return range(first, last + 1) or (first, last), index
        if numbers and all(0 < int(part) <= max(map(len, rows)) for part in parts):
            first, last = int(parts[0]) - 1, int(parts[-1]) - 1
            return range(first, last + 1) or (first, last), None
    return (), None


def _layout(dialect: Dialect, trial: Trial, request: Request) -> Layout:
    rows = trial.rows
    header = trial.header
    first = trial.first_row
    top = next(index for index, row in enumerate(rows) if not is_blank(row))
    if request.header is False:
        header, first = None, top
    elif request.column and (named := _columns_called(rows, request.column)[1]) is not None:
        header, first = named, named + 1
    elif request.header and header is None:
        header, first = top, top + 1
    titles = sum(not is_blank(row) for row in rows[: first if header is None else header])
    guessed = header is not None and not (trial.named or request.header or request.column)
    names = [] if header is None else rows[header]
    return Layout(dialect, names, first, titles, guessed, trial.reading)


def _spelling(header: Row, columns: Sequence[int]) -> str:
    """How --column would name them."""
    names = [cell(header, column) for column in range(len(header))]
    ends = list(dict.fromkeys(columns)) if len(columns) < 3 else [min(columns), max(columns)]
    clear = all(re.search(r"\D", cell(names, i)) and names.count(names[i]) == 1 for i in ends)
    return ":".join(names[i] if clear else str(i + 1) for i in ends)


def _nothing_found(
    grader: Grader, samples: Mapping[Dialect, Sequence[Row]], request: Request
) -> str:
    if request.column is not None:
        split = [rows for dialect, rows in samples.items() if dialect.delimiter != " "]
        widest = max((row for rows in split for row in rows[:10]), key=len)
        return (
            f"{request.name} has no column '{words.echo(request.column)}'. "
            f"Give one of {words.echo(', '.join(widest))}, or a number from 1."
        )
    game = grader.game
    moves = " ".join(list(Position.start(game).moves())[:1])
    advice = "Give --column to see each row's reason."
    lines = [" ".join(row) for row in samples.get(WHOLE_LINES) or next(iter(samples.values()))]
    has_numbers = any(re.search(r"\b\d(\W{1,4}\d){2}|^\d*0", line) for line in lines)
    if grader.codes:
        advice = f"Check the codes of --cells. {advice}"
    elif has_numbers and re.search(r"\d", game.notation.board(game.start)):
        advice = f"Write each board in that form. {advice}"
    elif has_numbers:
        advice += " Numbers are read as cells with --cells 1,-1,0"
        is_open = grader.base is None and numbered_moves(game)
        advice += ", and as moves with --zero-based or --one-based." if is_open else "."
    return (
        f"no column of {request.name} holds boards or move lists of {game.variant}, such as "
        f"{words.echo(game.notation.board(game.start))} or {moves}. {advice}"
    )

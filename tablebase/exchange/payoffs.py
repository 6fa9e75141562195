"""A payoff table as people write it: with or without names, titles, decimal commas or fractions."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import BinaryIO

from .. import limits, words
from ..errors import InputError
from ..play.matrix import Payoffs
from . import formats, gambit, workbook
from .reading import cell
from .textfile import DIALECTS, WHOLE_LINES, Dialect, Row, Text, is_blank, opened

_OTHER_ROWS = 100  # titles, names and comments
_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_SUMMARY = r"(row |column |grand )?(totals?|sum|mean|average|min|max|minimum|maximum)"
_LONGEST_NUMBER = 400  # characters
_FAILED_NUMBER = r"[-+]?(inf(inity)?|∞|nan)|n/?a|#(n/a|div/0!|num!|value!|ref!|name\?|null!)"
_PAIR = r"\(?\s*([-+]?\d+)\s*,\s*([-+]?\d+)\s*\)?"
_UNIT = r"[(\[].*|[$€£¥%]|[kcm]?[gm]|s|pts?|points|usd|eur|gbp|euros|dollars"
_CURRENCY = r"[A-Z]{1,2}\$|USD|EUR|GBP|CHF|JPY|Rs|kr"
_BRACKETS = r"(?m)^[ \t]*(?:\w+ ?= ?)?(?:[\w.]+\()?(?=[\[{]\s*[-+.\d\[{])"
_GROUPED = r"[1-9][0-9]{{0,2}}(?:[{} '\u00a0\u202f][0-9]{{3}})+"


@lru_cache(1 << 16)
def _number(text: str, point: str) -> Fraction | None:
    """None also for one that is beyond the range of a double."""
    if not (parts := _parts(text, point)):
        return None
    if len(text) > _LONGEST_NUMBER or not all(map(_is_in_range, parts)) or not float(parts[1]):
        return None
    top, bottom = (Fraction(part) if float(part) else Fraction(0) for part in parts)
    return top / bottom if abs(top / bottom) < sys.float_info.max else None


def _is_in_range(number: str) -> bool:
    size = abs(float(number))
    return math.isfinite(size) if size else not re.match(r"[^e]*[1-9]", number)


def _parts(text: str, point: str) -> tuple[str, str] | None:
    """A number and its divisor, as Python writes them."""
    text = re.sub(r"^\((.*)\)$", r"-\1", re.sub("[\u2212–$€£]", _sign, text).strip().lower())
    thousands = "." if point == "," else ","
    found = re.fullmatch(rf"([-+]?)\s*({_GROUPED.format(thousands)})((?:[{point}][0-9]*)?)", text)
    if found:
        text = found[1] + re.sub(r"\D", "", found[2]) + found[3]
    elif thousands in text:
        return None
    found = re.fullmatch(
        rf"([-+]?)\s*({_DECIMAL})(?:\s*/\s*({_DECIMAL})|\s*(%))?", text.replace(point, ".")
    )
    return (found[1] + found[2], "100" if found[4] else found[3] or "1") if found else None


def _sign(mark: re.Match[str]) -> str:
    return "" if mark[0] in "$€£" else "-"


@lru_cache(1 << 16)
def _is_number(text: str) -> bool:
    """Or stands in the place of one. Such a cell is refused, and never taken for a name."""
    failed = re.fullmatch(_FAILED_NUMBER, text.strip().lower())
    return bool(failed) or any(_parts(text, point) for point in ".,")


def _resembles_a_number(text: str) -> bool:
    """As `3*`, `3 pts`, `½` and `¥5` do, and the dash that stands for a missing one."""
    if re.fullmatch(r"\s*(#\d+|\d+(st|nd|rd|th)\b.*)", text):
        return False
    bare = re.sub(rf"^\s*(?:{_CURRENCY})?\W*", "", text)
    return bare[:1].isnumeric() or bool(re.fullmatch(r"\s*[-–—?]+\s*", text))


def _may_be_payoffs(texts: Sequence[str]) -> bool:
    return 2 * sum(map(_resembles_a_number, texts)) >= len(texts) > 0


def _is_corner(text: str) -> bool:
    """It shows that the cells beside it and under it are names."""
    return not text.strip() or bool(re.search(r"[^\W\d]\s*[/\\]|^\s*[/\\]|\\", text))


def read_payoffs(
    path: Path, header: bool | None, encoding: str | None = None, sheet: str | None = None
) -> Payoffs:
    name = str(path)
    with opened(path) as file:
        file.seek(0)
        if file.read(4) == workbook.SIGNATURE:
            return _of_workbook(file, name, sheet).payoffs(header)
        if sheet is not None:
            raise InputError(f"{name} is no workbook. Leave out --sheet.")
        text = Text(file, name, encoding).whole()
        if formats.is_gambit(name, head := text.head()):
            return gambit.read(text.read(), name)
        if formats.is_json(name, head) and re.search(r'\{\s*"', head):
            raise InputError(
                f"{name} has JSON objects. Give a list of rows, as in [[0, 1], [1, 0]]."
            )
        if re.search(_BRACKETS, head) and (table := _of_brackets(text.read(), name)):
            return table.payoffs(header)
        splits = {d.delimiter: _filled_rows(text, d) for d in DIALECTS}
    scores = {
        mark: sum(_is_number(c) for row in rows.values() if len(row) > 1 for c in row)
        for mark, rows in splits.items()
    }
    # Decimal commas double the count of a comma, and digits in groups raise that of a space.
    marks = [mark for mark in scores if 4 * scores[mark] > max(scores.values())]
    mark = next(iter(marks), WHOLE_LINES.delimiter)
    return _Table(name, splits[mark], mark).payoffs(header)


def _of_workbook(file: BinaryIO, name: str, sheet: str | None) -> "_Table":
    with workbook.sheets(file, name, sheet) as copies:
        if len(copies) > 1:
            raise workbook.several(name, list(copies), "cells")
        (copy,) = copies.values()
        return _Table(name, _filled_rows(Text(copy, name).whole(), workbook.DIALECT), ",")


def _of_brackets(text: str, name: str) -> "_Table | None":
    """As NumPy, JSON, MATLAB and Mathematica write an array. None if they are part of names."""
    opening = re.search(_BRACKETS, text)
    assert opening
    array = text[opening.end() :].translate(str.maketrans("{}", "[]"))
    array, rest = array[: array.rfind("]") + 1], array[array.rfind("]") + 1 :]
    inner = array[1:-1].strip()
    if not inner.startswith("["):
        rows = re.split("[;\n]", inner)
        is_sound = bool(array) and not re.search(r"[][]", inner)
    else:
        rows = re.findall(r"\[([^][]*)\]", inner)
        is_sound = not re.sub(r"\[[^][]*\]|[\s,]", "", inner)
    if not is_sound or "(" in array or not re.fullmatch(r"(,\s*dtype=[\w.]+)?[\s);,]*", rest):
        if not inner.startswith("[") and rest.split("\n")[0].strip():
            return None
        raise InputError(
            f"{name} is no array of rows, with one number in each cell. "
            "Give what the row player wins, as in [[3, -1], [-2, 1]]."
        )
    cells = [re.findall(r"""[^\s,"']+""", row) for row in rows]
    if odd := next((text for row in cells for text in row if not _is_number(text)), None):
        raise InputError(f"'{words.echo(odd)}' in {name} is not a number. Give every payoff.")
    return _Table(name, {number: row for number, row in enumerate(cells, 1) if row}, ",")


def _filled_rows(text: Text, dialect: Dialect) -> dict[int, Row]:
    """By their numbers. One more than a table can have will get it refused."""
    filled = _without_rules(text.rows(dialect), dialect.delimiter)
    return dict(islice(filled, limits.STRATEGIES + _OTHER_ROWS + 1))


def _without_rules(rows: Iterator[Row], delimiter: str) -> Iterator[tuple[int, Row]]:
    """Dashes in separate cells may also be missing payoffs. Then they stay, to be refused."""
    drawn: Row = []
    above = numeric = 0
    for number, row in enumerate(rows, 1):
        if is_blank(row):
            continue
        if _is_rule(row):
            is_unbroken = sum(bool(text.strip()) for text in row) == 1 or "+" in "".join(row)
            if delimiter in "| ":
                is_in_place = not numeric or (above == 1 and delimiter == "|")
                is_in_place = is_in_place or (above == 1 and "---" in row[0])
            else:
                is_in_place = above > 0 and not numeric
            if is_unbroken or is_in_place or row == drawn:
                drawn = row
                continue
        above += len(row) > 1
        numeric += len(row) > 1 and any(map(_is_number, row[-2:]))
        yield number, row


def _is_rule(row: Row) -> bool:
    """A line drawn under the names, as in Markdown."""
    line = "|".join(row)
    return not line.strip("-=:+| \t") and bool(re.search(r"[-=]{2}|:-|-:|^\|\s*-\s*\|.*\|$", line))


def _indent(row: Row) -> int:
    return next(column for column, text in enumerate(row) if text.strip())


def _are_decimals(texts: list[str]) -> bool:
    """Each has a comma between two whole numbers, but nobody would write pairs like these."""
    if not all(re.fullmatch(r"[-+]?\d+,\d+", text) for text in texts):
        return False
    return (
        any(re.search(r",0\d|^-0,", text) for text in texts)
        or all(text.startswith("0,") for text in texts)
        or all(re.fullmatch(r"[-+]?\d,\d\d+", text) for text in texts)
    )


class _Table:
    def __init__(self, name: str, lines: dict[int, Row], delimiter: str) -> None:
        self._name, self._delimiter = name, delimiter
        self._refuse_beyond(len(lines) - _OTHER_ROWS)
        for row in lines.values():
            while not row[-1].strip():
                row.pop()
        # `#1` with payoffs after it is a name, not a comment.
        self._lines = {
            n: row
            for n, row in lines.items()
            if not row[0].startswith("#") or (len(row) > 1 and all(map(_is_number, row[1:])))
        }

    def payoffs(self, header: bool | None) -> Payoffs:
        names, body = self._names_and_body(header)
        width = max(map(len, (names, *body.values())))
        left = min(map(_indent, body.values()))
        top = next(iter(body))
        if not names and header is not False and (header or self._is_header(body, left)):
            names = body.pop(top)
        firsts = [cell(row, left) for row in body.values()]
        if header is not None:
            named = header
        elif 2 * sum(not _is_number(text) for text in firsts) > len(firsts):
            named = width > left + 1
        else:
            whole = len(names) == width > left + 1
            named = whole and (top not in body or self._first_column_is_names(names[left], firsts))
        has_corner = bool(names) and (len(names) < width or _is_corner(names[left]))
        if header is None and named and not has_corner and top in body:
            self._refuse_odd_numbers(firsts, "the first column")
        columns = range(left + named, width)
        self._refuse_beyond(max(len(body), len(columns)))
        if not body or not columns:
            raise InputError(f"{self._name} has names but no payoffs. Try --no-header.")
        if header is None and named and not names:
            self._refuse_numbered_names(body, columns)
        if names and not names[0].strip() and len(names) < width:
            raise InputError(
                f"{self._name} has more numbers in a row than names above them. "
                "Give every cell one number: what the row player wins."
            )
        names = [text.strip() for text in names[-len(columns) :]]
        if sums := [name for name in (*names, *firsts) if re.fullmatch(_SUMMARY, name.lower())]:
            raise InputError(
                f"'{sums[0]}' in {self._name} looks like a summary, not a strategy. "
                "Remove or rename it."
            )
        return Payoffs(
            [(named and text) or str(number) for number, text in enumerate(firsts, 1)],
            names if len(names) == len(columns) else [str(n + 1) for n in range(len(columns))],
            self._gains(body, columns),
        )

    def _refuse_beyond(self, strategies: int) -> None:
        if strategies > limits.STRATEGIES:
            raise InputError(
                f"{self._name} gives a player over {limits.STRATEGIES} strategies. Leave some out."
            )

    def _refuse_numbered_names(self, body: dict[int, Row], columns: range) -> None:
        top = [cell(next(iter(body.values())), i) for i in columns]
        rising = all(map(str.isdecimal, top)) and all(float(a) < float(b) for a, b in pairwise(top))
        if rising and len(body) - 1 == len(columns) > 1:
            raise InputError(
                f"the first row of {self._name} may be names or payoffs. "
                "Add --header if it is names, or else put a row of names above it."
            )

    def _names_and_body(self, header: bool | None) -> tuple[Row, dict[int, Row]]:
        """The last row of words above the numbers, and the rows from the first of numbers on."""
        lines = self._lines
        numbered = [n for n, row in lines.items() if _is_number(row[-1])]
        numbered = numbered or [n for n, row in lines.items() if any(map(_is_number, row[1:]))]
        wide = [n for n in numbered if len(lines[n]) > 1] or numbered
        if not wide:
            pairs = any(re.search(r"\d\s*[,;]\s*-?\d", c) for row in lines.values() for c in row)
            fix = "Give the row player's payoff alone" if pairs else "Give a table of payoffs"
            raise InputError(f"{self._name} has no row of numbers. {fix}, one number a cell.")
        width = max(len(lines[n]) for n in wide)
        full = (n for n, row in lines.items() if len(row) == width and any(map(_is_number, row)))
        begun = (n for n, row in lines.items() if len(row) > 1 and _is_number(row[0]))
        first = min(wide[0], next(full), next(begun, wide[0]))
        above = [row for n, row in lines.items() if n < first]
        names = [row for row in above if len(row) >= width - 1 or (len(row) > 2 and not row[0])]
        left = min(_indent(lines[n]) for n in wide)
        for n, row in lines.items():
            if n < first and len(row) == width and not (header or _is_corner(row[left])):
                self._refuse_odd_numbers(row[left:], f"row {n}")
        self._refuse_units(names, width)
        return names[-1] if names else [], {n: row for n, row in lines.items() if n >= first}

    def _refuse_odd_numbers(self, texts: Sequence[str], place: str) -> None:
        """Taken for names, they would leave the game a strategy short."""
        if _may_be_payoffs(texts):
            odd = words.echo(next(filter(_resembles_a_number, texts)))
            raise InputError(
                f"'{odd}' in {place} of {self._name} may be a name or a payoff. "
                "Write payoffs as plain numbers, and begin names with a letter."
            )

    def _is_title(self, row: Row, below: Row) -> bool:
        """Spaces also part the words of a title, which may be as many as the columns."""
        are_units = len(set(below)) < len(below) or any(
            re.fullmatch(_UNIT, text) for text in below if len(text) > 1 or not text.isalpha()
        )
        return self._delimiter == " " and max(map(len, row)) > 2 and not are_units

    def _refuse_units(self, rows: list[Row], width: int) -> None:
        """Of two full rows of words, either may be the names."""
        full = [row for row in rows if len(row) == width > 1 and all(map(str.strip, row[1:]))]
        if len(full) < 2 or self._is_title(*full[-2:]):
            return
        if len(set(full[-2][1:])) >= len(set(full[-1][1:])):
            second = words.echo(", ".join(filter(None, full[-1])))
            raise InputError(
                f"{self._name} has two rows of words above its payoffs, and '{second}' may be "
                "units. Keep only the names."
            )

    def _is_header(self, body: dict[int, Row], left: int) -> bool:
        """Names may be numbers, as in a game of showing fingers. Then the corner tells."""
        top, *rest = (row[left:] for row in body.values())
        corner = cell(top, 0)
        firsts = [cell(row, 0) for row in rest]
        if not rest or _is_number(corner):
            return False
        return not corner or bool(re.search(r"[/\\]", corner)) or top[1:] == firsts

    def _first_column_is_names(self, title: str, texts: list[str]) -> bool:
        """Under a row of names, numbers in the first column may be payoffs or names."""
        if not title.strip() or re.search(r"[/\\]", title):
            return True
        if len(texts) > 1 and texts == [str(n + 1) for n in range(len(texts))]:
            raise InputError(
                f"the first column of {self._name} counts 1, 2, ... and may be names or payoffs. "
                "Add --header if it is names, or --no-header."
            )
        return False

    def _gains(self, body: dict[int, Row], columns: range) -> list[list[Fraction]]:
        cells = {(n, i): cell(row, i) for n, row in body.items() for i in columns}
        self._refuse_pairs(list(cells.values()))
        readings = [{at: _number(text, point) for at, text in cells.items()} for point in ".,"]
        plain, comma = sorted(readings, key=lambda numbers: list(numbers.values()).count(None))
        if unread := [at for at in cells if plain[at] is None]:
            raise self._fault(*unread[0], cells[unread[0]])
        if None not in comma.values() and (unsure := [a for a in cells if plain[a] != comma[a]]):
            text = cells[unsure[0]]
            if self._delimiter == ";" or ("," in text and self._delimiter != ","):
                raise InputError(
                    f"'{text}' in row {unsure[0][0]} of {self._name} may have decimals or "
                    "thousands. Write it with no separator, or add a 0 to its decimals."
                )
        return [[plain[n, i] or Fraction(0) for i in columns] for n in body]

    def _refuse_pairs(self, texts: list[str]) -> None:
        """With a comma in every cell, these may be both players' payoffs."""
        pairs = list(takewhile(bool, (re.fullmatch(_PAIR, text) for text in texts)))
        if len(pairs) < max(len(texts), 2) or any(len(text) > _LONGEST_NUMBER for text in texts):
            return
        sums = {int(pair[1]) + int(pair[2]) for pair in pairs if pair}
        if len(sums) == 1 or not _are_decimals(texts):
            raise InputError(
                f"'{words.echo(texts[0])}' in {self._name} may be a pair of payoffs, or have a "
                "decimal comma. Give each cell one number, what the row player wins, with a point."
            )

    def _fault(self, line: int, column: int, text: str) -> InputError:
        found = f"'{words.echo(text)}' is not a number" if text else "a payoff is missing"
        if any(_parts(text, point) and _number(text, point) is None for point in ".,"):
            found = f"'{words.echo(text)}' is out of range"
        return InputError(
            f"{found} in row {line}, column {column + 1} of {self._name}. "
            "Give every cell one number: what the row player wins."
        )

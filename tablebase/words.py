"""Numbers, sizes and users' text as they appear in messages."""

import difflib
import math
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

_LONGEST_ECHO = 120


def counted(number: int, one: str, many: str = "") -> str:
    """`1 ply`, `1,440 games`."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def plies(number: int) -> str:
    return counted(number, "ply", "plies")


def roughly(number: int) -> str:
    """A count to two figures: `35 million`."""
    if number < 10**6:
        return f"{number:,}" if number < 1000 else f"{int(float(f'{number:.2g}')):,}"
    for power, name in ((6, "million"), (9, "billion"), (12, "trillion")):
        if number < 995 * 10**power:
            return f"{float(f'{number / 10**power:.2g}'):g} {name}"
    return f"10^{round(math.log10(number))}"


def size(count: int) -> str:
    """Bytes in decimal units: `29.6 MB`."""
    for power, unit in enumerate(("bytes", "kB", "MB", "GB", "TB", "PB")):
        if count < 999.5 * 1000**power:
            return f"{count / 1000**power:.3g} {unit}"
    return f"{roughly(count)} bytes"


def duration(seconds: int) -> str:
    for length, unit in ((31_557_600, "year"), (86_400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= 2 * length:
            return f"{roughly((seconds + length // 2) // length)} {unit}s"
    return counted(seconds, "second")


def outlook(low: float, high: float, max_score: float | None) -> str:
    """Bounds on a value or a score: `at least a draw`, `from -6 to -2`."""
    top = max_score or 1
    names = {end: f"{end:+}" if end else "0" for end in (low, high)}
    if max_score is None:
        names = {-1: "a loss", 0: "a draw", 1: "a win"}
    if low == high:
        return names[low] if max_score is None else f"a score of {names[low]}"
    if low <= -top:
        return "nothing is known" if high >= top else f"at most {names[high]}"
    return f"at least {names[low]}" if high >= top else f"from {names[low]} to {names[high]}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    *most, last = items
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def some(items: Sequence[str], conjunction: str, most: int) -> str:
    """`a, b and 7 more`."""
    more = [f"{len(items) - most:,} more"] if len(items) > most + 1 else items[most:]
    return listed([*items[:most], *more], conjunction)


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets a number, so that no column hides another."""
    result: dict[str, None] = {}
    for name in names:
        candidate, number = name, 0
        while candidate in result or (number and candidate in names):
            number += 1
            candidate = f"{name}_{number}"
        result[candidate] = None
    return list(result)


def echo(text: str) -> str:
    """A user's text, made safe for a one-line message."""
    line = "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))
    return line if len(line) <= _LONGEST_ECHO else line[:_LONGEST_ECHO] + "..."


def nearest(word: str, known: Iterable[str]) -> list[str]:
    return difflib.get_close_matches(word, list(known), n=3, cutoff=0.6)


def did_you_mean(names: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if there is no name to offer."""
    distinct = list(dict.fromkeys(names))
    return f" Did you mean {listed(distinct, 'or')}?" if distinct else ""


def command(*words: str | Path) -> str:
    """A command line that can be pasted into a shell."""
    return shlex.join(["tablebase", *map(str, words)])

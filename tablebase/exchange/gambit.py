"""Gambit's .nfg: a game in strategic form, as a list of payoffs or of outcomes."""

import re
from fractions import Fraction

from .. import limits, words
from ..errors import InputError
from ..play.matrix import Payoffs

_TOKEN = r'"(?>(?:[^"\\]|\\.)*)"|[{}]|[^\s{},"]+|"'
_DIGITS = "[0-9]{1,100}"
_DECIMAL = rf"(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]{{1,2}})?"
_NUMBER = rf"[-+]?(?:{_DECIMAL}|{_DIGITS}/(?!0+$){_DIGITS})"

Pair = tuple[Fraction, Fraction]


class _Tokens:
    def __init__(self, text: str, name: str) -> None:
        self._left = re.findall(_TOKEN, text, re.DOTALL)[::-1]
        self.name = name

    def next_is(self, pattern: str) -> bool:
        return bool(self._left and re.fullmatch(pattern, self._left[-1], re.DOTALL))

    def take(self, pattern: str, wanted: str) -> str:
        if not self.next_is(pattern):
            raise self.fault(wanted)
        return str(self._left.pop())

    def fault(self, wanted: str) -> InputError:
        found = f"'{words.echo(self._left[-1])}'" if self._left else "its end"
        return InputError(
            f"{self.name} has {found} where an .nfg file has {wanted}. Save it again from Gambit."
        )

    def text(self) -> str:
        return re.sub(r"\\(.)", r"\1", self.take('".*"', "a name in quotes")[1:-1])

    def texts(self) -> list[str]:
        self.take("{", "{")
        found = []
        while not self.next_is("}"):
            found.append(self.text())
        self.take("}", "}")
        return found

    def whole(self, wanted: str) -> int:
        return int(self.take("[0-9]{1,9}", wanted))

    def pair(self) -> Pair:
        return Fraction(self.take(_NUMBER, "a payoff")), Fraction(self.take(_NUMBER, "a payoff"))


def read(text: str, name: str) -> Payoffs:
    tokens = _Tokens(text, name)
    if tokens.next_is("EFG"):
        raise InputError(f"{name} is a game tree. Have Gambit save its strategic form, as .nfg.")
    for pattern, wanted in (("NFG", "NFG"), ("1", "the version 1"), ("[RD]", "R")):
        tokens.take(pattern, wanted)
    tokens.text()
    if (players := len(tokens.texts())) != 2:
        raise InputError(f"{name} has {words.counted(players, 'player')}. Give a game of two.")
    tokens.take("{", "{")
    rows, columns = _strategies(tokens), _strategies(tokens)
    tokens.take("}", "}")
    if tokens.next_is('".*"'):
        tokens.text()  # a comment
    cells = range(len(rows) * len(columns))
    pairs = _by_outcome(tokens, cells) if tokens.next_is("{") else [tokens.pair() for _ in cells]
    if tokens.next_is(".*"):
        raise tokens.fault("its end")
    if len(sums := sorted({sum(pair) for pair in pairs})) > 1:
        raise InputError(
            f"{name} is not constant-sum: its payoffs add up to {float(sums[0]):g} in one cell, "
            f"and to {float(sums[-1]):g} in another. Use Gambit for such a game."
        )
    # The row player's strategy changes fastest.
    gains = [[gain for gain, _ in pairs[row :: len(rows)]] for row in range(len(rows))]
    return Payoffs(rows, columns, gains)


def _strategies(tokens: _Tokens) -> list[str]:
    names = tokens.texts() if tokens.next_is("{") else None
    count = tokens.whole("a player's strategies") if names is None else len(names)
    if not 0 < count <= limits.STRATEGIES:
        raise InputError(
            f"{tokens.name} gives a player {count:,} strategies. Give 1 to {limits.STRATEGIES}."
        )
    return [name or str(number) for number, name in enumerate(names or [""] * count, 1)]


def _by_outcome(tokens: _Tokens, cells: range) -> list[Pair]:
    outcomes = [(Fraction(0), Fraction(0))]
    tokens.take("{", "{")
    while not tokens.next_is("}"):
        tokens.take("{", "an outcome")
        tokens.text()
        outcomes.append(tokens.pair())
        tokens.take("}", "}")
    tokens.take("}", "}")
    numbers = [tokens.whole("an outcome's number") for _ in cells]
    if max(numbers) >= len(outcomes):
        raise InputError(f"{tokens.name} lacks outcome {max(numbers)}. Save it again from Gambit.")
    return [outcomes[number] for number in numbers]

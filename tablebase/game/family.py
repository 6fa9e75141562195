"""A family of variants, and the grammar that their names share."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from .. import words
from .interface import Game
from .protocols import Protocols


class NameProblem(Exception):
    """What is wrong with the part of a name that follows the game."""


@dataclass(frozen=True)
class Family:
    """Each one at the top of a module in `generators` is registered."""

    name: str
    title: str
    pattern: str
    example: str
    build: Callable[[Sequence[str]], Game]
    """The variant for the words after the name. Raises NameProblem."""
    solves: str
    """What `generate` can do with it on one machine."""
    known: str
    """What is known of the family, with its source."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Everyday spellings, and what each is short for."""
    lookalikes: Mapping[str, str] = field(default_factory=dict)
    """Names of games with other rules, each with the sentences that refuse it."""
    proper_names: Mapping[str, str] = field(default_factory=dict)
    """Variants that go by a name of their own, and what is known of each."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """Of those variants."""
    ladder: Sequence[str] = ()
    """Variants by rising cost, to offer in place of one that does not fit."""
    shorthand: Callable[[Sequence[str]], Sequence[str]] = lambda given: ()
    """The variants, if the words after the name stand for several."""
    any_table: Callable[[], Game] | None = None
    """A game that reads the boards of every variant, for commands given the bare name."""
    protocols: Callable[[], Protocols] | None = None
    """With `any_table`, if its players have programs of their own that ask a tablebase."""


class Options:
    """The words of a name, taken one by one in any order."""

    def __init__(self, given: Sequence[str]) -> None:
        self._left = list(given)
        self._flags: list[str] = []

    def size(self, *, most: int | None, default: tuple[int, int] | None = None) -> tuple[int, int]:
        found = self._take(r"(\d+)x(\d+)")
        if found is None:
            if default is None:
                raise NameProblem("it needs a size, width x height")
            return default
        width, height = int(found[1]), int(found[2])
        if most and not (1 <= width <= most and 1 <= height <= most):
            raise NameProblem(f"width and height run from 1 to {most}")
        return width, height

    def line_length(self, *, default: int | None = None) -> int:
        found = self._take(r"k(\d+)")
        length = int(found[1]) if found else default
        if length is None:
            raise NameProblem("it needs the length of a line, such as k3")
        if not 1 <= length <= 99:
            raise NameProblem("the length of a line runs from k1 to k99")
        return length

    def pieces(self, *, most: int) -> int | None:
        """The N of an endgame table, `-nN`."""
        found = self._take(r"n(\d+)")
        if found and not 2 <= int(found[1]) <= most:
            raise NameProblem(f"the number of pieces runs from n2 to n{most}")
        return int(found[1]) if found else None

    def material(self) -> tuple[int, int] | None:
        """The two numbers of `-4v3`, the larger first."""
        found = self._take(r"(\d+)vs?(\d+)")
        return (max(map(int, found.groups())), min(map(int, found.groups()))) if found else None

    def numbers(self) -> list[int]:
        numbers = []
        while found := self._take(r"\d+"):
            numbers.append(int(found[0]))
        return numbers

    def flag(self, name: str) -> bool:
        self._flags.append(name)
        return self._take(name) is not None

    def finish(self) -> None:
        if self._left:
            close = words.nearest(self._left[0], self._flags)
            hint = f" (did you mean {close[0]}?)" if close and close != self._left[:1] else ""
            raise NameProblem(f"'{self._left[0]}' does not belong in it{hint}")

    def _take(self, pattern: str) -> re.Match[str] | None:
        for word in self._left:
            if found := re.fullmatch(pattern, word):
                self._left.remove(word)
                return found
        return None

"""Calling a user's rules on a batch of states, and saying where they go wrong.

The loops are `map` and `chain`, which run in C, so that nearly all the time is the user's own.
"""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress, repeat
from numbers import Real
from operator import is_, itemgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np

from .. import progress, words
from ..array_types import Array
from ..errors import InputError
from ..game.outcome import DRAW, ONGOING, VALUES
from .rules import Rules, overrides
from .source import Source

BATCH = 1024
_MAX_MOVES = 2**14
_MAX_POINTS = 1000
_TWO_PLAYERS = "a tablebase is of a game for two players"
NO_CHANCE = (
    "a tablebase needs rules with no chance in them, such as dice or shuffled cards, and no "
    "memory outside the state"
)


class Texts(NamedTuple):
    lengths: Array
    characters: bytes

    @classmethod
    def of(cls, values: list[str]) -> "Texts":
        characters = "".join(values).encode()
        lengths = numbers(map(len, values), len(values))
        if lengths.sum() != len(characters):
            lengths = numbers(map(len, map(str.encode, values)), len(values))
        return cls(lengths, characters)


class Visit(NamedTuple):
    """What the rules say of some positions. Arrays have an entry for each."""

    texts: Texts
    outcomes: Array
    half_points: Array
    """A win or a loss with no margin counts as one whole point."""
    players: Array
    """0 where the first player is to move, or where the rules do not say; else 1."""
    counts: Array
    """Of moves."""
    names: Texts
    """For each position that has moves: their names, with a space between them."""


def numbers(values: Iterable[int], length: int = -1) -> Array:
    return np.fromiter(values, np.int32, length)


class Caller:
    def __init__(self, source: Source, rules: Rules) -> None:
        self.source, self.rules = source, rules
        for needed in ("moves", "result", "text"):
            if not overrides(rules, needed):
                raise self.class_fault(f"needs a method {needed}(self, state)")
        try:
            start: Any = getattr(rules, "start", self)
            self.start = start() if inspect.isroutine(start) else start
        except Exception as error:
            raise source.failure(error, "") from None
        if start is self:
            raise self.class_fault("needs a `start`: the first state")
        try:
            hash(self.start)
        except TypeError as error:
            raise self.class_fault(f"has a start that will not do ({error}); use tuples") from None
        self.has_scores: bool | None = None
        """None until a game has ended."""
        self.labels: list[Hashable] = []
        """Of the players, if the rules name them."""

    def call(self, method: str, states: Sequence[Any]) -> list[Any]:
        answers: list[Any] = []
        try:
            # What is answered before an exception stays in the list.
            answers.extend(map(getattr(self.rules, method), states))
        except (Exception, SystemExit) as error:
            if isinstance(error, MemoryError):
                raise
            place = f", at {self._show(states[len(answers)])}"
            raise self.source.failure(error, place, self._line_of(method)) from None
        if len(answers) < len(states):
            raise self.fault(method, states[len(answers)], f"makes {method}() raise StopIteration")
        return answers

    def visit(self, states: Sequence[Any], expand: bool = True) -> tuple[Visit, list[Any]]:
        """With the states that their moves lead to, in order."""
        results = self.call("result", states)
        texts = self.call("text", states)
        is_going = np.fromiter(map(is_, results, repeat(None)), np.bool_, len(states))
        outcomes, half_points = self._endings(states, results, np.flatnonzero(~is_going))
        movers = list(compress(states, (is_going & expand).tolist()))
        options = self.call("moves", movers)
        try:
            written = Texts.of(texts)
            counts = numbers(map(len, options), len(options))
            children = list(chain.from_iterable(map(methodcaller("values"), options)))
            names = list(map(" ".join, options))
            is_sound = all(texts) and list(map(str.strip, texts)) == texts
            is_sound = is_sound and _are_names(" ".join(names), counts)
        except Exception as error:
            self._diagnose(states, texts, movers, options)
            raise self.source.failure(error, "") from None
        if not is_sound:
            self._diagnose(states, texts, movers, options)
        all_counts = np.zeros(len(states), np.int32)
        all_counts[is_going & expand] = counts
        players = self._players(states)
        return Visit(written, outcomes, half_points, players, all_counts, Texts.of(names)), children

    def refuse_unhashable(self, states: Sequence[Any]) -> None:
        """For states whose children could not all be hashed."""
        results = self.call("result", states)
        movers = list(compress(states, map(is_, results, repeat(None))))
        self._diagnose([], [], movers, self.call("moves", movers))

    def _endings(
        self, states: Sequence[Any], results: list[Any], ended: Array
    ) -> tuple[Array, Array]:
        half_points = np.zeros(len(states), np.int16)
        half_points[ended] = [self._half_points(states[i], results[i]) for i in ended.tolist()]
        outcomes = np.full(len(states), ONGOING, np.int8)
        outcomes[ended] = DRAW + np.sign(half_points[ended])
        return outcomes, half_points

    def _half_points(self, state: Any, result: Any) -> int:
        is_word = isinstance(result, str)
        if self.has_scores is None:
            self.has_scores = not is_word
        if is_word and not self.has_scores and result in VALUES:
            return 2 * (VALUES.index(result) - DRAW)
        is_number = isinstance(result, Real) and not isinstance(result, bool)
        if is_number and self.has_scores and abs(result) <= _MAX_POINTS and not 2 * result % 1:
            return int(2 * result)
        wanted = (
            'give None, or for the side to move either "win", "draw" or "loss" throughout, '
            f"or a margin of up to {_MAX_POINTS:,} in whole or half points"
        )
        if isinstance(result, tuple | list | Mapping) and len(result) > 2:
            wanted = _TWO_PLAYERS
        raise self.fault("result", state, f"has the result {brief(result)}; {wanted}")

    def _players(self, states: Sequence[Any]) -> Array:
        if not overrides(self.rules, "player"):
            return np.zeros(len(states), np.int8)
        labels = self.call("player", states)
        for state, label in zip(states, labels, strict=True):
            if label not in self.labels:
                self.labels.append(label)
            if len(self.labels) > 2:
                problem = f"has a third player, {brief(label)}; {_TWO_PLAYERS}, with no dice"
                raise self.fault("player", state, problem)
        return numbers(map(self.labels.index, labels), len(labels)).astype(np.int8)

    def _diagnose(
        self, states: Sequence[Any], texts: list[Any], movers: list[Any], options: list[Any]
    ) -> None:
        for state, text in zip(states, texts, strict=True):
            if not isinstance(text, str) or not text:
                raise self.fault("text", state, f"has the text {brief(text)}; give a string")
            if text != text.strip():
                why = "a space at one end, which files lose; give empty cells a mark"
                raise self.fault("text", state, f"has the text {text[:60]!r}, with {why}")
        for state, moves in zip(movers, options, strict=True):
            if problem := _problem_with(moves):
                raise self.fault("moves", state, problem)

    @cached_property
    def symmetries(self) -> list[int]:
        """Where those that keep the start come in the list of images."""
        (listed,), start = self.call("symmetries", [self.start]), self.start
        if not isinstance(listed, list | tuple) or any(type(i) is not type(start) for i in listed):
            problem = f"has the images {brief(listed)}; give a list of states like the start"
            raise self.fault("symmetries", start, problem)
        kept = [i for i, image in enumerate(listed) if image == start]
        if len(kept) < len(listed):
            left = words.counted(len(listed) - len(kept), "symmetry", "symmetries")
            progress.say(f"note: left out {left} under which the start is another position.")
        return kept

    def relatives(self, states: Sequence[Any]) -> list[list[Any]]:
        """The states' images under each of `symmetries`, and then any with the turn passed."""
        found = []
        if self.symmetries:
            images = self.call("symmetries", states)
            for place in self.symmetries:
                found.append(self._states_in("symmetries", states, images, itemgetter(place)))
        if overrides(self.rules, "passed"):
            passed = self.call("passed", states)
            found.append(self._states_in("passed", states, passed, lambda state: state))
        return found

    def _states_in(
        self, method: str, states: Sequence[Any], answers: list[Any], pick: Callable[[Any], Any]
    ) -> list[Any]:
        picked = []
        for state, answer in zip(states, answers, strict=True):
            try:
                picked.append(pick(answer))
                hash(picked[-1])
            except (TypeError, LookupError) as error:
                problem = f"gets no state from {method}() ({words.echo(str(error))})"
                raise self.fault(method, state, problem) from None
        return picked

    def _show(self, state: Any) -> str:
        with suppress(Exception):
            if isinstance(text := self.rules.text(state), str) and text:
                return f"position {words.echo(text)}"
        return f"state {brief(state)}"

    def fault(self, method: str, state: Any, problem: str) -> InputError:
        return self.source.fault(self._line_of(method), f"{self._show(state)} {problem}")

    def fault_at(self, method: str, text: str, problem: str) -> InputError:
        """Where only the position's text is at hand."""
        return self.source.fault(self._line_of(method), f"position {words.echo(text)} {problem}")

    def _line_of(self, method: str) -> int | None:
        code = getattr(inspect.unwrap(getattr(type(self.rules), method)), "__code__", None)
        own = code and code.co_filename == str(self.source.path)
        return code.co_firstlineno if code and own else None

    def class_fault(self, problem: str) -> InputError:
        line = None
        with suppress(OSError, TypeError, SyntaxError, ValueError):
            line = inspect.getsourcelines(type(self.rules))[1]
        return self.source.fault(line, f"{type(self.rules).__name__} {problem}")


def brief(value: object) -> str:
    return words.echo(repr(value))


def _are_names(joined: str, counts: Array) -> bool:
    """All of a batch's at once. False may also mean that there are none."""
    is_spaced = joined.isprintable() and "  " not in f" {joined} "
    return is_spaced and joined.count(" ") + 1 == counts.sum() and counts.max() <= _MAX_MOVES


def _problem_with(moves: object) -> str | None:
    if not isinstance(moves, Mapping):
        return f"has the moves {brief(moves)}; give a dict from each move's name to its state"
    if not moves:
        return "has no move, yet result() says that play goes on; end the game there, or add a pass"
    if len(moves) > _MAX_MOVES:
        return f"has more than {_MAX_MOVES:,} moves"
    for name, state in moves.items():
        if not isinstance(name, str) or name.split() != [name] or not name.isprintable():
            return f"has a move called {brief(name)}; a name is a string with no spaces"
        try:
            hash(state)
        except TypeError as error:
            if isinstance(state, Mapping) and all(isinstance(p, Real) for p in state.values()):
                return f"leads by {words.echo(name)} to several states; {NO_CHANCE}"
            return f"leads by {words.echo(name)} to a state that will not do ({error}); use tuples"
    return None

"""Calling a user's rules on every position, once, and saying where they go wrong.

The loops are `map` and `chain`, which run in C, so that nearly all the time is the user's own.
"""

import gc
import inspect
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress, islice, repeat
from operator import is_, is_not, itemgetter, methodcaller
from typing import Any

import numpy as np
import pyarrow as pa

from .. import machine, progress, words
from ..array_types import Array
from ..errors import InputError
from ..game.outcome import VALUES
from .numbering import Numbering
from .rules import Rules
from .source import RulesSource

LONGEST_GAME = 32_000
_BATCH = 512
_MAX_MOVES = 2**14
_MAX_POINTS = 1000
_ROUNDS, _MIN_REPEAT_SECONDS, _REPEAT_SHARE = 30, 0.25, 0.03
_SUSPECT_ROUNDS, _SUSPECT_SECONDS = 2000, 1.0  # for rules that may use chance
_NO_CHANCE = "a tablebase needs rules with no chance in them, and no memory outside the state"
_BYTES_TO_SOLVE = 200, 40  # for each position and each move, once they are listed


def _numbers(values: Iterable[int], length: int = -1) -> Array:
    return np.fromiter(values, np.int32, length)


class Enumerator:
    """Positions are numbered as they are found, a ply at a time."""

    def __init__(self, book: RulesSource, kind: type[Rules]) -> None:
        self._book, self._kind = book, kind
        for needed in ("moves", "result", "text"):
            if getattr(kind, needed) is getattr(Rules, needed):
                raise self._class_fault(f"needs a method {needed}(self, state)")
        try:
            self._rules = kind()
            start = getattr(self._rules, "start", self)
            start = start() if inspect.isroutine(start) else start
        except Exception as error:
            raise book.failure(error, "") from None
        if start is self:
            raise self._class_fault("needs a `start`: the first state")
        self._numbering = Numbering()
        self._began = time.monotonic()
        self._states = self._numbering.states
        try:
            self._numbering.numbers([start])
        except TypeError as error:
            raise self._class_fault(f"has a start that will not do ({error}); use tuples") from None
        self._room = book.memory or (machine.resident_memory() + machine.safe_memory())
        self._edges = 0
        self.layers = [0]
        """Where each ply's new positions begin, and where the last ply's end."""
        self.endings: dict[int, str | int] = {}
        self.counts: list[Array] = []
        self.children: list[Array] = []
        self.texts: list[pa.Array] = []
        self.names: list[pa.Array] = []
        """For each position, its moves with a space between them."""

    def run(self, plies: int | None) -> None:
        collecting = gc.isenabled()
        gc.disable()  # it would walk all the states again and again
        try:
            with progress.bar("Listing", None, " positions") as advance:
                while (first := self.layers[-1]) < (stop := len(self._states)):
                    if len(self.layers) > LONGEST_GAME:
                        raise self.fault(
                            "moves", first, f"takes over {LONGEST_GAME:,} plies to reach"
                        )
                    for at in range(first, stop, _BATCH):
                        batch = range(at, min(at + _BATCH, stop))
                        self._visit(batch, expand=len(self.layers) - 1 != plies)
                        advance(len(batch))
                    self.layers.append(stop)
        finally:
            if collecting:
                gc.enable()

    def ask_again(self) -> None:
        """Ask again about positions from all over the game: chance would give other answers.

        A small game is asked about every position, many times; a large one, for a short while.
        """
        share = _REPEAT_SHARE * (time.monotonic() - self._began)
        if self._book.may_use_chance:
            self._repeat_calls(_SUSPECT_ROUNDS, max(_SUSPECT_SECONDS, share))
            self._repeat_runs(_SUSPECT_ROUNDS, max(_SUSPECT_SECONDS, share))
        else:
            self._repeat_calls(_ROUNDS, max(_MIN_REPEAT_SECONDS, share))

    def _repeat_calls(self, rounds: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        states = range(len(self._states))
        stride = len(states) // _BATCH + 1
        for turn in range(rounds * stride):
            batch = [0, *states[turn % stride :: stride]]
            results = self._call_twice("result", batch)
            self._call_twice("text", batch)
            self._call_twice("moves", list(compress(batch, map(is_, results, repeat(None)))))
            if self._kind.player is not Rules.player:
                self._call_twice("player", batch)
            if time.monotonic() > deadline:
                return

    def _repeat_runs(self, rounds: int, seconds: float) -> None:
        """A roll that is made once and then kept shows only when the file is run again."""
        deadline = time.monotonic() + seconds
        known = self._outline()
        for _ in range(rounds):
            other = Enumerator(self._book, self._book.run_again(self._kind))._outline()
            for (text, answers), again in zip(known, other, strict=False):
                if (text, answers) != again:
                    place = f"position {words.echo(text)}" if text == again[0] else "its start"
                    raise self._class_fault(
                        f"differs at {place} when the file is run again; {_NO_CHANCE}"
                    )
            if time.monotonic() > deadline:
                return

    def _outline(self) -> list[tuple[str, Any]]:
        """The positions nearest the start, in terms that do not depend on the states' classes."""
        rules = self._rules
        queue = [self._states[0]]
        outline = []
        try:
            seen = {rules.text(queue[0])}
            for state in islice(queue, _BATCH):
                result = rules.result(state)
                moves = rules.moves(state) if result is None else {}
                texts = {name: rules.text(moves[name]) for name in sorted(moves)}
                player = None if self._kind.player is Rules.player else str(rules.player(state))
                outline.append((rules.text(state), (result, player, texts)))
                for name, text in texts.items():
                    if text not in seen:
                        seen.add(text)
                        queue.append(moves[name])
        except Exception as error:
            raise self._book.failure(error, "") from None
        return outline

    def _call_twice(self, method: str, numbers: Sequence[int]) -> list[Any]:
        first = self._call(method, numbers)
        second = self._call(method, numbers)
        for number, one, other in zip(numbers, first, second, strict=True):
            if one != other and self._as_text(one) != self._as_text(other):
                raise self.fault(
                    method,
                    number,
                    f"gets different answers from {method}() at different times; {_NO_CHANCE}",
                )
        return first

    def _as_text(self, answer: Any) -> Any:
        """States need not be equal to be the same, if their class does not compare them."""
        if isinstance(answer, Mapping):
            with suppress(Exception):
                return {name: self._rules.text(state) for name, state in answer.items()}
        return answer

    def _visit(self, batch: range, expand: bool) -> None:
        results = self._call("result", batch)
        texts = self._call("text", batch)
        going = list(map(is_, results, repeat(None))) if expand else [False] * len(batch)
        movers = list(compress(batch, going))
        options = self._call("moves", movers)
        try:
            ended = dict(
                compress(zip(batch, results, strict=True), map(is_not, results, repeat(None)))
            )
            self.endings |= ended
            self.texts.append(_texts(texts))
            counts = _numbers(map(len, options), len(options))
            children = chain.from_iterable(map(methodcaller("values"), options))
            self.children.append(self._numbering.numbers(list(children)))
            names = list(map(" ".join, options))
            self.names.append(_texts(names))
            joined = " ".join(names)
            sound = all(map(self._is_result, ended.values()))
            sound = sound and all(texts) and list(map(str.strip, texts)) == texts
            sound = sound and joined.isprintable() and "  " not in f" {joined} "
            sound = sound and joined.count(" ") + 1 == counts.sum() and counts.max() <= _MAX_MOVES
        except Exception as error:
            self._diagnose(batch, results, texts, dict(zip(movers, options, strict=True)))
            raise self._book.failure(error, "") from None
        if not sound:
            self._diagnose(batch, results, texts, dict(zip(movers, options, strict=True)))
        self.counts.append(np.zeros(len(batch), np.int32))
        self.counts[-1][going] = counts
        self._check_memory(batch[-1])

    def _call(self, method: str, numbers: Sequence[int]) -> list[Any]:
        answers: list[Any] = []
        try:
            # What is answered before an exception stays in the list.
            answers.extend(
                map(getattr(self._rules, method), map(self._states.__getitem__, numbers))
            )
        except (Exception, SystemExit) as error:
            if isinstance(error, MemoryError):
                raise
            place = f", at {self._show(numbers[len(answers)])}"
            raise self._book.failure(error, place, self._line_of(method)) from None
        if len(answers) < len(numbers):
            raise self.fault(method, numbers[len(answers)], f"makes {method}() raise StopIteration")
        return answers

    def _diagnose(
        self, batch: range, results: list[Any], texts: list[Any], options: dict[int, Any]
    ) -> None:
        for number, result, text in zip(batch, results, texts, strict=True):
            if result is not None and not self._is_result(result):
                wanted = (
                    'give None, or for the side to move either "win", "draw" or "loss" throughout, '
                    f"or a margin of up to {_MAX_POINTS:,}"
                )
                raise self.fault("result", number, f"has the result {_brief(result)}; {wanted}")
            if not isinstance(text, str) or not text:
                raise self.fault("text", number, f"has the text {_brief(text)}; give a string")
            if text != text.strip():
                why = "a space at one end, which files lose; give empty cells a mark"
                raise self.fault("text", number, f"has the text {text[:60]!r}, with {why}")
            if number in options and (problem := _problem_with(options[number])):
                raise self.fault("moves", number, problem)

    @property
    def scored(self) -> bool:
        return isinstance(next(iter(self.endings.values()), None), int)

    def _is_result(self, result: object) -> bool:
        return (
            type(result) is int and abs(result) <= _MAX_POINTS if self.scored else result in VALUES
        )

    def movers(self) -> Array | None:
        """0 where the first player is to move, else 1; None if they simply take turns."""
        if self._kind.player is Rules.player:
            return None
        labels: list[Any] = []
        movers = np.empty(len(self._states), np.int16)
        for number, label in enumerate(self._call("player", range(len(movers)))):
            if label not in labels:
                labels.append(label)
            if len(labels) > 2:
                raise self.fault("player", number, f"has a third player, {_brief(label)}")
            movers[number] = labels.index(label)
        return movers

    def _check_memory(self, number: int) -> None:
        self._edges += len(self.children[-1])
        to_come = len(self._states) * _BYTES_TO_SOLVE[0] + self._edges * _BYTES_TO_SOLVE[1]
        if machine.resident_memory() + to_come > self._room:
            found = words.counted(len(self._states), "position")
            raise self.fault(
                "moves",
                number,
                f"is where the game outgrew {words.size(self._room)} of memory, with {found} in "
                f"{words.plies(len(self.layers))}; make it smaller, keep counters that only grow "
                "out of the state, or allow more --memory",
            )

    def images(self) -> list[Array]:
        """For each symmetry that keeps the start, each position's image; -1 if it is unreached."""
        ((listed,), start) = self._call("symmetries", [0]), self._states[0]
        if not isinstance(listed, list | tuple) or any(type(i) is not type(start) for i in listed):
            problem = f"has the images {_brief(listed)}; give a list of states like the start"
            raise self.fault("symmetries", 0, problem)
        kept = [i for i, image in enumerate(listed) if image == start]
        if len(kept) < len(listed):
            left = words.counted(len(listed) - len(kept), "symmetry", "symmetries")
            progress.say(f"note: left out {left} under which the start is another position.")
        return self._look_up("symmetries", [*map(itemgetter, kept)]) if kept else []

    def passes(self) -> Array:
        """Each position with the other side to move, or -1."""
        if self._kind.passed is Rules.passed:
            return np.full(len(self._states), -1, np.int32)
        return self._look_up("passed", [lambda state: state])[0]

    def _look_up(self, method: str, picks: Sequence[Callable[[Any], Any]]) -> list[Array]:
        every = range(len(self._states))
        found = [np.empty(len(every), np.int32) for _ in picks]
        for at in every[::_BATCH]:
            answers = self._call(method, every[at : at + _BATCH])
            for pick, numbers in zip(picks, found, strict=True):
                own: list[int] = []
                try:
                    own.extend(map(self._numbering.number.get, map(pick, answers), repeat(-1)))
                except (TypeError, LookupError) as error:
                    problem = f"gets no state from {method}() ({words.echo(str(error))})"
                    raise self.fault(method, at + len(own), problem) from None
                numbers[at : at + _BATCH] = own
        return found

    def state(self, number: int) -> str:
        return _brief(self._states[number])

    def _show(self, number: int) -> str:
        with suppress(Exception):
            if isinstance(text := self._rules.text(self._states[number]), str) and text:
                return f"position {words.echo(text)}"
        return f"state {self.state(number)}"

    def fault(self, method: str, number: int, problem: str) -> InputError:
        return self._book.fault(self._line_of(method), f"{self._show(number)} {problem}")

    def _line_of(self, method: str) -> int | None:
        code = getattr(inspect.unwrap(getattr(self._kind, method)), "__code__", None)
        own = code and code.co_filename == str(self._book.path)
        return code.co_firstlineno if code and own else None

    def _class_fault(self, problem: str) -> InputError:
        line = None
        with suppress(OSError, TypeError, SyntaxError, ValueError):
            line = inspect.getsourcelines(self._kind)[1]
        return self._book.fault(line, f"{self._kind.__name__} {problem}")


def _texts(values: list[str]) -> pa.Array:
    """Unlike `pa.array`, this imports no pandas and takes nothing but text."""
    characters = "".join(values).encode()
    lengths = _numbers(map(len, values), len(values))
    if lengths.sum() != len(characters):
        lengths = _numbers(map(len, map(str.encode, values)), len(values))
    offsets = np.append(0, lengths.cumsum(dtype=np.int64))
    return pa.LargeStringArray.from_buffers(len(values), *map(pa.py_buffer, (offsets, characters)))


def _brief(value: object) -> str:
    return words.echo(repr(value))


def _problem_with(moves: object) -> str | None:
    if not isinstance(moves, Mapping):
        return f"has the moves {_brief(moves)}; give a dict from each move's name to its state"
    if not moves:
        return "has no move, yet result() says that play goes on; end the game there, or add a pass"
    if len(moves) > _MAX_MOVES:
        return f"has more than {_MAX_MOVES:,} moves"
    for name, state in moves.items():
        if not isinstance(name, str) or name.split() != [name] or not name.isprintable():
            return f"has a move called {_brief(name)}; a name is a string with no spaces"
        try:
            hash(state)
        except TypeError as error:
            return f"leads by {words.echo(name)} to a state that will not do ({error}); use tuples"
    return None

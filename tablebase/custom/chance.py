"""Asking a user's rules again: dice, or a memory outside the state, would give other answers."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import compress, islice, repeat
from operator import is_
from typing import Any

from .. import words
from .caller import BATCH, NO_CHANCE, Caller
from .rules import overrides

_ROUNDS, _MIN_SECONDS, _SHARE = 30, 0.25, 0.03
_SUSPECT_ROUNDS, _SUSPECT_SECONDS = 2000, 1.0  # for rules that may use chance
_OUTLINE_STATES = 512


def refuse_chance(caller: Caller, name: str, states: Sequence[Any], spent: float) -> None:
    """A small game is asked about every position, many times; a large one, for a short while.

    `spent` is the seconds that it took to list the states.
    """
    if caller.source.may_use_chance:
        seconds = max(_SUSPECT_SECONDS, _SHARE * spent)
        _repeat_calls(caller, states, _SUSPECT_ROUNDS, seconds)
        _repeat_runs(caller, name, seconds)
    else:
        _repeat_calls(caller, states, _ROUNDS, max(_MIN_SECONDS, _SHARE * spent))


def _repeat_calls(caller: Caller, states: Sequence[Any], rounds: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    stride = len(states) // BATCH + 1
    for turn in range(rounds * stride):
        batch = [states[0], *states[turn % stride :: stride]]
        results = _call_twice(caller, "result", batch)
        _call_twice(caller, "text", batch)
        _call_twice(caller, "moves", list(compress(batch, map(is_, results, repeat(None)))))
        if overrides(caller.rules, "player"):
            _call_twice(caller, "player", batch)
        if time.monotonic() > deadline:
            return


def _call_twice(caller: Caller, method: str, states: Sequence[Any]) -> list[Any]:
    first = caller.call(method, states)
    second = caller.call(method, states)
    for state, one, other in zip(states, first, second, strict=True):
        if one != other and _as_text(caller, one) != _as_text(caller, other):
            problem = f"gets different answers from {method}() at different times; {NO_CHANCE}"
            raise caller.fault(method, state, problem)
    return first


def _as_text(caller: Caller, answer: Any) -> Any:
    """States need not be equal to be the same, if their class does not compare them."""
    if isinstance(answer, Mapping):
        with suppress(Exception):
            return {name: caller.rules.text(state) for name, state in answer.items()}
    return answer


def _repeat_runs(caller: Caller, name: str, seconds: float) -> None:
    """A roll that is made once and then kept shows only when the file is run again."""
    deadline = time.monotonic() + seconds
    known = _outline(caller)
    for _ in range(_SUSPECT_ROUNDS):
        rules = caller.source.run_again(name)
        if rules is None or time.monotonic() > deadline:
            return
        for own, again in zip(known, _outline(Caller(caller.source, rules)), strict=False):
            if own != again:
                place = f"position {words.echo(own[0])}" if own[0] == again[0] else "its start"
                problem = f"differs at {place} when the file is run again; {NO_CHANCE}"
                raise caller.class_fault(problem)


def _outline(caller: Caller) -> list[tuple[str, Any]]:
    """The positions nearest the start, in terms that do not depend on the states' classes."""
    rules = caller.rules
    queue = [caller.start]
    outline = []
    try:
        seen = {rules.text(caller.start)}
        for state in islice(queue, _OUTLINE_STATES):
            result = rules.result(state)
            moves = rules.moves(state) if result is None else {}
            texts = {name: rules.text(moves[name]) for name in sorted(moves)}
            player = str(rules.player(state)) if overrides(rules, "player") else None
            outline.append((rules.text(state), (result, player, texts)))
            for name, text in texts.items():
                if text not in seen:
                    seen.add(text)
                    queue.append(moves[name])
    except Exception as error:
        raise caller.source.failure(error, "") from None
    return outline

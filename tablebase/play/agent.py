"""A user's function as a player."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from numbers import Integral
from pathlib import Path
from typing import Any

from .. import words
from ..custom.rules_file import RulesFile
from ..errors import InputError
from ..game.position import Position

AgentFunction = Callable[[str, list[str]], Any]
"""From a board and its legal moves to a move, or to a dict from moves to their chances."""


class Agent:
    def __init__(self, name: str, function: AgentFunction) -> None:
        self.name = name
        self._function = function

    @classmethod
    def in_file(cls, path: str, name: str) -> "Agent":
        """What it prints is no result, and an exception of its own gets one line."""
        source = RulesFile(Path(path).expanduser(), "the policy")
        if not callable(function := source.run().get(name)):
            raise InputError(f"{path} has no function {name}. Write `def {name}(board, moves):`.")

        def guarded(board: str, moves: list[str]) -> Any:
            try:
                with redirect_stdout(sys.stderr):
                    return function(board, moves)
            except (Exception, SystemExit) as error:
                raise source.failure(error, f", at position {words.echo(board)}") from None

        return cls(name, guarded)

    def chances(self, position: Position, moves: Sequence[str]) -> list[float]:
        """Of each of a position's moves."""
        board = position.board
        if position.lead:
            board = position.game.notation.with_lead(board, position.lead)
        answer = self._function(board, list(moves))
        weights = dict.fromkeys(moves, 0.0)
        for move, weight in answer.items() if isinstance(answer, Mapping) else [(answer, 1)]:
            if amount := self._weight(position, weight):
                weights[self._move(position, moves, move)] += amount
        if not (total := math.fsum(weights.values())):
            raise self._fault(position, "no move a chance")
        return [weight / total for weight in weights.values()]

    def _weight(self, position: Position, weight: Any) -> float:
        amount = math.nan
        with suppress(TypeError, ValueError, RuntimeError):
            amount = float(weight.item() if hasattr(weight, "item") else weight)  # a model's array
        if not 0 <= amount < math.inf:
            raise self._fault(position, f"a move the chance {words.echo(repr(weight))}")
        return amount

    def _move(self, position: Position, moves: Sequence[str], move: Any) -> str:
        if isinstance(move, str | Integral):
            if (typed := str(move)) in moves:
                return typed
            given = position.game.notation.split_moves(typed)
            if len(given) == 1 and (found := position.after(given[0])):
                return found[0]
        legal = words.echo(" ".join(moves))
        raise self._fault(position, f"{words.echo(repr(move))}, where the legal moves are {legal}")

    def _fault(self, position: Position, gift: str) -> InputError:
        return InputError(
            f"at {words.echo(position.board)}, {self.name} gave {gift}. An agent returns one of "
            "`moves`, or a dict from them to their chances."
        )

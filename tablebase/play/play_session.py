"""A game between a person and a dataset, and afterwards the moves that changed its result."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .. import words
from ..errors import InputError
from ..game.position import Position
from ..game.timed_moves import Timer
from ..game.value import Value
from .lines import Moves, separate, split
from .policy import Policy
from .probe import Move, value_of
from .prober import Analysis, Prober

_REPETITIONS = 3


class Mistake(NamedTuple):
    ply: int
    turn: int
    move: str
    before: Value
    after: Value
    better: list[str]


def why_stopped(positions: Sequence[Position], timer: Timer | None) -> str | None:
    """Why a game ends at the last of its positions, though the rules have moves there."""
    last = positions[-1]
    if last.is_over:
        return None
    if sum((own.key, own.turn) == (last.key, last.turn) for own in positions) >= _REPETITIONS:
        return "The position has arisen three times, which ends the game."
    if timer and last.clock >= timer.limit:
        return "Fifty moves have passed with no capture or pawn move."
    return None


def choose(analysis: Analysis, policy: Policy, chance: random.Random) -> str:
    """Where a proof names no move, any will do."""
    every = [move.move for move in analysis.probe.moves]
    if policy.agent:
        in_order = list(analysis.position.moves())  # the probe's order would give away the values
        return chance.choices(in_order, policy.agent.chances(analysis.position, in_order))[0]
    best = analysis.best if policy.horizon is None else _best_in_sight(analysis, policy.horizon)
    return chance.choice(every if chance.random() < policy.epsilon else best or every)


def _best_in_sight(analysis: Analysis, plies: int) -> list[str]:
    def seen(move: Move) -> tuple[int, int]:
        is_near = move.depth is not None and move.depth <= plies
        return (value_of(move, analysis.game) if is_near else Value.exact(0)).preference()

    best = min(map(seen, analysis.probe.moves))
    return [move.move for move in analysis.probe.moves if seen(move) == best]


class PlaySession:
    def __init__(
        self, prober: Prober, board: str | None, moves: Moves, policy: Policy, seed: int | None
    ) -> None:
        board, moves = separate(prober.game, board, moves)
        self._prober = prober
        self._board = board or prober.example
        self._policy = policy
        self._random = random.Random(seed)
        self.analyses = [prober.analyse(self._board, moves)]

    @property
    def analysis(self) -> Analysis:
        return self.analyses[-1]

    @property
    def stop(self) -> str | None:
        return why_stopped([analysis.position for analysis in self.analyses], self._prober.timer)

    @property
    def over(self) -> bool:
        return self.analysis.probe.terminal or self.stop is not None

    def margin(self, player: int) -> int:
        """Of a game that is over: a score, or else -1, 0 or 1."""
        own = (
            self.analysis.standing().low
            if self.analysis.probe.terminal
            else self.analysis.position.lead
        )
        return own if player == self.analysis.position.turn else -own

    def play(self, typed: str) -> str:
        """Raises InputError, and changes nothing, unless this is one legal move."""
        game = self.analysis.game
        position = self.analysis.position
        played = self.analysis.line.moves
        given = split(game, typed)
        found = position.after(given[0]) if len(given) == 1 else None
        if found is None:
            reason = (
                game.notation.explain_illegal(position.key, given[0]) if len(given) == 1 else ""
            )
            why = f": {reason}" if reason else ""
            raise InputError(f"{words.echo(typed)} is not a legal move{why}.")
        self.analyses.append(self._prober.analyse(self._board, [*played, found[0]]))
        return found[0]

    def reply(self) -> str:
        return self.play(choose(self.analysis, self._policy, self._random))

    def undo(self, player: int) -> bool:
        """Back to before the player's last move, if they have made one."""
        own = [
            at for at, analysis in enumerate(self.analyses[:-1]) if analysis.position.turn == player
        ]
        if own:
            del self.analyses[own[-1] + 1 :]
        return bool(own)

    def mistakes(self) -> Iterator[Mistake]:
        """The moves that gave something away, or that left a proof's strategy."""
        for analysis, later in pairwise(self.analyses):
            name = later.line.moves[-1]
            move = next(move for move in analysis.probe.moves if move.move == name)
            before, after = analysis.standing(), analysis.standing(move)
            if after.low < before.low:
                ply = len(later.line.moves)
                yield Mistake(ply, analysis.position.turn, name, before, after, analysis.best)

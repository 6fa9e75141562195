"""A game between a person and a dataset, and afterwards the moves that changed its result."""

import random
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .. import words
from ..errors import InputError
from ..rules.results import Bounds
from .adviser import Adviser, Look
from .policy import Policy
from .probe import Moves, separate, split

_REPETITIONS = 3


class Slip(NamedTuple):
    ply: int
    turn: int
    move: str
    before: Bounds
    after: Bounds
    better: list[str]


def choose(look: Look, policy: Policy, chance: random.Random) -> str:
    """Where a proof names no move, any will do."""
    every = [move.move for move in look.probe.moves]
    return chance.choice(every if chance.random() < policy.slip else look.best or every)


class Duel:
    def __init__(
        self, adviser: Adviser, board: str | None, moves: Moves, policy: Policy, seed: int | None
    ) -> None:
        board, moves = separate(adviser.game, board, moves)
        self._adviser, self._board, self._policy = adviser, board or adviser.example, policy
        self._random = random.Random(seed)
        self.looks = [adviser.look(self._board, moves)]

    @property
    def look(self) -> Look:
        return self.looks[-1]

    @property
    def repeated(self) -> bool:
        """Endless play is a draw, so the game stops here."""
        positions = [(look.setup.key, look.setup.turn) for look in self.looks]
        return positions.count(positions[-1]) >= _REPETITIONS

    @property
    def over(self) -> bool:
        return self.look.probe.terminal or self.repeated

    def margin(self, player: int) -> int:
        """Of a game that is over: a score, or else -1, 0 or 1."""
        own = self.look.standing().low if self.look.probe.terminal else self.look.lead
        return own if player == self.look.setup.turn else -own

    def play(self, typed: str) -> str:
        """Raises InputError, and changes nothing, unless this is one legal move."""
        game, (key, turn, played, *_) = self.look.game, self.look.setup
        legal, given = game.steps(key, turn), split(game, typed)
        move = game.find_move(key, turn, given[0], legal) if len(given) == 1 else None
        if move is None:
            reason = game.explain_illegal(key, given[0]) if len(given) == 1 else ""
            raise InputError(
                f"{words.echo(typed)} is not a legal move{f': {reason}' * bool(reason)}."
            )
        self.looks.append(self._adviser.look(self._board, [*played, move]))
        return move

    def reply(self) -> str:
        return self.play(choose(self.look, self._policy, self._random))

    def undo(self, player: int) -> bool:
        """Back to before the player's last move, if they have made one."""
        own = [at for at, look in enumerate(self.looks[:-1]) if look.setup.turn == player]
        if own:
            del self.looks[own[-1] + 1 :]
        return bool(own)

    def slips(self) -> Iterator[Slip]:
        """The moves that gave something away, or that left a proof's strategy."""
        for look, later in pairwise(self.looks):
            name = later.setup.played[-1]
            move = next(move for move in look.probe.moves if move.move == name)
            before, after = look.standing(), look.standing(move)
            if after.low < before.low:
                ply = len(later.setup.played)
                yield Slip(ply, look.setup.turn, name, before, after, look.best)

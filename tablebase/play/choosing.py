"""What each policy makes of a batch of positions."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from .. import words
from ..array_types import Array, Keys, PackedValues, Probabilities
from ..errors import InputError
from ..game.position import Position
from ..solve import choice
from ..solve.engine import Batch, Engine
from .agent import Agent
from .policy import Match, Policy

_REMEMBERED = 1 << 20
_ASKED_TWICE = 200

_Ask = Callable[[Agent, Position, tuple[str, ...]], Sequence[float]]


class Chooser:
    """For one match. If that has an agent, use it on one thread."""

    def __init__(self, match: Match, engine: Engine, *, is_exact: bool) -> None:
        self._policies = match.policies
        self._engine = engine
        self._asked = 0
        self._ask: _Ask = lru_cache(_REMEMBERED)(self._steadily) if is_exact else Agent.chances

    def shares(self, keys: Keys, movers: Array, batch: Batch, gets: PackedValues) -> Probabilities:
        """Each edge's chance, given its parent. `keys` and `movers` are the batch's own."""
        shares = np.zeros(len(batch.moves))
        for side, policy in enumerate(self._policies):
            if not (is_own := movers == side).any():
                continue
            if policy.agent:
                shares += self._by_agent(policy.agent, side, keys, is_own, batch)
            else:
                seen = self._seen(policy, gets)
                shares += choice.shares(batch, seen, is_own.astype(float), policy.epsilon)
        return shares

    def picks(
        self,
        keys: Keys,
        movers: Array,
        leads: Array,
        batch: Batch,
        gets: PackedValues,
        draws: Array,
    ) -> Array:
        """An edge for each parent, or -1. `leads` are the movers'."""
        picks = np.full(len(movers), -1)
        for side, policy in enumerate(self._policies):
            if not (is_own := movers == side).any():
                continue
            if policy.agent:
                chances = self._by_agent(policy.agent, side, keys, is_own, batch, leads)
                drawn = choice.drawn_by_chances(batch, chances, draws)
            else:
                drawn = choice.drawn(batch, self._seen(policy, gets), draws, policy.epsilon)
            picks = drawn if is_own.all() else np.where(is_own, drawn, picks)
        return picks

    def _seen(self, policy: Policy, gets: PackedValues) -> PackedValues:
        if policy.horizon is None or not policy.needs_table:
            return gets
        depths = self._engine.packing.unpack(gets, np.zeros(len(gets), np.bool_)).depths
        return np.where(depths <= policy.horizon, gets, np.int16(0))

    def _by_agent(
        self,
        agent: Agent,
        side: int,
        keys: Keys,
        is_own: Array,
        batch: Batch,
        leads: Array | None = None,
    ) -> Probabilities:
        game = self._engine.game
        chances = np.zeros(len(batch.moves))
        starts, numbers = [0, *batch.ends.tolist()], batch.moves.tolist()
        for row in np.flatnonzero(is_own & (np.diff(batch.ends, prepend=0) > 0)).tolist():
            key = int.from_bytes(keys[row].tobytes(), "little", signed=True)
            position = Position(game, key, side, 0 if leads is None else int(leads[row]))
            edges = sorted(range(starts[row], starts[row + 1]), key=numbers.__getitem__)
            if game.notation.names:
                names = tuple(position.move_name(numbers[edge]) for edge in edges)
            else:
                names = tuple(position.moves())
            chances[edges] = self._ask(agent, position, names)
        return chances

    def _steadily(self, agent: Agent, position: Position, moves: tuple[str, ...]) -> list[float]:
        """One roll of an agent's own dice would pass for its way of playing."""
        chances = agent.chances(position, moves)
        self._asked += 1
        asks_again = self._asked <= _ASKED_TWICE or self._asked % _ASKED_TWICE == 0
        if asks_again and not np.allclose(chances, agent.chances(position, moves), 0, 1e-6):
            raise InputError(
                f"{agent.name} gave two answers at {words.echo(position.board)}. For exact "
                "figures it must return its chances, as a dict. Or sample its odds, with --games."
            )
        return chances

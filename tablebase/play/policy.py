"""How a player chooses moves, and the match between two such players."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from .. import words
from ..errors import InputError
from ..game.interface import Game
from ..game.position import Position
from .agent import Agent, AgentFunction


class Policy(NamedTuple):
    name: str
    epsilon: float = 0
    """The chance of a uniformly random move; otherwise it is one of the best, uniformly."""
    horizon: int | None = None
    """It takes any result that is more plies away than this for a draw."""
    agent: Agent | None = None
    """If there is one, it alone chooses."""

    @classmethod
    def named(cls, name: str) -> "Policy":
        """This runs no code, so a request to the explorer may give the name."""
        plain = name.strip().lower()
        if plain in ("random", "perfect"):
            return cls(plain, float(plain == "random"))
        found = re.fullmatch(r"perfect:\s*(\d{0,9}[.,]?\d+)(%?)", plain)
        if found and (epsilon := float(found[1].replace(",", ".")) / (100 if found[2] else 1)) <= 1:
            return cls(f"perfect:{epsilon:g}", epsilon)
        if found := re.fullmatch(r"depth:\s*([0-9]{1,5})", plain):
            plies = int(found[1])
            return cls(f"depth:{plies}", float(not plies), plies)
        raise InputError(
            f"'{words.echo(name)}' is not a policy. Give random, perfect, perfect:0.1 for a random "
            "move with a chance from 0 to 1, depth:2 to look 2 plies ahead, or FILE.py:FUNCTION."
        )

    @classmethod
    def given(cls, policy: str | AgentFunction) -> "Policy":
        """A name, a function, or a function in a file."""
        if not isinstance(policy, str):
            name = getattr(policy, "__name__", type(policy).__name__)
            return cls(name, agent=Agent(name, policy))
        if found := re.fullmatch(r"(.+\.py):(\w+)", policy.strip(), re.IGNORECASE):
            return cls(found[2], agent=Agent.in_file(found[1], found[2]))
        return cls.named(policy)

    @property
    def needs_table(self) -> bool:
        return self.epsilon < 1 and not self.agent


@dataclass(frozen=True)
class Match:
    first: Policy
    second: Policy
    origin: Position
    max_plies: int | None

    @property
    def game(self) -> Game:
        return self.origin.game

    @property
    def random(self) -> bool:
        return self.first.epsilon == self.second.epsilon == 1

    @property
    def policies(self) -> tuple[Policy, Policy]:
        return self.first, self.second

    @property
    def needs_table(self) -> bool:
        return self.first.needs_table or self.second.needs_table

    @property
    def has_agent(self) -> bool:
        return bool(self.first.agent or self.second.agent)

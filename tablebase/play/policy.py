"""How a player chooses moves, and the match between two such players."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from .. import words
from ..errors import InputError
from ..game.interface import Game
from ..game.position import Position


class Policy(NamedTuple):
    name: str
    epsilon: float
    """The chance of a uniformly random move; otherwise it is one of the best, uniformly."""

    @classmethod
    def named(cls, name: str) -> "Policy":
        plain = name.strip().lower()
        if plain in ("random", "perfect"):
            return cls(plain, float(plain == "random"))
        found = re.fullmatch(r"perfect:\s*(\d{0,9}[.,]?\d+)(%?)", plain)
        if found and (epsilon := float(found[1].replace(",", ".")) / (100 if found[2] else 1)) <= 1:
            return cls(f"perfect:{epsilon:g}", epsilon)
        raise InputError(
            f"'{words.echo(name)}' is not a policy. Give random, perfect, or perfect:0.1 for a "
            "random move with a chance from 0 to 1."
        )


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
    def epsilons(self) -> tuple[float, float]:
        return self.first.epsilon, self.second.epsilon

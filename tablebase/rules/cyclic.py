"""What a game must add if a position can repeat: a dense rank, and moves taken back."""

import random
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from .game import Census, Game
from .kernel import Buffer, kernel

_SAMPLES = 2000


@kernel
def same(key: int) -> int:
    """`canonical` and `next_image` in a game with no symmetry."""
    return key


@kernel
def one(key: int) -> int:
    """`weight` in a game with no symmetry, and `legal` where every rank is a position."""
    return 1


class Ranking(NamedTuple):
    """Kernels that number the positions of a stage, in the order of their keys.

    A rank has two parts, a lead and a tail. The keys of one lead are a page, and the solver leaves
    out each page whose first key is not canonical.
    """

    rank: Callable[[int], tuple[int, int]]

    page: Callable[[int, int], int]
    """`(stage, lead)`: the key whose tail is 0, or -1 if the page has no position."""

    unrank: Callable[[int, int], int]
    """`(page, tail)`: the key."""

    parents: Callable[[int, Buffer, int], int]
    """`(key, keys, at)`: as `children`, but the parent for each move that leads here.

    Only moves within a group of stages are needed. A parent that is not in the table, or where
    the game is over, does no harm.
    """

    passed: Callable[[int], int]
    """The same board with the other side to move; if there is none, a key of no stage in use."""

    legal: Callable[[int], int] = one
    """Whether a key from `unrank` is a position. Only an endgame table needs it."""

    leaving: Callable[[int, Buffer, int], tuple[int, int]] | None = None
    """Optional, for speed. As `parents`, but the children outside the group; it returns the end,
    and how many moves stay inside. The game may be over."""


class CyclicGame(Game):
    """Stages come in groups. A move stays in its group, or leads to one that is solved earlier."""

    cycles = True
    from_movers_side = True
    longest_step = 0
    most_parents: int | None = None
    """By default, four times `most_moves`."""

    @abstractmethod
    def groups(self) -> Sequence[Sequence[int]]:
        """The stages of this table, in the order of solving."""

    @abstractmethod
    def extent(self, stage: int) -> tuple[int, int]:
        """How many leads and tails it has."""

    @abstractmethod
    def build_ranking(self) -> Ranking:
        pass

    @cached_property
    def ranking(self) -> Ranking:
        return self.build_ranking()

    @cached_property
    def stages(self) -> frozenset[int]:
        return frozenset(stage for group in self.groups() for stage in group)

    def ranks(self, stage: int) -> int:
        leads, tails = self.extent(stage)
        return leads * tails

    def census(self, *, sample: bool) -> Census:
        stages = sorted(self.stages)
        bounds = list(map(self.ranks, stages))
        if not self.endgame or not self.fits_key:
            return Census(bounds, "upper bound")
        if self.ranking.legal is one:
            return Census(bounds, "formula")
        if not sample:
            return Census(bounds, "upper bound")
        rng, ranking, legal = random.Random(0), self.ranking, 0
        for stage in rng.choices(stages, bounds, k=_SAMPLES):
            lead, tail = map(rng.randrange, self.extent(stage))
            page = ranking.page(stage, lead)
            legal += page >= 0 and ranking.legal(ranking.unrank(page, tail))
        return Census([bound * legal // _SAMPLES for bound in bounds], "sampled")

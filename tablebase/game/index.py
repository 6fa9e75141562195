"""What a game must add if a position can repeat: a dense rank, and moves taken back."""

import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from .interface import Game, SizeEstimate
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

    leaving: Callable[[int, Buffer, Buffer, int], tuple[int, int]] | None = None
    """Optional, for speed. As `children`, but only those outside the group; it returns the end,
    and how many moves stay inside. The game may be over. Only moves with effects need numbers."""


class CyclicGame(Game):
    """Stages come in groups. A move stays in its group, or leads to one that is solved earlier."""

    cycles = True
    from_movers_side = True
    max_step = 0
    max_predecessors: int | None = None
    """By default, four times `max_moves`."""

    @abstractmethod
    def groups(self) -> Sequence[Sequence[int]]:
        """The stages of this table, in the order of solving."""

    def reaches(self, stage: int) -> Iterable[int] | None:
        """At least every stage that one move can lead to. None stands for all those solved before.

        With this a solve can be held to less memory, and a cluster can solve groups side by side.
        """
        return None

    def sources(self) -> list[set[int]]:
        """For each group, the other stages of this table or a borrowed one that it leads into."""
        found, earlier = [], set(self.borrowed())
        for group in self.groups():
            ends = [self.reaches(stage) for stage in group]
            known = (stage for stages in ends for stage in stages or ())
            found.append(earlier.copy() if None in ends else earlier.intersection(known))
            earlier.update(group)
        return found

    def waves(self) -> list[list[int]]:
        """The groups' numbers in an order of solving, where none needs another of its own wave."""
        wave_of: dict[int, int] = {}
        waves: dict[int, list[int]] = {}
        for number, (group, sources) in enumerate(zip(self.groups(), self.sources(), strict=True)):
            wave = 1 + max((wave_of.get(stage, 0) for stage in sources), default=0)
            wave_of |= dict.fromkeys(group, wave)
            waves.setdefault(wave, []).append(number)
        return list(waves.values())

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

    def passed(self, key: int) -> int:
        """`Ranking.passed`, for Python to call."""
        return self.ranking.passed(key)

    def ranks(self, stage: int) -> int:
        leads, tails = self.extent(stage)
        return leads * tails

    def census(self, *, sample: bool) -> SizeEstimate:
        stages = sorted(self.stages)
        bounds = list(map(self.ranks, stages))
        if not self.endgame or not self.fits_key:
            return SizeEstimate(bounds, "upper bound")
        if self.ranking.legal is one:
            return SizeEstimate(bounds, "formula")
        if not sample:
            return SizeEstimate(bounds, "upper bound")
        return self.sampled(self.ranking.legal)

    def sampled(self, counts: Callable[[int], int]) -> SizeEstimate:
        """By the share of random ranks whose keys count."""
        stages, rng, ranking, found = sorted(self.stages), random.Random(0), self.ranking, 0
        bounds = list(map(self.ranks, stages))
        for stage in rng.choices(stages, bounds, k=_SAMPLES):
            lead, tail = map(rng.randrange, self.extent(stage))
            page = ranking.page(stage, lead)
            found += page >= 0 and counts(ranking.unrank(page, tail))
        return SizeEstimate([bound * found // _SAMPLES for bound in bounds], "sampled")

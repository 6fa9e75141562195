"""`odds`: how a match between two policies ends, and when."""

import math
import statistics
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..machine import Workers
from ..store.dataset import StoredDataset
from .formula import Formula
from .policy import Match

if TYPE_CHECKING:
    from .bulk_prober import BulkProber
    from .playout import Games

ENDINGS = ("first", "second", "draw", "unfinished")
_UNFINISHED = 3
_Z = statistics.NormalDist().inv_cdf(0.975)


@dataclass
class Odds:
    games: int | None
    """How many were sampled; None if the odds are exact."""
    by_ply: dict[int, list[float]] = field(default_factory=dict)
    """For each of the ENDINGS a chance, or a count of sampled games."""

    def total(self, ending: int) -> float:
        return math.fsum(row[ending] for row in self.by_ply.values())

    def chance(self, amount: float) -> float:
        return amount / (self.games or 1)

    def interval(self, amount: float) -> tuple[float, float]:
        """Wilson's, at 95%, which stays sound for results that are rare or unseen."""
        games = self.games or 1
        reach = _Z * math.sqrt(amount * (games - amount) / games + _Z**2 / 4)
        low, high = ((amount + _Z**2 / 2 + side * reach) / (games + _Z**2) for side in (-1, 1))
        return low if amount else 0.0, high if amount < games else 1.0

    def lengths(self) -> dict[int, float]:
        """Of the games that end."""
        ended = {ply: sum(row[:_UNFINISHED]) for ply, row in sorted(self.by_ply.items())}
        return {ply: amount for ply, amount in ended.items() if amount}

    def rows(self, may_be_cut: bool) -> list[dict[str, Any]]:
        amounts: dict[int | None, list[float]] = {
            ply: [*self.by_ply[ply][:_UNFINISHED], 0.0] for ply in self.lengths()
        }
        if may_be_cut:
            amounts[None] = [0.0, 0.0, 0.0, self.total(_UNFINISHED)]
        return [
            self._row(ply, dict(zip(ENDINGS[: _UNFINISHED + may_be_cut], row, strict=False)))
            for ply, row in amounts.items()
        ]

    def _row(self, ply: int | None, amounts: dict[str, float]) -> dict[str, Any]:
        chances = [(f"p_{ending}", self.chance(amount)) for ending, amount in amounts.items()]
        method = ("method", "sampled" if self.games else "exact")
        row = dict([("ply", ply), *chances[:_UNFINISHED], method, *chances[_UNFINISHED:]])
        for ending, amount in amounts.items() if self.games else ():
            row[f"p_{ending}_low"], row[f"p_{ending}_high"] = self.interval(amount)
        return row

    def add(self, games: "Games") -> None:
        import numpy as np

        size = len(ENDINGS) * (int(games.plies.max()) + 1)
        counts = np.bincount(len(ENDINGS) * games.plies + games.endings, minlength=size)
        for ply, row in enumerate(counts.reshape(-1, len(ENDINGS)).tolist()):
            so_far = self.by_ply.get(ply, [0] * len(ENDINGS))
            self.by_ply[ply] = [old + new for old, new in zip(so_far, row, strict=True)]


def is_stored(match: Match, folder: StoredDataset) -> bool:
    """Whether `plies` holds the exact odds already."""
    at_start = (match.origin.key, match.origin.turn) == (match.game.start, 0)
    whole = at_start and match.max_plies is None
    return match.random and whole and bool(folder.manifest.files_of("plies"))


def exact(match: Match, folder: StoredDataset, threads: int | None) -> Odds:
    if is_stored(match, folder):
        from ..store import stored

        rows = stored.plies(folder)
        chances = ([*(row[f"p_{e}"] for e in ENDINGS[:_UNFINISHED]), 0.0] for row in rows)
        return Odds(None, dict(enumerate(chances)))
    from . import judging, playout

    with _table(folder) as table, Workers(threads) as workers:
        if match.has_agent:
            by_ply = judging.exact(match, table)
        else:
            by_ply = list(playout.exact(match, table, workers))
    return Odds(None, dict(enumerate(row.tolist() for row in by_ply)))


def by_formula(match: Match, formula: Formula) -> Odds:
    """For two random players."""
    from ..solve.count.by_formula import random_odds  # numba is slow to import

    with Workers(formula.threads) as workers:
        rows = random_odds(formula.placement, match.origin, match.max_plies, workers)
    return Odds(None, dict(enumerate(rows)))


class Experiment:
    """Seeded games. `odds` fills as they are played."""

    def __init__(
        self, match: Match, folder: StoredDataset | None, games: int, seed: int, threads: int | None
    ) -> None:
        self._match = match
        self._folder = folder
        self._seed = seed
        self._threads = 1 if match.has_agent else threads
        self.odds = Odds(games)

    def run(self) -> Odds:
        for _ in self._play(moves=False):
            pass
        return self.odds

    def listing(self) -> Iterator[Sequence[Any]]:
        """Each game's number, plies, winner and moves."""
        number = 0
        for games in self._play(moves=True):
            by_game = zip(*(moves.tolist() for moves in games.moves), strict=True)
            for plies, ending, moves in zip(games.plies, games.endings, by_game, strict=True):
                number += 1
                yield number, int(plies), ENDINGS[ending], " ".join(self._names(moves[:plies]))

    def _names(self, moves: Sequence[int]) -> Iterator[str]:
        position = self._match.origin
        for move in moves:
            yield (name := position.move_name(move))
            if not position.game.notation.names:  # only then does a name depend on the position
                position = position.moves()[name]

    def _play(self, *, moves: bool) -> Iterator["Games"]:
        from .playout import sample

        needed = self._folder if self._match.needs_table else None
        with (
            _table(needed) if needed else nullcontext() as table,
            Workers(self._threads) as workers,
        ):
            total = self.odds.games or 0
            for games in sample(self._match, table, total, self._seed, workers, moves=moves):
                self.odds.add(games)
                yield games


def _table(folder: StoredDataset) -> "BulkProber":
    from .bulk_prober import BulkProber  # numba is slow to import

    return BulkProber(folder.game(), [folder])

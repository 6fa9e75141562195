"""Every line of a match in which an agent plays, with its chance.

An agent need not treat mirror images alike, so this walks positions and not classes.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from .. import progress
from ..array_types import Array, Keys, PackedValues, Probabilities
from ..game.outcome import ONGOING, PLAYERS
from ..game.position import Position
from ..game.value import Value
from ..solve import choice
from ..solve.engine import Batch
from .bulk_prober import BulkProber
from .choosing import Chooser
from .playout import ENDINGS
from .policy import Match


class _Step(NamedTuple):
    """Some of the positions of one ply."""

    ply: int
    keys: Keys
    movers: Array
    chances: Probabilities
    batch: Batch
    gets: PackedValues
    shares: Probabilities
    """Each edge's chance, given its parent."""

    @property
    def parents(self) -> Array:
        return np.repeat(np.arange(len(self.keys)), np.diff(self.batch.ends, prepend=0))


def _steps(match: Match, table: BulkProber) -> Iterator[_Step]:
    chooser = Chooser(match, table.engine, is_exact=True)
    keys = table.engine.pack([match.origin.key])
    chances: Probabilities = np.ones(1)
    with progress.bar("Playing", None, " positions") as advance:
        for ply in count():
            movers = np.full(len(keys), (match.origin.turn + ply) & 1)
            if match.game.extra_turns:
                movers = table.engine.movers(keys)
            children, parts = [], []
            for batch, gets in table.rated(keys):
                own = keys[batch.rows], movers[batch.rows]
                is_cut = ply == match.max_plies
                shares = np.zeros(len(gets)) if is_cut else chooser.shares(*own, batch, gets)
                step = _Step(ply, *own, chances[batch.rows], batch, gets, shares)
                children.append(batch.children[shares > 0])
                parts.append((shares * step.chances[step.parents])[shares > 0])
                yield step
                advance(len(step.keys))
            keys, which = np.unique(np.concatenate(children), return_inverse=True)
            if not len(keys):
                return
            chances = np.asarray(np.bincount(which, np.concatenate(parts)), float)


def exact(match: Match, table: BulkProber) -> list[Array]:
    """As `playout.exact`."""
    by_ply = defaultdict[int, Array](lambda: np.zeros(ONGOING + 1))
    for ply, _, movers, chances, batch, *_ in _steps(match, table):
        ended = np.bincount(ENDINGS[movers, batch.outcomes], chances, ONGOING + 1)
        if ply != match.max_plies:
            ended[ONGOING] = 0
        by_ply[ply] += ended
    return list(by_ply.values())


def blunders(match: Match, side: int, table: BulkProber) -> list[dict[str, Any]]:
    """Each move by which one side may give away value, or any margin."""
    game = match.game
    met = defaultdict[tuple[int, int], float](float)
    found = {}
    for step in _steps(match, table):
        batch, parents = step.batch, step.parents
        counts, best = choice.best_edges(batch, step.gets)
        scores = table.engine.packing.scores(step.gets)
        tops = np.zeros(len(counts), scores.dtype)
        tops[parents[best]] = scores[best]
        is_blunder = (step.movers[parents] == side) & (step.shares > 0) & (scores < tops[parents])
        best_of = np.split(batch.moves[best], np.cumsum(counts)[:-1]) if is_blunder.any() else []
        for edge in np.flatnonzero(is_blunder).tolist():
            row = parents[edge]
            place = int(step.keys[row]), int(batch.moves[edge])
            met[place] += float(step.chances[row])
            found[place] = int(tops[row]), int(scores[edge]), float(step.shares[edge]), best_of[row]

    def described(key: int, move: int) -> dict[str, Any]:
        before, after, played, best = found[key, move]
        position = Position(game, key, side)
        return {
            "side": PLAYERS[side],
            "board": position.board,
            "move": position.move_name(move),
            "value": Value.exact(before).name,
            "value_after": Value.exact(after).name,
            "points_lost": None if game.max_score is None else game.points(before - after),
            "best_moves": " ".join(map(position.move_name, best.tolist())),
            "met": met[key, move],
            "played": played,
            "weight": met[key, move] * played,
        }

    return [described(*place) for place in found]

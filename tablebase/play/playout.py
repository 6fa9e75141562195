"""Playing a match out: every line at once with its chance, or a sample of single games.

Both give a row per ply of four numbers: games that end there as a win for first, a win for second
and a draw, and those cut off there unfinished.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from .. import progress
from ..array_types import Array, Integers
from ..game.outcome import DRAW, ONGOING
from ..machine import Workers
from ..solve.count.walk import PlyWalk, Shares
from ..solve.engines import engine_for
from ..solve.hashing import uniform
from .bulk_prober import BulkProber
from .choosing import Chooser
from .policy import Match

ENDINGS = np.array([[1, 2, 0, 3], [0, 2, 1, 3]])
"""By the side to move and its outcome: which of the four numbers."""

_Ended = list[tuple[int, Array]]
"""For each batch: how many classes it has, and their chances by the four numbers."""


def exact(match: Match, table: BulkProber, workers: Workers) -> Iterator[Array]:
    """Chances."""
    row = int(table.require(table.engine.pack([match.origin.key]))[0])
    chooser = Chooser(match, table.engine, is_exact=True)
    walk = PlyWalk[_Ended](table.work, len(table.keys), row, [np.ones(1)])
    with progress.bar("Playing", None) as advance:
        for ply in count():
            by_ending = np.zeros(ONGOING + 1)
            for batches in walk.step(partial(_share, table, match, chooser, ply), workers):
                for classes, chances in batches:
                    by_ending += chances
                    advance(classes)
            if ply != match.max_plies:
                by_ending[ONGOING] = 0
            yield by_ending
            if walk.is_over or ply == match.max_plies:
                return


def _share(
    table: BulkProber,
    match: Match,
    chooser: Chooser,
    ply: int,
    rows: Integers,
    amounts: Sequence[Array],
) -> tuple[Shares, _Ended]:
    """Each row's chance goes to its children as its mover's policy would choose them."""
    (chances,) = amounts
    children, parts, ended = [], [], []
    for batch, gets in table.rated(table.keys[rows]):
        own = chances[batch.rows]
        keys = table.keys[rows[batch.rows]]
        movers = np.full(len(own), (match.origin.turn + ply) & 1)
        if match.game.extra_turns:
            movers = table.engine.movers(keys)
        by_edge = np.repeat(own, np.diff(batch.ends, prepend=0))
        shares = by_edge * chooser.shares(keys, movers, batch, gets)
        children.append(batch.found[shares > 0])
        parts.append(shares[shares > 0])
        ended.append((len(own), np.bincount(ENDINGS[movers, batch.outcomes], own, ONGOING + 1)))
    return Shares(np.concatenate(children), [np.concatenate(parts)]), ended


class Games(NamedTuple):
    """Some sampled games."""

    plies: Array
    endings: Array
    """Which of the four numbers each counts towards."""
    moves: list[Array]
    """If asked for: the moves of each ply, by game."""


def sample(
    match: Match, table: BulkProber | None, games: int, seed: int, workers: Workers, *, moves: bool
) -> Iterator[Games]:
    """A game depends on the seed and its own number alone."""
    engine = table.engine if table else engine_for(match.game, False)
    chooser = Chooser(match, engine, is_exact=False)

    def play(numbers: range) -> Games:
        played = Games(np.empty(len(numbers), np.int64), np.empty(len(numbers), np.int64), [])
        live = np.arange(len(numbers))
        keys = engine.pack([match.origin.key]).repeat(len(numbers))
        ply = 0
        turn, lead = match.origin.turn, match.origin.lead
        movers = np.full(len(live), turn, np.int8)
        leads = np.full(len(live), -lead if turn else lead)  # the first player's
        while len(live):
            if table and match.needs_table:
                batch, gets = next(table.rated(keys))
            else:
                batch = next(engine.batches(keys, as_played=True))
                gets = np.empty(0, np.int16)
            draws = uniform(live + numbers.start, seed, ply)
            picks = chooser.picks(keys, movers, leads * (1 - 2 * movers), batch, gets, draws)
            if (over := (picks < 0) | (ply == match.max_plies)).any():
                outcomes, ended = batch.outcomes[over], movers[over]
                if not match.game.codec.keeps_lead:
                    margins = engine.scores(keys[over]) + leads[over] * (1 - 2 * ended)
                    outcomes = np.where(outcomes == ONGOING, ONGOING, DRAW + np.sign(margins))
                played.plies[live[over]] = ply
                played.endings[live[over]] = ENDINGS[ended, outcomes]
                live = live[~over]
                picks = picks[~over]
                movers = movers[~over]
                leads = leads[~over]
            if moves:
                played.moves.append(np.zeros(len(numbers), np.int16))
                played.moves[-1][live] = batch.moves[picks]
            if mask := (1 << match.game.key_logic.effect_bits) - 1:
                effects = batch.moves[picks] & mask
                leads = leads + (effects >> 1) * (1 - 2 * movers)
                movers = movers ^ (effects & 1)
            keys = batch.children[picks]
            movers = movers ^ 1
            ply = ply + 1
        return played

    with progress.bar("Playing", games, " games") as advance:
        numbers = range(games)
        size = engine.batch_rows
        for played in workers.map(play, (numbers[i : i + size] for i in range(0, games, size))):
            advance(len(played.plies))
            yield played

"""Playing a match out: every line at once with its chance, or a sample of single games.

Both give a row per ply of four numbers: games that end there as a win for first, a win for second
and a draw, and those cut off there unfinished.
"""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from .. import progress
from ..machine import Workers
from ..rules.game import DRAW, LOSS, ONGOING, WIN
from ..solve import choice
from ..solve.chance import uniform
from ..solve.engine import Array, engine_for
from ..solve.scratch import Column, pieces
from .policy import Match
from .table import Table

_TASK_ROWS = 1 << 16


def _endings(match: Match, ply: int) -> Array:
    """The outcome, for the side to move, that each of the four numbers counts."""
    return np.array([*((WIN, LOSS), (LOSS, WIN))[match.mover(ply)], DRAW, ONGOING])


def exact(match: Match, table: Table, workers: Workers) -> Iterator[Array]:
    """Chances. They are added in the order of the rows, whatever the threads."""
    now, after = (Column(table.work / name, float).zeros(len(table.keys)) for name in "ab")
    row = int(table.require(table.engine.pack([match.origin]))[0])
    now[row], live = 1.0, range(row, row + 1)
    with progress.bar("Playing", None) as advance:
        for ply in count():
            by_outcome, low, high = np.zeros(ONGOING + 1), len(now), 0
            push = partial(_push, table, now, match.slip(ply))
            for blocks in workers.map(push, pieces(live, _TASK_ROWS)):
                for classes, chances, rows, shares in blocks:
                    by_outcome += chances
                    advance(classes)
                    if len(rows):
                        choice.deposit(rows, shares, after)
                        low, high = min(low, rows.min()), max(high, rows.max() + 1)
            now, after, live = after, now, range(low, high)
            by_outcome[ONGOING] *= ply == match.max_plies
            yield by_outcome[_endings(match, ply)]
            if not live or ply == match.max_plies:
                return


def _push(
    table: Table, now: Array, slip: float, rows: range
) -> list[tuple[int, Array, Array, Array]]:
    """Takes the chances out of some rows, and says where they end or go."""
    live = np.flatnonzero(now[rows.start : rows.stop]) + rows.start
    chances, now[live] = now[live], 0
    blocks = []
    for block, gets in table.rated(table.keys[live]):
        own = chances[block.rows]
        shares = choice.shares(block, gets, slip, own)
        by_outcome = np.bincount(block.outcomes, own, ONGOING + 1)
        blocks.append((len(own), by_outcome, block.found[shares > 0], shares[shares > 0]))
    return blocks


class Games(NamedTuple):
    """Some sampled games."""

    plies: Array
    endings: Array
    """Which of the four numbers each counts towards."""
    moves: list[Array]
    """If asked for: the moves of each ply, by game."""


def sample(
    match: Match, table: Table | None, games: int, seed: int, workers: Workers, *, moves: bool
) -> Iterator[Games]:
    """A game depends on the seed and its own number alone."""
    engine = table.engine if table else engine_for(match.game, False)

    def play(numbers: range) -> Games:
        played = Games(np.empty(len(numbers), np.int64), np.empty(len(numbers), np.int64), [])
        live = np.arange(len(numbers))
        keys, ply = engine.pack([match.origin]).repeat(len(numbers)), 0
        while len(live):
            if table and match.slip(ply) < 1:
                block, gets = next(table.rated(keys))
            else:
                block, gets = next(engine.blocks(keys, as_played=True)), np.empty(0, np.int16)
            draws = uniform(live + numbers.start, seed, ply)
            picks = choice.drawn(block, gets, match.slip(ply), draws)
            if (over := (picks < 0) | (ply == match.max_plies)).any():
                played.plies[live[over]] = ply
                played.endings[live[over]] = _endings(match, ply).argsort()[block.outcomes[over]]
                live, picks = live[~over], picks[~over]
            if moves:
                played.moves.append(np.zeros(len(numbers), np.int16))
                played.moves[-1][live] = block.moves[picks]
            keys, ply = block.children[picks], ply + 1
        return played

    with progress.bar("Playing", games, " games") as advance:
        numbers, size = range(games), engine.block_rows
        for played in workers.map(play, (numbers[i : i + size] for i in range(0, games, size))):
            advance(len(played.plies))
            yield played

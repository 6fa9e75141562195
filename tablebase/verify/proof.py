"""The checker of a proof. It walks the rows by the rules, and uses none of the prover's search."""

from collections import deque
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from .. import progress, words
from ..game.interface import PLAYERS, Game
from ..game.value import final_value
from ..machine import Workers
from ..prove.compiled_game import Claim
from ..prove.leaf_search import LeafSearch
from ..store.proof import SEARCH, TABLE, TERMINAL, Row, RowKey

_LEEWAY = 16  # times the writer's limit, so that a proof outlives changes to the order of moves


class Flaw(Exception):
    """Why some rows prove nothing."""


class _Visit(NamedTuple):
    key: int
    turn: int
    player: int
    bound: int
    ply: int


def strategies(game: Game, turn: int, value: int) -> list[tuple[int, int]]:
    """Each player who must secure something, and what, to show that the mover gets `value`."""
    both = (turn, value), (1 - turn, -value)
    return [(player, bound) for player, bound in both if bound > -(game.max_score or 1)]


class Checker:
    def __init__(self, game: Game, rows: Sequence[Row], plain: LeafSearch) -> None:
        self._game, self._plain = game, plain
        self._rows: dict[RowKey, Row] = {row[:4]: row for row in rows}
        if len(self._rows) < len(rows):
            raise Flaw("it has two rows for one position")
        self._places: dict[tuple[int, ...], RowKey] = {}
        self._due: deque[tuple[_Visit, Row]] = deque()
        self._reached: set[RowKey] = set()

    def run(self, key: int, turn: int, value: int, workers: Workers) -> None:
        """Raises Flaw unless the rows show that the side to move gets exactly `value`."""
        for player, bound in strategies(self._game, turn, value):
            self._reach(_Visit(key, turn, player, bound, 0), "the start")
        leaves, must_end = [], TopologicalSorter[RowKey]()
        with progress.bar("Checking", len(self._rows), " rows") as advance:
            while self._due:
                visit, row = self._due.popleft()
                if row.leaf:
                    leaves.append((visit, row))
                    continue
                children = self._follow(visit, row)
                if visit.bound > 0:  # endless play secures 0, and no more
                    must_end.add(row[:4], *children)
                advance(1)
            try:
                must_end.prepare()
            except CycleError as cycle:
                raise Flaw(
                    f"play can go round a cycle at {words.echo(cycle.args[1][0][0])}"
                ) from None
            if strays := self._rows.keys() - self._reached:
                raise Flaw(f"no play reaches its row for {words.echo(min(strays)[0])}")
            for _ in workers.map(lambda leaf: self._settle(*leaf), leaves):
                advance(1)

    def _reach(self, visit: _Visit, source: str) -> RowKey:
        visit = visit._replace(key=int(self._game.kernels.canonical(visit.key)))
        if visit[:4] not in self._places:
            board = self._game.text(visit.key, visit.turn)
            self._places[visit[:4]] = board, PLAYERS[visit.turn], PLAYERS[visit.player], visit.bound
        place = self._places[visit[:4]]
        if place not in self._rows:
            raise Flaw(f"it has no row by which {place[2]} secures {place[3]} after {source}")
        if place not in self._reached:
            if self._rows[place].ply != visit.ply:
                raise Flaw(f"{place[0]} is at ply {visit.ply}, not {self._rows[place].ply}")
            self._reached.add(place)
            self._due.append((visit, self._rows[place]))
        return place

    def _follow(self, visit: _Visit, row: Row) -> list[RowKey]:
        steps, own = self._game.steps(visit.key, visit.turn), visit.turn == visit.player
        if not steps:
            raise Flaw(f"the game is over at {row.board}, which is no leaf")
        if row.move not in (steps if own else [None]):
            raise Flaw(f"{row.strategy_for} cannot play {words.echo(str(row.move))} at {row.board}")
        children = []
        for move in [row.move] if row.move else steps:
            key, gain, again = steps[move]
            turn, bound = visit.turn ^ (not again), visit.bound + (-gain if own else gain)
            child = _Visit(key, turn, visit.player, bound, visit.ply + 1)
            children.append(self._reach(child, f"{move} at {row.board}"))
        return children

    def _settle(self, visit: _Visit, row: Row) -> None:
        own, value = visit.turn == visit.player, final_value(self._game, visit.key)
        wanted = visit.bound if own else 1 - visit.bound
        if row.move or (row.leaf == TERMINAL) != (value is not None):
            holds = None
        elif row.leaf == SEARCH:
            limit = _LEEWAY * self._plain.leaf_nodes
            holds = self._plain.holds(Claim(visit.key, wanted), limit)
        else:
            value = self._plain.tabled(visit.key) if row.leaf == TABLE else value
            holds = None if value is None else value >= wanted
        if holds is None:
            raise Flaw(f"{row.board} is no {words.echo(str(row.leaf))} leaf")
        if holds != own:
            raise Flaw(f"{row.strategy_for} does not secure {row.bound} at the leaf {row.board}")

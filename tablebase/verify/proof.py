"""The checker of a proof. It walks the rows by the rules, and uses none of the prover's search.

So it works out for itself what a move leaves a player to secure.
"""

from collections import deque
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from .. import progress, words
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..machine import Workers
from ..prover.compiled_game import Claim
from ..prover.leaf_search import LeafSearch
from ..store.proof import SEARCH, TABLE, TERMINAL, Row, RowKey, strategies

_LEEWAY = 16  # times the writer's limit, so that a proof outlives changes to the order of moves


class Flaw(Exception):
    """Why some rows prove nothing."""


class _Visit(NamedTuple):
    position: Position
    player: int
    bound: int
    ply: int


class Checker:
    def __init__(self, rows: Sequence[Row], leaf_search: LeafSearch) -> None:
        self._leaf_search = leaf_search
        self._rows: dict[RowKey, Row] = {row[:4]: row for row in rows}
        if len(self._rows) < len(rows):
            raise Flaw("it has two rows for one position")
        self._boards: dict[Position, str] = {}
        self._due: deque[tuple[_Visit, Row]] = deque()
        self._reached: set[RowKey] = set()

    def run(self, root: Position, value: int, workers: Workers) -> None:
        """Raises Flaw unless the rows show that the side to move gets exactly `value`."""
        for player, bound in strategies(root, value):
            self._reach(_Visit(root, player, bound, 0), "the start")
        leaves = []
        must_end = TopologicalSorter[RowKey]()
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
        position = visit.position.canonical()
        if position not in self._boards:
            self._boards[position] = position.board
        board, player = self._boards[position], PLAYERS[visit.player]
        name = board, PLAYERS[position.turn], player, visit.bound
        if (row := self._rows.get(name)) is None:
            raise Flaw(f"it has no row by which {player} secures {visit.bound} after {source}")
        if name not in self._reached:
            if row.ply != visit.ply:
                raise Flaw(f"{board} is at ply {visit.ply}, not {row.ply}")
            self._reached.add(name)
            self._due.append((visit._replace(position=position), row))
        return name

    def _follow(self, visit: _Visit, row: Row) -> list[RowKey]:
        position, player, bound, ply = visit
        children = position.moves()
        own = position.turn == player
        if not children:
            raise Flaw(f"the game is over at {row.board}, which is no leaf")
        if row.move not in (children if own else [None]):
            raise Flaw(f"{row.strategy_for} cannot play {words.echo(str(row.move))} at {row.board}")
        reached = []
        for move in [row.move] if row.move else children:
            gain = position.gain(children[move])
            child = _Visit(children[move], player, bound - gain if own else bound + gain, ply + 1)
            reached.append(self._reach(child, f"{move} at {row.board}"))
        return reached

    def _settle(self, visit: _Visit, row: Row) -> None:
        own = visit.position.turn == visit.player
        value = visit.position.result
        wanted = visit.bound if own else 1 - visit.bound
        if row.move or (row.leaf == TERMINAL) != (value is not None):
            holds = None
        elif row.leaf == SEARCH:
            limit = _LEEWAY * self._leaf_search.leaf_nodes
            holds = self._leaf_search.holds(Claim(visit.position.key, wanted), limit)
        else:
            value = self._leaf_search.tabled(visit.position.key) if row.leaf == TABLE else value
            holds = None if value is None else value >= wanted
        if holds is None:
            raise Flaw(f"{row.board} is no {words.echo(str(row.leaf))} leaf")
        if holds != own:
            raise Flaw(f"{row.strategy_for} does not secure {row.bound} at the leaf {row.board}")

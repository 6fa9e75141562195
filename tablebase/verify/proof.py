"""The checker of a proof. It walks the rows by the rules, and uses none of the prover's search.

So it works out for itself what a move leaves a player to secure.
"""

import math
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from .. import progress, words
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..machine import Workers
from ..prover.compiled_game import Claim
from ..prover.leaf_search import LeafSearch
from ..store.proof import REST, SEARCH, TABLE, TERMINAL, Row, strategies
from ..store.proof_rows import Rows

_LEEWAY = 256  # times the writer's limit, since its cache and its order of moves may differ
_LEAST_LIMIT = 1 << 16  # a proof in format 1 may have leaves far larger than today's
_BATCH_ROWS = 64


class Flaw(Exception):
    """Why some rows prove nothing."""


class Root(NamedTuple):
    """A position whose value a proof states."""

    position: Position
    value: int
    ply: int = 0


class _Visit(NamedTuple):
    position: Position
    player: int
    bound: int
    ply: int

    def after(self, child: Position) -> "_Visit":
        gain = self.position.gain(child)
        left = self.bound - gain if self.position.turn == self.player else self.bound + gain
        return _Visit(child, self.player, left, self.ply + 1)


_Leaves = list[tuple[_Visit, str]]
_Read = tuple[_Visit, int, Row, list[Position] | None]
"""With its row's number; and for a `rest` leaf, the replies that no lemma settles at once."""


class Checker:
    def __init__(self, rows: Rows, leaf_search: LeafSearch) -> None:
        self._rows = rows
        self._leaf_search = leaf_search
        # In a long proof, the writer's cache held more that ours may lack.
        leeway = max(_LEEWAY, 16 * math.isqrt(len(rows)))
        self._limit = max(leaf_search.leaf_nodes * leeway, _LEAST_LIMIT)
        self._due: list[tuple[_Visit, int]] = []
        self._reached = bytearray(len(rows))
        self._parents, self._children = array("q"), array("q")
        """The moves that must lead to an end."""
        self._rests: list[tuple[_Visit, int]] = []

    def run(self, roots: Sequence[Root], workers: Workers) -> None:
        """Raises Flaw unless the rows show that each root's mover gets exactly its value."""
        for position, value, ply in roots:
            for player, bound in strategies(position, value):
                self._require(
                    _Visit(position, player, bound, ply), "an opening" if ply else "the start"
                )
        with progress.bar("Checking", len(self._rows), " rows") as advance:
            workers.run(self._settle, self._walk(workers, advance))
        if (stray := self._reached.find(0)) >= 0:
            raise Flaw(f"no play reaches its row for {words.echo(self._rows[stray].board)}")
        self._refuse_cycles()

    def _walk(self, workers: Workers, advance: progress.Advance) -> Iterator[_Leaves]:
        for visit, number, row, replies in self._in_turn(workers):
            if row.leaf == REST:
                self._rests.append((visit, number))
            if row.leaf in (None, REST):
                children, leaves = self._follow(visit, row, replies)
                self._link(visit, number, children)
            elif row.move:
                raise Flaw(f"the leaf {row.board} has a move")
            else:
                leaves = [(visit, str(row.leaf))]
            if leaves:
                yield leaves
            advance(1)

    def _in_turn(self, workers: Workers) -> Iterator[_Read]:
        """The rows as they fall due. The lemmas of `rest` leaves are slow, so they run ahead."""
        while self._due or self._reach_needless():
            layer, self._due = self._due, []
            size = min(len(layer) // (8 * workers.threads) + 1, _BATCH_ROWS)
            batches = (layer[at : at + size] for at in range(0, len(layer), size))
            yield from chain.from_iterable(workers.map(self._read, batches))

    def _read(self, batch: list[tuple[_Visit, int]]) -> list[_Read]:
        found = []
        for visit, number in batch:
            row, replies = self._rows[number], None
            if row.leaf == REST and not visit.position.is_over:
                replies = self._leaf_search.tries(visit.position, 1 - visit.bound)
            found.append((visit, number, row, replies))
        return found

    def _reach_needless(self) -> bool:
        """Rows for replies that a lemma rules out, as the writer's lemmas may not have done."""
        while self._rests and not self._due and 0 in self._reached:
            visit, number = self._rests.pop()
            found = (self._reach(visit.after(own)) for own in visit.position.children().values())
            self._link(visit, number, [child for child in found if child is not None])
        return bool(self._due)

    def _link(self, visit: _Visit, number: int, children: list[int]) -> None:
        if visit.bound > 0 and visit.position.game.index:  # endless play secures only 0
            self._parents.extend([number] * len(children))
            self._children.extend(children)

    def _reach(self, visit: _Visit) -> int | None:
        """The number of a visit's row, if it has one."""
        position = visit.position.canonical()
        wanted = PLAYERS[visit.player], visit.bound
        found = [(n, row) for n, row in self._rows.at(position).items() if row[2:4] == wanted]
        if len(found) > 1:
            raise Flaw(f"it has two rows for {position.board}")
        for number, row in found:
            if not self._reached[number]:
                if row.ply != visit.ply:
                    raise Flaw(f"{row.board} is at ply {visit.ply}, not {row.ply}")
                self._reached[number] = True
                self._due.append((visit._replace(position=position), number))
            return number
        return None

    def _require(self, visit: _Visit, source: str) -> int:
        if (number := self._reach(visit)) is None:
            player = PLAYERS[visit.player]
            raise Flaw(f"it has no row by which {player} secures {visit.bound} after {source}")
        return number

    def _follow(
        self, visit: _Visit, row: Row, replies: list[Position] | None
    ) -> tuple[list[int], _Leaves]:
        """The rows that come next, and the replies that have none."""
        position = visit.position
        own = position.turn == visit.player
        if position.is_over:
            raise Flaw(f"the game is over at {row.board}, which is no leaf")
        if row.move not in (position.moves() if own else [None]):
            raise Flaw(f"{row.strategy_for} cannot play {words.echo(str(row.move))} at {row.board}")
        if row.leaf != REST:
            children = position.moves()
            moves = [row.move] if row.move else children
            return [
                self._require(visit.after(children[m]), f"{m} at {row.board}") for m in moves
            ], []
        if own:
            raise Flaw(f"{row.board} is no {REST} leaf, since {row.strategy_for} is to move")
        if replies is None:
            raise Flaw(f"{row.strategy_for} does not secure {row.bound} at the leaf {row.board}")
        numbers, leaves = [], []
        for reply in map(visit.after, replies):
            if (number := self._reach(reply)) is None:
                stored = reply.position.canonical()  # which is the one that the writer searched
                leaves.append(
                    (reply._replace(position=stored), TERMINAL if stored.is_over else SEARCH)
                )
            else:
                numbers.append(number)
        return numbers, leaves

    def _settle(self, leaves: _Leaves) -> None:
        for (position, player, bound, _), kind in leaves:
            own = position.turn == player
            holds = self._holds(position, bound if own else 1 - bound, kind, own)
            if holds is None:
                raise Flaw(f"{position.board} is no {words.echo(kind)} leaf")
            if holds != own:
                raise Flaw(
                    f"{PLAYERS[player]} does not secure {bound} at the leaf {position.board}"
                )

    def _holds(self, position: Position, wanted: int, kind: str, expected: bool) -> bool | None:
        """Whether the mover gets so much; None if the position is no such leaf."""
        value = position.result
        if (kind == TERMINAL) != (value is not None):
            return None
        if kind == SEARCH:
            return self._search(Claim(position.key, wanted), expected)
        value = self._leaf_search.tabled(position.key) if kind == TABLE else value
        return None if value is None else value >= wanted

    def _search(self, claim: Claim, expected: bool) -> bool | None:
        """The writer's cache may have answered for a first move that is very hard to search."""
        found = self._leaf_search.holds(claim, self._limit)
        return self._leaf_search.holds(claim, self._limit, expected) if found is None else found

    def _refuse_cycles(self) -> None:
        """Drop the moves from rows that no move leads to, until none is left."""
        parents, children = np.array(self._parents), np.array(self._children)
        while len(parents):
            is_entered = np.zeros(len(self._rows), np.bool_)
            is_entered[children] = True
            if (kept := is_entered[parents]).all():
                board = words.echo(self._rows[int(parents[0])].board)
                raise Flaw(f"play can go round a cycle at or before {board}")
            parents, children = parents[kept], children[kept]

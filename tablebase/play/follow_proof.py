"""Following a proof: what it shows of a position and of its moves."""

from functools import cached_property
from typing import TYPE_CHECKING

from ..game.outcome import PLAYERS
from ..game.position import Position
from ..game.timed_moves import Timer
from ..game.value import Value
from ..store import proof
from ..store.dataset import StoredDataset
from ..store.manifest import PROOF
from ..store.proof_rows import Rows
from .debts import Trails, trails_of
from .lines import Line
from .probe import ProofMove, ProofProbe

if TYPE_CHECKING:
    from .past_leaves import PastLeaves


def _at_best_a_draw(value: Value) -> Value:
    """The bounds that still hold if the winner may be short of time."""
    return Value(min(value.low, 0), max(value.high, 0))


class ProofFollower:
    def __init__(self, folder: StoredDataset, timer: Timer | None) -> None:
        self.folder = folder
        self._timer = timer
        self.game = folder.game()
        self._rows = Rows.read(folder)

    def rate(self, played: Line) -> tuple[ProofProbe, str | None]:
        """With the strategy's move. Outside the proof, the bounds are the widest."""
        position = played.end
        children = played.end.moves()
        value, chosen = self._advise(position, trails_of(played.positions, self._rows_at))
        widest = Value.by_rules(position)
        written = {
            move: self._written(own).of_move(position, own) for move, own in children.items()
        }
        # Another order of moves may lead back into the proof.
        for move, gets in written.items():
            if gets.low > max(value.low, widest.low + position.gain(children[move])):
                value = value._replace(low=gets.low)
                chosen = move
        line = self._written_line(position)
        if self._timer and self._timer.is_obeyed and not position.is_over:
            # A proof ignores the clock. So its draws stand, and its wins must be found again.
            written = {move: _at_best_a_draw(gets) for move, gets in written.items()}
            if value.name in ("win", "loss"):
                value, chosen = self._in_time(position, value, chosen)
                line = line if line[:1] == [chosen] and value.name != "draw" else []

        def rate(move: str, child: Position) -> ProofMove:
            floor = value.low if move == chosen else widest.low
            gets = written[move].within(Value(floor, value.high))
            depth = 1 if child.is_over and gets.name != "draw" else None
            score, ends = gets.score(self.game), map(self.game.points, gets.bounds)
            return ProofMove(move, gets.name, depth, score, child.board_with_clock, *ends)

        rated = [rate(move, child) for move, child in children.items()]
        rated.sort(key=lambda move: (move.move != chosen, -move.at_least, -move.at_most))
        found = ProofProbe(
            variant=self.folder.manifest.variant,
            board=position.board_with_clock,
            to_move=PLAYERS[position.turn],
            winner=value.winner(position),
            **value.columns(self.game),
            terminal=position.is_over,
            line=line or ([chosen] if chosen else []),
            moves=list(rated),
            at_least=self.game.points(value.low),
            at_most=self.game.points(value.high),
        )
        return found, chosen

    def value(self, position: Position) -> Value:
        """The bounds that are written down, as far as they hold whatever the clock says."""
        obeys_clock = self._timer and self._timer.is_obeyed and not position.is_over
        return _at_best_a_draw(self._written(position)) if obeys_clock else self._written(position)

    def _rows_at(self, position: Position) -> list[proof.Row]:
        return list(self._rows.at(position.canonical()).values())

    def _written(self, position: Position) -> Value:
        value = proof.bounds_of(position, self._rows_at(position))
        if value.low > value.high:
            raise self.folder.damaged(PROOF, f"claims more than can be had at {position.board}")
        return value

    def _written_move(self, position: Position) -> str | None:
        """The strategy's move, as it is played on this board and not on its mirror image."""
        rows = [row for row in self._rows_at(position) if row.move]
        if not rows:
            return None
        move = max(rows, key=lambda row: row.bound).move or ""
        return proof.as_played(self.folder, position, move)

    def _written_reply(self, position: Position) -> str | None:
        """The first that has a row, where a strategy goes on."""
        if all(row.leaf not in (None, proof.REST) for row in self._rows_at(position)):
            return None
        return next((move for move, own in position.moves().items() if self._rows_at(own)), None)

    def _written_line(self, position: Position) -> list[str]:
        line, seen = [], set()
        while not position.is_over and (position.key, position.turn) not in seen:
            seen.add((position.key, position.turn))
            move = self._written_move(position) or self._written_reply(position)
            if not move:
                break
            line.append(move)
            position = position.moves()[move]
        return line

    def _advise(self, position: Position, owed: Trails) -> tuple[Value, str | None]:
        """What the proof shows of a position, and any move of the mover's strategy."""
        value = self._written(position)
        move = self._written_move(position)
        if position.is_over:
            return value, None
        if not move and (position.turn in owed or (owed and value == Value.by_rules(position))):
            return self._past_leaves.advise(owed.values(), value)
        return value, move

    @cached_property
    def _past_leaves(self) -> "PastLeaves":
        from ..prover.endgames import EndgameTables  # numba is slow to import
        from .past_leaves import PastLeaves

        return PastLeaves(self.game, EndgameTables(self.folder.tables()))

    def _in_time(
        self, position: Position, value: Value, chosen: str | None
    ) -> tuple[Value, str | None]:
        """A bounded search under the fifty-move rule, for a position that is decided without it."""
        from ..prover.compiled_game import compiled_game_for
        from ..prover.endgames import EndgameTables
        from ..prover.in_time import value_in_time
        from ..prover.search import Search
        from .past_leaves import LEEWAY, SEARCH_MEMORY

        compiled = compiled_game_for(self.game)
        limit = LEEWAY * compiled.heuristics.leaf_nodes
        tables = EndgameTables(self.folder.tables(), obeys_clock=True)
        with Search(compiled, tables, 1, SEARCH_MEMORY) as search:
            ((found, move),) = search.each(
                lambda own, at: value_in_time(own, at, limit), [position]
            )
        found = found.within(_at_best_a_draw(value))
        return found, move if found.low > 0 else chosen

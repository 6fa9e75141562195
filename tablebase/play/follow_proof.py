"""Following a proof: what it shows of a position and of its moves."""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from ..game.interface import ONGOING, PLAYERS, Step
from ..game.value import Bounds, winner_of
from ..store import proof
from ..store.dataset import StoredDataset
from ..store.manifest import PROOF
from .probe import Moves, ProofMove, ProofProbe, Setup, play, split

if TYPE_CHECKING:
    from ..prove.endgames import EndgameTables

_LEEWAY = 64  # times the limit at a leaf
_SEARCH_MEMORY = 1 << 28


class Spot(NamedTuple):
    key: int
    turn: int
    owed: dict[int, int]
    """For each player whose strategy has stopped at a leaf, what it has still to secure."""


class ProofFollower:
    def __init__(self, folder: StoredDataset) -> None:
        self.folder, self.game = folder, folder.game()
        self._rows: dict[tuple[str, str], list[proof.Row]] = defaultdict(list)
        self._endings: EndgameTables | None = None
        for row in proof.read(folder):
            self._rows[row.board, row.to_move].append(row)

    def walk(self, key: int, turn: int, moves: Moves) -> tuple[Setup, Spot]:
        setup = play(self.game, key, turn, split(self.game, moves))
        spot = self._arrive(key, turn, {})
        for move in setup.played:
            spot = self.after(spot, move)
        return setup, spot

    def after(self, spot: Spot, move: str) -> Spot:
        child, gain, again = self.game.steps(spot.key, spot.turn)[move]
        owed = {p: bound + (-gain if p == spot.turn else gain) for p, bound in spot.owed.items()}
        return self._arrive(child, spot.turn ^ (not again), owed)

    def _arrive(self, key: int, turn: int, owed: dict[int, int]) -> Spot:
        leaves = sorted(
            (row.bound, row.strategy_for) for row in self._rows_at(key, turn) if row.leaf
        )
        return Spot(key, turn, owed | {int(p == PLAYERS[1]): bound for bound, p in leaves})

    def _rows_at(self, key: int, turn: int) -> list[proof.Row]:
        board = self.game.text(int(self.game.kernels.canonical(key)), turn)
        return self._rows.get((board, PLAYERS[turn]), [])

    def written(self, key: int, turn: int) -> Bounds:
        bounds = Bounds.of(self.game, key)
        for row in self._rows_at(key, turn):
            own = row.strategy_for == row.to_move
            bounds = bounds.within(
                bounds._replace(low=row.bound) if own else bounds._replace(high=-row.bound)
            )
        if bounds.low > bounds.high:
            board = self.game.text(key, turn)
            raise self.folder.damaged(PROOF, f"claims more than can be had at {board}")
        return bounds

    def written_move(self, key: int, turn: int) -> str | None:
        """The strategy's move, as it is played on this board and not on its mirror image."""
        rows = [row for row in self._rows_at(key, turn) if row.move]
        if not rows:
            return None
        move = max(rows, key=lambda row: row.bound).move or ""
        return proof.as_played(self.folder, self.game, key, turn, move)

    def advise(self, spot: Spot) -> tuple[Bounds, str | None]:
        """What the proof shows of a position, and any move of the mover's strategy."""
        game, (key, turn, owed) = self.game, spot
        bounds, move = self.written(key, turn), self.written_move(key, turn)
        if not game.steps(key):
            return bounds, None
        if not move and (turn in owed or (owed and bounds == Bounds.of(game, key))):
            bounds, move = self._search(spot, bounds)
        return bounds, move

    def _search(self, spot: Spot, bounds: Bounds) -> tuple[Bounds, str | None]:
        """Past a leaf, a bounded search takes up what the leaf claims."""
        from ..prove.claims import securing
        from ..prove.compiled_game import Claim, compiled_game_for
        from ..prove.endgames import EndgameTables  # numba is slow to import
        from ..prove.search import Search, Searcher

        game, (key, turn, owed), port = self.game, spot, compiled_game_for(self.game)

        def work(searcher: Searcher, known: Bounds) -> tuple[Bounds, str | None]:
            move = None
            for player, bound in owed.items():
                claim = Claim(key, bound if player == turn else 1 - bound)
                value = searcher.test(claim, _LEEWAY * port.tactics.leaf_nodes)
                if value is None or (value >= claim.bound) != (player == turn):
                    continue  # the player has left the strategy
                if player == turn:
                    known = known._replace(low=max(known.low, bound))
                    move = securing(searcher, game, claim, game.steps(key, turn))[0]
                else:
                    known = known._replace(high=min(known.high, -bound))
            return known, move

        self._endings = self._endings or EndgameTables(self.folder.tables())
        with Search(port, self._endings, 1, _SEARCH_MEMORY) as search:
            return next(search.each(work, [bounds]))

    def line(self, key: int, turn: int) -> list[str]:
        line, seen = [], set()
        while (key, turn) not in seen and any(not r.leaf for r in self._rows_at(key, turn)):
            seen.add((key, turn))
            if not (steps := self.game.steps(key, turn)):
                break
            line.append(self.written_move(key, turn) or next(iter(steps)))
            key, turn = steps[line[-1]].child, turn ^ (not steps[line[-1]].again)
        return line

    def rate(self, spot: Spot, lead: int | None) -> tuple[ProofProbe, str | None]:
        """With the strategy's move. Outside the proof, the bounds are the widest."""
        game, (key, turn, _), (bounds, chosen) = self.game, spot, self.advise(spot)
        steps, widest = game.steps(key, turn), Bounds.of(game, key)
        written = {
            m: self.written(s.child, turn ^ (not s.again)).before(s) for m, s in steps.items()
        }
        # Another order of moves may lead back into the proof.
        for move, gets in written.items():
            if gets.low > max(bounds.low, widest.low + steps[move].gain):
                bounds, chosen = bounds._replace(low=gets.low), move

        def rate(move: str, step: Step) -> ProofMove:
            after = turn ^ (not step.again)
            gets = written[move].within(
                Bounds(bounds.low if move == chosen else widest.low, bounds.high)
            )
            ends = game.outcome(step.child) != ONGOING and gets.value != "draw"
            depth, text = 1 if ends else None, game.text(step.child, after)
            return ProofMove(move, gets.value, depth, gets.score(game), text, *gets)

        rated = [rate(move, step) for move, step in steps.items()]
        rated.sort(key=lambda move: (move.move != chosen, -move.at_least, -move.at_most))
        found = ProofProbe(
            variant=self.folder.manifest.variant,
            board=game.text(key, turn),
            to_move=PLAYERS[turn],
            value=bounds.value,
            winner=winner_of(game, bounds, turn, lead),
            depth=None if steps else 0,
            score=bounds.score(game),
            terminal=not steps,
            line=self.line(key, turn) or ([chosen] if chosen else []),
            moves=list(rated),
            at_least=bounds.low,
            at_most=bounds.high,
        )
        return found, chosen

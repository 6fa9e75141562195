"""Following a proof: what it shows of a position and of its moves."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from .. import words
from ..errors import InputError
from ..rules.game import PLAYERS, Step
from ..rules.results import Bounds
from ..store import proof
from ..store.folder import Folder
from .probe import Move, Probe, Setup, play, set_up

_LEEWAY = 64  # times the limit at a leaf
_SEARCH_MEMORY = 1 << 28


@dataclass(frozen=True)
class ProofMove(Move):
    at_least: int
    at_most: int


@dataclass(frozen=True)
class ProofProbe(Probe):
    """A proof shows only bounds: scores, or -1, 0 and 1. A `value` that they leave open is None.

    `line` follows the strategy as far as it is written down.
    """

    at_least: int
    at_most: int


class Guide:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.game = folder, folder.game()
        self.key, self.turn = folder.root()
        self._rows: dict[tuple[str, str], list[proof.Row]] = defaultdict(list)
        self._claims: list[tuple[int, int]] = []
        for row in proof.read(folder):
            self._rows[row.board, row.to_move].append(row)
            if not row.ply:
                self._claims.append((int(row.strategy_for == PLAYERS[1]), row.bound))

    def set_up(self, board: str | None, moves: str | Iterable[str | int] | None) -> Setup:
        """With no board, play begins where the proof does."""
        if board is not None:
            return set_up(self.game, None, board, moves)
        typed = moves if isinstance(moves, str) else " ".join(map(str, moves or ()))
        return play(self.game, self.key, self.turn, self.game.split_moves(typed))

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
        return bounds

    def written_move(self, key: int, turn: int) -> str | None:
        """The strategy's move, as it is played on this board and not on its mirror image."""
        rows = [row for row in self._rows_at(key, turn) if row.move]
        if not rows:
            return None
        canonical, move = self.game.kernels.canonical, max(rows, key=lambda row: row.bound).move
        if (due := self.game.steps(int(canonical(key)), turn).get(move or "")) is None:
            raise self.folder.damaged("proof", f"has an illegal move at {self.game.text(key)}")
        steps, wanted = self.game.steps(key, turn).items(), (canonical(due.child), *due[1:])
        return next(name for name, step in steps if (canonical(step.child), *step[1:]) == wanted)

    def advise(self, setup: Setup) -> tuple[Bounds, str | None]:
        """What is known of a position, and a move that secures the lower bound, if that is news."""
        key, turn = setup[:2]
        bounds, move = self.written(key, turn), self.written_move(key, turn)
        rows = self._rows_at(key, turn)
        if (
            not self.game.steps(key)
            or move
            or (rows and bounds.low == Bounds.of(self.game, key).low)
        ):
            return bounds, move
        return self._search(setup, bounds)

    def _search(self, setup: Setup, bounds: Bounds) -> tuple[Bounds, str | None]:
        """Past a leaf, a bounded search takes up what the proof claims."""
        from ..prove.endings import Endings  # numba is slow to import
        from ..prove.port import Claim, port_for
        from ..prove.search import Search, Searcher
        from ..prove.value import securing

        game, (key, turn, _, gained), port = self.game, setup, port_for(self.game)
        open_bounds, limit = Bounds.of(game, key), _LEEWAY * port.tactics.patience

        def work(searcher: Searcher, known: Bounds) -> tuple[Bounds, str | None]:
            for player, bound in self._claims:
                claim = Claim(key, (bound if player == turn else 1 - bound) - gained)
                if known.low < claim.bound <= known.high:
                    value = searcher.test(claim, limit)
                    if value is not None:
                        known = known._replace(**{"low" if value >= claim.bound else "high": value})
            if known.low == open_bounds.low:
                return known, None
            return known, securing(searcher, game, Claim(key, known.low), game.steps(key, turn))[0]

        with Search(port, Endings(self.folder.tables()), 1, _SEARCH_MEMORY) as search:
            (found,) = search.each(work, [bounds])
        if found[0] == open_bounds:
            command = words.command("prove", game.variant, "--board", game.text(key, turn))
            raise InputError(
                f"{words.echo(game.text(key, turn))} is outside {self.folder.manifest.variant}, "
                f"and too hard for a short search. Try `{command}`."
            )
        return found

    def line(self, key: int, turn: int) -> list[str]:
        line, seen = [], set()
        while (key, turn) not in seen and any(not r.leaf for r in self._rows_at(key, turn)):
            seen.add((key, turn))
            steps = self.game.steps(key, turn)
            line.append(self.written_move(key, turn) or next(iter(steps)))
            key, turn = steps[line[-1]].child, turn ^ (not steps[line[-1]].again)
        return line


def follow(folder: Folder, board: str | None, moves: str | Iterable[str | int] | None) -> Probe:
    guide = Guide(folder)
    game, setup = guide.game, guide.set_up(board, moves)
    (key, turn, *_), (bounds, chosen) = setup, guide.advise(setup)
    steps, widest = game.steps(key, turn), Bounds.of(game, key)

    def rate(move: str, step: Step) -> ProofMove:
        after = turn ^ (not step.again)
        gets = guide.written(step.child, after).before(step)
        gets = gets.within(Bounds(bounds.low if move == chosen else widest.low, bounds.high))
        ends = not game.steps(step.child) and gets.value != "draw"
        depth, text = 1 if ends else None, game.text(step.child, after)
        return ProofMove(move, gets.value, depth, gets.score(game), text, *gets)

    rated = [rate(move, step) for move, step in steps.items()]
    rated.sort(key=lambda move: (move.move != chosen, -move.at_least, -move.at_most))
    return ProofProbe(
        variant=folder.manifest.variant,
        board=game.text(key, turn),
        to_move=PLAYERS[turn],
        value=bounds.value,
        winner=bounds.winner(turn),
        depth=None if steps else 0,
        score=bounds.score(game),
        terminal=not steps,
        line=guide.line(key, turn) or ([chosen] if chosen else []),
        moves=list(rated),
        at_least=bounds.low,
        at_most=bounds.high,
    )

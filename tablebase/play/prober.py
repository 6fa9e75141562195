"""A position's value, its moves ranked and its best line, from a table or from a proof."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .. import words
from ..errors import InputError
from ..game.interface import ONGOING, PLAYERS, Game, Step
from ..game.scene import Scene
from ..game.value import Bounds, Result
from ..store.dataset import StoredDataset
from .probe import (
    GainProbe,
    MateProbe,
    Move,
    Moves,
    Probe,
    Setup,
    clock_warning,
    mate_in,
    read_board,
    separate,
    set_up,
    unreachable,
    worth,
)

if TYPE_CHECKING:
    from ..store.reader import Reader
    from .follow_proof import ProofFollower

_DRAWING_PLIES = 10


class Analysis(NamedTuple):
    """A position that has been played to, and what a dataset says of it."""

    game: Game
    setup: Setup
    lead: int
    """The mover's, in points that the position leaves out."""
    probe: Probe
    best: list[str]
    """The moves that perfect play chooses among; none where a proof names none."""

    @property
    def scene(self) -> Scene:
        return self.game.scene(self.probe.board, self.setup.turn)

    @property
    def unknown(self) -> bool:
        """The position is outside a proof."""
        bounds = worth(self.probe)
        return bounds.low < bounds.high and bounds == Bounds.of(self.game, self.setup.key)

    def standing(self, move: Move | None = None) -> Bounds:
        """What the mover ends the game with, now or after a move."""
        return worth(move or self.probe).before(Step(self.setup.key, self.lead, True))


class Prober:
    """It keeps what it has read, so many questions cost less than many advisers."""

    def __init__(self, folder: StoredDataset) -> None:
        self.folder, self.game = folder, folder.game()

    @cached_property
    def _reader(self) -> "Reader":
        from ..store.reader import Reader  # only now, so that bad input is answered at once

        return Reader(self.folder)

    @cached_property
    def _guide(self) -> "ProofFollower":
        from .follow_proof import ProofFollower

        return ProofFollower(self.folder)

    @property
    def example(self) -> str | None:
        """A board to begin at, for a table that has no start."""
        return None if self.folder.manifest.start else self.game.text(self.game.start)

    def origin(self, board: str | None) -> tuple[int, int]:
        """The key and the turn from which moves are played."""
        if board is not None:
            return read_board(self.game, board)
        return self.folder.root() if self.folder.manifest.weak else (self.game.start, 0)

    def probe(self, board: str | None, moves: Moves, base: int | None = None) -> Analysis:
        """With the best line. A position outside a proof is an error."""
        analysis = self.analyse(*separate(self.game, board, moves, base), line=True)
        if analysis.unknown:
            command = words.command("prove", self.game.variant, "--board", analysis.probe.board)
            raise InputError(
                f"{words.echo(analysis.probe.board)} is outside {analysis.probe.variant}, "
                f"which holds only what its strategies lead to. Try `{command}`."
            )
        return analysis

    def analyse(self, board: str | None, moves: Moves, *, line: bool = False) -> Analysis:
        game = self.game
        if self.folder.manifest.weak:
            setup, spot = self._guide.walk(*self.origin(board), moves)
            board = board or getattr(self.folder.manifest.start, "board", None)
            proved, chosen = self._guide.rate(spot, setup.stated_lead(game, board))
            return Analysis(
                game, setup, setup.lead(game, board), proved, [chosen] if chosen else []
            )
        setup = set_up(game, None, board, moves)
        if board is not None and self._reader.find(read_board(game, board)[0]) is None:
            raise unreachable(game, board)
        found = self._rate(setup, board, line)
        results = [(move.value, move.depth, move.score) for move in found.moves]
        best = [m.move for m, own in zip(found.moves, results, strict=True) if own == results[0]]
        return Analysis(game, setup, setup.lead(game, board), found, best)

    def _rate(self, setup: Setup, board: str | None, with_line: bool) -> Probe:
        game, (key, turn, played, *_), require = self.game, setup, self._reader.require
        result = overall = require(key)
        to_move = None if board is not None and game.from_movers_side else turn
        if banked := board is not None and game.banked(board) is not None:
            overall, to_move = result.before(Step(key, setup.lead(game, board), True)), turn
        rated = [(require(s.child).before(s), m, s) for m, s in game.steps(key, turn).items()]
        rated.sort(key=lambda entry: entry[0].preference())
        decided = result.value != "draw"
        if board and decided and game.clock:  # only the line tells if the clock runs out
            with_line |= (
                game.read_clock(board) + len(played) + (result.depth or 0) > game.clock.plies
            )
        line = self._line(key, turn, result) if with_line else []
        found = Probe(
            variant=self.folder.manifest.variant,
            board=game.text(key, turn),
            to_move=None if to_move is None else PLAYERS[to_move],
            value=result.value,
            winner=overall.winner(to_move),
            depth=result.depth,
            score=result.score,
            terminal=game.outcome(key) != ONGOING,
            line=line,
            moves=[
                Move(m, *gets, game.text(s.child, turn ^ (not s.again))) for gets, m, s in rated
            ],
        )
        if game.mates:
            warning = clock_warning(game, board, played + line) if decided and board else None
            moves = mate_in(result.depth or 0) if decided else None
            return MateProbe(**vars(found), mate_in=moves, warning=warning)
        if game.gains:
            return GainProbe(**vars(found), final_score=overall.score if banked else None)
        return found

    def _line(self, key: int, turn: int, result: Result) -> list[str]:
        line: list[str] = []
        drifting = 0
        while (steps := self.game.steps(key, turn)) and drifting < _DRAWING_PLIES:
            drifting += self.game.cycles and result.depth is None
            for move, step in steps.items():
                if (after := self._reader.require(step.child)).before(step) == result:
                    line.append(move)
                    key, turn, result = step.child, turn ^ (not step.again), after
                    break
            else:
                raise self._reader.contradiction(key, "contradicts the rules at")
        return line

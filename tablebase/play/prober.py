"""A position's value, its moves ranked and its best line, from a table, a proof or a book."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from .. import words
from ..errors import InputError
from ..game.interface import Game
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..game.timed_moves import Timer
from ..game.value import Value
from ..store.dataset import StoredDataset, as_root
from ..store.manifest import PROOF
from .lines import Line, Moves, origin, play, read_board, separate, split, unreachable
from .probe import GainProbe, Move, Probe, value_of
from .timed_probe import TimedProber

if TYPE_CHECKING:
    from ..store.reader import Reader
    from .follow_book import BookFollower
    from .follow_proof import ProofFollower

_DRAWING_PLIES = 10


class Analysis(NamedTuple):
    """A position that has been played to, and what a dataset says of it."""

    line: Line
    probe: Probe
    best: list[str]
    """The moves that perfect play chooses among; none where a proof names none."""

    @property
    def position(self) -> Position:
        return self.line.end

    @property
    def game(self) -> Game:
        return self.position.game

    @property
    def unknown(self) -> bool:
        """The position is outside a proof."""
        value = value_of(self.probe, self.game)
        return not value.is_exact and value.bounds == Value.by_rules(self.position).bounds

    def standing(self, move: Move | None = None) -> Value:
        """What the mover ends the game with, now or after a move."""
        return value_of(move or self.probe, self.game).plus(self.position.lead)

    def without_lead(self) -> "Analysis":
        positions = [*self.line.positions[:-1], self.position._replace(lead=0)]
        return self._replace(line=Line(positions, self.line.moves))


class Prober:
    """It keeps what it has read, so one that answers many questions costs less than many."""

    def __init__(self, folder: StoredDataset, fifty_move: bool = True) -> None:
        self.folder = folder
        self.game = folder.game()
        self.timer = self.game.clock and Timer(self.game.clock, fifty_move)

    @cached_property
    def _reader(self) -> "Reader":
        from ..store.reader import Reader  # only now, so that bad input is answered at once

        return Reader(self.folder)

    @cached_property
    def _follower(self) -> "ProofFollower":
        from .follow_proof import ProofFollower

        return ProofFollower(self.folder, self.timer)

    @cached_property
    def _book(self) -> "BookFollower":
        from .follow_book import BookFollower

        return BookFollower(self.folder)

    @property
    def example(self) -> str | None:
        """A board to begin at, for a table that has no start."""
        return None if self.folder.manifest.start else self.game.notation.board(self.game.start)

    def probe(self, board: str | None, moves: Moves, base: int | None = None) -> Analysis:
        """With the best line. A position outside a proof is an error."""
        analysis = self.analyse(*separate(self.game, board, moves, base), line=True)
        if analysis.unknown:
            command = words.command("prove", self.game.variant, "--board", analysis.probe.board)
            raise InputError(
                f"that position is outside {analysis.probe.variant}, "
                f"which holds only what its strategies lead to. Try `{command}`."
            )
        return analysis

    def analyse(self, board: str | None, moves: Moves, *, line: bool = False) -> Analysis:
        """With `line`, the probe has the best line."""
        game = self.game
        if self.folder.manifest.weak:
            root = self.folder.root() if board is None else as_root(read_board(game, board))
            played = self._play_in_proof(root, split(game, moves), is_given=board is not None)
            proved, chosen = self._follower.rate(played)
            return Analysis(played, proved, [chosen] if chosen else [])
        played = play(origin(game, board), split(game, moves))
        if self.folder.manifest.is_book:
            book = self._book.book
            if board is not None and book.covers(played.origin) and not book.value(played.origin):
                raise unreachable(game, board)
            return self._analyse_by_book(played, line)
        if board is not None and self._reader.find(played.origin.key) is None:
            raise unreachable(game, board)
        if self.timer:
            return self._analyse_timed(TimedProber(self.timer, self._reader.entry), played, line)
        found = self._rate(played.end, line)
        values = [value_of(move, game) for move in found.moves]
        best = [
            move.move for move, own in zip(found.moves, values, strict=True) if own == values[0]
        ]
        return Analysis(played, found, best)

    def _play_in_proof(self, root: Position, moves: list[str], is_given: bool) -> Line:
        try:
            return play(root, moves)
        except InputError as error:
            if is_given or self.folder.manifest.variant.endswith(f"-{PROOF}"):
                raise
            advice = "Moves begin at this proof's own position, which `probe` shows."
            raise InputError(f"{error} {advice}") from None

    def _analyse_by_book(self, played: Line, with_line: bool) -> Analysis:
        position, children = played.end, played.end.moves()
        value, gets, best, line = self._book.rate(position, with_line)
        moves = [Move(m, **gets[m].columns(self.game), board=children[m].board) for m in gets]
        return Analysis(played, self._probe_of(position, value, line, moves), best)

    def _analyse_timed(self, prober: TimedProber, played: Line, with_line: bool) -> Analysis:
        line, free = prober.line_against_the_clock(played.end) if with_line else ([], None)
        if free:
            line += prober.until_drawn(free, self._best_line(free, self._reader.require(free)))
        return Analysis(played, *prober.probe(self.folder.manifest.variant, played.end, line))

    def _rate(self, position: Position, with_line: bool) -> Probe:
        game = self.game
        value = self._reader.require(position)
        line = self._best_line(position, value) if with_line else []
        found = self._probe_of(position, value, line, self._ranked_moves(position))
        if not game.codec.keeps_lead:
            final_score = value.low + position.lead if position.sided else None
            return GainProbe(**vars(found), final_score=final_score)
        return found

    def _probe_of(
        self, position: Position, value: Value, line: list[str], moves: list[Move]
    ) -> Probe:
        return Probe(
            variant=self.folder.manifest.variant,
            board=position.board,
            to_move=PLAYERS[position.turn] if position.sided else None,
            winner=value.winner(position),
            **value.columns(self.game),
            terminal=position.is_over,
            line=line,
            moves=moves,
        )

    def _ranked_moves(self, position: Position) -> list[Move]:
        children = position.moves()
        values = {
            move: self._reader.require(child).of_move(position, child)
            for move, child in children.items()
        }
        return [
            Move(move, **values[move].columns(self.game), board=children[move].board)
            for move in sorted(values, key=lambda move: values[move].preference())
        ]

    def value(self, position: Position) -> Value:
        """With no look at its moves. Of a proof, only what is written down."""
        if self.folder.manifest.weak:
            return self._follower.value(position)
        if self.folder.manifest.is_book:
            return self._book.value(position)
        if self.timer:
            return self.timer.position(self._reader.entry(position), position.clock).value
        return self._reader.require(position)

    def solution(self, position: Position) -> list[str]:
        """Best play for as many plies as the depth of a table's position, with no clock."""
        value = self._reader.require(position)
        return self._best_line(position, value)[: value.depth]

    def _best_line(self, position: Position, value: Value) -> list[str]:
        line: list[str] = []
        drifting = 0
        while not position.is_over and drifting < _DRAWING_PLIES:
            if self.game.index and value.depth is None:
                drifting += 1
            for number, child in position.children().items():
                if (after := self._reader.require(child)).of_move(position, child) == value:
                    line.append(position.move_name(number))
                    position, value = child, after
                    break
            else:
                raise self._reader.contradiction(position.key, "contradicts the rules at")
        return line

"""`prove`: from a name and a board to what the search found."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from .. import words
from ..errors import InputError, UnfinishedError
from ..game import registry
from ..game.clock import category_name
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..pipeline.proof.book import BookMaker
from ..pipeline.proof.proving import Prover
from ..pipeline.proof.request import Proved, Request
from ..pipeline.searching import SearchLimits
from ..play.lines import Moves, set_up
from ..store.library import Library
from ..store.manifest import PROOF_SUFFIX, split_searched


@dataclass(frozen=True)
class Proof:
    """What `prove` found, for the side to move. `dataset` names its certificate, if it has one."""

    variant: str
    board: str
    to_move: str
    value: str | None
    winner: str | None
    depth: int | None
    score: float | None
    best_move: str | None
    at_least: float
    at_most: float
    searched: int | None
    seconds: float
    dataset: str | None


@dataclass(frozen=True)
class MateProof(Proof):
    """In a game with the fifty-move rule."""

    category: str | None
    dtz: int | None


@dataclass(frozen=True)
class LineProof(Proof):
    """In a game whose wins are lines of threats."""

    line: list[str]
    """A game to its end, if either side wins."""


class Attempt(NamedTuple):
    variant: str
    root: Position
    found: Proved
    wants_certificate: bool = True

    @property
    def proof(self) -> Proof:
        variant, root, found, _ = self
        game, value = root.game, found.value
        proof = Proof(
            variant=variant,
            board=root.board_with_clock,
            to_move=PLAYERS[root.turn],
            value=value.name,
            winner=value.winner(root),
            depth=0 if root.is_over else None,
            score=value.score(game),
            best_move=found.best_move,
            at_least=game.points(value.low),
            at_most=game.points(value.high),
            searched=found.positions,
            seconds=round(found.seconds, 2),
            dataset=found.folder.manifest.variant if found.folder else None,
        )
        if game.shows_line:
            return LineProof(**vars(proof), line=found.line or [])
        if not game.clock:
            return proof
        category = None if found.category is None else category_name(found.category)
        return MateProof(**vars(proof), category=category, dtz=found.dtz)

    @property
    def openings(self) -> list[dict[str, Any]]:
        """A row for each class of move, for the side to move."""
        root, game = self.root, self.root.game
        classes: dict[tuple[Position, int], list[str]] = {}
        for move, child in root.moves().items():
            classes.setdefault((child.canonical(), root.gain(child)), []).append(move)
        rows = []
        for move, *others in classes.values():
            value = self.found.openings[move]
            ends = dict(zip(("at_least", "at_most"), map(game.points, value.bounds), strict=True))
            same = {"weight": 1 + len(others), "same_as": " ".join(others) or None}
            rows.append(
                {"move": move, "value": value.name, "score": value.score(game)} | ends | same
            )
        return rows

    def require_finished(self) -> None:
        if why := self.found.stopped:
            last_step = "certificate" if self.wants_certificate else "line"
            lacking = last_step if self.found.best_move else "proof"
            raise UnfinishedError(f"the {lacking} is unfinished: {why}. A new run resumes it.")


def attempt(
    library: Library,
    variant: str,
    board: str | None,
    moves: Moves,
    limits: SearchLimits,
    request: Request,
    hints: Path | None,
    encoding: str | None,
) -> Attempt:
    if (suffix := PROOF_SUFFIX.search(variant)) and suffix[1]:
        raise InputError(f"{words.echo(variant)} names a proof. Give its variant, and --board.")
    game = library.searched(split_searched(variant)[0])
    if request.book is not None:
        if (
            board
            or moves
            or hints
            or request.openings
            or request.cluster
            or not request.certificate
        ):
            raise InputError(
                "--book values every position from the start, on this machine. Leave out --board, "
                "--moves, --openings, --hints, --cluster and --no-certificate."
            )
        maker = BookMaker(library, game, request.book, limits)
        return Attempt(game.variant, Position.start(game), maker.run(request.force))
    line = set_up(game, board, moves)
    position = line.end
    if request.openings and game.clock and request.fifty_move:
        raise InputError("--openings ignores the fifty-move rule. Add --no-fifty-move.")
    if request.openings and position.is_over:
        raise InputError("the game is over there, so it has no openings. Leave out --openings.")
    if hints:
        from .hints import read_hints

        origin = ["--board", line.origin.whole_board] if board else []
        played = ["--moves", " ".join(line.moves)] if line.moves else []
        arguments = [*origin, *played, "--hints", hints.name]
        request = replace(
            request, hints=read_hints(hints, encoding, line.origin), hinted_by=arguments
        )
    if registry.any_table(game.variant):  # a proof belongs to one variant, and uses its tables
        position = position._replace(game=registry.resolve(game.table_of(position.key) or ""))
    prover = Prover(library, position, limits)
    return Attempt(game.variant, prover.root, prover.run(request), request.certificate)

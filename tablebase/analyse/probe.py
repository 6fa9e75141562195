"""What a probe returns, and the way from a user's board and moves to a position."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import limits, words
from ..errors import InputError
from ..rules import catalogue
from ..rules.game import VALUES, Game, PositionError
from ..rules.results import Bounds
from ..store.folder import Folder
from ..store.library import Library

Moves = str | Iterable[str | int] | None


@dataclass(frozen=True)
class Move:
    """What the player who makes this move gets by it. `depth` is in plies, the move counted."""

    move: str
    value: str | None
    depth: int | None
    score: int | None
    board: str


@dataclass(frozen=True)
class Probe:
    """A position under perfect play. `value` is for the side to move, and `depth` is in plies.

    `to_move` and `winner` are None for a board that does not say who is first. `moves` has every
    legal move, the best first, and `line` is best play to the end; of a draw that can go on for
    ever, it is the first few plies. Only a proof leaves a `value` as None.
    """

    variant: str
    board: str
    to_move: str | None
    value: str | None
    winner: str | None
    depth: int | None
    score: int | None
    terminal: bool
    line: list[str]
    moves: list[Move]

    def _repr_html_(self) -> str | None:
        """For notebooks. `Dataset.probe` attaches the drawing, which is no field."""
        draw = vars(self).get("_draw")
        return draw() if draw else None


@dataclass(frozen=True)
class MateProbe(Probe):
    """In a game that is won by mate."""

    mate_in: int | None
    """The depth of a win or loss, as the winner's moves."""
    warning: str | None
    """If the game's Clock would cut `line` short."""


@dataclass(frozen=True)
class GainProbe(Probe):
    """In a table that leaves out the points already won."""

    final_score: int | None
    """If the board gave those points: the margin at the end, which decides `winner`."""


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


def worth(rated: Probe | Move) -> Bounds:
    """For the side to move."""
    if isinstance(rated, ProofProbe | ProofMove):
        return Bounds(rated.at_least, rated.at_most)
    own = VALUES.index(rated.value or "draw") - 1 if rated.score is None else rated.score
    return Bounds(own, own)


class Setup(NamedTuple):
    key: int
    turn: int
    played: list[str]
    gained: int
    """By the moves played, for the side that is now to move."""

    def lead(self, game: Game, board: str | None) -> int:
        """The mover's, in points that the key leaves out. `board` is where the moves began."""
        return self.gained + ((board and game.banked(board)) or 0) * (1 - 2 * self.turn)


def mate_in(depth: int) -> int:
    return (depth + 1) // 2


def clock_warning(game: Game, board: str, moves: Sequence[str]) -> str | None:
    """`moves` lead from a board to the end."""
    passed = game.read_clock(board)
    for ply, move in enumerate(moves):
        if game.clock and passed >= game.clock.plies:
            return (
                f"on the best line {game.clock.name} runs out after {words.plies(ply)}, before "
                "mate. The table ignores that rule, so the game may be drawn."
            )
        passed = 0 if game.resets_clock(move) else passed + 1
    return None


def read_board(game: Game, board: str) -> tuple[int, int]:
    """The key and the turn. Raises InputError, which says what kind of fault the board has."""
    try:
        if len(board) > limits.BOARD_LETTERS:
            raise PositionError("malformed", f"it has over {limits.BOARD_LETTERS:,} letters")
        return game.parse_position(board)
    except PositionError as problem:
        advice = f" {'One board' if game.endgame else 'The start'} is `{_example(game)}`."
        typed = game.split_moves(board[: limits.NAME_LETTERS].lower())
        if typed and all(map(game.is_move, typed)) and not game.endgame:
            advice += " A list of moves goes after --moves."
        raise InputError(
            f"{words.echo(board) or 'an empty board'} is {problem.kind} in {game.variant}: "
            f"{problem}.{advice * problem.shapeless}"
        ) from None


def _example(game: Game) -> str:
    return words.echo(game.text(game.start))


def play(game: Game, key: int, turn: int, moves: list[str]) -> Setup:
    """The position after some moves. Raises InputError, which names the first bad one."""
    played, gained = [], 0
    for number, typed in enumerate(moves, 1):
        legal = game.steps(key, turn)
        if (move := game.find_move(key, turn, typed, legal)) is None:
            reason = f"it comes after the end of the game, at {words.echo(game.text(key, turn))}"
            if legal:
                reason = game.explain_illegal(key, typed)
                reason = reason or f"the legal moves are {words.echo(' '.join(legal))}"
            raise InputError(f"move {number} ({words.echo(typed)}) is illegal: {reason}.")
        key, gain, again = legal[move]
        turn, gained = turn ^ (not again), (gained + gain) * (2 * again - 1)
        played.append(move)
    return Setup(key, turn, played, gained)


def split(game: Game, moves: Moves) -> list[str]:
    text = moves if isinstance(moves, str) else " ".join(map(str, moves or ()))
    if len(text) > limits.ROW_LETTERS or len(found := game.split_moves(text)) > limits.MOVES:
        raise InputError(
            f"a list has at most {limits.MOVES:,} moves and {limits.ROW_LETTERS:,} letters. "
            "Begin from a later board."
        )
    return found


def set_up(game: Game, folder: Folder | None, board: str | None, moves: Moves) -> Setup:
    """The position after `moves` from `board`, which must be in any `folder`."""
    if board is None and game.endgame:
        raise InputError(f"{game.variant} has no start. Give a board, such as {_example(game)}.")
    origin, turn = (game.start, 0) if board is None else read_board(game, board)
    setup = play(game, origin, turn, split(game, moves))
    if folder and board is not None:
        from ..store.reader import Reader  # only now, so that bad input is answered at once

        if Reader(folder).find(origin) is None:
            raise unreachable(game, board)
    return setup


def table_for(game: Game, board: str | None) -> str:
    """For a game from `catalogue.any_table`."""
    stage = set_up(game, None, board, None).key >> game.stage_shift
    return game.table_of(stage) or game.variant


def folder_for(library: Library, dataset: str, board: str | None) -> Folder:
    """The bare name of some families means whichever table has the board."""
    family = catalogue.any_table(dataset)
    return library.open(table_for(family, board) if family else dataset)


def unreachable(game: Game, board: str) -> InputError:
    return InputError(
        f"{words.echo(board)} is unreachable in {game.variant}: no legal moves lead to it."
    )

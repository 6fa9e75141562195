"""What a probe returns, and the way from a user's board and moves to a position."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count, takewhile
from numbers import Integral
from typing import NamedTuple

from .. import limits, words
from ..errors import InputError
from ..game import registry
from ..game.interface import VALUES, Game, PositionError, Step
from ..game.value import Bounds
from ..store.dataset import StoredDataset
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


class Ply(NamedTuple):
    """A move, and where it leads."""

    move: str
    key: int
    turn: int
    gained: int


class Setup(NamedTuple):
    key: int
    turn: int
    played: list[str]
    gained: int
    """By the moves played, for the side that is now to move."""
    opener: int
    """The turn at which they began."""

    def stated_lead(self, game: Game, board: str | None) -> int | None:
        """As `lead`; or None, unless the board says what was captured before the moves."""
        return self.lead(game, board) if board and game.banked(board) is not None else None

    def lead(self, game: Game, board: str | None) -> int:
        """The mover's, in points that the key leaves out. `board` is where the moves began."""
        banked = (board and game.banked(board)) or 0
        return self.gained + (banked if self.turn == self.opener else -banked)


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
        if len(board) > limits.BOARD_CHARACTERS:
            raise PositionError("malformed", f"it has over {limits.BOARD_CHARACTERS:,} characters")
        return game.parse_position(board)
    except PositionError as problem:
        advice = f" {'One board' if game.endgame else 'The start'} is `{_example(game)}`."
        typed = game.split_moves(board[: limits.NAME_CHARACTERS].lower())
        if typed and all(map(game.is_move, typed)) and not game.endgame:
            advice += " A list of moves goes after --moves."
        raise InputError(
            f"{words.echo(board) or 'an empty board'} is {problem.kind} in {game.variant}: "
            f"{problem}.{advice * problem.shapeless}"
        ) from None


def _example(game: Game) -> str:
    return words.echo(game.text(game.start))


@lru_cache(1 << 16)
def _step(game: Game, key: int, turn: int, typed: str) -> tuple[str, Step] | None:
    """Remembered, since the lists in a file share their openings."""
    legal = game.steps(key, turn)
    move = game.find_move(key, turn, typed, legal)
    return None if move is None else (move, legal[move])


def walk(game: Game, key: int, turn: int, moves: Sequence[str]) -> Iterator[Ply]:
    """Raises InputError, which names the first bad move."""
    gained = 0
    for number, typed in enumerate(moves, 1):
        if (found := _step(game, key, turn, typed)) is None:
            raise _illegal(number, typed, _why_illegal(game, key, turn, typed))
        move, (key, gain, again) = found
        turn, gained = turn ^ (not again), (gained + gain) * (2 * again - 1)
        yield Ply(move, key, turn, gained)


def _why_illegal(game: Game, key: int, turn: int, typed: str) -> str:
    if not (legal := game.steps(key, turn)):
        return f"it comes after the end of the game, at {words.echo(game.text(key, turn))}"
    reason = game.explain_illegal(key, typed)
    reason = reason or f"the legal moves are {words.echo(' '.join(legal))}"
    if typed == "0" and numbered_moves(game):
        return f"{reason}; `probe` and `label` take --zero-based"
    return reason


def _illegal(number: int, typed: str, reason: str) -> InputError:
    return InputError(f"move {number} ({words.echo(typed)}) is illegal: {reason}.")


def play(game: Game, key: int, turn: int, moves: Sequence[str]) -> Setup:
    """The position after some moves."""
    plies = list(walk(game, key, turn, moves))
    last = plies[-1] if plies else Ply("", key, turn, 0)
    return Setup(last.key, last.turn, [ply.move for ply in plies], last.gained, turn)


def split(game: Game, moves: Moves, base: int | None = None) -> list[str]:
    """`base` is the first number, where moves are given as numbers that count from it."""
    items = [moves] if isinstance(moves, str) else list(moves or ())
    text = " ".join(map(str, items))
    if len(text) > limits.ROW_CHARACTERS or len(found := game.split_moves(text)) > limits.MOVES:
        raise InputError(
            f"a list has at most {limits.MOVES:,} moves and {limits.ROW_CHARACTERS:,} characters. "
            "Begin from a later board."
        )
    for number, item in enumerate(items, 1):
        if isinstance(item, Integral) and len(game.split_moves(str(item))) > 1:
            raise _illegal(number, str(item), "no move has that number")
    return found if base is None else _renumbered(game, found, base)


@cache
def numbered_moves(game: Game) -> Sequence[str]:
    """The moves that numbers may stand for: columns, pits, or cells by rows from the top left."""
    if game.rules_sha256 or game.is_move("0"):
        return ()
    numbers = list(takewhile(game.is_move, map(str, count(1))))
    cells = game.cell_names()
    return numbers or (cells if all(map(game.is_move, cells)) else ())


def _renumbered(game: Game, moves: list[str], base: int) -> list[str]:
    if not (names := numbered_moves(game)):
        raise InputError(
            f"the moves of {game.variant} are not numbered. Leave out --zero-based and --one-based."
        )
    by_number = {str(number): name for number, name in enumerate(names, base)}
    for number, typed in enumerate(moves, 1):
        if typed.isdecimal() and typed not in by_number:
            raise _illegal(number, typed, f"numbers run from {base} to {base + len(names) - 1}")
    return [by_number.get(typed, typed) for typed in moves]


def separate(
    game: Game, board: str | None, moves: Moves, base: int | None = None
) -> tuple[str | None, list[str]]:
    """The board alone, and every move: first those that its own text goes on with."""
    own = ""
    if board is not None and len(board) <= limits.BOARD_CHARACTERS:
        board, own = game.split_line(board)
    return board, split(game, own) + split(game, moves, base)


def origin(game: Game, board: str | None) -> tuple[int, int]:
    """The key and the turn of a board, or of the start."""
    if board is None and game.endgame:
        raise InputError(f"{game.variant} has no start. Give a board, such as {_example(game)}.")
    return (game.start, 0) if board is None else read_board(game, board)


def set_up(game: Game, folder: StoredDataset | None, board: str | None, moves: Moves) -> Setup:
    """The position after `moves` from `board`, which must be in any `folder`."""
    key, turn = origin(game, board)
    setup = play(game, key, turn, split(game, moves))
    if folder and board is not None:
        from ..store.reader import Reader  # only now, so that bad input is answered at once

        if Reader(folder).find(key) is None:
            raise unreachable(game, board)
    return setup


def table_for(game: Game, board: str | None) -> str:
    """For a game from `registry.any_table`."""
    stage = set_up(game, None, board and game.split_line(board)[0], None).key >> game.stage_shift
    return game.table_of(stage) or game.variant


def folder_for(library: Library, dataset: str, board: str | None) -> StoredDataset:
    """The bare name of some families means whichever table has the board."""
    family = registry.any_table(dataset)
    return library.open(table_for(family, board) if family else dataset)


def unreachable(game: Game, board: str) -> InputError:
    return InputError(
        f"{words.echo(board)} is unreachable in {game.variant}: no legal moves lead to it."
    )

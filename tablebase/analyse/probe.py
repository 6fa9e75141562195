"""One position's value, its moves ranked, and its best line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import words
from ..errors import InputError
from ..rules.game import ONGOING, PLAYERS, Game, PositionError, Step
from ..rules.results import Result
from ..store.folder import Folder

_LONGEST_INPUT = 1 << 20
_DRAWING_PLIES = 10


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


@dataclass(frozen=True)
class MateProbe(Probe):
    """In a game that is won by mate."""

    mate_in: int | None
    """The depth of a win or loss, as the winner's moves."""
    warning: str | None
    """If the fifty-move rule would cut `line` short."""


@dataclass(frozen=True)
class GainProbe(Probe):
    """In a table that leaves out the points already won."""

    final_score: int | None
    """If the board gave those points: the margin at the end, which decides `winner`."""


class Setup(NamedTuple):
    key: int
    turn: int
    played: list[str]
    gained: int
    """By the moves played, for the side that is now to move."""


def mate_in(depth: int) -> int:
    return (depth + 1) // 2


def clock_warning(game: Game, board: str, moves: Sequence[str]) -> str | None:
    """`moves` lead from a board to the end."""
    clock = game.read_clock(board)
    for ply, move in enumerate(moves):
        if game.clock_limit and clock >= game.clock_limit:
            return (
                f"on this line the fifty-move clock runs out after {words.plies(ply)}, before "
                "mate. The table ignores that rule, so the game may be drawn."
            )
        clock = 0 if game.resets_clock(move) else clock + 1
    return None


def read_board(game: Game, board: str) -> tuple[int, int]:
    """The key and the turn. Raises InputError, which says what kind of fault the board has."""
    try:
        if len(board) > _LONGEST_INPUT:
            raise PositionError("malformed", "it is far too long")
        return game.parse_position(board)
    except PositionError as problem:
        advice = f" {'One board' if game.endgame else 'The start'} is {_example(game)}."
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


def set_up(
    game: Game, folder: Folder | None, board: str | None, moves: str | Iterable[str | int] | None
) -> Setup:
    """The position after `moves` from `board`."""
    if board is None and game.endgame:
        raise InputError(f"{game.variant} has no start. Give a board, such as {_example(game)}.")
    origin, turn = (game.start, 0) if board is None else read_board(game, board)
    played = game.split_moves(moves if isinstance(moves, str) else " ".join(map(str, moves or ())))
    setup = play(game, origin, turn, played)
    if folder and board is not None:
        from ..store.reader import Reader  # only now, so that bad input is answered at once

        if Reader(folder).find(origin) is None:
            raise unreachable(game, board)
    return setup


def table_for(game: Game, board: str | None) -> str:
    """For a game from `catalogue.any_table`."""
    stage = set_up(game, None, board, None).key >> game.stage_shift
    return game.table_of(stage) or game.variant


def unreachable(game: Game, board: str) -> InputError:
    return InputError(
        f"{words.echo(board)} is unreachable in {game.variant}: no legal moves lead to it."
    )


def probe(folder: Folder, board: str | None, moves: str | Iterable[str | int] | None) -> Probe:
    if folder.manifest.weak:
        from .follow import follow

        return follow(folder, board, moves)
    game = folder.game()
    key, turn, played, gained = set_up(game, folder, board, moves)

    from ..store.reader import Reader

    reader = Reader(folder)
    result = reader.require(key)
    to_move = None if board is not None and game.from_movers_side else turn
    overall, lead = result, None if board is None else game.banked(board)
    if lead is not None:
        overall, to_move = result.before(Step(key, gained + lead * (1 - 2 * turn), True)), turn
    rated = [(reader.require(s.child).before(s), m, s) for m, s in game.steps(key, turn).items()]
    rated.sort(key=lambda entry: entry[0].preference())

    def best_line(key: int, turn: int, result: Result) -> list[str]:
        line: list[str] = []
        drifting = 0
        while (steps := game.steps(key, turn)) and drifting < _DRAWING_PLIES:
            drifting += game.cycles and result.depth is None
            for move, step in steps.items():
                if (after := reader.require(step.child)).before(step) == result:
                    line.append(move)
                    key, turn, result = step.child, turn ^ (not step.again), after
                    break
            else:
                raise reader.contradiction(key, "contradicts the rules at")
        return line

    line, decided = best_line(key, turn, result), result.value != "draw"
    found = Probe(
        variant=folder.manifest.variant,
        board=game.text(key, turn),
        to_move=None if to_move is None else PLAYERS[to_move],
        value=result.value,
        winner=overall.winner(to_move),
        depth=result.depth,
        score=result.score,
        terminal=game.outcome(key) != ONGOING,
        line=line,
        moves=[Move(m, *gets, game.text(s.child, turn ^ (not s.again))) for gets, m, s in rated],
    )
    if game.mates:
        warning = clock_warning(game, board, played + line) if decided and board else None
        return MateProbe(
            **vars(found), mate_in=mate_in(result.depth or 0) if decided else None, warning=warning
        )
    if game.gains:
        return GainProbe(**vars(found), final_score=None if lead is None else overall.score)
    return found

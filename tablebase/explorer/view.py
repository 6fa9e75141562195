"""All that the page shows of one position."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import words
from ..draw import caption, marks, svg
from ..errors import InputError
from ..game.position import Position
from ..game.scene import Scene
from ..play import review
from ..play.lines import Line, play, split
from ..play.play_session import choose, why_stopped
from ..play.policy import Policy
from ..play.prober import Analysis, Prober

_MAX_PLIES = 2000
_MAX_BUTTONS = 6


class Wish(NamedTuple):
    """What the page asks to see."""

    board: str | None = None
    moves: str = ""
    picked: Sequence[str] = ()
    """The clicks so far of a move that takes several."""
    values: bool = True
    policy: Policy = Policy("perfect")
    side: int | None = None
    """The one that the dataset plays."""
    record: str = ""
    """The moves of a game under review, from the same board."""
    skipped: int = 0
    """That game's plies before the board."""
    komi: float = 0


def view(prober: Prober, wish: Wish) -> dict[str, Any]:
    game = prober.game
    if max(len(split(game, moves)) for moves in (wish.moves, wish.record)) > _MAX_PLIES:
        raise InputError(f"that is over {_MAX_PLIES:,} moves. Give the board that they lead to.")
    analysis = prober.analyse(wish.board or prober.example, wish.moves)
    position, played = analysis.position, analysis.line
    record = play(played.origin, split(game, wish.record))
    is_in_record = bool(record.moves) and record.moves[: len(played.moves)] == played.moves
    # Players need not claim a draw, so their record may go on past one.
    goes_on = is_in_record and len(played.moves) < len(record.moves)
    stop = None if goes_on else why_stopped(played.positions, prober.timer)
    is_over = position.is_over or stop is not None

    scene = position.scene
    every = [] if is_over else marks.options(analysis, scene)
    if not wish.values:  # the order would give them away
        order = list(position.moves())
        every.sort(key=lambda option: order.index(option.move))
    clicks = marks.clicks(scene, every, wish.picked)
    complete = marks.complete(scene, every, wish.picked)
    history = _history(record if is_in_record else played, wish.skipped)
    if is_in_record and wish.values:
        _mark_mistakes(prober, record, history, wish.komi)
    return {
        "board": position.whole_board,
        "players": [caption.side(game, scene, turn) for turn in (0, 1)],
        "turn": position.turn,
        "terminal": is_over,
        "headline": " ".join(_headline(analysis, wish, stop)),
        "sides": caption.sides(game, scene),
        "scored": game.max_score is not None,
        "bounded": prober.folder.manifest.weak,
        "clicking": game.notation.clicking,
        "svg": _drawn(analysis, scene, wish, clicks, complete),
        "clicks": {name: click.move for name, click in clicks.items()},
        "buttons": [_listed(own, wish) for own in complete if len(complete) <= _MAX_BUTTONS],
        "moves": [_listed(option, wish) for option in marks.narrowed(scene, every, wish.picked)],
        "played": played.moves,
        "history": history,
        "in_record": is_in_record,
        "best": analysis.best[0] if analysis.best and not is_over else None,
        "reply": None if is_over else choose(analysis, wish.policy, random.Random()),
    }


def _listed(option: marks.Option, wish: Wish) -> dict[str, Any]:
    return {"move": option.move, **(option.mark._asdict() if wish.values else {})}


def _drawn(
    analysis: Analysis,
    scene: Scene,
    wish: Wish,
    clicks: dict[str, marks.Click],
    complete: Sequence[marks.Option],
) -> str:
    position, (positions, played) = analysis.position, analysis.line
    if wish.picked and len(complete) == 1:  # a move that may go on is shown as far as it has come
        scene = position.moves()[complete[0].move].scene
    buttons = {
        name: (click.move or name) + (f": {click.mark.words}" if wish.values else "")
        for name, click in clicks.items()
    }
    dress = svg.Dress(
        marks={name: click.mark for name, click in clicks.items() if wish.values},
        changed=svg.changed(positions[-2].scene, scene) if played and not wish.picked else (),
        buttons=buttons | {name: f"{name}, chosen" for name in wish.picked if name not in clicks},
        picked=wish.picked,
        deciding=position.game.notation.deciding(position.key) if position.is_over else (),
    )
    return svg.draw(scene, dress).svg(f"The board {analysis.probe.board}", 1.3, "group")


def _history(line: Line, skipped: int) -> list[dict[str, Any]]:
    plies = enumerate(zip(line.moves, line.positions, strict=False), skipped + 1)
    return [
        {"move": move, "turn": at.turn, "number": _number(at, ply)} for ply, (move, at) in plies
    ]


def _number(position: Position, ply: int) -> str:
    """What stands before a move in the history."""
    if not position.game.clock:
        return f"{ply}."
    return f"{position.move_number}{'...' if position.turn else '.'}"


def _mark_mistakes(prober: Prober, line: Line, history: list[dict[str, Any]], komi: float) -> None:
    values = list(map(prober.value, line.positions))
    results = review.results(line.positions, values, komi)
    for at, is_mistake in enumerate(review.mistakes(line.positions, values, komi)):
        if is_mistake:
            again = line.positions[at].turn == line.positions[at + 1].turn
            after = results[at + 1] if again else results[at + 1].for_opponent()
            was, became = (words.outlook(*own.bounds, None) for own in (results[at], after))
            history[at]["mistake"] = f"turned {was} into {became}"


def _headline(analysis: Analysis, wish: Wish, stop: str | None) -> list[str]:
    position = analysis.position
    if stop or position.is_over:
        margin: float = position.lead if stop else analysis.standing().low
        margin += wish.komi if position.turn else -wish.komi
        leader = position.game.notation.players[position.turn ^ (margin < 0)].capitalize()
        result = f"{leader} wins by {abs(margin):g}." if margin else "It is a draw."
        if wish.komi:
            said = [stop or "The game is over.", f"The komi is {wish.komi:g}.", result]
        else:
            said = [stop, result] if stop else caption.sentences(analysis, named=True)
        return [*said, *_your_result(position, wish.side, margin)]
    if wish.values:
        komi = [f"That leaves out the komi of {wish.komi:g}."] if wish.komi else []
        return [*caption.sentences(analysis, named=True), *komi]
    turn = f"{analysis.game.notation.players[position.turn].capitalize()} to move"
    if lead := position.lead:
        turn += f", {abs(lead)} {'ahead' if lead > 0 else 'behind'}"
    return [f"{turn}."]


def _your_result(position: Position, opponent: int | None, margin: float) -> list[str]:
    """`margin` is for the side to move."""
    if opponent is None:
        return []
    yours = -margin if opponent == position.turn else margin
    result = "won" if yours > 0 else "lost" if yours else "drew"
    return [f"You were {caption.side(position.game, position.scene, 1 - opponent)}, and {result}."]

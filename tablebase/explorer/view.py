"""All that the page shows of one position."""

import random
from collections.abc import Sequence
from typing import Any

from ..analyse.adviser import Adviser, Look
from ..analyse.duel import choose
from ..analyse.policy import Policy
from ..analyse.probe import split
from ..draw import caption, marks, svg
from ..errors import InputError

_MOST_PLIES = 2000


def view(
    adviser: Adviser,
    board: str | None,
    moves: str,
    picked: Sequence[str],
    values: bool,
    policy: Policy,
) -> dict[str, Any]:
    """`picked` are the clicks so far of a move that takes several."""
    game, board = adviser.game, board or adviser.example
    if len(split(game, moves)) > _MOST_PLIES:
        raise InputError(f"that is over {_MOST_PLIES:,} moves. Give the board that they lead to.")
    look = adviser.look(board, moves)
    scene, played, turn = look.scene, look.setup.played, look.setup.turn
    every = marks.options(look, scene)
    if not values:  # the order would give them away
        order = list(game.steps(look.setup.key, turn))
        every.sort(key=lambda option: order.index(option.move))
    clicks = marks.clicks(scene, every, picked)
    history, previous = _history(adviser, board, played)
    dress = svg.Dress(
        marks={name: click.mark for name, click in clicks.items() if values},
        changed=svg.changed(game.scene(*previous), scene) if previous and not picked else (),
        buttons={n: _said(n, c, values) for n, c in clicks.items()}
        | {name: f"{name}, chosen" for name in picked},
        picked=picked,
    )
    drawing = svg.draw(scene, dress)
    return {
        "board": game.with_banked(look.probe.board, look.lead) if look.lead else look.probe.board,
        "players": game.players,
        "turn": turn,
        "terminal": look.probe.terminal,
        "headline": " ".join(_headline(look, values)),
        "legend": f"{caption.sides(game, scene)} {caption.key(game) * values}".strip(),
        "svg": drawing.svg(f"The board {look.probe.board}", 1.3, "group"),
        "clicks": {name: click.move for name, click in clicks.items()},
        "moves": [
            {"move": move, **(mark._asdict() if values else {})}
            for move, _, mark in marks.narrowed(scene, every, picked)
        ],
        "history": history,
        "best": look.best[0] if look.best else None,
        "reply": None if look.probe.terminal else choose(look, policy, random.Random()),
    }


def _said(name: str, click: marks.Click, values: bool) -> str:
    return (click.move or name) + f": {click.mark.words}" * values


def _headline(look: Look, values: bool) -> list[str]:
    if values or look.probe.terminal:
        return caption.sentences(look, named=True)
    turn = f"{look.game.players[look.setup.turn].capitalize()} to move"
    lead = f", {abs(look.lead)} {'ahead' if look.lead > 0 else 'behind'}" * bool(look.lead)
    return [f"{turn}{lead}."]


def _history(
    adviser: Adviser, board: str | None, played: Sequence[str]
) -> tuple[list[dict[str, Any]], tuple[str, int] | None]:
    """Each move with its player, and the board and turn before the last."""
    game, (key, turn), history, last = adviser.game, adviser.origin(board), [], None
    for move in played:
        history.append({"move": move, "turn": turn})
        last, step = (key, turn), game.steps(key, turn)[move]
        key, turn = step.child, turn ^ (not step.again)
    return history, last and (game.text(*last), last[1])

"""All that the page shows of one position."""

import random
from collections.abc import Sequence
from typing import Any

from ..draw import caption, marks, svg
from ..errors import InputError
from ..game.position import Position
from ..play.lines import split
from ..play.play_session import choose
from ..play.policy import Policy
from ..play.prober import Analysis, Prober

_MAX_PLIES = 2000


def view(
    prober: Prober,
    board: str | None,
    moves: str,
    picked: Sequence[str],
    values: bool,
    policy: Policy,
) -> dict[str, Any]:
    """`picked` are the clicks so far of a move that takes several."""
    game = prober.game
    board = board or prober.example
    if len(split(game, moves)) > _MAX_PLIES:
        raise InputError(f"that is over {_MAX_PLIES:,} moves. Give the board that they lead to.")
    analysis = prober.analyse(board, moves)
    position, (positions, played) = analysis.position, analysis.line
    scene = position.scene
    every = marks.options(analysis, scene)
    if not values:  # the order would give them away
        order = list(position.moves())
        every.sort(key=lambda option: order.index(option.move))
    clicks = marks.clicks(scene, every, picked)
    history = [
        {"move": move, "turn": own.turn, "number": _number(own, ply)}
        for ply, (move, own) in enumerate(zip(played, positions, strict=False), 1)
    ]
    dress = svg.Dress(
        marks={name: click.mark for name, click in clicks.items() if values},
        changed=svg.changed(positions[-2].scene, scene) if played and not picked else (),
        buttons={n: _said(n, c, values) for n, c in clicks.items()}
        | {name: f"{name}, chosen" for name in picked},
        picked=picked,
    )
    drawing = svg.draw(scene, dress)
    shown = analysis.probe.board
    if position.lead:
        shown = game.notation.with_lead(shown, position.lead)
    key = caption.key(game) if values else ""
    return {
        "board": shown,
        "players": game.notation.players,
        "turn": position.turn,
        "terminal": analysis.probe.terminal,
        "headline": " ".join(_headline(analysis, values)),
        "legend": f"{caption.sides(game, scene)} {key}".strip(),
        "svg": drawing.svg(f"The board {analysis.probe.board}", 1.3, "group"),
        "clicks": {name: click.move for name, click in clicks.items()},
        "moves": [
            {"move": move, **(mark._asdict() if values else {})}
            for move, _, mark in marks.narrowed(scene, every, picked)
        ],
        "history": history,
        "best": analysis.best[0] if analysis.best else None,
        "reply": None if analysis.probe.terminal else choose(analysis, policy, random.Random()),
    }


def _number(position: Position, ply: int) -> str:
    """What stands before a move in the history."""
    if not position.game.clock:
        return f"{ply}."
    return f"{position.move_number}{'...' if position.turn else '.'}"


def _said(name: str, click: marks.Click, values: bool) -> str:
    return (click.move or name) + (f": {click.mark.words}" if values else "")


def _headline(analysis: Analysis, values: bool) -> list[str]:
    if values or analysis.probe.terminal:
        return caption.sentences(analysis, named=True)
    said = f"{analysis.game.notation.players[analysis.position.turn].capitalize()} to move"
    if lead := analysis.position.lead:
        said += f", {abs(lead)} {'ahead' if lead > 0 else 'behind'}"
    return [f"{said}."]

"""Which value goes on which place of a board, and what a click there does."""

from collections.abc import Sequence
from typing import NamedTuple

from .. import words
from ..game.interface import Game
from ..game.scene import Scene
from ..game.value import Value
from ..play.probe import MateMove, Move
from ..play.prober import Analysis

_BY_THE_RULE = {"cursed-win": "a draw: a cursed win", "blessed-loss": "a draw: a blessed loss"}


class Mark(NamedTuple):
    """A move's value, for its player. The text alone tells it: colour only repeats it."""

    text: str
    tone: str
    """`win`, `draw`, `loss` or `open`."""
    words: str
    best: bool = False


class Option(NamedTuple):
    move: str
    route: Sequence[str]
    mark: Mark


class Click(NamedTuple):
    mark: Mark
    """Of the best move that goes on this way."""
    move: str | None
    """The move that it completes, if no other begins so."""


def mark_of(game: Game, gets: Value, depth: int | None, best: bool = False) -> Mark:
    (low, high), top = gets.bounds, game.max_score or 1

    def short(end: int) -> str:
        if game.max_score is None:
            return "LDW"[end + 1]
        return f"{game.points(end):+}" if end else "0"

    said = gets.outlook(game)
    if low < high:
        text = f">={short(low)}" if low > -top else f"<={short(high)}" if high < top else "?"
    elif depth and game.max_score is None:
        text = f"{short(low)}{depth}"
        said = f"{said} in {words.plies(depth)}"
    else:
        text = short(low)
    return Mark(text, gets.name or "open", said, best)


def options(analysis: Analysis, scene: Scene) -> list[Option]:
    """Every legal move, the best first. A margin includes the mover's lead."""
    game = analysis.game
    best = set(analysis.best)
    if len(best) == len(analysis.probe.moves) > 1:
        best = set()  # none stands out

    def option(move: Move) -> Option:
        mark = mark_of(game, analysis.standing(move), move.depth, move.move in best)
        if isinstance(move, MateMove) and move.category in _BY_THE_RULE:
            mark = mark._replace(words=_BY_THE_RULE[move.category])
        return Option(move.move, game.notation.route(scene, move.move, move.board), mark)

    return list(map(option, analysis.probe.moves))


def overview(analysis: Analysis) -> tuple[Scene, dict[str, Mark]]:
    """Each place has the value of the best move that ends on it."""
    scene = analysis.position.scene
    marks = dict[str, Mark]()
    empty = {place.name for place in scene.places if not place.piece}
    for _, route, mark in options(analysis, scene):
        ends = [name for name in route if name in empty] or route
        for name in ends if scene.any_order else ends[-1:]:
            marks.setdefault(name, mark)
    return scene, marks


def as_probed(analysis: Analysis) -> tuple[Scene, dict[str, Mark]]:
    """As `overview`, with a probe's own scores, which leave out the mover's lead."""
    return overview(analysis.without_lead())


def narrowed(scene: Scene, every: Sequence[Option], picked: Sequence[str]) -> list[Option]:
    """The moves that begin with some clicks."""
    if scene.any_order:
        return [option for option in every if set(picked) <= set(option.route)]
    return [option for option in every if list(option.route[: len(picked)]) == list(picked)]


def complete(scene: Scene, every: Sequence[Option], picked: Sequence[str]) -> list[Option]:
    """The moves that need no further click. With none so far, those that have no place."""
    return [option for option in narrowed(scene, every, picked) if len(option.route) == len(picked)]


def clicks(scene: Scene, every: Sequence[Option], picked: Sequence[str]) -> dict[str, Click]:
    """The places that may be clicked next."""
    found: dict[str, Click] = {}
    for move, route, mark in narrowed(scene, every, picked):
        left = [n for n in route if n not in picked] if scene.any_order else route[len(picked) :]
        for name in left if scene.any_order else left[:1]:
            if name in found:
                found[name] = found[name]._replace(move=None)
            else:
                found[name] = Click(mark, move if len(left) == 1 else None)
    return found

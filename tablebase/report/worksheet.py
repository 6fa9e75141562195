"""`report --puzzles`: a worksheet to print, with the answers on a page of their own."""

from typing import NamedTuple

from markupsafe import Markup

from .. import progress, words
from ..draw import caption, svg
from ..errors import InputError
from ..game import registry
from ..game.outcome import PLAYERS
from ..game.position import Position
from ..lessons import puzzles
from ..play import lines
from ..play.prober import Prober
from ..query import questions
from ..store.dataset import StoredDataset
from . import template


class _Exercise(NamedTuple):
    picture: Markup
    task: str
    answer: str


def render(folder: StoredDataset, count: int, plies: int | None, memory: int | None) -> str:
    questions.find("puzzles").answerable([folder])
    variant = folder.manifest.variant
    found = puzzles.for_worksheet(folder, count, plies, memory)
    if not found:
        depth, advice = ("", "game") if plies is None else (f" in {words.plies(plies)}", "--plies")
        raise InputError(
            f"{variant} has no win{depth} with one quickest move. Try another {advice}."
        )
    if len(found) < count:
        progress.say(f"note: {variant} has only {words.counted(len(found), 'such puzzle')}.")
    prober = Prober(folder, fifty_move=False)
    positions = [Position.parse(prober.game, puzzle.board) for puzzle in found]
    content = {
        "title": registry.title_of(prober.game),
        "variant": variant,
        "sides": caption.sides(prober.game, positions[0].scene),
        "is_scored": prober.game.max_score is not None,
        "exercises": [_exercise(prober, position) for position in positions],
    }
    return template.fill("worksheet.html", content)


def _exercise(prober: Prober, position: Position) -> _Exercise:
    game, scene = prober.game, position.scene
    line = lines.play(position, prober.solution(position))
    own = sum(step.turn == position.turn for step in line.positions[:-1])
    mover = game.notation.players[position.turn]
    if mover in PLAYERS and scene.sides:
        mover = scene.sides[position.turn]
    score = prober.analyse(position.board, None).probe.score
    if game.clock:
        aim = f"mate in {own}"
    elif not game.codec.keeps_lead:
        aim = f"gain {score} more than the other side, as soon as can be"
    else:
        aim = f"win{f' by {score}' if score else ''} in {words.counted(own, 'move')}"
    drawn = svg.draw(scene, svg.Dress(label_size=min(44, 24 + len(scene.places) / 3)))
    picture = Markup(drawn.svg(position.board, drawn.within(230, 210)))
    task = f"{mover[0].upper()}{mover[1:]} to move, and {aim}."
    return _Exercise(picture, task, lines.written(position, line.moves))

"""The sections that show boards, and so need the rules."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from .. import words
from ..draw import caption, marks, svg
from ..play.lines import written
from ..play.prober import Analysis, Prober
from .parts import Figure, Section, Source

_LONGEST_WIN = """
SELECT key, depth
FROM positions
WHERE value = 'win'
ORDER BY depth DESC, key
LIMIT 1;"""
_SHOWN_STEPS, _MAX_STEPS = 24, 300
_MAX_PLACES = 40_000  # in all the boards of one line


def valued(analysis: Analysis, width: int, label: str = "") -> Figure:
    scene, values = marks.overview(analysis)
    drawn = svg.draw(scene, svg.Dress(values))
    picture = Markup(drawn.svg(analysis.probe.board, drawn.within(width, 0.9 * width, 1)))
    return Figure(picture, label, " ".join(caption.sentences(analysis, named=True)))


def openings(source: Source, prober: Prober) -> Section:
    analysis = prober.analyse(None, None)
    weak = prober.folder.manifest.weak
    scene, game = analysis.position.scene, prober.game
    shared = 0 < len(marks.overview(analysis)[1]) < len(analysis.probe.moves)
    text = f"{caption.sides(game, scene)} {caption.MARKED} {caption.key(game)}"
    text += " A proof may show only a bound, or (?) nothing." if weak else ""
    text += " Where several moves end on one place, it shows the best." if shared else ""
    best = f"Best: {words.some(analysis.best, 'and', 12)}." if analysis.best else ""
    if len(analysis.best) == len(analysis.probe.moves) > 1:
        best = "All are equally good."
    if unplaced := [
        f"{m} {mark.text}" for m, route, mark in marks.options(analysis, scene) if not route
    ]:
        best += f" Not on the board: {words.some(unplaced, 'and', 40)}."
    data = None if weak else source.ask("openings")
    return Section("The openings", text, [valued(analysis, 440)], data, "boards", after=best)


def longest_win(source: Source, prober: Prober) -> tuple[Section, str | None]:
    """With the board that it begins at."""
    game = prober.game
    data = source.run(_LONGEST_WIN)
    title = "The longest wait for a gain" if not game.codec.keeps_lead else "The longest win"
    if not data.rows:
        return Section(title, "No position is a win.", (), data), None
    (key,) = prober.folder.game_keys(np.array([data.rows[0]["key"]])).tolist()
    board = game.notation.board(key)
    analysis = prober.analyse(board, None, line=True)
    line = analysis.probe.line[: analysis.probe.depth]
    said = " ".join(caption.sentences(analysis, named=True))
    text = f"{said} No other win takes longer."
    shown, more = _strip(analysis, line)
    moves = f"From {board}: {written(analysis.position, line)}"
    return Section(title, text, shown, data, "strip", more, moves), board


def proof_line(prober: Prober) -> Section:
    analysis = prober.analyse(None, None, line=True)
    text = "The strategy against one sequence of replies, as far as it is written down."
    shown, more = _strip(analysis, analysis.probe.line)
    return Section("One line of the proof", text, shown, None, "strip", more)


def _strip(analysis: Analysis, line: Sequence[str]) -> tuple[list[Figure], list[Figure]]:
    """The first boards of a line, and the rest."""
    position, scene = analysis.position, analysis.position.scene
    frames = [(scene, svg.Dress(labelled=False), "start")]
    for ply, move in enumerate(line[: min(_MAX_STEPS, _MAX_PLACES // (len(scene.places) + 1))], 1):
        position = position.moves()[move]
        before, scene = scene, position.scene
        dress = svg.Dress(changed=svg.changed(before, scene), labelled=False)
        frames.append((scene, dress, f"ply {ply}: {move}"))
    figures = []
    for scene, dress, label in frames:
        drawn = svg.draw(scene, dress)
        scale = drawn.within(270, min(204, max(124, drawn.height / 5)), 0.4)
        figures.append(Figure(Markup(drawn.svg(label, scale)), label))
    cut = len(figures) if len(figures) <= 1.5 * _SHOWN_STEPS else _SHOWN_STEPS
    return figures[:cut], figures[cut:]

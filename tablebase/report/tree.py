"""The first plies of the game tree, with symmetric positions merged."""

from dataclasses import dataclass, field

from markupsafe import Markup

from .. import words
from ..draw import caption, svg
from ..draw.marks import Mark, mark_of
from ..draw.shapes import FAINT, TONES, lettering, number, tag
from ..game.position import Position
from ..play.prober import Prober
from .parts import Figure, Section

_WIDTHS = (860, 354)  # on a desk, and on a phone
_NODE = 120
_GAP = 12
_DROP = 110
_MIN_NODE, _MAX_PLIES = 58, 3
_EDGES = {**TONES, "draw": "#9aa0a8", "open": "#c9ccd1"}


@dataclass
class _Node:
    path: list[str]
    position: Position
    mark: Mark | None = None
    edges: list["_Node"] = field(default_factory=list)
    """From its parents."""
    merged: int = 1
    """How many of the first parent's moves lead here."""
    x: float = 0


def tree(prober: Prober, board: str | None) -> Section:
    text = (
        "Positions that mirror each other are one, and ×4 says how many moves lead to it. Each is "
        "marked with its result for the side that moves at the top, counted from there. "
        + caption.key(prober.game)
    )
    if prober.folder.manifest.weak:
        text += " Where the proof has a move, only that is shown."
    both = Markup('<div class="desk">{}</div><div class="phone">{}</div>')
    picture = both.format(*(_drawn(prober, board, width) for width in _WIDTHS))
    title = "The first plies" + (" of that win" if board else "")
    return Section(title, text, [Figure(picture)], None, "wide")


def _drawn(prober: Prober, board: str | None, width: int) -> Markup:
    root = prober.analyse(board, None)
    shape = svg.draw(root.position.scene, svg.Dress(labelled=False))
    # A large board needs more room to be legible.
    least = min(2 * _NODE, max(_MIN_NODE, shape.width / 6.5))
    most = int(width // (least + _GAP))
    levels = [[_Node([], root.position)]]
    left_out = 0
    while len(levels) <= _MAX_PLIES and not left_out:
        level = _children(prober, board, levels[-1], root.position.turn)
        if not level or (len(level) > most and len(levels) > 2):
            break
        left_out = max(0, len(level) - most)
        levels.append(level[:most])
    step = min(width / max(map(len, levels)), max(_NODE, least) + 3 * _GAP)
    scale = shape.within(step - _GAP, 1.2 * _NODE, 0.4)
    picture = _paint(levels, step, scale, shape.height * scale)
    if not left_out:
        return picture
    note = Markup('<p class="quiet">The last row leaves out {}.</p>')
    return picture + note.format(words.counted(left_out, "more position"))


def _children(prober: Prober, board: str | None, parents: list[_Node], player: int) -> list[_Node]:
    game = prober.game
    found = dict[tuple[Position, tuple[int, int]], _Node]()
    for parent in parents:
        if parent.mark and parent.mark.text == "?":
            continue
        analysis = prober.analyse(board, parent.path)
        # Past its own move, a strategy says nothing.
        followed = prober.folder.manifest.weak and analysis.best
        for move in (m for m in analysis.probe.moves if not followed or m.move in analysis.best):
            child = parent.position.moves()[move.move]
            gets = analysis.standing(move)
            if parent.position.turn != player:
                gets = gets.for_opponent()
            # Two ways to one position differ in their result only if they captured differently.
            name = child.canonical(), gets.bounds
            if name not in found:
                mark = mark_of(game, gets, move.depth and move.depth + len(parent.path))
                found[name] = _Node([*parent.path, move.move], child, mark, merged=0)
            node = found[name]
            if not any(edge is parent for edge in node.edges):
                node.edges.append(parent)
            node.merged += node.edges[0] is parent
    return list(found.values())


def _paint(levels: list[list[_Node]], step: float, scale: float, height: float) -> Markup:
    lines, nodes = [], []
    width = step * max(map(len, levels))
    for ply, level in enumerate(levels):
        level.sort(key=lambda node: sum(edge.x for edge in node.edges) / max(len(node.edges), 1))
        top = ply * (height + _DROP)
        for place, node in enumerate(level):
            node.x = width * (place + 0.5) / len(level)
            board = node.position.board
            drawn = svg.draw(node.position.scene, svg.Dress(labelled=False))
            nodes.append(drawn.svg(board, scale, x=node.x - drawn.width * scale / 2, y=top))
            if not node.mark:
                continue
            label = node.path[-1] + (f" ×{node.merged}" if node.merged > 1 else "")
            size = min(12, 1.7 * step / len(label))
            nodes.append(lettering(label, node.x, top + height + 10, size, fill=FAINT))
            nodes.append(svg.badge(node.mark, node.x, top - 14, 0.46))
            for parent in node.edges:
                start = top - _DROP + (22 if ply > 1 else 3)
                end = top - 25
                points = (parent.x, start, parent.x, end - 20, node.x, start + 20, node.x, end)
                path = "M{} {}C{} {} {} {} {} {}".format(*map(number, points))
                colour = _EDGES[node.mark.tone]
                lines.append(tag("path", d=path, fill="none", stroke=colour, stroke_width=1.6))
    total = len(levels) * (height + _DROP) - _DROP + 22
    return Markup(svg.Drawing("".join(lines + nodes), 0, 0, width, total).svg("The game tree", 1))

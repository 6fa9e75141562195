"""A scene as SVG. It uses no style sheet and no script, so it looks the same wherever it goes."""

import math
import textwrap
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ..game.scene import Link, Place, Point, Scene
from . import shapes
from .marks import Mark
from .shapes import FAINT, INK, PAPER, TONES, box, disc, lettering, number, polygon, strokes, tag

FONTS = "system-ui,-apple-system,'Segoe UI',Roboto,sans-serif"

_GROUNDS = {"paper": PAPER, "wood": "#e6c48f", "frame": "#39424e", "felt": "#2f7153"}
_CHANGED, _PICKED, _DECIDING = "#7c5cd6", "#1d63b8", "#12a15a"
_CAPTION, _CAPTION_LETTERS = 26, 28


class Dress(NamedTuple):
    """What goes on a board besides its pieces."""

    marks: Mapping[str, Mark] = {}
    changed: Collection[Point] = ()
    buttons: Mapping[str, str] = {}
    """The places that can be clicked, and what a screen reader says of each."""
    picked: Collection[str] = ()
    deciding: Collection[int] = ()
    """The places of the line that ended the game, by index."""
    labelled: bool = True
    label_size: float = 24


class Drawing(NamedTuple):
    inside: str
    left: float
    top: float
    width: float
    height: float

    def svg(self, title: str, scale: float, role: str = "img", **place: float) -> str:
        return tag(
            "svg",
            self.inside,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=" ".join(map(number, self[1:])),
            width=self.width * scale,
            height=self.height * scale,
            role=role,
            aria_label=title,
            font_family=FONTS,
            text_anchor="middle",
            **place,
        )

    def within(self, width: float, height: float, most: float = 0.7) -> float:
        """The scale at which it fits so many pixels."""
        return min(most, width / self.width, height / self.height)


def changed(before: Scene, after: Scene) -> list[Point]:
    return [(place.x, place.y) for place, _ in before.changes(after)]


def draw(scene: Scene, dress: Dress) -> Drawing:
    return _Painter(scene, dress).paint()


class _Painter:
    def __init__(self, scene: Scene, dress: Dress) -> None:
        self._scene, self._dress = scene, dress
        self._corners: list[Point] = []

    def _at(self, x: float, y: float) -> Point:
        return 100 * x, 100 * y * self._scene.row_height

    def _cover(self, x: float, y: float, width: float, height: float) -> None:
        self._corners += [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]

    def _extent(self) -> tuple[float, float, float, float]:
        """The centre and the size of all that is covered so far."""
        xs, ys = zip(*self._corners or [(0, 0)], strict=True)
        return (
            (min(xs) + max(xs)) / 2,
            (min(ys) + max(ys)) / 2,
            max(xs) - min(xs),
            max(ys) - min(ys),
        )

    def paint(self) -> Drawing:
        scene, dress = self._scene, self._dress
        for place in scene.places:
            self._cover(*self._at(place.x, place.y), 108, 116 if place.shape == "hexagon" else 108)
        parts = [self._ground(), self._lines([*scene.rulings, *scene.links])]
        parts += [self._cell(place) for place in scene.places]
        parts += [
            self._contents(place, at in dress.deciding) for at, place in enumerate(scene.places)
        ]
        if dress.labelled:
            for text, x, y in scene.labels:
                size = dress.label_size
                self._cover(*self._at(x, y), 0.625 * size * len(text) + 10, size + 10)
                parts.append(lettering(text, *self._at(x, y), size, fill=FAINT))
            # Room for every badge, so that the board stays put as they come and go.
            for place in scene.places:
                across, down = place.badge or (0, 0)
                self._cover(*self._at(place.x + across, place.y + down), 0, 56)
        parts.append(self._caption())
        x, y, width, height = self._extent()
        return Drawing("".join(parts), x - width / 2 - 4, y - height / 2 - 4, width + 8, height + 8)

    def _ground(self) -> str:
        scene, zones = self._scene, []
        for side, points in scene.zones:
            corners = [self._at(*point) for point in points]
            self._corners += corners
            fill = shapes.colour_of(side, scene.colours)
            zones.append(polygon(corners, fill=fill, stroke=INK, stroke_width=2))
        if scene.ground == "paper":
            return "".join(zones)
        return box(*self._extent(), rx=14, fill=_GROUNDS[scene.ground])

    def _lines(self, links: Iterable[Link]) -> str:
        ends = [(self._at(*one), self._at(*other)) for one, other in links]
        return strokes(ends, "#5a4326", 4 if self._scene.links else 2.5) if ends else ""

    def _cell(self, place: Place) -> str:
        (x, y), ground = self._at(place.x, place.y), self._scene.ground
        match place.shape:
            case "square" if ground == "wood":
                return box(x, y, 100, 100, fill="#f3e2c3")
            case "square":
                line = "#1c4835" if ground == "felt" else "#a9a59b"
                return box(x, y, 100, 100, fill=_GROUNDS[ground], stroke=line, stroke_width=2.5)
            case "dark":
                return box(x, y, 100, 100, fill="#b58863")
            case "hole":
                return "" if place.piece else disc(x, y, 40, fill=PAPER)
            case "hexagon":
                turns = (math.pi * corner / 3 for corner in range(6))
                corners = ((x + 57.7 * math.sin(t), y + 57.7 * math.cos(t)) for t in turns)
                return polygon(corners, fill="#e6c48f", stroke="#5a4326", stroke_width=2.5)
            case "point":
                return disc(x, y, 9, fill="#5a4326") if self._scene.links else ""
            case "pit":
                return disc(x, y, 44, fill="#74492e")
            case "store":
                return box(x, y, 88, 188, rx=44, fill="#74492e")
            case "bare":
                return ""

    def _contents(self, place: Place, is_deciding: bool) -> str:
        (x, y), dress, parts = self._at(place.x, place.y), self._dress, []
        rounding = 10 if place.shape in ("square", "dark", "bare") else 46
        height = 192 if place.shape == "store" else 92

        def outline(**style: str | float | None) -> str:
            return box(x, y, 92, height, rx=rounding, **style)

        if place.name in dress.picked and place.badge:
            parts.append(outline(fill=_PICKED, fill_opacity="0.35", stroke=_PICKED, stroke_width=8))
        elif is_deciding:
            style = {"class": "deciding", "fill": _DECIDING, "stroke": _DECIDING}
            parts.append(outline(fill_opacity="0.25", stroke_width=7, **style))
        elif (place.x, place.y) in dress.changed:
            tint = "0" if place.shape in ("pit", "store") else "0.14"
            parts.append(outline(fill=_CHANGED, fill_opacity=tint, stroke=_CHANGED, stroke_width=3))
        if place.piece:
            parts.append(shapes.piece(place.piece, x, y, self._scene.colours))
        if place.badge and (mark := dress.marks.get(place.name)):
            parts.append(self._badge(place, place.badge, mark))
        if (said := dress.buttons.get(place.name)) is None:
            return "".join(parts)
        if place.badge and place.name not in (*dress.marks, *dress.picked):
            parts.append(self._hint(place, place.badge))
        parts.append(outline(fill="transparent", **{"class": "target"}))
        focus = {"role": "button", "tabindex": "-1", "aria_label": said} if place.badge else {}
        return tag("g", "".join(parts), data_place=place.name, **focus)

    def _hint(self, place: Place, offset: Point) -> str:
        """A dot that says that a click here is legal."""
        x, y = self._at(place.x + offset[0], place.y + offset[1])
        if place.piece and offset == (0, 0):
            x, y = x + 30, y + 30
        return disc(x, y, 12, fill=_PICKED, stroke="#ffffff", stroke_width=3, **{"class": "hint"})

    def _badge(self, place: Place, offset: Point, mark: Mark) -> str:
        x, y = self._at(place.x + offset[0], place.y + offset[1])
        piece = place.piece
        if piece and offset == (0, 0) and (piece.side is not None or piece.kind == "token"):
            return badge(mark, x + 16, y + 28, 0.85)  # the piece must stay in sight
        return badge(mark, x, y, 0.82 if place.shape == "hole" else 1)

    def _caption(self) -> str:
        scene = self._scene
        if not (self._dress.labelled or not scene.places):
            return ""
        x, y, width, height = self._extent()
        size = _CAPTION if scene.places else 40
        lines = textwrap.wrap(scene.caption, max(_CAPTION_LETTERS, int(width / 14)))
        parts = []
        font = None if scene.places else "ui-monospace,Menlo,Consolas,monospace"
        for row, line in enumerate(lines):
            centre = x, y + height / 2 + size * (1 + 1.3 * row)
            self._cover(*centre, len(line) * size * (0.62 if font else 0.55), 1.6 * size)
            parts.append(lettering(line, *centre, size, fill=INK, font_family=font))
        return "".join(parts)


def badge(mark: Mark, x: float, y: float, scale: float) -> str:
    """The best moves have a ring round them."""
    text = mark.text.replace(">=", "≥").replace("<=", "≤").replace("-", "\u2212")
    size = min(28, 76 / len(text)) * scale
    width = min(72, max(46, 24 + 18 * len(text))) * scale
    height = 46 * scale

    def pill(grown: float, **style: str | float | None) -> str:
        wide, high = width + grown * scale, height + grown * scale
        return box(x, y, wide, high, rx=high / 2, **style)

    ring = pill(12, fill="#ffffff", stroke=INK, stroke_width=4 * scale) if mark.best else ""
    rim = "#8a9097" if mark.tone in ("draw", "open") else None
    ink = "#ffffff" if mark.tone == "win" else INK
    body = pill(0, fill=TONES[mark.tone], stroke=rim, stroke_width=1.5 * scale)
    return ring + body + lettering(text, x, y, size, fill=ink, font_weight="700")

"""A scene as ASCII."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from ..game.scene import Place, Point, Scene
from .marks import Mark

_ANSI = {"win": "1;34", "draw": "36", "loss": "33", "open": "2", "piece": "1", "faint": "2"}
_WIDE = 15  # cells

_Word = tuple[Point, str, str]
"""Where, what, and in which tone."""
_Canvas = dict[tuple[int, int], tuple[str, str]]


def _words(scene: Scene, marks: Mapping[str, Mark]) -> Iterator[_Word]:
    for place in scene.places:
        mark = marks.get(place.name) if place.badge else None
        if mark and place.badge and place.badge != (0, 0):
            yield (place.x + place.badge[0], place.y + place.badge[1]), mark.text, mark.tone
            mark = None
        yield (place.x, place.y), *_word(scene, place, mark)


def _word(scene: Scene, place: Place, mark: Mark | None) -> tuple[str, str]:
    piece = place.piece
    if mark:
        plain = not piece or (piece.side is None and piece.kind in ("tile", "stone"))
        return mark.text if plain or not piece else f"{piece.text}:{mark.text}", mark.tone
    if piece:
        return piece.text, "piece"
    if not place.name or place.shape == "bare":
        return " ", ""
    return "+" if scene.links else ".", "faint"


def draw(scene: Scene, marks: Mapping[str, Mark], width: int, coloured: bool = False) -> str:
    """Nothing if there are no places, or if it takes more than `width` columns."""
    if not scene.places:
        return ""
    cells = list(_words(scene, marks))
    left, right = (end(place.x for place in scene.places) for end in (min, max))
    pitch = (max(len(text) for _, text, _ in cells) + 2) // 2 * 2
    pitch = max(pitch, 4 if scene.links or scene.zones or right - left < _WIDE else 2)
    starts = {place.y: place.x for place in sorted(scene.places, key=lambda place: -place.x)}
    labels = []
    for text, x, y in scene.labels:
        if x < starts.get(y, x):  # keep clear of the first cell in its row
            x = min(x, starts[y] - 0.5 - (len(text) / 2 + 1) / pitch)
        labels.append(((x, y), text, "faint"))
    heights = sorted({round(y, 2) for (_, y), _, _ in (*cells, *labels)})

    def spot(point: Point) -> tuple[int, int]:
        return 2 * heights.index(round(point[1], 2)), round(point[0] * pitch)

    canvas = _links([(spot(one), spot(other)) for one, other in scene.links])
    for point, text, tone in (*labels, *cells):
        row, column = spot(point)
        for at, letter in enumerate(text, column - (len(text) - 1) // 2):
            canvas[row, at] = letter if letter.isprintable() else "?", tone
    columns = range(min(c for _, c in canvas), max(c for _, c in canvas) + 1)
    if len(columns) + 2 > width:
        return ""
    lines = [
        _line([canvas.get((row, column), (" ", "")) for column in columns], coloured)
        for row in sorted({row for row, _ in canvas})
    ]
    caption = "".join(filter(str.isprintable, scene.caption))
    return "\n".join(f"  {line}".rstrip() for line in [*lines, *([caption] if caption else [])])


def _links(ends: list[tuple[tuple[int, int], tuple[int, int]]]) -> _Canvas:
    """None at all if two would cross, which letters cannot show."""
    canvas: _Canvas = {}
    for (top, start), (bottom, stop) in map(sorted, ends):
        if top == bottom:
            spots = [(top, column) for column in range(start + 1, stop)]
            stroke = "-"
        else:
            slope = (stop - start) / (bottom - top)
            spots = [(row, round(start + slope * (row - top))) for row in range(top + 1, bottom)]
            stroke = "\\" if slope > 0 else "/" if slope else "|"
        if any(canvas.setdefault(spot, (stroke, "faint"))[0] != stroke for spot in spots):
            return {}
    return canvas


def _line(letters: list[tuple[str, str]], coloured: bool) -> str:
    runs = groupby(letters, key=lambda letter: letter[1])
    texts = (("".join(letter for letter, _ in run), tone) for tone, run in runs)
    return "".join(f"\x1b[{_ANSI[t]}m{run}\x1b[0m" if coloured and t else run for run, t in texts)

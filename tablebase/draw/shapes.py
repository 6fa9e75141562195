"""SVG elements, the palette, and the look of each piece. A cell is 100 units wide."""

import math
from collections.abc import Iterable
from html import escape

from ..game.scene import Piece, Point

INK, FAINT, PAPER = "#22262b", "#5c636b", "#fbfaf7"
# Blue against orange holds under every common colour blindness.
TONES = {"win": "#1d63b8", "draw": "#e3e5e8", "loss": "#f6b25e", "open": "#ffffff"}
_COLOURS = {"black": "#26292e", "white": "#fdfdfb", "red": "#c2412d", "yellow": "#f7d048"}
_NEUTRAL = "#b9a88c"

# Solid glyphs for both sides; the selector keeps the pawn from becoming an emoji.
_FIGURES = {"k": "♚", "q": "♛", "r": "♜", "b": "♝", "n": "♞", "p": "♟\ufe0e", "m": "♛♞"}
_FIGURE_FONTS = "'DejaVu Sans','Segoe UI Symbol','Apple Symbols','Noto Sans Symbols 2',serif"
_MAX_SEEDS_DRAWN = 12


def number(value: float) -> str:
    return f"{round(value, 1) + 0:g}"


def tag(name: str, inside: str = "", /, **attributes: str | float | None) -> str:
    """`inside` is markup. An underscore in an attribute's name stands for a hyphen."""
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{inside}</{name}>" if inside else f"<{name}{written}/>"


def plain(text: str) -> str:
    """As markup. XML has no way to write control codes."""
    return escape("".join(letter if letter.isprintable() else " " for letter in text))


def lettering(text: str, x: float, y: float, size: float, **style: str | float | None) -> str:
    """Centred on the point."""
    return tag("text", plain(text) or " ", x=x, y=y + 0.35 * size, font_size=size, **style)


def box(x: float, y: float, width: float, height: float, **style: str | float | None) -> str:
    return tag("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, **style)


def disc(x: float, y: float, radius: float, **style: str | float | None) -> str:
    return tag("circle", cx=x, cy=y, r=radius, **style)


def polygon(points: Iterable[Point], **style: str | float | None) -> str:
    return tag("polygon", points=" ".join(f"{number(x)},{number(y)}" for x, y in points), **style)


def strokes(lines: Iterable[tuple[Point, Point]], colour: str, width: float) -> str:
    path = "".join(f"M{number(a)} {number(b)}L{number(c)} {number(d)}" for (a, b), (c, d) in lines)
    return tag("path", d=path, stroke=colour, stroke_width=width, stroke_linecap="round")


def colour_of(side: int | None, colours: tuple[str, str]) -> str:
    return _NEUTRAL if side is None else _COLOURS[colours[side]]


def piece(own: Piece, x: float, y: float, colours: tuple[str, str]) -> str:
    fill = colour_of(own.side, colours)
    ink = PAPER if fill in (_COLOURS["black"], _COLOURS["red"]) else INK
    stone = disc(x, y, 37, fill=fill, stroke=INK, stroke_width=2.5)
    match own.kind:
        case "cross":
            arms = [((x - 24, y - way), (x + 24, y + way)) for way in (24, -24)]
            return strokes(arms, fill, 10)
        case "ring":
            return disc(x, y, 26, fill="none", stroke=fill, stroke_width=10)
        case "stone":
            return stone
        case "king":
            crown = [(-20, 14), (-23, -12), (-10, 0), (0, -18), (10, 0), (23, -12), (20, 14)]
            return stone + polygon(((x + dx, y + dy) for dx, dy in crown), fill=ink)
        case "letter":
            return stone + lettering(own.text, x, y, 40, fill=ink, font_weight="600")
        case "figure":
            return _figure(own, x, y, fill)
        case "tile":
            return _tile(own, x, y, fill)
        case "seeds":
            return _seeds(own.number, x, y)
        case "fingers":
            return _hand(own, x, y)
        case "token":
            return _token(own, x, y)


def _figure(own: Piece, x: float, y: float, fill: str) -> str:
    glyphs = _FIGURES[own.text.lower()]
    size, drop = (52, 0) if own.text.lower() == "m" else (88, -2)
    outline = PAPER if own.side else INK
    return lettering(
        glyphs,
        x,
        y + drop,
        size,
        fill=fill,
        stroke=outline,
        stroke_width=3 if own.side else 6,
        stroke_linejoin="round",
        paint_order="stroke",
        font_family=_FIGURE_FONTS,
    )


def _tile(own: Piece, x: float, y: float, fill: str) -> str:
    if own.side is not None:
        return box(x, y, 88, 88, rx=8, fill=fill, stroke=INK, stroke_width=2.5)
    slab = box(x, y, 94, 94, rx=8, fill="#5d3a24") + box(x, y, 70, 70, rx=5, fill="#74492e")
    if not own.number:
        return slab
    return slab + lettering(own.text, x, y, 60, fill=PAPER, font_weight="700")


def _seeds(count: int, x: float, y: float) -> str:
    """A ring of seeds round their number."""
    drawn = min(count, _MAX_SEEDS_DRAWN)
    turns = [2 * math.pi * seed / drawn for seed in range(drawn)]
    ring = [disc(x + 33 * math.sin(t), y - 33 * math.cos(t), 6, fill="#f6e7c6") for t in turns]
    figure = lettering(str(count), x, y, 32, fill=PAPER if count else "#c9a987", font_weight="600")
    return "".join(ring) + figure


def _hand(own: Piece, x: float, y: float) -> str:
    down = -1 if own.side else 1  # the far player's fingers point at us
    skin = "#e9b98c" if own.number else "#d5d2cb"
    parts = []
    for finger in range(4):
        length = (62, 70, 65, 54)[finger] if finger < own.number else 24
        centre = x - 27 + 18 * finger, y + down * (18 - length / 2)
        parts.append(box(*centre, 17, length, rx=8.5, fill=skin, stroke=INK, stroke_width=2))
    palm = box(x, y + down * 28, 74, 44, rx=14, fill=skin, stroke=INK, stroke_width=2)
    count = lettering(str(own.number), x, y + down * 28, 30, fill=INK, font_weight="600")
    return "".join(parts) + palm + count


def _token(own: Piece, x: float, y: float) -> str:
    dark, square, small, hollow = ((own.number >> bit) & 1 for bit in range(4))
    size, fill, ink = 58 if small else 84, *(("#5d3a24", PAPER) if dark else ("#f0d9ae", INK))
    rounding = 0.08 if square else 0.5
    body = box(x, y, size, size, rx=size * rounding, fill=fill, stroke=INK, stroke_width=2.5)
    hole = disc(x, y, 19, fill=PAPER, stroke=INK, stroke_width=2.5) if hollow else ""
    return body + hole + lettering(own.text, x, y, 26, fill=INK if hollow else ink)

"""The charts, drawn by Altair. Each goes in as an image, where nothing can run."""

import base64
import json
import math
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from string import digits
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

from ..draw.shapes import FAINT, INK, TONES
from .parts import Figure, Row

_WIN, _DRAW, _LOSS = TONES["win"], "#c3c7cd", "#f2a23c"
BY_VALUE = {"win": _WIN, "draw": _DRAW, "loss": _LOSS}
WIDE, HALF = 780, 350
_NARROW = 290  # on a phone

_HEIGHT, _ROW = 230, 24
_ROOM_FOR_NAMES = 30  # the reader's font may be wider than the one that is measured
_MAX_TICKS, _MAX_POWERS = 24, 8
_SHORT = "replace(format(datum.value, '~s'), 'G', 'B')"  # 500, 1.5k, 2M, 3B

Colours = Mapping[str, str]


def _chart(rows: Sequence[Row]) -> alt.Chart:
    plain = [{n: float(v) if isinstance(v, Decimal) else v for n, v in r.items()} for r in rows]
    return alt.Chart({"values": plain})


def _image(chart: Any, left: int) -> str:
    font = "Liberation Sans, Arial, Helvetica, sans-serif"  # the first is what is measured
    labels: dict[str, Any] = {"labelColor": FAINT, "labelFontSize": 12, "titleFontSize": 12}
    padding = {"left": left, "top": 5, "right": 12, "bottom": 5}
    styled = (
        chart.configure(font=font, background="transparent", padding=padding)
        .configure_axis(
            titleColor=INK, titlePadding=10, gridColor="#ebe9e3", domainColor="#aaa69c", **labels
        )
        .configure_legend(orient="top", title=None, labelFontSize=13, columnPadding=24)
        .configure_view(stroke=None)
    )
    # The check against Vega-Lite's schema takes longer than the drawing.
    svg = vl_convert.vegalite_to_svg(styled.to_dict(validate=False), allowed_base_urls=[])
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _figure(chart: Callable[[int], Any], width: int, title: str, left: int, key: Colours) -> Figure:
    """It is drawn twice, since on a phone the wide one would be too small to read."""
    picture = Markup(
        '<picture><source media="(max-width: 640px)" srcset="{}"><img alt="{}" src="{}"></picture>'
    )
    images = _image(chart(_NARROW), 5), _image(chart(width), left)
    # As text, a key can wrap, and fits any font.
    entry = Markup('<li><span style="background:{}"></span>{}</li>')
    entries = Markup().join(entry.format(colour, name) for name, colour in key.items())
    legend = Markup('<ul class="key">{}</ul>').format(entries) if key else Markup()
    return Figure(legend + picture.format(images[0], title, images[1]))


def _used(rows: Sequence[Row], colours: Colours) -> Colours:
    return {name: own for name, own in colours.items() if any(r["kind"] == name for r in rows)}


def _colour(colours: Colours) -> dict[str, Any]:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return {"color": alt.Color("kind:N", scale=scale, legend=None), "order": alt.Order("place:Q")}


def _ordered(rows: Sequence[Row], colours: Colours) -> list[Row]:
    return [{**r, "place": list(colours).index(r["kind"])} for r in rows if r["kind"] in colours]


def _axis(share: bool) -> alt.Axis:
    if share:
        return alt.Axis(format="~%", tickCount=5)
    return alt.Axis(labelExpr=_SHORT, tickCount=5, tickMinStep=1)


def columns(
    rows: Sequence[Row], colours: Colours, titles: tuple[str, str], scale: str, width: int = WIDE
) -> Figure:
    """Rows have a whole or half number `at`, a `kind` and an `amount`.

    `scale` is `count`, `share` for amounts up to 1, or `whole` to make each column 100%.
    """
    low = min(row["at"] for row in rows)
    high = max(row["at"] for row in rows)
    gap = 0.5 if len({row["at"] % 1 for row in rows}) > 1 else 1
    domain = alt.Scale(domain=[low - 0.6, high + 0.6], nice=False, zero=False)
    amounts = alt.Y(
        "amount:Q",
        title=titles[1],
        stack="normalize" if scale == "whole" else "zero",
        axis=_axis(scale != "count"),
    )

    def chart(width: int) -> Any:
        steps = (base * 10**power for power in range(6) for base in (1, 2, 5))
        step = next(step for step in steps if (high - low) // step <= _MAX_TICKS * width // WIDE)
        ticks = [at for at in range(math.floor(low), math.ceil(high) + 1) if at % step == 0]
        axis = alt.Axis(values=ticks, format="d", grid=False, labelFlush=False)
        size = max(1, min(44, 0.82 * gap * width / (high - low + 1.2)))
        bars = _chart(_ordered(rows, colours)).mark_bar(size=size)
        across = alt.X("at:Q", title=titles[0], scale=domain, axis=axis)
        bars = bars.encode(x=across, y=amounts, **_colour(colours))
        return bars.properties(width=width, height=_HEIGHT)

    return _figure(chart, width, f"{titles[1]} by {titles[0]}", 5, _used(rows, colours))


def _by_name(
    marks: Callable[[int], Any], rows: Sequence[Row], title: str, key: Colours, pitch: float = 1
) -> Figure:
    """A line of marks for each `at`. On a phone, each name goes above its line."""
    names = list(dict.fromkeys(row["at"] for row in rows))

    def chart(width: int) -> Any:
        is_narrow = width == _NARROW
        place: dict[str, Any] = {"labelPadding": 8}
        if is_narrow:
            place = {"labelPadding": 0, "labelAlign": "left", "labelOffset": -11 - 7 * pitch}
        axis = alt.Axis(ticks=False, domain=False, labelLimit=0, labelColor=INK, **place)
        spacing: dict[str, Any] = {"paddingInner": 0.55, "paddingOuter": 0.6} if is_narrow else {}
        scale = alt.Scale(type="band", domain=names, **spacing)
        named = marks(width).encode(y=alt.Y("at:N", title=None, scale=scale, axis=axis))
        height = pitch * _ROW * (1.6 * (len(names) + 0.6) if is_narrow else len(names))
        return named.properties(width=width + 40 * is_narrow, height=height)

    longest = max(map(len, names), default=0)
    return _figure(chart, WIDE - max(60, 7 * longest), title, _ROOM_FOR_NAMES, key)


def shares(rows: Sequence[Row], colours: Colours, title: str) -> Figure:
    """A bar of 100% for each `at`, which is a name."""
    across = alt.X("amount:Q", title=title, stack="normalize", axis=_axis(share=True))
    bars = _chart(_ordered(rows, colours)).mark_bar().encode(x=across, **_colour(colours))
    return _by_name(lambda width: bars, rows, title, _used(rows, colours))


def magnitudes(rows: Sequence[Row], kinds: Sequence[str], title: str) -> Figure:
    """Counts of very different sizes, as a mark of each kind for each name."""
    ticks = _powers_of_ten([float(row["amount"]) for row in rows])
    labels = f"{json.dumps(list(map(_power, ticks)))}[indexof({json.dumps(ticks)}, datum.value)]"
    points = _chart(rows).mark_point(filled=True, size=110, opacity=0.9)
    points = points.encode(
        x=alt.X(
            "amount:Q",
            title=title,
            scale=alt.Scale(type="log", domain=[ticks[0], ticks[-1]], padding=12, nice=False),
            axis=alt.Axis(values=ticks, labelExpr=labels),
        ),
        color=alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=[_WIN, _LOSS])),
        shape=alt.Shape("kind:N", scale=alt.Scale(domain=kinds, range=["circle", "diamond"])),
    )
    return _by_name(lambda width: points, rows, title, {})


def _power(amount: float) -> str:
    """1,000, and then 10⁴."""
    if amount <= 1000:
        return f"{amount:,.0f}"
    return "10" + str(round(math.log10(amount))).translate(str.maketrans(digits, "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _powers_of_ten(amounts: Sequence[float]) -> list[float]:
    """Evenly spaced ones, from below the least amount to above the greatest."""
    low = math.floor(math.log10(min(amounts)))
    high = math.floor(math.log10(max(amounts))) + 1
    step = math.ceil((high - low) / _MAX_POWERS)
    return [10.0**power for power in range(low, high + step, step)]


def spread(rows: Sequence[Row], titles: tuple[str, str]) -> Figure:
    """For each name, a circle at each `ply` with the area of its `amount`."""
    legend = alt.Legend(format="%", symbolType="circle", values=[0.05, 0.25, 0.5], title=titles[1])
    room = alt.Scale(padding=16, nice=False, zero=False)
    across = alt.X("ply:Q", title=titles[0], scale=room, axis=alt.Axis(format="d", tickMinStep=1))
    span = max(row["ply"] for row in rows) - min(row["ply"] for row in rows) + 1

    def circles(width: int) -> Any:
        largest = min(500, max(60, (width / span) ** 2))  # so that neighbours stay apart
        size = alt.Size("sum(amount):Q", scale=alt.Scale(range=[0, largest]), legend=legend)
        return _chart(rows).mark_circle(color=_WIN, opacity=0.75).encode(x=across, size=size)

    return _by_name(circles, rows, titles[1], {}, pitch=1.25)

"""The charts, drawn by Altair. Each goes in as an image, where nothing can run."""

import base64
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

from ..draw.shapes import FAINT, INK, TONES
from .parts import Figure, Row

_WIN, _DRAW, _LOSS = TONES["win"], "#c3c7cd", "#f2a23c"
BY_VALUE = {"win": _WIN, "draw": _DRAW, "loss": _LOSS}
BY_WINNER = {"first wins": _WIN, "draw": _DRAW, "second wins": _LOSS}
WIDE, HALF = 780, 350

_HEIGHT, _ROW = 230, 24
_ROOM_FOR_NAMES = 30  # the reader's font may be wider than the one that is measured
_MAX_TICKS, _MAX_POWERS = 24, 10
_SHORT = "replace(format(datum.value, '~s'), 'G', 'B')"  # 500, 1.5k, 2M, 3B

Colours = Mapping[str, str]


def _chart(rows: Sequence[Row]) -> alt.Chart:
    plain = [{n: float(v) if isinstance(v, Decimal) else v for n, v in r.items()} for r in rows]
    return alt.Chart({"values": plain})


def _figure(chart: Any, title: str, left: int = _ROOM_FOR_NAMES) -> Figure:
    font = "Liberation Sans, Arial, Helvetica, sans-serif"  # the first is what is measured
    labels: dict[str, Any] = {"labelColor": FAINT, "labelFontSize": 12, "titleFontSize": 12}
    padding = {"left": left, "top": 5, "right": 5, "bottom": 5}
    styled = (
        chart.configure(font=font, background="transparent", padding=padding)
        .configure_axis(titleColor=INK, gridColor="#ebe9e3", domainColor="#aaa69c", **labels)
        .configure_legend(orient="top", title=None, labelFontSize=13, symbolType="square")
        .configure_view(stroke=None)
    )
    # The check against Vega-Lite's schema takes longer than the drawing.
    svg = vl_convert.vegalite_to_svg(styled.to_dict(validate=False), allowed_base_urls=[])
    image = Markup('<img alt="{}" src="data:image/svg+xml;base64,{}">')
    return Figure(image.format(title, base64.b64encode(svg.encode()).decode()))


def _colour(rows: Sequence[Row], colours: Colours) -> dict[str, Any]:
    used = {name: own for name, own in colours.items() if any(r["kind"] == name for r in rows)}
    scale = alt.Scale(domain=list(used), range=list(used.values()))
    return {"color": alt.Color("kind:N", scale=scale), "order": alt.Order("place:Q")}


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
    most = _MAX_TICKS * width // WIDE
    steps = (base * 10**power for power in range(6) for base in (1, 2, 5))
    step = next(step for step in steps if (high - low) // step <= most)
    ticks = [at for at in range(math.floor(low), math.ceil(high) + 1) if at % step == 0]
    gap = 0.5 if len({row["at"] % 1 for row in rows}) > 1 else 1
    domain = alt.Scale(domain=[low - 0.6, high + 0.6], nice=False, zero=False)
    chart = _chart(_ordered(rows, colours)).mark_bar(
        size=max(1, min(44, 0.82 * gap * width / (high - low + 1.2)))
    )
    chart = chart.encode(
        x=alt.X(
            "at:Q",
            title=titles[0],
            scale=domain,
            axis=alt.Axis(values=ticks, format="d", grid=False, labelFlush=False),
        ),
        y=alt.Y(
            "amount:Q",
            title=titles[1],
            stack="normalize" if scale == "whole" else "zero",
            axis=_axis(scale != "count"),
        ),
        **_colour(rows, colours),
    )
    sized = chart.properties(width=width, height=_HEIGHT)
    return _figure(sized, f"{titles[1]} by {titles[0]}", left=5)


def shares(rows: Sequence[Row], colours: Colours, title: str) -> Figure:
    """A bar of 100% for each `at`, which is a name."""
    names = list(dict.fromkeys(row["at"] for row in rows))
    chart = _chart(_ordered(rows, colours)).mark_bar()
    chart = chart.encode(
        x=alt.X("amount:Q", title=title, stack="normalize", axis=_axis(share=True)),
        y=_names(names),
        **_colour(rows, colours),
    )
    return _figure(chart.properties(width=WIDE - 60, height=_ROW * len(names)), title)


def _names(names: Sequence[str]) -> alt.Y:
    axis = alt.Axis(ticks=False, domain=False, labelPadding=8, labelLimit=220, labelColor=INK)
    return alt.Y("at:N", title=None, scale=alt.Scale(domain=names), axis=axis)


def magnitudes(rows: Sequence[Row], kinds: Sequence[str], title: str) -> Figure:
    """Counts of very different sizes, as a mark of each kind for each name."""
    names = list(dict.fromkeys(row["at"] for row in rows))
    ticks = _powers_of_ten([float(row["amount"]) for row in rows])
    powers = alt.Axis(values=ticks, labelExpr="'1e' + round(log(datum.value) / LN10)")
    chart = _chart(rows).mark_point(filled=True, size=110, opacity=0.9)
    chart = chart.encode(
        x=alt.X(
            "amount:Q",
            title=title,
            scale=alt.Scale(type="log", domain=[ticks[0], ticks[-1]], padding=12, nice=False),
            axis=powers,
        ),
        y=_names(names),
        color=alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=[_WIN, _LOSS])),
        shape=alt.Shape("kind:N", scale=alt.Scale(domain=kinds, range=["circle", "diamond"])),
    )
    return _figure(chart.properties(width=WIDE - 60, height=_ROW * len(names)), title)


def _powers_of_ten(amounts: Sequence[float]) -> list[float]:
    """Evenly spaced ones, from below the least amount to above the greatest."""
    low = math.floor(math.log10(min(amounts)))
    high = math.floor(math.log10(max(amounts))) + 1
    step = math.ceil((high - low) / _MAX_POWERS)
    return [10.0**power for power in range(low, high + step, step)]


def spread(rows: Sequence[Row], titles: tuple[str, str]) -> Figure:
    """For each name, a circle at each `ply` with the area of its `amount`."""
    names = list(dict.fromkeys(row["at"] for row in rows))
    legend = alt.Legend(format="%", symbolType="circle", values=[0.05, 0.25, 0.5], title=titles[1])
    room = alt.Scale(padding=16, nice=False, zero=False)
    chart = _chart(rows).mark_circle(color=_WIN, opacity=0.75)
    chart = chart.encode(
        x=alt.X("ply:Q", title=titles[0], scale=room, axis=alt.Axis(format="d", tickMinStep=1)),
        y=_names(names),
        size=alt.Size("sum(amount):Q", scale=alt.Scale(range=[0, 500]), legend=legend),
    )
    return _figure(chart.properties(width=WIDE - 60, height=1.25 * _ROW * len(names)), titles[1])

"""The sections that come from SQL alone."""

from collections.abc import Iterable, Mapping, Sequence

from ..show import headline
from . import charts, wording
from .parts import Row, Section, Source

_VALUES = {"wins": "win", "draws": "draw", "losses": "loss"}

_DEPTHS = "How far the end is"

_PROOF_ROWS = """
SELECT ply, coalesce(leaf, 'goes on') AS leaf, count(*) AS rows
FROM proof
GROUP BY ALL
ORDER BY ALL;"""
_LEAVES = {"goes on": "#1d63b8", "search": "#f2a23c", "table": "#8fb6e3", "terminal": "#5c636b"}


def _melted(rows: Sequence[Row], at: str, kinds: Mapping[str, str]) -> list[Row]:
    return [
        {"at": r[at], "kind": k, "amount": r[n]} for r in rows for n, k in kinds.items() if r[n]
    ]


def _picked(rows: Sequence[Row], at: str, kind: str, amount: str) -> list[Row]:
    return [
        {"at": row[at], "kind": row[kind], "amount": row[amount]}
        for row in rows
        if row[at] is not None and row[amount]
    ]


def _by_winner(source: Source) -> dict[str, str]:
    """The words for each result, by a table's own."""
    first, second = (headline.player(source.players, side).removeprefix("the ") for side in (0, 1))
    return {"first": f"{first} wins", "draw": "draw", "second": f"{second} wins"}


def _coloured(kinds: Iterable[str]) -> charts.Colours:
    return dict(zip(kinds, charts.BY_VALUE.values(), strict=True))


def values(source: Source) -> Section:
    manifest = source.folders[0].manifest
    share = "share of positions"
    if manifest.start and not manifest.lean:
        data = source.ask("by-ply")
        sided = data.rows[0]["first_wins"] is not None
        by_side = zip(
            ("first_wins", "draws", "second_wins"), _by_winner(source).values(), strict=True
        )
        kinds = dict(by_side) if sided else _VALUES
        rows = _melted(data.rows, "ply", kinds)
        chart = charts.columns(rows, _coloured(kinds.values()), ("plies played", share), "whole")
        whose = "who wins them" if sided else "their value for the side to move"
        text = f"Positions, each at the fewest plies that reach it, by {whose} under perfect play."
        return Section("Win, draw and loss by ply", text, [chart], data)
    data = source.ask("by-slice")
    rows = _melted(data.rows, "slice", _VALUES)
    if all(row["at"].isdecimal() and len(row["at"]) < 6 for row in rows):
        rows = [{**row, "at": int(row["at"])} for row in rows]
        chart = charts.columns(rows, charts.BY_VALUE, ("stage", share), "whole")
    else:
        rows = [{**row, "at": wording.stage(row["at"], source.players)} for row in rows]
        chart = charts.shares(rows, charts.BY_VALUE, share)
    text = (
        "Positions, by how far the game has come or by the pieces that are left, and by their "
        "value for the side to move."
    )
    return Section("Win, draw and loss by stage", text, [chart], data)


def lengths(source: Source) -> Section:
    data = source.ask("game-lengths")
    results = _by_winner(source)
    colours = _coloured(results.values())
    rows = [{**row, "winner": results.get(row["winner"])} for row in data.rows]
    titles = {"share": "share of all games", "chance": "chance under random play"}
    series = {title: _picked(rows, "ply", "winner", name) for name, title in titles.items()}
    drawn = [
        charts.columns(own, colours, ("length in plies", title), "share", charts.HALF)
        for title, own in series.items()
        if own
    ]
    text = (
        "Counting each possible game once favours the long ones. When both sides move at random, "
        "short ones are likelier."
    )
    return Section("How long games last", text, drawn, data)


def depths(source: Source) -> Section:
    data = source.ask("depth-histogram")
    gains = source.folders[0].manifest.scores == "to gain"
    rows = [
        r for r in _picked(data.rows, "depth_plies", "value", "positions") if r["kind"] != "draw"
    ]
    end = "the next gain or the end" if gains else "the end"
    text = f"Won and lost positions, by the plies to {end} under perfect play."
    if not rows:
        return Section(_DEPTHS, "Every position is a draw.", [], data)
    chart = charts.columns(rows, charts.BY_VALUE, (f"plies to {end}", "positions"), "count")
    return Section(_DEPTHS, text, [chart], data)


def margins(source: Source) -> Section:
    data = source.ask("score-distribution")
    signs = ("draw", "win", "loss")
    rows = [{**r, "value": signs[(r["score"] > 0) - (r["score"] < 0)]} for r in data.rows]
    titles = "margin for the side to move", "share of positions"
    chart = charts.columns(
        _picked(rows, "score", "value", "share"), charts.BY_VALUE, titles, "share"
    )
    gains = source.folders[0].manifest.scores == "to gain"
    text = f"The margin {'still to be gained' if gains else 'at the end'}, under perfect play."
    return Section("Margins", text, [chart], data)


def proof_rows(source: Source) -> Section:
    data = source.run(_PROOF_ROWS)
    chart = charts.columns(
        _picked(data.rows, "ply", "leaf", "rows"), _LEAVES, ("plies played", "positions"), "count"
    )
    text = (
        "At each position the strategy goes on, or stops: where a short search settles the rest, "
        "at an endgame table, or at the end of the game."
    )
    return Section("The size of the proof", text, [chart], data)


def summary(source: Source) -> list[Section]:
    """Of several datasets."""
    data = source.ask("summary")
    data.rows[:] = _as_listed(source, data.rows, "variant")
    kinds = {"positions": "positions", "games": "possible games"}
    sizes = charts.magnitudes(_melted(data.rows, "variant", kinds), [*kinds.values()], "count")
    split = charts.shares(
        _melted(data.rows, "variant", _VALUES), charts.BY_VALUE, "share of positions"
    )
    counted = "Games are not counted where play can go on for ever, or a table keeps only values."
    return [
        Section(
            "Results",
            "The winner and the plies to the end hold under perfect play from the start.",
            (),
            data,
            "table",
        ),
        Section("Size", f"On a logarithmic scale. {counted}", [sizes], data),
        Section("Win, draw and loss", "Of all positions, for the side to move.", [split], data),
    ]


def compared_lengths(source: Source) -> Section:
    data = source.ask("game-lengths")
    rows = [{"at": r["variant"], "ply": r["ply"], "amount": r["chance"]} for r in data.rows]
    chart = charts.spread(_as_listed(source, rows), ("length in plies", "chance"))
    text = "The chance of each length, when both sides move at random."
    return Section("How long games last", text, [chart], data)


def compared_depths(source: Source) -> Section:
    data = source.ask("depth-histogram")
    totals = {folder.manifest.variant: folder.manifest.positions or 1 for folder in source.folders}
    rows = [
        {
            "at": r["variant"],
            "ply": r["depth_plies"],
            "amount": r["positions"] / totals[r["variant"]],
        }
        for r in data.rows
        if r["value"] != "draw" and r["depth_plies"] is not None
    ]
    titles = "plies to the end", "share of positions"
    drawn = [charts.spread(_as_listed(source, rows), titles)] if rows else []
    return Section(_DEPTHS, "How far the won and lost positions are from the end.", drawn, data)


def _as_listed(source: Source, rows: Sequence[Row], column: str = "at") -> list[Row]:
    order = [folder.manifest.variant for folder in source.folders]
    return sorted(rows, key=lambda row: order.index(row[column]))

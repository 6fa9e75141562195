"""Odds and mixed strategies, as people read them."""

import math
from dataclasses import asdict
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TextIO

from .. import words
from ..game.outcome import PLAYERS
from ..play.odds import Odds
from ..play.policy import Match
from . import prose, tables
from .tables import Format

if TYPE_CHECKING:
    from ..play.matrix import Equilibrium

_RESULTS = ("first wins", "second wins", "draw", "unfinished")


def fraction(number: float) -> str:
    """The simple fraction that a double is, to its last few bits; else nothing."""
    simple = Fraction(number).limit_denominator(10_000)
    close = math.isclose(simple, number, rel_tol=1e-14)
    return str(simple) if close and simple.denominator > 1 else ""


def _with_fraction(number: float) -> str:
    return f"{number:.6g}" + (f" = {simple}" if (simple := fraction(number)) else "")


def write_rows(out: TextIO, style: Format, rows: list[dict[str, Any]]) -> None:
    """On screen each interval stands beside its chance."""
    if style is Format.table:
        rows = [
            {name: _with_interval(row, name) for name in row if not name.endswith(("low", "high"))}
            for row in rows
        ]
    tables.write_records(out, style, rows)


def _with_interval(row: dict[str, Any], name: str) -> Any:
    if f"{name}_low" not in row:
        return row[name]
    return f"{row[name]:.6f} ({row[f'{name}_low']:.6f} to {row[f'{name}_high']:.6f})"


def summary(match: Match, odds: Odds, theory: Odds | None, seed: int) -> str:
    game = match.game
    title = f"{game.variant}, {match.first.name} against {match.second.name}"
    if match.origin.key != game.start or game.endgame:
        title += f", from {match.origin.board} with {PLAYERS[match.origin.turn]} to move"
    if odds.games:
        title += f": {words.counted(odds.games, 'game')}, seed {seed}, with 95% intervals"
    entries = {}
    for ending, label in enumerate(_RESULTS[: 3 + bool(odds.total(3))]):
        entries[label] = _result(odds, ending)
        if theory:
            entries[label] += f"; in theory {_result(theory, ending)}"
    if odds.lengths():
        entries["length"] = _length(odds)
        if theory and theory.lengths():
            entries["length"] += f"; in theory {_length(theory)}"
    return f"{prose.wrap(title + ('' if odds.games else ': exact'))}\n{prose.facts(entries)}"


def _result(odds: Odds, ending: int) -> str:
    amount = odds.total(ending)
    if not odds.games:
        return _with_fraction(amount)
    low, high = odds.interval(amount)
    digits = max(3, len(str(odds.games)) // 2 + 1)
    chance = f"{odds.chance(amount):.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
    return f"{words.counted(int(amount), 'game')}, {chance}"


def _length(odds: Odds) -> str:
    lengths = odds.lengths()
    mean = math.fsum(ply * amount for ply, amount in lengths.items()) / sum(lengths.values())
    modes = [ply for ply in lengths if math.isclose(lengths[ply], max(lengths.values()))]
    return f"mean {mean:.2f} plies, mode {words.listed(map(str, modes))}"


def write_equilibrium(out: TextIO, style: Format, result: "Equilibrium") -> None:
    if style is Format.json:
        out.write(tables.to_json(asdict(result)) + "\n")
        return
    mixes = {"row": result.row_player, "column": result.column_player}
    rows = [(who, share.strategy, share.probability) for who in mixes for share in mixes[who]]
    names = ("player", "strategy", "probability")
    if style is Format.csv:
        tables.write(out, style, (*names, "value"), [(*row, result.value) for row in rows])
    else:
        out.write(f"The value is {_with_fraction(result.value)} to the row player.\n\n")
        tables.write(out, style, (*names, "fraction"), [(*r, fraction(r[-1])) for r in rows])

"""Results in sentences, for a person at a terminal."""

import shutil
import textwrap
from collections.abc import Mapping

from .. import words
from ..analyse.follow import ProofProbe
from ..analyse.probe import GainProbe, MateProbe, Probe
from ..analyse.verify import Verified
from ..pipeline.estimate import Estimate
from ..pipeline.proving import Proved
from ..rules.game import PLAYERS, Game
from ..store.card import UNCOUNTED, verdict
from ..store.manifest import Manifest


def wrap(text: str, indent: str = "", first: str | None = None) -> str:
    width = max(40, min(100, shutil.get_terminal_size((100, 0)).columns))
    return textwrap.fill(
        text,
        width,
        initial_indent=indent if first is None else first,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def facts(entries: Mapping[str, str]) -> str:
    """Labelled lines. A manifest's text may be a stranger's, so control codes are dropped."""
    width = max(len(label) for label in entries if entries[label]) + 2
    return "\n".join(
        wrap("".join(filter(str.isprintable, text)), " " * (2 + width), f"  {label:{width}}")
        for label, text in entries.items()
        if text
    )


def dataset(manifest: Manifest, path: str, extra: Mapping[str, str]) -> str:
    if manifest.start and manifest.weak:
        entries = {"start": manifest.start.board, "stops at": ", ".join(manifest.needs)}
        return (
            f"{verdict(manifest)}\n{facts({**entries, 'dataset': _proof(manifest, path), **extra})}"
        )
    by_value = manifest.positions_by_value
    split = ", ".join(f"{by_value.get(value, 0):,} {word}" for value, word in _PARTICIPLES.items())
    classes = f"positions up to {manifest.symmetry}" if manifest.symmetry else "one per position"
    if manifest.games is not None:
        games = f"{manifest.games:,} (move sequences from the start to the end)"
    elif manifest.cycles:
        games = "not counted: " + ("positions can repeat" if manifest.start else "it has no start")
    else:
        games = "not counted in a lean table" if manifest.lean else UNCOUNTED
    entries = {
        "positions": f"{manifest.positions:,} ({split} for the side to move)",
        "classes": f"{manifest.classes:,} (the rows: {classes})",
        "games": games,
        "leads into": ", ".join(manifest.needs),
        "dataset": f"{path} ({'lean' if manifest.lean else 'full'}, {words.size(manifest.size)})",
    }
    return f"{verdict(manifest)}\n{facts({**entries, **extra})}"


def _proof(manifest: Manifest, path: str) -> str:
    return f"{path} ({words.counted(manifest.classes, 'row')}, {words.size(manifest.size)})"


def proved(game: Game, board: str, turn: int, winner: str | None, found: Proved) -> str:
    rate = words.roughly(int((found.positions or 0) / max(found.seconds, 0.001)))
    entries = {
        "board": board,
        "winner": winner or "",
        "best move": found.best_move or "",
        "searched": f"{found.positions:,} positions in {found.seconds:.1f} s ({rate} a second)"
        if found.positions
        else "",
        "dataset": _proof(found.folder.manifest, str(found.folder.path)) if found.folder else "",
    }
    outlook = words.outlook(*found.bounds, game.top_score)
    return f"{game.variant}, {game.players[turn]} to move: {outlook}.\n{facts(entries)}"


_PARTICIPLES = {"win": "won", "draw": "drawn", "loss": "lost"}


def cost(estimate: Estimate) -> str:
    return (
        f"{words.size(estimate.dataset_bytes)}; to solve, {words.size(estimate.disk_bytes)} of "
        f"disk, {words.size(estimate.memory_bytes)} of memory and "
        f"{words.duration(estimate.seconds)}" + ("" if estimate.fits else "; it does not fit here")
    )


def extent(estimate: Estimate) -> str:
    about = "up to" if estimate.method == "upper bound" else "about"
    return (
        f"{about} {words.roughly(estimate.positions)} positions in "
        f"{words.roughly(estimate.classes)} classes ({estimate.method})"
    )


def _in_all(result: Probe) -> str:
    if not isinstance(result, GainProbe) or result.final_score is None:
        return ""
    verdict = (
        f"{result.winner} wins by {abs(result.final_score)}" if result.final_score else "a draw"
    )
    return f"\nWith what is already captured, and the row given first as first: {verdict}."


def probe(game: Game, result: Probe) -> str:
    player = result.to_move and game.players[PLAYERS.index(result.to_move)]
    if result.terminal:
        mover = f"the {player} player" if player in PLAYERS else player or "the side to move"
        ending = (
            "drawn"
            if result.value == "draw"
            else f"{mover} has {_PARTICIPLES[result.value or 'draw']}"
        )
        margin = f" by {abs(result.score)}" if result.score else ""
        return (
            f"{result.board}\nThe game is over: {ending}{margin} (depth 0 plies).{_in_all(result)}"
        )
    if isinstance(result, ProofProbe):
        outlook = words.outlook(result.at_least, result.at_most, game.top_score)
        line = wrap(f"The proof goes on: {' '.join(result.line)}") * bool(result.line)
        return f"{result.board}\n{(player or '').capitalize()} to move: {outlook}.\n{line}".rstrip()
    outlook = (
        "a draw" if result.depth is None else f"a {result.value} in {words.plies(result.depth)}"
    )
    if result.score is not None and game.gains:
        outlook = f"a margin of {result.score:{'+' if result.score else ''}} still to gain"
        outlook += (
            f"; the next gain or the end is in {words.plies(result.depth)}" if result.depth else ""
        )
    elif result.score:
        outlook = outlook.replace(" in ", f" by {abs(result.score)}, in ")
    if isinstance(result, MateProbe) and result.mate_in:
        outlook += (
            f" ({'' if result.value == 'win' else 'the other side has '}mate in {result.mate_in})"
        )
    turn = f"{player.capitalize()} to move: " if player else "For the side to move: "
    line = f"{'A drawing' if result.depth is None else 'Best'} line: {' '.join(result.line)}"
    return f"{result.board}\n{turn}{outlook}.{_in_all(result)}\n{wrap(line)}"


def verified(result: Verified) -> str:
    checksums = f"{result.variant}: the checksums of {words.counted(result.files, 'file')} match"
    if not result.classes:
        return f"{checksums}. No row was checked against the rules."
    given = f", given the results in {words.listed(result.given)}" if result.given else ""
    if result.lemmas is not None:
        lemmas = f" Its leaves rest on these lemmas: {', '.join(result.lemmas)}." * bool(
            result.lemmas
        )
        return wrap(
            f"{checksums}. By the rules, its {words.counted(result.classes, 'row')} answer every "
            f"reply, each leaf holds, and no win goes round a cycle. That proves the value of its "
            f"start{given}.{lemmas}"
        )
    classes = words.counted(result.classes, "class", "classes")
    tables = f", and all of {words.listed(result.tables)}" if result.tables else ""
    return wrap(
        f"{checksums}. The table holds the {classes} that it should and no other, and each "
        f"agrees with its children by the rules. That proves {words.listed(result.columns)} in "
        f"positions{tables}{given}."
    )

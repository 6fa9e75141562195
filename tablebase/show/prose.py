"""Results in sentences, for a person at a terminal."""

import os
import shutil
import sys
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

from .. import words
from ..draw import caption
from ..draw import text as lettering
from ..draw.marks import Mark
from ..game.clock import CURSED
from ..game.position import Position
from ..game.scene import Scene
from ..pipeline.estimate import Estimate
from ..play.lines import written
from ..play.probe import MateProbe, ProofProbe
from ..play.prober import Analysis
from ..store.card import UNCOUNTED, verdict
from ..store.manifest import BOOK, Manifest, split_searched

if TYPE_CHECKING:
    from ..pipeline.proof.request import Proved
    from ..verify.dataset import Verified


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
    if manifest.is_book:
        held = f"{manifest.positions:,}, up to {words.plies(manifest.plies or 0)} from the start"
        entries = {"positions": held, "dataset": _proof(manifest, path), **extra}
        return f"{verdict(manifest)}\n{facts(entries)}"
    by_value = manifest.positions_by_value
    split = ", ".join(
        f"{by_value.get(value, 0):,} {word}" for value, word in caption.PARTICIPLES.items()
    )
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


def proved(root: Position, found: "Proved") -> str:
    game = root.game
    rate = words.roughly(int((found.positions or 0) / max(found.seconds, 0.001)))
    entries = {
        "board": root.board_with_clock,
        "winner": found.value.winner(root) or "",
        "best move": found.best_move or "",
        "line": written(root, found.line) if found.line else "",
        "searched": f"{found.positions:,} positions in {found.seconds:.1f} s ({rate} a second)"
        if found.positions
        else "",
        "dataset": _proof(found.folder.manifest, str(found.folder.path)) if found.folder else "",
    }
    outlook = found.value.outlook(game)
    if found.category in (CURSED, -CURSED):
        outlook = caption.by_the_rule(found.category > 0)
    return (
        f"{game.variant}, {game.notation.players[root.turn]} to move: {outlook}.\n{facts(entries)}"
    )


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


def probe(analysis: Analysis) -> str:
    found = analysis.probe
    if isinstance(found, ProofProbe):
        line = "The proof goes on"
    else:
        line = "A drawing line" if found.depth is None and found.value == "draw" else "Best line"
    played = [wrap(f"{line}: {written(analysis.position, found.line)}")] if found.line else []
    first, *others = caption.sentences(analysis)
    if isinstance(found, MateProbe):
        others = list(map(wrap, others))
    return "\n".join([found.board, first, *others, *played])


def picture(scene: Scene, marks: Mapping[str, Mark]) -> str:
    """Nothing, if the board has no look of its own or is too wide for the terminal."""
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return lettering.draw(scene, marks, shutil.get_terminal_size((200, 0)).columns, coloured)


def _book_checked(result: "Verified") -> str:
    lemmas = (
        f" That search rests on these lemmas: {', '.join(result.lemmas)}." if result.lemmas else ""
    )
    count = f"{result.classes:,} random rows" if result.sampled_from else "every row"
    proves = "A sample proves no value." if result.sampled_from else "That proves the book."
    return (
        "The book holds the rows that it should, and all follow from those of its last ply. "
        f"A second search confirmed {count} of that ply. {proves}{lemmas}"
    )


def _sampled(rows: int, total: int) -> str:
    checked = (
        f"It checked {rows:,} of the {words.counted(total, 'row')}, at random. Each is a legal "
        "position with the right weight, whose value, depth and any score follow from its "
        "children's."
    )
    # The rule of three: a fault in 3 of every so many rows escapes with a chance of under 5%.
    if rows >= 6:
        checked += f" So, with 95% confidence, under 1 row in {rows // 3:,} fails that test."
    return f"{checked} A sample proves no value, and does not show that a row can be reached."


def verified(result: "Verified") -> str:
    checksums = f"{result.variant}: the checksums of {result.files:,} files match"
    if result.files == 1:
        checksums = f"{result.variant}: the checksum of its file matches"
    if not result.classes:
        return f"{checksums}. No row was checked against the rules."
    given = f", given the results in {words.listed(result.given)}" if result.given else ""
    if split_searched(result.variant)[1] == f"-{BOOK}":
        return wrap(f"{checksums}. {_book_checked(result)}")
    if result.sampled_from:
        return wrap(f"{checksums}. {_sampled(result.classes, result.sampled_from)}")
    if result.lemmas is not None:
        lemmas = (
            f" Its leaves rest on these lemmas: {', '.join(result.lemmas)}."
            if result.lemmas
            else ""
        )
        return wrap(
            f"{checksums}. By the rules, its {words.counted(result.classes, 'row')} answer every "
            f"reply, each leaf holds, and no win goes round a cycle. That proves the value of its "
            f"start{' and of each opening' * bool(result.tables)}{given}.{lemmas}"
        )
    classes = words.counted(result.classes, "class", "classes")
    tables = f", and all of {words.listed(result.tables)}" if result.tables else ""
    return wrap(
        f"{checksums}. The table holds the {classes} that it should and no other, and each "
        f"agrees with its children by the rules. That proves {words.listed(result.columns)} in "
        f"positions{tables}{given}."
    )

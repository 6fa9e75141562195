"""Choosing a report's sections, and filling in the page."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from .. import progress, words
from ..draw import caption
from ..errors import InputError
from ..play.prober import Prober
from ..show.tables import is_number
from ..store.card import verdict
from ..store.dataset import StoredDataset
from ..store.manifest import NO_SYMMETRY, Manifest
from . import boards, figures, parts, tree
from .parts import Section, Source

_MARK = '<meta name="generator" content="tablebase">'
_MAX_BOARDS = 24


def is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARK.encode() in file.read(1000)


def render(folders: Sequence[StoredDataset], asked: str, memory: int | None) -> str:
    """`asked` is the name or glob that gave the folders."""
    source = Source(folders, memory)
    content = _single(source) if len(folders) == 1 else _compared(source)
    # Only the last part of a path, since the page is for mailing.
    dataset = folders[0].manifest.variant if len(folders) == 1 else Path(asked).name
    content["command"] = words.command("sql", dataset, "--file", "FILE")
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters["cell"] = parts.cell
    pages.tests["numeric"] = is_number
    # A stranger's manifest may hold halves of characters, which no file can.
    return pages.get_template("page.html").render(content).encode(errors="replace").decode()


def _single(source: Source) -> dict[str, Any]:
    folder = source.folders[0]
    manifest = folder.manifest
    left_out = list[str]()
    prober = _prober(folder, left_out)
    sections = [boards.openings(source, prober)] if prober and manifest.start else []
    if manifest.weak:
        sections.append(figures.proof_rows(source))
        sections += [boards.proof_line(prober), tree.tree(prober, None)] if prober else []
    else:
        wanted: list[tuple[bool, Callable[[Source], Section]]] = [
            (True, figures.values),
            (bool(manifest.files_of("plies")), figures.lengths),
            (bool(manifest.scores), figures.margins),
            (True, figures.depths),
        ]
        sections += [section(source) for there, section in wanted if there]
        left_out += _why_no_lengths(manifest)
        if prober:
            longest, board = boards.longest_win(source, prober)
            top = None if manifest.start else board or prober.example
            sections += [longest, tree.tree(prober, top)]
    return {
        "title": manifest.variant,
        "verdict": verdict(manifest) if manifest.start else _endgame(manifest),
        "rules": manifest.rules,
        "facts": _facts(manifest),
        "sections": sections,
        "left_out": left_out,
    }


def _prober(folder: StoredDataset, left_out: list[str]) -> Prober | None:
    """Whoever is sent a dataset may not have its rules, or the tables that it leads into."""
    try:
        prober = Prober(folder)
        for variant in folder.manifest.needs:
            folder.needed(variant.removesuffix(NO_SYMMETRY))
        return prober
    except InputError as error:
        if folder.rulebook.own and folder.manifest.rules_sha256:
            raise
        progress.say(f"note: the report has no boards: {error}")
        lacking = "its file of rules" if folder.manifest.rules_sha256 else "other tables"
        left_out.append(f"The boards of {folder.manifest.variant} need {lacking}.")
        return None


def _why_no_lengths(manifest: Manifest) -> list[str]:
    if manifest.files_of("plies"):
        return []
    if not manifest.start:
        return ["Openings and game lengths need a start, and an endgame table has none."]
    reason = "play can go on for ever" if manifest.cycles else "this table is lean"
    return [f"Game lengths are not counted, because {reason}."]


def _endgame(manifest: Manifest) -> str:
    counts = manifest.positions_by_value
    total = manifest.positions or 1
    win, draw, loss = (f"{counts.get(value, 0) / total:.1%}" for value in ("win", "draw", "loss"))
    return f"The side to move wins {win} of these positions, draws {draw} and loses {loss}."


def _facts(manifest: Manifest) -> dict[str, str]:
    counts = {
        "positions": manifest.positions,
        "rows of proof" if manifest.weak else "up to symmetry": manifest.classes,
        "games": manifest.games,
    }
    if manifest.classes == manifest.positions:
        del counts["up to symmetry"]
    facts = {name: f"{n:,}" if n < 10**16 else words.roughly(n) for name, n in counts.items() if n}
    return facts | {"of Parquet": words.size(manifest.size)}


def _compared(source: Source) -> dict[str, Any]:
    manifests = [folder.manifest for folder in source.folders]
    left_out = list[str]()
    sections = figures.summary(source)
    started = [folder for folder in source.folders if folder.manifest.start][:_MAX_BOARDS]
    probers = filter(None, (_prober(folder, left_out) for folder in started))
    drawn = [boards.valued(p.analyse(None, None), 250, p.folder.manifest.variant) for p in probers]
    if drawn:
        text = caption.KEY + (
            " A number is a margin." if any(manifest.scores for manifest in manifests) else ""
        )
        sections.insert(1, Section("The openings", text, drawn, None, "boards"))
    if counted := [folder for folder in source.folders if folder.manifest.files_of("plies")]:
        sections.append(figures.compared_lengths(source.of(counted)))
    if uncounted := [m.variant for m in manifests if not m.files_of("plies")]:
        left_out.append(f"{words.some(uncounted, 'and', 8)}: game lengths are not counted.")
    winners = [manifest.start.winner for manifest in manifests if manifest.start]
    counts = {
        "won by the first player": winners.count("first"),
        "drawn": winners.count("draw"),
        "won by the second player": winners.count("second"),
        "endgames, with no start": len(manifests) - len(winners),
    }
    said = [f"{n} {'is' if n == 1 else 'are'} {what}" for what, n in counts.items() if n]
    whole = f"All {said[0].replace(' ', ' variants ', 1)}."
    return {
        "title": words.some([manifest.variant for manifest in manifests], "and", 3),
        "verdict": f"Of {len(manifests)} variants, {words.listed(said)}." if said[1:] else whole,
        "rules": "",
        "facts": {},
        "sections": [*sections, figures.compared_depths(source)],
        "left_out": left_out,
    }

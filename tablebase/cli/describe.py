"""The commands that say what there is: `games` and `info`."""

import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .. import progress
from ..analyse.views import Views
from ..errors import InputError
from ..pipeline.estimate import Planner
from ..rules import catalogue
from ..rules.family import Family
from ..show import prose, tables
from ..show.tables import Format
from ..store import schema
from ..store.folder import Folder
from ..store.library import Library, Target
from .options import Dir, Failures, RulesFile, Style

_WHOLE = "the whole game"


def games(
    variant: Annotated[
        str | None, typer.Argument(metavar="[VARIANT]", help="One variant, in detail.")
    ] = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """List the games, or give one variant's rules, notation, size and cost."""
    library = Library(dir, rules)
    if variant is None:
        _list_games(library, style)
        return
    try:
        target = library.target(variant)
    except InputError:
        if family := catalogue.families().get(variant.lower()):
            target = Target.named(family.example)
        else:
            raise
    _describe_variant(target, library, style)


def _list_games(library: Library, style: Format) -> None:
    rows = []
    for family in catalogue.families().values():
        rows.append([family.name, family.pattern, family.example, family.solves, family.known])
        for name, known in family.proper_names.items():
            flags = re.findall(r"\[(-\w+)]", family.pattern)
            free = [flag for flag in flags if flag not in family.aliases[name]]
            rows.append([name, name + "".join(map("[{}]".format, free)), name, _WHOLE, known])
    rows += [[name, name, name, _WHOLE, ""] for name in getattr(library.rulebook, "classes", ())]
    names = ["game", "pattern", "example", "solves", "known"]
    if style is not Format.table:
        tables.write(sys.stdout, style, names, rows)
        return
    for _, pattern, example, solves, known in rows:
        entries = {"example": example * (example != pattern), "we solve": solves, "known": known}
        print(f"{pattern}\n{prose.facts(entries)}")


def _known(family: Family, variant: str) -> str:
    return family.proper_names.get(variant, family.known and f"{family.title}: {family.known}")


def _describe_variant(target: Target, library: Library, style: Format) -> None:
    game, family = target.game, catalogue.family_of(target.game)
    planner = Planner(library, None, None)
    full, lean = planner.estimate(target, False), planner.estimate(target, True)
    entries = {
        "pattern": family.pattern,
        "rules": game.rules,
        "notation": game.notation,
        "start": game.text(game.start) if game.longest_text < 200 and not game.endgame else "",
        "symmetry": game.symmetry if game.symmetry_order > 1 else "none",
        "we solve": family.solves,
        "known": _known(family, game.variant),
        "theorem": game.theorem() and f"{game.theorem()}. This is a theorem, not a computation.",
    }
    if style is Format.table:
        costs = {"size": prose.extent(full), "full": prose.cost(full), "lean": prose.cost(lean)}
        print(f"{target.name}\n{prose.facts(entries | costs)}")
    else:
        entries["solves"] = entries.pop("we solve")
        record = {"variant": target.name, "game": family.name, **entries, **asdict(full)}
        tables.write_records(sys.stdout, style, [{**record, "lean_bytes": lean.dataset_bytes}])


def info(
    dataset: Annotated[
        str | None,
        typer.Argument(metavar="[DATASET]", help="A variant, a folder, or a quoted glob."),
    ] = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Say what a dataset holds; with no argument, list the library."""
    library = Library(dir, rules)
    if dataset is None:
        for name in library.unfinished():
            resume = library.generate_command(name)
            progress.say(f"note: {name} has an unfinished solve; `{resume}` resumes it.")
        if not (paths := library.paths()):
            first = library.generate_command(catalogue.first_game())
            progress.say(f"{library.path} holds no dataset. Make one with `{first}`.")
        _list_datasets(library, paths, style)
    elif matched := library.glob(dataset):
        _list_datasets(library, matched, style)
    else:
        _describe_dataset(library.open(dataset), style)


def _list_datasets(library: Library, paths: list[Path], style: Format) -> None:
    failures = Failures()
    manifests = [folder.manifest for folder in failures.each(library.folder, paths)]
    names = [*(column.name for column in schema.DATASETS), "lean"]
    if style is Format.table:
        names[names.index("depth")] = "depth_plies"
    if manifests or style is not Format.table:
        rows = [[*manifest.summary().values(), manifest.lean] for manifest in manifests]
        tables.write(sys.stdout, style, names, rows)
    failures.finish()


def _describe_dataset(folder: Folder, style: Format) -> None:
    manifest, views = folder.manifest, Views([folder]).columns()
    record = {**manifest.summary(), "games": manifest.games, "lean": manifest.lean}
    if style is Format.table:
        entries = {"strength": f"{manifest.strength}: {schema.STRENGTHS[manifest.strength]}"}
        entries |= {"rules": manifest.rules, "notation": manifest.notation}
        print(prose.dataset(manifest, str(folder.path), entries))
        print(f"Views:\n{prose.facts({view: ', '.join(names) for view, names in views.items()})}")
    elif style is Format.csv:
        tables.write_records(sys.stdout, style, [record])
    else:
        details = {"path": str(folder.path), "views": views}
        print(tables.to_json({**record, **asdict(manifest), **details}))

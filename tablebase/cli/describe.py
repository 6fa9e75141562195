"""The commands that say what there is: `games` and `info`."""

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
from ..store.folder import Folder, generate_command
from ..store.library import Library, Target
from ..store.manifest import FORMAT
from .options import Dir, Failures, Style


def games(
    variant: Annotated[
        str | None, typer.Argument(metavar="[VARIANT]", help="One variant, in detail.")
    ] = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """List the games, or give one variant's rules, notation, size and cost."""
    if variant is None:
        _list_games(style)
        return
    try:
        target = Target.named(variant)
    except InputError:
        if family := catalogue.families().get(variant.lower()):
            target = Target.named(family.example)
        else:
            raise
    _describe_variant(target, Library(dir), style)


def _list_games(style: Format) -> None:
    records = []
    for family in catalogue.families().values():
        records.append(_game_record(family.name, family.pattern, family.example, family.known))
        options = family.pattern[family.pattern.find("[") :]
        for name, known in family.proper_names.items():
            records.append(_game_record(name, name + options, name, known))
    tables.write_records(sys.stdout, style, records)


def _game_record(game: str, pattern: str, example: str, known: str) -> dict[str, str]:
    return {"game": game, "pattern": pattern, "example": example, "known": known}


def _known(family: Family, variant: str) -> str:
    return family.proper_names.get(variant) or f"{family.title}: {family.known}"


def _describe_variant(target: Target, library: Library, style: Format) -> None:
    game, family = target.game, catalogue.family_of(target.game)
    planner = Planner(library, None, None)
    full, lean = planner.estimate(target, False), planner.estimate(target, True)
    entries = {
        "pattern": family.pattern,
        "rules": game.rules,
        "notation": game.notation,
        "start": game.text(game.start) if game.fits_key else "",
        "symmetry": game.symmetry if game.symmetry_order > 1 else "none",
        "known": _known(family, game.variant),
    }
    if style is Format.table:
        costs = {"size": prose.extent(full), "full": prose.cost(full), "lean": prose.cost(lean)}
        print(f"{target.name}\n{prose.facts(entries | costs)}")
    else:
        record = {"variant": target.name, "game": family.name, **entries, **asdict(full)}
        tables.write_records(sys.stdout, style, [{**record, "lean_bytes": lean.dataset_bytes}])


def info(
    dataset: Annotated[
        str | None,
        typer.Argument(metavar="[DATASET]", help="A variant, a folder, or a quoted glob."),
    ] = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Say what a dataset holds; with no argument, list the library."""
    library = Library(dir)
    if dataset is None:
        for name in library.unfinished():
            resume = generate_command(name, library.path)
            progress.say(f"note: {name} has an unfinished solve; `{resume}` resumes it.")
        if not (paths := library.paths()):
            first = generate_command("tictactoe", library.path)
            progress.say(f"{library.path} holds no dataset. Make one with `{first}`.")
        _list_datasets(paths, style)
    elif matched := library.glob(dataset):
        _list_datasets(matched, style)
    else:
        _describe_dataset(library.open(dataset), style)


def _list_datasets(paths: list[Path], style: Format) -> None:
    failures = Failures()
    manifests = [folder.manifest for folder in failures.each(Folder.open, paths)]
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
        entries = {"strength": f"{manifest.strength}: every reachable position"}
        entries |= {"rules": manifest.rules, "notation": manifest.notation}
        print(prose.dataset(manifest, str(folder.path), entries))
        print(f"Views:\n{prose.facts({view: ', '.join(names) for view, names in views.items()})}")
    elif style is Format.csv:
        tables.write_records(sys.stdout, style, [record])
    else:
        details = {"path": str(folder.path), "format": FORMAT, "views": views}
        print(tables.to_json({**record, **asdict(manifest), **details}))

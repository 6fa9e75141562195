"""The command `info`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .. import progress
from ..game import registry
from ..jobs import catalogue
from ..query.views import Views
from ..show import prose, tables
from ..show.tables import Format
from ..store import schema
from ..store.dataset import StoredDataset
from ..store.library import Library
from .options import Dir, Failures, RulesFile, Style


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
            first = library.generate_command(registry.first_game())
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


def _describe_dataset(folder: StoredDataset, style: Format) -> None:
    manifest = folder.manifest
    views = Views([folder]).columns()
    record = {**manifest.summary(), "games": manifest.games, "lean": manifest.lean}
    if style is Format.table:
        entries = {"strength": f"{manifest.strength}: {schema.STRENGTHS[manifest.strength]}"}
        entries |= {"rules": manifest.rules, "notation": manifest.notation}
        print(prose.dataset(manifest, str(folder.path), entries))
        print(f"Views:\n{prose.facts({view: ', '.join(names) for view, names in views.items()})}")
    elif style is Format.csv:
        tables.write_records(sys.stdout, style, [record])
    else:
        print(tables.to_json(catalogue.details(folder)))

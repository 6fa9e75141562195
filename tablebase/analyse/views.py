"""The SQL views over one or more datasets."""

import glob
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .. import words
from ..store import schema
from ..store.folder import Folder

VIEWS = ("positions", "plies", "openings", "datasets")


def literal(value: str | int | None) -> str:
    """Text stays text."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value)


def _typed_row(columns: Sequence[schema.Column], row: Mapping[str, Any]) -> str:
    return ", ".join(f'{literal(row.get(c.name))}::{c.type} AS "{c.name}"' for c in columns)


class Views:
    """The SQL that defines the views over some datasets."""

    def __init__(self, folders: Sequence[Folder]) -> None:
        self.folders = folders
        self.lean = [folder for folder in folders if folder.manifest.lean]

    def columns(self) -> dict[str, list[str]]:
        """Each view that exists. `positions` has the columns that every dataset has."""
        tables = {
            "positions": schema.positions(bool(self.lean)),
            "plies": schema.PLIES,
            "openings": schema.OPENINGS,
        }
        views = {view: ["variant", *(c.name for c in table)] for view, table in tables.items()}
        views["positions"] += ["terminal"] * bool(self.lean)
        if len(self.lean) == len(self.folders):
            del views["plies"]
        return {**views, "datasets": [column.name for column in schema.DATASETS]}

    def definition(self, view: str) -> str:
        if view == "datasets":
            parts = [
                f"SELECT {_typed_row(schema.DATASETS, folder.manifest.summary())}"
                for folder in self.folders
            ]
        else:
            parts = [self._scan(f, view) for f in self.folders if f.manifest.files_of(view)]
        if not parts:
            columns = (schema.DATASETS[0], *schema.PLIES)
            parts = [f"SELECT {_typed_row(columns, {})} WHERE false"]
        return f"CREATE VIEW {view} AS\n" + "\nUNION ALL\n".join(parts) + ";"

    def _scan(self, folder: Folder, view: str) -> str:
        columns = "*"
        if view == "positions" and self.lean:
            stored = ", ".join(column.name for column in schema.LEAN)
            columns = f"{stored}, depth IS NOT DISTINCT FROM 0 AS terminal"
        # The manifest's files, not a glob, which would pass over a missing one.
        paths = (folder.path.absolute() / file.path for file in folder.manifest.files_of(view))
        files = ", ".join(literal(glob.escape(str(path))) for path in paths)
        return (
            f"SELECT {literal(folder.manifest.variant)} AS variant, {columns} "
            f"FROM read_parquet([{files}], hive_partitioning = false)"
        )

    def lean_advice(self, wanted: str) -> str:
        names = words.listed(folder.manifest.variant for folder in self.lean)
        verb = "is" if len(self.lean) == 1 else "are"
        upgrade = self.lean[0].generate_command()
        return f"{names} {verb} lean, and {wanted} needs a full table: run `{upgrade}`."

    def missing_from_lean(self, names: Iterable[str]) -> list[str]:
        full_only = {column.name for column in schema.FULL} - {*self.columns()["positions"]}
        if "plies" not in self.columns():
            full_only.add("plies")
        return [name for name in dict.fromkeys(names) if name in full_only]

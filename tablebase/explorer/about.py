"""What the page says of a dataset as a whole: its card in the library, and its columns."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..draw import svg
from ..errors import InputError, TablebaseError
from ..game import registry
from ..game.position import Position
from ..query.views import Views
from ..show import headline
from ..store import schema
from ..store.card import verdict
from ..store.dataset import StoredDataset

_PICTURED_PLIES = 4


def described(path: Path) -> dict[str, Any]:
    try:
        folder = StoredDataset.open(path)
    except TablebaseError as error:
        return {"error": str(error)}
    manifest = folder.manifest
    return {
        **manifest.summary(),
        **{name: getattr(manifest, name) for name in ("rules", "notation", "lean")},
        "verdict": verdict(manifest),
        "title": _title(folder),
        "headline": headline.headline(folder),
    }


def _title(folder: StoredDataset) -> str:
    manifest = folder.manifest
    with suppress(InputError):
        if not (manifest.rules_sha256 or manifest.openspiel):
            return registry.title_of(folder.game())
    return manifest.game_variant


def picture(folder: StoredDataset) -> str:
    """A few plies in, since many games begin with an empty board."""
    game = folder.game()
    position = folder.root() if folder.manifest.weak else Position.start(game)
    for ply in range(0 if game.endgame else _PICTURED_PLIES):
        children = [child for child in position.children().values() if not child.is_over]
        if children:
            position = children[len(children) // (2 + ply % 2)]
    return svg.draw(position.scene, svg.Dress(labelled=False)).svg(position.board, 1)


def views(folders: list[StoredDataset]) -> list[dict[str, Any]]:
    """Each view, with the meaning of each of its columns."""
    own = [column for folder in folders for column in folder.manifest.columns]
    columns = {
        "positions": [*schema.FULL, *own],
        "plies": schema.PLIES,
        "openings": schema.OPENINGS,
        "proof": schema.PROOF,
        "datasets": schema.DATASETS,
    }
    found = []
    for view, names in Views(folders).columns().items():
        meanings = {column.name: column.meaning for column in columns[view]}
        listed = [{"name": name, "meaning": meanings.get(name, "")} for name in names]
        found.append({"name": view, "columns": listed})
    return found

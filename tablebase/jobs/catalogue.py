"""`games` and `info`: what can be solved, and what has been."""

import re
from dataclasses import asdict
from typing import Any, NamedTuple

from ..errors import InputError
from ..game import registry
from ..pipeline.estimate import Estimate, Planner
from ..query.views import Views
from ..store.dataset import StoredDataset
from ..store.library import Library, Target

GAME_COLUMNS = ("game", "pattern", "example", "solves", "known")
_WHOLE = "the whole game"


def game_rows(library: Library) -> list[list[str]]:
    rows = []
    for family in registry.families().values():
        rows.append([family.name, family.pattern, family.example, family.solves, family.known])
        for name, known in family.proper_names.items():
            flags = re.findall(r"\[(-\w+)]", family.pattern)
            free = [flag for flag in flags if flag not in family.aliases[name]]
            rows.append([name, name + "".join(map("[{}]".format, free)), name, _WHOLE, known])
    return rows + [[name, name, name, _WHOLE, ""] for name in library.rulebook.names]


class Description(NamedTuple):
    """Of one variant."""

    family: str
    entries: dict[str, str]
    full: Estimate
    lean: Estimate

    @property
    def record(self) -> dict[str, Any]:
        entries = dict(self.entries)
        entries["solves"] = entries.pop("we solve")
        record = {"variant": self.full.variant, "game": self.family, **entries, **asdict(self.full)}
        return {**record, "lean_bytes": self.lean.dataset_bytes}


def describe(library: Library, variant: str) -> Description:
    """A family's name stands for its example."""
    try:
        target = library.target(variant)
    except InputError:
        if not (named := registry.families().get(variant.lower())):
            raise
        target = Target.named(named.example)
    game = target.game
    family = registry.family_of(game)
    has_start = game.notation.max_text < 200 and not game.endgame
    known = family.known and f"{family.title}: {family.known}"
    entries = {
        "pattern": family.pattern,
        "rules": game.rules,
        "notation": game.notation.description,
        "start": game.notation.board(game.start) if has_start else "",
        "symmetry": game.codec.symmetry_name if game.codec.symmetry_order > 1 else "none",
        "we solve": family.solves,
        "known": family.proper_names.get(game.variant, known),
        "theorem": game.theorem() and f"{game.theorem()}. This is a theorem, not a computation.",
    }
    planner = Planner(library, None, None)
    return Description(
        family.name, entries, planner.estimate(target, False), planner.estimate(target, True)
    )


def details(folder: StoredDataset) -> dict[str, Any]:
    """All that `info` says of one dataset."""
    manifest = folder.manifest
    record = {**manifest.summary(), "games": manifest.games, "lean": manifest.lean}
    return (
        record | asdict(manifest) | {"path": str(folder.path), "views": Views([folder]).columns()}
    )

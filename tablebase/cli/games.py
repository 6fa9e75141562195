"""The command `games`."""

import re
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from ..errors import InputError
from ..game import registry
from ..game.family import Family
from ..pipeline.estimate import Planner
from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library, Target
from .options import Dir, RulesFile, Style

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
        if family := registry.families().get(variant.lower()):
            target = Target.named(family.example)
        else:
            raise
    _describe_variant(target, library, style)


def _list_games(library: Library, style: Format) -> None:
    rows = []
    for family in registry.families().values():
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
        shown = example if example != pattern else ""
        entries = {"example": shown, "we solve": solves, "known": known}
        print(f"{pattern}\n{prose.facts(entries)}")


def _known(family: Family, variant: str) -> str:
    return family.proper_names.get(variant, family.known and f"{family.title}: {family.known}")


def _describe_variant(target: Target, library: Library, style: Format) -> None:
    game = target.game
    family = registry.family_of(target.game)
    planner = Planner(library, None, None)
    full = planner.estimate(target, False)
    lean = planner.estimate(target, True)
    entries = {
        "pattern": family.pattern,
        "rules": game.rules,
        "notation": game.notation.description,
        "start": game.notation.board(game.start)
        if game.notation.max_text < 200 and not game.endgame
        else "",
        "symmetry": game.codec.symmetry_name if game.codec.symmetry_order > 1 else "none",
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

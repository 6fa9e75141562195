"""Getting a dataset, and listing what there is."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, overload

from ..errors import InputError
from ..game import registry
from ..jobs import catalogue
from ..pipeline.estimate import Estimate
from ..pipeline.generate import Generator
from ..store import schema
from ..store.library import Location
from .arguments import OwnRules, Size, Variant, checked, library_for, named_in
from .dataset import Dataset

if TYPE_CHECKING:
    import polars as pl


@checked
def open(
    dataset: Location | Variant, dir: Location | None = None, *, rules: OwnRules | None = None
) -> Dataset:
    """A variant in the library, the dataset at a path, or all that match a glob.

    The library is `dir`, else `$TABLEBASE_DIR`, else `./artifacts`. To probe a game of your own,
    give the game itself, or its file as `rules`. Raises InputError if there is no such dataset.

    The bare name of a game with a table for each material means all of them. `probe` then picks
    the table by the board.
    """
    if isinstance(dataset, os.PathLike):
        library = library_for(dir, rules)
        return Dataset._of(library, [library.open(dataset)])
    library, (name,) = named_in(dataset, dir, rules)
    if family := registry.any_table(name):
        library.open_family(family)  # which raises if there are none
        return Dataset(library, family.variant, [])
    return Dataset._of(library, library.open_comparable(name), name)


@overload
def generate(
    variant: Variant | Sequence[Variant],
    dir: Location | None = ...,
    *,
    lean: bool = ...,
    threads: int | None = ...,
    memory: Size | None = ...,
    no_symmetry: bool = ...,
    force: bool = ...,
    cluster: str | None = ...,
    rules: OwnRules | None = ...,
    dry_run: Literal[False] = ...,
) -> Dataset: ...


@overload
def generate(
    variant: Variant | Sequence[Variant],
    dir: Location | None = ...,
    *,
    lean: bool = ...,
    threads: int | None = ...,
    memory: Size | None = ...,
    no_symmetry: bool = ...,
    force: bool = ...,
    cluster: str | None = ...,
    rules: OwnRules | None = ...,
    dry_run: Literal[True],
) -> Estimate: ...


@checked
def generate(
    variant: Variant | Sequence[Variant],
    dir: Location | None = None,
    *,
    lean: bool = False,
    threads: int | None = None,
    memory: Size | None = None,
    no_symmetry: bool = False,
    force: bool = False,
    cluster: str | None = None,
    rules: OwnRules | None = None,
    dry_run: bool = False,
) -> Dataset | Estimate:
    """Solve a variant into the library, unless it is there already.

    A variant is a name, or a subclass or an instance of Rules. A list of them, or a glob over
    `rules`, gives one Dataset for all. A game that is given as an object is solved again if it
    has changed.

    The options are those of `tablebase generate`; `memory` is bytes or a size such as "4G". With
    `dry_run` nothing is solved, and the result is an Estimate of this table, without any that it
    leads into. Raises InputError for a bad name, or for a solve that cannot fit.
    """
    library, names = named_in(variant, dir, rules)
    with Generator(
        library, lean=lean, threads=threads, memory=memory, force=force, cluster=cluster
    ) as generator:
        named = (target for name in names for target in library.targets(name, not no_symmetry))
        targets = list(dict.fromkeys(named))
        if not dry_run:
            folders = [generator.run(*planned) for planned in generator.plan(targets).items()]
            return Dataset._of(library, folders)
        if len(targets) > 1:
            raise InputError(f"an Estimate is of one variant. Name one, such as {targets[0].name}.")
        generator.connect(targets[0])
        generator.planner.list_if_cheap(targets[0])
        return generator.planner.estimate(targets[0], lean)


@checked
def games(
    variant: Variant | None = None, dir: Location | None = None, *, rules: OwnRules | None = None
) -> "pl.DataFrame":
    """A row for each game; or one row with a variant's rules, notation, size and cost."""
    import polars as pl

    if variant is None:
        rows = catalogue.game_rows(library_for(dir, rules))
        return pl.DataFrame(rows, catalogue.GAME_COLUMNS, orient="row")
    library, (name,) = named_in(variant, dir, rules)
    record = catalogue.describe(library, name).record
    # An estimate of a large game is beyond any integer type.
    sizes = {n: float(own) for n, own in record.items() if type(own) is int and own >= 2**63}
    return pl.DataFrame([record | sizes])


@checked
def info(dir: Location | None = None, *, rules: OwnRules | None = None) -> "pl.DataFrame":
    """A row for each dataset in the library."""
    import polars as pl

    library = library_for(dir, rules)
    manifests = [library.folder(path).manifest for path in library.paths()]
    rows = [[*manifest.summary().values(), manifest.lean] for manifest in manifests]
    names = [*(column.name for column in schema.DATASETS), "lean"]
    return pl.DataFrame(rows, names, orient="row", infer_schema_length=None)

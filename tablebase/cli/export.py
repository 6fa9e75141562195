"""The command that carries a table to other tools: `export`."""

import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .. import progress, words
from ..errors import InputError
from ..machine import Workers
from ..show.output import Output
from ..store import schema
from ..store.library import Library
from .options import Dataset, Dir, Memory, Replace, RulesFile, Threads, memory_shares

_EXPORTS = (".parquet", ".csv", ".duckdb", ".tsv", ".json")


def export(
    dataset: Dataset,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .parquet, .csv or .duckdb file.")],
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="Keep the rows that meet this condition.")
    ] = None,
    expand: Annotated[
        bool, typer.Option("--expand", help="A row for every mirror image, too.")
    ] = False,
    edges: Annotated[bool, typer.Option("--edges", help="A row for every move.")] = False,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Keep so many positions, at random.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="80/10/10", help="Add a column that says train, validation or test."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="For --sample and --split.")] = 0,
    force: Replace = False,
    threads: Threads = None,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Write positions or moves, with their boards, to one file."""
    folder = Library(dir, rules).open(dataset).require_table()
    if out.suffix.lower() not in _EXPORTS:
        raise InputError(f"end {out} in {words.listed(_EXPORTS, 'or')}.")
    if sample is not None and sample < 1:
        raise InputError(f"--sample takes a number of positions from 1 up, not {sample}.")
    share, threads = memory_shares(memory, threads)

    from ..exchange.export import Choices, Export
    from ..play.bulk_prober import BulkProber
    from ..query.session import files_named, filtering
    from ..show import save
    from ..store import counts, stored

    output = Output(out, force)
    output.check([rules, *files_named(where or "")])
    choices = Choices(where, expand, edges, sample, split, seed)
    manifest = folder.manifest
    with (
        BulkProber(folder.game(), [folder], share) as table,
        Workers(threads) as workers,
        nullcontext() if where is None else filtering(folder, where, share) as condition,
    ):
        rows = Export(table, choices, workers)
        meanings = {column.name: column.meaning for column in rows.columns}
        about = {name: getattr(manifest, name) for name in ("variant", "rules", "notation")}
        about |= {"symmetry": manifest.symmetry or "none", "export": json.dumps(asdict(choices))}
        if out.suffix.lower() == ".duckdb":
            save.save_database(
                output, rows.name, rows.schema, rows.batches(condition), about, meanings, share
            )
        else:
            described = rows.schema.with_metadata({**about, "columns": json.dumps(meanings)})
            if stored.count_type(folder) == schema.SMALL_COUNT:
                described = counts.narrowed(described, {"paths"})
            batches = (batch.cast(described) for batch in rows.batches(condition))
            save.save(output, None, described, batches)
    progress.say(f"Wrote {words.counted(rows.rows, 'row')} of {rows.name} to {out}.")

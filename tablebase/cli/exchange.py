"""The commands that carry data in and out: `label` and `export`."""

import json
import sys
from contextlib import ExitStack, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .. import machine, progress, words
from ..errors import InputError, UnfinishedError
from ..exchange import textfile
from ..machine import Workers, work_folder
from ..pipeline.searching import Means, tables_for
from ..rules import catalogue
from ..rules.game import Game
from ..show.tables import Format
from ..store.folder import Folder
from ..store.library import Library
from .options import (
    Dataset,
    Dir,
    Memory,
    RulesFile,
    Threads,
    Time,
    allowed,
    check_out,
    check_writable,
)

_BASE_MEMORY, _THREAD_MEMORY = 500_000_000, 60_000_000
_EXPORTS = (".parquet", ".csv", ".duckdb", ".tsv", ".json")


def label(
    dataset: Dataset,
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="CSV, TSV, Parquet or a plain list; - is stdin."),
    ],
    column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Where the positions are: a name, a number or FIRST:LAST."
        ),
    ] = None,
    header: Annotated[
        bool | None, typer.Option(help="Whether there is a row of names. Default: by its look.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="F", help="Write a .csv, .tsv, .json or .parquet.")
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Value each row by a search; DATASET is a variant.")
    ] = False,
    time: Time = None,
    memory: Memory = None,
    threads: Threads = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: table, or csv into a pipe."),
    ] = None,
) -> None:
    """Add value, winner, depth and best move to a file of boards or move lists."""
    library = Library(dir, rules)
    if time and not search:
        raise InputError("--time limits a search. Add --search, or leave it out.")
    means = Means.of(threads, memory, time) if search else None
    game, folders = (library.searched(dataset), []) if search else _tables(library, dataset)
    if out:
        check_out(out, style, file)
    with textfile.opened(file) as source, ExitStack() as stack:
        from ..analyse.table import Table
        from ..exchange import layout, reading, sheet
        from ..exchange.label import Labeller
        from ..exchange.label_search import SearchLabeller
        from ..show import save

        grader = reading.Grader(game)
        rows = sheet.load(source, grader, layout.Request(str(file), column, header))
        labeller: Labeller | SearchLabeller
        if means:
            running = means.search(game, tables_for(game, library, means.room // 2))
            labeller = SearchLabeller(stack.enter_context(running), grader, rows)
            batches = labeller.batches()
        else:
            room, threads = _shares(memory, threads)
            table = Table(game, folders, stack.enter_context(work_folder()), 2 * room)
            labeller = Labeller(table, grader, rows)
            batches = labeller.batches(stack.enter_context(Workers(threads)))
        if out:
            save.save(out, style, labeller.schema, batches)
        else:
            style = style or (Format.table if sys.stdout.isatty() else Format.csv)
            save.write_text(sys.stdout, style, labeller.schema, batches)
    sys.stdout.flush()
    if labeller.renamed:
        theirs, ours = words.listed(labeller.renamed), words.listed(labeller.renamed.values())
        progress.say(f"note: your file has {theirs} already, so the new ones are {ours}.")
    ends = sorted({min(rows.reading.columns), max(rows.reading.columns)})
    place = words.echo(" to ".join(rows.schema.names[i] or f"column {i + 1}" for i in ends))
    bad = words.counted(labeller.bad_rows, "bad row")
    progress.say(
        f"Read {words.counted(labeller.rows, 'move list' if rows.reading.moves else 'board')} "
        f"from {place}: {bad}"
        + f", explained in {labeller.schema.names[-1]}" * bool(labeller.bad_rows)
        + (f". Wrote {out}." if out else ".")
    )
    if isinstance(labeller, SearchLabeller) and labeller.stopped:
        raise UnfinishedError(f"some rows have no result: {labeller.stopped}.")


def _shares(memory: str | None, threads: int | None) -> tuple[int, int]:
    """A quarter of what the libraries leave, and the threads that fit in one quarter.

    The others are for the rows looked up, a filter and a database.
    """
    limit = allowed(memory, _BASE_MEMORY + 2 * _THREAD_MEMORY) or machine.safe_memory()
    share = max(limit - _BASE_MEMORY, 4) // 4
    return share, threads or max(1, min(machine.cores(), share // _THREAD_MEMORY))


def _tables(library: Library, dataset: str) -> tuple[Game, list[Folder]]:
    if not (game := catalogue.any_table(dataset)):
        try:
            folder = library.open(dataset).require_table()
        except InputError as error:
            hint = " With --search, `label` needs no table." * catalogue.knows(dataset)
            raise InputError(f"{error}{hint}") from None
        return folder.game(), [folder]
    if not (folders := library.open_family(game)):
        raise InputError(
            f"{library.path} has no {dataset} table. `tablebase games` has their names."
        )
    return game, folders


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
        int | None, typer.Option(metavar="N", help="Keep so many rows, at random.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="80/10/10", help="Add a column that says train, validation or test."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="For --sample and --split.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT.")] = False,
    threads: Threads = None,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Write positions or moves, with their boards, to one file."""
    folder = Library(dir, rules).open(dataset).require_table()
    if out.suffix.lower() not in _EXPORTS:
        raise InputError(f"end {out} in {words.listed(_EXPORTS, 'or')}.")
    check_writable(out)
    if sample is not None and sample < 1:
        raise InputError(f"--sample takes a number of rows from 1 up, not {sample}.")
    if out.exists() and not force:
        raise InputError(f"{out} exists. Give another name, or add --force to replace it.")

    share, threads = _shares(memory, threads)

    from ..analyse.session import filtering
    from ..analyse.table import Table
    from ..exchange.export import Choices, Export
    from ..show import save

    choices, manifest = Choices(where, expand, edges, sample, split, seed), folder.manifest
    with (
        work_folder() as work,
        Workers(threads) as workers,
        nullcontext() if where is None else filtering(folder, where, share) as condition,
    ):
        rows = Export(Table.of(folder, work, share), choices, workers)
        meanings = {column.name: column.meaning for column in rows.columns}
        about = {name: getattr(manifest, name) for name in ("variant", "rules", "notation")}
        about |= {"symmetry": manifest.symmetry or "none", "export": json.dumps(asdict(choices))}
        if out.suffix.lower() == ".duckdb":
            save.save_database(
                out, rows.name, rows.schema, rows.batches(condition), about, meanings, share
            )
        else:
            described = rows.schema.with_metadata({**about, "columns": json.dumps(meanings)})
            save.save(out, None, described, rows.batches(condition))
    progress.say(f"Wrote {words.counted(rows.rows, 'row')} of {rows.name} to {out}.")

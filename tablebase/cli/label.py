"""The command that adds results to a user's own file: `label`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import progress, words
from ..errors import InputError, UnfinishedError
from ..exchange import textfile
from ..game import registry
from ..game.interface import Game
from ..machine import Workers
from ..pipeline.searching import SearchLimits, tables_for
from ..show.tables import Format
from ..store.dataset import StoredDataset
from ..store.library import Library
from .options import (
    Dataset,
    Dir,
    Encoding,
    Memory,
    NoFiftyMove,
    Replace,
    RulesFile,
    Threads,
    Time,
    ZeroBased,
    first_number,
    memory_shares,
    rows_output,
)

if TYPE_CHECKING:
    import pyarrow as pa

    from ..exchange.columns import Columns
    from ..exchange.sheet import Sheet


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
    zero_based: ZeroBased = None,
    no_fifty_move: NoFiftyMove = False,
    encoding: Encoding = None,
    out: Annotated[
        Path | None, typer.Option(metavar="F", help="Write a .csv, .tsv, .json or .parquet.")
    ] = None,
    force: Replace = False,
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
    means = SearchLimits.of(threads, memory, time) if search else None
    game, folders = (library.searched(dataset), []) if search else _tables(library, dataset)
    if output := out and rows_output(out, force, style):
        output.check([file, rules])
    with textfile.opened(file) as source, ExitStack() as stack:
        from ..exchange import layout, reading, sheet
        from ..exchange.label import Labeller
        from ..exchange.label_search import SearchLabeller
        from ..play.bulk_prober import BulkProber
        from ..show import save

        grader = reading.Grader(game, first_number(zero_based))
        rows = sheet.load(source, grader, layout.Request(str(file), column, header, encoding))
        labeller: Labeller | SearchLabeller
        if means:
            obeys_clock = game.clock is not None and not no_fifty_move
            tables = tables_for(game, library, means.room // 2)
            running = stack.enter_context(means.search(game, tables, obeys_clock=obeys_clock))
            labeller = SearchLabeller(running, grader, rows, obeys_clock)
            batches = labeller.batches()
        else:
            room, threads = memory_shares(memory, threads)
            table = stack.enter_context(BulkProber(game, folders, 2 * room))
            labeller = Labeller(table, grader, rows, not no_fifty_move)
            batches = labeller.batches(stack.enter_context(Workers(threads)))
        batches = _unless_all_bad(batches, labeller, file)
        if output:
            save.save(output, style, labeller.schema, batches)
        else:
            style = style or (Format.table if sys.stdout.isatty() else Format.csv)
            save.write_text(sys.stdout, style, labeller.schema, batches)
    sys.stdout.flush()
    _summarise(labeller, rows, out)
    if zero_based:
        progress.say("note: best_move is in our notation, which does not count from 0.")
    if labeller.stopped:
        raise UnfinishedError(f"some rows have no result: {labeller.stopped}.")


def _unless_all_bad(
    batches: Iterator["pa.RecordBatch"], labeller: "Columns", file: Path
) -> Iterator["pa.RecordBatch"]:
    """Raises before an output file takes its name."""
    yield from batches
    if not labeller.rows:
        raise InputError(f"{file} has names but no rows. Give a file of boards or move lists.")
    if labeller.bad_rows == labeller.rows and not labeller.stopped:
        raise InputError(f"no row of {file} could be labelled. The first: {labeller.first_error}")


def _summarise(labeller: "Columns", rows: "Sheet", out: Path | None) -> None:
    def place(*columns: int) -> str:
        ends = sorted({min(columns), max(columns)})
        return words.echo(" to ".join(rows.schema.names[i] or f"column {i + 1}" for i in ends))

    if labeller.renamed:
        theirs = words.listed(labeller.renamed)
        ours = words.listed(labeller.renamed.values())
        progress.say(f"note: your file has {theirs} already, so the new ones are {ours}.")
    reading = rows.reading
    said = f"Read {words.counted(labeller.rows, 'move list' if reading.moves else 'board')}"
    said += f" from {place(*reading.columns)}"
    if reading.order:
        said += ", with their cells by columns"
    if reading.side is not None:
        said += f", with the side to move in {place(reading.side)}"
    if reading.sequel:
        said += f", and played the moves in {place(*reading.sequel)}"
    said += f": {words.counted(labeller.bad_rows, 'bad row')}"
    if labeller.bad_rows:
        said += f", explained in {labeller.schema.names[-1]}"
    progress.say(f"{said}. Wrote {out}." if out else f"{said}.")


def _tables(library: Library, dataset: str) -> tuple[Game, list[StoredDataset]]:
    if not (game := registry.any_table(dataset)):
        try:
            folder = library.open(dataset).require_table()
        except InputError as error:
            hint = " With --search, `label` needs no table." if registry.knows(dataset) else ""
            raise InputError(f"{error}{hint}") from None
        return folder.game(), [folder]
    return game, library.open_family(game)

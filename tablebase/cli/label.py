"""The command that adds results to a user's own file: `label`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .. import progress
from ..errors import UnfinishedError
from ..exchange import textfile
from ..jobs import labelling
from ..play.cell_codes import CellCodes
from ..play.lines import first_number
from ..show.output import rows_output
from ..show.tables import Format
from ..store.library import Library
from .options import (
    Cells,
    Dataset,
    Dir,
    Encoding,
    Memory,
    NoFiftyMove,
    Replace,
    RulesFile,
    SheetName,
    Threads,
    Time,
    ZeroBased,
)


def label(
    dataset: Dataset,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="PGN, PDN, SGF, EPD, CSV, JSON, .xlsx, Parquet or a list; - is stdin.",
        ),
    ],
    each_move: Annotated[
        bool, typer.Option("--each-move", help="A row for each ply of each game.")
    ] = False,
    column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Where the positions are: a name, a number or FIRST:LAST."
        ),
    ] = None,
    header: Annotated[
        bool | None, typer.Option(help="Whether there is a row of names. Default: by its look.")
    ] = None,
    sheet: SheetName = None,
    cells: Cells = None,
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
    """Add values, best moves and mistakes to a file of games, boards or move lists."""
    library = Library(dir, rules)
    game, folders = labelling.sources_for(library, dataset, search, time)
    valuer = labelling.Valuer(library, game, folders, threads, memory, time, not no_fifty_move)
    if output := out and rows_output(out, force, style):
        output.check([file, rules])
    codes = CellCodes.of(game, cells)
    with textfile.opened(file) as source:
        from ..exchange import layout, loading, reading  # Polars is slow to import
        from ..show import save

        grader = reading.Grader(game, first_number(zero_based), codes)
        request = layout.Request(str(file), column, header, encoding, sheet)
        with (
            loading.loaded(source, grader, request) as rows,
            valuer.labelled(grader, rows, each_move) as labelled,
        ):
            columns, batches = labelled[0], labelling.unless_all_bad(labelled, str(file))
            if output:
                save.save(output, style, columns.schema, batches)
            else:
                style = style or (Format.table if sys.stdout.isatty() else Format.csv)
                save.write_text(sys.stdout, style, columns.schema, batches)
    sys.stdout.flush()
    labelling.summarise(columns, rows, f" Wrote {out}." if out else "")
    if zero_based:
        progress.say("note: best moves are in our notation, which does not count from 0.")
    if columns.stopped:
        raise UnfinishedError(f"some rows have no result: {columns.stopped}.")

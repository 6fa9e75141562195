"""The command that carries a table to other tools: `export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..exchange.choices import Choices
from ..jobs import exporting
from ..show.output import Output
from ..store.library import Library
from .options import Dataset, Dir, Memory, Replace, RulesFile, Threads


def export(
    dataset: Dataset,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .parquet, .csv, .duckdb or .npz file.")
    ],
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
    no_best_moves: Annotated[
        bool, typer.Option("--no-best-moves", help="Leave out best_moves, which takes look-ups.")
    ] = False,
    force: Replace = False,
    threads: Threads = None,
    memory: Memory = None,
    rules: RulesFile = None,
    dir: Dir = None,
) -> None:
    """Write positions or moves, with their boards, to one file."""
    choices = Choices(where, expand, edges, sample, split, seed, not no_best_moves)
    exporting.export(
        Library(dir, rules).open(dataset), Output(out, force), choices, threads, memory
    )

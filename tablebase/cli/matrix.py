"""The command `matrix`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..show import chances
from ..show.tables import Format
from .options import Encoding, SheetName, Style


def matrix(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="The row player's payoffs: CSV, .xlsx, .nfg or brackets; - is stdin.",
        ),
    ],
    header: Annotated[
        bool | None,
        typer.Option(help="Whether the first row and column are names. Default: by their look."),
    ] = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
    style: Style = Format.table,
) -> None:
    """Give the value and the optimal mixed strategies of a zero-sum payoff table."""
    from ..exchange.payoffs import read_payoffs
    from ..play.matrix import solve

    payoffs = read_payoffs(file, header, encoding, sheet)
    chances.write_equilibrium(sys.stdout, style, solve(payoffs))

"""The command for one position: `probe`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from ..api import open as open_dataset
from ..show import prose, tables
from ..show.tables import Format
from .options import Dataset, Dir, RulesFile, Style, refuse_unknown_options


def probe(
    context: typer.Context,
    dataset: Dataset,
    board: Annotated[
        list[str] | None, typer.Argument(metavar="[BOARD]", help="Default: the start.")
    ] = None,
    moves: Annotated[str | None, typer.Option(help='Moves to play first, such as "b2 a1".')] = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Give a position's value and depth, every move ranked, and the best line."""
    refuse_unknown_options(context, dataset, *(board or ()))
    result = open_dataset(dataset, dir, rules=rules).probe(
        " ".join(board) if board else None, moves
    )
    if style is Format.json:
        print(tables.to_json(asdict(result)))
    elif style is Format.csv:
        # The position itself comes first, with no move, so that a finished game has a row too.
        own = {
            "move": None,
            **{n: getattr(result, n) for n in ("value", "depth", "score", "board")},
        }
        tables.write_records(sys.stdout, style, [own, *map(asdict, result.moves)])
    else:
        print(prose.probe(result))
        if result.moves:
            print()
            rows = [
                (m.move, m.value, "" if m.depth is None else m.depth, m.board) for m in result.moves
            ]
            tables.write(sys.stdout, style, ("move", "value", "plies", "board"), rows)

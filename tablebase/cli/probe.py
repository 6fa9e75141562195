"""The command `probe`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from .. import progress, words
from ..draw import marks
from ..play.lines import folder_for
from ..play.probe import MateProbe, ProofProbe, mate_in, value_of
from ..play.prober import Prober
from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library
from .options import (
    Dataset,
    Dir,
    Moves,
    RulesFile,
    Style,
    ZeroBased,
    first_number,
    refuse_unknown_options,
)


def probe(
    context: typer.Context,
    dataset: Dataset,
    board: Annotated[
        list[str] | None, typer.Argument(metavar="[BOARD]", help="Default: the start.")
    ] = None,
    moves: Moves = None,
    zero_based: ZeroBased = None,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Give a position's value and depth, every move ranked, and the best line."""
    refuse_unknown_options(context, dataset, *(board or ()))
    text = " ".join(board) if board else None
    folder = folder_for(Library(dir, rules), dataset, text)
    analysis = Prober(folder).probe(text, moves, first_number(zero_based))
    game, result = analysis.game, analysis.probe
    if isinstance(result, MateProbe) and result.warning:
        progress.say(f"warning: {result.warning}")
    if style is Format.json:
        print(tables.to_json(asdict(result)))
    elif style is Format.csv:
        # The position itself comes first, with no move, so that a finished game has a row too.
        own = {
            "move": None,
            **{n: getattr(result, n) for n in ("value", "depth", "score", "board")},
        }
        if isinstance(result, ProofProbe):
            own |= {"at_least": result.at_least, "at_most": result.at_most}
        tables.write_records(sys.stdout, style, [own, *map(asdict, result.moves)])
    else:
        print(prose.probe(analysis))
        if picture := prose.picture(*marks.as_probed(analysis)):
            print(f"\n{picture}")
        if result.moves:
            print()
            columns: dict[str, Sequence[object]] = {
                "move": [move.move for move in result.moves],
                "value": [move.value for move in result.moves],
                "score": [move.score for move in result.moves],
                "plies": [move.depth or "" for move in result.moves],
                "mate in": [mate_in(move.depth or 0) or "" for move in result.moves],
                "board": [move.board for move in result.moves],
            }
            if folder.manifest.weak:
                ends = map(value_of, result.moves)
                columns["value"] = [words.outlook(*own.bounds, game.max_score) for own in ends]
                del columns["plies"]
            if result.score is None or folder.manifest.weak:
                del columns["score"]
            if not game.notation.mating or folder.manifest.weak:
                del columns["mate in"]
            tables.write(sys.stdout, style, list(columns), zip(*columns.values(), strict=True))

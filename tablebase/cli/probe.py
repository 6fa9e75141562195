"""The command `probe`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from ..draw import marks
from ..game.value import Value
from ..play.cell_codes import board_of
from ..play.lines import first_number, folder_for
from ..play.probe import MateMove, MateProbe, Probe, ProofProbe, mate_in, value_of
from ..play.prober import Analysis, Prober
from ..show import prose, tables
from ..show.tables import Format
from ..store.library import Library
from .options import (
    Cells,
    Dataset,
    Dir,
    Moves,
    NoFiftyMove,
    RulesFile,
    Style,
    ZeroBased,
    refuse_unknown_options,
)

_UNKNOWN_MOVES_LISTED = 20
_LONGEST_BOARD_LISTED = 120


def probe(
    context: typer.Context,
    dataset: Dataset,
    board: Annotated[
        list[str] | None, typer.Argument(metavar="[BOARD]", help="Default: the start.")
    ] = None,
    moves: Moves = None,
    cells: Cells = None,
    zero_based: ZeroBased = None,
    no_fifty_move: NoFiftyMove = False,
    rules: RulesFile = None,
    dir: Dir = None,
    style: Style = Format.table,
) -> None:
    """Give a position's value and depth, every move ranked, and the best line."""
    refuse_unknown_options(context, dataset, *(board or ()))
    text = " ".join(board) if board else None
    folder = folder_for(Library(dir, rules), dataset, text)
    prober = Prober(folder, not no_fifty_move)
    analysis = prober.probe(board_of(prober.game, text, cells), moves, first_number(zero_based))
    result = analysis.probe
    if style is Format.json:
        print(tables.to_json(asdict(result)))
    elif style is Format.csv:
        tables.write_records(sys.stdout, style, [_as_a_move(result), *map(asdict, result.moves)])
    else:
        print(prose.probe(analysis))
        if picture := prose.picture(*marks.as_probed(analysis)):
            print(f"\n{picture}")
        _write_moves(analysis)


def _write_moves(analysis: Analysis) -> None:
    """On a large board, the moves of which a proof says nothing would bury the answer."""
    moves, position = analysis.probe.moves, analysis.position
    children = position.moves()
    unknown = [
        move.move
        for move in moves
        if isinstance(analysis.probe, ProofProbe)
        and not move.value
        and value_of(move, analysis.game).bounds
        == Value.by_rules(children[move.move]).of_move(position, children[move.move]).bounds
    ]
    hidden = set(unknown if len(unknown) > _UNKNOWN_MOVES_LISTED else ())
    columns = _move_columns(analysis)
    if rows := [row for row in zip(*columns.values(), strict=True) if row[0] not in hidden]:
        print()
        tables.write(sys.stdout, Format.table, list(columns), rows)
    if hidden:
        print(f"\nNothing is known of {len(hidden)} moves, which are not listed.")


def _as_a_move(result: Probe) -> dict[str, object]:
    """The position itself comes first, with no move, so that a finished game has a row too."""
    names = ["value", "depth", "score", "board"]
    if isinstance(result, ProofProbe):
        names += ["at_least", "at_most"]
    if isinstance(result, MateProbe):
        names += ["category", "dtz"]
    return {"move": None, **{name: getattr(result, name) for name in names}}


def _move_columns(analysis: Analysis) -> dict[str, Sequence[object]]:
    result = analysis.probe
    moves = result.moves
    columns: dict[str, Sequence[object]] = {"move": [move.move for move in moves]}
    if isinstance(result, ProofProbe):
        columns["value"] = [value_of(move, analysis.game).outlook(analysis.game) for move in moves]
    elif isinstance(result, MateProbe):
        timed = [move for move in moves if isinstance(move, MateMove)]
        columns["value"] = [move.category for move in timed]
        columns["plies"] = [move.depth or "" for move in timed]
        columns["mate in"] = [mate_in(move.depth or 0) or "" for move in timed]
        columns["dtz"] = [move.dtz or "" for move in timed]
    else:
        columns["value"] = [move.value for move in moves]
        if result.score is not None:
            columns["score"] = [move.score for move in moves]
        columns["plies"] = [move.depth or "" for move in moves]
    if len(result.board) <= _LONGEST_BOARD_LISTED:
        columns["board"] = [move.board for move in moves]
    return columns

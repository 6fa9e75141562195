"""A proof's rows and its name, and their way to and from Parquet."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..game.outcome import PLAYERS
from ..game.position import Position
from . import schema
from .dataset import StoredDataset
from .manifest import PROOF

TERMINAL, TABLE, SEARCH = LEAVES = "terminal", "table", "search"

RowKey = tuple[str, str, str, int]
"""What tells one row from another: its first four fields."""


class Row(NamedTuple):
    board: str
    to_move: str
    strategy_for: str
    bound: int
    move: str | None
    leaf: str | None
    ply: int


def start_board(root: Position) -> str:
    """With the mover's lead in captures, if it was given: that decides who wins."""
    return root.game.notation.with_lead(root.board, root.lead) if root.sided else root.board


def proof_name(root: Position) -> str:
    game = root.game
    if not game.endgame and (root.key, root.turn) == (game.start, 0):
        return f"{game.variant}-{PROOF}"
    start = f"{start_board(root)} {PLAYERS[root.turn]}"
    return f"{game.variant}-{PROOF}-{hashlib.sha256(start.encode()).hexdigest()[:12]}"


def strategies(root: Position, value: int) -> list[tuple[int, int]]:
    """Each player who must secure something, and what, to show that the mover gets `value`."""
    both = (root.turn, value), (1 - root.turn, -value)
    return [(player, bound) for player, bound in both if bound > -(root.game.max_score or 1)]


def write(folder: Path, rows: Sequence[Row]) -> dict[str, int]:
    """Returns each file's path and rows."""
    from . import parquet

    (folder / PROOF).mkdir(parents=True, exist_ok=True)
    written = {}
    for number, start in enumerate(range(0, len(rows), parquet.FILE_ROWS)):
        path = f"{PROOF}/part-{number:05}.parquet"
        own = rows[start : start + parquet.FILE_ROWS]
        parquet.write_rows(folder / path, schema.PROOF, [row._asdict() for row in own])
        written[path] = len(own)
    return written


def read(folder: StoredDataset) -> list[Row]:
    from . import stored

    rows: list[Row] = []
    folder.check(folder.manifest.files_of(PROOF))
    for file in folder.manifest.files_of(PROOF):
        with stored.opened(folder, file.path, schema.PROOF) as source:
            table = source.read(use_threads=False)
        gaps = any(table[c.name].null_count for c in schema.PROOF if not c.nullable)
        if gaps or len(table) != file.rows:
            raise folder.damaged(file.path, "does not have the rows that are listed")
        rows += map(Row, *(table[name].to_pylist() for name in Row._fields))
    return rows


def as_played(folder: StoredDataset, position: Position, move: str) -> str:
    """A row's move, on a board that may be a mirror image of the row's."""
    stored = position.canonical()
    if (due := stored.moves().get(move)) is None:
        raise folder.damaged(PROOF, f"has an illegal move at {position.board}")
    wanted = due.canonical(), stored.gain(due)
    children = position.moves().items()
    return next(name for name, own in children if (own.canonical(), position.gain(own)) == wanted)

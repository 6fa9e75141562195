"""The moves that lose in a trap, and their refutations. A table holds no moves for SQL to give."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..play.prober import Prober
from ..store.dataset import StoredDataset
from . import probers

COLUMNS = ("losing", "refutations")
_GAME_OVER = "-"
_LONGEST_REPLY = 20


def with_refutations(
    folders: Sequence[StoredDataset], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> Iterator[Sequence[Any]]:
    """Each row gains the moves that lose at its `board`, and the best move after each of those."""
    prober_of = probers.by_variant(folders, COLUMNS)
    for row in rows:
        prober = prober_of(row[names.index("variant")])
        yield *row, *(_refuted(prober, row[names.index("board")]) if prober else (None, None))


def _refuted(prober: Prober, board: str) -> tuple[str, str]:
    found = prober.analyse(board, None).probe
    kept = found.value, found.score
    losing = [move.move for move in found.moves if (move.value, move.score) != kept]
    return " ".join(losing), " ".join(_reply(prober, board, move) for move in losing)


def _reply(prober: Prober, board: str, move: str) -> str:
    """Best play up to the opponent's first move, which an extra turn may put off."""
    line = [move]
    while (after := prober.analyse(board, line)).best and len(line) <= _LONGEST_REPLY:
        line.append(after.best[0])
        if after.position.turn != after.line.origin.turn:
            break
    return ",".join(line[1:]) or _GAME_OVER

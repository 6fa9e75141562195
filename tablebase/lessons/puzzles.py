"""Wins with one solution, in the senses that need each position's moves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, islice, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import progress
from ..game.position import Position
from ..query import session
from ..store.dataset import StoredDataset
from . import probers

if TYPE_CHECKING:
    from ..play.bulk_prober import BulkProber

COLUMNS = ("line",)
ONLY_WIN, QUICKEST, WHOLE_LINE = "win", "quickest", "line"

_CANDIDATES = """
SELECT key, variant, board, to_move, depth, best_move, moves
FROM positions
WHERE value = 'win' AND moves > 1 AND depth = coalesce(getvariable('plies'), depth)
ORDER BY {}"""
_DEEPEST_FIRST = "depth DESC, moves DESC, board"
_SHUFFLED = "md5(board)"
_DEPTHS = "SELECT DISTINCT depth FROM positions WHERE value = 'win' AND moves > 1 ORDER BY depth"
_LEVELS = 4  # of difficulty, in a worksheet
_AT_ONCE = 4096
_USUAL_LIMIT = 10


class Puzzle(NamedTuple):
    """As the columns of the named question."""

    variant: str
    board: str
    to_move: str | None
    depth_plies: int
    solution: str
    moves: int


def listed(
    folders: Sequence[StoredDataset], values: Mapping[str, int | str], memory: int | None
) -> Iterator[Puzzle]:
    """For the question's parameters."""
    plies = int(values["plies"]) if "plies" in values else None
    limit = int(values.get("limit", _USUAL_LIMIT))
    for folder in sorted(folders, key=lambda folder: folder.manifest.variant):
        with _table(folder, memory) as table:
            yield from _first(table, limit, str(values["unique"]), plies, _DEEPEST_FIRST, memory)


def for_worksheet(
    folder: StoredDataset, count: int, plies: int | None, memory: int | None
) -> list[Puzzle]:
    """The easiest first, spread over the shortest depths. It prefers lines with no second way."""
    with session.query([folder], _DEPTHS, memory=memory) as answer:
        depths = [depth for (depth,) in answer.rows()[1] if plies in (None, depth)]
    levels: list[list[Puzzle]] = []
    with _table(folder, memory) as table:
        for depth in depths:
            found = _first(table, count, WHOLE_LINE, depth, _SHUFFLED, memory)
            if len(found) < count:
                found += _first(table, count, QUICKEST, depth, _SHUFFLED, memory)
            levels += [list(dict.fromkeys(found))] if found else []
            if len(levels) >= _LEVELS and sum(map(len, levels)) >= count:
                break
    in_turn = filter(None, chain.from_iterable(zip_longest(*levels)))
    return sorted(islice(in_turn, count), key=lambda puzzle: puzzle.depth_plies)


def _table(folder: StoredDataset, memory: int | None) -> "BulkProber":
    from ..play.bulk_prober import BulkProber  # numba is slow to import

    return BulkProber(folder.game(), [folder], memory and memory // 4)


def _first(
    table: "BulkProber", count: int, sense: str, plies: int | None, order: str, memory: int | None
) -> list[Puzzle]:
    from .uniqueness import are_unique

    (folder,) = table.folders
    found: list[Puzzle] = []
    values = {} if plies is None else {"plies": plies}
    with session.query([folder], _CANDIDATES.format(order), (), values, memory) as answer:
        _, rows = answer.rows()
        while len(found) < count and (some := list(islice(rows, _AT_ONCE))):
            puzzles = [Puzzle(*row[1:]) for row in some]
            horizons = [own.depth_plies if sense == WHOLE_LINE else 1 for own in puzzles]
            found += compress(puzzles, are_unique(table, [row[0] for row in some], horizons))
    folder.confirm()
    return found[:count]


def with_solutions(
    folders: Sequence[StoredDataset],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    values: Mapping[str, int | str],
) -> Iterator[Sequence[Any]]:
    prober_of = probers.by_variant(folders, COLUMNS)
    is_empty = True
    for row in rows:
        is_empty = False
        line = None
        if prober := prober_of(row[names.index("variant")]):
            line = " ".join(prober.solution(Position.parse(prober.game, row[names.index("board")])))
        yield *row, line
    if is_empty and values.get("unique", ONLY_WIN) == ONLY_WIN and values.get("limit") != 0:
        progress.say(
            "note: no such win has only one move that wins at all. For those where only one wins "
            "so soon, set unique=quickest."
        )

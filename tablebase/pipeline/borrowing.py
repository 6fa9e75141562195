"""Reading the results that a solve takes from other tables."""

from collections.abc import Callable, Collection, Iterator, Sequence

from .. import progress
from ..array_types import Keys, PackedValues
from ..machine import Workers
from ..solve.cyclic.table import CyclicTable
from ..solve.engine import Engine
from ..solve.tiles.known import Known
from ..solve.tiles.layout import Layout
from ..store import stored
from ..store.dataset import StoredDataset
from ..store.manifest import POSITIONS, File

Take = Callable[[int, Keys, PackedValues, PackedValues], None]
"""`(stage, keys, packed, dtz)`. A dtz is packed as a depth is; a table with none repeats those."""


def borrow(table: CyclicTable, others: Sequence[StoredDataset], workers: Workers) -> set[int]:
    """Fill in the values of the stages that other tables hold, and return those stages."""
    game = table.engine.game
    holders = dict(game.dependencies)
    subtables = game.endgame.subtables() if game.endgame else ()
    for folder in others:
        if (variant := folder.manifest.game_variant) in subtables:
            holders |= dict.fromkeys(folder.index().stages, variant)
    table.clear(holders)
    needed = [folder for folder in others if folder.manifest.game_variant in holders.values()]
    _read(table.engine, holders, needed, table.borrow, workers)
    return set(holders)


def borrow_for_tiles(layout: Layout, others: Sequence[StoredDataset], workers: Workers) -> None:
    holders = layout.engine.game.dependencies
    known = Known(layout)
    known.make_room()

    def take(stage: int, keys: Keys, packed: PackedValues, dtz: PackedValues) -> None:
        known.borrow(keys, known.codes_of(packed, dtz))

    needed = [folder for folder in others if folder.manifest.game_variant in holders.values()]
    _read(layout.engine, holders, needed, take, workers)


def _read(
    engine: Engine,
    stages: Collection[int],
    folders: Sequence[StoredDataset],
    take: Take,
    workers: Workers,
) -> None:
    if not folders:
        return
    shift = engine.game.codec.stage_shift

    def load(results: stored.Results) -> int:
        _, keys, scores, depths, dtz = results
        for stage in stages:
            rows = slice(*keys.searchsorted([stage << shift, (stage + 1) << shift]))
            if rows.stop > rows.start:
                packed = engine.packing.pack(scores[rows], depths[rows])
                timed = packed if dtz is None else engine.packing.pack(scores[rows], dtz[rows])
                take(stage, keys[rows], packed, timed)
        return len(keys)

    def files_of(folder: StoredDataset) -> Iterator[File]:
        firsts = (stored.first_keys(folder) >> shift).tolist()
        files = folder.manifest.files_of(POSITIONS)
        for file, first, last in zip(files, firsts, [*firsts[1:], max(stages)], strict=True):
            if any(first <= stage <= last for stage in stages):
                yield file

    wanted = [(folder, list(files_of(folder))) for folder in folders]
    total = sum(file.rows or 0 for _, files in wanted for file in files)
    with progress.bar("Reading", total) as advance:
        for folder, files in wanted:
            for count in stored.scan(folder, load, workers, files):
                advance(count)

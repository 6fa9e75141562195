"""A table's phases, and where each tile lies in the planes of its own."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Integers, Keys
from ..engine import Engine
from ..work.column import Column
from .directory import Directory, directory_for
from .size import BLOCK_TILES

NO_TILE = -1


class Phase(NamedTuple):
    """One side's tiles and then the other's, each padded to whole blocks."""

    number: int
    tiles: Keys
    numbers: Integers
    """Each tile's index in `Directory.tiles`."""
    blocks: tuple[range, range]
    """By side."""

    @property
    def all_blocks(self) -> range:
        return range(self.blocks[1].stop)

    def tiles_of(self, block: int) -> Keys:
        tiles = self.tiles[block * BLOCK_TILES : (block + 1) * BLOCK_TILES]
        return tiles[: np.count_nonzero(tiles != NO_TILE)]


@lru_cache(1)
def _lay_out(directory: Directory) -> tuple[dict[int, Phase], Integers]:
    phases = {}
    places = np.empty(len(directory.tiles), np.int64)
    for number in np.flatnonzero(np.bincount(directory.phases)).tolist():
        sides = []
        for own in map(directory.own, (0, 1)):
            members = own.start + np.flatnonzero(directory.phases[own] == number)
            sides.append(np.append(members, np.full(-len(members) % BLOCK_TILES, NO_TILE)))
        numbers = np.concatenate(sides)
        is_tile = numbers != NO_TILE
        places[numbers[is_tile]] = np.flatnonzero(is_tile)
        middle, end = len(sides[0]) // BLOCK_TILES, len(numbers) // BLOCK_TILES
        tiles = np.where(is_tile, directory.tiles[numbers], NO_TILE)
        phases[number] = Phase(number, tiles, numbers, (range(middle), range(middle, end)))
    return phases, places


class Layout:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine = engine
        self.folder = folder
        self.directory = directory_for(engine)
        self.phases, self.places = _lay_out(self.directory)
        """The phases in the order of solving, and each own tile's index within its phase."""
        clock = engine.game.clock
        self.limit = clock.plies if clock else 0
        self.distances = ("depth", "dtz") if clock else ("depth",)

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker builds its own."""
        return Layout, (self.engine, self.folder)

    def plane(self, kind: str, phase: int) -> Column:
        """A bit for each slot. `seeds.py` lists the kinds."""
        return Column(self.folder / f"{kind}-{phase}", np.int64)

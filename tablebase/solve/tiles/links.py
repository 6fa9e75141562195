"""Every link of a phase, listed once for a sweep.

| the other tile's index in the phase | symmetry | route |
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...array_types import Array, Integers, Keys
from ...game.kernel import buffer, kernel
from ...game.tiles import MAX_LINKS, ROUTE_BITS, SYMMETRY_BITS
from ...machine import Workers
from ..budget import pieces
from .directory import Ranks, number_of
from .layout import NO_TILE, Layout, Phase

_TASK_TILES = 1 << 13

rules: Any = None  # `BareCompiled` binds this name to each game's Tiling


class Links(NamedTuple):
    starts: Integers
    """By tile."""
    links: Integers


@kernel
def tile_in(link: int) -> int:
    return link >> (SYMMETRY_BITS + ROUTE_BITS)


@kernel
def way_in(link: int) -> tuple[int, int]:
    """The route and the symmetry."""
    return link & ((1 << ROUTE_BITS) - 1), (link >> ROUTE_BITS) & ((1 << SYMMETRY_BITS) - 1)


def _list_links(
    tiles: Keys,
    reduces: bool,
    ranks: Ranks,
    first_own: int,
    places: Integers,
    counts: Integers,
    links: Integers,
) -> None:
    """Where there is no room for links, only count them."""
    others = buffer(MAX_LINKS)
    routes = buffer(MAX_LINKS)
    at = 0
    for i in range(len(tiles)):
        counts[i] = 0 if tiles[i] == NO_TILE else rules.links(tiles[i], others, routes)
        for link in range(counts[i] if len(links) else 0):
            other, symmetry = rules.least_tile(others[link]) if reduces else (others[link], 0)
            place = places[number_of(ranks, other) - first_own]
            links[at] = (((place << SYMMETRY_BITS) | symmetry) << ROUTE_BITS) | routes[link]
            at += 1


def list_links(
    layout: Layout,
    phase: Phase,
    allocate: Callable[[int], Array],
    tidy_up: Callable[[], None],
    workers: Workers,
) -> Links:
    """`allocate` gives room for so many links, and `tidy_up` is called after each task."""
    directory = layout.directory
    setting = layout.engine.reduces, directory.ranks, directory.first_own, layout.places
    counts = np.empty(len(phase.tiles), np.int64)
    tasks = [slice(own.start, own.stop) for own in pieces(range(len(counts)), _TASK_TILES)]

    def fill(own: slice, links: Integers) -> None:
        directory.compiled(_list_links)(phase.tiles[own], *setting, counts[own], links)
        tidy_up()

    workers.run(lambda own: fill(own, np.empty(0, np.int64)), tasks)
    starts = np.append(0, np.cumsum(counts))
    links = allocate(max(int(starts[-1]), 1))
    workers.run(lambda own: fill(own, links[starts[own.start] : starts[own.stop]]), tasks)
    return Links(starts, links)

"""What a game with cycles adds for the word-parallel solver: its moves, a tile at a time.

    | stage | which tile | which word, 6 bits | which bit, 6 bits |

Each key is a **slot**: one bit of a plane. A **word** is 64 slots and a **tile** is 64 words, and
each goes by its first key. A tile holds all its slots, whether or not they are positions.

The table has two stages, and play alternates between them. A move is one of two kinds.

* A **link** takes all the slots of one tile into those of another at once. Where such a move is a
  capture, it leads to a **stand-in**: a slot that is no position, and has the value of one in
  another table.
* An **exit** is listed one position at a time. It leads to another table, or to a tile of an
  earlier **phase** of this one.

Captures and exits cannot be undone. They are the zeroing moves of a game with a Clock.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from .index import Index
from .kernel import Buffer

WORD_BITS, TILE_BITS = 6, 12
WORD_SLOTS, TILE_SLOTS = 1 << WORD_BITS, 1 << TILE_BITS
TILE_WORDS = TILE_SLOTS // WORD_SLOTS
MAX_LINKS = 128
ROUTE_BITS, SYMMETRY_BITS = 12, 4


class Tiling(NamedTuple):
    """Kernels. They must agree with the game's Logic, which is what `verify` goes by."""

    is_tile: Callable[[int], bool]
    """Whether a tile may hold a position or a stand-in."""

    least_tile: Callable[[int], tuple[int, int]]
    """The least of a tile's images, and the number of the symmetry that gives it; 0 for none."""

    phase_of: Callable[[int], int]
    """Of a tile. Links stay within a phase, and the lowest is solved first."""

    survey: Callable[[int], tuple[int, int, int, int]]
    """Four masks of a word: its positions; those of them that are rows where symmetry is ignored;
    at least those of them where the game is over; and its stand-ins."""

    is_symmetric: Callable[[int], bool]
    """Whether some symmetry takes a word to itself."""

    stands_for: Callable[[int], int]
    """The position that a stand-in has the value of."""

    has_exits: Callable[[int], bool]
    """Whether any position of a tile may have one."""

    exits: Callable[[int, Buffer, Buffer, int], int]
    """As `KeyLogic.successors`, for the exits alone."""

    links: Callable[[int, Buffer, Buffer], int]
    """`(tile, tiles, routes)`: store where each link leads, and a number of ROUTE_BITS for
    `follow`. Returns how many there are."""

    follow: Callable[[int, int, int, Buffer, int, Buffer], None]
    """`(tile, route, symmetry, plane, at, reached)`: set each slot in the 64 words of `reached`
    that has a move by this link to a set slot of `plane`. The other tile's words begin at `at`,
    and are its image under the symmetry. Slots that are no positions may get any bits."""


class TiledIndex(Index, ABC):
    """Its one group has both stages. Its Ranking serves `verify`, and needs no predecessors."""

    max_predecessors = 0
    sides_with_exits: int
    """For the estimate: 0, 1 or 2."""

    @abstractmethod
    def build_tiling(self) -> Tiling:
        pass

    @abstractmethod
    def tile_span(self, stage: int) -> int:
        """How many tiles to try, from the first key of this table's stage or another's."""

    @abstractmethod
    def estimate_tiles(self, stage: int, symmetric: bool) -> tuple[int, int]:
        """About how many tiles a stage has in all, and in its largest phase."""

    @cached_property
    def tiling(self) -> Tiling:
        return self.build_tiling()

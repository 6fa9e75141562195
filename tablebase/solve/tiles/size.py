"""The sizes that the solver and its estimate share. The estimate may not import numba."""

from ...game.tiles import TILE_SLOTS, TILE_WORDS

BLOCK_TILES = 256
BLOCK_WORDS = BLOCK_TILES * TILE_WORDS
BLOCK_SLOTS = BLOCK_TILES * TILE_SLOTS
"""A block is the unit of work: so many tiles of one side, in one phase."""

SWEEP_TILE_BYTES = 1400
"""What a sweep would hold in memory for each tile: two planes, its links and its seeds."""

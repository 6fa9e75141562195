"""One level of a sweep, which finds the wins of one side, the attacker, and so the other's losses.

Two planes hold its state, and they mean different things for each side's tiles.

| plane   | attacker to move                      | defender to move                            |
|---------|---------------------------------------|---------------------------------------------|
| targets | slots that are not won yet            | slots that are lost                         |
| open    | positions that are not won yet        | positions not yet lost, that no exit saves  |

So each side looks for a move to a target. The attacker wins where there is one, and the defender
loses where there is none.
"""

from typing import Any, NamedTuple

from ...array_types import Array, Integers, Keys
from ...game.kernel import Buffer, buffer, kernel, lowest_bit
from ...game.tiles import TILE_WORDS
from ...jit.compiled import BareCompiled
from .ledger import QUARTER, QUARTER_MASK, Chunks, number_at, part_of, unpacked
from .links import Links, tile_in, way_in
from .seeds import KINDS, LOST, RELEASED, WON
from .size import BLOCK_TILES, BLOCK_WORDS

_CHANGED, _HAS_RELEASED = 1, 2

rules: Any = None  # `BareCompiled` binds this name to each game's Tiling


class State(NamedTuple):
    targets: Integers
    open: Integers
    news: Array
    """By tile: whether its targets changed at the last level, and whether it has released seeds."""


@kernel
def _is_due(state: State, links: Links, tile: int) -> bool:
    has_news = state.news[tile] & _HAS_RELEASED
    link = links.starts[tile]
    while not has_news and link < links.starts[tile + 1]:
        has_news = state.news[tile_in(links.links[link])] & _CHANGED
        link += 1
    if not has_news:
        return False
    any_open = 0
    for word in range(TILE_WORDS):
        any_open |= state.open[tile * TILE_WORDS + word]
    return any_open != 0


@kernel
def _record_tile(found: Buffer, first_word: int, records: Array, at: int) -> int:
    """`first_word` is counted within the block."""
    words = 0
    for word in range(TILE_WORDS):
        words |= int(found[word] != 0) << word
    while words:
        word = lowest_bit(words)
        for quarter in range(4):
            bits = (found[word] >> (QUARTER * quarter)) & QUARTER_MASK
            records[at] = ((4 * (first_word + word) + quarter) << QUARTER) | bits
            at += bits != 0
        words &= words - 1
    return at


@kernel
def _record_seeds(
    state: State, seeds: Chunks, block: int, level: int, attacks: bool, records: Array, at: int
) -> int:
    start, stop = part_of(seeds, block, KINDS * level + (WON if attacks else LOST))
    for seed in range(start, stop):
        record = number_at(seeds.numbers, seed)
        if attacks:  # a link may have won sooner than the exit
            quarter = record >> QUARTER
            word = state.targets[block * BLOCK_WORDS + (quarter >> 2)]
            record &= ~QUARTER_MASK | (word >> (QUARTER * (quarter & 3)))
        records[at] = record
        at += (record & QUARTER_MASK) != 0
    return at


def find(
    state: State,
    tiles: Keys,
    links: Links,
    seeds: Chunks,
    level: int,
    attacks: bool,
    first_block: int,
    counts: Integers,
    records: Array,
) -> int:
    """Record the slots that a level decides in some blocks of one side. This changes no plane."""
    found = buffer(TILE_WORDS)
    at = 0
    for block in range(first_block, first_block + len(counts)):
        start = at
        at = _record_seeds(state, seeds, block, level, attacks, records, at)
        for tile in range(block * BLOCK_TILES, (block + 1) * BLOCK_TILES):
            if not _is_due(state, links, tile):
                continue
            for word in range(TILE_WORDS):
                found[word] = 0
            for link in range(links.starts[tile], links.starts[tile + 1]):
                other = tile_in(links.links[link])
                # The attacker has already used any targets that are not new.
                if not attacks or state.news[other] & _CHANGED:
                    route, symmetry = way_in(links.links[link])
                    first = other * TILE_WORDS
                    rules.follow(tiles[tile], route, symmetry, state.targets, first, found)
            inverse = 0 if attacks else -1
            for word in range(TILE_WORDS):
                found[word] = (found[word] ^ inverse) & state.open[tile * TILE_WORDS + word]
            at = _record_tile(found, tile % BLOCK_TILES * TILE_WORDS, records, at)
        counts[block - first_block] = at - start
    return at


@BareCompiled
def settle(
    state: State,
    seeds: Chunks,
    level: int,
    attacks: bool,
    first_block: int,
    counts: Integers,
    records: Array,
) -> None:
    """Enter what `find` has recorded, and ready the blocks for the next level."""
    at = 0
    for block in range(first_block, first_block + len(counts)):
        for tile in range(block * BLOCK_TILES, (block + 1) * BLOCK_TILES):
            state.news[tile] = 0
        for record in range(at, at + counts[block - first_block]):
            word, bits = unpacked(number_at(records, record))
            word += block * BLOCK_WORDS
            state.open[word] &= ~bits
            targets = state.targets[word]
            state.targets[word] = targets & ~bits if attacks else targets | bits
            state.news[word // TILE_WORDS] = _CHANGED
        at += counts[block - first_block]
        if not attacks:
            start, stop = part_of(seeds, block, KINDS * (level + 1) + RELEASED)
            for seed in range(start, stop):
                word, bits = unpacked(number_at(seeds.numbers, seed))
                word += block * BLOCK_WORDS
                state.open[word] |= bits
                state.news[word // TILE_WORDS] |= _HAS_RELEASED

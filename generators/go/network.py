"""The network that orders moves on 5x5, where one side is to win the whole board."""

from pathlib import Path

from tablebase.game.kernel import Buffer, count_bits, kernel, lowest_bit
from tablebase.game.search import Network

from .rules import GoRules

# A stone's kind is its side, and whether it has one liberty, two, or more.
# Those of a side's largest chain are of a further kind too.
_LARGEST, _OTHERS, _BARRED = 3, 4, 8
_KINDS = 9
# The last place is the pass, and its kinds tell of the whole position.
_ATTACKING, _PASSED = 0, 1


def network(rules: GoRules) -> Network:
    beside, flood = rules.beside, rules.flood
    unpack, shift = rules.codec.unpack, rules.codec.stage_shift
    grid, slot = rules.codec.grid, rules.codec.slot
    area = grid.area
    full, places = (1 << area) - 1, area + 1

    @kernel
    def listed(points: int, kind: int, out: Buffer, count: int) -> int:
        while points:
            out[count] = kind * places + lowest_bit(points)
            points &= points - 1
            count += 1
        return count

    @kernel
    def side(stones: int, empty: int, kinds: int, out: Buffer, count: int) -> int:
        largest = 0
        while stones:
            chain = flood(stones & -stones, stones)
            stones ^= chain
            liberties = min(count_bits(beside(chain) & empty), 3)
            count = listed(chain, kinds + liberties - 1, out, count)
            largest = chain if count_bits(chain) > count_bits(largest) else largest
        return listed(largest, kinds + _LARGEST, out, count)

    @kernel
    def inputs(key: int, nothing: int, bound: int, out: Buffer) -> int:
        own, other, ko = unpack(key)
        empty = full & ~(own | other)
        count = listed(ko, _BARRED, out, 0)
        count = side(own, empty, 0, out, count)
        count = side(other, empty, _OTHERS, out, count)
        count = listed(int(bound > 0) << area, _ATTACKING, out, count)
        return listed(int(((key >> shift) & 3) == 1) << area, _PASSED, out, count)

    points = sorted(slot, key=slot.__getitem__)
    return Network(
        weights=Path(__file__).with_suffix(".weights"),
        images=[[*(slot[image(*own)] for own in points), area] for image in grid.symmetries()],
        kinds=_KINDS,
        sets=(32, 12),
        inputs=inputs,
        bound=area,
    )

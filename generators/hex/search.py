"""Hex for the prover: virtual connections, found by H-search.

A link joins two nodes, which are empty cells, groups of stones or edges, and needs only the empty
cells of its carrier. A full link holds even if the opponent moves first; a half one needs a move.
"""

from collections.abc import Callable

from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer,
    count_bits,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.search import PROOF_NUMBERS, UNIT, Pair, Tactics, least_pair, offer

from ..common.placing import PlacingGame
from .filling import RING, build_fill

MAX_CELLS = 60

_SECOND = 1 << 62  # in `other`: the second player is to move
_FULLS, _HALVES, _QUEUE = 8, 16, 8192
# What is kept of each pair of nodes.
_FULL_COUNT, _HALF_COUNT, _COMMON, _FULL = range(4)
_HALF = _FULL + _FULLS
_PAIR = _HALF + _HALVES
_NO_LINK = -1


@kernel
def _covered(links: Buffer, start: int, count: int, carrier: int) -> bool:
    found = False
    for at in range(start, start + count):
        found |= links[at] & ~carrier == 0
    return found


@kernel
def _add_full(links: Buffer, pair: int, carrier: int) -> bool:
    """Returns whether it is new."""
    count, at = links[pair + _FULL_COUNT], 0
    if _covered(links, pair + _FULL, count, carrier):
        return False
    while at < count and carrier & ~links[pair + _FULL + at]:
        at += 1
    if at < _FULLS:
        links[pair + _FULL + at], links[pair + _FULL_COUNT] = carrier, max(count, at + 1)
    return at < _FULLS


@kernel
def _add_half(links: Buffer, pair: int, carrier: int) -> int:
    """If no one cell now breaks all the half links, the carrier of a full one; else _NO_LINK."""
    count, common = links[pair + _HALF_COUNT], links[pair + _COMMON]
    if _covered(links, pair + _FULL, links[pair + _FULL_COUNT], carrier) or _covered(
        links, pair + _HALF, count, carrier
    ):
        return _NO_LINK
    if count < _HALVES // 2 or (count < _HALVES and common & ~carrier):
        links[pair + _HALF + count], links[pair + _HALF_COUNT] = carrier, count + 1
        links[pair + _COMMON] = common & carrier
    if common & carrier:
        return _NO_LINK
    shared = carrier
    while shared:
        # The half link that adds the fewest cells for each that it takes from those shared.
        best, least = 0, 1 << 30
        for at in range(pair + _HALF, pair + _HALF + count):
            removed = count_bits(shared & ~links[at])
            cost = 16 * (1 + count_bits(links[at] & ~carrier)) // max(removed, 1)
            if removed and cost < least:
                best, least = links[at], cost
        shared, carrier = shared & best, carrier | best
    return carrier


def _build_connect(width: int, height: int) -> Callable[[int, int, int], int]:
    area, nodes = width * height, width * height + 2
    cells = [(x, y) for y in range(height) for x in range(width)]

    def bits(chosen: list[tuple[int, int]]) -> int:
        return sum(1 << x + y * width for x, y in set(chosen) & set(cells))

    near = ConstArray(bits([(x + dx, y + dy) for dx, dy in RING]) for x, y in cells)
    borders = ((1, 0), (1, height - 1), (0, 0), (0, width - 1))
    edges = ConstArray(bits([cell for cell in cells if cell[axis] == end]) for axis, end in borders)
    size, goal = nodes * nodes * _PAIR, (area * nodes + area + 1) * _PAIR

    @kernel
    def touched(stones: int, first: int) -> int:
        """Some cells, and every cell next to a chain of stones from them."""
        rest, done = first & stones, 0
        while rest:
            first, done = first | near[lowest_bit(rest)], done | rest & -rest
            rest = first & stones & ~done
        return first

    @large_kernel
    def connect(stones: int, empty: int, side: int) -> int:
        """The cells that break every half link between a side's edges.

        So 0 if they are fully linked, and _NO_LINK if there is no link.
        """
        links, partners, queue = buffer(size), buffer(nodes), buffer(_QUEUE)
        for pair in range(0, size, _PAIR):
            links[pair + _FULL_COUNT], links[pair + _HALF_COUNT], links[pair + _COMMON] = 0, 0, -1
        for node in range(nodes):
            partners[node] = 0
        head = tail = 0
        loose = stones
        for node in range(nodes - 1, -1, -1):
            if node >= area:
                around = touched(stones, edges[2 * side + node - area])
                if node == area and around & stones & ~loose:
                    return 0
            elif loose >> node & 1:
                around = touched(stones, 1 << node)
            else:
                around = near[node] & (1 << node) - 1 if empty >> node & 1 else 0
            loose, around = loose & ~around, around & empty
            while around:
                other, around = lowest_bit(around), around & around - 1
                pair = min(node, other) * nodes + max(node, other)
                _add_full(links, pair * _PAIR, 0)
                queue[2 * tail], queue[2 * tail + 1], tail = pair, 0, tail + 1

        while head < tail:
            pair, first, head = queue[2 * head], queue[2 * head + 1], head + 1
            low, high = pair // nodes, pair % nodes
            for middle, start in ((low, high), (high, low)):
                rest = partners[middle] & ~first & ~(1 << start) if middle < area else 0
                key = empty & 1 << middle
                while rest:
                    end, rest = lowest_bit(rest), rest & rest - 1
                    via = (min(middle, end) * nodes + max(middle, end)) * _PAIR
                    joined = min(start, end) * nodes + max(start, end)
                    for at in range(via + _FULL, via + _FULL + links[via + _FULL_COUNT]):
                        carrier = first | links[at] | key
                        if links[at] & (first | 1 << start):
                            continue
                        if key:
                            carrier = _add_half(links, joined * _PAIR, carrier)
                        if carrier != _NO_LINK and _add_full(links, joined * _PAIR, carrier):
                            if joined * _PAIR == goal:
                                return 0
                            if 2 * tail < _QUEUE:
                                queue[2 * tail], queue[2 * tail + 1] = joined, carrier
                                tail += 1
            partners[low] |= 1 << high
            partners[high] |= 1 << low
        return links[goal + _COMMON]

    return connect


def tactics(game: PlacingGame, swap: bool) -> Tactics:
    width, height = game.grid.width, game.grid.height
    full, connect = (1 << game.grid.area) - 1, _build_connect(width, height)
    offsets = [(2 * x - width + 1, 2 * y - height + 1) for x, y in game.grid.cells()]
    remoteness = ConstArray(
        UNIT * (dx * dx + dx * dy + dy * dy) // (2 * width) for dx, dy in offsets
    )
    mirrored = ConstArray(x * width + y for x, y in game.grid.cells())
    least, fill = least_pair(game.cell_images(), 8), build_fill(width, height)

    @kernel
    def filled(own: int, other: int) -> tuple[int, int, int]:
        """Both sides' stones, and the side to move. While a swap may come, nothing is filled."""
        side, other = int(other >= _SECOND), other & full
        if swap and not own:
            return own, other, side
        xs, os = fill(other if side else own, own if side else other)
        return (os, xs, side) if side else (xs, os, side)

    @kernel
    def must_play(own: int, other: int, side: int) -> int:
        empty = full & ~(own | other)
        return empty & connect(other, empty, 1 - side)

    @kernel
    def bounds(own: int, other: int, wanted: int) -> Pair:
        if swap and not own and full > 1:
            return -1, 1
        own, other, side = filled(own, other)
        if connect(own, full & ~(own | other), side) != _NO_LINK:
            return 1, 1
        return -1, 1

    @kernel
    def moves(own: int, other: int, out: Buffer) -> int:
        at = 0
        if swap and not own and other >= _SECOND:
            at = offer(out, at, 0, 1 << mirrored[lowest_bit(other)], 0, 0)
        own, other, side = filled(own, other)
        rest = must_play(own, other, side)
        while rest:
            cell, rest = lowest_bit(rest), rest & rest - 1
            at = offer(out, at, other, own | 1 << cell | _SECOND * (1 - side), 0, remoteness[cell])
        return at

    @kernel
    def identity(own: int, other: int) -> Pair:
        own, other, side = filled(own, other)
        first, second = least(own, other)
        return first, second | _SECOND * side

    @kernel
    def estimate(own: int, other: int) -> int:
        """The fewer moves a side has left to try, the worse for it."""
        own, other, side = filled(own, other)
        return UNIT * count_bits(must_play(own, other, side))

    def enter(key: int) -> tuple[int, int, int]:
        own, other = game.sides(key)
        return own, other | _SECOND * (key >> game.stage_shift & 1), 0

    return Tactics(
        bits=63,
        enter=enter,
        bounds=bounds,
        moves=moves,
        identity=identity,
        estimate=estimate,
        method=PROOF_NUMBERS,
        lemmas=("dead cells", "virtual connections"),
        draws=False,
        leaf_nodes=1 << 9,
    )

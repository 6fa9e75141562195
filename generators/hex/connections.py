"""Virtual connections, found by H-search.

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

from .filling import RING

_FULLS, _HALVES, _QUEUE = 8, 16, 8192
# What is kept of each pair of nodes.
_FULL_COUNT, _HALF_COUNT, _COMMON, _FULL = range(4)
_HALF = _FULL + _FULLS
_PAIR = _HALF + _HALVES
NO_LINK = -1


@kernel
def _covered(links: Buffer, start: int, count: int, carrier: int) -> bool:
    found = False
    for at in range(start, start + count):
        found |= (links[at] & ~carrier) == 0
    return found


@kernel
def _add_full(links: Buffer, pair: int, carrier: int) -> bool:
    """Returns whether it is new."""
    count = links[pair + _FULL_COUNT]
    at = 0
    if _covered(links, pair + _FULL, count, carrier):
        return False
    while at < count and carrier & ~links[pair + _FULL + at]:
        at += 1
    if at < _FULLS:
        links[pair + _FULL + at], links[pair + _FULL_COUNT] = carrier, max(count, at + 1)
    return at < _FULLS


@kernel
def _add_half(links: Buffer, pair: int, carrier: int) -> int:
    """If no one cell now breaks all the half links, the carrier of a full one; else NO_LINK."""
    count, common = links[pair + _HALF_COUNT], links[pair + _COMMON]
    if _covered(links, pair + _FULL, links[pair + _FULL_COUNT], carrier) or _covered(
        links, pair + _HALF, count, carrier
    ):
        return NO_LINK
    if count < _HALVES // 2 or (count < _HALVES and common & ~carrier):
        links[pair + _HALF + count] = carrier
        links[pair + _HALF_COUNT] = count + 1
        links[pair + _COMMON] = common & carrier
    if common & carrier:
        return NO_LINK
    shared = carrier
    while shared:
        # The half link that adds the fewest cells for each that it takes from those shared.
        best, least = 0, 1 << 30
        for at in range(pair + _HALF, pair + _HALF + count):
            removed = count_bits(shared & ~links[at])
            cost = 16 * (1 + count_bits(links[at] & ~carrier)) // max(removed, 1)
            if removed and cost < least:
                best, least = links[at], cost
        shared = shared & best
        carrier = carrier | best
    return carrier


def build_connect(width: int, height: int) -> Callable[[int, int, int], int]:
    area = width * height
    nodes = width * height + 2
    cells = [(x, y) for y in range(height) for x in range(width)]

    def bits(chosen: list[tuple[int, int]]) -> int:
        return sum(1 << (x + y * width) for x, y in set(chosen) & set(cells))

    near = ConstArray(bits([(x + dx, y + dy) for dx, dy in RING]) for x, y in cells)
    borders = ((1, 0), (1, height - 1), (0, 0), (0, width - 1))
    edges = ConstArray(bits([cell for cell in cells if cell[axis] == end]) for axis, end in borders)
    size = nodes * nodes * _PAIR
    goal = (area * nodes + area + 1) * _PAIR

    @kernel
    def touched(stones: int, first: int) -> int:
        """Some cells, and every cell next to a chain of stones from them."""
        rest, done = first & stones, 0
        while rest:
            first = first | near[lowest_bit(rest)]
            done = done | (rest & -rest)
            rest = first & stones & ~done
        return first

    @large_kernel
    def connect(stones: int, empty: int, side: int) -> int:
        """The cells that break every half link between a side's edges.

        So 0 if they are fully linked, and NO_LINK if there is no link.
        """
        links = buffer(size)
        partners = buffer(nodes)
        queue = buffer(_QUEUE)
        for pair in range(0, size, _PAIR):
            links[pair + _FULL_COUNT] = 0
            links[pair + _HALF_COUNT] = 0
            links[pair + _COMMON] = -1
        for node in range(nodes):
            partners[node] = 0
        head = tail = 0
        loose = stones
        for node in range(nodes - 1, -1, -1):
            if node >= area:
                around = touched(stones, edges[2 * side + node - area])
                if node == area and around & stones & ~loose:
                    return 0
            elif (loose >> node) & 1:
                around = touched(stones, 1 << node)
            else:
                around = near[node] & ((1 << node) - 1) if (empty >> node) & 1 else 0
            loose, around = loose & ~around, around & empty
            while around:
                other = lowest_bit(around)
                around = around & (around - 1)
                pair = min(node, other) * nodes + max(node, other)
                _add_full(links, pair * _PAIR, 0)
                queue[2 * tail] = pair
                queue[2 * tail + 1] = 0
                tail = tail + 1

        while head < tail:
            pair = queue[2 * head]
            first = queue[2 * head + 1]
            head = head + 1
            low = pair // nodes
            high = pair % nodes
            for middle, start in ((low, high), (high, low)):
                rest = partners[middle] & ~first & ~(1 << start) if middle < area else 0
                pivot = empty & (1 << middle)
                while rest:
                    end = lowest_bit(rest)
                    rest = rest & (rest - 1)
                    via = (min(middle, end) * nodes + max(middle, end)) * _PAIR
                    joined = min(start, end) * nodes + max(start, end)
                    for at in range(via + _FULL, via + _FULL + links[via + _FULL_COUNT]):
                        carrier = first | links[at] | pivot
                        if links[at] & (first | (1 << start)):
                            continue
                        if pivot:
                            carrier = _add_half(links, joined * _PAIR, carrier)
                        if carrier != NO_LINK and _add_full(links, joined * _PAIR, carrier):
                            if joined * _PAIR == goal:
                                return 0
                            if 2 * tail < _QUEUE:
                                queue[2 * tail], queue[2 * tail + 1] = joined, carrier
                                tail += 1
            partners[low] |= 1 << high
            partners[high] |= 1 << low
        return links[goal + _COMMON]

    return connect

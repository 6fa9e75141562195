"""Go for the prover."""

from tablebase.game.kernel import Buffer, Memo, count_bits, kernel
from tablebase.game.logic import Board, Child
from tablebase.game.search import Bounds, Heuristics, Lemmas

from .life import build_living, build_territory
from .network import network
from .rules import GoRules
from .walls import build_wins_all

_LAST = 1 << 10


def lemmas(rules: GoRules) -> Lemmas:
    codec = rules.codec
    unpack, canonical = codec.unpack, codec.symmetry.canonical
    area, shift = codec.grid.area, codec.stage_shift
    living, territory = build_living(rules), build_territory(rules)

    memo = Memo(1 << (area - 1))
    wins_all, place = build_wins_all(rules, memo), rules.place
    full = (1 << area) - 1

    @kernel
    def can_win_all(own: int, other: int, ko: int) -> bool:
        points = full & ~(own | other | ko)
        while points:
            child = place(own, other, points & -points)
            points &= points - 1
            invaders, stones, _ = unpack(child)
            if child >= 0 and wins_all(stones, invaders):
                return True
        return False

    @kernel
    def bounds(key: int, nothing: int) -> Bounds:
        own, other, ko = unpack(key)
        # After a pass, the mover could end the game before the other has cleared anything.
        has_passed = ((key >> shift) & 3) == 1
        if not has_passed and wins_all(other, own):
            return -area, -area
        if can_win_all(own, other, ko):
            return area, area
        if not living(own) and not living(other):
            return -area, area
        # Which points are paired depends on their order, and mirror images must agree.
        own, other, ko = unpack(canonical(key))
        ours, theirs = living(own), living(other)
        if ours:
            ours = territory(ours, other, own | ko)
        if theirs and not has_passed:
            theirs = territory(theirs, own, other)
        return 2 * count_bits(ours) - area, area - 2 * count_bits(theirs)

    return Lemmas(("life and territory", "walls"), bounds, memo_bytes=8 * memo.words)


def heuristics(rules: GoRules) -> Heuristics:
    beside, flood = rules.beside, rules.flood
    grid, slot = rules.codec.grid, rules.codec.slot
    unpack = rules.codec.unpack
    area = grid.area
    full = (1 << area) - 1
    inside = sum(
        1 << at for (x, y), at in slot.items() if 0 < x < grid.width - 1 and 0 < y < grid.height - 1
    )

    @kernel
    def strength(stones: int, empty: int, in_atari: int) -> int:
        """Stones and liberties count for a side, and each chain against it."""
        liberties = beside(stones) & empty
        total = 3 * count_bits(stones) + 2 * count_bits(stones & inside) + 2 * count_bits(liberties)
        while stones:
            chain = flood(stones & -stones, stones)
            stones ^= chain
            own = beside(chain) & empty
            total -= 2 if own & (own - 1) else 2 + in_atari * (1 + count_bits(chain))
        return total

    @kernel
    def order(board: Board, move: int, child: Child, mask: int, notes: Buffer) -> int:
        if move == area:
            return _LAST
        other, own, _ = unpack(child[0])
        empty = full & ~(own | other)
        return strength(other, empty, 1) - strength(own, empty, 5)

    def headway(key: int) -> int:
        """The largest chain of the side that has moved. Every lemma's win makes one grow."""
        _, stones, _ = unpack(key)
        return max(count_bits(flood(stones & (1 << point), stones)) for point in range(area))

    plain = Heuristics(order=order, headway=headway)
    if grid.size == "5x5":
        return plain._replace(leaf_nodes=1 << 15, network=network(rules))
    return plain

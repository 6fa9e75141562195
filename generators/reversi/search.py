"""Reversi for the prover. It has no lemma: all depends on trying good moves first."""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel, lowest_bit
from tablebase.game.search import NO_TT, Pair, Tactics, least_pair, offer, signed

from .discs import build_flips, build_options, margin

_UNORDERED, _SMALL, _GLANCE_FROM = 5, 7, 12  # empty cells


def tactics(grid: Grid, enter: Callable[[int], tuple[int, int, int]]) -> Tactics:
    options, flips, area = build_options(grid), build_flips(grid), grid.area
    width, right, bottom, cells = grid.width, grid.width - 1, grid.height - 1, grid.cells()

    def where(test: Callable[[int, int], bool]) -> int:
        """By a cell's distances from the nearer side, and from the nearer of top and bottom."""
        chosen = (test(min(x, right - x), min(y, bottom - y)) for x, y in cells)
        return signed(sum(fits << at for at, fits in enumerate(chosen)), area)

    full, corners = where(lambda x, y: True), where(lambda x, y: x + y == 0)
    border = where(lambda x, y: x * y == 0)
    not_right = signed(sum((x < right) << at for at, (x, _) in enumerate(cells)), area)
    not_bottom = (1 << area - width) - 1
    quarter = [(2 * x < right, 2 * y < bottom) for x, y in cells]
    quarters = ConstArray(
        sum((other == own) << at for at, other in enumerate(quarter)) for own in quarter
    )
    images = [[x + y * width for x, y in (f(*cell) for cell in cells)] for f in grid.symmetries()]

    @kernel
    def bounds(own: int, other: int, wanted: int) -> Pair:
        empty = full & ~(own | other)
        ours, theirs = count_bits(own), count_bits(other)
        if empty & empty - 1:
            if options(own, other) or options(other, own):
                return -area, area
        elif empty:
            turned = count_bits(flips(own, other, lowest_bit(empty)))
            lost = 0 if turned else count_bits(flips(other, own, lowest_bit(empty)))
            ours, theirs = ours + turned + (turned > 0) - lost, theirs - turned + lost + (lost > 0)
        return margin(ours, theirs, area), margin(ours, theirs, area)

    @kernel
    def moves(own: int, other: int, out: Buffer) -> int:
        rest, empty, at = options(own, other), full & ~(own | other), 0
        if not rest:
            return offer(out, 0, other, own, 0, 0)
        ordered = count_bits(empty) > _UNORDERED and rest & rest - 1
        while rest:
            cell, disc = lowest_bit(rest), rest & -rest
            rest, turned = rest ^ disc, flips(own, other, cell)
            after, left = own | turned | disc, other ^ turned
            # The last move in a corner of the board is worth having; and so are few replies.
            cost = -4 * (count_bits(empty & quarters[cell]) & 1) - 8 * (disc & corners != 0)
            if ordered:
                replies = options(left, after)
                cost += 12 * (count_bits(replies) + count_bits(replies & corners))
            at = offer(out, at, left, after, 0, cost)
        return at

    @kernel
    def effort(own: int, other: int) -> int:
        empty = area - count_bits(own | other)
        return NO_TT if empty <= _SMALL else min(max(empty - _GLANCE_FROM + 3, 0) // 3, 8)

    @kernel
    def beside(discs: int) -> int:
        return (discs & not_right) << 1 | discs >> 1 & not_right

    @kernel
    def upright(discs: int) -> int:
        return discs << width | discs >> width & not_bottom

    @kernel
    def around(cells: int) -> int:
        cells |= beside(cells)
        return (cells | upright(cells)) & full

    @kernel
    def worth(own: int, other: int, frontier: int, risky: int) -> int:
        """The weights are a least-squares fit to solved positions of 6x6."""
        moves, anchored = options(own, other), own & corners
        for _ in range(3):
            anchored |= (beside(anchored) | upright(anchored)) & own & border
        return (
            11 * count_bits(moves)
            + 15 * count_bits(moves & ~risky)
            + 50 * count_bits(moves & corners)
            + 80 * count_bits(own & corners)
            + 36 * count_bits(anchored)
            - 22 * count_bits(own & risky)
            - 20 * count_bits(own & frontier)
            - 8 * count_bits(own & border)
            + 8 * count_bits(own)
        )

    @kernel
    def estimate(own: int, other: int) -> int:
        empty = full & ~(own | other)
        frontier, risky = around(empty), around(empty & corners)
        return 32 + worth(own, other, frontier, risky) - worth(other, own, frontier, risky)

    return Tactics(
        bits=area,
        enter=enter,
        bounds=bounds,
        moves=moves,
        identity=least_pair(images, 10),
        effort=effort,
        estimate=estimate,
        leaf_nodes=1 << 21,
    )

"""Reversi for the prover. Nearly all depends on trying good moves first."""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel, lowest_bit
from tablebase.game.logic import Board, Child
from tablebase.game.search import NO_TT, Bounds, Heuristics, Lemmas
from tablebase.game.symmetry import least_pair

from .rules import build_flips, build_options

_UNORDERED, _SMALL, _LOOKAHEAD_FROM = 5, 7, 12  # empty cells
_MIRRORED = 10  # discs, beyond which mirror images seldom meet


def _where(grid: Grid, test: Callable[[int, int], bool]) -> int:
    """The cells that pass a test of their distances from the nearer side, and the nearer end."""
    right, bottom = grid.width - 1, grid.height - 1
    chosen = (test(min(x, right - x), min(y, bottom - y)) for x, y in grid.cells())
    return sum(fits << at for at, fits in enumerate(chosen))


def lemmas(grid: Grid) -> Lemmas:
    flips = build_flips(grid)
    area = grid.area
    full = (1 << grid.area) - 1
    images = [
        [x + y * grid.width for x, y in (image(*cell) for cell in grid.cells())]
        for image in grid.symmetries()
    ]

    @kernel
    def bounds(own: int, other: int) -> Bounds:
        """One empty cell goes to the mover if that is legal, and otherwise to the opponent."""
        empty = full & ~(own | other)
        if empty & (empty - 1):
            return -area, area
        ours = count_bits(own)
        turned = count_bits(flips(own, other, lowest_bit(empty)))
        if turned:
            ours += turned + 1
        else:
            ours -= count_bits(flips(other, own, lowest_bit(empty)))
        return 2 * ours - area, 2 * ours - area

    return Lemmas(("last cell",), bounds, equivalent=least_pair(images, _MIRRORED))


def _build_evaluate(grid: Grid) -> Callable[[int, int], int]:
    options = build_options(grid)
    width = grid.width
    full = (1 << grid.area) - 1
    corners = _where(grid, lambda x, y: x + y == 0)
    border = _where(grid, lambda x, y: x * y == 0)
    not_right = sum((x < width - 1) << at for at, (x, _) in enumerate(grid.cells()))
    not_bottom = (1 << (grid.area - width)) - 1

    @kernel
    def beside(discs: int) -> int:
        return ((discs & not_right) << 1) | ((discs >> 1) & not_right)

    @kernel
    def upright(discs: int) -> int:
        return (discs << width) | ((discs >> width) & not_bottom)

    @kernel
    def around(cells: int) -> int:
        cells |= beside(cells)
        return (cells | upright(cells)) & full

    @kernel
    def worth(own: int, other: int, frontier: int, risky: int) -> int:
        """The weights are a least-squares fit to solved positions of 6x6."""
        moves = options(own, other)
        anchored = own & corners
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
    def evaluate(own: int, other: int) -> int:
        empty = full & ~(own | other)
        frontier, risky = around(empty), around(empty & corners)
        return 32 + worth(own, other, frontier, risky) - worth(other, own, frontier, risky)

    return evaluate


def heuristics(grid: Grid) -> Heuristics:
    options = build_options(grid)
    area = grid.area
    full = (1 << grid.area) - 1
    corners = _where(grid, lambda x, y: x + y == 0)
    quarter = [(2 * x < grid.width - 1, 2 * y < grid.height - 1) for x, y in grid.cells()]
    quarters = ConstArray(
        sum((other == own) << at for at, other in enumerate(quarter)) for own in quarter
    )

    @kernel
    def order(board: Board, cell: int, child: Child, mask: int, notes: Buffer) -> int:
        """The last move in a quarter of the board is worth having; and so are few replies."""
        empty = full & ~(board[0] | board[1])
        cost = -4 * (count_bits(empty & quarters[cell]) & 1) - 8 * ((corners >> cell) & 1)
        if count_bits(empty) > _UNORDERED and mask & (mask - 1):
            replies = options(child[0], child[1])
            cost += 12 * (count_bits(replies) + count_bits(replies & corners))
        return cost

    @kernel
    def lookahead(own: int, other: int) -> int:
        empty = area - count_bits(own | other)
        return NO_TT if empty <= _SMALL else min(max(empty - _LOOKAHEAD_FROM + 3, 0) // 3, 8)

    evaluate = _build_evaluate(grid)
    return Heuristics(order=order, lookahead=lookahead, evaluate=evaluate, leaf_nodes=1 << 21)

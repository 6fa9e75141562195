"""Connect Four for the prover. A state is two bitboards, with a spare bit above each column."""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel, lowest_bit
from tablebase.game.search import NO_TT, Pair, Tactics, offer
from tablebase.game.symmetry import shuffle

from ..common.stones import line_finder

_MIRRORED = 14  # stones, beyond which mirror images seldom meet
_SMALL = 7  # empty cells


def tactics(grid: Grid, length: int, enter: Callable[[int], tuple[int, int, int]]) -> Tactics:
    width, height, stride = grid.width, grid.height, grid.height + 1
    feet = sum(1 << x * stride for x in range(width))
    guards, board = feet << height, feet * ((1 << height) - 1)
    odd_rows = feet * sum(1 << y for y in range(0, height, 2))
    has_line, area = line_finder(grid, length), grid.area
    mirror = shuffle({x * stride + y: (width - 1 - x) * stride + y for x, y in grid.cells()})
    number = {cell: at for at, cell in enumerate(grid.cells())}
    crossings = [cell for line in grid.lines(length) for cell in line]
    worth = ConstArray(
        crossings.count(number.get(divmod(bit, stride), -1)) for bit in range(width * stride)
    )

    @kernel
    def gaps(stones: int, step: int) -> int:
        found = 0
        for gap in range(length):
            run = -1
            for i in range(length):
                if i != gap:
                    run &= stones << max(gap - i, 0) * step >> max(i - gap, 0) * step
            found |= run
        return found

    @kernel
    def wins(stones: int, empty: int) -> int:
        """The empty cells that would complete a line."""
        upright = -1
        for i in range(1, length):
            upright &= stones << i
        slanted = gaps(stones, stride - 1) | gaps(stones, stride + 1)
        return (upright | gaps(stones, stride) | slanted) & empty

    @kernel
    def followed(own: int, other: int, empty: int, playable: int) -> int:
        """The most that the mover gets if the other always answers on top."""
        from_odd = guards - (playable & odd_rows) & board
        seconds = empty & (from_odd ^ odd_rows)
        stops = wins(other, empty) & seconds
        reached = (stops | guards) - feet & ~stops & empty  # below each column's lowest stop
        # Columns that would end on the mover's stone must come in pairs, foot against foot.
        uneven = guards >> 1 & reached & ~seconds
        if count_bits(uneven) & 1:
            return 1
        uneven = (uneven << 1) - (uneven >> height - 1)
        answers = (seconds ^ uneven) & reached & ~playable
        if has_line(own | reached & ~answers):
            return 1
        return -1 if stops or has_line(other | answers) else 0

    @kernel
    def bounds(own: int, other: int, wanted: int) -> Pair:
        empty, playable = board & ~(own | other), (own | other) + feet & board
        if not empty:
            return 0, 0
        if wins(own, empty) & playable:
            return 1, 1
        return -1, followed(own, other, empty, playable)

    @kernel
    def moves(own: int, other: int, out: Buffer) -> int:
        empty, playable = board & ~(own | other), (own | other) + feet & board
        threats = wins(other, empty)
        forced, at = threats & playable, 0
        rest = 0 if forced & forced - 1 else (forced or playable) & ~(threats >> 1)
        # At the end, the first player gets the odd rows and the second the even.
        ours = odd_rows ^ -(count_bits(own | other) & 1)
        while rest:
            stone, cell = rest & -rest, lowest_bit(rest)
            rest ^= stone
            made = wins(own | stone, empty ^ stone) & ~(threats << 1)
            merit = (
                2 * count_bits(made) + count_bits(made & ours) + 4 * count_bits(made & made >> 1)
            )
            at = offer(out, at, other, own | stone, 0, -8 * merit - worth[cell])
        return at

    @kernel
    def identity(own: int, other: int) -> Pair:
        if count_bits(own | other) <= _MIRRORED:
            first, second = mirror(own), mirror(other)
            if first < own or (first == own and second < other):
                return first, second
        return own, other

    return Tactics(
        bits=max(width * stride, length * (stride + 1)) + 1,
        enter=enter,
        bounds=bounds,
        moves=moves,
        identity=identity,
        effort=kernel(lambda own, other: NO_TT if area - count_bits(own | other) <= _SMALL else 0),
        lemmas=("threats", "follow-up"),
        leaf_nodes=1 << 20,
    )

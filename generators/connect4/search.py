"""Connect Four for the prover."""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel
from tablebase.game.logic import DRAWN, LOST, WON, Board, Child
from tablebase.game.search import NO_TT, Bounds, Heuristics, Lemmas
from tablebase.game.symmetry import shuffle

from .rules import build_has_line, build_runs, feet_of

_MIRRORED = 14  # stones, beyond which mirror images seldom meet
_SMALL = 7  # empty cells, up to which a board is quicker to search again than to look up
_SETTLES = -1 << 20


def _build_wins(grid: Grid, length: int) -> Callable[[int, int], int]:
    stride = grid.height + 1

    @kernel
    def gaps(stones: int, step: int) -> int:
        found = 0
        for gap in range(length):
            run = -1
            for i in range(length):
                if i != gap:
                    run &= (stones << (max(gap - i, 0) * step)) >> (max(i - gap, 0) * step)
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

    return wins


def _build_followed(grid: Grid, length: int) -> Callable[[int, int, int, int], int]:
    height, feet = grid.height, feet_of(grid)
    guards = feet << height
    board = feet * ((1 << height) - 1)
    odd_rows = feet * sum(1 << y for y in range(0, height, 2))
    wins = _build_wins(grid, length)
    has_line = build_has_line(grid, length)

    @kernel
    def followed(own: int, other: int, empty: int, playable: int) -> int:
        """The most that the mover gets if the other always answers on top."""
        from_odd = (guards - (playable & odd_rows)) & board
        seconds = empty & (from_odd ^ odd_rows)
        stops = wins(other, empty) & seconds
        reached = ((stops | guards) - feet) & ~stops & empty  # below each column's lowest stop
        # Columns that would end on the mover's stone must come in pairs, foot against foot.
        uneven = (guards >> 1) & reached & ~seconds
        is_unpaired = count_bits(uneven) & 1
        uneven = (uneven << 1) - (uneven >> (height - 1))
        answers = (seconds ^ uneven) & reached & ~playable
        # Without branches, several boards can be judged at once.
        may_win = is_unpaired | has_line(own | (reached & ~answers))
        loses = (stops != 0) | has_line(other | answers)
        return WON if may_win else LOST if loses else DRAWN

    return followed


def lemmas(grid: Grid, length: int) -> Lemmas:
    width, stride = grid.width, grid.height + 1
    feet = feet_of(grid)
    board = feet * ((1 << grid.height) - 1)
    wins, followed = _build_wins(grid, length), _build_followed(grid, length)
    mirror = shuffle({x * stride + y: (width - 1 - x) * stride + y for x, y in grid.cells()})

    @kernel
    def bounds(own: int, other: int) -> Bounds:
        empty = board & ~(own | other)
        playable = ((own | other) + feet) & board
        if wins(own, empty) & playable:
            return WON, WON
        return LOST, followed(own, other, empty, playable)

    @kernel
    def prune(own: int, other: int) -> int:
        """A threat must be answered, and no disc may go just below one."""
        threats = wins(other, board & ~(own | other))
        forced = threats & ((own | other) + feet)
        if forced & (forced - 1):
            return 0
        return (forced or board) & ~(threats >> 1)

    @kernel
    def equivalent(own: int, other: int) -> Board:
        if count_bits(own | other) <= _MIRRORED:
            first, second = mirror(own), mirror(other)
            if first < own or (first == own and second < other):
                return first, second
        return own, other

    return Lemmas(("threats", "follow-up"), bounds, prune, equivalent)


def timed_lemmas(grid: Grid, length: int) -> Lemmas:
    """For scores that count the empty cells. `prune` drops only moves that lose at once."""
    untimed = lemmas(grid, length)
    plain = untimed.bounds
    area = grid.area
    assert plain

    @kernel
    def bounds(own: int, other: int) -> Bounds:
        empty = area - count_bits(own | other)
        low, high = plain(own, other)
        if low == WON:
            return empty, empty
        return 1 - empty, max(empty - 2, 0) if high == WON else high

    return untimed._replace(bounds=bounds)


def heuristics(grid: Grid, length: int) -> Heuristics:
    stride = grid.height + 1
    area = grid.area
    wins, runs = _build_wins(grid, length), build_runs(length)
    followed = _build_followed(grid, length)
    feet = feet_of(grid)
    cells = feet * ((1 << grid.height) - 1)
    number = {cell: at for at, cell in enumerate(grid.cells())}
    crossings = [cell for line in grid.lines(length) for cell in line]
    # The weights here and in `prepare` were fitted to the size of searches on 7x6.
    worth = ConstArray(
        6 * crossings.count(number.get(divmod(bit, stride), -1)) + 8 * (bit % stride)
        for bit in range(grid.width * stride)
    )
    column_of = ConstArray(bit // stride for bit in range(grid.width * stride))
    lanes = grid.width + -grid.width % 4  # whole vectors
    columns = ConstArray(cells & (((1 << stride) - 1) << (x * stride)) for x in range(lanes))

    @kernel
    def lines_within(free: int) -> int:
        straight = count_bits(runs(free, 1)) + count_bits(runs(free, stride))
        return straight + count_bits(runs(free, stride - 1)) + count_bits(runs(free, stride + 1))

    @kernel
    def prepare(own: int, other: int, bound: int, costs: Buffer) -> None:
        """A move that a lemma settles comes first. Then threats count, and lines taken away."""
        empty, playable = cells & ~(own | other), (own | other) + feet
        ours, theirs = wins(own, empty), wins(other, empty)
        for x in range(0 if theirs & playable else lanes):  # a forced move needs no cost
            stone = playable & columns[x]
            made = wins(own | stone, empty ^ stone)
            forced = made & (playable + stone)
            wasted = count_bits(ours & (stone << 1))
            settles = followed(other, own | stone, empty ^ stone, (playable + stone) & cells)
            is_double = (forced & ((forced - 1) | (made >> 1))) != 0
            made &= ~(theirs << 1)
            threats = 88 * count_bits(made) + 128 * (count_bits(made & (made >> 1)) - wasted)
            cost = 5 * lines_within(cells ^ own ^ stone) - threats
            costs[x] = _SETTLES if is_double | (settles < DRAWN + (bound <= 0)) else cost

    @kernel
    def order(board: Board, cell: int, child: Child, mask: int, costs: Buffer) -> int:
        return costs[column_of[cell]] - worth[cell] if mask & (mask - 1) else 0

    @kernel
    def lookahead(own: int, other: int) -> int:
        return NO_TT if area - count_bits(own | other) <= _SMALL else 0

    return Heuristics(order, prepare, lanes, lookahead, leaf_nodes=1 << 20)

"""Renju's fouls: an overline, two fours or two threes, unless the move makes five."""

from collections.abc import Callable

from tablebase.game.grid import Grid
from tablebase.game.kernel import (
    ConstArray,
    Memo,
    buffer,
    count_bits,
    highest_bit,
    in_words,
    kernel,
    large_kernel,
    lowest_bit,
    word,
)

from .line_counts import build_needs, build_openings
from .line_fouls import Fair, Fouls

# A view is one line through a cell: a bit for each cell up to five away, and it at _MIDDLE.
_MIDDLE, _VIEW = 5, 11
_WAYS = ((1, 0), (0, 1), (1, 1), (1, -1))
_FIVE, _FOUL, _FAIR = -1, -2, 0
_STRAIGHT = 3
_FOURS, _IS_OVERLINE, _IS_FIVE, _IS_KNOWN, _POINTS = 3, 4, 8, 16, 5
"""A view's pattern: its fours, three flags, and then the points that complete a three."""
_FRAMES = 3 * 256
_FEW = 2

_Judge = Callable[[int, int, int], int]
_IsFoul = Callable[[int, int, int], bool]


@kernel
def _run(stones: int) -> int:
    """How many unbroken stones pass through the middle of a view."""
    above = (stones + (1 << _MIDDLE)) & ~stones
    below = 1 << highest_bit(((~stones << 1) & ((2 << _MIDDLE) - 1)) | 1)
    return count_bits(above - below)


@large_kernel
def _fours(stones: int, empty: int) -> int:
    """How many fours in a view have its middle; _STRAIGHT for one that has two ways to five."""
    points = 0
    for point in range(_MIDDLE - 4, _MIDDLE + 5):
        if (empty >> point) & 1 and _run(stones | (1 << point)) == 5:
            points |= 1 << point
    return _STRAIGHT if points & (points >> 5) else count_bits(points)


@large_kernel
def _pattern(stones: int, empty: int) -> int:
    if _run(stones) >= 5:
        return _IS_KNOWN | (_IS_FIVE if _run(stones) == 5 else _IS_OVERLINE)
    fours = _fours(stones, empty)
    if fours:
        return _IS_KNOWN | (1 if fours == _STRAIGHT else fours)
    points = 0
    for i in range(_MIDDLE - 3, _MIDDLE + 4):
        if (empty >> i) & 1 and _fours(stones | (1 << i), empty ^ (1 << i)) == _STRAIGHT:
            points |= 1 << i
    return _IS_KNOWN | (points << _POINTS)


def _views(grid: Grid) -> list[list[int]]:
    """The cells of each cell's four views, with -1 for those off the board."""
    number = {cell: at for at, cell in enumerate(grid.cells())}
    return [
        [number.get((x + i * dx, y + i * dy), -1) for i in range(-_MIDDLE, _MIDDLE + 1)]
        for x, y in number
        for dx, dy in _WAYS
    ]


def _build_judge(grid: Grid) -> _Judge:
    views = _views(grid)
    rays = ConstArray(sum(1 << cell for cell in view if cell >= 0) for view in views)
    inside = ConstArray(sum(1 << i for i, cell in enumerate(view) if cell >= 0) for view in views)
    # A cell's bit in a view follows from how many columns or rows it lies from the middle.
    columns, rows = (ConstArray(own) for own in zip(*grid.cells(), strict=True))
    patterns = Memo(1 << (2 * _VIEW))

    @kernel
    @in_words
    def bit_of(seen: int, cell: int, way: int) -> int:
        along = rows[seen] - rows[cell] if way == 1 else columns[seen] - columns[cell]
        return 1 << (_MIDDLE + along)

    @kernel
    def in_view(bitboard: int, cell: int, way: int) -> int:
        found, rest = 0, bitboard & rays[4 * cell + way]
        while rest:
            found |= bit_of(lowest_bit(rest), cell, way)
            rest &= rest - 1
        return found

    @kernel
    @in_words
    def look_up(xs: int, os: int, view: int) -> int:
        stones = xs | (1 << _MIDDLE)
        empty = inside[view] & ~(stones | os)
        key = (stones << _VIEW) | empty
        if not patterns[key]:
            patterns[key] = _pattern(stones, empty)
        return patterns[key]

    @large_kernel
    def judge(xs: int, os: int, cell: int) -> int:
        """_FIVE, _FOUL or _FAIR; or, with threes in two lines, the points that complete them."""
        flags = fours = threes = points = 0
        for way in range(4):
            stones = in_view(xs, cell, way)
            if stones & (stones - 1):
                pattern = look_up(stones, in_view(os, cell, way), 4 * cell + way)
                flags |= pattern
                fours += pattern & _FOURS
                threes += pattern >> _POINTS != 0
                points |= word((pattern >> _POINTS) << (way * _VIEW))
        if flags & _IS_FIVE:
            return _FIVE
        return _FOUL if flags & _IS_OVERLINE or fours > 1 else points if threes > 1 else _FAIR

    return judge


def _build_is_foul(grid: Grid, judge: _Judge) -> _IsFoul:
    sight = ConstArray(cell for view in _views(grid) for cell in view)

    @large_kernel
    def is_foul(xs: int, os: int, cell: int) -> bool:
        # A three counts only if a point that completes it is fair, which may depend on threes.
        verdict = judge(xs, os, cell)
        stack, top = buffer(_FRAMES), 0
        while verdict > 0 or top:
            if verdict > 0:
                stack[top] = cell
                stack[top + 1] = verdict
                stack[top + 2] = 0
                top = top + 3
                xs |= 1 << cell
            else:
                way = lowest_bit(stack[top - 2]) // _VIEW
                stack[top - 2] &= stack[top - 2] - 1
                if verdict == _FAIR:
                    stack[top - 2] &= ~(((1 << _VIEW) - 1) << (way * _VIEW))
                    stack[top - 1] += 1
            if stack[top - 1] > 1 or not stack[top - 2]:
                top -= 3
                xs = xs ^ (1 << stack[top])
                verdict = _FOUL if stack[top + 2] > 1 else _FAIR
            else:
                cell = sight[4 * _VIEW * stack[top - 3] + lowest_bit(stack[top - 2])]
                verdict = judge(xs, os, cell)
        return verdict == _FOUL

    return is_foul


def _build_fair(grid: Grid, is_foul: _IsFoul) -> Fair:
    if not (lines := grid.lines(5)):
        return kernel(lambda xs, os, cells: cells)
    full = (1 << grid.area) - 1
    needs, openings = build_needs(lines, full), build_openings(lines, full)

    @large_kernel
    def fair(xs: int, os: int, cells: int) -> int:
        suspects = cells
        if count_bits(cells) > _FEW:
            # A foul makes at least a four, or else it has two stones in each of two lines.
            suspects &= needs(xs, os)[1] | openings(xs, os)[1]
        while suspects:
            cell = lowest_bit(suspects)
            suspects &= suspects - 1
            cells ^= int(is_foul(xs, os, cell)) << cell
        return cells

    return fair


def build_fouls(grid: Grid) -> Fouls:
    judge = _build_judge(grid)

    @kernel
    def seems_foul(xs: int, os: int, cell: int) -> bool:
        """Every three counts here. A stone of O's can then only take a four or a three away."""
        verdict = judge(xs, os, cell)
        return verdict > 0 or verdict == _FOUL

    return Fouls(_build_fair(grid, _build_is_foul(grid, judge)), _build_fair(grid, seems_foul))


def name_of_foul(grid: Grid, xs: int, os: int, cell: int) -> str:
    """Of a move that is one."""
    stones = xs | (1 << cell)
    sixes = (line for line in grid.lines(6) if cell in line)
    if any(all((stones >> own) & 1 for own in line) for line in sixes):
        return "an overline"
    return "two fours" if _build_judge(grid)(xs, os, cell) == _FOUL else "two threes"

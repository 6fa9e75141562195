"""Connect Four: k in a row, where stones fall to the foot of their column."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

from tablebase.game import scenes
from tablebase.game.family import Family, Options
from tablebase.game.grid import Cell, Grid
from tablebase.game.interface import WORD, PositionError
from tablebase.game.kernel import Buffer, kernel
from tablebase.game.scene import Label, Scene
from tablebase.game.search import Tactics
from tablebase.game.symmetry import BitMap, shuffle

from ..common.stones import StoneGame, Stones, line_finder
from .search import tactics


class Connect4(StoneGame):
    """A key has one field a column: a bit per disc from the foot (1 for O), then a marker bit."""

    symmetry = "the left-right mirror"
    notation = (
        "A board is its rows from the top, joined by /, with X (first), O (second) and . (empty). "
        "A move is a column, counted from 1 on the left; up to nine columns, 4453 is four moves."
    )

    def __init__(self, grid: Grid, length: int) -> None:
        self.grid, self._length = grid, length
        self.variant = f"connect4-{grid.size}" + f"-k{length}" * (length != 4)
        self.rules = (
            f"X, then O, take turns to drop a stone into a column of an upright {grid.size} "
            f"board, where it falls to the lowest empty cell. {self.line_rule(length)}"
        )
        self.symmetry_order = min(2, grid.width)
        self.stage_shift = grid.width * (grid.height + 1)
        self.last_stage = grid.area
        self.max_moves = grid.width
        self.max_text = grid.text_length
        self.move_pattern = rf"\d|{WORD}" if grid.width <= 9 else WORD
        # Mirrored columns lie side by side, so neighbouring keys have neighbouring children. The
        # outer columns matter least and come lowest, so neighbouring rows compress well.
        outside_in = sorted(range(grid.width), key=lambda x: -abs(2 * x - grid.width + 1))
        self._field = tuple(outside_in.index(x) * (grid.height + 1) for x in range(grid.width))
        self.start = self.pack({})

    def pack(self, stones: Stones) -> int:
        markers = sum(1 << field for field in self._field)
        # Adding the marker's own bit moves it up one; adding it twice leaves an O beneath.
        return markers + sum(1 + side << self._field[x] + y for (x, y), side in stones.items())

    def _move_columns(self, target: Callable[[int], int]) -> BitMap:
        rows = range(self.grid.height + 1)
        return {field + y: target(x) + y for x, field in enumerate(self._field) for y in rows}

    def key_symmetries(self) -> Iterable[BitMap]:
        yield self._move_columns(lambda x: self._field[x])
        yield self._move_columns(lambda x: self._field[-1 - x])

    @cached_property
    def _filled(self) -> Callable[[int], int]:
        """A kernel that gives the bits below each column's marker."""
        stride, feet = self.grid.height + 1, self.start
        rounds = self.grid.height.bit_length()

        @kernel
        def filled(key: int) -> int:
            for doubling in range(rounds):
                step = 1 << doubling
                key |= key >> step & feet * ((1 << stride - step) - 1)
            return key >> 1 & feet * ((1 << stride - 1) - 1)

        return filled

    def build_bitboard(self) -> Callable[[int, int], int]:
        filled, in_order = self._filled, shuffle(self._move_columns(lambda x: self.bit((x, 0))))

        @kernel
        def bitboard(key: int, side: int) -> int:
            return in_order(filled(key) & (key if side else ~key))

        return bitboard

    def build_completed(self) -> Callable[[int, int], bool]:
        has_line = line_finder(self.grid, self._length)

        @kernel
        def completed(stones: int, side: int) -> bool:
            return has_line(stones)

        return completed

    def build_children(self) -> Callable[[int, Buffer, Buffer, int], int]:
        filled, fields, feet, shift = self._filled, self._field, self.start, self.stage_shift
        width, column = self.grid.width, (1 << self.grid.height) - 1

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            side, markers = key >> shift & 1, filled(key) + feet
            for x in range(width):
                free = markers & column << fields[x]
                keys[at] = key + (1 << shift) + (free << side)
                moves[at] = x
                at += free != 0
            return at

        return children

    def build_tactics(self) -> Tactics:
        def enter(key: int) -> tuple[int, int, int]:
            side = key >> self.stage_shift & 1
            return self.bitboard(key, side), self.bitboard(key, 1 - side), 0

        return tactics(self.grid, self._length, enter)

    def move_names(self) -> Sequence[str]:
        return [str(x + 1) for x in range(self.grid.width)]

    def explain_illegal(self, key: int, move: str) -> str:
        if move in self.move_names():
            return "the column is full"
        apart = ", with spaces between moves" * (self.grid.width > 9)
        return f"columns run from 1 to {self.grid.width}{apart}"

    def check_layout(self, stones: Stones) -> None:
        for x, y in stones:
            if y and (x, y - 1) not in stones:
                raise PositionError("illegal", f"a disc floats in column {x + 1}")

    def last_stones(self, stones: Stones, side: int) -> Iterable[Cell]:
        return ((x, y) for x, y in super().last_stones(stones, side) if (x, y + 1) not in stones)

    def check_order(self, stones: Stones) -> None:
        columns = range(self.grid.width)
        if stones and all(stones.get((x, 0)) != 0 for x in columns):
            raise PositionError("unreachable", "O lies under the first disc, but X moves first")
        # Depth first over the heights: a typical board is laid with hardly any backtracking.
        stack = [(0,) * len(columns)]
        seen = set(stack)
        while stack:
            heights = stack.pop()
            ply = sum(heights)
            if ply == len(stones):
                return
            for x in sorted(columns, key=lambda x: -heights[x]):
                after = (*heights[:x], heights[x] + 1, *heights[x + 1 :])
                if stones.get((x, heights[x])) == ply & 1 and after not in seen:
                    seen.add(after)
                    stack.append(after)
        raise PositionError("unreachable", "no order of turns stacks the discs like this")

    def layouts(self, count: int) -> int:
        return _stackings(self.grid.width, self.grid.height, count)

    def random_layout(self, count: int, rng: random.Random) -> list[Cell]:
        cells: list[Cell] = []
        heights = range(self.grid.height + 1)
        for x in reversed(range(self.grid.width)):
            ways = [_stackings(x, self.grid.height, count - len(cells) - h) for h in heights]
            cells += [(x, y) for y in range(rng.choices(heights, ways)[0])]
        return cells

    def scene(self, board: str, turn: int) -> Scene:
        cells = scenes.cells(self.grid, board, shape="hole").places
        lowest = {place.x: place for place in cells if not place.piece}
        places = [
            p._replace(name=f"{p.x + 1}", badge=p.badge if lowest.get(p.x) is p else None)
            for p in cells
        ]
        labels = [Label(str(x + 1), x, self.grid.height - 0.15) for x in range(self.grid.width)]
        return Scene(places, labels, "frame", ("red", "yellow"), ("red", "yellow"))


@cache
def _stackings(columns: int, height: int, count: int) -> int:
    """In how many ways `count` discs can be shared among the columns."""
    if columns == 0 or count < 0:
        return int(count == 0)
    return sum(_stackings(columns - 1, height, count - h) for h in range(height + 1))


def build(given: Sequence[str]) -> Connect4:
    options = Options(given)
    game = Connect4(Grid(*options.size(most=26, default=(7, 6))), options.line_length(default=4))
    options.finish()
    return game


FAMILY = Family(
    name="connect4",
    title="Connect Four",
    pattern="connect4-WxH[-kK]",
    example="connect4-5x4",
    build=build,
    solves="tables of up to about 30 cells, and a proof of 7x6",
    known="7x6 is a first-player win; 4,531,985,219,092 positions (published: Tromp)",
    aliases=dict.fromkeys(("connect-four", "four-in-a-row", "4-in-a-row", "c4"), "connect4"),
    ladder=("connect4-4x4", "connect4-5x4", "connect4-5x5", "connect4-6x4", "connect4-6x5"),
)

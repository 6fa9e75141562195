"""Hex: join your two sides of a rhombus of hexagons."""

import math
from collections.abc import Callable, Sequence

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import Grid, column_name
from tablebase.game.interface import PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, count_bits, kernel, lowest_bit
from tablebase.game.scene import Label, Scene
from tablebase.game.search import Tactics

from ..common.placing import STRATEGY_STEALING, PlacingGame
from ..common.stones import Stones
from .search import MAX_CELLS, tactics


class Hex(PlacingGame):
    goal = "a chain"
    symmetry = "a half turn"
    notation = (
        "A board is its rows from the top, joined by /, with X (first), O (second) and . (empty). "
        "A move is a cell; a1 is the acute corner at the top left, and b2 touches b1, c1, a2, c2, "
        "a3 and b3."
    )

    def __init__(self, grid: Grid) -> None:
        right, bottom = grid.width - 1, grid.height - 1
        super().__init__(grid, [lambda x, y: (x, y), lambda x, y: (right - x, bottom - y)])
        self.variant = f"hex-{grid.size}"
        self.rules = (
            f"X, then O, take turns to put a stone on an empty cell of a {grid.size} rhombus of "
            "hexagons. X wins by joining top to bottom with a chain, O by joining left to right."
        )

    def build_completed(self) -> Callable[[int, int], bool]:
        width, height = self.grid.width, self.grid.height
        stride = height + 1
        top = sum(1 << self.bit((x, 0)) for x in range(width))
        left = (1 << height) - 1
        bottom, right = top << height - 1, left << self.bit((width - 1, 0))

        @kernel
        def completed(stones: int, side: int) -> bool:
            chain, before = stones & (left if side else top), 0
            while chain != before:
                before = chain
                # The next column touches this row and the one above; the last, the one below.
                onward = (chain & ~right) << height
                back = chain >> stride
                near = chain << 1 | chain >> 1 | onward | onward << 1 | back | chain >> height
                chain |= near & stones
            return chain & (right if side else bottom) != 0

        return completed

    def build_tactics(self) -> Tactics:
        if self.grid.area > MAX_CELLS:
            return super().build_tactics()
        return tactics(self, swap=self.last_stage > self.grid.area)

    def theorem(self) -> str:
        width, height = self.grid.width, self.grid.height
        if width == height:
            return f"the first player wins, {STRATEGY_STEALING}; and no game is drawn"
        return (
            f"the {'first' if height < width else 'second'} player, who has the shorter way, wins "
            "by pairing: the cells of an N x (N+1) board can be paired so that answering in the "
            "partner cell blocks every chain along the longer way, and no game is drawn"
        )

    def scene(self, board: str, turn: int) -> Scene:
        width, height = self.grid.width, self.grid.height
        places = scenes.cells(self.grid, board, shape="hexagon").places
        labels = [Label(column_name(x), x - 0.58, -1.15) for x in range(width)]
        labels += [Label(str(y + 1), y / 2 - 1.1, y) for y in range(height)]
        # The top and the right edge, clockwise; a half turn gives the other two.
        right, bottom = width - 1, height - 1
        top = [(-0.55, -0.55), (-0.25, -0.85), (right + 0.55, -0.85), (right + 0.7, -0.7)]
        side = [top[-1], (right + 0.85, -0.55), (right + 0.85, bottom + 0.25)]
        side.append((right + 0.55, bottom + 0.55))
        edges = [top, side, *([(right - x, bottom - y) for x, y in edge] for edge in (top, side))]
        zones = [
            (number % 2, [(x + y / 2, y) for x, y in [(right / 2, bottom / 2), *edge]])
            for number, edge in enumerate(edges)
        ]
        slanted = [place._replace(x=place.x + place.y / 2) for place in places]
        return Scene(slanted, labels, zones=zones, row_height=math.sqrt(3) / 2)


class SwapHex(Hex):
    """After a swap the ply is one more than the stones, so the stage tells whose move it is."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self.variant += "-swap"
        self.last_stage += 1
        self.max_text += 2
        self.rules += (
            " O may answer the opening with swap: the stone is mirrored in the long diagonal "
            "through a1 and becomes O's, and X moves again."
        )
        self.notation += (
            " The swap is the move `swap`. Where both have equally many stones, "
            "' X' or ' O' after the board gives the side to move."
        )

    def theorem(self) -> str:
        return (
            "the second player wins, by strategy stealing: no game is drawn, so each opening wins "
            "or loses, and the second player swaps exactly those that win"
        ) * (self.grid.area > 1)

    def move_names(self) -> Sequence[str]:
        return [*super().move_names(), "swap"]

    def build_children(self) -> Callable[[int, Buffer, Buffer, int], int]:
        place, shift, swap = super().build_children(), self.stage_shift, self.grid.area
        cells = sorted(self.slot, key=self.slot.__getitem__)
        swapped = tuple(2 << shift | self.pack({(y, x): 1}) for x, y in cells)

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            at = place(key, keys, moves, at)
            if key >> shift == 1:
                keys[at] = swapped[lowest_bit(key) >> 1]
                moves[at] = swap
                at += 1
            return at

        return children

    def _build_lead(self) -> Callable[[int], int]:
        bitboard = self.bitboard

        @kernel
        def lead(key: int) -> int:
            return count_bits(bitboard(key, 0)) - count_bits(bitboard(key, 1))

        return lead

    def build_read(self) -> Callable[[Buffer, int, int], int]:
        board, lead, ply = super().build_read(), self._build_lead(), 1 << self.stage_shift
        assert board
        space, x_mark, o_mark = b" XO"

        @kernel
        def read(letters: Buffer, at: int, end: int) -> int:
            key = board(letters, at, end)
            if key >= 0:
                return -1 if key and lead(key) == 0 else key + ply * (lead(key) == -1)
            if end - at > 2 and letters[end - 2] == space:
                key, mover = board(letters, at, end - 2), letters[end - 1]
                if key > 0 and lead(key) == 0 and mover in (x_mark, o_mark):
                    return key + ply * (mover == o_mark)
            return -1

        return read

    def build_text(self) -> Callable[[int, Buffer, int], int]:
        board, lead, shift = super().build_text(), self._build_lead(), self.stage_shift
        space, x_mark, o_mark = b" XO"

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            at = board(key, out, at)
            if key and lead(key) == 0:
                out[at] = space
                out[at + 1] = o_mark if key >> shift & 1 else x_mark
                at += 2
            return at

        return text

    def ply_of(self, stones: Stones, stated: int | None) -> int:
        lead = len(stones) - 2 * sum(stones.values())
        if stones and lead == 0 and stated is None:
            raise PositionError(
                "malformed", "a swap leaves the side to move open, so add ' X' or ' O' after it"
            )
        if lead == -1 and stated == 1:
            raise PositionError("illegal", "with one O more than X it is X's move")
        if lead == -1 or (stones and lead == 0 and stated == 1):
            return len(stones) + 1
        return super().ply_of(stones, stated)

    def explain_illegal(self, key: int, move: str) -> str:
        if move == "swap":
            return "a swap can only be move 2"
        return super().explain_illegal(key, move)

    def census(self, *, sample: bool) -> SizeEstimate:
        plain, method, _ = super().census(sample=sample)
        swapped = [0, 0, *plain[1:]]
        return SizeEstimate([a + b for a, b in zip([*plain, 0], swapped, strict=True)], method)


def build(given: Sequence[str]) -> Hex:
    options = Options(given)
    grid, swap = Grid(*options.size(most=26), row_one_on_top=True), options.flag("swap")
    options.finish()
    if swap and grid.width != grid.height:
        raise NameProblem("swap needs a square board")
    return SwapHex(grid) if swap else Hex(grid)


FAMILY = Family(
    name="hex",
    title="Hex",
    pattern="hex-WxH[-swap]",
    example="hex-4x4",
    build=build,
    solves="tables of up to about 20 cells, and proofs up to 6x6",
    known="the first player wins on a square board, swap aside (theorem: strategy stealing)",
    ladder=("hex-3x3", "hex-4x4", "hex-5x4"),
)

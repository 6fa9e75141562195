"""Hex as people write and see it."""

import math
from collections.abc import Callable, Sequence

from tablebase.game import scenes
from tablebase.game.grid import column_name
from tablebase.game.kernel import Buffer, count_bits, kernel
from tablebase.game.notation import PositionError
from tablebase.game.records import Sgf
from tablebase.game.scene import Label, Scene

from ..common.placing import PlacingNotation
from ..common.stones import Goal, StoneCodec, Stones


class HexNotation(PlacingNotation):
    description = (
        "A board is its rows from the top, joined by /, with X (first), O (second) and . (empty). "
        "A move is a cell; a1 is the acute corner at the top left, and b2 touches b1, c1, a2, c2, "
        "a3 and b3."
    )

    def sgf(self) -> Sgf:
        return Sgf(11, 11, self.grid.named_rows(), dict.fromkeys(("swap", "swap-pieces"), "swap"))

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


class SwapNotation(HexNotation):
    description = HexNotation.description + (
        " The swap is the move `swap`. Where both have equally many stones, "
        "' X' or ' O' after the board gives the side to move."
    )

    def __init__(self, codec: StoneCodec, goal: Goal) -> None:
        super().__init__(codec, goal)
        self.max_text += len(" X")

    def move_names(self) -> Sequence[str]:
        return [*super().move_names(), "swap"]

    def _build_lead(self) -> Callable[[int], int]:
        """A kernel that gives how many more stones X has than O."""
        stones = self.codec.stones

        @kernel
        def lead(key: int) -> int:
            taken, seconds = stones(key)
            return count_bits(taken) - 2 * count_bits(seconds)

        return lead

    def build_read(self) -> Callable[[Buffer, int, int], int]:
        board = super().build_read()
        lead = self._build_lead()
        ply = 1 << self.codec.stage_shift
        assert board
        space, x_mark, o_mark = b" XO"

        @kernel
        def read(characters: Buffer, at: int, end: int) -> int:
            key = board(characters, at, end)
            if key >= 0:
                return -1 if key and lead(key) == 0 else key + ply * (lead(key) == -1)
            if end - at > 2 and characters[end - 2] == space:
                key = board(characters, at, end - 2)
                mover = characters[end - 1]
                if key > 0 and lead(key) == 0 and mover in (x_mark, o_mark):
                    return key + ply * (mover == o_mark)
            return -1

        return read

    def build_write(self) -> Callable[[int, Buffer, int], int]:
        board = super().build_write()
        lead = self._build_lead()
        shift = self.codec.stage_shift
        space, x_mark, o_mark = b" XO"

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            at = board(key, out, at)
            if key and lead(key) == 0:
                out[at] = space
                out[at + 1] = o_mark if (key >> shift) & 1 else x_mark
                at += 2
            return at

        return write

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

"""Connect Four as people write and see it."""

from collections.abc import Iterable, Sequence

from tablebase.game import scenes
from tablebase.game.grid import Cell
from tablebase.game.notation import WORD, PositionError
from tablebase.game.scene import Label, Scene

from ..common.stones import Goal, StoneCodec, StoneNotation, Stones


class Connect4Notation(StoneNotation):
    description = (
        "A board is its rows from the top, joined by /, with X (first), O (second) and . (empty). "
        "A move is a column, counted from 1 on the left; up to nine columns, 4453 is four moves."
    )

    def __init__(self, codec: StoneCodec, goal: Goal) -> None:
        super().__init__(codec, goal)
        self.move_pattern = rf"\d|{WORD}" if self.grid.width <= 9 else WORD

    def move_names(self) -> Sequence[str]:
        return [str(x + 1) for x in range(self.grid.width)]

    def explain_illegal(self, key: int, move: str) -> str:
        if move in self.move_names():
            return "the column is full"
        apart = ", with spaces between moves" if self.grid.width > 9 else ""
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
                if stones.get((x, heights[x])) == (ply & 1) and after not in seen:
                    seen.add(after)
                    stack.append(after)
        raise PositionError("unreachable", "no order of turns stacks the discs like this")

    def scene(self, board: str, turn: int) -> Scene:
        cells = scenes.cells(self.grid, board, shape="hole").places
        lowest = {place.x: place for place in cells if not place.piece}
        places = [
            p._replace(name=f"{p.x + 1}", badge=p.badge if lowest.get(p.x) is p else None)
            for p in cells
        ]
        labels = [Label(str(x + 1), x, self.grid.height - 0.15) for x in range(self.grid.width)]
        return Scene(places, labels, "frame", ("red", "yellow"), ("red", "yellow"))

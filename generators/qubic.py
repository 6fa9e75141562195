"""Qubic: noughts and crosses in a cube."""

from collections.abc import Callable, Sequence
from itertools import product

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import Cell, Grid, Symmetry, column_name, line_symmetries
from tablebase.game.kernel import Buffer, ConstArray, kernel
from tablebase.game.scene import Label, Scene
from tablebase.game.search import PROOF_NUMBERS, Tactics

from .common import line_search
from .common.placing import STRATEGY_STEALING, PlacingGame


class Cube(Grid):
    """The layers, one below another as they are written."""

    def point(self, cell: Cell) -> tuple[int, ...]:
        layer, line = divmod(cell[1], self.width)
        return cell[0], self.width - 1 - line, layer

    def names(self) -> list[str]:
        return [f"{column_name(x)}{y + 1}{z + 1}" for x, y, z in map(self.point, self.cells())]

    def explain_unknown(self, move: str) -> str | None:
        return None if move in self.names() else f"cells run from a11 to {max(self.names())}"


class Qubic(PlacingGame):
    symmetry = "the cube's symmetries, and those that turn it inside out"
    notation = (
        "A board is its layers from 1, joined by //, each as its rows from the top, joined by /, "
        "with X (first), O (second) and . (empty). A move is a column, a row and a layer: b23."
    )

    def __init__(self, side: int) -> None:
        cube = Cube(side, side * side, row_one_on_top=True)
        cell_at = {cube.point(cell): cell for cell in cube.cells()}

        def on_cells(image: dict[tuple[int, ...], tuple[int, ...]]) -> Symmetry:
            return lambda x, y: cell_at[image[cube.point((x, y))]]

        super().__init__(cube, list(map(on_cells, line_symmetries(side, 3))))
        self.variant = "qubic" + f"-{side}" * (side != 4)
        self.max_text += side - 1
        self.rules = (
            f"X, then O, take turns to put a stone on an empty cell of a {side}x{side}x{side} "
            f"cube. Whoever first has {side} in a straight line wins; a full board is otherwise a "
            "draw."
        )
        rising, level = list(range(side)), [[at] * side for at in range(side)]
        runs = (
            zip(*axes, strict=True) for axes in product([rising, rising[::-1], *level], repeat=3)
        )
        found = {tuple(sorted({self.bit(cell_at[point]) for point in run})) for run in runs}
        self.lines = sorted(line for line in found if len(line) == side)

    def bit(self, cell: Cell) -> int:
        return cell[0] + cell[1] * self.grid.width

    def build_completed(self) -> Callable[[int, int], bool]:
        masks, count = (
            ConstArray(sum(1 << bit for bit in line) for line in self.lines),
            len(self.lines),
        )

        @kernel
        def completed(stones: int, side: int) -> bool:
            found = False
            for line in range(count):
                found |= stones & masks[line] == masks[line]
            return found

        return completed

    def build_text(self) -> Callable[[int, Buffer, int], int]:
        bitboard, side, area, marks = (
            self.bitboard,
            self.grid.width,
            self.grid.area,
            ConstArray(b".XO/"),
        )

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            xs, os = bitboard(key, 0), bitboard(key, 1)
            for bit in range(area):
                for _ in range((bit % side == 0) + (bit % (side * side) == 0) if bit else 0):
                    out[at] = marks[3]
                    at += 1
                out[at] = marks[(xs >> bit & 1) + 2 * (os >> bit & 1)]
                at += 1
            return at

        return text

    def build_read(self) -> None:
        """The shared reader knows no layers."""

    def build_tactics(self) -> Tactics:
        return line_search.tactics(self, self.lines)._replace(
            method=PROOF_NUMBERS, leaf_nodes=1 << 10
        )

    def theorem(self) -> str:
        return f"the second player cannot win, {STRATEGY_STEALING}"

    def scene(self, board: str, turn: int) -> Scene:
        side, flat = self.grid.width, scenes.marked(self.grid, board)
        corners = [(layer % 2 * (side + 1), layer // 2 * (side + 1.6)) for layer in range(side)]
        places, labels = [], []
        for place, name in zip(flat.places, self.grid.names(), strict=True):
            left, top = corners[int(place.y) // side]
            places.append(place._replace(name=name, x=left + place.x, y=top + place.y % side))
        for layer, (left, top) in enumerate(corners, 1):
            labels.append(Label(f"layer {layer}", left + (side - 1) / 2, top - 0.8))
            labels += [Label(column_name(x), left + x, top + side - 0.2) for x in range(side)]
            labels += [Label(str(side - y), left - 0.8, top + y) for y in range(side)]
        return flat._replace(places=places, labels=labels)


def build(given: Sequence[str]) -> Qubic:
    options = Options(["4" if word == "4x4x4" else word for word in given])
    side, *extra = options.numbers() or [4]
    options.finish()
    if extra or not 2 <= side <= 4:
        raise NameProblem("the cube's side is 2, 3 or 4")
    return Qubic(side)


FAMILY = Family(
    name="qubic",
    title="Qubic",
    pattern="qubic[-N]",
    example="qubic",
    build=build,
    solves="a proof of 4x4x4, and tables of smaller cubes",
    known="4x4x4 is a first-player win (published: Patashnik)",
    ladder=("qubic-2",),
)

"""m,n,k-games: k in a row on any empty cell. Tic-tac-toe is 3x3, k3."""

from collections.abc import Callable, Sequence

from tablebase.rules.family import Family, Options
from tablebase.rules.grid import Grid
from tablebase.rules.kernel import kernel
from tablebase.rules.placing import PlacingGame
from tablebase.rules.stones import line_finder


class Mnk(PlacingGame):
    notation = (
        "A board is its rows from the top, joined by /, with X (first), O (second) and . (empty). "
        "A move is a cell; a1 is at the bottom left."
    )

    def __init__(self, grid: Grid, length: int, misere: bool) -> None:
        super().__init__(grid, grid.symmetries())
        self._length, self.misere = length, misere
        name = f"mnk-{grid.size}-k{length}"
        self.variant = ("tictactoe" if name == "mnk-3x3-k3" else name) + "-misere" * misere
        self.symmetry = "rotations and reflections" if grid.width == grid.height else "reflections"
        self.rules = (
            f"X, then O, take turns to put a stone on an empty cell of a {grid.size} board. "
            + self.line_rule(length)
        )

    def build_completed(self) -> Callable[[int, int], bool]:
        has_line = line_finder(self.grid, self._length)

        @kernel
        def completed(stones: int, side: int) -> bool:
            return has_line(stones)

        return completed


def build(given: Sequence[str]) -> Mnk:
    options = Options(given)
    game = Mnk(Grid(*options.size(most=26)), options.line_length(), options.flag("misere"))
    options.finish()
    return game


FAMILY = Family(
    name="mnk",
    title="m,n,k-game",
    pattern="mnk-WxH-kK[-misere]",
    example="mnk-4x4-k3",
    build=build,
    solves="boards of up to about 20 cells",
    known="the second player never wins, misere aside (theorem: strategy stealing)",
    aliases=dict.fromkeys(
        ("tictactoe", "noughts-and-crosses", "naughts-and-crosses", "xs-and-os", "ttt"),
        "mnk-3x3-k3",
    ),
    proper_names={"tictactoe": "a draw; 765 classes (published: OEIS A008907)"},
    ladder=("tictactoe", "mnk-4x4-k4", "mnk-5x4-k4"),
)

"""Teeko: drop four men each on a 5x5 board, then step them into a line or a square."""

from collections.abc import Sequence

from tablebase.game.family import Family, Options
from tablebase.game.grid import Grid

from .common.men import MenGame
from .common.men_rules import MenRules

_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))
_NOTATION = (
    "A board is its rows from the top, joined by /, with X (the side to move), O and . "
    "(empty); add ' O' if O is to move. A move is c3 or a1-b2; a1 is at the bottom left."
)


class Teeko(MenGame):
    def __init__(self, advanced: bool, nocentre: bool) -> None:
        grid = Grid(5, 5)
        cells = grid.cells()
        shapes = [[(i * dx, i * dy) for i in range(4)] for dx, dy in _DIRECTIONS]
        shapes += [[(0, 0), (0, s), (s, 0), (s, s)] for s in range(1, 5 if advanced else 2)]
        placed = [{(x + dx, y + dy) for dx, dy in shape} for shape in shapes for x, y in cells]
        steps = [((x, y), (x + dx, y + dy)) for x, y in cells for dx, dy in _DIRECTIONS]
        rules = MenRules(
            grid,
            symmetries=grid.symmetries(),
            links=[step for step in steps if step[1] in cells],
            patterns=[pattern for pattern in placed if pattern <= set(cells)],
            men=4,
            barred_opening=[(2, 2)] if nocentre else [],
            goal="a line or a square",
        )
        super().__init__(rules, "rotations and reflections", _NOTATION)
        self.variant = (
            "teeko" + ("-advanced" if advanced else "") + ("-nocentre" if nocentre else "")
        )
        self.rules = (
            "On a 5x5 board, the players take turns to drop four men each, then to move one a "
            "step in any direction. "
            + ("The first man may not go in the centre. " if nocentre else "")
            + "Four in an unbroken row, column or diagonal win, and so do "
            + ("the corners of any upright square. " if advanced else "four in a 2x2 square. ")
            + "A player with no move loses, and endless play is a draw."
        )


def build(given: Sequence[str]) -> Teeko:
    options = Options(given)
    game = Teeko(options.flag("advanced"), options.flag("nocentre"))
    options.finish()
    return game


FAMILY = Family(
    name="teeko",
    title="Teeko",
    pattern="teeko[-advanced][-nocentre]",
    example="teeko",
    build=build,
    solves="the whole game",
    known="a draw; advanced is a first-player win, unless nocentre (published: Steele)",
)

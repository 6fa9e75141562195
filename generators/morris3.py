"""Three Men's Morris and its kin: place your men on a 3x3 board, then slide them into a line."""

from collections.abc import Sequence
from itertools import pairwise

from tablebase.game.family import Family, Options
from tablebase.game.grid import Grid

from .common.men import MenGame
from .common.men_rules import MenRules

_NOTATION = (
    "A board is its rows from the top, joined by /, with X (the side to move), O and . "
    "(empty); add ' O' if O is to move. A move is b2 or a1-a2; a1 is at the bottom left."
)


class Morris3(MenGame):
    def __init__(self, men: int, diagonals: bool, fly: bool, nocentre: bool) -> None:
        grid, three = Grid(3, 3), range(3)
        lines = [*grid.rows(), *([(x, y) for y in three] for x in three)]
        if diagonals:
            lines += [[(i, i) for i in three], [(i, 2 - i) for i in three]]
        rules = MenRules(
            grid,
            symmetries=grid.symmetries(),
            links=[link for line in lines for link in pairwise(line)],
            patterns=lines,
            men=men,
            flies_at=men if fly else 0,
            barred_opening=[(1, 1)] if nocentre else [],
        )
        super().__init__(rules, "rotations and reflections", _NOTATION)
        name = (
            "morris3"
            + ("-diagonals" if diagonals else "")
            + ("-fly" if fly else "")
            + ("-nocentre" if nocentre else "")
        )
        proper = {"morris3-diagonals-nocentre": "terni-lapilli"}
        self.variant = "achi" if men == 4 else proper.get(name, name)
        named = "rows, columns and two long diagonals" if diagonals else "rows and columns"
        self.rules = (
            f"On a 3x3 board whose lines are its {named}, "
            f"the players take turns to place {men} men "
            f"each, then to move one {'to any empty point' if fly else 'one step along a line'}. "
            + ("The first man may not go in the centre. " if nocentre else "")
            + "A full line wins, a player with no move loses, and endless play is a draw."
        )


def build(given: Sequence[str]) -> Morris3:
    options = Options(given)
    game = Morris3(3, *map(options.flag, ("diagonals", "fly", "nocentre")))
    options.finish()
    return game


def build_achi(given: Sequence[str]) -> Morris3:
    Options(given).finish()
    return Morris3(4, diagonals=True, fly=False, nocentre=False)


FAMILY = Family(
    name="morris3",
    title="Three Men's Morris",
    pattern="morris3[-diagonals][-fly][-nocentre]",
    example="morris3",
    build=build,
    solves="the whole game",
    known="",
    aliases={"three-mens-morris": "morris3", "terni-lapilli": "morris3-diagonals-nocentre"},
    proper_names={"terni-lapilli": ""},
    titles={"terni-lapilli": "Terni Lapilli"},
)
ACHI = Family("achi", "Achi", "achi", "achi", build_achi, solves="the whole game", known="")

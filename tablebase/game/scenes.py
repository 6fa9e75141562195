"""The kinds of board that games share, from a board's text to its scene."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

from .grid import Cell, Grid, cell_name, column_name
from .scene import Label, Piece, Place, Point, Scene, Shape

STONES = {"X": Piece("stone", "X", 0), "O": Piece("stone", "O", 1)}
MARKS = {"X": Piece("cross", "X", 0), "O": Piece("ring", "O", 1)}

_MARGIN = 0.8  # from the centre of an outer cell to its label
_EMPTY = ".-_·"


def _point(grid: Grid, cell: Cell) -> Point:
    return cell[0], cell[1] if grid.row_one_on_top else grid.height - 1 - cell[1]


def cells(
    grid: Grid, board: str, pieces: Mapping[str, Piece] = STONES, shape: Shape = "square"
) -> Scene:
    """The board's text begins with a letter for each cell."""
    letters = board.replace("/", "")
    places = [
        Place(cell_name(cell), *_point(grid, cell), shape, pieces.get(letter))
        for cell, letter in zip(grid.cells(), letters, strict=False)
    ]
    edge = -_MARGIN if grid.row_one_on_top else grid.height - 1 + _MARGIN
    labels = [Label(column_name(x), x, edge) for x in range(grid.width)]
    labels += [Label(str(y + 1), -_MARGIN, _point(grid, (0, y))[1]) for y in range(grid.height)]
    return Scene(places, labels)


def marked(grid: Grid, board: str) -> Scene:
    return cells(grid, board, MARKS)._replace(colours=("black", "red"), sides=("X", "O"))


def linked(grid: Grid, board: str, links: Iterable[tuple[Cell, Cell]]) -> Scene:
    ends = sorted({tuple(sorted(_point(grid, cell) for cell in link)) for link in links})
    scene = cells(grid, board, shape="point")
    return scene._replace(ground="wood", links=[(one, other) for one, other in ends])


def ruled(grid: Grid, board: str) -> Scene:
    """Stones stand where the lines cross."""
    right, bottom = grid.width - 1, grid.height - 1
    lines = [((x, 0), (x, bottom)) for x in range(grid.width)]
    lines += [((0, y), (right, y)) for y in range(grid.height)]
    return cells(grid, board, shape="point")._replace(ground="wood", rulings=lines)


def chequered(grid: Grid, board: str, pieces: Mapping[str, Piece]) -> Scene:
    scene = cells(grid, board, pieces)
    dark = (sum(cell) % 2 == 0 for cell in grid.cells())
    places = [p._replace(shape="dark") if d else p for p, d in zip(scene.places, dark, strict=True)]
    return scene._replace(places=places, ground="wood")


def figures(grid: Grid, fen: str) -> Scene:
    letters = re.sub(r"\d+", lambda run: "." * int(run[0]), fen.split()[0])
    pieces = {own: Piece("figure", own, int(own.islower())) for own in letters if own.isalpha()}
    return chequered(grid, letters, pieces)._replace(colours=("white", "black"), sides=None)


def pits(rows: Sequence[Sequence[int]], stores: Sequence[int] = (), turn: int = 0) -> Scene:
    """First's row is at the bottom, and sowing runs anticlockwise."""
    count = len(rows[0])
    places = []
    labels = []
    for side, row in enumerate(rows):
        outwards = 1 - 2 * side
        for pit, seeds in enumerate(row):
            x = count - 1 - pit if side else pit
            y = 1 - side
            name = str(pit + 1) if side == turn else ""
            piece = Piece("seeds", f"({seeds})", None, seeds)
            places.append(Place(name, x, y, "pit", piece, (0, 1.32 * outwards)))
            labels.append(Label(str(pit + 1), x, y + _MARGIN * outwards))
    for x, seeds in zip((count, -1), stores, strict=False):
        places.append(Place("", x, 0.5, "store", Piece("seeds", f"[{seeds}]", None, seeds), None))
    return Scene(places, labels, "wood", sides=("the bottom row", "the top row"))


def pits_and_stores(board: str) -> Scene:
    """From text such as `3,3:0/3,3:0 X`."""
    first, second = ([int(n) for n in re.findall(r"\d+", half)] for half in board.split("/"))
    return pits([first[:-1], second[:-1]], [first[-1], second[-1]], int(board.endswith("O")))


def _lettered(letter: str) -> Piece | None:
    side = {"X": 0, "O": 1}.get(letter.upper())
    return None if letter in _EMPTY else Piece("letter", letter, side)


def _rest(text: str) -> str:
    """One last letter is the side to move, which is said elsewhere."""
    return text if len(text) > 1 else ""


def guessed(board: str) -> Scene:
    """Rows of equal length are a grid. Any other text is shown as it is."""
    body, _, rest = board.partition(" ")
    rows = re.split(r"[/|\n]", body)
    fewest = 3 if "".join(rows).isdigit() else 2  # 10/12 is more likely two numbers
    if len(rows) < fewest or len(set(map(len, rows))) > 1 or not rows[0]:
        return Scene([], sides=None, caption=board)
    places = [
        Place(f"{x + 1},{y + 1}", x, y, "square", _lettered(letter))
        for y, row in enumerate(rows)
        for x, letter in enumerate(row)
    ]
    return Scene(places, sides=None, caption=_rest(rest))


def plotted(board: str, points: Sequence[Point], lines: Collection[Sequence[int]]) -> Scene:
    """The text's first letters stand on the points, and each line joins two of those."""
    unit = min((math.dist(*pair) for pair in combinations(points, 2)), default=1)
    spread = [(x / unit, y / unit) for x, y in points]
    letters = re.sub(r"[/|\s]", "", board)
    places = [
        Place(str(number), *point, "point", _lettered(letter))
        for number, (point, letter) in enumerate(zip(spread, letters, strict=False), 1)
    ]
    links = [(spread[one], spread[other]) for one, other in lines]
    return Scene(
        places, ground="wood", sides=None, links=links, caption=_rest(letters[len(points) :])
    )

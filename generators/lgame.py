"""De Bono's L-game: move your L, then perhaps a neutral piece, until one L is stuck."""

from collections.abc import Sequence
from functools import cached_property

from tablebase.game import scenes
from tablebase.game.family import Family, Options
from tablebase.game.grid import STONE_MARKS, Cell, Grid, cell_name, swap_colours
from tablebase.game.index import CyclicGame, Ranking
from tablebase.game.interface import LOSS, ONGOING, Kernels, PositionError
from tablebase.game.kernel import Buffer, ConstArray, kernel, lowest_bit
from tablebase.game.scene import Piece, Scene
from tablebase.game.symmetry import image_count, image_cycle, least_image

from .common.subsets import subsets

_GRID = Grid(4, 4)
_SLOT = {cell: slot for slot, cell in enumerate(_GRID.cells())}
_MARKS = {**STONE_MARKS, "n": "N"}
_FULL, _PAIRS, _NEUTRAL_MOVES = 0xFFFF, 120, 1 + 16 * 16


def _bits(cells: Sequence[Cell]) -> int:
    return sum(1 << _SLOT[cell] for cell in cells)


def _shapes() -> dict[int, str]:
    """Each L's bitboard and name, in rising order."""
    upright = [[(x, y), (x, y + 1), (x, y + 2), (x + 1, y + 2)] for x in range(3) for y in range(2)]
    turned = [[image(*cell) for cell in cells] for cells in upright for image in _GRID.symmetries()]
    return dict(sorted((_bits(c), cell_name(c[0]) + cell_name(c[3])) for c in turned))


_NAMES = _shapes()
_SHAPES, _COUNT = ConstArray(_NAMES), len(_NAMES)


@kernel
def _pieces(key: int) -> tuple[int, int, int]:
    """The mover's L, the other, and the neutral pieces."""
    return key >> 32, key >> 16 & _FULL, key & _FULL


@kernel
def _outcome(key: int) -> int:
    own, other, neutral = _pieces(key)
    for i in range(_COUNT):
        if _SHAPES[i] != own and not _SHAPES[i] & (other | neutral):
            return ONGOING
    return LOSS


@kernel
def _shifted(neutral: int, move: int) -> int:
    """Move 0 leaves the neutral pieces alone."""
    return neutral ^ (1 << (move - 1 >> 4) ^ 1 << (move - 1 & 15)) if move else neutral


@kernel
def _neutral_move(neutral: int, blocked: int, choice: int) -> int:
    """The move for one of 33 choices, or -1 if it is not legal."""
    if not choice:
        return 0
    origin, target = lowest_bit(neutral & neutral - 1 if choice > 16 else neutral), choice - 1 & 15
    return -1 if (blocked | neutral) >> target & 1 else 1 + origin * 16 + target


@kernel
def _children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
    own, other, neutral = _pieces(key)
    for i in range(_COUNT):
        if _SHAPES[i] != own and not _SHAPES[i] & (other | neutral):
            for choice in range(33):
                move = _neutral_move(neutral, _SHAPES[i] | other, choice)
                if move >= 0:
                    keys[at] = other << 32 | _SHAPES[i] << 16 | _shifted(neutral, move)
                    moves[at] = i * _NEUTRAL_MOVES + move
                    at += 1
    return at


@kernel
def _parents(key: int, keys: Buffer, at: int) -> int:
    own, moved, neutral = _pieces(key)
    for choice in range(33):
        move = _neutral_move(neutral, own | moved, choice)
        for i in range(_COUNT if move >= 0 else 0):
            if _SHAPES[i] != moved and not _SHAPES[i] & (own | _shifted(neutral, move)):
                keys[at] = _SHAPES[i] << 32 | own << 16 | _shifted(neutral, move)
                at += 1
    return at


@kernel
def _number(shape: int) -> int:
    below = 0
    for i in range(_COUNT):
        below += _SHAPES[i] < shape
    return below


@kernel
def _page(stage: int, lead: int) -> int:
    return _SHAPES[lead] << 32 | _SHAPES[0] << 16 | 3


@kernel
def _passed(key: int) -> int:
    own, other, neutral = _pieces(key)
    return other << 32 | own << 16 | neutral


class LGame(CyclicGame):
    """Every arrangement can be reached, so symmetries that move the start are used too."""

    variant = "lgame"
    symmetry, symmetry_order = "rotations and reflections", 8
    stage_shift, last_stage = 48, 0
    max_moves, max_text = 13 * _COUNT, _GRID.text_length
    rules = (
        "On a 4x4 board, a player moves their L of four cells to a different place, turning it "
        "over if they like, and may then move one of two neutral pieces to any empty cell. A "
        "player who cannot move their L loses, and endless play is a draw."
    )
    notation = (
        "A board is its rows from the top, joined by /, with X (the side to move), O, N (neutral) "
        "and . (empty); add ' O' if O is to move. A move gives the tips of the L, the long arm's "
        "first, and then any neutral piece's move: a1b3+d4c4. a1 is at the bottom left."
    )

    @cached_property
    def start(self) -> int:  # type: ignore[override]
        return self.parse_board("NXX./.OX./.OX./.OON")

    def build_kernels(self) -> Kernels:
        group = [
            {_SLOT[cell] + at: _SLOT[image(*cell)] + at for cell in _SLOT for at in (0, 16, 32)}
            for image in _GRID.symmetries()
        ]
        write = _GRID.build_writer(_SLOT)

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            own, other, neutral = _pieces(key)
            return write(own, other, neutral, out, at)

        canonical, weight = least_image(group), image_count(group)
        return Kernels(_outcome, _children, canonical, weight, text, image_cycle(group))

    def build_ranking(self) -> Ranking:
        _, rank_set, unrank_set = subsets(_GRID.area)

        @kernel
        def rank(key: int) -> tuple[int, int]:
            own, other, neutral = _pieces(key)
            return _number(own), _number(other) * _PAIRS + rank_set(neutral, 0)

        @kernel
        def unrank(page: int, tail: int) -> int:
            neutral = unrank_set(tail % _PAIRS, 2, 0)
            return _pieces(page)[0] << 32 | _SHAPES[tail // _PAIRS] << 16 | neutral

        return Ranking(rank, _page, unrank, _parents, _passed)

    def groups(self) -> Sequence[Sequence[int]]:
        return [[0]]

    def extent(self, stage: int) -> tuple[int, int]:
        return _COUNT, _COUNT * _PAIRS

    def slice_name(self, stage: int) -> str:
        return "all"

    def move_names(self) -> Sequence[str]:
        steps = ["", *(f"+{origin}{to}" for origin in _GRID.names() for to in _GRID.names())]
        return [name + step for name in _NAMES.values() for step in steps]

    def cell_names(self) -> Sequence[str]:
        return _GRID.names()

    def turned_board(self, board: str) -> str:
        return swap_colours(board)

    def parse_position(self, text: str) -> tuple[int, int]:
        text, turn = _GRID.split_turn(text, _MARKS)
        marks = _GRID.read(text, _MARKS)
        own, other, neutral = (_bits([c for c in marks if marks[c] == mark]) for mark in "XON")
        if own not in _NAMES or other not in _NAMES:
            raise PositionError("illegal", f"the cells of {'XO'[own in _NAMES]} are not an L")
        if neutral.bit_count() != 2:
            raise PositionError("illegal", "there must be two neutral pieces, written N")
        key = own << 32 | other << 16 | neutral
        return (_passed(key), 1) if turn else (key, 0)

    def scene(self, board: str, turn: int) -> Scene:
        pieces = {"X": Piece("tile", "X", 0), "O": Piece("tile", "O", 1), "N": Piece("stone", "N")}
        colours = "red", "yellow"
        return scenes.cells(_GRID, board, pieces)._replace(colours=colours, sides=colours)


def build(given: Sequence[str]) -> LGame:
    Options(given).finish()
    return LGame()


FAMILY = Family(
    name="lgame",
    title="The L-game",
    pattern="lgame",
    example="lgame",
    build=build,
    solves="the whole game",
    known="18,368 positions in 2,296 classes, 29 of them lost (published)",
)

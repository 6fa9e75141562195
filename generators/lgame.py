"""De Bono's L-game: move your L, then perhaps a neutral piece, until one L is stuck."""

from collections.abc import Sequence

from tablebase.game import scenes
from tablebase.game.codec import CyclicCodec
from tablebase.game.family import Family, Options
from tablebase.game.grid import STONE_MARKS, Cell, Grid, cell_name, swap_colours
from tablebase.game.index import Index, Ranking
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, ConstArray, kernel, lowest_bit
from tablebase.game.logic import LOST, OPEN, KeyLogic
from tablebase.game.notation import Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Piece, Scene
from tablebase.game.symmetry import Symmetry, symmetry_of

from .common.subsets import subsets

_GRID = Grid(4, 4)
_SLOT = {cell: slot for slot, cell in enumerate(_GRID.cells())}
_MARKS = {**STONE_MARKS, "n": "N"}
_FULL = 0xFFFF
_PAIRS = 120
_NEUTRAL_MOVES = 1 + 16 * 16


def _bits(cells: Sequence[Cell]) -> int:
    return sum(1 << _SLOT[cell] for cell in cells)


def _shapes() -> dict[int, str]:
    """Each L's bitboard and name, in rising order."""
    upright = [[(x, y), (x, y + 1), (x, y + 2), (x + 1, y + 2)] for x in range(3) for y in range(2)]
    turned = [[image(*cell) for cell in cells] for cells in upright for image in _GRID.symmetries()]
    return dict(sorted((_bits(c), cell_name(c[0]) + cell_name(c[3])) for c in turned))


_NAMES = _shapes()
_SHAPES = ConstArray(_NAMES)
_COUNT = len(_NAMES)
_MAX_MOVES = 13 * _COUNT


class LGameCodec(CyclicCodec):
    """Every arrangement can be reached, so symmetries that move the start are used too.

    | the mover's L | the other L | the neutral pieces |      bitboards of 16 bits
    """

    symmetry_name, symmetry_order = "rotations and reflections", 8
    stage_shift, last_stage = 48, 0

    def build_symmetry(self) -> Symmetry:
        group = [
            {_SLOT[cell] + at: _SLOT[image(*cell)] + at for cell in _SLOT for at in (0, 16, 32)}
            for image in _GRID.symmetries()
        ]
        return symmetry_of(group)

    def slice_name(self, stage: int) -> str:
        return "all"


@kernel
def _pieces(key: int) -> tuple[int, int, int]:
    """The mover's L, the other, and the neutral pieces."""
    return key >> 32, (key >> 16) & _FULL, key & _FULL


@kernel
def _result(key: int) -> int:
    own, other, neutral = _pieces(key)
    for i in range(_COUNT):
        if _SHAPES[i] != own and not _SHAPES[i] & (other | neutral):
            return OPEN
    return LOST


@kernel
def _shifted(neutral: int, move: int) -> int:
    """Move 0 leaves the neutral pieces alone."""
    return neutral ^ ((1 << ((move - 1) >> 4)) ^ (1 << ((move - 1) & 15))) if move else neutral


@kernel
def _neutral_move(neutral: int, blocked: int, choice: int) -> int:
    """The move for one of 33 choices, or -1 if it is not legal."""
    if not choice:
        return 0
    origin = lowest_bit(neutral & (neutral - 1) if choice > 16 else neutral)
    target = (choice - 1) & 15
    return -1 if ((blocked | neutral) >> target) & 1 else 1 + origin * 16 + target


@kernel
def _successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
    own, other, neutral = _pieces(key)
    for i in range(_COUNT):
        if _SHAPES[i] != own and not _SHAPES[i] & (other | neutral):
            for choice in range(33):
                move = _neutral_move(neutral, _SHAPES[i] | other, choice)
                if move >= 0:
                    keys[at] = (other << 32) | (_SHAPES[i] << 16) | _shifted(neutral, move)
                    moves[at] = i * _NEUTRAL_MOVES + move
                    at += 1
    return at


@kernel
def _predecessors(key: int, keys: Buffer, at: int) -> int:
    own, moved, neutral = _pieces(key)
    for choice in range(33):
        move = _neutral_move(neutral, own | moved, choice)
        if move < 0:
            continue
        for i in range(_COUNT):
            if _SHAPES[i] != moved and not _SHAPES[i] & (own | _shifted(neutral, move)):
                keys[at] = (_SHAPES[i] << 32) | (own << 16) | _shifted(neutral, move)
                at += 1
    return at


@kernel
def _number(shape: int) -> int:
    below = 0
    for i in range(_COUNT):
        below += _SHAPES[i] < shape
    return below


@kernel
def _first_key(stage: int, block: int) -> int:
    return (_SHAPES[block] << 32) | (_SHAPES[0] << 16) | 3


@kernel
def _null_move(key: int) -> int:
    own, other, neutral = _pieces(key)
    return (other << 32) | (own << 16) | neutral


class LGameIndex(Index):
    max_predecessors = 4 * _MAX_MOVES

    def groups(self) -> Sequence[Sequence[int]]:
        return [[0]]

    def extent(self, stage: int) -> tuple[int, int]:
        return _COUNT, _COUNT * _PAIRS

    def build_ranking(self) -> Ranking:
        _, rank_set, unrank_set = subsets(_GRID.area)

        @kernel
        def rank(key: int) -> tuple[int, int]:
            own, other, neutral = _pieces(key)
            return _number(own), _number(other) * _PAIRS + rank_set(neutral, 0)

        @kernel
        def unrank(first: int, offset: int) -> int:
            neutral = unrank_set(offset % _PAIRS, 2, 0)
            return (_pieces(first)[0] << 32) | (_SHAPES[offset // _PAIRS] << 16) | neutral

        return Ranking(rank, _first_key, unrank, _predecessors, _null_move)


class LGameNotation(Notation):
    max_text = _GRID.text_length
    clicking = (
        "Click where the tip of the L's long arm goes, and then its short arm's. After that, "
        "click a neutral piece and its new cell, or end the move."
    )
    description = (
        "A board is its rows from the top, joined by /, with X (the side to move), O, N (neutral) "
        "and . (empty); add ' O' if O is to move. A move gives the tips of the L, the long arm's "
        "first, and then any neutral piece's move: a1b3+d4c4. a1 is at the bottom left."
    )

    def build_write(self) -> Writer:
        write_cells = _GRID.build_writer(_SLOT)

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            own, other, neutral = _pieces(key)
            return write_cells(own, other, neutral, out, at)

        return write

    def move_names(self) -> Sequence[str]:
        steps = ["", *(f"+{origin}{to}" for origin in _GRID.names() for to in _GRID.names())]
        return [name + step for name in _NAMES.values() for step in steps]

    def cell_names(self) -> Sequence[str]:
        return _GRID.names()

    def flip_board(self, board: str) -> str:
        return swap_colours(board)

    def parse(self, text: str) -> Parsed:
        text, turn = _GRID.split_turn(text, _MARKS)
        marks = _GRID.read(text, _MARKS)
        own, other, neutral = (_bits([c for c in marks if marks[c] == mark]) for mark in "XON")
        if own not in _NAMES or other not in _NAMES:
            raise PositionError("illegal", f"the cells of {'XO'[own in _NAMES]} are not an L")
        if neutral.bit_count() != 2:
            raise PositionError("illegal", "there must be two neutral pieces, written N")
        key = (own << 32) | (other << 16) | neutral
        return Parsed(_null_move(key), 1) if turn else Parsed(key, 0)

    def scene(self, board: str, turn: int) -> Scene:
        pieces = {"X": Piece("tile", "X", 0), "O": Piece("tile", "O", 1), "N": Piece("stone", "N")}
        colours = "red", "yellow"
        return scenes.cells(_GRID, board, pieces)._replace(colours=colours, sides=colours)


class LGame(Game):
    variant, max_moves = "lgame", _MAX_MOVES
    rules = (
        "On a 4x4 board, a player moves their L of four cells to a different place, turning it "
        "over if they like, and may then move one of two neutral pieces to any empty cell. A "
        "player who cannot move their L loses, and endless play is a draw."
    )

    def __init__(self) -> None:
        self.codec = LGameCodec()
        self.notation = LGameNotation()
        self.index = LGameIndex()

    def build_logic(self) -> KeyLogic:
        return KeyLogic(_result, _successors)

    def build_start(self) -> int:
        return self.notation.parse("NXX./.OX./.OX./.OON").key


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

"""Golomb's game: take turns to lay one of the twelve pentominoes, until one side cannot.

A board is a bitboard of the covered cells, and a bit for each piece that is used.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from tablebase import words
from tablebase.game import scenes
from tablebase.game.codec import BoardCodec, Decoded
from tablebase.game.family import Family, Options
from tablebase.game.grid import EMPTY_MARKS, Cell, Grid, cell_name
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel, lowest_bit
from tablebase.game.logic import LOST, OPEN, Board, Child, GroupedLogic
from tablebase.game.notation import Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Piece, Scene
from tablebase.game.search import Heuristics, Lemmas
from tablebase.game.size import SizeEstimate
from tablebase.game.symmetry import Symmetry, least_pair, symmetry_of

_SHAPES = {
    "F": ".##/##./.#.",
    "I": "#####",
    "L": "####/#...",
    "N": "###./..##",
    "P": "###/##.",
    "T": "###/.#./.#.",
    "U": "###/#.#",
    "V": "###/#../#..",
    "W": "##./.##/..#",
    "X": ".#./###/.#.",
    "Y": "####/.#..",
    "Z": "##./.#./.##",
}
_PIECES, _SIZE = len(_SHAPES), 5
_SPACE, _DASH = b" -"
_MARKS = {"x": "X", "#": "X", **dict.fromkeys(EMPTY_MARKS, ".")}


def _turns(shape: str) -> list[tuple[Cell, ...]]:
    """Each way to lay a piece, against the left and the top."""
    cells = [
        (x, y) for y, row in enumerate(shape.split("/")) for x, c in enumerate(row) if c == "#"
    ]
    found = set()
    for image in Grid(_SIZE, _SIZE).symmetries():
        turned = [image(*cell) for cell in cells]
        left, top = map(min, zip(*turned, strict=True))
        found.add(tuple(sorted((x - left, y - top) for x, y in turned)))
    return sorted(found)


class _Way(NamedTuple):
    """One way round of one piece."""

    piece: int
    placings: list[list[Cell]]


class _Pieces:
    """Every way to lay a piece. A move is a way's number and its anchor, the lowest cell."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.slot = {cell: at for at, cell in enumerate(grid.cells())}
        self.ways = [
            _Way(piece, placings)
            for piece, shape in enumerate(_SHAPES.values())
            for turn in _turns(shape)
            if (placings := self._everywhere(turn))
        ]

    def _everywhere(self, turn: Sequence[Cell]) -> list[list[Cell]]:
        moved = ([(x + dx, y + dy) for dx, dy in turn] for x, y in self.slot)
        return [cells for cells in moved if all(map(self.slot.__contains__, cells))]

    def bitboard(self, cells: Iterable[Cell]) -> int:
        return sum(1 << self.slot[cell] for cell in cells)

    def logic(self) -> GroupedLogic:
        area = self.grid.area
        ways = len(self.ways)
        # Each list ends in a spare entry, since a board may be too small for any piece.
        piece_bits = ConstArray([*(1 << way.piece for way in self.ways), 0])
        anchors = [0] * (ways + 1)
        offsets = list[int]()
        shapes = [0] * (ways + 1)
        numbers = [0] * (ways * area + 1)
        count = 0
        for way, (_, placings) in enumerate(self.ways):
            for cells in placings:
                anchor = lowest_bit(self.bitboard(cells))
                anchors[way] |= 1 << anchor
                shapes[way] = self.bitboard(cells) >> anchor
                numbers[way * area + anchor] = count
                count += 1
            offsets += [bit for bit in range(area) if (shapes[way] >> bit) & 1]
        starts, steps = ConstArray(anchors), ConstArray([*offsets, 0])
        shape_of, number_of = ConstArray(shapes), ConstArray(numbers)

        @kernel
        def legal(covered: int, used: int, way: int) -> int:
            if used & piece_bits[way]:
                return 0
            fits = starts[way]
            for cell in range(_SIZE * way, _SIZE * way + _SIZE):
                fits &= ~(covered >> steps[cell])
            return fits

        @kernel
        def result(covered: int, used: int) -> int:
            for way in range(ways):
                if legal(covered, used, way):
                    return OPEN
            return LOST

        @kernel
        def play(covered: int, used: int, move: int) -> Child:
            way = move // area
            anchor = move % area
            return covered | (shape_of[way] << anchor), used | piece_bits[way], 0, False

        number = kernel(lambda move: number_of[move])
        return GroupedLogic(result, legal, play, ways, area, number, area)


def _fewest_replies(logic: GroupedLogic, max_moves: int) -> Heuristics:
    _, legal, play, ways, area, *_ = logic

    @kernel
    def prepare(covered: int, used: int, notes: Buffer) -> None:
        """Note how many moves there are, and then each one's cells and piece."""
        count = 0
        for way in range(ways):
            rest = legal(covered, used, way)
            while rest:
                cells, piece, _, _ = play(0, 0, way * area + lowest_bit(rest))
                rest &= rest - 1
                count += 1
                notes[count], notes[max_moves + count] = cells, piece
        notes[0] = count

    @kernel
    def order(board: Board, move: int, child: Child, mask: int, notes: Buffer) -> int:
        if notes[0] < 0:
            return max_moves  # a move that leaves no reply has been found
        replies = 0
        for reply in range(1, notes[0] + 1):
            replies += ((notes[reply] & child[0]) | (notes[max_moves + reply] & child[1])) == 0
        if not replies:
            notes[0] = -1
        return replies

    @kernel
    def order_wide(board: Board, move: int, child: Child, mask: int, notes: Buffer) -> int:
        """A note holds only 64 bits, so the replies are listed anew."""
        replies = 0
        for way in range(ways):
            replies += count_bits(legal(child[0], child[1], way))
        return replies

    if area > 64:
        return Heuristics(order=order_wide)
    return Heuristics(order=order, prepare=prepare, notes=2 * max_moves + 1)


class PentominoCodec(BoardCodec):
    """| pieces laid | a bit for each piece that is used | the covered cells |"""

    last_stage = _PIECES

    def __init__(self, pieces: _Pieces) -> None:
        grid, slot = pieces.grid, pieces.slot
        images = {tuple(slot[image(*cell)] for cell in slot) for image in grid.symmetries()}
        self._area = grid.area
        self.images = sorted(images)
        self.symmetry_order = len(images)
        is_square = grid.width == grid.height
        self.symmetry_name = "rotations and reflections" if is_square else "reflections"
        self.stage_shift = grid.area + _PIECES

    def build_decode(self) -> Callable[[int], Decoded]:
        area, shift = self._area, self.stage_shift

        @kernel
        def decode(key: int) -> Decoded:
            covered = key & ((1 << area) - 1)
            used = (key >> area) & ((1 << _PIECES) - 1)
            return covered, used, (key >> shift) & 1, 0

        return decode

    def build_encode(self) -> Callable[[int, int, int, int], int]:
        area, shift = self._area, self.stage_shift

        @kernel
        def encode(covered: int, used: int, turn: int, lead: int) -> int:
            return (count_bits(used) << shift) | (used << area) | covered

        return encode

    def build_symmetry(self) -> Symmetry:
        rest = {bit: bit for bit in range(self._area, self.key_bits)}
        return symmetry_of([rest | dict(enumerate(image)) for image in self.images])


class PentominoNotation(Notation):
    move_pattern = r"[a-z]:(?:[a-z]\d+)+|[^\s,;]+"
    description = (
        "A board is its rows from the top, joined by /, with X (covered) and . (empty), and then "
        "the unused pieces of FILNPTUVWXYZ. A move is a piece and its cells in order, as "
        "n:d3d4e4e5e6; a1 is at the bottom left."
    )

    def __init__(self, pieces: _Pieces, codec: PentominoCodec) -> None:
        self._pieces = pieces
        self._grid = pieces.grid
        self._codec = codec
        self.max_text = pieces.grid.text_length + 1 + _PIECES

    def build_write(self) -> Writer:
        decode = self._codec.decode
        write_cells = self._grid.build_writer(self._pieces.slot)
        letters = ConstArray("".join(_SHAPES).encode())

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            covered, used, _, _ = decode(key)
            at = write_cells(covered, 0, 0, out, at) + 1
            out[at - 1], out[at] = _SPACE, _DASH
            for piece in range(_PIECES):
                if not (used >> piece) & 1:
                    out[at] = letters[piece]
                    at += 1
            return at + (count_bits(used) == _PIECES)

        return write

    def move_names(self) -> Sequence[str]:
        letters = "".join(_SHAPES).lower()
        return [
            f"{letters[piece]}:{''.join(map(cell_name, sorted(cells)))}"
            for piece, placings in self._pieces.ways
            for cells in placings
        ]

    def find_move(self, key: int, flipped: bool, typed: str, legal: Collection[str]) -> str | None:
        """The cells may come in any order, and they alone tell the piece."""
        letter, _, cells = typed.rpartition(":")
        found = re.findall(r"([a-z])(\d{1,2})", cells)
        spelt = "".join(f"{x}{y}" for x, y in sorted((x, int(y)) for x, y in found))
        pieces = [letter] if letter else list("".join(_SHAPES).lower())
        names = (f"{piece}:{spelt}" for piece in pieces)
        return next((name for name in names if name in legal and len(spelt) == len(cells)), None)

    def explain_illegal(self, key: int, move: str) -> str:
        if move in self.names:
            return "the piece is used, or a cell is covered"
        return "a move is a piece and its five cells, such as p:a1a2b1b2c1"

    def parse(self, text: str) -> Parsed:
        if not (found := re.fullmatch(r"(.*\S)\s+([A-Z]+|-)\s*", text.upper(), re.DOTALL)):
            raise PositionError("malformed", "add the unused pieces after the board, or - for none")
        marks = self._grid.read(found[1], _MARKS)
        unused = set(found[2]) - {"-"}
        if not unused <= set(_SHAPES):
            raise PositionError("malformed", f"the pieces are {''.join(_SHAPES)}")
        covered = self._pieces.bitboard(cell for cell in marks if marks[cell] == "X")
        used = sum((letter not in unused) << at for at, letter in enumerate(_SHAPES))
        if count_bits(covered) != _SIZE * (laid := count_bits(used)):
            pieces = words.counted(laid, "piece")
            raise PositionError("illegal", f"{pieces} cannot cover {count_bits(covered)} cells")
        return Parsed(self._codec.encode(covered, used, laid & 1, 0))

    def scene(self, board: str, turn: int) -> Scene:
        scene = scenes.cells(self._grid, board, {"X": Piece("tile", "#")})
        unused = " ".join(board.partition(" ")[2])
        return scene._replace(sides=None, caption=f"Unused: {unused}", any_order=True)


class Pentominoes(Game):
    codec: PentominoCodec

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._pieces = _Pieces(grid)
        self.variant = "pentominoes" + (f"-{grid.size}" if grid.size != "8x8" else "")
        self.rules = (
            f"The players take turns to lay one of a shared set of the twelve pentominoes on empty "
            f"cells of a {grid.size} board. Pieces may be turned over. A player with no move loses."
        )
        self.max_moves = max(1, sum(len(way.placings) for way in self._pieces.ways))
        self.codec = PentominoCodec(self._pieces)
        self.notation = PentominoNotation(self._pieces, self.codec)

    def build_logic(self) -> GroupedLogic:
        return self._pieces.logic()

    def build_start(self) -> int:
        return 0

    def build_lemmas(self) -> Lemmas:
        least = least_pair(self.codec.images, 3 * _SIZE)
        return Lemmas(equivalent=kernel(lambda covered, used: (least(covered, 0)[0], used)))

    def build_heuristics(self) -> Heuristics:
        return _fewest_replies(self.build_logic(), self.max_moves)

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        area = self._grid.area
        ways = self.max_moves / _PIECES
        layings = (min(math.comb(area, _SIZE * n), math.ceil(ways**n)) for n in range(_PIECES + 1))
        return SizeEstimate(
            [n * math.comb(_PIECES, at) for at, n in enumerate(layings)], "upper bound"
        )


def build(given: Sequence[str]) -> Pentominoes:
    options = Options(given)
    game = Pentominoes(Grid(*options.size(most=12, default=(8, 8))))
    options.finish()
    return game


FAMILY = Family(
    name="pentominoes",
    title="Pentominoes",
    pattern="pentominoes[-WxH]",
    example="pentominoes-6x6",
    build=build,
    solves="tables of up to about 25 cells, and proofs of larger boards",
    known="8x8 is a first-player win (published: Orman)",
    aliases={"pentomino": "pentominoes"},
    ladder=("pentominoes-5x3", "pentominoes-5x4"),
)

"""Golomb's game: take turns to lay one of the twelve pentominoes, until one side cannot."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from tablebase import words
from tablebase.game import scenes
from tablebase.game.family import Family, Options
from tablebase.game.grid import EMPTY_MARKS, Cell, Grid, cell_name
from tablebase.game.interface import LOSS, ONGOING, Game, Kernels, PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel, lowest_bit
from tablebase.game.scene import Piece, Scene
from tablebase.game.search import Pair, Tactics, least_pair, offer
from tablebase.game.symmetry import image_count, image_cycle, least_image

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


class Pentominoes(Game):
    """A key is the pieces laid, a bit for each that is, and a bit for each covered cell."""

    last_stage = _PIECES
    move_pattern = r"[a-z]:(?:[a-z]\d+)+|[^\s,;]+"
    notation = (
        "A board is its rows from the top, joined by /, with X (covered) and . (empty), and then "
        "the unused pieces of FILNPTUVWXYZ. A move is a piece and its cells in order, as "
        "n:d3d4e4e5e6; a1 is at the bottom left."
    )

    def __init__(self, grid: Grid) -> None:
        self._grid, self._slot = grid, {cell: at for at, cell in enumerate(grid.cells())}
        self.variant = "pentominoes" + f"-{grid.size}" * (grid.size != "8x8")
        self.rules = (
            f"The players take turns to lay one of a shared set of the twelve pentominoes on empty "
            f"cells of a {grid.size} board. Pieces may be turned over. A player with no move loses."
        )
        images = {tuple(self._slot[f(*cell)] for cell in self._slot) for f in grid.symmetries()}
        self._images, self.symmetry_order = sorted(images), len(images)
        self.symmetry = "rotations and reflections" if grid.width == grid.height else "reflections"
        self.start, self.stage_shift = 0, grid.area + _PIECES
        self.max_text = grid.text_length + 1 + _PIECES
        # Each way to lay a piece: the piece, and the cells that it covers from each anchor.
        self._ways = [
            (piece, laid)
            for piece, shape in enumerate(_SHAPES.values())
            for turn in _turns(shape)
            if (laid := self._everywhere(turn))
        ]
        self.max_moves = max(1, sum(len(laid) for _, laid in self._ways))

    def _everywhere(self, turn: Sequence[Cell]) -> list[list[Cell]]:
        moved = ([(x + dx, y + dy) for dx, dy in turn] for x, y in self._slot)
        return [cells for cells in moved if all(map(self._slot.__contains__, cells))]

    def _bits(self, cells: Sequence[Cell]) -> int:
        return sum(1 << self._slot[cell] for cell in cells)

    def _build_lay(self) -> Callable[[int, int, Buffer], int]:
        """A kernel that lists each move's number, from the covered cells and the used pieces."""
        pieces, ways = ConstArray([piece for piece, _ in self._ways] or [0]), len(self._ways)
        anchors, offsets, numbers, count = [0] * (ways + 1), list[int](), list[int](), 0
        for way, (_, laid) in enumerate(self._ways):
            firsts = [min(map(self._slot.__getitem__, cells)) for cells in laid]
            anchors[way] = sum(1 << first for first in firsts)
            offsets += [self._slot[cell] - firsts[0] for cell in laid[0]]
            place = {first: count + at for at, first in enumerate(firsts)}
            numbers, count = (
                numbers + [place.get(at, 0) for at in range(len(self._slot))],
                count + len(laid),
            )
        starts, steps, number, area = (
            *map(ConstArray, (anchors, [*offsets, 0], [*numbers, 0])),
            self._grid.area,
        )

        @kernel
        def lay(covered: int, used: int, found: Buffer) -> int:
            count = 0
            for way in range(ways):
                if not used >> pieces[way] & 1:
                    fits = starts[way]
                    for cell in range(_SIZE * way, _SIZE * way + _SIZE):
                        fits &= ~(covered >> steps[cell])
                    while fits:
                        found[count] = number[way * area + lowest_bit(fits)]
                        count, fits = count + 1, fits & fits - 1
            return count

        return lay

    @cached_property
    def _moves(self) -> list[tuple[int, list[Cell]]]:
        return [(piece, cells) for piece, laid in self._ways for cells in laid]

    def _tables(self) -> tuple[ConstArray, ConstArray]:
        """Each move's piece and cells, as bits."""
        moves = self._moves or [(0, [])]
        return ConstArray(1 << piece for piece, _ in moves), ConstArray(
            self._bits(c) for _, c in moves
        )

    def build_kernels(self) -> Kernels:
        lay, area, shift, room = (
            self._build_lay(),
            self._grid.area,
            self.stage_shift,
            self.max_moves,
        )
        (pieces, cells), write = self._tables(), self._grid.build_writer(self._slot)
        full, letters = (1 << area) - 1, ConstArray("".join(_SHAPES).encode())

        @kernel
        def outcome(key: int) -> int:
            return ONGOING if lay(key & full, key >> area, buffer(room)) else LOSS

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            found = buffer(room)
            for i in range(lay(key & full, key >> area, found)):
                move = found[i]
                keys[at], moves[at] = key + (1 << shift) | pieces[move] << area | cells[move], move
                at += 1
            return at

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            at = write(key & full, 0, 0, out, at) + 1
            out[at - 1], out[at] = _SPACE, _DASH
            for piece in range(_PIECES):
                if not key >> area + piece & 1:
                    out[at] = letters[piece]
                    at += 1
            return at + (key >> shift == _PIECES)

        rest = {bit: bit for bit in range(area, self.key_bits)}
        group = [rest | dict(enumerate(image)) for image in self._images]
        symmetry = least_image(group), image_count(group)
        return Kernels(outcome, children, *symmetry, text, image_cycle(group))

    def build_tactics(self) -> Tactics:
        lay, room, (pieces, cells) = self._build_lay(), self.max_moves, self._tables()
        least, area = least_pair(self._images, 3 * _SIZE), self._grid.area

        @kernel
        def moves(covered: int, used: int, out: Buffer) -> int:
            found = buffer(room)
            count = lay(covered, used, found)
            for at in range(count):
                piece, laid, replies = pieces[found[at]], cells[found[at]], 0
                for reply in range(count):
                    replies += (cells[found[reply]] & laid) | (pieces[found[reply]] & piece) == 0
                offer(out, at, covered | laid, used | piece, 0, replies)
                if not replies:
                    return offer(out, 0, covered | laid, used | piece, 0, 0)
            return count

        @kernel
        def identity(covered: int, used: int) -> Pair:
            return least(covered, 0)[0], used

        return Tactics(
            bits=area,
            enter=lambda key: (key & (1 << area) - 1, key >> area & (1 << _PIECES) - 1, 0),
            bounds=kernel(lambda covered, used, wanted: (-1, 1)),
            moves=moves,
            identity=identity,
            lemmas=("last move",),
        )

    def move_names(self) -> Sequence[str]:
        letters = "".join(_SHAPES).lower()
        return [
            f"{letters[p]}:{''.join(map(cell_name, sorted(cells)))}" for p, cells in self._moves
        ]

    def find_move(self, key: int, turn: int, typed: str, legal: Collection[str]) -> str | None:
        """The cells may come in any order, and they alone tell the piece."""
        letter, _, cells = typed.rpartition(":")
        found = re.findall(r"([a-z])(\d{1,2})", cells)
        spelt = "".join(f"{x}{y}" for x, y in sorted((x, int(y)) for x, y in found))
        names = (f"{own}:{spelt}" for own in [letter] * bool(letter) or "".join(_SHAPES).lower())
        return next((name for name in names if name in legal and len(spelt) == len(cells)), None)

    def explain_illegal(self, key: int, move: str) -> str:
        if move in self.names:
            return "the piece is used, or a cell is covered"
        return "a move is a piece and its five cells, such as p:a1a2b1b2c1"

    def parse_board(self, text: str) -> int:
        if not (found := re.fullmatch(r"(.*\S)\s+([A-Z]+|-)\s*", text.upper(), re.DOTALL)):
            raise PositionError("malformed", "add the unused pieces after the board, or - for none")
        marks, unused = self._grid.read(found[1], _MARKS), set(found[2]) - {"-"}
        if not unused <= set(_SHAPES):
            raise PositionError("malformed", f"the pieces are {''.join(_SHAPES)}")
        covered = self._bits([cell for cell in marks if marks[cell] == "X"])
        used = sum((letter not in unused) << at for at, letter in enumerate(_SHAPES))
        if count_bits(covered) != _SIZE * (laid := count_bits(used)):
            pieces = words.counted(laid, "piece")
            raise PositionError("illegal", f"{pieces} cannot cover {count_bits(covered)} cells")
        return laid << self.stage_shift | used << self._grid.area | covered

    def census(self, *, sample: bool) -> SizeEstimate:
        area, ways = self._grid.area, self.max_moves / _PIECES
        layings = (min(math.comb(area, _SIZE * n), math.ceil(ways**n)) for n in range(_PIECES + 1))
        return SizeEstimate(
            [n * math.comb(_PIECES, at) for at, n in enumerate(layings)], "upper bound"
        )

    def scene(self, board: str, turn: int) -> Scene:
        scene = scenes.cells(self._grid, board, {"X": Piece("tile", "#")})
        unused = " ".join(board.partition(" ")[2])
        return scene._replace(sides=None, caption=f"Unused: {unused}", any_order=True)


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

"""The Maharajah and the Sepoys: one royal queen-and-knight against a whole chess army."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from tablebase.game import scenes
from tablebase.game.codec import CyclicCodec
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import Grid, cell_name
from tablebase.game.index import Index, Ranking, one_block
from tablebase.game.interface import Game
from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer,
    count_bits,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.logic import DRAWN, LOST, OPEN, Board, Child, KeyLogic
from tablebase.game.notation import Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Scene
from tablebase.game.search import Heuristics

from .chess.pieces import LETTERS, geometry
from .chess.ranks import build_write_ranks, read_ranks

_MAX_MOVES = 160
# Moves for Black to try first. A beam search chose them, to leave White few squares at each step.
_PLAN = (
    "h7h5 e7e6 g8f6 f6d5 d8f6 b7b6 c8a6 f6f1 a6d3 f7f6 g7g5 f8d6 b8c6 c6a5 d6e5 a7a6 a5c4 d5c3 f1b1"
)
_SPACE, _WHITE, _BLACK = b" wb"


class MaharajahCodec(CyclicCodec):
    """Each piece has a field, which holds its square, or a pawn's rank.

        | turn | the pawns | Black's other pieces | the Maharajah |

    A captured piece has the square past the last. Of two that are alike, the first has the lower.
    """

    keeps_turn, last_stage = True, 1

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.area = width * height
        self.back_rank = "rnbqkbnr"[4 - width // 2 :][:width]
        self.army = "M" + "".join(sorted(self.back_rank)) + "p" * width
        self.first_pawn, self.king = 1 + width, self.army.index("k")
        sizes = [self.area.bit_length()] * self.first_pawn + [(height - 1).bit_length()] * width
        self.fields = ConstArray([0, *accumulate(sizes)])
        self.stage_shift = self.fields[-1]

    @cached_property
    def unpack(self) -> Callable[[int, Buffer], int]:
        width = self.width
        area = self.area
        fields = self.fields
        pawns = self.first_pawn
        count = len(self.army)
        gone = self.height - 1

        @kernel
        def unpack(key: int, squares: Buffer) -> int:
            """Returns Black's squares."""
            black = 0
            for piece in range(count):
                field = (key & ((1 << fields[piece + 1]) - 1)) >> fields[piece]
                if piece >= pawns:
                    field = field * width + piece - pawns if field < gone else area
                squares[piece] = min(field, area)
                black |= int(piece > 0 and field < area) << field
            return black

        return unpack

    @cached_property
    def pack(self) -> Callable[[Buffer, int], int]:
        width = self.width
        fields = self.fields
        pawns = self.first_pawn
        shift = self.stage_shift
        count = len(self.army)
        gone = self.height - 1
        twins = ConstArray(
            int(kind != "p" and kind == self.army[at - 1]) for at, kind in enumerate(self.army)
        )

        @kernel
        def pack(squares: Buffer, side: int) -> int:
            key = side << shift
            for piece in range(count):
                field = squares[piece]
                if twins[piece]:
                    field = max(field, squares[piece - 1])
                elif piece < pawns and twins[piece + 1]:
                    field = min(field, squares[piece + 1])
                key |= (field if piece < pawns else min(field // width, gone)) << fields[piece]
            return key

        return pack

    def slice_name(self, stage: int) -> str:
        return ("first", "second")[stage]


class MaharajahRules:
    def __init__(self, codec: MaharajahCodec) -> None:
        self.codec = codec

    @cached_property
    def attacks(self) -> Callable[[int, int, int], int]:
        """A kernel `(piece, square, occupied)`."""
        area, (by_kind, _, shadow) = self.codec.area, geometry(self.codec.width, self.codec.height)
        reach = ConstArray(
            sum(by_kind[LETTERS.index(letter) * 64 + square] for letter in kind.replace("M", "QN"))
            for kind in self.codec.army
            for square in range(64)
        )

        @large_kernel
        def attacks(piece: int, square: int, occupied: int) -> int:
            if square == area:
                return 0
            found = reach[piece * 64 + square]
            blockers = found & occupied
            while blockers:
                found &= ~shadow[square * 64 + lowest_bit(blockers)]
                blockers &= (blockers - 1) & found
            return found

        return attacks

    @cached_property
    def guarded(self) -> Callable[[Buffer, int], int]:
        """A kernel that gives the squares that Black attacks."""
        attacks = self.attacks
        count = len(self.codec.army)

        @large_kernel
        def guarded(squares: Buffer, black: int) -> int:
            found = 0
            for piece in range(1, count):
                found |= attacks(piece, squares[piece], black)
            return found

        return guarded

    @cached_property
    def in_check(self) -> Callable[[int, int], bool]:
        unpack = self.codec.unpack
        attacks = self.attacks
        guarded = self.guarded
        count = len(self.codec.army)
        king = self.codec.king

        @kernel
        def in_check(key: int, side: int) -> bool:
            squares = buffer(count)
            black = unpack(key, squares)
            if side:
                return ((attacks(0, squares[0], black) >> squares[king]) & 1) != 0
            return ((guarded(squares, black) >> squares[0]) & 1) != 0

        return in_check

    def logic(self) -> KeyLogic:
        codec = self.codec
        attacks = self.attacks
        guarded = self.guarded
        in_check = self.in_check
        unpack = codec.unpack
        pack = codec.pack
        shift = codec.stage_shift
        count = len(codec.army)
        width = codec.width
        area = codec.area
        pawns = codec.first_pawn
        king = codec.king
        home = area - 2 * width

        @large_kernel
        def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            squares = buffer(count)
            side = key >> shift
            black = unpack(key, squares)
            for piece in range(side, count if side else 1):
                origin = squares[piece]
                empty = ~(black | (1 << squares[0]))
                if not side:
                    rest = attacks(0, origin, black) & ~guarded(squares, black)
                elif piece < pawns or origin == area:
                    rest = attacks(piece, origin, ~empty) & empty
                else:
                    rest = ((1 << origin) >> width) & empty
                    rest |= (rest >> width) & empty if origin >= home else 0
                while rest:
                    to = lowest_bit(rest)
                    rest = rest & (rest - 1)
                    taken = 0
                    for other in range(1, count):
                        taken = other if squares[other] == to else taken
                    before = squares[taken]
                    squares[taken] = area if taken else before
                    squares[piece] = to
                    keys[at] = pack(squares, 1 - side)
                    moves[at] = origin * area + to
                    after = (black ^ (1 << origin)) | (1 << to)
                    at += not (side and (attacks(0, squares[0], after) >> squares[king]) & 1)
                    squares[taken] = before
                    squares[piece] = origin
            return at

        @kernel
        def result(key: int) -> int:
            if successors(key, buffer(_MAX_MOVES), buffer(_MAX_MOVES), 0):
                return OPEN
            return LOST if in_check(key, key >> shift) else DRAWN

        return KeyLogic(result, successors)


class MaharajahIndex(Index):
    max_predecessors = 4 * _MAX_MOVES

    def __init__(self, rules: MaharajahRules) -> None:
        self._rules, self._codec = rules, rules.codec

    def groups(self) -> Sequence[Sequence[int]]:
        return [[0, 1]]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, 1 << self._codec.stage_shift

    def build_ranking(self) -> Ranking:
        codec, attacks = self._codec, self._rules.attacks
        unpack = codec.unpack
        pack = codec.pack
        shift = codec.stage_shift
        count = len(codec.army)
        width = codec.width
        area = codec.area
        pawns = codec.first_pawn
        king = codec.king
        home = area - 2 * width

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            squares = buffer(count)
            side = 1 - (key >> shift)
            first = at
            black = unpack(key, squares)
            for piece in range(side, count if side else 1):
                to = squares[piece]
                empty = ~(black | (1 << squares[0]))
                if piece < pawns or to == area:
                    rest = attacks(piece, to, ~empty) & empty
                else:
                    rest = (1 << (to + width)) & empty if to < home else 0
                    rest |= (rest << width) & empty if home <= to + 2 * width < home + width else 0
                while rest:
                    squares[piece] = lowest_bit(rest)
                    rest = rest & (rest - 1)
                    keys[at] = pack(squares, side)
                    at = at + 1
                    if side:
                        continue  # only the Maharajah captures
                    for taken in range(1, count):
                        fits = taken < pawns or (to % width == taken - pawns and to < home + width)
                        if squares[taken] == area and taken != king and fits:
                            squares[taken] = to
                            keys[at] = pack(squares, side)
                            at += at == first or keys[at] != keys[at - 1]
                            squares[taken] = area
                squares[piece] = to
            return at

        return one_block(shift, predecessors, kernel(lambda key: key ^ (1 << shift)))


class MaharajahNotation(Notation):
    players = ("White", "Black")
    description = (
        "A board is the ranks of a FEN, with M for the Maharajah, and w or b for the side to move. "
        "A move is its two squares: e1e2."
    )

    def __init__(self, rules: MaharajahRules) -> None:
        self._rules, self._codec = rules, rules.codec
        self._width = rules.codec.width
        self._height = rules.codec.height
        self.max_text = rules.codec.area + self._height + 1

    def build_write(self) -> Writer:
        unpack = self._codec.unpack
        shift = self._codec.stage_shift
        army = self._codec.army
        write_ranks = build_write_ranks(self._width, self._height, f".{army}")
        count, room = len(army), self._codec.area + 1  # the last is for captured pieces

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            squares, cells = buffer(count), buffer(room)
            unpack(key, squares)
            for square in range(room):
                cells[square] = 0
            for piece in range(count):
                cells[squares[piece]] = piece + 1
            at = write_ranks(cells, out, at)
            out[at] = _SPACE
            out[at + 1] = _BLACK if key >> shift else _WHITE
            return at + 2

        return write

    def move_names(self) -> Sequence[str]:
        squares = [cell_name((x, y)) for y in range(self._height) for x in range(self._width)]
        return [origin + to for origin in squares for to in squares]

    def split_moves(self, text: str) -> list[str]:
        return [re.sub("[-x+#]", "", move) for move in super().split_moves(text)]

    def parse(self, text: str) -> Parsed:
        if not (found := re.fullmatch(r"\s*([1-8/.Mkqrbnp]+)\s+([wb])(\s[-\s\d]*)?", text)):
            raise PositionError("malformed", "it needs ranks of M, kqrbnp and digits, then w or b")
        if (letters := read_ranks(found[1], self._width, self._height)) is None:
            raise PositionError("malformed", f"it needs {self._height} ranks of {self._width}")
        turn = "wb".index(found[2])
        key = self._codec.pack(self.squares_of(letters), turn)
        if self._rules.in_check(key, 1 - turn):
            raise PositionError("illegal", "the side that has just moved is in check")
        return Parsed(key)

    def squares_of(self, letters: str) -> list[int]:
        """Each piece's square."""
        codec, captured = self._codec, self._codec.area
        squares = [captured] * len(codec.army)
        for square, kind in enumerate(letters):
            y, x = divmod(square, self._width)
            pieces = [piece for piece, its in enumerate(codec.army) if its == kind]
            if kind == "p":  # a pawn keeps to its file, and begins below the top rank
                pieces = [codec.first_pawn + x] if y < self._height - 1 else []
            if free := [piece for piece in pieces if squares[piece] == captured]:
                squares[free[0]] = square
            elif kind != ".":
                reason = f"no piece of this game can be the {kind} on {cell_name((x, y))}"
                raise PositionError("illegal", reason)
        if captured in (squares[0], squares[codec.king]):
            raise PositionError("illegal", "it needs the Maharajah and the king")
        return squares

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.figures(Grid(self._width, self._height), board)


class Maharajah(Game):
    codec: MaharajahCodec
    notation: MaharajahNotation
    max_moves = _MAX_MOVES

    def __init__(self, width: int, height: int) -> None:
        self.variant = "maharajah" + (f"-{width}x{height}" if (width, height) != (8, 8) else "")
        self.rules = (
            f"On {width}x{height}, White has only the Maharajah, which moves as a queen or a "
            "knight and is royal, against Black's army. The rules are those of chess, with no "
            "promotion and no castling. Mate loses; stalemate and endless play are draws."
        )
        self.codec = MaharajahCodec(width, height)
        self._rules = MaharajahRules(self.codec)
        self.notation, self.index = MaharajahNotation(self._rules), MaharajahIndex(self._rules)

    def build_logic(self) -> KeyLogic:
        return self._rules.logic()

    def build_start(self) -> int:
        back, width = self.codec.back_rank, self.codec.width
        home = "".join("M" if piece == "k" else "." for piece in back)
        ranks = [back, "p" * width, *["." * width] * (self.codec.height - 3), home]
        return self.codec.pack(self.notation.squares_of("".join(ranks[::-1])), 0)

    def _planned_armies(self) -> list[int]:
        """Black's part of the key, after each move of the plan."""
        codec = self.codec
        squares = buffer(len(self.codec.army))
        armies = []
        codec.unpack(self.start, squares)
        for move in _PLAN.split() if codec.area == 64 else ():
            origin, to = divmod(self.notation.names.index(move), codec.area)
            squares[squares.index(origin)] = to
            armies.append(codec.pack(squares, 0) >> codec.fields[1])
        return armies

    def build_heuristics(self) -> Heuristics:
        codec = self.codec
        attacks = self._rules.attacks
        guarded = self._rules.guarded
        unpack = codec.unpack
        shift = codec.stage_shift
        count = len(codec.army)
        king = codec.king
        full = (1 << codec.area) - 1
        army_shift = codec.fields[1]
        armies = self._planned_armies()
        plan = ConstArray([*armies, 0])
        steps = len(armies)

        @kernel
        def order(board: Board, move: int, child: Child, mask: int, notes: Buffer) -> int:
            """Black follows the plan; off it, Black takes ground and leaves nothing loose."""
            key = child[0]
            squares = buffer(count)
            black = unpack(key, squares)
            if key >> shift:
                return count_bits(black)
            for step in range(steps):
                if key >> army_shift == plan[step]:
                    return -1 - step
            free = full & ~guarded(squares, black)
            checks = attacks(0, squares[king], black) & free
            return count_bits(free) + 3 * count_bits(checks) + 20 * count_bits(free & black)

        return Heuristics(order=order, leaf_nodes=1 << 12, horizon=max(2 * steps + 2, 4))


def build(given: Sequence[str]) -> Maharajah:
    options = Options(given)
    width, height = options.size(most=8, default=(8, 8))
    options.finish()
    if height < 4:
        raise NameProblem("the height runs from 4 to 8")
    return Maharajah(width, height)


FAMILY = Family(
    name="maharajah",
    title="Maharajah and the Sepoys",
    pattern="maharajah[-WxH]",
    example="maharajah",
    build=build,
    solves="a proof of 8x8, and tables of up to three files",
    known="Black wins, within 25 moves (published)",
    aliases={"maharajah-and-the-sepoys": "maharajah"},
    ladder=("maharajah-2x4", "maharajah-3x4"),
)

"""The Maharajah and the Sepoys: one royal queen-and-knight against a whole chess army."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import Grid, cell_name
from tablebase.game.index import CyclicGame, Ranking, one, same
from tablebase.game.interface import DRAW, LOSS, ONGOING, Kernels, PositionError
from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer,
    count_bits,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.scene import Scene
from tablebase.game.search import Tactics, from_kernels

_STEPS = (
    *((1, 0), (0, 1), (-1, 0), (0, -1), (-1, -1), (1, -1), (1, 1), (-1, 1)),
    *((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)),
)
_SLIDING = 8
# Which of the steps each kind takes, and whether it goes on along those that slide.
_KINDS = {
    "M": (0, 16, True),
    "q": (0, 8, True),
    "r": (0, 4, True),
    "b": (4, 8, True),
    "n": (8, 16, False),
    "k": (0, 8, False),
    "p": (4, 6, False),
}
_MAX_MOVES = 160
# Moves for Black to try first. A beam search chose them, to leave White few squares at each step.
_PLAN = (
    "h7h5 e7e6 g8f6 f6d5 d8f6 b7b6 c8a6 f6f1 a6d3 f7f6 g7g5 f8d6 b8c6 c6a5 d6e5 a7a6 a5c4 d5c3 f1b1"
)
_SLASH, _SPACE, _ZERO, _WHITE, _BLACK = b"/ 0wb"


class Maharajah(CyclicGame):
    """A key is the side to move, and a field for each piece: its square, or a pawn's rank.

    The Maharajah is piece 0. A captured piece has the square past the last, and of two that are
    alike the first has the lower square.
    """

    from_movers_side, players = False, ("White", "Black")
    symmetry, symmetry_order = "nothing", 1
    last_stage, max_moves = 1, _MAX_MOVES
    notation = (
        "A board is the ranks of a FEN, with M for the Maharajah, and w or b for the side to move. "
        "A move is its two squares: e1e2."
    )

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height, self._area = width, height, width * height
        self.variant = "maharajah" + f"-{width}x{height}" * ((width, height) != (8, 8))
        back = "rnbqkbnr"[4 - width // 2 :][:width]
        self._army = "M" + "".join(sorted(back)) + "p" * width
        self._pawns, self._king = 1 + width, self._army.index("k")
        sizes = [self._area.bit_length()] * self._pawns + [(height - 1).bit_length()] * width
        self._fields = ConstArray([0, *accumulate(sizes)])
        self.stage_shift, self.max_text = self._fields[-1], self._area + height + 1
        empty = [str(width)] * (height - 3)
        home = f"{back.index('k') or ''}M{width - 1 - back.index('k') or ''}"
        self.start = self._read("/".join([back, "p" * width, *empty, home]), 0)
        self.rules = (
            f"On {width}x{height}, White has only the Maharajah, which moves as a queen or a "
            "knight and is royal, against Black's army. The rules are those of chess, with no "
            "promotion and no castling. Mate loses; stalemate and endless play are draws."
        )

    @cached_property
    def _board(self) -> tuple[Callable[..., int], ...]:
        """Kernels that unpack a key, pack one, and give the squares that pieces attack."""
        width, area, fields, pawns = self._width, self._area, self._fields, self._pawns
        count, gone, shift = len(self._army), self._height - 1, self.stage_shift
        twins = ConstArray(
            int(kind != "p" and kind == self._army[at - 1]) for at, kind in enumerate(self._army)
        )
        firsts, stops, slides = map(
            ConstArray, zip(*(map(int, _KINDS[k]) for k in self._army), strict=True)
        )
        steps = ConstArray(
            x + dx + (y + dy) * width if 0 <= x + dx < width and 0 <= y + dy <= gone else -1
            for y in range(self._height)
            for x in range(width)
            for dx, dy in _STEPS
        )

        @kernel
        def unpack(key: int, squares: Buffer) -> int:
            """Returns Black's squares."""
            black = 0
            for piece in range(count):
                field = (key & (1 << fields[piece + 1]) - 1) >> fields[piece]
                if piece >= pawns:
                    field = field * width + piece - pawns if field < gone else area
                squares[piece] = min(field, area)
                black |= int(piece > 0 and field < area) << field
            return black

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

        @large_kernel
        def attacks(piece: int, square: int, occupied: int) -> int:
            found = 0
            for way in range(firsts[piece], stops[piece] if square < area else 0):
                to = steps[16 * square + way]
                while to >= 0:
                    found |= 1 << to
                    goes_on = slides[piece] and way < _SLIDING and not occupied >> to & 1
                    to = steps[16 * to + way] if goes_on else -1
            return found

        @large_kernel
        def guarded(squares: Buffer, black: int) -> int:
            found = 0
            for piece in range(1, count):
                found |= attacks(piece, squares[piece], black)
            return found

        return unpack, pack, attacks, guarded

    @cached_property
    def _in_check(self) -> Callable[[int, int], bool]:
        (unpack, _, attacks, guarded), count, king = self._board, len(self._army), self._king

        @kernel
        def in_check(key: int, side: int) -> bool:
            squares = buffer(count)
            black = unpack(key, squares)
            if side:
                return attacks(0, squares[0], black) >> squares[king] & 1 != 0
            return guarded(squares, black) >> squares[0] & 1 != 0

        return in_check

    def build_kernels(self) -> Kernels:
        (unpack, pack, attacks, guarded), in_check = self._board, self._in_check
        width, area, count, shift = self._width, self._area, len(self._army), self.stage_shift
        pawns, king, home, letters = (
            self._pawns,
            self._king,
            area - 2 * width,
            ConstArray(self._army.encode()),
        )

        @large_kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            squares, side = buffer(count), key >> shift
            black = unpack(key, squares)
            for piece in range(side, count if side else 1):
                origin, empty = squares[piece], ~(black | 1 << squares[0])
                if not side:
                    rest = attacks(0, origin, black) & ~guarded(squares, black)
                elif piece < pawns or origin == area:
                    rest = attacks(piece, origin, ~empty) & empty
                else:
                    rest = 1 << origin >> width & empty
                    rest |= rest >> width & empty if origin >= home else 0
                while rest:
                    to, rest, taken = lowest_bit(rest), rest & rest - 1, 0
                    for other in range(1, count):
                        taken = other if squares[other] == to else taken
                    before = squares[taken]
                    squares[taken] = area if taken else before
                    squares[piece] = to
                    keys[at], moves[at] = pack(squares, 1 - side), origin * area + to
                    after = black ^ 1 << origin | 1 << to
                    at += not (side and attacks(0, squares[0], after) >> squares[king] & 1)
                    squares[taken] = before
                    squares[piece] = origin
            return at

        @kernel
        def outcome(key: int) -> int:
            if children(key, buffer(_MAX_MOVES), buffer(_MAX_MOVES), 0):
                return ONGOING
            return LOSS if in_check(key, key >> shift) else DRAW

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            squares = buffer(count)
            unpack(key, squares)
            for rank in range(area - width, -1, -width):
                gap = 0
                for square in range(rank, rank + width):
                    gap += 1
                    out[at] = _ZERO + gap
                    for piece in range(count):
                        if squares[piece] == square:
                            out[at] = _ZERO + gap - 1
                            out[at + (gap > 1)] = letters[piece]
                            at, gap = at + 1 + (gap > 1), 0
                at += gap > 0
                out[at] = _SLASH if rank else _SPACE
                at += 1
            out[at] = _BLACK if key >> shift else _WHITE
            return at + 1

        return Kernels(outcome, children, same, one, text, same)

    def build_ranking(self) -> Ranking:
        unpack, pack, attacks, _ = self._board
        width, area, count, shift = self._width, self._area, len(self._army), self.stage_shift
        pawns, king, home = self._pawns, self._king, area - 2 * width

        @kernel
        def parents(key: int, keys: Buffer, at: int) -> int:
            squares, side, first = buffer(count), 1 - (key >> shift), at
            black = unpack(key, squares)
            for piece in range(side, count if side else 1):
                to, empty = squares[piece], ~(black | 1 << squares[0])
                if piece < pawns or to == area:
                    rest = attacks(piece, to, ~empty) & empty
                else:
                    rest = 1 << to + width & empty if to < home else 0
                    rest |= rest << width & empty if home <= to + 2 * width < home + width else 0
                while rest:
                    squares[piece], rest = lowest_bit(rest), rest & rest - 1
                    keys[at], at = pack(squares, side), at + 1
                    for taken in range(1, 1 if side else count):
                        fits = taken < pawns or (to % width == taken - pawns and to < home + width)
                        if squares[taken] == area and taken != king and fits:
                            squares[taken] = to
                            keys[at] = pack(squares, side)
                            at += at == first or keys[at] != keys[at - 1]
                            squares[taken] = area
                squares[piece] = to
            return at

        return Ranking(
            kernel(lambda key: (0, key & (1 << shift) - 1)),
            kernel(lambda stage, lead: stage << shift),
            kernel(lambda page, tail: page | tail),
            parents,
            kernel(lambda key: key ^ 1 << shift),
        )

    def build_tactics(self) -> Tactics:
        (unpack, pack, attacks, guarded), shift = self._board, self.stage_shift
        count, king, full, own = len(self._army), self._king, (1 << self._area) - 1, self._fields[1]
        squares, armies = buffer(count), []
        unpack(self.start, squares)
        for move in _PLAN.split() if self._area == 64 else ():
            origin, to = divmod(self.names.index(move), self._area)
            squares[squares.index(origin)] = to
            armies.append(pack(squares, 0) >> own)
        plan, steps = ConstArray([*armies, 0]), len(armies)

        @kernel
        def cost(child: int) -> int:
            """Black follows the plan; off it, Black takes ground and leaves nothing loose."""
            squares = buffer(count)
            black = unpack(child, squares)
            if child >> shift:
                return count_bits(black)
            for step in range(steps):
                if child >> own == plan[step]:
                    return -1 - step
            free = full & ~guarded(squares, black)
            checks = attacks(0, squares[king], black) & free
            return count_bits(free) + 3 * count_bits(checks) + 20 * count_bits(free & black)

        tactics = from_kernels(self, cost)._replace(leaf_nodes=1 << 12)
        return tactics._replace(horizon=max(2 * steps + 2, tactics.horizon))

    def groups(self) -> Sequence[Sequence[int]]:
        return [[0, 1]]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, 1 << self.stage_shift

    def slice_name(self, stage: int) -> str:
        return ("first", "second")[stage]

    def move_names(self) -> Sequence[str]:
        squares = [cell_name((x, y)) for y in range(self._height) for x in range(self._width)]
        return [origin + to for origin in squares for to in squares]

    def split_moves(self, text: str) -> list[str]:
        return [re.sub("[-x+#]", "", move) for move in super().split_moves(text)]

    def _read(self, board: str, side: int) -> int:
        ranks = [re.sub(r"\d", lambda gap: "." * int(gap[0]), rank) for rank in board.split("/")]
        if [len(rank) for rank in ranks] != [self._width] * self._height:
            raise PositionError("malformed", f"it needs {self._height} ranks of {self._width}")
        squares = [self._area] * len(self._army)
        for square, kind in enumerate("".join(reversed(ranks))):
            own = [at for at, its in enumerate(self._army) if its == kind]
            own = (
                own[square % self._width :][: square < self._area - self._width]
                if kind == "p"
                else own
            )
            if own := [at for at in own if squares[at] == self._area]:
                squares[own[0]] = square
            elif kind != ".":
                place = cell_name((square % self._width, square // self._width))
                raise PositionError(
                    "illegal", f"no piece of this game can be the {kind} on {place}"
                )
        if self._area in (squares[0], squares[self._king]):
            raise PositionError("illegal", "it needs the Maharajah and the king")
        return self._board[1](squares, side)

    def parse_board(self, text: str) -> int:
        if not (found := re.fullmatch(r"\s*([1-8/.Mkqrbnp]+)\s+([wb])(\s[-\s\d]*)?", text)):
            raise PositionError("malformed", "it needs ranks of M, kqrbnp and digits, then w or b")
        key = self._read(found[1], "wb".index(found[2]))
        if self._in_check(key, 1 - (key >> self.stage_shift)):
            raise PositionError("illegal", "the side that has just moved is in check")
        return key

    def scene(self, board: str, turn: int) -> Scene:
        return scenes.figures(Grid(self._width, self._height), board)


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

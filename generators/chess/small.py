"""Chess on 3x3, with every material, from the mover's side: White is always to move.

A key is the stage, which counts pieces and pawns; a bitboard for each king; and the code on each
other square, in four bits.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase.game.grid import Grid
from tablebase.game.index import Ranking
from tablebase.game.interface import DRAW, LOSS, ONGOING, Kernels, PositionError
from tablebase.game.kernel import Buffer, ConstArray, kernel, lowest_bit
from tablebase.game.symmetry import image_count, image_cycle, least_image

from .notation import ChessGame, build_name, build_text, read_fen, refuse_check
from .pieces import (
    BLACK_KING,
    BLACK_PAWN,
    PROMOTIONS,
    SWAPPED,
    WHITE_KING,
    WHITE_KNIGHT,
    WHITE_PAWN,
    colour,
    geometry,
    move_number,
)

_AREA, _FREE, _KINDS = 9, 7, 8
_BLACK_KING, _WHITE_KING, _SHIFT = 36, 45, 54
_PIECE, _PAWN = 8 << _SHIFT, 1 << _SHIFT
_REACH, _BETWEEN, _ = geometry(3)
# The ways to fill so many squares with so many pieces and pawns.
_WAYS = ConstArray(
    math.comb(squares, pieces) * math.comb(max(squares - pieces, 0), pawns) * _KINDS**pieces
    << pawns
    for squares in range(8)
    for pieces in range(8)
    for pawns in range(8)
)


@kernel
def _worth(code: int, square: int) -> int:
    """What a piece adds to a key."""
    if code in (WHITE_KING, BLACK_KING):
        return 1 << square + (_WHITE_KING if code == WHITE_KING else _BLACK_KING)
    return (code << 4 * square) + (_PAWN if code >= BLACK_PAWN else _PIECE * (code > 0))


@kernel
def _at(key: int, square: int) -> int:
    white, black = key >> _WHITE_KING + square & 1, key >> _BLACK_KING + square & 1
    return key >> 4 * square & 15 | white * WHITE_KING | black * BLACK_KING


@kernel
def _occupied(key: int) -> int:
    bits = 0
    for square in range(_AREA):
        bits |= (_at(key, square) != 0) << square
    return bits


@kernel
def _passed(key: int) -> int:
    turned = 0
    for square in range(_AREA):
        turned += _worth(SWAPPED[_at(key, square)], 6 - square // 3 * 3 + square % 3)
    return turned


@kernel
def _reaches(code: int, origin: int, target: int, occupied: int) -> bool:
    aims = _REACH[code << 6 | origin] >> target & 1
    return aims & (_BETWEEN[origin << 6 | target] & occupied == 0) != 0


@kernel
def _attacked(key: int, side: int) -> bool:
    king = lowest_bit(key >> (_BLACK_KING if side else _WHITE_KING))
    occupied, found = _occupied(key), False
    for square in range(_AREA):
        code = _at(key, square)
        found |= (colour(code) != side) & _reaches(code, square, king, occupied)
    return found


@kernel
def _in_check(key: int) -> bool:
    return _attacked(key, 0)


@kernel
def _after(key: int, origin: int, target: int, occupied: int) -> int:
    """The board after a move by White, with any pawn still a pawn; -1 if that is not legal."""
    code, victim = _at(key, origin), _at(key, target)
    moves = _reaches(code, origin, target, occupied) and (victim == 0 or colour(victim) == 1)
    if code == WHITE_PAWN and not victim:
        moves = target == origin + 3
    if colour(code) or not moves:
        return -1
    key += _worth(code, target) - _worth(code, origin) - _worth(victim, target)
    return -1 if _in_check(key) else key


@kernel
def _children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
    occupied = _occupied(key)
    for origin in range(_AREA):
        code = _at(key, origin)
        for target in range(_AREA if code and not colour(code) else 0):
            after, promotes = (
                _after(key, origin, target, occupied),
                code == WHITE_PAWN and target > 5,
            )
            for promotion in range(int(promotes), 1 + PROMOTIONS * promotes if after >= 0 else 0):
                new = WHITE_KNIGHT + promotion - 1 if promotion else code
                keys[at] = _passed(after - _worth(code, target) + _worth(new, target))
                moves[at] = move_number(origin, target, promotion)
                at += 1
    return at


@kernel
def _outcome(key: int) -> int:
    occupied = _occupied(key)
    for origin in range(_AREA):
        code = _at(key, origin)
        for target in range(_AREA if code and not colour(code) else 0):
            if _after(key, origin, target, occupied) >= 0:
                return ONGOING
    return LOSS if _in_check(key) else DRAW


@kernel
def _parents(key: int, keys: Buffer, at: int) -> int:
    key = _passed(key)
    occupied = _occupied(key)
    for square in range(_AREA):
        code = _at(key, square)
        for origin in range(_AREA if code and not colour(code) else 0):
            came = (
                origin == square - 3
                if code == WHITE_PAWN
                else _reaches(code, square, origin, occupied)
            )
            if came and not occupied >> origin & 1:
                keys[at] = key - _worth(code, square) + _worth(code, origin)
                at += 1
    return at


@kernel
def _legal(key: int) -> int:
    for x in range(3):
        if _at(key, x) == BLACK_PAWN or _at(key, 6 + x) == WHITE_PAWN:
            return 0
    return int(not _attacked(key, 1))


@kernel
def _choices(squares: int, stage: int) -> tuple[int, int]:
    """The ways to fill the squares below one, if that is left empty, and if it gets one piece."""
    return _WAYS[squares << 6 | stage], _WAYS[squares << 6 | stage - 8] if stage >= 8 else 0


@kernel
def _rank(key: int) -> tuple[int, int]:
    white, black = lowest_bit(key >> _WHITE_KING), lowest_bit(key >> _BLACK_KING)
    squares, stage, offset = _FREE, key >> _SHIFT, 0
    for square in range(_AREA - 1, -1, -1):
        code = key >> 4 * square & 15
        squares -= square not in (white, black)
        if code >= BLACK_PAWN:
            empty, each = _choices(squares, stage)
            stage -= 1
            offset += empty + _KINDS * each + (code - BLACK_PAWN) * _WAYS[squares << 6 | stage]
        elif code:
            empty, each = _choices(squares, stage)
            stage, offset = stage - 8, offset + empty + (code - WHITE_KNIGHT) * each
    return white * _AREA + black, offset


@kernel
def _unrank(page: int, offset: int) -> int:
    key, squares, stage = page >> _BLACK_KING << _BLACK_KING, _FREE, page >> _SHIFT
    for square in range(_AREA - 1, -1, -1):
        if not _at(key, square):
            squares -= 1
            empty, each = _choices(squares, stage)
            if offset >= empty + _KINDS * each:
                stage, offset = stage - 1, offset - empty - _KINDS * each
                each = _WAYS[squares << 6 | stage]
                key, offset = key | BLACK_PAWN + offset // each << 4 * square, offset % each
            elif offset >= empty:
                stage, offset = stage - 8, offset - empty
                key, offset = key | WHITE_KNIGHT + offset // each << 4 * square, offset % each
    return key


@kernel
def _page(stage: int, block: int) -> int:
    white, black = block // _AREA, block % _AREA
    if white == black or _reaches(WHITE_KING, white, black, 0):
        return -1
    return _unrank(stage << _SHIFT | _worth(WHITE_KING, white) | _worth(BLACK_KING, black), 0)


@kernel
def _lay_out(key: int, cells: Buffer) -> int:
    for square in range(_AREA):
        cells[square] = _at(key, square)
    return -1


@kernel
def _white(key: int) -> int:
    return 0


class Small(ChessGame):
    variant, size = "chess-3x3", 3
    stage_shift, last_stage = _SHIFT, 63
    max_moves, max_text = 48, 24
    symmetry, symmetry_order = "mirroring, and with no pawns also rotations and reflections", 2
    rules = (
        "Chess on a 3x3 board, with every material. There is no castling and no double step, and a "
        "pawn may stand on its own first rank. Only mate and stalemate end the game, and endless "
        "play is a draw."
    )
    notation = (
        "A board is a FEN; the table has White to move, and turns the board round for Black. "
        "A move is in SAN, and may be typed in UCI."
    )

    @cached_property
    def start(self) -> int:  # type: ignore[override]
        return self.parse_board("2k/3/KR1 w")

    def build_kernels(self) -> Kernels:
        group = []
        for image in Grid(3, 3).symmetries():
            bits = {bit: bit for bit in range(_SHIFT, _SHIFT + 6)}
            for square in range(_AREA):
                x, y = image(square % 3, square // 3)
                bits |= {4 * square + bit: 4 * (x + 3 * y) + bit for bit in range(4)}
                bits |= {king + square: king + x + 3 * y for king in (_WHITE_KING, _BLACK_KING)}
            group.append(bits)

        def by_pawns(build: Callable[..., Callable[[int], int]]) -> Callable[[int], int]:
            with_pawns, without = build(group[:2]), build(group)
            return kernel(lambda key: with_pawns(key) if key >> _SHIFT & 7 else without(key))

        return Kernels(
            _outcome,
            _children,
            by_pawns(least_image),
            by_pawns(image_count),
            build_text(3, _lay_out, _white),
            by_pawns(image_cycle),
            name=build_name(3, _lay_out, _children, _in_check, _outcome),
        )

    def build_ranking(self) -> Ranking:
        return Ranking(_rank, _page, _unrank, _parents, _passed, _legal)

    def groups(self) -> Sequence[Sequence[int]]:
        return [[men - pawns << 3 | pawns] for men in range(_FREE + 1) for pawns in range(men + 1)]

    def extent(self, stage: int) -> tuple[int, int]:
        return _AREA * _AREA, _WAYS[_FREE << 6 | stage]

    def slice_name(self, stage: int) -> str:
        """Pieces other than kings, and pawns."""
        return f"{stage >> 3}+{stage & 7}"

    def parse_position(self, text: str) -> tuple[int, int]:
        fen = read_fen(text, self.size)
        key = sum(_worth(code, square) for square, code in fen.pieces.items())
        key = _passed(key) if fen.mover else key
        if fen.passed is not None:
            raise PositionError("illegal", "there is no en passant on this board")
        if _attacked(key, 1):
            raise refuse_check(fen, self.size)
        if not _legal(key):
            raise PositionError("illegal", "a pawn stands on its last rank")
        return key, fen.mover

"""Chess on 3x3, with every material, from the mover's side: White is always to move.

    | pieces | pawns | White's king | Black's king | the code on each other square, 4 bits each |

The stage counts the pieces other than kings. Each king is a bitboard.
"""

import math
from collections.abc import Callable, Sequence

from tablebase.game.codec import CyclicCodec
from tablebase.game.grid import Grid
from tablebase.game.index import Endgame, Index, Ranking
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, ConstArray, kernel, lowest_bit
from tablebase.game.logic import DRAWN, LOST, OPEN, KeyLogic
from tablebase.game.notation import Parsed, PositionError
from tablebase.game.size import Costs
from tablebase.game.symmetry import Symmetry, symmetry_of

from .notation import ChessKernels, ChessNotation, read_fen, refuse_check
from .pieces import (
    BLACK_KING,
    BLACK_PAWN,
    FIFTY_MOVES,
    PROMOTIONS,
    SWAPPED,
    WHITE_KING,
    WHITE_KNIGHT,
    WHITE_PAWN,
    ZEROING,
    colour,
    geometry,
    move_number,
)

_AREA = 9
_FREE = 7
_KINDS = 8
_MAX_MOVES = 48
_BLACK_KING, _WHITE_KING, _SHIFT = 36, 45, 54
_PIECE, _PAWN = 8 << _SHIFT, 1 << _SHIFT
_REACH, _BETWEEN, _ = geometry(3, 3)
# The ways to fill so many squares with so many pieces and pawns.
_WAYS = ConstArray(
    (math.comb(squares, pieces) * math.comb(max(squares - pieces, 0), pawns) * _KINDS**pieces)
    << pawns
    for squares in range(8)
    for pieces in range(8)
    for pawns in range(8)
)


@kernel
def _worth(code: int, square: int) -> int:
    """What a piece adds to a key."""
    if code in (WHITE_KING, BLACK_KING):
        return 1 << (square + (_WHITE_KING if code == WHITE_KING else _BLACK_KING))
    return (code << (4 * square)) + (_PAWN if code >= BLACK_PAWN else _PIECE * (code > 0))


@kernel
def _at(key: int, square: int) -> int:
    white = (key >> (_WHITE_KING + square)) & 1
    black = (key >> (_BLACK_KING + square)) & 1
    return ((key >> (4 * square)) & 15) | (white * WHITE_KING) | (black * BLACK_KING)


@kernel
def _occupied(key: int) -> int:
    bits = 0
    for square in range(_AREA):
        bits |= (_at(key, square) != 0) << square
    return bits


@kernel
def _null_move(key: int) -> int:
    turned = 0
    for square in range(_AREA):
        turned += _worth(SWAPPED[_at(key, square)], 6 - square // 3 * 3 + square % 3)
    return turned


@kernel
def _reaches(code: int, origin: int, target: int, occupied: int) -> bool:
    aims = (_REACH[(code << 6) | origin] >> target) & 1
    return (aims & ((_BETWEEN[(origin << 6) | target] & occupied) == 0)) != 0


@kernel
def _attacked(key: int, side: int) -> bool:
    king = lowest_bit(key >> (_BLACK_KING if side else _WHITE_KING))
    occupied = _occupied(key)
    found = False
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
def _is_whites(code: int) -> bool:
    return code != 0 and not colour(code)


@kernel
def _successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
    occupied = _occupied(key)
    for origin in range(_AREA):
        code = _at(key, origin)
        if not _is_whites(code):
            continue
        for target in range(_AREA):
            after = _after(key, origin, target, occupied)
            if after < 0:
                continue
            promotes = code == WHITE_PAWN and target > 5
            kind = ZEROING if code == WHITE_PAWN or (occupied >> target) & 1 else 0
            for promotion in range(int(promotes), 1 + PROMOTIONS * promotes):
                new = WHITE_KNIGHT + promotion - 1 if promotion else code
                keys[at] = _null_move(after - _worth(code, target) + _worth(new, target))
                moves[at] = move_number(origin, target, promotion or kind)
                at += 1
    return at


@kernel
def _result(key: int) -> int:
    occupied = _occupied(key)
    for origin in range(_AREA):
        if not _is_whites(_at(key, origin)):
            continue
        for target in range(_AREA):
            if _after(key, origin, target, occupied) >= 0:
                return OPEN
    return LOST if _in_check(key) else DRAWN


@kernel
def _predecessors(key: int, keys: Buffer, at: int) -> int:
    key = _null_move(key)
    occupied = _occupied(key)
    for square in range(_AREA):
        code = _at(key, square)
        if not _is_whites(code):
            continue
        for origin in range(_AREA):
            came = (
                origin == square - 3
                if code == WHITE_PAWN
                else _reaches(code, square, origin, occupied)
            )
            if came and not (occupied >> origin) & 1:
                keys[at] = key - _worth(code, square) + _worth(code, origin)
                at += 1
    return at


@kernel
def _is_legal(key: int) -> int:
    for x in range(3):
        if _at(key, x) == BLACK_PAWN or _at(key, 6 + x) == WHITE_PAWN:
            return 0
    return int(not _attacked(key, 1))


@kernel
def _choices(squares: int, stage: int) -> tuple[int, int]:
    """The ways to fill the squares below one, if that is left empty, and if it gets one piece."""
    return _WAYS[(squares << 6) | stage], _WAYS[(squares << 6) | (stage - 8)] if stage >= 8 else 0


@kernel
def _rank(key: int) -> tuple[int, int]:
    white = lowest_bit(key >> _WHITE_KING)
    black = lowest_bit(key >> _BLACK_KING)
    squares = _FREE
    stage = key >> _SHIFT
    offset = 0
    for square in range(_AREA - 1, -1, -1):
        code = (key >> (4 * square)) & 15
        squares -= square not in (white, black)
        if code >= BLACK_PAWN:
            empty, each = _choices(squares, stage)
            stage -= 1
            offset += empty + _KINDS * each + (code - BLACK_PAWN) * _WAYS[(squares << 6) | stage]
        elif code:
            empty, each = _choices(squares, stage)
            stage = stage - 8
            offset = offset + empty + (code - WHITE_KNIGHT) * each
    return white * _AREA + black, offset


@kernel
def _unrank(first: int, offset: int) -> int:
    key = (first >> _BLACK_KING) << _BLACK_KING
    squares = _FREE
    stage = first >> _SHIFT
    for square in range(_AREA - 1, -1, -1):
        if not _at(key, square):
            squares -= 1
            empty, each = _choices(squares, stage)
            if offset >= empty + _KINDS * each:
                stage, offset = stage - 1, offset - empty - _KINDS * each
                each = _WAYS[(squares << 6) | stage]
                key = key | ((BLACK_PAWN + offset // each) << (4 * square))
                offset = offset % each
            elif offset >= empty:
                stage, offset = stage - 8, offset - empty
                key = key | ((WHITE_KNIGHT + offset // each) << (4 * square))
                offset = offset % each
    return key


@kernel
def _first_key(stage: int, block: int) -> int:
    white = block // _AREA
    black = block % _AREA
    if white == black or _reaches(WHITE_KING, white, black, 0):
        return -1
    return _unrank((stage << _SHIFT) | _worth(WHITE_KING, white) | _worth(BLACK_KING, black), 0)


@kernel
def _lay_out(key: int, cells: Buffer) -> int:
    for square in range(_AREA):
        cells[square] = _at(key, square)
    return -1


@kernel
def _white(key: int) -> int:
    return 0


class SmallCodec(CyclicCodec):
    stage_shift, last_stage = _SHIFT, 63
    symmetry_name = "mirroring, and with no pawns also rotations and reflections"
    symmetry_order = 2

    def build_symmetry(self) -> Symmetry:
        group = []
        for image in Grid(3, 3).symmetries():
            bits = {bit: bit for bit in range(_SHIFT, _SHIFT + 6)}
            for square in range(_AREA):
                x, y = image(square % 3, square // 3)
                bits |= {4 * square + bit: 4 * (x + 3 * y) + bit for bit in range(4)}
                bits |= {king + square: king + x + 3 * y for king in (_WHITE_KING, _BLACK_KING)}
            group.append(bits)

        def by_pawns(
            with_pawns: Callable[[int], int], without: Callable[[int], int]
        ) -> Callable[[int], int]:
            return kernel(lambda key: with_pawns(key) if (key >> _SHIFT) & 7 else without(key))

        return Symmetry(*map(by_pawns, symmetry_of(group[:2]), symmetry_of(group)))

    def slice_name(self, stage: int) -> str:
        """Pieces other than kings, and pawns."""
        return f"{stage >> 3}+{stage & 7}"


class SmallIndex(Index):
    max_predecessors = 4 * _MAX_MOVES

    def groups(self) -> Sequence[Sequence[int]]:
        return [
            [((men - pawns) << 3) | pawns] for men in range(_FREE + 1) for pawns in range(men + 1)
        ]

    def extent(self, stage: int) -> tuple[int, int]:
        return _AREA * _AREA, _WAYS[(_FREE << 6) | stage]

    def build_ranking(self) -> Ranking:
        return Ranking(_rank, _first_key, _unrank, _predecessors, _null_move, _is_legal)


class SmallTable(Endgame):
    def table_of(self, stage: int) -> str:
        return Small.variant


class SmallNotation(ChessNotation):
    max_text = 24
    description = (
        "A board is a FEN; the table has White to move, and turns the board round for Black. "
        "A move is in SAN, and may be typed in UCI."
    )

    def parse(self, text: str) -> Parsed:
        fen = read_fen(text, self.size)
        key = sum(_worth(code, square) for square, code in fen.pieces.items())
        key = _null_move(key) if fen.mover else key
        if fen.passed is not None:
            raise PositionError("illegal", "there is no en passant on this board")
        if _attacked(key, 1):
            raise refuse_check(fen, self.size)
        if not _is_legal(key):
            raise PositionError("illegal", "a pawn stands on its last rank")
        return fen.parsed(key)


class Small(Game):
    variant = "chess-3x3"
    max_moves = _MAX_MOVES
    clock = FIFTY_MOVES
    costs = Costs(0.8, 4.3)
    rules = (
        "Chess on a 3x3 board, with every material. There is no castling and no double step, and a "
        "pawn may stand on its own first rank. For `value` and `depth`, only mate and stalemate "
        "end the game, and endless play is a draw. `value50` and `dtz` obey the fifty-move rule."
    )

    def __init__(self) -> None:
        self.codec = SmallCodec()
        self.index = SmallIndex()
        self.endgame = SmallTable()
        self.notation = SmallNotation(
            ChessKernels(3, self.build_logic(), _lay_out, _white, _in_check)
        )

    def build_logic(self) -> KeyLogic:
        return KeyLogic(_result, _successors)

    def build_start(self) -> int:
        return self.notation.parse("2k/3/KR1 w").key

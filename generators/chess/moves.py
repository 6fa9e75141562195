"""The moves on 8x8.

With so few pieces, attacks are found by letting each cast its shadow on the others.
Bitboards use all 64 bits, so they are only masked, counted and compared with 0.
"""

from tablebase.game.kernel import Buffer, buffer, count_bits, kernel, lowest_bit
from tablebase.game.logic import DRAWN, LOST, OPEN

from .keys import (
    BLACK_TO_MOVE,
    PAWNS,
    SLOTS,
    assemble,
    code_of,
    count_of,
    exposing,
    mover_of,
    pawn_fits,
    plain,
    square_of,
    tidy,
)
from .pieces import (
    BLACK_KING,
    BLACK_KNIGHT,
    BLACK_PAWN,
    PROMOTIONS,
    WHITE_KNIGHT,
    ZEROING,
    colour,
    geometry,
    move_number,
)

MAX_MOVES = 116
REACH, BETWEEN, _SHADOW = geometry(8, 8)


@kernel
def belongs(key: int, slot: int, side: int) -> bool:
    return (code_of(key, slot) != 0) & (colour(code_of(key, slot)) == side)


@kernel
def _occupied(key: int, side: int) -> int:
    bits = 0
    for slot in range(SLOTS):
        bits |= int(belongs(key, slot, side)) << square_of(key, slot)
    return bits


@kernel
def king_slot(key: int, side: int) -> int:
    found = 0
    for slot in range(1, SLOTS):
        found += slot * (code_of(key, slot) == BLACK_KING)
    return found * side


@kernel
def attacks(key: int, slot: int, ignored: int) -> int:
    """`ignored` has a bit for each slot whose piece is in no one's way."""
    square = square_of(key, slot)
    hidden = 0
    for other in range(SLOTS):
        if other != slot and not (ignored >> other) & 1 and code_of(key, other):
            hidden |= _SHADOW[(square << 6) | square_of(key, other)]
    return REACH[(code_of(key, slot) << 6) | square] & ~hidden


@kernel
def _answers(key: int, side: int, blockers: int) -> int:
    """Where one more piece would stop every attack on a king; -1 if there is no attack."""
    king = square_of(key, king_slot(key, side))
    squares = -1
    for slot in range(SLOTS):
        if belongs(key, slot, 1 - side):
            square = square_of(key, slot)
            path = BETWEEN[(king << 6) | square]
            aims = (REACH[(code_of(key, slot) << 6) | square] >> king) & 1
            squares &= path | (1 << square) | ((aims & ((path & blockers) == 0)) - 1)
    return squares


@kernel
def _attacked(key: int, side: int) -> bool:
    return _answers(key, side, _occupied(key, 0) | _occupied(key, 1)) != -1


@kernel
def in_check(key: int) -> bool:
    return _attacked(plain(key)[0], mover_of(key))


@kernel
def _king_targets(key: int, side: int, own: int) -> int:
    king = king_slot(key, side)
    guarded = own
    for slot in range(SLOTS):
        if belongs(key, slot, 1 - side):
            guarded |= attacks(key, slot, 1 << king)
    return REACH[(BLACK_KING << 6) | square_of(key, king)] & ~guarded


@kernel
def _targets(key: int, slot: int, side: int, own: int, enemies: int) -> int:
    """For a piece other than the king, en passant aside."""
    square = square_of(key, slot)
    occupied = own | enemies
    targets = attacks(key, slot, 0) & ~own
    if code_of(key, slot) >= BLACK_PAWN:
        step = 8 - 16 * side
        targets = (targets & enemies) | ((1 << (square + step)) & ~occupied)
        if square >> 3 == 1 + 5 * side and not (occupied >> (square + step)) & 1:
            targets |= (1 << (square + 2 * step)) & ~occupied
    return targets & _answers(key, side, occupied ^ (1 << square))


@kernel
def _converted(key: int, slot: int, target: int, taken: int, promotion: int) -> int:
    """The child after a capture on the square `taken`, a promotion, or both."""
    pieces = buffer(SLOTS)
    count = 0
    side = mover_of(key)
    for other in range(count_of(key)):
        code = code_of(key, other)
        square = square_of(key, other)
        if other == slot and promotion:
            code = (BLACK_KNIGHT if side else WHITE_KNIGHT) + promotion - 1
        pieces[count] = (code << 6) | (target if other == slot else square)
        count += square != taken
    return assemble(pieces, count, 1 - side)


@kernel
def _takers(key: int, passed: int) -> int:
    """A bit for each slot whose pawn may capture en passant on the square `passed`."""
    side, found = mover_of(key), 0
    victim = passed - 8 + 16 * side
    king = square_of(key, king_slot(key, side))
    for slot in range(1, SLOTS):
        square = square_of(key, slot)
        code = code_of(key, slot)
        if (
            code >= BLACK_PAWN
            and colour(code) == side
            and (REACH[(code << 6) | square] >> passed) & 1
        ):
            occupied = _occupied(key, 0) | _occupied(key, 1)
            after = (occupied ^ (1 << square) ^ (1 << victim)) | (1 << passed)
            safe = True
            for other in range(SLOTS):
                at = square_of(key, other)
                if belongs(key, other, 1 - side) and at != victim:
                    aims = (REACH[(code_of(key, other) << 6) | at] >> king) & 1
                    safe &= not aims or (BETWEEN[(king << 6) | at] & after) != 0
            found |= int(safe) << slot
    return found


@kernel
def _moved(key: int, slot: int, target: int) -> int:
    return key ^ BLACK_TO_MOVE ^ ((square_of(key, slot) ^ target) << (6 * slot))


@kernel
def _generate(key: int, keys: Buffer, moves: Buffer, at: int, pawns_only: bool) -> int:
    key, passed = plain(key)
    side = mover_of(key)
    own = _occupied(key, side)
    enemies = _occupied(key, 1 - side)
    king = king_slot(key, side)
    for slot in range(count_of(key)):
        pawn = code_of(key, slot) >= BLACK_PAWN
        if not belongs(key, slot, side) or (pawns_only and not pawn):
            continue
        square = square_of(key, slot)
        if slot == king:
            targets = _king_targets(key, side, own)
        else:
            targets = _targets(key, slot, side, own, enemies)
        promotes = pawn and square >> 3 == 6 - 5 * side
        quiet = 0 if promotes else targets & ~enemies
        targets ^= quiet
        if passed >= 0 and (_takers(key, passed) >> slot) & 1:
            targets |= 1 << passed
        while targets:
            target = lowest_bit(targets)
            taken = target - 8 + 16 * side if target == passed else target
            for promotion in range(int(promotes), 1 + PROMOTIONS * promotes):
                keys[at] = _converted(key, slot, target, taken, promotion)
                moves[at] = move_number(square, target, promotion or ZEROING)
                at += 1
            targets &= targets - 1
        while quiet:
            target = lowest_bit(quiet)
            child = _moved(key, slot, target)
            if pawn and abs(target - square) == 16 and _takers(child, (target + square) >> 1):
                child = exposing(child, slot)
            keys[at] = tidy(child)
            moves[at] = move_number(square, target, ZEROING if pawn else 0)
            at += 1
            quiet &= quiet - 1
    return at


@kernel
def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
    return _generate(key, keys, moves, at, False)


@kernel
def pawn_moves(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
    return _generate(key, keys, moves, at, True)


@kernel
def result(key: int) -> int:
    key, passed = plain(key)
    side = mover_of(key)
    own, enemies = _occupied(key, side), _occupied(key, 1 - side)
    if _king_targets(key, side, own) or passed >= 0:
        return OPEN
    for slot in range(1, count_of(key)):
        moves = belongs(key, slot, side) and slot != king_slot(key, side)
        if moves and _targets(key, slot, side, own, enemies):
            return OPEN
    return LOST if _attacked(key, side) else DRAWN


@kernel
def is_legal(key: int) -> int:
    side, (true, passed) = mover_of(key), plain(key)
    if key & PAWNS:
        marked = 0
        for slot in range(1, SLOTS):
            marked += square_of(key, slot) != square_of(true, slot)
            if not pawn_fits(key, slot) or marked > 1:
                return 0
    occupied = _occupied(true, 0) | _occupied(true, 1)
    if passed >= 0:
        behind = (1 << passed) | (1 << (passed + 8 - 16 * side))
        if occupied & behind or not _takers(true, passed):
            return 0
    apart = (count_bits(occupied) == count_of(key)) & (tidy(key) == key)
    return int(apart & (_answers(true, 1 - side, occupied) == -1))


@kernel
def lay_out(key: int, cells: Buffer) -> int:
    """Put each piece's code on its square, and return the square passed by a pawn, or -1."""
    key, passed = plain(key)
    for slot in range(count_of(key)):
        cells[square_of(key, slot)] = code_of(key, slot)
    return passed


@kernel
def detail(key: int, number: int) -> int:
    """The square in a slot, or after the last slot whether the mover is in check."""
    return square_of(plain(key)[0], number) if number < SLOTS else int(in_check(key))

"""Chess a tile at a time. `tablebase/game/tiles.py` has the terms.

A word is the squares of the white king, and a tile is those of the piece in slot 1 too. These two
are the inner pieces, and neither is ever a pawn. The outer pieces say which tile it is.

Pawn moves are the exits. Where a piece stands on an enemy's square, the slot is the stand-in for
that capture. So a piece's moves need only be followed up to the first piece in their way.
"""

from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel, lowest_bit
from tablebase.game.tiles import TILE_SLOTS, TILE_WORDS, Tiling

from .bitboards import ALL, king_steps, turn_tile
from .keys import (
    BLACK_TO_MOVE,
    SLOTS,
    assemble,
    candidates,
    code_of,
    count_of,
    image,
    mover_of,
    pawn_fits,
    plain,
    square_of,
    tidy,
)
from .moves import BETWEEN, REACH, attacks, belongs, is_legal, king_slot, pawn_moves
from .pieces import BLACK_KING, BLACK_PAWN, LETTERS, WHITE_KING, colour

_INNER = TILE_SLOTS - 1
_FIRST_OUTER = 2
_WHITE_KING_SLOT, _INNER_SLOTS = 0b1, 0b11
_STAY = 0
"""The route of the inner pieces' moves. Any other is 64 times the origin plus the target."""
_NO_CAPTURE = -1
_THREE_TILES = 3 * TILE_WORDS


def _jumps(letter: str) -> list[tuple[int, list[int]]]:
    """Each distance that a piece can go. With it, by origin, the squares on the way, or ALL."""
    first = LETTERS.index(letter) << 6
    paths: dict[int, list[int]] = {}
    for origin in range(64):
        for target in range(64):
            if (REACH[first | origin] >> target) & 1:
                own = paths.setdefault(target - origin, [ALL] * 64)
                own[origin] = BETWEEN[(origin << 6) | target]
    return sorted(paths.items())


_JUMPS = [(letter, *jump) for letter in "KNBRQ" for jump in _jumps(letter)]
_DISTANCES = ConstArray(distance for _, distance, _ in _JUMPS)
_PATHS = ConstArray(path for _, _, paths in _JUMPS for path in paths)
_KINDS = "".join(letter for letter, _, _ in _JUMPS)
_FIRST_JUMP = ConstArray(_KINDS.find(letter) for letter in LETTERS.upper())
_LAST_JUMP = ConstArray(_KINDS.rfind(letter) for letter in LETTERS.upper())


@kernel
def _squares(key: int, first_slot: int, side: int) -> int:
    bits = 0
    for slot in range(first_slot, SLOTS):
        bits |= int(belongs(key, slot, side)) << square_of(key, slot)
    return bits


@kernel
def _victim(key: int, first_slot: int) -> int:
    """The slot of the piece just taken; 0 if no two share a square; or _NO_CAPTURE."""
    side = mover_of(key)
    found = 0
    for slot in range(first_slot, count_of(key)):
        for other in range(first_slot, slot):
            if square_of(key, slot) == square_of(key, other):
                victim, taker = (slot, other) if belongs(key, slot, side) else (other, slot)
                can_fall = belongs(key, victim, side) and victim != king_slot(key, side)
                can_take = belongs(key, taker, 1 - side) and code_of(key, taker) < BLACK_PAWN
                found = victim if can_fall and can_take and not found else _NO_CAPTURE
    return found


@kernel
def _tile_image(tile: int, symmetry: int) -> int:
    # On the last square, slot 1 keeps its place among its twins.
    return tidy(image(tile, symmetry) | _INNER) & ~_INNER


@kernel
def _is_tile(tile: int) -> bool:
    true, passed = plain(tile)
    marked = 0
    may_take = False
    for slot in range(_FIRST_OUTER, count_of(tile)):
        if not pawn_fits(tile, slot):
            return False
        marked += square_of(tile, slot) != square_of(true, slot)
        code = code_of(tile, slot)
        if passed >= 0 and code >= BLACK_PAWN and colour(code) == mover_of(tile):
            may_take |= (REACH[(code << 6) | square_of(true, slot)] >> passed) & 1 != 0
    if _tile_image(tile, 0) != tile:
        return False
    victim = _victim(true, _FIRST_OUTER)
    if marked:
        return marked == 1 and may_take and victim == 0
    return victim != _NO_CAPTURE


@kernel
def _least_tile(tile: int) -> tuple[int, int]:
    one, other = candidates(tile)
    first, second = _tile_image(tile, one), _tile_image(tile, other)
    return (first, one) if first <= second else (second, other)


@kernel
def _phase_of(tile: int) -> int:
    """The steps that the pawns have left."""
    key = plain(tile)[0]
    steps = 0
    for slot in range(_FIRST_OUTER, count_of(key)):
        code = code_of(key, slot)
        if code >= BLACK_PAWN:
            rank = square_of(key, slot) >> 3
            steps += rank if colour(code) else 7 - rank
    return steps


@kernel
def _guarded(key: int, side: int, ignored: int, victim: int) -> int:
    """What a side attacks, leaving out the white king. The `ignored` slots are in no one's way."""
    bits = 0
    for slot in range(1, SLOTS):
        if belongs(key, slot, side) and slot != victim:
            bits |= attacks(key, slot, ignored)
    return bits


@kernel
def _shielding(key: int, king: int, occupied: int, victim: int) -> int:
    """Where the white king may stand so that no white piece attacks the square `king`."""
    squares = ALL
    for slot in range(1, SLOTS):
        if belongs(key, slot, 0) and slot != victim:
            square = square_of(key, slot)
            path = BETWEEN[(king << 6) | square]
            if (REACH[(code_of(key, slot) << 6) | square] >> king) & 1 and not path & occupied:
                squares &= path
    return squares


@kernel
def _confining(targets: int) -> int:
    """Where the white king guards all of some squares."""
    squares = ALL
    while targets and squares:
        squares &= REACH[(WHITE_KING << 6) | lowest_bit(targets)]
        targets &= targets - 1
    return squares


@kernel
def _with_passing(word: int, squares: int) -> int:
    """Those squares of the white king on which the capture en passant is legal."""
    kept = 0
    while squares:
        square = lowest_bit(squares)
        kept |= is_legal(tidy(word | square)) << square
        squares &= squares - 1
    return kept


@kernel
def _survey(word: int) -> tuple[int, int, int, int]:
    """A game can be over only where the mover's king has no move."""
    key, passed = plain(word)
    white, black = _squares(key, 1, 0), _squares(key, 1, 1)
    occupied = white | black
    victim = 0 if count_bits(occupied) == count_of(key) - 1 else _victim(key, 1)
    if victim == _NO_CAPTURE or (victim and passed >= 0):
        return 0, 0, 0, 0

    black_king = king_slot(key, 1)
    king = square_of(key, black_king)
    near = REACH[(BLACK_KING << 6) | king]
    guarded = _guarded(key, 1, _WHITE_KING_SLOT, victim)
    if mover_of(key):
        legal = ALL & ~(occupied | guarded)
        captures = black & ~guarded & ~(1 << king)
        both_kings = _WHITE_KING_SLOT | (1 << black_king)
        stuck = _confining(near & ~black & ~_guarded(key, 0, both_kings, 0))
    else:
        legal = _shielding(key, king, occupied, victim) & ~(occupied | near)
        captures = 0
        stuck = ~king_steps(ALL & ~(white | guarded))
    if victim:
        return 0, 0, 0, legal
    if passed >= 0:
        legal, captures = _with_passing(word, legal), 0
    return legal, legal if tidy(word) == word else 0, legal & stuck, captures


@kernel
def _is_symmetric(word: int) -> bool:
    one, other = candidates(word)
    return one != other and tidy(image(word, one)) >> 6 == tidy(image(word, other)) >> 6


@kernel
def _stands_for(key: int) -> int:
    victim = _victim(key, 0)
    pieces = buffer(SLOTS)
    count = 0
    for slot in range(count_of(key)):
        pieces[count] = (code_of(key, slot) << 6) | square_of(key, slot)
        count += slot != victim
    return assemble(pieces, count, mover_of(key))


@kernel
def _has_exits(tile: int) -> bool:
    found = False
    for slot in range(_FIRST_OUTER, SLOTS):
        found |= belongs(tile, slot, mover_of(tile)) and code_of(tile, slot) >= BLACK_PAWN
    return found


@kernel
def _links(tile: int, tiles: Buffer, routes: Buffer) -> int:
    key = plain(tile)[0]
    side = mover_of(key)
    if _victim(key, _FIRST_OUTER):
        return 0
    count = 0
    if not side or belongs(key, 1, side):
        tiles[0], routes[0] = _tile_image(key ^ BLACK_TO_MOVE, 0), _STAY
        count = 1
    closed = _squares(key, _FIRST_OUTER, side)
    if king_slot(key, 1 - side) >= _FIRST_OUTER:
        closed |= 1 << square_of(key, king_slot(key, 1 - side))
    for slot in range(_FIRST_OUTER, count_of(key)):
        if belongs(key, slot, side) and code_of(key, slot) < BLACK_PAWN:
            origin = square_of(key, slot)
            targets = attacks(key, slot, _INNER_SLOTS) & ~closed
            while targets:
                target = lowest_bit(targets)
                child = key ^ BLACK_TO_MOVE ^ ((origin ^ target) << (6 * slot))
                tiles[count], routes[count] = _tile_image(child, 0), (origin << 6) | target
                count += 1
                targets &= targets - 1
    return count


@kernel
def _move_outer(route: int, plane: Buffer, at: int, reached: Buffer) -> None:
    """Either inner piece may be in the way."""
    clear = ~BETWEEN[route & 4095]
    for square in range(TILE_WORDS):
        reached[square] |= plane[at + square] & (clear if clear & (1 << square) else 0)


@kernel
def _move_inner(tile: int, words: Buffer, reached: Buffer) -> None:
    """`words` has the other tile in its middle third, so that no jump leaves it."""
    key = plain(tile)[0]
    side = mover_of(key)
    if not side:
        for square in range(TILE_WORDS):
            reached[square] |= king_steps(words[TILE_WORDS + square])
    if not belongs(key, 1, side):
        return
    outer = _squares(key, _FIRST_OUTER, 0) | _squares(key, _FIRST_OUTER, 1)
    code = code_of(key, 1)
    for jump in range(_FIRST_JUMP[code], _LAST_JUMP[code] + 1):
        first_target = TILE_WORDS + _DISTANCES[jump]
        first_path = TILE_WORDS * (jump & 255)  # the mask shows the compiler that it is positive
        for square in range(TILE_WORDS):
            path = _PATHS[first_path + square]
            reached[square] |= words[first_target + square] & (0 if path & outer else ~path)


@kernel
def _follow(tile: int, route: int, symmetry: int, plane: Buffer, at: int, reached: Buffer) -> None:
    if route != _STAY and not symmetry:
        _move_outer(route, plane, at, reached)
        return
    words = buffer(_THREE_TILES)
    turn_tile(plane, at, symmetry, words, TILE_WORDS)
    if route == _STAY:
        _move_inner(tile, words, reached)
    else:
        _move_outer(route, words, TILE_WORDS, reached)


TILING = Tiling(
    is_tile=_is_tile,
    least_tile=_least_tile,
    phase_of=_phase_of,
    survey=_survey,
    is_symmetric=_is_symmetric,
    stands_for=_stands_for,
    has_exits=_has_exits,
    exits=pawn_moves,
    links=_links,
    follow=_follow,
)

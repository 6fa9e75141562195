"""The key of a position of up to six pieces on 8x8, its symmetries, and its rank.

    | the codes in slots 5 to 1, 4 bits each | count | twins | pawns | turn | six squares, 6 each |

Slot 0 holds the white king. Slots are in the order of the pieces' codes, and of like pieces
(twins) the one on the lower square has the higher slot.
White is always the stronger side. A pawn that can be taken en passant is put on its first rank.
"""

from tablebase.game.kernel import Buffer, ConstArray, kernel

from .pieces import BLACK_PAWN, LETTERS, SWAPPED, WHITE_KING, WHITE_PAWN

SLOTS, SHIFT = 6, 36
FIRST_SHIFT = 30
"""Of key encoding 1, which had room for five squares."""
BLACK_TO_MOVE, PAWNS, TWINS = (1 << (SHIFT + bit) for bit in range(3))
SQUARES = (1 << SHIFT) - 1
_COUNT, _CODES = SHIFT + 3, SHIFT + 6
LAST_STAGE = (1 << (_CODES - SHIFT + 4 * (SLOTS - 1))) - 1
MIRROR, FLIP, TRANSPOSE = 1, 2, 4
"""The bits of a symmetry's number. Only the mirror keeps the way that pawns move."""

# More pieces are stronger, and then better ones.
_WORTH = {letter: 1024 + 4**rank for rank, letter in enumerate("PNBRQ")}
_STRENGTH = ConstArray(
    _WORTH.get(letter, 0) - _WORTH.get(letter.swapcase(), 0) for letter in LETTERS
)


@kernel
def code_of(key: int, slot: int) -> int:
    """0 if the slot is empty."""
    return ((((key >> _CODES) << 4) | WHITE_KING) >> (4 * slot)) & 15


@kernel
def square_of(key: int, slot: int) -> int:
    return (key >> (6 * slot)) & 63


@kernel
def count_of(key: int) -> int:
    return (key >> _COUNT) & 7


@kernel
def mover_of(key: int) -> int:
    return (key >> SHIFT) & 1


@kernel
def assemble(pieces: Buffer, count: int, mover: int) -> int:
    """From pieces as 64 times the code plus the square, in any order, which it changes."""
    balance = 0
    for i in range(count):
        balance += _STRENGTH[pieces[i] >> 6]
    for i in range(count):
        piece = (
            (SWAPPED[pieces[i] >> 6] << 6) | ((pieces[i] & 63) ^ 56) if balance < 0 else pieces[i]
        )
        at = i
        while at and (pieces[at - 1] ^ 63) > (piece ^ 63):
            pieces[at] = pieces[at - 1]
            at -= 1
        pieces[at] = piece
    key = (count << _COUNT) | ((mover ^ (balance < 0)) << SHIFT) | (pieces[0] & 63)
    for slot in range(1, count):
        code = pieces[slot] >> 6
        key |= (code << (_CODES - 4 + 4 * slot)) | ((pieces[slot] & 63) << (6 * slot))
        key |= (PAWNS * (code >= BLACK_PAWN)) | (TWINS * (code == pieces[slot - 1] >> 6))
    return key


@kernel
def tidy(key: int) -> int:
    """Put like pieces back in order."""
    unsorted = key & TWINS != 0
    while unsorted:
        unsorted = False
        for slot in range(1, count_of(key) - 1):
            low, high = square_of(key, slot), square_of(key, slot + 1)
            if code_of(key, slot) == code_of(key, slot + 1) and low < high:
                key ^= ((low ^ high) * 0o101) << (6 * slot)
                unsorted = True
    return key


@kernel
def exposing(key: int, slot: int) -> int:
    """Mark a pawn on its fourth rank as open to capture en passant."""
    return key + ((24 if code_of(key, slot) == BLACK_PAWN else -24) << (6 * slot))


@kernel
def plain(key: int) -> tuple[int, int]:
    """The key with every pawn on its true square, and the square that one has passed, or -1."""
    stage, passed = key & ~SQUARES, -1
    if key & PAWNS:
        for slot in range(1, SLOTS):
            code = code_of(stage, slot)
            square = square_of(key, slot)
            if code == WHITE_PAWN and square < 8:
                key, passed = key + (24 << (6 * slot)), square + 16
            elif code == BLACK_PAWN and square >= 56:
                key, passed = key - (24 << (6 * slot)), square - 16
    return stage | (key & SQUARES), passed  # so the compiler sees that the stage is unchanged


@kernel
def pawn_fits(key: int, slot: int) -> bool:
    """Whether any pawn in a slot has a square that it can have in this stage."""
    code = code_of(key, slot)
    rank = square_of(key, slot) >> 3
    if code < BLACK_PAWN or 0 < rank < 7:
        return True
    black = code == BLACK_PAWN
    opposed = False
    for other in range(1, SLOTS):
        opposed |= code_of(key, other) == SWAPPED[code]
    return opposed and rank == 7 * black and ((key & BLACK_TO_MOVE) == 0) == black


@kernel
def image(key: int, symmetry: int) -> int:
    """It transposes first. Like pieces may end up out of order."""
    ones = 0o010101010101 & ((1 << (6 * count_of(key))) - 1)
    if symmetry & TRANSPOSE:
        key = (key & ~(63 * ones)) | ((key & (7 * ones)) << 3) | ((key >> 3) & (7 * ones))
    return key ^ (ones * ((7 if symmetry & MIRROR else 0) | (56 if symmetry & FLIP else 0)))


@kernel
def _order(key: int) -> int:
    return 2 if key & PAWNS else 8


@kernel
def candidates(key: int) -> tuple[int, int]:
    """Two symmetries, often the same, of which one gives the least image.

    With no pawns the top slot is the black king's, who must end up in the triangle a1-d1-d4.
    """
    if key & PAWNS:
        return 0, MIRROR
    king = square_of(key, count_of(key) - 1)
    file, rank = king & 7, king >> 3
    upright = (MIRROR if file > 3 else 0) | (FLIP if rank > 3 else 0)
    transposed = TRANSPOSE | (MIRROR if rank > 3 else 0) | (FLIP if file > 3 else 0)
    file, rank = min(file, 7 - file), min(rank, 7 - rank)
    return transposed if rank > file else upright, transposed if rank >= file else upright


@kernel
def canonical(key: int) -> int:
    one, other = candidates(key)
    # A block's first key may have like pieces out of order. Such a key is not tidied, so its top
    # two slots alone decide whether it is canonical.
    if key & TWINS and tidy(key) == key:
        least = tidy(image(key, one))
        return least if one == other else min(least, tidy(image(key, other)))
    return min(image(key, one), image(key, other))


@kernel
def weight(key: int) -> int:
    one, other = candidates(key)
    is_symmetric = one != other and tidy(image(key, one)) == tidy(image(key, other))
    return _order(key) // 2 if is_symmetric else _order(key)


@kernel
def next_image(key: int) -> int:
    above = key
    for number in range(1, _order(key)):
        other = tidy(image(key, number))
        if other > key and (above == key or other < above):
            above = other
    return canonical(key) if above == key else above


@kernel
def offset_bits(key: int) -> int:
    """A rank's block is the squares of the top two slots, and its offset the other squares."""
    return 6 * count_of(key) - 12


@kernel
def rank(key: int) -> tuple[int, int]:
    return (key >> offset_bits(key)) & 4095, key & ((1 << offset_bits(key)) - 1)


@kernel
def first_key(stage: int, block: int) -> int:
    key = (stage << SHIFT) | (block << offset_bits(stage << SHIFT))
    fits = pawn_fits(key, count_of(key) - 1) and pawn_fits(key, count_of(key) - 2)
    return key if fits and block >> 6 != (block & 63) else -1


@kernel
def unrank(first: int, offset: int) -> int:
    return first | (offset & SQUARES)


@kernel
def null_move(key: int) -> int:
    return tidy(plain(key)[0]) ^ BLACK_TO_MOVE

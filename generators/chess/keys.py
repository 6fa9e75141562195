"""The key of a position of up to five pieces on 8x8, its symmetries, and its rank.

    | the codes in slots 4 to 1, 4 bits each | count | twins | pawns | turn | five squares, 6 each |

Slot 0 holds the white king. Slots are in the order of the pieces' codes, and of like pieces
(twins) the one on the lower square has the higher slot.
White is always the stronger side. A pawn that can be taken en passant is put on its first rank.
"""

from tablebase.game.kernel import Buffer, ConstArray, kernel

from .pieces import BLACK_PAWN, LETTERS, SWAPPED, WHITE_KING, WHITE_PAWN

SLOTS, SHIFT = 5, 30
BLACK_TO_MOVE, PAWNS, TWINS = (1 << (SHIFT + bit) for bit in range(3))
SQUARES = (1 << SHIFT) - 1
_COUNT, _CODES = SHIFT + 3, SHIFT + 6
LAST_STAGE = (1 << (_CODES - SHIFT + 4 * (SLOTS - 1))) - 1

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
    if key & TWINS:
        for _ in range(2):
            for slot in range(1, SLOTS - 1):
                low, high = square_of(key, slot), square_of(key, slot + 1)
                if code_of(key, slot) == code_of(key, slot + 1) and low < high:
                    key ^= ((low ^ high) * 0o101) << (6 * slot)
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
def _image(key: int, number: int) -> int:
    """Number 1 is the mirror image, which alone keeps the way that pawns move."""
    ones = 0o0101010101 & ((1 << (6 * count_of(key))) - 1)
    if number & 4:
        key = (key & ~(63 * ones)) | ((key & (7 * ones)) << 3) | ((key >> 3) & (7 * ones))
    return key ^ (ones * (7 * (number & 1) + 28 * (number & 2)))


@kernel
def _order(key: int) -> int:
    return 2 if key & PAWNS else 8


@kernel
def canonical(key: int) -> int:
    # A block's first key may have like pieces out of order. Such a key is not tidied, so its top
    # two slots alone decide whether it is canonical.
    if key & TWINS and tidy(key) == key:
        least = key
        for number in range(1, _order(key)):
            least = min(least, tidy(_image(key, number)))
        return least
    if key & PAWNS:
        return min(key, _image(key, 1))
    # The top slot's square mostly decides, and most moves leave it alone.
    top = square_of(key, count_of(key) - 1)
    if top >> 3 < (top & 7) < 4:
        return key
    key = _image(key, ((top >> 2) & 1) | ((top >> 4) & 2))
    return min(key, _image(key, 4))


@kernel
def weight(key: int) -> int:
    fixed = 1
    if key & TWINS:
        for number in range(1, _order(key)):
            fixed += tidy(_image(key, number)) == key
    else:
        fixed += ((_image(key, 4) == key) + (_image(key, 7) == key)) & ((key & PAWNS) == 0)
    return _order(key) >> (fixed >> 1)


@kernel
def next_image(key: int) -> int:
    above = key
    for number in range(1, _order(key)):
        image = tidy(_image(key, number))
        if image > key and (above == key or image < above):
            above = image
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

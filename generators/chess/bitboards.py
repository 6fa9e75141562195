"""Shifts and reflections of whole 8x8 bitboards.

A compiled shift to the right copies the top bit, so each one here is masked at once.
"""

from tablebase.game.kernel import Buffer, kernel

from .keys import FLIP, MIRROR, TRANSPOSE

ALL = 2**64 - 1
_NOT_FILE_A, _NOT_FILE_H = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
_NOT_RANK_8 = 0x00FFFFFFFFFFFFFF


@kernel
def king_steps(squares: int) -> int:
    """Every square that is next to one of these."""
    beside = ((squares << 1) & _NOT_FILE_A) | ((squares >> 1) & _NOT_FILE_H)
    row = squares | beside
    return beside | ((row << 8) & ALL) | ((row >> 8) & _NOT_RANK_8)


@kernel
def _swap(bits: int, lower: int, distance: int) -> int:
    """Exchange the bits of `lower` with those so far above them."""
    differing = (bits ^ (bits >> distance)) & lower
    return bits ^ differing ^ (differing << distance)


@kernel
def _mirror(bits: int) -> int:
    bits = _swap(bits, 0x5555555555555555, 1)
    bits = _swap(bits, 0x3333333333333333, 2)
    return _swap(bits, 0x0F0F0F0F0F0F0F0F, 4)


@kernel
def _flip(bits: int) -> int:
    bits = _swap(bits, 0x00FF00FF00FF00FF, 8)
    bits = _swap(bits, 0x0000FFFF0000FFFF, 16)
    return _swap(bits, 0x00000000FFFFFFFF, 32)


@kernel
def _transpose(bits: int) -> int:
    bits = _swap(bits, 0x00AA00AA00AA00AA, 7)
    bits = _swap(bits, 0x0000CCCC0000CCCC, 14)
    return _swap(bits, 0x00000000F0F0F0F0, 28)


@kernel
def turn_tile(plane: Buffer, at: int, symmetry: int, words: Buffer, to: int) -> None:
    """Copy 64 bitboards, one for each square, and undo `keys.image` on both bits and words."""
    if not symmetry:
        for square in range(64):
            words[to + square] = plane[at + square]
        return
    reflection = (7 if symmetry & MIRROR else 0) | (56 if symmetry & FLIP else 0)
    for square in range(64):
        turned = ((square & 7) << 3) | (square >> 3) if symmetry & TRANSPOSE else square
        words[to + square] = plane[at + (turned ^ reflection)]
    if symmetry & MIRROR:
        for square in range(to, to + 64):
            words[square] = _mirror(words[square])
    if symmetry & FLIP:
        for square in range(to, to + 64):
            words[square] = _flip(words[square])
    if symmetry & TRANSPOSE:
        for square in range(to, to + 64):
            words[square] = _transpose(words[square])

"""The rules of Quarto. A piece is a number, whose bits are its attributes.

    planes:  | attribute 3 | attribute 2 | attribute 1 | attribute 0 |     16 bits each, by cell
    stock:   | holding | the piece in hand, 4 bits | unused pieces, 16 | cells in use, 16 |

A move's group is the cell, and its bit the piece that it hands over. The first move takes the group
past the last cell, and one that ends the game takes the bit past the last piece.
"""

from tablebase.game.kernel import ConstArray, count_bits, kernel
from tablebase.game.logic import DRAWN, LOST, OPEN, Child, GroupedLogic

from .planes import lines_of

PLANE = 0xFFFF
NO_PIECE = -1


@kernel
def stock_of(used: int, unused: int, hand: int) -> int:
    held = 0 if hand == NO_PIECE else 16 | hand
    return (held << 32) | (unused << 16) | used


@kernel
def parts_of(stock: int) -> tuple[int, int, int]:
    """The cells in use, the unused pieces, and the piece in hand."""
    hand = (stock >> 32) & 15 if stock >> 36 else NO_PIECE
    return stock & PLANE, (stock >> 16) & PLANE, hand


def spread_pieces(side: int) -> ConstArray:
    """The planes of each piece as it lies on the first cell."""
    pieces = range(1 << side)
    return ConstArray(sum(((n >> i) & 1) << (16 * i) for i in range(side)) for n in pieces)


def logic(side: int) -> GroupedLogic:
    area = side * side
    pieces = 1 << side
    spread = spread_pieces(side)
    masks = ConstArray(lines_of(side))
    lines = len(masks)

    @kernel
    def has_line(planes: int, used: int) -> bool:
        found = False
        for line in range(lines):
            if (used & masks[line]) == masks[line]:
                for attribute in range(side):
                    having = (planes >> (16 * attribute)) & masks[line]
                    found |= (having == 0) | (having == masks[line])
        return found

    @kernel
    def result(planes: int, stock: int) -> int:
        used = stock & PLANE
        if has_line(planes, used):
            return LOST
        return DRAWN if count_bits(used) == pieces else OPEN

    @kernel
    def legal(planes: int, stock: int, cell: int) -> int:
        used, unused, hand = parts_of(stock)
        if hand == NO_PIECE:
            return unused if cell == area else 0
        if cell == area or (used >> cell) & 1:
            return 0
        ends = not unused or has_line(planes | (spread[hand] << cell), used | (1 << cell))
        return 1 << pieces if ends else unused

    @kernel
    def play(planes: int, stock: int, move: int) -> Child:
        used, unused, hand = parts_of(stock)
        cell = move // (pieces + 1)
        piece = move % (pieces + 1)
        if cell < area:
            planes |= spread[hand] << cell
            used |= 1 << cell
        given = piece if piece < pieces else NO_PIECE
        return planes, stock_of(used, unused & ~(1 << piece), given), 0, False

    return GroupedLogic(result, legal, play, area + 1, pieces + 1)

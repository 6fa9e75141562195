"""Quarto for the prover."""

from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel, lowest_bit
from tablebase.game.logic import DRAWN, LOST, WON, Board, Child
from tablebase.game.search import NO_TT, Bounds, Heuristics, Lemmas

from .planes import build_least, lines_of
from .rules import NO_PIECE, PLANE, parts_of, spread_pieces

_SMALL, _MIRRORED = 4, 7  # empty cells


def lemmas(side: int) -> Lemmas:
    area = side * side
    pieces = 1 << side
    spread = spread_pieces(side)
    least = build_least(side)
    masks = ConstArray(lines_of(side))
    every = (1 << pieces) - 1
    having = ConstArray(sum(1 << n for n in range(pieces) if (n >> i) & 1) for i in range(side))
    lines = len(masks)

    @kernel
    def deadly(planes: int, used: int) -> int:
        """The pieces that would complete a line."""
        found = 0
        for line in range(lines):
            filled = masks[line] & used
            if count_bits(filled) == side - 1:
                for i in range(side):
                    plane = (planes >> (16 * i)) & filled
                    found |= (having[i] * (plane == filled)) | (~having[i] * (plane == 0))
        return found & every

    @kernel
    def bounds(planes: int, stock: int) -> Bounds:
        used, unused, hand = parts_of(stock)
        if hand != NO_PIECE and (deadly(planes, used) >> hand) & 1:
            return WON, WON
        return (LOST, WON) if unused else (DRAWN, DRAWN)

    @kernel
    def prune(planes: int, stock: int, cell: int) -> int:
        """No piece is handed over that wins at once."""
        used, _, hand = parts_of(stock)
        if hand == NO_PIECE:
            return every
        return ~deadly(planes | (spread[hand] << cell), used | (1 << cell))

    @kernel
    def equivalent(planes: int, stock: int) -> Board:
        used, _, hand = parts_of(stock)
        places = used
        if hand != NO_PIECE:
            planes ^= spread[hand] * used  # so that the piece in hand has no attribute
            places |= 1 << area
        if area - count_bits(used) < _MIRRORED:
            return planes, places
        parts, joined = buffer(5), 0
        for i in range(side):
            parts[i] = (planes >> (16 * i)) & PLANE
        parts[side] = places
        least(parts)
        for i in range(side):
            joined |= parts[i] << (16 * i)
        return joined, parts[side]

    return Lemmas(("threats",), bounds, prune, equivalent)


def heuristics(side: int) -> Heuristics:
    area = side * side
    pieces = 1 << side
    spread = spread_pieces(side)
    masks = ConstArray(lines_of(side))
    lines = len(masks)

    @kernel
    def prepare(planes: int, stock: int, bound: int, likeness: Buffer) -> None:
        """Count, for each cell, the attributes that the piece in hand shares with its lines."""
        used, _, hand = parts_of(stock)
        unlike = planes ^ (spread[max(hand, 0)] * used)
        for cell in range(area + 1):
            likeness[cell] = 0
        for line in range(lines):
            filled = masks[line] & used
            shared = 0
            for i in range(side):
                shared += ((unlike >> (16 * i)) & filled) == 0
            rest = masks[line] & ~used if filled else 0
            while rest:
                likeness[lowest_bit(rest)] += shared
                rest &= rest - 1

    @kernel
    def order(board: Board, move: int, child: Child, mask: int, likeness: Buffer) -> int:
        """Cells that leave few safe pieces, now and later; then pieces like the one in hand."""
        cell = move // (pieces + 1)
        piece = move % (pieces + 1)
        freedom = 2 * count_bits(mask) - likeness[cell]
        return 512 * freedom + 32 * cell + (piece ^ max(parts_of(board[1])[2], 0))

    @kernel
    def lookahead(planes: int, stock: int) -> int:
        return NO_TT if area - count_bits(stock & PLANE) <= _SMALL else 0

    return Heuristics(order, prepare, area + 1, lookahead, leaf_nodes=1 << 21)

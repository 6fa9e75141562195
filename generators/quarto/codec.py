"""The key of a Quarto position. Each of its planes has a bit for each cell, and one for the hand.

| ply | places in use | attribute 3 | attribute 2 | attribute 1 | attribute 0 |
"""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import permutations

from tablebase.game.codec import BoardCodec, Decoded
from tablebase.game.kernel import ConstArray, buffer, count_bits, kernel
from tablebase.game.symmetry import Symmetry, over_group

from .planes import build_least, build_mover
from .rules import NO_PIECE, PLANE, parts_of, stock_of


class QuartoCodec(BoardCodec):
    symmetry_name = "the maps of the board that keep its lines, and renaming the attributes"

    def __init__(self, side: int) -> None:
        self.side = side
        self.pieces = 1 << side
        self.width = side * side + 1
        self.stage_shift = (side + 1) * self.width
        self.last_stage = self.pieces + 1
        self.symmetry_order = build_mover(side)[1] * math.factorial(side) * self.pieces

    @cached_property
    def piece_at(self) -> Callable[[int, int], int]:
        """A kernel from a key and a place to its piece, or NO_PIECE."""
        side, width = self.side, self.width

        @kernel
        def piece_at(key: int, place: int) -> int:
            piece = 0
            for i in range(side):
                piece |= ((key >> (i * width + place)) & 1) << i
            return piece if (key >> (side * width + place)) & 1 else NO_PIECE

        return piece_at

    def build_decode(self) -> Callable[[int], Decoded]:
        piece_at = self.piece_at
        side = self.side
        width = self.width
        shift = self.stage_shift
        cells = (1 << (width - 1)) - 1
        every_piece = (1 << self.pieces) - 1

        @kernel
        def decode(key: int) -> Decoded:
            planes, unused = 0, every_piece
            for i in range(side):
                planes |= ((key >> (i * width)) & cells) << (16 * i)
            for place in range(width):
                if piece_at(key, place) != NO_PIECE:
                    unused &= ~(1 << piece_at(key, place))
            stock = stock_of((key >> (side * width)) & cells, unused, piece_at(key, width - 1))
            return planes, stock, (key >> shift) & 1, 0

        return decode

    def build_encode(self) -> Callable[[int, int, int, int], int]:
        side, width, shift = self.side, self.width, self.stage_shift

        @kernel
        def encode(planes: int, stock: int, turn: int, lead: int) -> int:
            used, _, hand = parts_of(stock)
            holding = int(hand != NO_PIECE)
            ply = count_bits(used) + 1 if used or holding else 0
            key = (ply << shift) | ((used | (holding << (width - 1))) << (side * width))
            for i in range(side):
                in_hand = holding & (hand >> i)
                key |= (((planes >> (16 * i)) & PLANE) | (in_hand << (width - 1))) << (i * width)
            return key

        return encode

    def build_symmetry(self) -> Symmetry:
        side = self.side
        pieces = self.pieces
        width = self.width
        shift = self.stage_shift
        places = side * width
        plane = (1 << width) - 1
        least = build_least(side)
        move, maps = build_mover(side)
        orders = ConstArray(i for order in permutations(range(side)) for i in order)

        @kernel
        def image(key: int, number: int) -> int:
            board = number % maps
            order = number // maps // pieces * side
            used = move((key >> places) & plane, board)
            found = ((key >> shift) << shift) | (used << places)
            for i in range(side):
                flip = used * (((number // maps) >> i) & 1)
                attribute = (key >> (orders[order + i] * width)) & plane
                found |= (move(attribute, board) ^ flip) << (i * width)
            return found

        @kernel
        def canonical(key: int) -> int:
            planes = buffer(5)
            for i in range(side + 1):
                planes[i] = (key >> (i * width)) & plane
            least(planes)
            found = (key >> shift) << shift
            for i in range(side + 1):
                found |= planes[i] << (i * width)
            return found

        return over_group(image, self.symmetry_order)._replace(canonical=canonical)

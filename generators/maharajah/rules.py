"""The rules of the Maharajah. A board is its key."""

from collections.abc import Callable
from functools import cached_property

from tablebase.game.kernel import Buffer, ConstArray, buffer, kernel, large_kernel, lowest_bit
from tablebase.game.logic import DRAWN, LOST, OPEN, KeyLogic

from ..chess.pieces import LETTERS, geometry
from .codec import MaharajahCodec

MAX_MOVES = 160


class MaharajahRules:
    def __init__(self, codec: MaharajahCodec) -> None:
        self.codec = codec

    @cached_property
    def attacks(self) -> Callable[[int, int, int], int]:
        """A kernel `(piece, square, occupied)`."""
        area, (by_kind, _, shadow) = self.codec.area, geometry(self.codec.width, self.codec.height)
        reach = ConstArray(
            sum(by_kind[LETTERS.index(letter) * 64 + square] for letter in kind.replace("M", "QN"))
            for kind in self.codec.army
            for square in range(64)
        )

        @large_kernel
        def attacks(piece: int, square: int, occupied: int) -> int:
            if square == area:
                return 0
            found = reach[piece * 64 + square]
            blockers = found & occupied
            while blockers:
                found &= ~shadow[square * 64 + lowest_bit(blockers)]
                blockers &= (blockers - 1) & found
            return found

        return attacks

    @cached_property
    def guarded(self) -> Callable[[Buffer, int], int]:
        """A kernel that gives the squares that Black attacks."""
        attacks = self.attacks
        count = len(self.codec.army)

        @large_kernel
        def guarded(squares: Buffer, black: int) -> int:
            found = 0
            for piece in range(1, count):
                found |= attacks(piece, squares[piece], black)
            return found

        return guarded

    @cached_property
    def in_check(self) -> Callable[[int, int], bool]:
        unpack = self.codec.unpack
        attacks = self.attacks
        guarded = self.guarded
        count = len(self.codec.army)
        king = self.codec.king

        @kernel
        def in_check(key: int, side: int) -> bool:
            squares = buffer(count)
            black = unpack(key, squares)
            if side:
                return ((attacks(0, squares[0], black) >> squares[king]) & 1) != 0
            return ((guarded(squares, black) >> squares[0]) & 1) != 0

        return in_check

    def logic(self) -> KeyLogic:
        codec = self.codec
        attacks = self.attacks
        guarded = self.guarded
        in_check = self.in_check
        unpack = codec.unpack
        pack = codec.pack
        shift = codec.stage_shift
        count = len(codec.army)
        width = codec.width
        area = codec.area
        pawns = codec.first_pawn
        king = codec.king
        home = area - 2 * width

        @large_kernel
        def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            squares = buffer(count)
            side = key >> shift
            black = unpack(key, squares)
            for piece in range(side, count if side else 1):
                origin = squares[piece]
                empty = ~(black | (1 << squares[0]))
                if not side:
                    rest = attacks(0, origin, black) & ~guarded(squares, black)
                elif piece < pawns or origin == area:
                    rest = attacks(piece, origin, ~empty) & empty
                else:
                    rest = ((1 << origin) >> width) & empty
                    rest |= (rest >> width) & empty if origin >= home else 0
                while rest:
                    to = lowest_bit(rest)
                    rest = rest & (rest - 1)
                    taken = 0
                    for other in range(1, count):
                        taken = other if squares[other] == to else taken
                    before = squares[taken]
                    squares[taken] = area if taken else before
                    squares[piece] = to
                    keys[at] = pack(squares, 1 - side)
                    moves[at] = origin * area + to
                    after = (black ^ (1 << origin)) | (1 << to)
                    at += not (side and (attacks(0, squares[0], after) >> squares[king]) & 1)
                    squares[taken] = before
                    squares[piece] = origin
            return at

        @kernel
        def result(key: int) -> int:
            if successors(key, buffer(MAX_MOVES), buffer(MAX_MOVES), 0):
                return OPEN
            return LOST if in_check(key, key >> shift) else DRAWN

        return KeyLogic(result, successors)

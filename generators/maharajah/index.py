"""The index of the Maharajah's tables, and its moves taken back."""

from collections.abc import Sequence

from tablebase.game.index import Index, Ranking, one_block
from tablebase.game.kernel import Buffer, buffer, kernel, lowest_bit

from .rules import MAX_MOVES, MaharajahRules


class MaharajahIndex(Index):
    max_predecessors = 4 * MAX_MOVES

    def __init__(self, rules: MaharajahRules) -> None:
        self._rules, self._codec = rules, rules.codec

    def groups(self) -> Sequence[Sequence[int]]:
        return [[0, 1]]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, 1 << self._codec.stage_shift

    def build_ranking(self) -> Ranking:
        codec, attacks = self._codec, self._rules.attacks
        unpack = codec.unpack
        pack = codec.pack
        shift = codec.stage_shift
        count = len(codec.army)
        width = codec.width
        area = codec.area
        pawns = codec.first_pawn
        king = codec.king
        home = area - 2 * width

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            squares = buffer(count)
            side = 1 - (key >> shift)
            first = at
            black = unpack(key, squares)
            for piece in range(side, count if side else 1):
                to = squares[piece]
                empty = ~(black | (1 << squares[0]))
                if piece < pawns or to == area:
                    rest = attacks(piece, to, ~empty) & empty
                else:
                    rest = (1 << (to + width)) & empty if to < home else 0
                    rest |= (rest << width) & empty if home <= to + 2 * width < home + width else 0
                while rest:
                    squares[piece] = lowest_bit(rest)
                    rest = rest & (rest - 1)
                    keys[at] = pack(squares, side)
                    at = at + 1
                    if side:
                        continue  # only the Maharajah captures
                    for taken in range(1, count):
                        fits = taken < pawns or (to % width == taken - pawns and to < home + width)
                        if squares[taken] == area and taken != king and fits:
                            squares[taken] = to
                            keys[at] = pack(squares, side)
                            at += at == first or keys[at] != keys[at - 1]
                            squares[taken] = area
                squares[piece] = to
            return at

        return one_block(shift, predecessors, kernel(lambda key: key ^ (1 << shift)))

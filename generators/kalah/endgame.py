"""The keys and the index of Kalah's endgame tables."""

from collections.abc import Callable

from tablebase.game.codec import BoardCodec, Decoded
from tablebase.game.index import Ranking
from tablebase.game.kernel import Buffer, buffer, highest_bit, kernel, lowest_bit
from tablebase.game.logic import OPEN

from ..common.seed_endgames import SeedsCodec, SeedsIndex
from ..common.seeds import move_number
from . import rules


class EndgameCodec(SeedsCodec, BoardCodec):
    """| seeds in the pits, 6 bits | the rank of the way in which they are shared out, 57 bits |"""

    def build_decode(self) -> Callable[[int], Decoded]:
        rows = self.rows

        @kernel
        def decode(key: int) -> Decoded:
            own, other = rows(key)
            return own, other, 0, 0

        return decode

    def build_stage(self) -> Callable[[int, int], int]:
        seeds = rules.build_seeds(self.pits)
        return kernel(lambda own, other: seeds(own + other))

    def build_encode(self) -> Callable[[int, int, int, int], int]:
        stage = self.build_stage()
        rank = self.shares.rank_rows
        shift = self.stage_shift

        @kernel
        def encode(own: int, other: int, turn: int, lead: int) -> int:
            return (stage(own, other) << shift) | rank(own, other)

        return encode


class EndgameIndex(SeedsIndex):
    """No position repeats, but the solver for cycles needs no order of the positions."""

    codec: EndgameCodec

    def __init__(self, codec: EndgameCodec, seeds: int, noempty: bool) -> None:
        super().__init__(codec, seeds)
        self._noempty = noempty

    def build_ranking(self) -> Ranking:
        ranking = self.ranking_with(self._build_predecessors())
        return ranking._replace(conversions=self._build_conversions())

    def _build_predecessors(self) -> Callable[[int, Buffer, int], int]:
        rows = self.codec.rows
        rank = self.codec.shares.rank_rows
        shift = self.codec.stage_shift
        pits = self.codec.pits
        ones = sum(1 << (8 * pit) for pit in range(pits))
        noempty = self._noempty

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            # A move with no gain stays in its own row, so it began at the nearest empty pit.
            facing, sown = rows(key)
            filled = ((sown + 127 * ones) >> 7) & ones
            empty = ones ^ filled
            lasts = filled & -(empty & -empty)
            while lasts:
                last = lowest_bit(lasts)
                pit = highest_bit(empty & ((1 << last) - 1))
                before = sown - (ones & ((2 << last) - (2 << pit))) + (((last - pit) >> 3) << pit)
                opposite = (facing >> (8 * (pits - 1) - last)) & 255
                captures = (((sown >> last) & 255) == 1) & ((opposite > 0) | (not noempty))
                keys[at] = ((key >> shift) << shift) | rank(before, facing)
                at += not captures
                lasts &= lasts - 1
            return at

        return predecessors

    def _build_conversions(self) -> Callable[[int, Buffer, Buffer, int], tuple[int, int]]:
        decode = self.codec.decode
        encode = self.codec.encode
        pits = self.codec.pits
        result, legal, play, *_ = rules.logic(pits, self._noempty)

        @kernel
        def conversions(key: int, keys: Buffer, moves: Buffer, at: int) -> tuple[int, int]:
            # Ranks cost the most, so the moves are sorted out first, and without a branch.
            firsts, seconds = buffer(pits), buffer(pits)
            own, other, _, _ = decode(key)
            mask = legal(own, other) if result(own, other) == OPEN else 0
            count = staying = 0
            for pit in range(pits):
                firsts[count], seconds[count], gain, again = play(own, other, 8 * pit)
                moves[at + count] = move_number(pit, gain, again)
                is_legal = (mask >> (8 * pit)) & 1
                count += is_legal & (gain > 0)
                staying += is_legal & (gain == 0)
            for move in range(count):
                keys[at + move] = encode(firsts[move], seconds[move], 0, 0)
            return at + count, staying

        return conversions

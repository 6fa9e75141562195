"""The keys and the index of Kalah's endgame tables."""

from collections.abc import Callable

from tablebase.game.codec import BoardCodec, Decoded
from tablebase.game.index import Ranking
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.logic import OPEN

from ..common.seed_endgames import SeedsCodec, SeedsIndex
from ..common.seeds import move_number, row_of
from . import rules


class EndgameCodec(SeedsCodec, BoardCodec):
    """| seeds in the pits, 6 bits | the rank of the way in which they are shared out, 57 bits |"""

    def build_decode(self) -> Callable[[int], Decoded]:
        unpack = self.unpack
        pits = self.pits
        length = 2 * self.pits

        @kernel
        def decode(key: int) -> Decoded:
            cells = buffer(length)
            unpack(key, cells)
            return row_of(cells, 0, pits), row_of(cells, pits, length), 0, 0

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
        unpack = self.codec.unpack
        rank = self.codec.shares.rank
        shift = self.codec.stage_shift
        pits = self.codec.pits
        length = 2 * self.codec.pits
        noempty = self._noempty

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            # A move with no gain stays in its own row, so it ends before the next empty pit.
            cells, pit = buffer(length), -1
            unpack(key, cells)
            for last in range(pits, length):
                if not cells[last]:
                    if pit >= 0:
                        for cell in range(pit + 1, last):
                            cells[cell] += 1
                        cells[pit] = 0
                    pit = last
                elif pit >= 0:
                    captures = cells[last] == 1 and (cells[length - 1 - last] > 0 or not noempty)
                    cells[last] -= 1
                    cells[pit] += 1
                    keys[at] = ((key >> shift) << shift) | rank(cells, pits)
                    at += not captures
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

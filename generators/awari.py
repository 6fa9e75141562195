"""Awari, under the rules by which Romein and Bal solved it."""

from collections.abc import Callable, Sequence
from itertools import product

from tablebase.game.family import Family, Options
from tablebase.game.index import Ranking
from tablebase.game.kernel import Buffer, ConstArray, count_bits, highest_bit, kernel, lowest_bit
from tablebase.game.logic import EFFECT_BITS, OPEN, KeyLogic
from tablebase.game.size import Costs

from .common.seed_endgames import MAX_SEEDS, SeedsCodec, SeedsEndgame, SeedsIndex
from .common.seeds import move_number

_PITS, _LENGTH, _SEEDS = 6, 12, 48
_HANDFULS = MAX_SEEDS + 2

# A row is an integer with a byte for each pit.
_ONES = sum(1 << (8 * pit) for pit in range(_PITS))
_TOPS = 128 * _ONES
_RING = _ONES | (_ONES << (8 * _PITS))


def _sowing(pit: int, seeds: int) -> tuple[int, int, int]:
    """What falls into the mover's row and the other's, and a mask of the other's up to the last."""
    laps, rest = divmod(seeds, _LENGTH - 1)
    # The pits after `pit`, in a ring of bytes that is then turned into place.
    ring = laps * (_RING - 1) + ((_RING - 1) & ((256 << (8 * rest)) - 1))
    ring = ((ring << (8 * pit)) | (ring >> (8 * (_LENGTH - pit)))) & (255 * _RING)
    last = (pit + (rest or _LENGTH - 1)) % _LENGTH if seeds else pit
    reached = 256 ** (last - _PITS + 1) - 1 if last >= _PITS else 0
    return ring & (255 * _ONES), ring >> (8 * _PITS), reached


_TO_OWN, _TO_OTHER, _REACHED = map(
    ConstArray,
    zip(*(_sowing(*own) for own in product(range(_PITS), range(_HANDFULS))), strict=True),
)


@kernel
def _captured(other: int, reached: int) -> int:
    """A mask of the unbroken run of pits with 2 or 3 seeds that ends where `reached` does."""
    safe = (((other ^ (2 * _ONES)) & (126 * _ONES)) + 127 * _ONES) & _TOPS & reached
    return reached & -(1 << highest_bit(2 * safe + 1))


@kernel
def _play(own: int, other: int, pit: int) -> tuple[int, int, int]:
    """The two rows, and the seeds captured."""
    seeds = (own >> (8 * pit)) & 255
    sowing = pit * _HANDFULS + seeds
    other = other + _TO_OTHER[sowing]
    taken = other & _captured(other, _REACHED[sowing])
    gain = count_bits(taken) + count_bits(taken & (2 * _ONES))
    return own - (seeds << (8 * pit)) + _TO_OWN[sowing], other - taken, gain


@kernel
def _moves(own: int, other: int) -> tuple[int, int]:
    """A bit for each pit that may be played, and for each of those that captures."""
    filled = feeding = capturing = 0
    for pit in range(_PITS):
        _, left, gain = _play(own, other, pit)
        filled |= int(((own >> (8 * pit)) & 255) != 0) << pit
        feeding |= int(left != 0) << pit
        capturing |= int(gain != 0) << pit
    legal = filled & feeding or filled
    return legal, legal & capturing


def _build_list(codec: SeedsCodec) -> Callable[[int, int, int, int, Buffer, Buffer, int], int]:
    rank = codec.shares.rank_rows
    shift = codec.stage_shift

    @kernel
    def list_moves(
        key: int, own: int, other: int, pits: int, keys: Buffer, moves: Buffer, at: int
    ) -> int:
        while pits:
            ours, theirs, gain = _play(own, other, lowest_bit(pits))
            keys[at] = (((key >> shift) - gain) << shift) | rank(theirs, ours)
            moves[at] = move_number(lowest_bit(pits), gain, False)
            at += 1
            pits &= pits - 1
        return at

    return list_moves


def logic(codec: SeedsCodec) -> KeyLogic:
    rows = codec.rows
    list_moves = _build_list(codec)
    shift = codec.stage_shift

    @kernel
    def result(key: int) -> int:
        return OPEN if rows(key)[0] else -(key >> shift)

    @kernel
    def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
        own, other = rows(key)
        return list_moves(key, own, other, _moves(own, other)[0], keys, moves, at)

    return KeyLogic(result, successors, EFFECT_BITS)


class AwariIndex(SeedsIndex):
    def build_ranking(self) -> Ranking:
        rows = self.codec.rows
        rank = self.codec.shares.rank_rows
        list_moves = _build_list(self.codec)
        shift = self.codec.stage_shift

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            facing, sown = rows(key)
            empty = _TOPS & ~(sown + 127 * _ONES)
            while empty:
                pit = lowest_bit(empty) >> 3
                empty &= empty - 1
                for seeds in range(1, _HANDFULS):
                    sowing = pit * _HANDFULS + seeds
                    own, other = sown - _TO_OWN[sowing], facing - _TO_OTHER[sowing]
                    if (own | other) & _TOPS:  # a pit has run out
                        break
                    own += seeds << (8 * pit)
                    keys[at] = ((key >> shift) << shift) | rank(own, other)
                    is_legal = 1 if facing else (_moves(own, other)[0] >> pit) & 1
                    at += is_legal & (_captured(facing, _REACHED[sowing]) == 0)
            return at

        @kernel
        def conversions(key: int, keys: Buffer, moves: Buffer, at: int) -> tuple[int, int]:
            own, other = rows(key)
            legal, capturing = _moves(own, other)
            end = list_moves(key, own, other, capturing, keys, moves, at)
            return end, count_bits(legal ^ capturing)

        return self.ranking_with(predecessors)._replace(conversions=conversions)


class Awari(SeedsEndgame):
    costs = Costs(1.3, 3.0)

    def __init__(self, seeds: int) -> None:
        super().__init__("awari-n{}", SeedsCodec(_PITS), seeds, at_start=_SEEDS)
        self.rules = (
            "Awari, under Romein and Bal's rules. Sowing skips the emptied pit. A last seed that "
            "makes 2 or 3 in an enemy pit captures it, and the unbroken run of such pits before "
            "it. A move may leave the opponent nothing only if every move does. A player with no "
            "move loses what is on the board, and endless play splits it evenly. This table has "
            f"every board of up to {seeds} seeds."
        )
        self.index = AwariIndex(self.codec, seeds)

    def build_logic(self) -> KeyLogic:
        return logic(self.codec)


def build(given: Sequence[str]) -> Awari:
    options = Options(given)
    seeds = options.pieces(most=_SEEDS)
    options.finish()
    return Awari(seeds or _SEEDS)


FAMILY = Family(
    name="awari",
    title="Awari",
    pattern="awari[-nN]",
    example="awari-n8",
    build=build,
    solves="every board of up to about 26 seeds; `awari` is all 48",
    known="a draw (published: Romein and Bal, 2002)",
    lookalikes=dict.fromkeys(
        ("oware", "awele", "awale", "wari"),
        "Oware is not solved here: a grand slam captures nothing in it, but does in Awari, so "
        "their values differ. For Romein and Bal's rules, say awari.",
    ),
    ladder=("awari-n12", "awari-n18", "awari-n24"),
)

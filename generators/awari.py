"""Awari, under the rules by which Romein and Bal solved it."""

from collections.abc import Sequence

from tablebase.game.family import Family, Options
from tablebase.game.index import Ranking
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.logic import EFFECT_BITS, OPEN, KeyLogic
from tablebase.game.size import Costs

from .common.seed_endgames import SeedsCodec, SeedsEndgame, SeedsIndex
from .common.seeds import move_number, total

_PITS, _LENGTH, _SEEDS = 6, 12, 48


@kernel
def _sow(cells: Buffer, pit: int, after: Buffer) -> int:
    """Returns the seeds captured."""
    laps = cells[pit] // (_LENGTH - 1)
    rest = cells[pit] % (_LENGTH - 1)
    for cell in range(_LENGTH):
        distance = cell - pit if cell > pit else cell - pit + _LENGTH
        after[cell] = cells[cell] + laps + (distance <= rest)
    after[pit] = 0
    last = (pit + rest if rest else pit + _LENGTH - 1) % _LENGTH
    gain = 0
    while last >= _PITS and after[last] >> 1 == 1:
        gain = gain + after[last]
        after[last] = 0
        last -= 1
    return gain


def logic(codec: SeedsCodec) -> KeyLogic:
    unpack = codec.unpack
    rank = codec.shares.rank
    shift = codec.stage_shift

    @kernel
    def result(key: int) -> int:
        cells = buffer(_LENGTH)
        unpack(key, cells)
        return OPEN if total(cells, 0, _PITS) else -(key >> shift)

    @kernel
    def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
        cells = buffer(_LENGTH)
        after = buffer(_LENGTH)
        first = at
        fed = False
        unpack(key, cells)
        for pit in range(_PITS):
            if cells[pit]:
                gain = _sow(cells, pit, after)
                feeds = total(after, _PITS, _LENGTH) > 0
                if feeds and not fed:
                    at, fed = first, True
                keys[at] = (((key >> shift) - gain) << shift) | rank(after, _PITS)
                moves[at] = move_number(pit, gain, False)
                at += feeds or not fed
        return at

    return KeyLogic(result, successors, EFFECT_BITS)


class AwariIndex(SeedsIndex):
    def build_ranking(self) -> Ranking:
        unpack = self.codec.unpack
        rank = self.codec.shares.rank
        shift = self.codec.stage_shift
        successors = logic(self.codec).successors

        @kernel
        def starves(parent: int, key: int) -> bool:
            """Whether a move that leaves the opponent nothing is allowed."""
            keys, moves = buffer(_LENGTH), buffer(_LENGTH)
            for edge in range(successors(parent, keys, moves, 0)):  # noqa: SIM110 (a kernel)
                if keys[edge] == key:
                    return True
            return False

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            cells, before = buffer(_LENGTH), buffer(_LENGTH)
            unpack(key, cells)
            fed = total(cells, 0, _PITS) > 0
            for pit in range(_PITS, _LENGTH):
                if cells[pit]:
                    continue
                for cell in range(_LENGTH):
                    before[cell] = cells[cell]
                last = pit
                while True:
                    last = (last + 1 + ((last + 1) % _LENGTH == pit)) % _LENGTH
                    if not before[last]:
                        break
                    before[last] -= 1
                    before[pit] += 1
                    if last >= _PITS or cells[last] >> 1 != 1:
                        keys[at] = parent = ((key >> shift) << shift) | rank(before, _PITS)
                        at += fed or starves(parent, key)
            return at

        return self.ranking_with(predecessors)


class Awari(SeedsEndgame):
    costs = Costs(1.3, 3.0, relative_time=1.6)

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

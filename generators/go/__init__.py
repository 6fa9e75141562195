"""Go on small boards, with area scoring and simple ko."""

from collections.abc import Sequence

from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import Grid
from tablebase.game.interface import Game
from tablebase.game.logic import KeyLogic
from tablebase.game.notation import PositionError
from tablebase.game.search import Heuristics, Lemmas
from tablebase.game.size import Costs, SizeEstimate

from . import search
from .codec import KO, GoCodec
from .index import GoIndex
from .notation import GoNotation
from .rules import GoRules


class Go(Game):
    index: GoIndex
    costs = Costs(1.7, 5.0, relative_time=2.0)

    def __init__(self, grid: Grid) -> None:
        self.variant = f"go-{grid.size}"
        self.max_score = grid.area
        self.max_moves = grid.area + 1
        self.rules = (
            f"Go on {grid.size}, with area scoring, no komi and no suicide. Two passes end the "
            "game. The only rule against repetition is simple ko, and endless play scores 0. Other "
            "rules, such as superko, give other scores."
        )
        self._rules = GoRules(GoCodec(grid))
        self.codec = self._rules.codec
        self.notation, self.index = GoNotation(self._rules), GoIndex(self._rules)

    def build_logic(self) -> KeyLogic:
        return self._rules.logic()

    def build_start(self) -> int:
        return 0

    def build_lemmas(self) -> Lemmas:
        return search.lemmas(self._rules)

    def build_heuristics(self) -> Heuristics:
        return search.heuristics(self._rules)

    def totals(self, key: int) -> tuple[int, int]:
        """Stones, and the empty points that only they reach."""
        own, other, _ = self._rules.codec.unpack(key)
        empty = ((1 << self._rules.codec.grid.area) - 1) & ~(own | other)
        ours, theirs = self._rules.flood(own, empty), self._rules.flood(other, empty)
        return (ours & ~theirs).bit_count(), (theirs & ~ours).bit_count()

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        """Nearly every legal position can be reached."""
        if sample and self.codec.fits_key:
            return self.index.sampled(self._is_legal)
        return self.index.upper_bound()

    def _is_legal(self, key: int) -> bool:
        predecessors = self.index.ranking.predecessors
        assert predecessors
        is_ko = ((key >> self.codec.stage_shift) & 3) == KO
        if is_ko and not predecessors(key, [0] * self.index.max_predecessors, 0):
            return False
        try:
            return self.notation.parse(self.notation.board(key)).key == key
        except PositionError:
            return False


def build(given: Sequence[str]) -> Go:
    options = Options(given)
    grid = Grid(*options.size(most=9))
    options.finish()
    if not 2 <= grid.area <= 25:
        raise NameProblem("it has from 2 to 25 points")
    return Go(grid)


FAMILY = Family(
    name="go",
    title="Go",
    pattern="go-WxH",
    example="go-3x3",
    build=build,
    solves="tables of up to 16 points, and a proof of 5x5",
    known="5x5 is a win by 25 (published: van der Werf and others, 2003)",
    aliases=dict.fromkeys(("baduk", "weiqi"), "go"),
    ladder=("go-3x3", "go-4x3", "go-4x4"),
)

"""A position and its moves under the fifty-move rule, from what the tables hold of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .clock import NO_LIMIT, UNKNOWN, Clock, category_of, dtz_of_move, is_prompt_mate, rate_move
from .position import Position
from .value import Entry, Value


class Timed(NamedTuple):
    """Of a position, for the side to move; or of a move, for its player."""

    category: int
    depth: int | None
    """To mate, without the rule."""
    dtz: int | None
    rank: int = 0
    """Among the moves of one position, more is better."""
    may_be_delayed: bool = False
    """Of a position that is won or lost without the rule: the clock may run out before mate."""

    @property
    def value(self) -> Value:
        return Value.from_category(self.category, self.depth)


class Timer(NamedTuple):
    clock: Clock
    is_obeyed: bool = True

    @property
    def limit(self) -> int:
        return self.clock.plies if self.is_obeyed else NO_LIMIT

    def mates_in_time(self, depth: int, plies_passed: int) -> bool:
        """Whatever zeroing moves there are on the way."""
        return depth <= max(self.limit - plies_passed, 0)

    def move(self, child: Entry, is_zeroing: bool, plies_passed: int) -> Timed:
        sign, depth = -child.value.low, child.value.depth or 0
        if not sign:
            return Timed(0, None, None)
        category, rank = rate_move(sign, depth, child.dtz, is_zeroing, plies_passed, self.limit)
        dtz = dtz_of_move(depth, child.dtz, is_zeroing, self.clock.plies)
        return Timed(category, depth + 1, None if dtz == UNKNOWN else dtz, rank)

    def position(self, entry: Entry, plies_passed: int, moves: Sequence[Timed] = ()) -> Timed:
        """Given all its moves, a table with no dtz may tell more than its own row does."""
        sign, depth = entry.value.low, entry.value.depth
        category = category_of(sign, depth or 0, entry.dtz, plies_passed, self.limit)
        best = max(moves, key=lambda move: move.rank, default=None)
        if entry.dtz == UNKNOWN and best:
            category = best.category
        is_prompt = self.mates_in_time(depth or 0, plies_passed) or (
            best is not None and is_prompt_mate(best.category, best.rank, depth or 0)
        )
        dtz = None if entry.dtz == UNKNOWN else entry.dtz
        return Timed(category, depth, dtz, may_be_delayed=not is_prompt)

    def ranked(self, position: Position, look_up: Callable[[Position], Entry]) -> dict[str, Timed]:
        """Every move by its name, the best first."""
        timed = {
            name: self.move(look_up(child), child.clock == 0, position.clock)
            for name, child in position.moves().items()
        }
        return dict(sorted(timed.items(), key=lambda pair: -pair[1].rank))

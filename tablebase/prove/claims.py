"""From claims that hold or fail to a position's value and its best moves."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count

from ..game.interface import Game, Step
from ..game.value import Bounds, final_value
from .compiled_game import Claim
from .context import child_bound
from .search import Searcher


def narrowing(game: Game, key: int, decide: Callable[[Claim], int | None]) -> Iterator[Bounds]:
    """Ever closer bounds, until they meet or `decide` gives up. The first test is for a win."""
    bounds, bound = Bounds.of(game, key), 1
    yield bounds
    while bounds.low < bounds.high and (value := decide(Claim(key, bound))) is not None:
        if value >= bound:
            bounds, bound = bounds._replace(low=value), value + 1
        else:
            bounds, bound = bounds._replace(high=value), value
        yield bounds


def _after(step: Step, bound: int) -> Claim:
    return Claim(step.child, child_bound(bound, 2 * step.gain + step.again))


def securing(
    searcher: Searcher, game: Game, claim: Claim, steps: Mapping[str, Step], within: int = -1
) -> list[str]:
    """Some moves that make a true claim good, the simplest to prove first.

    With cycles, `within` is the plies that an attacker may take after the move.
    """
    if claim.bound <= -(game.max_score or 1):
        return list(steps)
    claims = {}
    for move, step in steps.items():
        if (value := final_value(game, step.child)) is None:
            claims[move] = _after(step, claim.bound)
        elif Bounds(value, value).before(step).low >= claim.bound:
            return [move]
    # The search has usually left the answer in the memo. If not, no move may hog the time.
    for attempt in count():
        limit = int(game.cycles) if attempt < 2 else 4 ** (attempt - 2)
        found: list[tuple[int, int, int, str]] = []
        for move, child in list(claims.items()):
            attacking = steps[move].gain < claim.bound
            if (value := searcher.test(child, limit, within if attacking else -1)) is None:
                continue
            if (value >= child.bound) != steps[move].again:
                del claims[move]
                continue
            work, plies, _ = searcher.inspect(child)
            found.append((plies * attacking, work, len(found), move))
            if limit > 1:
                break
        if found:
            return [move for *_, move in sorted(found)]
        if not claims:
            break
        if not attempt:
            searcher.test(claim)
    raise AssertionError(f"no move secures {claim.bound} at {game.text(claim.key)}")

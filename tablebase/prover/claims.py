"""From claims that hold or fail to a position's value and its best moves."""

from collections.abc import Callable, Iterator
from itertools import count

from ..game.position import Position
from ..game.value import Value
from .compiled_game import NO_LIMIT, Claim
from .context import child_bound
from .searcher import Searcher

_FOLLOWING = 10_000  # positions, to see that a lemma's move holds


class Contradiction(AssertionError):
    """What the search has taken for true does not hold. A false part would do that."""


def bound_after(position: Position, child: Position, bound: int) -> int:
    """The bound to test at a child, to learn whether the move to it gets another."""
    return child_bound(bound, 2 * position.gain(child) + (child.turn == position.turn))


def narrowing(
    position: Position, decide: Callable[[Claim], int | None], first: int = 1
) -> Iterator[Value]:
    """Ever closer bounds, until they meet or `decide` gives up. After `first`, it tests a win."""
    value = Value.by_rules(position)
    bound = first
    yield value
    while not value.is_exact and (found := decide(Claim(position.key, bound))) is not None:
        value = value._replace(low=found) if found >= bound else value._replace(high=found)
        bound = min(max(1, value.low + 1), value.high)
        yield value


def solve(searcher: Searcher, position: Position, limit: int = NO_LIMIT) -> Value:
    """Only bounds, if a test takes more than so many positions."""
    if known := searcher.book(position):
        return known
    first = searcher.first_bound(position)
    *_, value = narrowing(position, lambda claim: searcher.test(claim, limit), first)
    return value


def _likely_moves(searcher: Searcher, position: Position, bound: int) -> list[str]:
    """Some that get a bound, the simplest first, if they can be had with no test of every move."""
    works = {}
    for child in searcher.likely(position, bound):
        claim = Claim(child.key, 1 - bound)
        found = child.result if child.is_over else searcher.test(claim, _FOLLOWING)
        if found is not None and found < claim.bound:
            works[child.key] = searcher.inspect(claim).work
    names = {move: works[own.key] for move, own in position.moves().items() if own.key in works}
    return sorted(names, key=names.__getitem__)


def securing(searcher: Searcher, position: Position, bound: int, within: int = -1) -> list[str]:
    """Some moves that get a bound which can be got, the simplest to prove first.

    With cycles, `within` is the plies that an attacker may take after the move.
    """
    game = position.game
    children = position.moves()
    if bound <= -(game.max_score or 1):
        return list(children)
    if moves := _likely_moves(searcher, position, bound):
        return moves
    claims = {}
    for move, child in children.items():
        known = Value.by_rules(child) if child.is_over else searcher.book(child)
        if not known:
            claims[move] = Claim(child.key, bound_after(position, child, bound))
        elif known.of_move(position, child).low >= bound:
            return [move]
    # The search has usually left the answer in its table. If not, no move may hog the time.
    for attempt in count():
        limit = int(game.index is not None) if attempt < 2 else 4 ** (attempt - 2)
        found: list[tuple[int, int, int, int, int, str]] = []
        for move, claim in list(claims.items()):
            attacking = position.gain(children[move]) < bound
            if (value := searcher.test(claim, limit, within if attacking else -1)) is None:
                continue
            if (value >= claim.bound) != (children[move].turn == position.turn):
                del claims[move]
                continue
            work, plies, _ = searcher.inspect(claim)
            plies = max(plies, 0) if attacking else 0
            headway = searcher.headway(claim.key) if attacking and not plies else 0
            # With cycles headway must come first, or play might never end.
            found.append((plies, 0 if game.index else work, -headway, work, len(found), move))
            if limit > 1:
                break
        if found:
            return [move for *_, move in sorted(found)]
        if not claims:
            break
        if not attempt:
            searcher.retrace(Claim(position.key, bound))
    raise Contradiction(f"no move secures {bound} at {position.board}")


def all_securing(searcher: Searcher, position: Position, bound: int) -> list[str]:
    """Every move that gets a bound, in the game's order."""

    def secures(child: Position) -> bool:
        known = searcher.book(child) or Value.by_rules(child)
        gets = known.of_move(position, child)
        if not gets.low < bound <= gets.high:
            return gets.low >= bound
        claim = Claim(child.key, bound_after(position, child, bound))
        found = searcher.test(claim)
        assert found is not None
        return (found >= claim.bound) == (child.turn == position.turn)

    return [move for move, child in position.moves().items() if secures(child)]

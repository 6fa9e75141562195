"""Wins in threat space, and their zones.

A threat either has one answer, or leaves a chain of such threats: in Gomoku, a four or a three.
The defender tries every answer that could matter, counter-threats included, so a win is sure.

A win's zone is the cells on which one more stone of the defender's might spoil it. A chain is
spoilt only on its own cells, or by a line of the defender's that comes to lack one stone. So its
zone adds the lines that lack two at its end. Those are the answers to a three. An answer outside
them leaves the chain whole, and so does a further stone that is on no line that lacks three.

If the attacker has fouls, as in Renju, a stone anywhere could make or unmake one. So the attacker
keeps to moves that are fair whatever stones the defender adds, and the defender may play anywhere.
"""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer,
    buffer_like,
    large_kernel,
    lowest_bit,
)
from tablebase.game.logic import Board

from .line_chains import (
    END,
    FIRST,
    GIVEN,
    LOSER,
    THREATS,
    WINNER,
    Playable,
    build_any_cell,
    build_chain,
)
from .line_counts import build_openings, cells_in_line
from .lines import CellLine

_DEEPEST = 12  # threats that are not in the last chain
_FINISHING_LINKS, _THREATENED_LINKS = 24, 6
_FAILED = 1024  # boards that one search keeps as not won, each as its salt plus its depth
_WORK = _FAILED  # after those, the positions that it may still visit
_ZONE = END  # after what a chain writes


def build_zone(
    lines: Sequence[CellLine],
    cells: int,
    needs: Callable[[int, int], Board],
    safe: Playable,
    effort: int,
) -> Callable[[int, int, int], Board]:
    """A kernel `(own, other, given)`: the zone of a win for `own` and its first move, or 0 and 0.

    It visits at most `effort` positions. `given` is passed on to `safe`, the attacker's moves.
    """
    chain = build_chain(lines, cells, needs, safe, build_any_cell())
    full, slots, boards = (1 << cells) - 1, _FAILED + 1, _ZONE + 1
    openings, in_line = build_openings(lines, full), cells_in_line(lines, cells + 1)
    salts = ConstArray(pow(7, 99 + at, 2**55 - 55) for at in range(2 * cells))

    @large_kernel
    def chain_zone(own: int, other: int, tries: int, links: int, found: Buffer) -> int:
        if not tries or not chain(own, other, tries, links, found):
            return 0
        return (found[WINNER] ^ own) | (found[LOSER] ^ other) | needs(found[LOSER], own)[1]

    @large_kernel
    def answers_to(own: int, other: int, found: Buffer) -> int:
        """The moves that might stop a threat, or 0 if there is none. Adds to the zone."""
        answers, fours = needs(own, other)
        answers = safe(own, other, answers, found)
        if answers:
            found[_ZONE] |= answers | needs(other, own)[1]
            return answers & -answers
        answers = chain_zone(own, other, fours, _THREATENED_LINKS, found)
        if answers:
            found[_ZONE] |= answers | openings(found[LOSER], own)[0]
            # A three that is open at both ends has two chains, and an answer must stop both.
            second = chain_zone(own, other, fours & ~found[THREATS], _THREATENED_LINKS, found)
            if answers & second:
                found[_ZONE] |= second | openings(found[LOSER], own)[0]
                answers &= second
        return answers

    @large_kernel
    def wins(
        own: int,
        other: int,
        near: int,
        last: int,
        depth: int,
        salt: int,
        failed: Buffer,
        found: Buffer,
    ) -> bool:
        """Adds a win's zone to `found`. It tries only threats on the cells `near` the last two."""
        if depth <= failed[salt % _FAILED] - salt <= _DEEPEST or failed[_WORK] <= 0:
            return False
        failed[_WORK] -= 1
        before = found[_ZONE]
        finishes, fours = needs(own, other)
        finishes = safe(own, other, finishes, found)
        forced = needs(other, own)[0]
        if finishes:
            found[FIRST] = finishes & -finishes
            found[_ZONE] = before | found[FIRST]
            return True
        if forced & (forced - 1):
            return False
        first = fours & (forced or full)
        zone = chain_zone(own, other, first, _FINISHING_LINKS, found)
        if zone:
            found[_ZONE] = before | zone
            return True

        tries = best = forced
        if depth and not forced:
            _, tries, best = openings(own, other)
            tries &= near & (best | ~fours)
        while tries:
            cell = lowest_bit((tries & best & ~fours) or (tries & best) or tries)
            tries ^= 1 << cell
            ours = own | (1 << cell)
            found[_ZONE] = before | (1 << cell)
            answers = answers_to(ours, other, found)
            if not answers or not safe(own, other, 1 << cell, found):
                continue
            next_near = in_line[cell] | (near if forced else in_line[last])
            counters = answers & needs(other, ours)[1]
            is_won = True
            while answers and is_won:
                # The defender gets all the quiet answers at once, which spares a search of each.
                given = (answers & ~counters) or (answers & -answers)
                answers ^= given
                mixed = salt ^ salts[cell] ^ salts[cells + lowest_bit(given)]
                left = depth if forced else depth - 1
                is_won = wins(
                    ours,
                    other | given,
                    next_near,
                    last if forced else cell,
                    left,
                    mixed,
                    failed,
                    found,
                )
            if is_won:
                found[FIRST] = 1 << cell
                return True
        failed[salt % _FAILED] = salt + depth
        return False

    @large_kernel
    def zone(own: int, other: int, given: int) -> Board:
        failed, found = buffer(slots), buffer_like(own, boards)
        for slot in range(_FAILED):
            failed[slot] = -1
        failed[_WORK], found[GIVEN] = effort, given
        spent = 0
        for depth in range(1, _DEEPEST + 1):
            left, found[_ZONE] = failed[_WORK], 0
            if wins(own, other, own | full, cells, depth, 0, failed, found):
                return found[_ZONE], found[FIRST]
            if left - failed[_WORK] <= spent:  # nothing lies deeper
                break
            spent = left - failed[_WORK]
        return own ^ own, own ^ own  # as wide as a board

    return zone

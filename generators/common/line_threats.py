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
    count_bits,
    large_kernel,
    lowest_bit,
    word,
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
from .line_counts import Needs, build_openings, cells_in_line
from .line_tries import CELL, MOST_TRIES, PRICE, build_tries
from .lines import CellLine

_FIRST_BUDGET, _BUDGET_STEP, _MOST_BUDGET = 4, 3, 60
_ONE_BY_ONE, _FEW = 2, 3  # with so much budget left, so few answers each get a search
_FINISHING_LINKS = 18
_FAILED = 1024  # boards that one search keeps as not won, each as its salt plus its budget
_WORK = _FAILED  # after those, the positions that it may still visit
_IS_CUT = _FAILED + 1  # and whether a larger budget would try more
_ZONE = END  # after what a chain writes


def build_zone(
    lines: Sequence[CellLine], cells: int, needs: Needs, safe: Playable
) -> Callable[[int, int, int, int], Board]:
    """A kernel `(own, other, given, effort)`: a win's zone and first move, or 0 and 0.

    It visits at most `effort` positions. `given` is passed on to `safe`, the attacker's moves.
    """
    chain = build_chain(lines, cells, needs, safe, build_any_cell())
    full, slots, boards = (1 << cells) - 1, _IS_CUT + 1, _ZONE + 1
    openings, list_tries = build_openings(lines, full), build_tries(lines, full)
    in_line = cells_in_line(lines, cells)
    salts = ConstArray(pow(7, 99 + at, 2**55 - 55) for at in range(2 * cells))

    @large_kernel
    def chain_zone(own: int, other: int, tries: int, forks: int, links: int, found: Buffer) -> int:
        if not tries or not chain(own, other, tries, forks, links, found):
            return 0
        return (found[WINNER] ^ own) | (found[LOSER] ^ other) | needs(found[LOSER], own)[1]

    @large_kernel
    def answers_to(own: int, other: int, found: Buffer) -> int:
        """The moves that might stop a threat, or 0 if there is none. Adds to the zone."""
        answers, fours, forks = needs(own, other)
        answers = safe(own, other, answers, found)
        if answers:
            found[_ZONE] |= answers | needs(other, own)[1]
            return answers & -answers
        answers = chain_zone(own, other, fours, forks, 1, found)
        if answers:
            found[_ZONE] |= answers | openings(found[LOSER], own)[0]
            # A three that is open at both ends has two chains, and an answer must stop both.
            second = chain_zone(own, other, forks & ~found[THREATS], forks, 1, found)
            if answers & second:
                found[_ZONE] |= second | openings(found[LOSER], own)[0]
                answers &= second
        return answers

    @large_kernel
    def salted(salt: int, threat: int, answers: int) -> int:
        salt ^= salts[threat]
        while answers:
            salt ^= salts[cells + lowest_bit(answers)]
            answers &= answers - 1
        return salt

    @large_kernel
    def wins(
        own: int, other: int, near: int, budget: int, salt: int, failed: Buffer, found: Buffer
    ) -> bool:
        """Adds a win's zone to `found`. The prices of a line's threats must fit the budget."""
        if budget <= failed[salt % _FAILED] - salt <= _MOST_BUDGET or failed[_WORK] <= 0:
            return False
        failed[_WORK] -= 1
        before = found[_ZONE]
        finishes, fours, forks = needs(own, other)
        finishes = safe(own, other, finishes, found)
        forced = needs(other, own)[0]
        if finishes:
            found[FIRST] = finishes & -finishes
            found[_ZONE] = before | found[FIRST]
            return True
        if forced & (forced - 1):
            return False
        zone = chain_zone(own, other, fours & (forced or full), forks, _FINISHING_LINKS, found)
        if zone:
            found[_ZONE] = before | zone
            return True

        tries = buffer(MOST_TRIES)
        tries[0] = lowest_bit(forced or full)
        for at in range(1 if forced else list_tries(own, other, fours, near, tries)):
            cell, left = tries[at] & CELL, word(budget - (tries[at] >> PRICE))
            if left < 0:
                failed[_IS_CUT] = True
                break
            ours = own | (1 << cell)
            found[_ZONE] = before | (1 << cell)
            answers = answers_to(ours, other, found)
            if not answers or not safe(own, other, 1 << cell, found):
                continue
            next_near = in_line[cell] | (near if forced else 0)
            counters = answers & needs(other, ours)[1]
            is_won = True
            while answers and is_won:
                # The defender may get all the quiet answers at once, which spares a search of each.
                given = (answers & ~counters) or (answers & -answers)
                if left >= _ONE_BY_ONE and count_bits(given) <= _FEW:
                    given &= -given
                failed[_IS_CUT] |= count_bits(given) > 1
                answers ^= given
                mixed = salted(salt, cell, given)
                is_won = wins(ours, other | given, next_near, left, mixed, failed, found)
            if is_won:
                found[FIRST] = 1 << cell
                return True
        failed[salt % _FAILED] = salt + budget
        return False

    @large_kernel
    def zone(own: int, other: int, given: int, effort: int) -> Board:
        failed, found = buffer(slots), buffer_like(own, boards)
        for slot in range(_FAILED):
            failed[slot] = -1
        failed[_WORK], found[GIVEN] = effort, given
        for budget in range(_FIRST_BUDGET, _MOST_BUDGET + 1, _BUDGET_STEP):
            failed[_IS_CUT], found[_ZONE] = False, 0
            if wins(own, other, own | full, budget, 0, failed, found):
                return found[_ZONE], found[FIRST]
            if not failed[_IS_CUT]:
                break
        return own ^ own, own ^ own  # as wide as a board

    return zone

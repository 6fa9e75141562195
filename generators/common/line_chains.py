"""Wins by a chain of threats that each have one answer: in Gomoku, by fours."""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import Buffer, ConstArray, buffer, kernel, large_kernel, lowest_bit

from .line_counts import Needs, cells_in_line
from .lines import CellLine

Playable = Callable[[int, int, int, Buffer], int]
"""`(stones, others, cells, end)`: those of some cells that one side may play."""
Chain = Callable[[int, int, int, int, int, Buffer], bool]

MOST_LINKS = 300
WINNER, LOSER, THREATS, FIRST, GIVEN = range(5)
END = 5
"""What a chain writes of its end: the winner's stones with the cells that would complete a line,
the loser's stones, the threats that were played, and the first of them.

GIVEN is the caller's word to a Playable."""
_QUEUE, _SEEN = 2048, 256


def build_any_cell() -> Playable:
    """Made anew for each game, whose boards have their own width."""
    return kernel(lambda stones, others, cells, end: cells)


def build_chain(
    lines: Sequence[CellLine],
    cells: int,
    needs: Needs,
    by_attacker: Playable,
    by_defender: Playable,
) -> Chain:
    salts = ConstArray(pow(7, 99 + cell, 2**61 - 1) for cell in range(cells))
    in_line = cells_in_line(lines, cells)

    @large_kernel
    def chain(
        first_own: int, first_other: int, tries: int, forks: int, links: int, end: Buffer
    ) -> bool:
        """Whether threats that each have one answer lead to a threat that has none.

        A threat that builds on the last one jumps the queue, since those are what win, and one
        of the `forks` goes first of all. It tries at most `links` threats.
        """
        queue, seen = buffer(_QUEUE), buffer(_SEEN)
        parents = buffer(MOST_LINKS)
        threats = buffer(MOST_LINKS)
        answers = buffer(MOST_LINKS)
        for slot in range(_SEEN):
            seen[slot] = 0
        head = tail = _QUEUE // 8
        urgent, last = forks, -1
        for link in range(links):
            while tries:
                cell = lowest_bit((tries & ~forks) or tries)
                tries ^= 1 << cell
                if (urgent >> cell) & 1 and head:
                    head -= 1
                    queue[head] = (last << 16) | cell
                elif tail < _QUEUE:
                    queue[tail] = (last << 16) | cell
                    tail = tail + 1
            own, other, threat, first = first_own, first_other, -1, 0
            while head < tail and threat < 0:
                parents[link], threat, head = queue[head] >> 16, queue[head] & 0xFFFF, head + 1
                own = first_own
                other = first_other
                salt = salts[threat]
                at, first = parents[link], threat
                while at >= 0:
                    own = own | (1 << threats[at])
                    other = other | (1 << answers[at])
                    salt = salt ^ salts[threats[at]]
                    at, first = parents[at], threats[at]
                # The same threats in another order mostly get the same answers.
                if seen[salt % _SEEN] == salt:
                    threat = -1
                seen[salt % _SEEN] = salt
            if threat < 0:
                break
            if not by_attacker(own, other, 1 << threat, end):
                continue
            own |= 1 << threat
            wins, further, forks = needs(own, other)
            wins = by_attacker(own, other, wins, end)
            if wins and (wins & (wins - 1) or not by_defender(other, own, wins, end)):
                end[WINNER], end[LOSER], end[THREATS] = own | wins, other, own ^ first_own
                end[FIRST] = 1 << first
                return True
            other |= wins
            counter = by_defender(other, own, needs(other, own)[0], end)
            if wins and not counter & (counter - 1):
                threats[link], answers[link], last = threat, lowest_bit(wins), link
                tries = further & (counter or ~wins)
                urgent = counter | in_line[threat] | forks
        return False

    return chain

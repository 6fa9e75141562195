"""Tactics for games where any empty cell may be played, and so many stones in a line win."""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer,
    count_bits,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.search import UNIT, Pair, Tactics, least_pair, offer, signed

from .placing import PlacingGame

Line = Sequence[int]
"""Counters by their place in reading order, evenly spaced and rising."""
Legal = Callable[[int, int, int, bool], int]
"""`(stones, others, cells, to_move)`: those of some cells that a side may play."""

_LINKS, _QUEUE, _SEEN = 300, 2048, 256
_POTENTIAL_CELLS = 40
_SPREAD, _FORCED, _FREE = 20 * UNIT, 4 * UNIT, 20 * UNIT


@kernel
def _any_cell(stones: int, others: int, cells: int, to_move: bool) -> int:
    return cells


def _build_needs(lines: Sequence[Line], full: int) -> Callable[[int, int], Pair]:
    starts: dict[int, int] = {}
    for line in lines:
        starts[line[1] - line[0]] = starts.get(line[1] - line[0], 0) | 1 << line[0]
    # A multiple of four directions makes whole vectors.
    steps, masks = (
        ConstArray([*part, *[0] * (-len(starts) % 4)]) for part in (starts, starts.values())
    )
    length, ways = len(lines[0]), len(steps)

    @kernel
    def needs(own: int, other: int) -> Pair:
        """The empty cells that complete a line, and those that would leave one to complete."""
        wins = threats = 0
        for way in range(ways):
            # Each bit is the first cell of a line that lacks at most none, one or two stones.
            step, none, one, two, free = steps[way], -1, -1, -1, masks[way]
            for i in range(length):
                has = own >> i * step
                free &= ~(other >> i * step)
                none, one, two = none & has, one & has | none, two & has | one
            for i in range(length):
                wins |= (free & one) << i * step
                threats |= (free & two) << i * step
        empty = full & ~(own | other)
        return wins & empty, threats & empty

    return needs


def _build_chain(
    lines: Sequence[Line], needs: Callable[[int, int], Pair], legal: Legal, cells: int
) -> Callable[[int, int, int], bool]:
    salts = ConstArray(pow(7, 99 + cell, 2**61 - 1) for cell in range(cells))
    near = [0] * cells
    for line in lines:
        for cell in line:
            near[cell] |= sum(1 << other for other in line)
    in_line = ConstArray(near)

    @large_kernel
    def chain(first_own: int, first_other: int, tries: int) -> bool:
        """Whether threats that each have one answer lead to a threat that has none.

        A threat that builds on the last one jumps the queue, since those are what win.
        """
        queue, seen = buffer(_QUEUE), buffer(_SEEN)
        parents, threats, answers = buffer(_LINKS), buffer(_LINKS), buffer(_LINKS)
        for slot in range(_SEEN):
            seen[slot] = 0
        head = tail = _QUEUE // 8
        urgent, last = 0, -1
        for link in range(_LINKS):
            while tries:
                cell, tries = lowest_bit(tries), tries & tries - 1
                if urgent >> cell & 1 and head:
                    head -= 1
                    queue[head] = last << 16 | cell
                elif tail < _QUEUE:
                    queue[tail], tail = last << 16 | cell, tail + 1
            own, other, threat = first_own, first_other, -1
            while head < tail and threat < 0:
                parents[link], threat, head = queue[head] >> 16, queue[head] & 0xFFFF, head + 1
                own, other, salt, at = first_own, first_other, salts[threat], parents[link]
                while at >= 0:
                    own, other = own | 1 << threats[at], other | 1 << answers[at]
                    salt, at = salt ^ salts[threats[at]], parents[at]
                # The same threats in another order mostly get the same answers.
                threat, seen[salt % _SEEN] = -1 if seen[salt % _SEEN] == salt else threat, salt
            if threat < 0:
                break
            own |= 1 << threat
            wins, further = needs(own, other)
            wins = legal(own, other, wins, False)
            if wins and (wins & wins - 1 or not legal(other, own, wins, True)):
                return True
            other |= wins
            counter = legal(other, own, needs(other, own)[0], False)
            if wins and not counter & counter - 1:
                threats[link], answers[link], last = threat, lowest_bit(wins), link
                tries = legal(own, other, further & (counter or ~wins), True)
                urgent = counter | in_line[threat]
        return False

    return chain


def tactics(game: PlacingGame, lines: Sequence[Line], legal: Legal | None = None) -> Tactics:
    """With `legal`, a stone may be a burden, which rules out the lemmas about live lines."""
    cells, length, count = game.grid.area, len(lines[0]), len(lines)
    full, free, allowed = signed((1 << cells) - 1, cells), legal is None, legal or _any_cell
    masks = ConstArray(sum(1 << cell for cell in line) for line in lines)
    needs = _build_needs(lines, full)
    chain = _build_chain(lines, needs, allowed, cells)
    # By the stones in a line. A threat adds little, since `chain` has tried them all.
    attack = ConstArray(3 ** min(held, max(length - 3, 0)) * 2 for held in range(length + 1))
    defence = ConstArray(3**held for held in range(length + 1))

    @kernel
    def potentials(own: int, other: int) -> Pair:
        ours = theirs = 0
        for line in range(count):
            mine, yours = masks[line] & own, masks[line] & other
            ours += 0 if yours else 1 << count_bits(mine)
            theirs += 0 if mine else 1 << count_bits(yours)
        return ours, theirs

    @kernel
    def bounds(own: int, other: int, wanted: int) -> Pair:
        empty = full & ~(own | other)
        if not empty:
            return 0, 0
        wins, threats = needs(own, other)
        if allowed(own, other, wins, True):
            return 1, 1
        forced = allowed(other, own, needs(other, own)[0], False)
        if forced & forced - 1:
            return -1, -1
        tries = allowed(own, other, threats & (forced or full), True)
        if tries and chain(own, other, tries):
            return 1, 1
        if not free or count_bits(empty) > _POTENTIAL_CELLS:
            return -1, 1
        ours, theirs = potentials(own, other)
        return 0 if theirs < 1 << length else -1, 0 if 2 * ours < 1 << length else 1

    @kernel
    def moves(own: int, other: int, out: Buffer) -> int:
        empty, weights, at, best = full & ~(own | other), buffer(cells), 0, 0
        forced = allowed(other, own, needs(other, own)[0], False)
        for cell in range(cells):
            weights[cell] = 0
        for line in range(0 if forced else count):
            mine, yours, rest = masks[line] & own, masks[line] & other, masks[line] & empty
            weight = attack[count_bits(mine)] * (not yours) + defence[count_bits(yours)] * (
                not mine
            )
            while weight and rest:
                weights[lowest_bit(rest)] += weight
                best, rest = max(best, weights[lowest_bit(rest)]), rest & rest - 1
        rest = allowed(own, other, forced or empty, True)
        while rest:
            cell, rest = lowest_bit(rest), rest & rest - 1
            if weights[cell] or not best or not free:
                cost = _SPREAD * (best + 1) // (weights[cell] + 1) - _SPREAD
                at = offer(out, at, other, own | 1 << cell, 0, cost)
        return at

    @kernel
    def estimate(own: int, other: int) -> int:
        """A side that faces a chain of threats has few answers."""
        wins, threats = needs(other, own)
        tries = allowed(other, own, threats, False)
        if wins:
            return _FORCED
        return 0 if tries and chain(other, own, tries) else _FREE

    images = game.cell_images()
    return Tactics(
        bits=cells,
        enter=lambda key: (*game.sides(key), 0),
        bounds=bounds,
        moves=moves,
        estimate=estimate,
        identity=least_pair(images, 7),
        lemmas=("threats", "chains of threats", *("live lines", "potential") * free),
    )

"""Lemmas and heuristics for the games of `lines.py`."""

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
from tablebase.game.logic import DRAWN, LOST, WON, Board, Child
from tablebase.game.search import UNIT, Bounds, Heuristics, Lemmas
from tablebase.game.symmetry import least_pair

from .lines import CellLine, starts_by_step
from .placing import PlacingCodec

Allowed = Callable[[int, int, int, bool], int]
"""`(stones, others, cells, to_move)`: those of some cells that a side may play."""

_LINKS, _QUEUE, _SEEN = 300, 2048, 256
_POTENTIAL_CELLS = 40
_SPREAD = 20 * UNIT
_FORCED = 4 * UNIT
_FREE = 20 * UNIT
_MIRRORED = 7  # stones, beyond which mirror images seldom meet


@kernel
def _any_cell(stones: int, others: int, cells: int, to_move: bool) -> int:
    return cells


def _ways(lines: Sequence[CellLine]) -> tuple[ConstArray, ConstArray]:
    """Each direction's step and first cells. A multiple of four of them makes whole vectors."""
    starts = starts_by_step(lines)
    padding = [0] * (-len(starts) % 4)
    return ConstArray([*starts, *padding]), ConstArray([*starts.values(), *padding])


def _build_needs(lines: Sequence[CellLine], full: int) -> Callable[[int, int], Board]:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @kernel
    def needs(own: int, other: int) -> Board:
        """The empty cells that complete a line, and those that would leave one to complete."""
        wins = threats = 0
        for way in range(ways):
            # Each bit is the first cell of a line that lacks at most none, one or two stones.
            step = steps[way]
            none = -1
            one = -1
            two = -1
            free = masks[way]
            for i in range(length):
                has = own >> (i * step)
                free &= ~(other >> (i * step))
                none, one, two = none & has, (one & has) | none, (two & has) | one
            for i in range(length):
                wins |= (free & one) << (i * step)
                threats |= (free & two) << (i * step)
        empty = full & ~(own | other)
        return wins & empty, threats & empty

    return needs


def _build_live(lines: Sequence[CellLine]) -> Callable[[int, int], int]:
    steps, masks = _ways(lines)
    length, ways = len(lines[0]), len(steps)

    @kernel
    def live(own: int, other: int) -> int:
        """The cells of the lines that one side or the other could still complete."""
        cells = 0
        for way in range(ways):
            ours = theirs = masks[way]
            for i in range(length):
                ours &= ~(other >> (i * steps[way]))
                theirs &= ~(own >> (i * steps[way]))
            for i in range(length):
                cells |= (ours | theirs) << (i * steps[way])
        return cells

    return live


def _build_chain(
    lines: Sequence[CellLine], needs: Callable[[int, int], Board], allowed: Allowed, cells: int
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
        parents = buffer(_LINKS)
        threats = buffer(_LINKS)
        answers = buffer(_LINKS)
        for slot in range(_SEEN):
            seen[slot] = 0
        head = tail = _QUEUE // 8
        urgent, last = 0, -1
        for link in range(_LINKS):
            while tries:
                cell = lowest_bit(tries)
                tries &= tries - 1
                if (urgent >> cell) & 1 and head:
                    head -= 1
                    queue[head] = (last << 16) | cell
                elif tail < _QUEUE:
                    queue[tail] = (last << 16) | cell
                    tail = tail + 1
            own, other, threat = first_own, first_other, -1
            while head < tail and threat < 0:
                parents[link], threat, head = queue[head] >> 16, queue[head] & 0xFFFF, head + 1
                own = first_own
                other = first_other
                salt = salts[threat]
                at = parents[link]
                while at >= 0:
                    own = own | (1 << threats[at])
                    other = other | (1 << answers[at])
                    salt = salt ^ salts[threats[at]]
                    at = parents[at]
                # The same threats in another order mostly get the same answers.
                if seen[salt % _SEEN] == salt:
                    threat = -1
                seen[salt % _SEEN] = salt
            if threat < 0:
                break
            own |= 1 << threat
            wins, further = needs(own, other)
            wins = allowed(own, other, wins, False)
            if wins and (wins & (wins - 1) or not allowed(other, own, wins, True)):
                return True
            other |= wins
            counter = allowed(other, own, needs(other, own)[0], False)
            if wins and not counter & (counter - 1):
                threats[link], answers[link], last = threat, lowest_bit(wins), link
                tries = allowed(own, other, further & (counter or ~wins), True)
                urgent = counter | in_line[threat]
        return False

    return chain


class LineSearch:
    def __init__(
        self, codec: PlacingCodec, lines: Sequence[CellLine], allowed: Allowed | None = None
    ) -> None:
        """With `allowed`, a stone may be a burden, which rules out the lemmas about live lines."""
        self._codec = codec
        self._lines = lines
        self._cells = codec.grid.area
        self._is_free = allowed is None
        self._allowed = allowed or _any_cell
        self._masks = ConstArray(sum(1 << cell for cell in line) for line in lines)
        self._needs = _build_needs(lines, (1 << self._cells) - 1)
        self._chain = _build_chain(lines, self._needs, self._allowed, self._cells)

    def lemmas(self) -> Lemmas:
        needs = self._needs
        chain = self._chain
        allowed = self._allowed
        masks = self._masks
        length = len(self._lines[0])
        count = len(masks)
        live = _build_live(self._lines)
        full = (1 << self._cells) - 1
        is_free = self._is_free

        @kernel
        def potentials(own: int, other: int) -> Board:
            ours = theirs = 0
            for line in range(count):
                mine, yours = masks[line] & own, masks[line] & other
                ours += 0 if yours else 1 << count_bits(mine)
                theirs += 0 if mine else 1 << count_bits(yours)
            return ours, theirs

        @kernel
        def bounds(own: int, other: int) -> Bounds:
            wins, threats = needs(own, other)
            if allowed(own, other, wins, True):
                return WON, WON
            forced = allowed(other, own, needs(other, own)[0], False)
            if forced & (forced - 1):
                return LOST, LOST
            tries = allowed(own, other, threats & (forced or full), True)
            if tries and chain(own, other, tries):
                return WON, WON
            if not is_free or count_bits(full & ~(own | other)) > _POTENTIAL_CELLS:
                return LOST, WON
            ours, theirs = potentials(own, other)
            low = DRAWN if theirs < (1 << length) else LOST
            high = DRAWN if 2 * ours < (1 << length) else WON
            return low, high

        @kernel
        def prune(own: int, other: int) -> int:
            forced = allowed(other, own, needs(other, own)[0], False)
            if forced or not is_free:
                return forced or full
            return (live(own, other) & ~(own | other)) or full

        names = ["threats", "chains of threats"] + (["live lines", "potential"] if is_free else [])
        return Lemmas(names, bounds, prune, least_pair(self._codec.cell_images(), _MIRRORED))

    def heuristics(self, *, proof_numbers: bool, leaf_nodes: int) -> Heuristics:
        needs = self._needs
        chain = self._chain
        allowed = self._allowed
        masks = self._masks
        cells = self._cells
        length = len(self._lines[0])
        count = len(masks)
        # By the stones in a line. A threat adds little, since `chain` has tried them all.
        attack = ConstArray(3 ** min(held, max(length - 3, 0)) * 2 for held in range(length + 1))
        defence = ConstArray(3**held for held in range(length + 1))

        @kernel
        def prepare(own: int, other: int, bound: int, weights: Buffer) -> None:
            """Weigh each empty cell by its live lines. After the cells comes the most weight."""
            for cell in range(cells + 1):
                weights[cell] = 0
            if allowed(other, own, needs(other, own)[0], False):
                return  # the move is forced
            heaviest = 0
            for line in range(count):
                mine, yours = masks[line] & own, masks[line] & other
                weight = 0 if yours else attack[count_bits(mine)]
                weight += 0 if mine else defence[count_bits(yours)]
                rest = masks[line] ^ mine ^ yours
                while weight and rest:
                    weights[lowest_bit(rest)] += weight
                    heaviest = max(heaviest, weights[lowest_bit(rest)])
                    rest &= rest - 1
            weights[cells] = heaviest

        @kernel
        def order(board: Board, cell: int, child: Child, mask: int, weights: Buffer) -> int:
            return _SPREAD * (weights[cells] + 1) // (weights[cell] + 1) - _SPREAD

        @kernel
        def evaluate(own: int, other: int) -> int:
            """A side that faces a chain of threats has few answers."""
            wins, threats = needs(other, own)
            tries = allowed(other, own, threats, False)
            if wins:
                return _FORCED
            return 0 if tries and chain(other, own, tries) else _FREE

        return Heuristics(
            order=order,
            prepare=prepare,
            notes=cells + 1,
            evaluate=evaluate,
            proof_numbers=proof_numbers,
            leaf_nodes=leaf_nodes,
        )

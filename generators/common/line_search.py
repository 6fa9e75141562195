"""Lemmas and heuristics for the games of `lines.py`."""

from collections.abc import Sequence

from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer_like,
    count_bits,
    kernel,
    lowest_bit,
)
from tablebase.game.logic import DRAWN, LOST, WON, Board, Child
from tablebase.game.search import UNIT, Bounds, Heuristics, Lemmas
from tablebase.game.symmetry import least_pair

from .line_chains import END, MOST_LINKS, Allowed, build_chain
from .line_counts import build_live, build_needs
from .line_threats import build_zone
from .lines import CellLine
from .placing import PlacingCodec

_POTENTIAL_CELLS = 40
_SPREAD = 20 * UNIT
_FORCED = 4 * UNIT
_FREE = 20 * UNIT
_FOCUS = 5  # a first look at every move would take a search of threat space for each
_MIRRORED = 7  # stones, beyond which mirror images seldom meet


@kernel
def _any_cell(stones: int, others: int, cells: int, to_move: bool) -> int:
    return cells


class LineSearch:
    def __init__(
        self,
        codec: PlacingCodec,
        lines: Sequence[CellLine],
        allowed: Allowed | None = None,
        effort: int = 0,
    ) -> None:
        """With `allowed`, a stone may be a burden, which rules out the lemmas about live lines.

        `effort` is the positions that a search of threat space may visit, if there is to be one.
        """
        assert not (allowed and effort)
        self._effort = effort
        self._codec = codec
        self._lines = lines
        self._cells = codec.grid.area
        self._is_free = allowed is None
        self._allowed = allowed or _any_cell
        self._masks = ConstArray(sum(1 << cell for cell in line) for line in lines)
        self._needs = build_needs(lines, (1 << self._cells) - 1)
        self._chain = build_chain(lines, self._needs, self._allowed, self._cells)

    def lemmas(self) -> Lemmas:
        needs = self._needs
        chain = self._chain
        allowed = self._allowed
        masks = self._masks
        length = len(self._lines[0])
        count = len(masks)
        live = build_live(self._lines)
        full = (1 << self._cells) - 1
        is_free = self._is_free
        zone = build_zone(self._lines, self._cells, needs, chain, self._effort)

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
            if tries and chain(own, other, tries, MOST_LINKS, buffer_like(own, END)):
                return WON, WON
            if zone(own, other):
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
            return zone(other, own) or (live(own, other) & ~(own | other)) or full

        names = ["threats", "chains of threats"] + (["live lines", "potential"] if is_free else [])
        names += ["threat space", "zones"] if self._effort else []
        # A certificate has its own mirror images, which are too dear here to search again.
        mirrored = self._cells if self._effort else _MIRRORED
        return Lemmas(names, bounds, prune, least_pair(self._codec.cell_images(), mirrored))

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
            is_facing = tries and chain(other, own, tries, MOST_LINKS, buffer_like(own, END))
            return 0 if is_facing else _FREE

        return Heuristics(
            order=order,
            prepare=prepare,
            notes=cells + 1,
            evaluate=evaluate,
            proof_numbers=proof_numbers,
            focus=_FOCUS if self._effort else 100,
            leaf_nodes=leaf_nodes,
        )

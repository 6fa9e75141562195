"""Nim: take any number of counters from one heap."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from tablebase import words
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.interface import LOSS, ONGOING, WIN, Game, Kernels, PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, kernel
from tablebase.game.scene import Label, Piece, Place, Scene

from .common.counting import by_total

_MAX_COUNTERS = 30_000  # depths and move counts are stored as SMALLINT

_LONGEST_ROW = 20  # counters; a larger heap is drawn as a number


class Nim(Game):
    """The stage is the counters taken. Below it each heap has a field, the first on top."""

    row_bytes = 0.35, 2.8
    from_movers_side = True
    notation = "A position is the heaps in order, such as 3,4,5. The move 2:1 takes 1 from heap 2."

    def __init__(self, heaps: Sequence[int], misere: bool) -> None:
        self._heaps, self._misere = tuple(heaps), misere
        self.variant = "-".join(["nim", *map(str, heaps)]) + "-misere" * misere
        self.rules = (
            f"Players take turns to take one or more counters from a single heap, starting from "
            f"{words.listed(map(str, heaps))}. Whoever takes the last counter "
            f"{'loses' if misere else 'wins'}."
        )
        self.symmetry_order = math.prod(map(math.factorial, Counter(heaps).values()))
        self.symmetry = "the order of heaps that began equal" if self.symmetry_order > 1 else ""
        *fields, self.stage_shift = accumulate((h.bit_length() for h in heaps[::-1]), initial=0)
        self._fields = tuple(fields[::-1])
        self.last_stage = self.max_moves = sum(heaps)
        self.max_step = max(heaps)
        self.max_text = len(",".join(map(str, heaps)))
        self.start = self._pack(heaps)

    def _pack(self, heaps: Sequence[int]) -> int:
        fields = sum(heap << field for heap, field in zip(heaps, self._fields, strict=True))
        return self.last_stage - sum(heaps) << self.stage_shift | fields

    def build_kernels(self) -> Kernels:
        starts, fields, shift, last = self._heaps, self._fields, self.stage_shift, self.last_stage
        count, ended = len(starts), WIN if self._misere else LOSS
        masks = tuple((1 << heap.bit_length()) - 1 for heap in starts)
        first_move = tuple(accumulate(starts, initial=0))
        # The nearest earlier heap that began equal to each, or -1.
        twin = tuple(
            max((j for j in range(i) if starts[j] == starts[i]), default=-1) for i in range(count)
        )
        tails = tuple(index for index in range(count) if index not in twin)
        comma, zero = b",0"

        @kernel
        def heap(key: int, index: int) -> int:
            return key >> fields[index] & masks[index]

        @kernel
        def outcome(key: int) -> int:
            return ended if key >> shift == last else ONGOING

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            for index in range(count):
                for taken in range(1, heap(key, index) + 1):
                    keys[at] = key + (taken << shift) - (taken << fields[index])
                    moves[at] = first_move[index] + taken - 1
                    at += 1
            return at

        @kernel
        def weight(key: int) -> int:
            # A multinomial for each chain of twins, built up one heap at a time.
            orders = 1
            for index in range(count):
                twins, equal, other = 1, 1, twin[index]
                while other >= 0:
                    twins += 1
                    equal += heap(key, other) == heap(key, index)
                    other = twin[other]
                orders = orders * twins // equal
            return orders

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            for index in range(count):
                if index:
                    out[at] = comma
                    at += 1
                size, place = heap(key, index), 1
                while place * 10 <= size:
                    place *= 10
                while place:
                    out[at] = zero + size // place % 10
                    at += 1
                    place //= 10
            return at

        @kernel
        def exchanged(key: int, one: int, other: int) -> int:
            excess = heap(key, other) - heap(key, one)
            return key + (excess << fields[one]) - (excess << fields[other])

        @kernel
        def next_image(key: int) -> int:
            # The next permutation of a chain of twins; one that comes round carries to the next.
            for tail in tails:
                pivot = tail
                while twin[pivot] >= 0 and heap(key, twin[pivot]) >= heap(key, pivot):
                    pivot = twin[pivot]
                pivot = twin[pivot]
                if pivot >= 0:
                    larger = tail
                    while heap(key, larger) <= heap(key, pivot):
                        larger = twin[larger]
                    key = exchanged(key, pivot, larger)
                key = sorted_after(key, pivot, tail)
                if pivot >= 0:
                    break
            return key

        @kernel
        def sorted_after(key: int, pivot: int, tail: int) -> int:
            for index in range(pivot + 1, tail + 1):
                here = index
                while starts[here] == starts[tail] and twin[here] > pivot:
                    if heap(key, twin[here]) <= heap(key, here):
                        break
                    key = exchanged(key, here, twin[here])
                    here = twin[here]
            return key

        @kernel
        def canonical(key: int) -> int:
            for tail in tails:
                if twin[tail] >= 0:
                    key = sorted_after(key, -1, tail)
            return key

        @kernel
        def read(letters: Buffer, at: int, end: int) -> int:
            key = last << shift
            for index in range(count):
                size, first = 0, at
                while at < min(end, first + 9) and zero <= letters[at] <= zero + 9:
                    size, at = 10 * size + letters[at] - zero, at + 1
                ends_well = at == end if index == count - 1 else at < end and letters[at] == comma
                if at == first or size > starts[index] or not ends_well:
                    return -1
                key, at = key + (size << fields[index]) - (size << shift), at + 1
            return key

        return Kernels(outcome, children, canonical, weight, text, next_image, read)

    def cell_names(self) -> Sequence[str]:
        return [f"heap{index + 1}" for index in range(len(self._heaps))]

    def move_names(self) -> Sequence[str]:
        heaps = enumerate(self._heaps, 1)
        return [f"{index}:{taken}" for index, heap in heaps for taken in range(1, heap + 1)]

    def explain_illegal(self, key: int, move: str) -> str:
        found = re.fullmatch(r"(\d{1,9}):\d+", move)
        if not found:
            return "a move is heap:counters, such as 1:2"
        heaps = self.text(key).split(",")
        if not 1 <= int(found[1]) <= len(heaps):
            return f"heaps run from 1 to {len(heaps)}"
        left = heaps[int(found[1]) - 1]
        return f"heap {found[1]} " + ("is empty" if left == "0" else f"gives from 1 to {left}")

    def parse_board(self, text: str) -> int:
        numbers = re.split(r"[\s,;/]+|(?<=\d)-", text.strip(" \t\r\n,()[]"))
        if not all(re.fullmatch(r"\d{1,9}", number) for number in numbers):
            raise PositionError("malformed", "heaps are whole numbers from 0, joined by commas")
        heaps = [int(number) for number in numbers]
        if len(heaps) != len(self._heaps):
            found = words.counted(len(heaps), "heap")
            raise PositionError("malformed", f"it has {found}, not {len(self._heaps)}")
        for index, (heap, start) in enumerate(zip(heaps, self._heaps, strict=True), 1):
            if heap > start:
                raise PositionError(
                    "unreachable", f"heap {index} starts at {start} and never grows"
                )
        return self._pack(heaps)

    def census(self, *, sample: bool) -> SizeEstimate:
        classes = by_total([(count, heap) for heap, count in Counter(self._heaps).items()])
        return SizeEstimate(by_total([(1, heap) for heap in self._heaps]), "formula", classes)

    def scene(self, board: str, turn: int) -> Scene:
        """A heap is a row, and a click takes a counter with all to its right."""
        heaps, counter = list(map(int, board.split(","))), Piece("stone", "o")
        labels = [Label(f"heap {row + 1}", -1.2, row) for row in range(len(heaps))]
        if max(self._heaps) > _LONGEST_ROW:
            piles = (Piece("seeds", f"({heap})", None, heap) for heap in heaps)
            places = [Place("", 0, row, "pit", pile, None) for row, pile in enumerate(piles)]
        else:
            places = [
                Place(f"{row + 1}:{heap - x}", x, row, "bare", counter)
                if x < heap
                else Place("", x, row, "bare", None, None)
                for row, heap in enumerate(heaps)
                for x in range(self._heaps[row])
            ]
        return Scene(places, labels, sides=None)


def build(given: Sequence[str]) -> Nim:
    options = Options(given)
    heaps, misere = options.numbers(), options.flag("misere")
    options.finish()
    if not heaps or min(heaps) < 1:
        raise NameProblem("it needs one or more heaps, each of at least 1")
    if sum(heaps) > _MAX_COUNTERS:
        raise NameProblem(f"the heaps hold at most {_MAX_COUNTERS:,} counters in all")
    return Nim(heaps, misere)


FAMILY = Family(
    name="nim",
    title="Nim",
    pattern="nim-A-B-...[-misere]",
    example="nim-3-4-5",
    build=build,
    solves="heaps with up to about a billion positions",
    known="lost exactly when the heaps XOR to 0, misere aside (theorem: Bouton)",
    ladder=("nim-3-4-5", "nim-10-20-30", "nim-50-60-70"),
)

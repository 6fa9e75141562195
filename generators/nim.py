"""Nim: take any number of counters from one heap."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from tablebase import words
from tablebase.game.codec import Codec
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, kernel
from tablebase.game.logic import LOST, OPEN, WON, KeyLogic
from tablebase.game.notation import BoardReader, Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Label, Piece, Place, Scene
from tablebase.game.size import Costs, SizeEstimate
from tablebase.game.symmetry import Symmetry

from .common.counting import by_total

_MAX_COUNTERS = 30_000  # depths and move counts are stored as SMALLINT
_LONGEST_ROW = 20  # counters; a larger heap is drawn as a number


class NimCodec(Codec):
    """Each heap has a field that is just wide enough for its start.

    | counters taken | heap 1 | heap 2 | ... |
    """

    keeps_turn = False
    symmetry_name = "the order of heaps that began equal"

    def __init__(self, heaps: Sequence[int]) -> None:
        self.heaps = tuple(heaps)
        self.symmetry_order = math.prod(map(math.factorial, Counter(heaps).values()))
        *fields, self.stage_shift = accumulate((h.bit_length() for h in heaps[::-1]), initial=0)
        self.fields = tuple(fields[::-1])
        self.last_stage = sum(heaps)
        self.max_step = max(heaps)

    def pack(self, heaps: Sequence[int]) -> int:
        fields = sum(heap << field for heap, field in zip(heaps, self.fields, strict=True))
        return ((self.last_stage - sum(heaps)) << self.stage_shift) | fields

    @cached_property
    def heap(self) -> Callable[[int, int], int]:
        fields = self.fields
        masks = tuple((1 << heap.bit_length()) - 1 for heap in self.heaps)

        @kernel
        def heap(key: int, index: int) -> int:
            return (key >> fields[index]) & masks[index]

        return heap

    def build_symmetry(self) -> Symmetry:
        heap = self.heap
        starts = self.heaps
        fields = self.fields
        count = len(self.heaps)
        # The nearest earlier heap that began equal to each, or -1.
        twin = tuple(
            max((j for j in range(i) if starts[j] == starts[i]), default=-1) for i in range(count)
        )
        tails = tuple(index for index in range(count) if index not in twin)

        @kernel
        def weight(key: int) -> int:
            # A multinomial for each chain of twins, built up one heap at a time.
            orders = 1
            for index in range(count):
                twins = 1
                equal = 1
                other = twin[index]
                while other >= 0:
                    twins += 1
                    equal += heap(key, other) == heap(key, index)
                    other = twin[other]
                orders = orders * twins // equal
            return orders

        @kernel
        def exchanged(key: int, one: int, other: int) -> int:
            excess = heap(key, other) - heap(key, one)
            return key + (excess << fields[one]) - (excess << fields[other])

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
        def canonical(key: int) -> int:
            for tail in tails:
                if twin[tail] >= 0:
                    key = sorted_after(key, -1, tail)
            return key

        return Symmetry(canonical, weight, next_image)


def logic(codec: NimCodec, misere: bool) -> KeyLogic:
    heap = codec.heap
    fields = codec.fields
    shift = codec.stage_shift
    last = codec.last_stage
    count = len(fields)
    ended = WON if misere else LOST
    first_move = tuple(accumulate(codec.heaps, initial=0))

    @kernel
    def result(key: int) -> int:
        return ended if key >> shift == last else OPEN

    @kernel
    def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
        for index in range(count):
            for taken in range(1, heap(key, index) + 1):
                keys[at] = key + (taken << shift) - (taken << fields[index])
                moves[at] = first_move[index] + taken - 1
                at += 1
        return at

    return KeyLogic(result, successors)


class NimNotation(Notation):
    description = (
        "A position is the heaps in order, such as 3,4,5. The move 2:1 takes 1 from heap 2."
    )

    def __init__(self, codec: NimCodec) -> None:
        self._codec, self._heaps = codec, codec.heaps
        self.max_text = len(",".join(map(str, codec.heaps)))

    def build_write(self) -> Writer:
        heap = self._codec.heap
        count = len(self._heaps)
        comma, zero = b",0"

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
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

        return write

    def build_read(self) -> BoardReader:
        starts = self._heaps
        fields = self._codec.fields
        count = len(self._heaps)
        shift, last = self._codec.stage_shift, self._codec.last_stage
        comma, zero = b",0"

        @kernel
        def read(characters: Buffer, at: int, end: int) -> int:
            key = last << shift
            for index in range(count):
                size, first = 0, at
                while at < min(end, first + 9) and zero <= characters[at] <= zero + 9:
                    size = 10 * size + characters[at] - zero
                    at = at + 1
                ends_well = (
                    at == end if index == count - 1 else at < end and characters[at] == comma
                )
                if at == first or size > starts[index] or not ends_well:
                    return -1
                key = key + (size << fields[index]) - (size << shift)
                at = at + 1
            return key

        return read

    def cell_names(self) -> Sequence[str]:
        return [f"heap{index + 1}" for index in range(len(self._heaps))]

    def move_names(self) -> Sequence[str]:
        heaps = enumerate(self._heaps, 1)
        return [f"{index}:{taken}" for index, heap in heaps for taken in range(1, heap + 1)]

    def explain_illegal(self, key: int, move: str) -> str:
        found = re.fullmatch(r"(\d{1,9}):\d+", move)
        if not found:
            return "a move is heap:counters, such as 1:2"
        heaps = self.board(key).split(",")
        if not 1 <= int(found[1]) <= len(heaps):
            return f"heaps run from 1 to {len(heaps)}"
        left = heaps[int(found[1]) - 1]
        return f"heap {found[1]} " + ("is empty" if left == "0" else f"gives from 1 to {left}")

    def parse(self, text: str) -> Parsed:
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
        return Parsed(self._codec.pack(heaps))

    def scene(self, board: str, turn: int) -> Scene:
        """A heap is a row, and a click takes a counter with all to its right."""
        heaps = list(map(int, board.split(",")))
        counter = Piece("stone", "o")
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


class Nim(Game):
    codec: NimCodec
    costs = Costs(0.35, 2.8)

    def __init__(self, heaps: Sequence[int], misere: bool) -> None:
        self._heaps = heaps
        self._misere = misere
        self.max_moves = sum(heaps)
        self.variant = "-".join(["nim", *map(str, heaps)]) + ("-misere" if misere else "")
        self.rules = (
            f"Players take turns to take one or more counters from a single heap, starting from "
            f"{words.listed(map(str, heaps))}. Whoever takes the last counter "
            f"{'loses' if misere else 'wins'}."
        )
        self.codec = NimCodec(heaps)
        self.notation = NimNotation(self.codec)

    def build_logic(self) -> KeyLogic:
        return logic(self.codec, self._misere)

    def build_start(self) -> int:
        return self.codec.pack(self._heaps)

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        classes = by_total([(count, heap) for heap, count in Counter(self._heaps).items()])
        return SizeEstimate(by_total([(1, heap) for heap in self._heaps]), "formula", classes)


def build(given: Sequence[str]) -> Nim:
    options = Options(given)
    heaps = options.numbers()
    misere = options.flag("misere")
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

"""Go on small boards, with area scoring and simple ko."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product

from tablebase.game import scenes
from tablebase.game.codec import CyclicCodec
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import CELL_PATTERN, STONE_MARKS, Grid, swap_colours
from tablebase.game.index import Index, Ranking
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel, lowest_bit
from tablebase.game.logic import OPEN, KeyLogic
from tablebase.game.notation import Notation, Parsed, PositionError, Writer
from tablebase.game.records import Sgf
from tablebase.game.scene import Scene
from tablebase.game.size import Costs, SizeEstimate
from tablebase.game.symmetry import Symmetry, symmetry_of

from .common.subsets import subsets

_OVER, _KO = 2, 3  # a stage ends in the passes, or in _KO
_PASS_TEXT, _KO_TEXT = ConstArray(b" pass"), ConstArray(b" ko:")
_A, _ONE = b"a1"
_TAIL = re.compile(r"(.*?)(?:\s+ko[:= ]?([a-z]\d))?((?:\s+pass){0,2})(\s+[xo])?\s*", re.DOTALL)


class GoCodec(CyclicCodec):
    """The stage counts the stones. Its last two bits are the passes just made, or _KO.

    | the mover's count | the other's | passes | the mover's bitboard | the other's | the ko point |
    """

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.slot = {(x, y): x + y * grid.width for x, y in grid.cells()}
        images = {tuple(image(*cell) for cell in self.slot) for image in grid.symmetries()}
        self._images = [dict(zip(self.slot, cells, strict=True)) for cells in sorted(images)]
        self.symmetry_order = len(images)
        is_square = grid.width == grid.height
        self.symmetry_name = "rotations and reflections" if is_square else "reflections"
        self.count_bits = grid.area.bit_length()
        self.stage_shift = 3 * grid.area
        self.last_stage = (4 << (2 * self.count_bits)) - 1

    @cached_property
    def pack(self) -> Callable[[int, int, int, int], int]:
        area, bits = self.grid.area, self.count_bits

        @kernel
        def pack(own: int, other: int, ko: int, passes: int) -> int:
            stage = (((count_bits(own) << bits) | count_bits(other)) << 2) | (_KO if ko else passes)
            return (((((stage << area) | own) << area) | other) << area) | ko

        return pack

    @cached_property
    def unpack(self) -> Callable[[int], tuple[int, int, int]]:
        area = self.grid.area
        full = (1 << self.grid.area) - 1
        return kernel(lambda key: ((key >> (2 * area)) & full, (key >> area) & full, key & full))

    def build_symmetry(self) -> Symmetry:
        area, slot = self.grid.area, self.slot
        stage = {bit: bit for bit in range(self.stage_shift, self.key_bits)}
        group = [
            stage | {slot[c] + at: slot[image[c]] + at for c in slot for at in (0, area, 2 * area)}
            for image in self._images
        ]
        return symmetry_of(group)

    def stones(self, stage: int) -> tuple[int, int]:
        return divmod(stage >> 2, 1 << self.count_bits)

    def slice_name(self, stage: int) -> str:
        return "v".join(f"{count:02}" for count in self.stones(stage))


class GoRules:
    def __init__(self, codec: GoCodec) -> None:
        self.codec, pack = codec, codec.pack
        width = codec.grid.width
        full = (1 << codec.grid.area) - 1
        inner = sum(1 << slot for (x, _), slot in codec.slot.items() if x)

        @kernel
        def beside(points: int) -> int:
            return (
                ((points << 1) & inner)
                | ((points & inner) >> 1)
                | (points << width)
                | (points >> width)
            ) & full

        @kernel
        def flood(points: int, within: int) -> int:
            before = 0
            while points != before:
                before = points
                points = points | (beside(points) & within)
            return points

        @kernel
        def place(own: int, other: int, stone: int) -> int:
            """The child, or -1 for suicide."""
            own |= stone
            alive = flood(beside(full & ~(own | other)) & other, other)
            taken = other ^ alive
            empty = full & ~(own | alive)
            if not beside(flood(stone, own)) & empty:
                return -1
            lone = not beside(stone) & own and (beside(stone) & empty) == taken
            return pack(alive, own, taken if lone and count_bits(taken) == 1 else 0, 0)

        self.beside, self.flood, self.place = beside, flood, place

    def logic(self) -> KeyLogic:
        pack = self.codec.pack
        unpack = self.codec.unpack
        flood = self.flood
        place = self.place
        area, shift = self.codec.grid.area, self.codec.stage_shift
        full = (1 << area) - 1

        @kernel
        def result(key: int) -> int:
            if ((key >> shift) & 3) != _OVER:
                return OPEN
            own, other, _ = unpack(key)
            empty = full & ~(own | other)
            return count_bits(flood(own, empty)) - count_bits(flood(other, empty))

        @kernel
        def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            own, other, ko = unpack(key)
            rest = full & ~(own | other | ko)
            while rest:
                keys[at] = child = place(own, other, rest & -rest)
                moves[at] = lowest_bit(rest)
                at += child >= 0
                rest &= rest - 1
            keys[at] = pack(other, own, 0, 1 + (((key >> shift) & 3) == 1))
            moves[at] = area
            return at + 1

        return KeyLogic(result, successors)


class GoIndex(Index):
    def __init__(self, rules: GoRules) -> None:
        self._rules = rules
        self._codec = rules.codec
        self._area = rules.codec.grid.area
        self.max_predecessors = 16 * self._area * self._area

    def groups(self) -> Sequence[Sequence[int]]:
        counts = [(x, o) for x, o in product(range(self._area), repeat=2) if x + o < self._area]
        return [
            [
                (((x << self._codec.count_bits) | o) << 2) | last
                for x, o in counts
                for last in range(4)
            ]
        ]

    def extent(self, stage: int) -> tuple[int, int]:
        own, other = self._codec.stones(stage)
        kos = self._area - own - other if (stage & 3) == _KO else 1
        return math.comb(self._area, own), math.comb(self._area - own, other) * kos

    def build_ranking(self) -> Ranking:
        pack = self._codec.pack
        unpack = self._codec.unpack
        area = self._area
        shift, bits = self._codec.stage_shift, self._codec.count_bits
        _, rank_set, unrank_set = subsets(area)

        @kernel
        def rank(key: int) -> tuple[int, int]:
            own, other, ko = unpack(key)
            kos = area - count_bits(own | other) if ko else 1
            return rank_set(own, 0), rank_set(other, own) * kos + rank_set(ko, own | other)

        @kernel
        def unrank(first: int, offset: int) -> int:
            own = unpack(first)[0]
            stage = first >> shift
            others = (stage >> 2) & ((1 << bits) - 1)
            barred = int((stage & 3) == _KO)
            kos = area - count_bits(own) - others if barred else 1
            other = unrank_set(offset // kos, others, own)
            return pack(own, other, unrank_set(offset % kos, barred, own | other), stage & 3)

        @kernel
        def first_key(stage: int, block: int) -> int:
            return unrank(
                (stage << shift) | (unrank_set(block, stage >> (bits + 2), 0) << (2 * area)), 0
            )

        @kernel
        def null_move(key: int) -> int:
            own, other, ko = unpack(key)
            return pack(other, own, 0, 0 if ko else (key >> shift) & 3)

        return Ranking(rank, first_key, unrank, self._build_predecessors(), null_move)

    def _build_predecessors(self) -> Callable[[int, Buffer, int], int]:
        pack = self._codec.pack
        unpack = self._codec.unpack
        shift = self._codec.stage_shift
        beside = self._rules.beside
        flood = self._rules.flood
        place = self._rules.place
        full = (1 << self._area) - 1

        @kernel
        def unpassed(own: int, other: int, played: int, keys: Buffer, at: int) -> int:
            """A board with no pass, and with each ko point that it might have but `played`."""
            keys[at] = pack(own, other, 0, 0)
            kos = full & ~(own | other | played | beside(full & ~other))
            while kos:
                at += 1
                keys[at] = pack(own, other, kos & -kos, 0)
                kos &= kos - 1
            return at + 1

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            (other, own, _), passes = unpack(key), (key >> shift) & 3
            if passes == 1:
                return unpassed(own, other, 0, keys, at)
            if passes == _OVER:
                keys[at] = pack(own, other, 0, 1)
                return at + 1
            rest = own
            empty = full & ~(own | other)
            walled = empty & ~flood(beside(other) & empty, empty)
            while rest:
                stone = rest & -rest
                rest ^= stone
                # Any of the empty regions beside the stone may be groups that it has just taken.
                seeds = chosen = beside(stone) & walled
                while True:
                    taken = flood(chosen, walled)
                    is_exact = (taken & seeds) == chosen
                    if is_exact and place(own ^ stone, other | taken, stone) == key:
                        keys[at] = pack(own ^ stone, other | taken, 0, 1)
                        at = unpassed(own ^ stone, other | taken, stone, keys, at + 1)
                    if not chosen:
                        break
                    chosen = (chosen - 1) & seeds
            return at

        return predecessors


class GoNotation(Notation):
    move_pattern = CELL_PATTERN
    players = ("Black", "White")
    description = (
        "A board is its rows from the top, joined by /, with X (the side to move), O and . "
        "(empty). Then come ko:b2 for a point barred by ko, pass for each pass just made, and ' O' "
        "if O is to move. A move is a point or pass; a1 is at the bottom left."
    )

    def __init__(self, rules: GoRules) -> None:
        self._rules = rules
        self._grid = rules.codec.grid
        self._slot = rules.codec.slot
        self.max_text = self._grid.text_length + len(" pass pass")

    def build_write(self) -> Writer:
        unpack = self._rules.codec.unpack
        shift = self._rules.codec.stage_shift
        write_cells = self._grid.build_writer(self._slot)
        width = self._grid.width

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            own, other, ko = unpack(key)
            at = write_cells(own, other, 0, out, at)
            if ko:
                for i in range(4):
                    out[at + i] = _KO_TEXT[i]
                out[at + 4] = _A + lowest_bit(ko) % width
                out[at + 5] = _ONE + lowest_bit(ko) // width
                return at + 6
            for i in range(5 * ((key >> shift) & 3)):
                out[at + i] = _PASS_TEXT[i % 5]
            return at + 5 * ((key >> shift) & 3)

        return write

    def move_names(self) -> Sequence[str]:
        names = dict(zip(self._slot.values(), self._grid.names(), strict=True))
        return [*(names[slot] for slot in range(self._grid.area)), "pass"]

    def sgf(self) -> Sgf:
        passes = dict.fromkeys(("", "tt", "pass"), "pass")
        return Sgf(1, 19, self._grid.named_rows(), passes, has_komi=True)

    def flip_board(self, board: str) -> str:
        return swap_colours(board)

    def parse(self, text: str) -> Parsed:
        beside, flood = self._rules.beside, self._rules.flood
        found = _TAIL.fullmatch(text.lower())
        assert found
        body, turn = self._grid.split_turn(found[1] + (found[4] or ""), STONE_MARKS)
        marks = self._grid.read(body, STONE_MARKS)
        own, other, empty = (
            sum(1 << self._slot[cell] for cell in marks if marks[cell] == mark)
            for mark in ("OX." if turn else "XO.")
        )
        if any(flood(beside(empty) & stones, stones) != stones for stones in (own, other)):
            raise PositionError("illegal", "a group has no liberty")
        ko = 1 << self.names.index(found[2]) if found[2] in self.names else 0
        if found[2] and (not ko & empty or found[3]):
            raise PositionError("illegal", "a ko point is an empty point, and a pass clears it")
        return Parsed(self._rules.codec.pack(own, other, ko, found[3].count("pass")), turn or 0)

    def scene(self, board: str, turn: int) -> Scene:
        notes = re.findall(r"ko:\w+|pass", board)
        caption = ", ".join(notes).replace("ko:", "Ko at ").replace("pass", "passed").capitalize()
        return scenes.ruled(self._grid, board)._replace(caption=caption)


class Go(Game):
    index: GoIndex
    costs = Costs(1.7, 5.0, relative_time=2.0)

    def __init__(self, grid: Grid) -> None:
        self.variant = f"go-{grid.size}"
        self.max_score = grid.area
        self.max_moves = grid.area + 1
        self.rules = (
            f"Go on {grid.size}, with area scoring, no komi and no suicide. Two passes end the "
            "game. The only rule against repetition is simple ko, and endless play scores 0. Other "
            "rules, such as superko, give other scores."
        )
        self._rules = GoRules(GoCodec(grid))
        self.codec = self._rules.codec
        self.notation, self.index = GoNotation(self._rules), GoIndex(self._rules)

    def build_logic(self) -> KeyLogic:
        return self._rules.logic()

    def build_start(self) -> int:
        return 0

    def totals(self, key: int) -> tuple[int, int]:
        """Stones, and the empty points that only they reach."""
        own, other, _ = self._rules.codec.unpack(key)
        empty = ((1 << self._rules.codec.grid.area) - 1) & ~(own | other)
        ours, theirs = self._rules.flood(own, empty), self._rules.flood(other, empty)
        return (ours & ~theirs).bit_count(), (theirs & ~ours).bit_count()

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        """Nearly every legal position can be reached."""
        if sample and self.codec.fits_key:
            return self.index.sampled(self._is_legal)
        return self.index.upper_bound()

    def _is_legal(self, key: int) -> bool:
        predecessors = self.index.ranking.predecessors
        assert predecessors
        is_ko = ((key >> self.codec.stage_shift) & 3) == _KO
        if is_ko and not predecessors(key, [0] * self.index.max_predecessors, 0):
            return False
        try:
            return self.notation.parse(self.notation.board(key)).key == key
        except PositionError:
            return False


def build(given: Sequence[str]) -> Go:
    options = Options(given)
    grid = Grid(*options.size(most=9))
    options.finish()
    if not 2 <= grid.area <= 25:
        raise NameProblem("it has from 2 to 25 points")
    return Go(grid)


FAMILY = Family(
    name="go",
    title="Go",
    pattern="go-WxH",
    example="go-3x3",
    build=build,
    solves="boards of up to 16 points; up to 5x5, counts and sampled odds",
    known="5x5 is a win by 25 (published: van der Werf and others, 2003)",
    aliases=dict.fromkeys(("baduk", "weiqi"), "go"),
    ladder=("go-3x3", "go-4x3", "go-4x4"),
)

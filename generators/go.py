"""Go on small boards, with area scoring and simple ko."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import CELL_PATTERN, STONE_MARKS, Grid, swap_colours
from tablebase.game.index import CyclicGame, Ranking
from tablebase.game.interface import DRAW, ONGOING, Kernels, PositionError, SizeEstimate
from tablebase.game.kernel import Buffer, ConstArray, count_bits, kernel, lowest_bit
from tablebase.game.scene import Scene
from tablebase.game.symmetry import image_count, image_cycle, least_image

from .common.subsets import subsets

_OVER, _KO = 2, 3  # a stage ends in the passes, or in _KO
_PASS_TEXT, _KO_TEXT = ConstArray(b" pass"), ConstArray(b" ko:")
_A, _ONE = b"a1"
_TAIL = re.compile(r"(.*?)(?:\s+ko[:= ]?([a-z]\d))?((?:\s+pass){0,2})(\s+[xo])?\s*", re.DOTALL)


class Go(CyclicGame):
    """A key is the stage, which counts the stones, and bitboards of X, O and the ko point."""

    row_bytes, relative_time = (1.7, 5.0), 2.0
    move_pattern = CELL_PATTERN
    notation = (
        "A board is its rows from the top, joined by /, with X (the side to move), O and . "
        "(empty). Then come ko:b2 for a point barred by ko, pass for each pass just made, and ' O' "
        "if O is to move. A move is a point or pass; a1 is at the bottom left."
    )

    def __init__(self, grid: Grid) -> None:
        self._grid, self._area, self.variant = grid, grid.area, f"go-{grid.size}"
        self._slot = {(x, y): x + y * grid.width for x, y in grid.cells()}
        images = {tuple(image(*cell) for cell in self._slot) for image in grid.symmetries()}
        self._images = [dict(zip(self._slot, cells, strict=True)) for cells in sorted(images)]
        self.symmetry_order, self.max_score = len(images), grid.area
        self.symmetry = "rotations and reflections" if grid.width == grid.height else "reflections"
        self._count_bits = grid.area.bit_length()
        self.stage_shift, self.last_stage = 3 * grid.area, (4 << 2 * self._count_bits) - 1
        self.start, self.max_moves, self.max_text = 0, grid.area + 1, grid.text_length + 10
        self.max_predecessors = 16 * grid.area * grid.area
        self.rules = (
            f"Go on {grid.size}, with area scoring, no komi and no suicide. Two passes end the "
            "game. The only rule against repetition is simple ko, and endless play scores 0. Other "
            "rules, such as superko, give other scores."
        )

    @cached_property
    def _board(self) -> tuple[Callable[..., int], ...]:
        """Kernels that pack a key, spread a bitboard to its neighbours, and flood it."""
        area, width, bits = self._area, self._grid.width, self._count_bits
        full = (1 << area) - 1
        inner = sum(1 << slot for (x, _), slot in self._slot.items() if x)

        @kernel
        def pack(own: int, other: int, ko: int, passes: int) -> int:
            stage = (count_bits(own) << bits | count_bits(other)) << 2 | (_KO if ko else passes)
            return ((stage << area | own) << area | other) << area | ko

        @kernel
        def beside(points: int) -> int:
            return (
                points << 1 & inner | (points & inner) >> 1 | points << width | points >> width
            ) & full

        @kernel
        def flood(points: int, within: int) -> int:
            before = 0
            while points != before:
                before, points = points, points | beside(points) & within
            return points

        return pack, beside, flood

    @cached_property
    def _unpack(self) -> Callable[[int], tuple[int, int, int]]:
        area, full = self._area, (1 << self._area) - 1
        return kernel(lambda key: (key >> 2 * area & full, key >> area & full, key & full))

    @cached_property
    def _place(self) -> Callable[[int, int, int], int]:
        (pack, beside, flood), full = self._board, (1 << self._area) - 1

        @kernel
        def place(own: int, other: int, stone: int) -> int:
            """The child, or -1 for suicide."""
            own |= stone
            alive = flood(beside(full & ~(own | other)) & other, other)
            taken, empty = other ^ alive, full & ~(own | alive)
            if not beside(flood(stone, own)) & empty:
                return -1
            lone = not beside(stone) & own and beside(stone) & empty == taken
            return pack(alive, own, taken if lone and count_bits(taken) == 1 else 0, 0)

        return place

    def build_kernels(self) -> Kernels:
        (pack, _, flood), unpack, place = self._board, self._unpack, self._place
        area, shift, full, slot = self._area, self.stage_shift, (1 << self._area) - 1, self._slot
        write, width = self._grid.build_writer(slot), self._grid.width

        @kernel
        def score(key: int) -> int:
            own, other, _ = unpack(key)
            empty = full & ~(own | other)
            return count_bits(flood(own, empty)) - count_bits(flood(other, empty))

        @kernel
        def outcome(key: int) -> int:
            return (
                DRAW + (score(key) > 0) - (score(key) < 0) if key >> shift & 3 == _OVER else ONGOING
            )

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            own, other, ko = unpack(key)
            rest = full & ~(own | other | ko)
            while rest:
                keys[at] = child = place(own, other, rest & -rest)
                moves[at] = lowest_bit(rest)
                at += child >= 0
                rest &= rest - 1
            keys[at], moves[at] = pack(other, own, 0, 1 + (key >> shift & 3 == 1)), area
            return at + 1

        @kernel
        def text(key: int, out: Buffer, at: int) -> int:
            own, other, ko = unpack(key)
            at = write(own, other, 0, out, at)
            if ko:
                for i in range(4):
                    out[at + i] = _KO_TEXT[i]
                out[at + 4], out[at + 5] = (
                    _A + lowest_bit(ko) % width,
                    _ONE + lowest_bit(ko) // width,
                )
                return at + 6
            for i in range(5 * (key >> shift & 3)):
                out[at + i] = _PASS_TEXT[i % 5]
            return at + 5 * (key >> shift & 3)

        stage = {bit: bit for bit in range(shift, self.key_bits)}
        group = [
            stage | {slot[c] + at: slot[image[c]] + at for c in slot for at in (0, area, 2 * area)}
            for image in self._images
        ]
        symmetry = least_image(group), image_count(group)
        return Kernels(outcome, children, *symmetry, text, image_cycle(group), score=score)

    def build_ranking(self) -> Ranking:
        (pack, beside, flood), unpack, place = self._board, self._unpack, self._place
        area, shift, full, bits = (
            self._area,
            self.stage_shift,
            (1 << self._area) - 1,
            self._count_bits,
        )
        _, rank_set, unrank_set = subsets(area)

        @kernel
        def rank(key: int) -> tuple[int, int]:
            own, other, ko = unpack(key)
            kos = area - count_bits(own | other) if ko else 1
            return rank_set(own, 0), rank_set(other, own) * kos + rank_set(ko, own | other)

        @kernel
        def unrank(page: int, tail: int) -> int:
            own, stage = unpack(page)[0], page >> shift
            others, barred = stage >> 2 & (1 << bits) - 1, int(stage & 3 == _KO)
            kos = area - count_bits(own) - others if barred else 1
            other = unrank_set(tail // kos, others, own)
            return pack(own, other, unrank_set(tail % kos, barred, own | other), stage & 3)

        @kernel
        def page(stage: int, lead: int) -> int:
            return unrank(stage << shift | unrank_set(lead, stage >> bits + 2, 0) << 2 * area, 0)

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
        def parents(key: int, keys: Buffer, at: int) -> int:
            (other, own, _), passes = unpack(key), key >> shift & 3
            if passes == 1:
                return unpassed(own, other, 0, keys, at)
            if passes == _OVER:
                keys[at] = pack(own, other, 0, 1)
                return at + 1
            rest, empty = own, full & ~(own | other)
            walled = empty & ~flood(beside(other) & empty, empty)
            while rest:
                stone = rest & -rest
                rest ^= stone
                # Any of the empty regions beside the stone may be groups that it has just taken.
                seeds = chosen = beside(stone) & walled
                while True:
                    taken = flood(chosen, walled)
                    if taken & seeds == chosen and place(own ^ stone, other | taken, stone) == key:
                        keys[at] = pack(own ^ stone, other | taken, 0, 1)
                        at = unpassed(own ^ stone, other | taken, stone, keys, at + 1)
                    if not chosen:
                        break
                    chosen = chosen - 1 & seeds
            return at

        @kernel
        def passed(key: int) -> int:
            own, other, ko = unpack(key)
            return pack(other, own, 0, 0 if ko else key >> shift & 3)

        return Ranking(rank, page, unrank, parents, passed)

    def groups(self) -> Sequence[Sequence[int]]:
        counts = [(x, o) for x, o in product(range(self._area), repeat=2) if x + o < self._area]
        return [[(x << self._count_bits | o) << 2 | last for x, o in counts for last in range(4)]]

    def _stones(self, stage: int) -> tuple[int, int]:
        return divmod(stage >> 2, 1 << self._count_bits)

    def extent(self, stage: int) -> tuple[int, int]:
        own, other = self._stones(stage)
        kos = self._area - own - other if stage & 3 == _KO else 1
        return math.comb(self._area, own), math.comb(self._area - own, other) * kos

    def census(self, *, sample: bool) -> SizeEstimate:
        """Nearly every legal position can be reached."""
        if sample and self.fits_key:
            return self.sampled(self._is_legal)
        return super().census(sample=False)

    def _is_legal(self, key: int) -> bool:
        barred, room = (
            key >> self.stage_shift & 3 == _KO,
            self.max_predecessors or 4 * self.max_moves,
        )
        if barred and not self.ranking.parents(key, [0] * room, 0):
            return False
        try:
            return self.parse_board(self.text(key)) == key
        except PositionError:
            return False

    def slice_name(self, stage: int) -> str:
        return "v".join(f"{count:02}" for count in self._stones(stage))

    def move_names(self) -> Sequence[str]:
        names = dict(zip(self._slot.values(), self._grid.names(), strict=True))
        return [*(names[slot] for slot in range(self._area)), "pass"]

    def turned_board(self, board: str) -> str:
        return swap_colours(board)

    def parse_position(self, text: str) -> tuple[int, int]:
        (pack, beside, flood), found = self._board, _TAIL.fullmatch(text.lower())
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
        return pack(own, other, ko, found[3].count("pass")), turn or 0

    def scene(self, board: str, turn: int) -> Scene:
        notes = re.findall(r"ko:\w+|pass", board)
        caption = ", ".join(notes).replace("ko:", "Ko at ").replace("pass", "passed").capitalize()
        return scenes.ruled(self._grid, board)._replace(caption=caption)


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

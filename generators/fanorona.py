"""Fanorona: capture a line of stones by stepping towards it or away from it."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from tablebase.game import scenes
from tablebase.game.family import Family, NameProblem, Options
from tablebase.game.grid import STONE_MARKS, Grid, swap_colours
from tablebase.game.index import Ranking
from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel, lowest_bit
from tablebase.game.logic import LOST, OPEN, KeyLogic
from tablebase.game.notation import Parsed, Writer
from tablebase.game.scene import Scene
from tablebase.game.symmetry import NO_SYMMETRIES, Symmetry, shuffle

from .common.armies import ArmyGame, ArmyIndex, ArmyNotation, Routes, TooManyMoves
from .common.army_codec import ArmyCodec

# d and 7 - d are opposite.
_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (-1, 1), (1, -1), (-1, -1), (0, -1), (-1, 0))
_MAX_MOVES, _MAX_POINTS = 1023, 45
_MOVE_LIMIT = 8191  # a crowded board can have more than _MAX_MOVES
_PLAIN, _APPROACH, _WITHDRAWAL = range(3)
_LETTERS = ConstArray(b"-aw")
_A, _ONE = b"a1"


@kernel
def _step_of(before: int, origin: int, way: int, kind: int) -> int:
    """A move's last step. `before` is the move that it goes on from, plus 1, or else 0."""
    return (before << 11) | (origin << 5) | (way << 2) | kind


class FanoronaCodec(ArmyCodec):
    """The keys of two armies, with no kings.

    | stage | the rank of the mover's stones | the rank of the other's |
    """

    def __init__(self, grid: Grid, pieces: int | None) -> None:
        super().__init__(grid.area, grid.area // 2, pieces)
        self.grid = grid
        self.whole = "fanorona" if grid.size == "9x5" else f"fanorona-{grid.size}"
        self.slot = {(x, y): x + y * grid.width for x, y in grid.cells()}
        if self.is_endgame:  # no reflection leaves the start as it is
            self.symmetry_name, self.symmetry_order = "reflections", 4

    def build_symmetry(self) -> Symmetry:
        if not self.is_endgame:
            return NO_SYMMETRIES
        pack = self.keys.pack
        unpack = self.keys.unpack
        slot = self.slot
        mirror, flip = (
            shuffle({slot[cell]: slot[image(*cell)] for cell in slot})
            for image in self.grid.symmetries()[1:3]
        )

        @kernel
        def images(bits: int) -> tuple[int, int, int, int]:
            return bits, mirror(bits), flip(bits), flip(mirror(bits))

        @kernel
        def canonical(key: int) -> int:
            own, enemies, _, _ = unpack(key)
            xs, os = images(own), images(enemies)
            for i in range(1, 4):
                if xs[i] < own or (xs[i] == own and os[i] < enemies):
                    own, enemies = xs[i], os[i]
            return pack(own, enemies, 0, 0)

        @kernel
        def weight(key: int) -> int:
            own, enemies, _, _ = unpack(key)
            xs = images(own)
            os = images(enemies)
            fixed = 0
            for i in range(4):
                fixed += (xs[i] == own) & (os[i] == enemies)
            return 4 // fixed

        @kernel
        def next_image(key: int) -> int:
            own, enemies, _, _ = unpack(key)
            xs = images(own)
            os = images(enemies)
            above = key
            for i in range(1, 4):
                image = pack(xs[i], os[i], 0, 0)
                if image > key and (above == key or image < above):
                    above = image
            return canonical(key) if above == key else above

        return Symmetry(canonical, weight, next_image)


class FanoronaRules:
    def __init__(self, codec: FanoronaCodec) -> None:
        self.codec, self.points = codec, codec.points
        self._grid, self._slot = codec.grid, codec.slot

    @cached_property
    def steps(self) -> ConstArray:
        """The point in each direction from each point, or the empty bit above the board."""
        slot, off = self._slot, self.points
        steps = [
            off if dx and dy and (x + y) % 2 else slot.get((x + dx, y + dy), off)
            for x, y in sorted(slot, key=slot.__getitem__)
            for dx, dy in _DIRECTIONS
        ]
        return ConstArray([*steps, *[off] * 8])

    @cached_property
    def neighbours(self) -> ConstArray:
        points = range(self.points)
        ends = (self.steps[8 * point :][:8] for point in points)
        return ConstArray(sum(1 << end for end in own if end in points) for own in ends)

    @cached_property
    def can_capture(self) -> Callable[[int, int], bool]:
        points = range(self.points)
        steps = self.steps
        full = (1 << self.points) - 1
        shifts = ConstArray(dx + dy * self._grid.width for dx, dy in _DIRECTIONS[:4])
        lines = ConstArray(
            sum(1 << p for p in points if steps[8 * p + w] in points) for w in range(4)
        )

        @kernel
        def can_capture(own: int, enemies: int) -> bool:
            empty = full & ~(own | enemies)
            found = 0
            for way in range(4):
                # Three points in a line, named by the lowest, with an enemy at either end.
                step = shifts[way]
                near = (own & (empty >> step)) | (empty & (own >> step))
                far = enemies >> (2 * step)
                trio = (near & far) | (enemies & (near >> step))
                found |= trio & lines[way] & (lines[way] >> step)
            return found != 0

        return can_capture

    @cached_property
    def routes(self) -> Routes:
        """A route is the `_step_of` that ends the move."""
        pack = self.codec.keys.pack
        unpack = self.codec.keys.unpack
        steps = self.steps
        can_capture = self.can_capture
        full = (1 << self.points) - 1
        width = self._grid.width

        @kernel
        def line(enemies: int, point: int, way: int) -> int:
            taken = 0
            point = steps[8 * point + way]
            while (enemies >> point) & 1:
                taken = taken | (1 << point)
                point = steps[8 * point + way]
            return taken

        @kernel
        def options(point: int, free: int, enemies: int, captures: bool) -> int:
            """Two bits for each direction: a step that approaches or is plain, and a withdrawal."""
            found = 0
            for way in range(8):
                to = steps[8 * point + way]
                ahead = (enemies >> steps[8 * to + way]) & 1 if captures else 1
                behind = (enemies >> steps[8 * point + 7 - way]) & 1
                found |= (((free >> to) & 1) * (ahead + 2 * behind)) << (2 * way)
            return found

        @kernel
        def chains(key: int, keys: Buffer, found: Buffer, at: int) -> int:
            own, enemies, _, _ = unpack(key)
            first = at
            captures = can_capture(own, enemies)
            rest = own
            # Every capture is a move, and waits here to be gone on from.
            left = buffer(_MOVE_LIMIT)
            trails = buffer(_MOVE_LIMIT)
            lasts = buffer(_MOVE_LIMIT)
            while rest:
                origin = lowest_bit(rest)
                rest &= rest - 1
                others = own ^ (1 << origin)
                waiting = at - first
                before = 0
                point = origin
                alive = enemies
                trail = 1 << origin
                last = 8
                while True:
                    ways = options(point, full & ~(others | alive | trail), alive, captures)
                    ways &= ~(3 << (2 * last))
                    while ways:
                        way, withdraws = lowest_bit(ways) >> 1, lowest_bit(ways) & 1
                        ways &= ways - 1
                        to = steps[8 * point + way]
                        # A plain step has no enemy ahead, or it would capture.
                        taken = line(alive, point if withdraws else to, way ^ (7 * withdraws))
                        if at - first == _MOVE_LIMIT:
                            raise TooManyMoves(_MOVE_LIMIT)
                        keys[at] = pack(alive ^ taken, others | (1 << to), 0, 0)
                        kind = _APPROACH + withdraws if captures else _PLAIN
                        found[at] = _step_of(before, point, way, kind)
                        left[at - first] = alive ^ taken
                        trails[at - first] = trail | (1 << to)
                        lasts[at - first] = (to << 3) | way
                        at += 1
                    if not captures or waiting == at - first:
                        break
                    point = lasts[waiting] >> 3
                    last = lasts[waiting] & 7
                    before = waiting + 1
                    alive = left[waiting]
                    trail = trails[waiting]
                    waiting += 1
            return at

        @kernel
        def spell(found: Buffer, move: int, out: Buffer, at: int) -> int:
            step, end = found[move], at + 6
            while step >> 11:
                step = found[(step >> 11) - 1]
                end = end + 4
            out[at] = _A + (step >> 5) % width
            out[at + 1] = _ONE + (step >> 5) // width
            for place in range(end - 4, at, -4):
                step = found[move]
                to = steps[(step >> 2) & 511]
                out[place] = _LETTERS[_PLAIN]
                out[place + 1] = _A + to % width
                out[place + 2], out[place + 3] = _ONE + to // width, _LETTERS[step & 3]
                move = (step >> 11) - 1
            return end - ((step & 3) == _PLAIN)

        return Routes(chains, spell, _MOVE_LIMIT)

    def logic(self) -> KeyLogic:
        unpack = self.codec.keys.unpack
        steps = self.steps
        full = (1 << self.points) - 1

        @kernel
        def result(key: int) -> int:
            own, enemies, _, _ = unpack(key)
            empty = full & ~(own | enemies)
            while own:
                for way in range(8):
                    if (empty >> steps[8 * lowest_bit(own) + way]) & 1:
                        return OPEN
                own &= own - 1
            return LOST

        return KeyLogic(result, self.routes.build_successors())


class FanoronaIndex(ArmyIndex):
    def __init__(self, rules: FanoronaRules, max_moves: int) -> None:
        super().__init__(rules.codec, max_moves)
        self._rules = rules

    def build_ranking(self) -> Ranking:
        pack, unpack, rank, first_key, unrank = self.codec.keys
        neighbours, can_capture = self._rules.neighbours, self._rules.can_capture
        chains = self._rules.routes.generate
        weight = self.codec.symmetry.weight
        full = (1 << self.codec.points) - 1

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            enemies, own, _, _ = unpack(key)
            first, rest = at, own
            empty = full & ~(own | enemies)
            while rest:
                point = lowest_bit(rest)
                origins = empty & neighbours[point]
                while origins:
                    keys[at] = were = (own ^ (1 << point)) | (origins & -origins)
                    at += not can_capture(were, enemies)
                    origins &= origins - 1
                rest &= rest - 1
            for parent in range(first, at):
                keys[parent] = pack(keys[parent], enemies, 0, 0)
            return at

        @kernel
        def conversions(key: int, keys: Buffer, moves: Buffer, at: int) -> tuple[int, int]:
            own, enemies, _, _ = unpack(key)
            if can_capture(own, enemies):
                return chains(key, keys, moves, at), 0
            empty = full & ~(own | enemies)
            staying = 0
            while own:
                staying += count_bits(empty & neighbours[lowest_bit(own)])
                own &= own - 1
            return at, staying

        @kernel
        def block_weight(first: int) -> int:
            return weight(pack(unpack(first)[0], 0, 0, 0))

        @kernel
        def null_move(key: int) -> int:
            own, enemies, _, _ = unpack(key)
            return pack(enemies, own, 0, 0)

        ranking = Ranking(rank, first_key, unrank, predecessors, null_move)
        return ranking._replace(conversions=conversions, block_weight=block_weight)


class FanoronaNotation(ArmyNotation):
    description = (
        "A board is its rows from the top, joined by /, with X (the side to move), O and . "
        "(empty); add ' O' if O is to move. A move is e2-e3, with a (approach) or w (withdrawal) "
        "after each step that captures: e2-e3a-d3w. a1 is at the bottom left."
    )

    def __init__(self, rules: FanoronaRules) -> None:
        super().__init__(rules.codec.whole, rules.codec, lambda: rules.routes)
        self._rules = rules
        self._grid = rules.codec.grid
        self._slot = rules.codec.slot
        self.max_text = self._grid.text_length
        self.max_name = 5 + 4 * rules.codec.army

    def build_write(self) -> Writer:
        unpack = self.codec.keys.unpack
        write_cells = self._grid.build_writer(self._slot)

        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            own, enemies, _, _ = unpack(key)
            return write_cells(own, enemies, 0, out, at)

        return write

    def is_move(self, word: str) -> bool:
        return bool(re.fullmatch(r"[a-i]\d(-[a-i]\d[aw]?)+", word))

    def cell_names(self) -> Sequence[str]:
        return self._grid.names()

    def flip_board(self, board: str) -> str:
        return swap_colours(board)

    def parse(self, text: str) -> Parsed:
        text, turn = self._grid.split_turn(text, STONE_MARKS)
        marks = self._grid.read(text, STONE_MARKS)
        own, other = (
            sum(1 << self._slot[cell] for cell in marks if marks[cell] == mark)
            for mark in ("OX" if turn else "XO")
        )
        self.check_counts(own.bit_count(), other.bit_count())
        return Parsed(self.codec.keys.pack(own, other, 0, 0), turn or 0)

    def scene(self, board: str, turn: int) -> Scene:
        cells = {slot: cell for cell, slot in self._slot.items()}
        ends = ((slot, self._rules.steps[8 * slot + way]) for slot in cells for way in range(8))
        return scenes.linked(
            self._grid, board, [(cells[a], cells[b]) for a, b in ends if b in cells]
        )


class Fanorona(ArmyGame):
    def __init__(self, grid: Grid, pieces: int | None) -> None:
        self._grid = grid
        self._rules = FanoronaRules(FanoronaCodec(grid, pieces))
        super().__init__(self._rules.codec.whole, self._rules.codec)
        # Each step of a chain takes another stone, and a stone can be taken in only one way.
        sides = [(own, self.codec.pieces - own) for own in range(1, self.codec.pieces)]
        most = max(own * max(8, 3 * math.factorial(other)) for own, other in sides)
        self.max_moves = min(most, _MAX_MOVES)
        self.rules = (
            f"On {grid.size} points, with diagonals at every other one, a stone steps along a line "
            "and captures the unbroken enemy line that it approaches or that it withdraws from. "
            "A first capture is compulsory. The stone may go on capturing in the same ply, never "
            "twice running in one direction, nor onto a point that it has stood on. A player with "
            "no move loses, and endless play is a draw."
        )
        if pieces:
            self.rules += f" This table has up to {pieces} stones, with both sides present."
        self.notation = FanoronaNotation(self._rules)
        self.index = FanoronaIndex(self._rules, self.max_moves)

    @property
    def move_limit(self) -> int:
        return _MOVE_LIMIT

    def build_logic(self) -> KeyLogic:
        return self._rules.logic()

    def build_start(self) -> int:
        if self.endgame:
            return self.codec.keys.pack(1, 1 << (self.codec.points - 1), 0, 0)
        width = self._grid.width
        rows = self._grid.height // 2
        left = ("OX" * width)[: width // 2]
        middle = f"{left}.{swap_colours(left)[-3::-1]}"
        return self.notation.parse("O" * width * rows + middle + "X" * width * rows).key


def build(given: Sequence[str]) -> Fanorona:
    options = Options(given)
    grid = Grid(*options.size(most=9, default=(9, 5)))
    if not grid.area % 2 or min(grid.width, grid.height) < 3 or grid.area > _MAX_POINTS:
        raise NameProblem(f"width and height are odd, from 3, with up to {_MAX_POINTS} points")
    pieces = options.pieces(most=grid.area - 1)
    options.finish()
    return Fanorona(grid, pieces)


FAMILY = Family(
    name="fanorona",
    title="Fanorona",
    pattern="fanorona[-WxH][-nN]",
    example="fanorona-n3",
    build=build,
    solves="endgames and small boards; from the 9x5 start, counts and sampled odds",
    known="9x5 and 5x5 are draws (published: Schadd and others, 2008)",
    ladder=("fanorona-3x3", "fanorona-n4", "fanorona-n5"),
)

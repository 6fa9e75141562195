"""Games of capture between two armies of men and kings, on boards too large for bitboard keys.

A key is the stage, which counts the pieces, and then four ranks: of the mover's men, the other's
men, the mover's kings and the other's kings, each among the points that the ones before leave.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from tablebase import words
from tablebase.errors import InputError
from tablebase.game import registry
from tablebase.game.index import CyclicGame
from tablebase.game.interface import KEY_BITS, PositionError
from tablebase.game.kernel import Buffer, ConstArray, buffer, count_bits, kernel
from tablebase.game.search import Tactics, from_kernels

from .subsets import subsets

Four = tuple[int, int, int, int]

_STAGE_BITS = 20
_MAX_TABLED = 8


@kernel
def stage_of(men: int, enemies: int, kings: int, enemy_kings: int) -> int:
    """Sorts by the mover's pieces, then by the other's."""
    return men + kings << 15 | enemies + enemy_kings << 10 | kings << 5 | enemy_kings


@kernel
def counts_of(stage: int) -> Four:
    kings, enemy_kings = stage >> 5 & 31, stage & 31
    return (stage >> 15) - kings, (stage >> 10 & 31) - enemy_kings, kings, enemy_kings


class TooManyMoves(InputError):
    """Raised by a kernel. Chains of captures can multiply beyond any buffer. It takes the limit."""

    def __str__(self) -> str:
        return (
            f"play reaches a position with over {self.args[0]:,} legal moves, our limit in this "
            "game. Begin from a position with fewer pieces."
        )


class Routes(NamedTuple):
    """Kernels for moves that are too long for a number. A move's number is its place in a list."""

    generate: Callable[[int, Buffer, Buffer, int], int]
    """As `Kernels.children`, with a route in place of each move's number."""
    spell: Callable[[Buffer, int, Buffer, int], int]
    """`(routes, move, out, at)`: as `Kernels.name`, given the position's routes."""
    limit: int
    """The most moves that `generate` lists. Beyond that it raises TooManyMoves."""

    def build_children(self) -> Callable[[int, Buffer, Buffer, int], int]:
        generate = self.generate

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            end = generate(key, keys, moves, at)
            for edge in range(at, end):
                moves[edge] = edge - at
            return end

        return children

    def build_name(self) -> Callable[[int, int, Buffer, int], int]:
        generate, spell, limit = self

        @kernel
        def name(key: int, move: int, out: Buffer, at: int) -> int:
            keys, routes = buffer(limit), buffer(limit)
            generate(key, keys, routes, 0)
            return spell(routes, move, out, at)

        return name


class Keys(NamedTuple):
    """Kernels between keys, four bitboards, and ranks."""

    pack: Callable[[int, int, int, int], int]
    unpack: Callable[[int], Four]
    rank: Callable[[int], tuple[int, int]]
    page: Callable[[int, int], int]
    unrank: Callable[[int, int], int]


def _keys(points: int, shift: int) -> Keys:
    count, rank_set, unrank_set = subsets(points)
    sizes = (count(free, pieces) for pieces in range(points + 1) for free in range(64))
    widths = ConstArray((size - 1).bit_length() for size in sizes)

    @kernel
    def offsets(stage: int) -> tuple[int, int, int]:
        """Where the first three ranks begin."""
        a, b, c, d = counts_of(stage)
        third = widths[d * 64 + points - a - b - c]
        second = third + widths[c * 64 + points - a - b]
        return second + widths[b * 64 + points - a], second, third

    @kernel
    def join(stage: int, a: int, b: int, c: int, d: int) -> int:
        first, second, third = offsets(stage)
        return stage << shift | a << first | b << second | c << third | d

    @kernel
    def split(key: int) -> Four:
        first, second, third = offsets(key >> shift)
        a, b = (key & (1 << shift) - 1) >> first, (key & (1 << first) - 1) >> second
        return a, b, (key & (1 << second) - 1) >> third, key & (1 << third) - 1

    @kernel
    def pack(a: int, b: int, c: int, d: int) -> int:
        stage = stage_of(count_bits(a), count_bits(b), count_bits(c), count_bits(d))
        return join(
            stage, rank_set(a, 0), rank_set(b, a), rank_set(c, a | b), rank_set(d, a | b | c)
        )

    @kernel
    def unpack(key: int) -> Four:
        ranks, counts = split(key), counts_of(key >> shift)
        a = unrank_set(ranks[0], counts[0], 0)
        b = unrank_set(ranks[1], counts[1], a)
        c = unrank_set(ranks[2], counts[2], a | b) if counts[2] else 0
        return a, b, c, unrank_set(ranks[3], counts[3], a | b | c) if counts[3] else 0

    @kernel
    def radices(stage: int) -> tuple[int, int]:
        a, b, c, d = counts_of(stage)
        return count(points - a - b, c), count(points - a - b - c, d)

    @kernel
    def rank(key: int) -> tuple[int, int]:
        a, b, c, d = split(key)
        third, fourth = radices(key >> shift)
        return a, (b * third + c) * fourth + d

    @kernel
    def page(stage: int, lead: int) -> int:
        return join(stage, lead, 0, 0, 0)

    @kernel
    def unrank(page: int, tail: int) -> int:
        third, fourth = radices(page >> shift)
        rest = tail // fourth
        return page | join(page >> shift, 0, rest // third, rest % third, tail % fourth)

    return Keys(pack, unpack, rank, page, unrank)


@lru_cache(8)
def _routes_at(kernels: Routes, key: int) -> Buffer:
    """Remembered, or naming a position's moves would list them all again for each."""
    keys, routes = buffer(kernels.limit), buffer(kernels.limit)
    return routes[: kernels.generate(key, keys, routes, 0)]


class ArmyGame(CyclicGame):
    """A whole game, or every position of a few pieces. A side with no piece has lost."""

    row_bytes = 0.65, 3.5
    last_stage = (1 << _STAGE_BITS) - 1
    crowning_points = 0
    """The highest points, where the mover's men become kings."""

    def __init__(self, family: str, points: int, army: int, pieces: int | None) -> None:
        """Each side starts with `army` men. An endgame table has up to `pieces` in all."""
        self._family, self.points, self.endgame = family, points, pieces is not None
        self._army, self.pieces = min(army, pieces - 1) if pieces else army, pieces or 2 * army
        kinds = 4 if self.crowning_points else 2
        boards = sum(math.comb(points, n) * kinds**n for n in range(self.pieces + 1))
        # Each rank rounds up to whole bits. Where it can, a key means the same in every variant.
        self.stage_shift = max(boards.bit_length() + kinds, KEY_BITS - _STAGE_BITS)

    @property
    def move_limit(self) -> int:
        return self.routes.limit

    @cached_property
    def keys(self) -> Keys:
        return _keys(self.points, self.stage_shift)

    @abstractmethod
    def build_routes(self) -> Routes:
        pass

    @cached_property
    def routes(self) -> Routes:
        return self.build_routes()

    def stored_name(self, key: int, move: int) -> str:
        out = [0] * self.max_name
        end = self.routes.spell(_routes_at(self.routes, key), move, out, 0)
        return bytes(out[:end]).decode()

    def groups(self) -> Sequence[Sequence[int]]:
        groups: dict[tuple[int, ...], list[int]] = {}
        for own, other in product(range(self.endgame, self._army + 1), range(1, self._army + 1)):
            crowned = (range(count + 1 if self.crowning_points else 1) for count in (own, other))
            for kings, enemy_kings in product(*crowned) if own + other <= self.pieces else ():
                place = (
                    own + other,
                    -kings - enemy_kings,
                    *max((own, kings), (other, enemy_kings)),
                )
                stage = stage_of(own - kings, other - enemy_kings, kings, enemy_kings)
                groups.setdefault(place, []).append(stage)
        return [groups[place] for place in sorted(groups)]

    def reaches(self, stage: int) -> Iterable[int]:
        men, enemies, kings, enemy_kings = counts_of(stage)
        crownings = range(1 + bool(self.crowning_points and men))
        for left, left_kings, new in product(range(enemies + 1), range(enemy_kings + 1), crownings):
            yield stage_of(left, men - new, left_kings, kings + new)

    def extent(self, stage: int) -> tuple[int, int]:
        men, *rest = counts_of(stage)
        free, tails = self.points - men, 1
        for count in rest:
            free, tails = free - count, tails * math.comb(free, count)
        return math.comb(self.points - self.crowning_points, men), tails

    def home(self, stage: int) -> str | None:
        return self.variant if stage in self.stages else None

    def smaller(self) -> Sequence[str]:
        fewer = range(self.pieces - 1, 1, -1) if self.endgame else ()
        return [f"{self._family}-n{pieces}" for pieces in fewer]

    def build_tactics(self) -> Tactics:
        shift, names = self.stage_shift, () if self.endgame else self.endings()
        # Built anew, since these kernels are compiled as wide as this game's keys.
        ending = registry.family_of(self).build(names[0].split("-")[1:]) if names else None
        return from_kernels(self, kernel(lambda child: child >> shift + 15), ending)

    def endings(self) -> Sequence[str]:
        if self.variant != self._family:
            return self.smaller()
        names = [f"{self._family}-n{pieces}" for pieces in range(_MAX_TABLED, 1, -1)]
        return [name for name in names if registry.resolve(name).fits_key]

    def slice_name(self, stage: int) -> str:
        men, enemies, kings, enemy_kings = counts_of(stage)
        digits = len(str(self._army))
        return f"{men + kings:0{digits}}v{enemies + enemy_kings:0{digits}}"

    def check_counts(self, own: int, other: int, army: int) -> None:
        """Raises PositionError unless this table has so many pieces, the mover's first."""
        if max(own, other) > army:
            raise PositionError("illegal", f"a side has at most {words.counted(army, 'piece')}")
        if not other:
            raise PositionError("illegal", "the side that has just moved has no piece")
        if self.endgame and not own:
            raise PositionError("not", "the side to move has no piece, so the game is over")
        if own + other > self.pieces:
            command = words.command("generate", f"{self._family}-n{own + other}")
            raise PositionError("not", f"it has {own + other} pieces, and needs `{command}`")

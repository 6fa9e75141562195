"""The rules of Go, with area scoring and simple ko."""

from tablebase.game.kernel import Buffer, count_bits, in_words, kernel, lowest_bit
from tablebase.game.logic import OPEN, KeyLogic

from .codec import OVER, GoCodec


class GoRules:
    def __init__(self, codec: GoCodec) -> None:
        self.codec, pack = codec, codec.pack
        width = codec.grid.width
        full = (1 << codec.grid.area) - 1
        inner = sum(1 << slot for (x, _), slot in codec.slot.items() if x)

        @in_words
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
            if ((key >> shift) & 3) != OVER:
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

"""The keys of the Maharajah."""

from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from tablebase.game.codec import CyclicCodec
from tablebase.game.kernel import Buffer, ConstArray, kernel


class MaharajahCodec(CyclicCodec):
    """Each piece has a field, which holds its square, or a pawn's rank.

        | turn | the pawns | Black's other pieces | the Maharajah |

    A captured piece has the square past the last. Of two that are alike, the first has the lower.
    """

    keeps_turn, last_stage = True, 1

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.area = width * height
        self.back_rank = "rnbqkbnr"[4 - width // 2 :][:width]
        self.army = "M" + "".join(sorted(self.back_rank)) + "p" * width
        self.first_pawn, self.king = 1 + width, self.army.index("k")
        sizes = [self.area.bit_length()] * self.first_pawn + [(height - 1).bit_length()] * width
        self.fields = ConstArray([0, *accumulate(sizes)])
        self.stage_shift = self.fields[-1]

    @cached_property
    def unpack(self) -> Callable[[int, Buffer], int]:
        width = self.width
        area = self.area
        fields = self.fields
        pawns = self.first_pawn
        count = len(self.army)
        gone = self.height - 1

        @kernel
        def unpack(key: int, squares: Buffer) -> int:
            """Returns Black's squares."""
            black = 0
            for piece in range(count):
                field = (key & ((1 << fields[piece + 1]) - 1)) >> fields[piece]
                if piece >= pawns:
                    field = field * width + piece - pawns if field < gone else area
                squares[piece] = min(field, area)
                black |= int(piece > 0 and field < area) << field
            return black

        return unpack

    @cached_property
    def pack(self) -> Callable[[Buffer, int], int]:
        width = self.width
        fields = self.fields
        pawns = self.first_pawn
        shift = self.stage_shift
        count = len(self.army)
        gone = self.height - 1
        twins = ConstArray(
            int(kind != "p" and kind == self.army[at - 1]) for at, kind in enumerate(self.army)
        )

        @kernel
        def pack(squares: Buffer, side: int) -> int:
            key = side << shift
            for piece in range(count):
                field = squares[piece]
                if twins[piece]:
                    field = max(field, squares[piece - 1])
                elif piece < pawns and twins[piece + 1]:
                    field = min(field, squares[piece + 1])
                key |= (field if piece < pawns else min(field // width, gone)) << fields[piece]
            return key

        return pack

    def slice_name(self, stage: int) -> str:
        return ("first", "second")[stage]

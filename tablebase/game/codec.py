"""How a position is stored: as one integer, its key. This is part of the file format.

    | stage | the game's own bits |
            ^ stage_shift

Keys sort by stage. Without cycles, every move leads to a higher stage.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

from .kernel import kernel
from .symmetry import NO_SYMMETRIES, Symmetry

KEY_BITS = 63

Decoded = tuple[int, int, int, int]
"""`own`, `other`, the turn (0 or 1), and the mover's lead in points."""


class Codec:
    """Enough for a game with a KeyLogic. Any other needs a BoardCodec."""

    stage_shift: int
    last_stage: int

    max_step = 1
    """The most that one move can raise the stage; 0 in a game with cycles."""
    keeps_turn = True
    """The first player moves at the even stages. If False, keys are from the mover's side."""
    keeps_lead = True
    """If False, keys leave out the points already won, and a score is what is still to gain."""
    uneven = False
    """One position arises at few plies, and its stage says little about which."""
    version = 1
    """Raise this by 2 when the meaning of a key changes. The next number is `ranked_version`."""
    first_stage_shift: int | None = None
    """If the keys of version 1 differ only in where their stage begins, so they can be read."""

    symmetry_order = 1
    symmetry_name = "nothing"
    """In words, to follow "the same up to"."""

    def build_symmetry(self) -> Symmetry:
        return NO_SYMMETRIES

    def slice_name(self, stage: int) -> str:
        """A slice is the stages that share a name."""
        return str(stage).zfill(max(2, len(str(self.last_stage))))

    # What follows from the above.

    @cached_property
    def symmetry(self) -> Symmetry:
        return self.build_symmetry()

    @property
    def ranked_version(self) -> int:
        """The `key_encoding` of a table whose files hold the keys of `ranked_keys.py`."""
        return self.version + 1

    @property
    def key_bits(self) -> int:
        return self.stage_shift + self.last_stage.bit_length()

    @property
    def fits_key(self) -> bool:
        """Only such a game can have a table. Any other can still be searched and counted."""
        return self.key_bits <= KEY_BITS

    def turn_of(self, key: int) -> int:
        return (key >> self.stage_shift) & 1 if self.keeps_turn else 0


class CyclicCodec(Codec):
    """The usual choices for a game with cycles."""

    max_step = 0
    keeps_turn = False


class BoardCodec(Codec, ABC):
    """Kernels between a key and the board of a Logic."""

    @abstractmethod
    def build_decode(self) -> Callable[[int], Decoded]:
        """What a key leaves out is 0."""

    @abstractmethod
    def build_encode(self) -> Callable[[int, int, int, int], int]:
        """The inverse of `decode`."""

    def build_encode_child(self) -> Callable[[int, int, Decoded], int]:
        """`(parent key, move, child)`. Override it where the parent's key saves work."""
        encode = self.build_encode()

        @kernel
        def encode_child(key: int, move: int, child: Decoded) -> int:
            own, other, turn, lead = child
            return encode(own, other, turn, lead)

        return encode_child

    def build_stage(self) -> Callable[[int, int], int]:
        """A board's stage in an endgame table. Override it where that needs less than the key."""
        encode = self.build_encode()
        shift = self.stage_shift
        return kernel(lambda own, other: encode(own, other, 0, 0) >> shift)

    @cached_property
    def decode(self) -> Callable[[int], Decoded]:
        return self.build_decode()

    @cached_property
    def encode(self) -> Callable[[int, int, int, int], int]:
        return self.build_encode()

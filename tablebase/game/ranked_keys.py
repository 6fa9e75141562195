"""The keys that a table's files hold, if it was solved by planes. They sort as the game's own do.

    | ply | high half | slot |

The slot numbers the low half's filling, among those that the ply and the high half allow. So most
rows differ from the one before by 1, which takes far less room in a file.
"""

import numpy as np

from ..array_types import Array, Integers, Keys
from .halves import MATERIALS, X_STONE, low_half, low_materials, stack_materials
from .interface import Game


class RankedKeys:
    """To and from the game's own keys."""

    def __init__(self, game: Game) -> None:
        assert game.placement
        self._placement = game.placement
        self._start = game.start
        self._low = low_half(game.placement)
        self._low_keys = self._low.stones[0].astype(np.int64) + self._low.stones[1] * np.int64(2)
        # One pattern of a stack's bits is no digit.
        self._materials = np.append(stack_materials(game.placement).astype(np.int64), MATERIALS)

    def _digits(self, bits: Integers, stacks: int) -> list[Integers]:
        width = self._placement.stack_bits
        return [(bits >> (stack * width)) & ((1 << width) - 1) for stack in range(stacks)]

    def _material(self, digits: list[Integers]) -> Array:
        return np.asarray(sum(self._materials[digit] for digit in digits))

    def _low_materials(self, heads: Integers) -> Array:
        """`heads` have the ply and the high half."""
        stacks = self._placement.high_stacks
        plies = heads >> (stacks * self._placement.stack_bits)
        high = self._material(self._digits(heads, stacks))
        return np.where(high < MATERIALS, low_materials(plies, high), MATERIALS)

    def encode(self, keys: Keys) -> Keys:
        """A key whose stones do not fit its ply gets -1."""
        placement = self._placement
        stones = keys - self._start
        heads = stones >> placement.low_bits
        digits = self._digits(stones, placement.low_stacks)
        numbers = sum(digit * placement.stack_states**stack for stack, digit in enumerate(digits))
        lacking = self._low_materials(heads) - self._material(digits)
        swapped = (lacking == X_STONE) & placement.swap
        numbers = numbers + swapped * placement.stack_states**placement.low_stacks
        slots = self._low.places.take(numbers, mode="clip")
        return np.where((lacking == 0) | swapped, (heads << placement.low_bits) | slots, -1)

    def decode(self, ranked: Keys) -> Keys:
        """Raises ValueError if one stands for no board."""
        if not len(ranked):
            return ranked
        bits = self._placement.low_bits
        heads = ranked >> bits
        # Long runs of rows share a head, which is worked on once.
        starts = np.concatenate([[0], np.flatnonzero(heads[1:] != heads[:-1]) + 1])
        lengths = np.diff(starts, append=len(ranked))
        materials = self._low_materials(heads[starts])
        bases = heads[starts] << bits
        firsts = self._low.firsts[materials]
        last_slots = np.maximum.reduceat(ranked, starts) - bases
        if np.any(firsts + last_slots >= self._low.firsts[materials + 1]):
            raise ValueError("a key stands for no board")
        entries = np.repeat(firsts - bases, lengths)
        entries += ranked
        keys = np.repeat(bases + self._start, lengths)
        keys += self._low_keys.take(entries, out=heads, mode="clip")
        return keys

"""A game whose stones stay put, described so that many positions can be solved at once.

The board is a row of equal stacks. X, then O, put a stone on top of any stack that has room. A
Connect Four column is a stack, and so is one cell of tic-tac-toe.

A cell is a bit of the key, and each stack has one spare bit. Each ply adds `1 << stage_shift` to
the key. Its stone adds `1 << cell` for X, or `2 << cell` for O. With three stacks of height 2:

    | ply | spare 7 6 | spare 4 3 | spare 1 0 |
          |       high half       | low half  |
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

MAX_HALF_BITS = 31
MAX_SYMMETRIES = 63


@dataclass(frozen=True, eq=False)
class Placement:
    """It must agree with the game's Logic, by which `verify` checks the table."""

    height: int
    move_numbers: Sequence[int]
    """Of each stack, in the Notation."""
    symmetries: Sequence[Sequence[int]]
    """Where each sends each stack. This is the codec's whole group, the identity first."""
    goals: Callable[[int], Sequence[int]]
    """For a side, the sets of cells that end the game once it holds one. A full board draws."""
    goal_loses: bool = False
    swap: bool = False
    """Ply 2 may turn X's stone into one of O's. That move is numbered after the stacks', and the
    Logic says where the stone goes. Such a game has no draws."""

    @property
    def stacks(self) -> int:
        return len(self.move_numbers)

    @property
    def cells(self) -> int:
        return self.stacks * self.height

    @property
    def stack_bits(self) -> int:
        return self.height + 1

    @property
    def stack_states(self) -> int:
        """In how many ways one stack can be filled."""
        return (1 << self.stack_bits) - 1

    @cached_property
    def low_stacks(self) -> int:
        """The cut nearest the middle that no symmetry crosses. This is part of the file format."""
        cuts = [
            cut
            for cut in range(self.stacks + 1)
            if all(target < cut for image in self.symmetries for target in image[:cut])
        ]
        return min(cuts, key=lambda cut: abs(2 * cut - self.stacks))

    @property
    def high_stacks(self) -> int:
        return self.stacks - self.low_stacks

    @property
    def low_bits(self) -> int:
        return self.low_stacks * self.stack_bits

    @property
    def has_small_halves(self) -> bool:
        """Whether every way to fill either half can be listed."""
        widest = max(self.low_stacks, self.high_stacks) * self.stack_bits
        return widest <= MAX_HALF_BITS and len(self.symmetries) <= MAX_SYMMETRIES

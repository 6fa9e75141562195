"""The part of a game that comes before its endgame tables."""

from typing import Protocol, Self


class WholePosition(Protocol):
    """Any position of the whole game, which may be far too large for a table. It has no value."""

    @property
    def turn(self) -> int: ...

    @property
    def sided(self) -> bool:
        """As a Position's."""

    @property
    def text(self) -> str:
        """As the endgame's notation reads a board, with any clock or lead."""

    @property
    def may_be_tabled(self) -> bool:
        """False spares the reading of its text."""

    def after(self, typed: str) -> tuple[str, Self] | None:
        """The name of a word from `split_moves`, and where it leads; None if it is illegal."""

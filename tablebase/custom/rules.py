"""The class that users subclass to write a game in plain Python."""

import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from ..errors import InputError
from ..game.scene import Point


class Rules:
    """Subclass this to write a game. The docstring goes on the data card, as the rules.

    A state is any hashable value. The players take turns, and the first moves at `start`.
    """

    name: str
    """For the command line. By default, the name of the class in lower case."""

    start: Any

    geometry: Mapping[str, Sequence[Sequence[float]]] | None = None
    """Optional, for drawing: `points` has an (x, y) for each of the first letters of `text`, and
    `lines` has pairs of indexes into it."""

    def moves(self, state: Any) -> Mapping[str, Hashable]:
        """Each legal move's name, with no spaces, and the state that it leads to.

        Called only while `result` is None, when there must be a move.
        """
        raise NotImplementedError

    def result(self, state: Any) -> str | int | None:
        """None while play goes on; else "win", "draw" or "loss" for the side to move.

        In a game of points, give that side's margin as a whole number instead.
        """
        raise NotImplementedError

    def text(self, state: Any) -> str:
        """The state as people should read and type it. No two states may share one."""
        raise NotImplementedError

    def player(self, state: Any) -> Hashable:
        """Optional, where a player can move twice running: any one label for each of the two."""
        raise NotImplementedError

    def symmetries(self, state: Any) -> Sequence[Hashable]:
        """Optional: the state's images, such as mirrored and turned, always in the same order.

        What follows from repeating and combining them need not be listed.
        """
        return ()

    def passed(self, state: Any) -> Hashable:
        """Optional, with cycles: the same board with the other side to move, or None."""
        return None


def geometry_of(kind: type[Rules]) -> tuple[list[Point], list[tuple[int, int]]] | None:
    if kind.geometry is None:
        return None
    with suppress(TypeError, ValueError, KeyError):
        points = [(float(x), float(y)) for x, y in kind.geometry["points"]]
        lines = [(int(one), int(other)) for one, other in kind.geometry.get("lines", ())]
        apart = len(set(points)) == len(points) and all(map(math.isfinite, chain(*points)))
        if points and apart and all(0 <= end < len(points) for end in chain(*lines)):
            return points, lines
    raise InputError(
        f"the geometry of {kind.__name__} needs distinct points, and lines between their indexes: "
        '{"points": [(0, 0), (1, 0)], "lines": [(0, 1)]}.'
    )

"""The class that users subclass to write a game in plain Python."""

import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, Self

from ..errors import InputError
from ..game.scene import Point


class Rules:
    """Subclass this to write a game. The docstring goes on the data card, as the rules.

    A state is any hashable value. The players take turns, and the first moves at `start`.
    If the class takes arguments, each of its instances is a variant.
    """

    name: str
    """For the command line. By default, the name of the class and any arguments, in lower case."""

    start: Any

    geometry: Mapping[str, Sequence[Sequence[float]]] | None = None
    """Optional, for drawing: `points` has an (x, y) for each of the first letters of `text`, and
    `lines` has pairs of indexes into it."""

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *arguments: Any, **named: Any) -> Self:
        rules = super().__new__(cls)
        vars(rules)["_arguments"] = arguments, named  # a frozen dataclass allows no other way
        return rules

    def moves(self, state: Any) -> Mapping[str, Hashable]:
        """Each legal move's name, with no spaces, and the state that it leads to.

        Called only while `result` is None, when there must be a move.
        """
        raise NotImplementedError

    def result(self, state: Any) -> str | float | None:
        """None while play goes on; else "win", "draw" or "loss" for the side to move.

        In a game of points, give that side's margin instead: a whole number, or a half.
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


Definition = Rules | type[Rules]
"""A class stands for its instance with no arguments."""


def is_definition(thing: object) -> bool:
    is_class = isinstance(thing, type) and issubclass(thing, Rules) and thing is not Rules
    return is_class or isinstance(thing, Rules)


def overrides(rules: Rules, method: str) -> bool:
    return getattr(type(rules), method) is not getattr(Rules, method)


def geometry_of(rules: Rules) -> tuple[list[Point], list[tuple[int, int]]] | None:
    if rules.geometry is None:
        return None
    with suppress(TypeError, ValueError, KeyError):
        points = [(float(x), float(y)) for x, y in rules.geometry["points"]]
        lines = [(int(one), int(other)) for one, other in rules.geometry.get("lines", ())]
        apart = len(set(points)) == len(points) and all(map(math.isfinite, chain(*points)))
        if points and apart and all(0 <= end < len(points) for end in chain(*lines)):
            return points, lines
    raise InputError(
        f"the geometry of {type(rules).__name__} needs distinct points, and lines between their "
        'indexes: {"points": [(0, 0), (1, 0)], "lines": [(0, 1)]}.'
    )

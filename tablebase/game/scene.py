"""How a position looks, as data. Games describe it, and `tablebase.draw` draws it.

A unit is the distance between two cells, and y runs downwards.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

Point = tuple[float, float]
Link = tuple[Point, Point]
Shape = Literal["square", "dark", "hole", "hexagon", "point", "pit", "store", "bare"]
Kind = Literal[
    "cross", "ring", "stone", "king", "letter", "figure", "tile", "seeds", "fingers", "token"
]


class Piece(NamedTuple):
    kind: Kind
    text: str
    """How it is written on a board of text."""
    side: int | None = None
    number: int = 0
    """How many seeds or fingers; or a token's attributes, as bits."""


class Place(NamedTuple):
    name: str
    """What a click here means. Several places may share one."""
    x: float
    y: float
    shape: Shape
    piece: Piece | None = None
    badge: Point | None = (0, 0)
    """Where a move's value goes, from the centre. One place of each name has it."""


class Label(NamedTuple):
    text: str
    x: float
    y: float


class Scene(NamedTuple):
    places: Sequence[Place]
    labels: Sequence[Label] = ()
    ground: Literal["paper", "wood", "frame", "felt"] = "paper"
    colours: tuple[str, str] = ("black", "white")
    sides: tuple[str, str] | None = ("black", "white")
    """How the eye tells the first player from the second."""
    links: Sequence[Link] = ()
    """Lines along which pieces move."""
    rulings: Sequence[Link] = ()
    """Lines that are only for the eye."""
    zones: Sequence[tuple[int, Sequence[Point]]] = ()
    """Polygons under the places, each in a side's colour."""
    row_height: float = 1
    caption: str = ""
    """What the places do not show."""
    any_order: bool = False
    """The places of a move may be clicked in any order."""

    def named_in(self, move: str) -> tuple[str, ...]:
        """The places that a move's notation names, in its order."""
        names = {place.name for place in self.places if place.name}
        if move in names or not names:
            return (move,) if names else ()
        longest_first = sorted(names, key=lambda name: (-len(name), name))
        return tuple(re.findall("|".join(map(re.escape, longest_first)), move))

    def changes(self, after: "Scene") -> list[tuple[Place, Piece | None]]:
        """Each place whose piece differs in a later scene, and its piece there."""
        later = {(place.x, place.y): place.piece for place in after.places}
        pairs = ((place, later.get((place.x, place.y))) for place in self.places)
        return [(place, piece) for place, piece in pairs if piece != place.piece]

    def moved_in(self, after: "Scene") -> tuple[str, ...]:
        """Where a piece came from and went to, for notation that does not say."""
        changes = self.changes(after)
        arrived = [(place, piece) for place, piece in changes if piece]
        arrived = [pair for pair in arrived if not pair[0].piece] or arrived
        if len(arrived) != 1:
            return (changes[0][0].name,) if len(changes) == 1 else ()
        place, piece = arrived[0]
        left = (old for old, new in changes if old.piece and not new)
        own = [old.name for old in left if old.piece and old.piece.side == piece.side]
        return (*own[:1], place.name)

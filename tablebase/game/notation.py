"""How a game's boards and moves are written, read and drawn."""

import re
import string
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from .kernel import Buffer
from .outcome import PLAYERS
from .records import Sgf
from .scene import Scene

WORD = r"""[^\s,;\[\]()'"]+"""
_MOVE_NUMBER = r"(?<!\S)\d+\.+(?=\s+(?!\d+\.)\S|[a-z])"
"""Only where a move follows: `3. 3. 2.` may be moves that were printed as decimals."""
_WITH_MOVES = re.compile(r'([^;"]*?\S)\s+moves\b:?(.*)', re.IGNORECASE | re.DOTALL)

Writer = Callable[[int, Buffer, int], int]
"""A kernel `(key, out, at)`, which stores a board as ASCII from `at` on, and returns the end."""
MoveWriter = Callable[[int, int, Buffer, int], int]
"""A kernel `(key, move, out, at)`, which does so for the name of a move."""
BoardReader = Callable[[Buffer, int, int], int]
"""A kernel `(characters, start, end)`, which gives a key, or -1 for any text that it is unsure of.

It need not test legality, as long as no illegal board gets the key of a legal one.
"""


class Parsed(NamedTuple):
    key: int
    turn: int | None = None
    """0 or 1, if the text's colours may be the reverse of the key's."""
    lead: int | None = None
    """The mover's, if the text gives points that the key leaves out."""
    clock: int = 0
    move_number: int = 1


class PositionError(Exception):
    """Why a board cannot be looked up."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind
        """`malformed`, `illegal` or `unreachable`; `not` if it is in another table; `unknown`."""
        self.shapeless = kind in ("malformed", "unknown")
        """It may be no board at all."""


class Detail(NamedTuple):
    """A column of a game's own, in a full table."""

    name: str
    meaning: str
    number: int
    texts: tuple[str, ...] | None
    """What each value stands for; None if they are false and true."""


class Notation(ABC):
    """Plain Python, except for the kernels that fill a table's columns of text."""

    # Required. So is one of `move_names` and `build_write_move`.

    description: str
    max_text: int

    @abstractmethod
    def build_write(self) -> Writer:
        """In the key's own colours."""

    @abstractmethod
    def parse(self, text: str) -> Parsed:
        """A board as people type it. Raises PositionError."""

    @abstractmethod
    def scene(self, board: str, turn: int) -> Scene:
        """How a board looks. It is as we write it, and `turn` says who is to move."""

    def move_names(self) -> Sequence[str]:
        """By move number. Of equally good moves, the lowest is preferred."""
        return ()

    max_name = 0

    def build_write_move(self) -> MoveWriter | None:
        """For names that depend on the position, or are too many to list."""
        return None

    # Optional: reading what people type.

    move_pattern = WORD
    """Matches one move, or one word that is no move. Polars reads it too: no look-around."""

    results: Sequence[str] = ("1-0", "0-1", "1/2-1/2", "½-½")
    """What may close a list of moves, as it closes a game in PGN."""

    def build_read(self) -> BoardReader | None:
        """A quick `parse`, for files of many boards."""
        return None

    def cell_names(self) -> Sequence[str]:
        """The parts of a board in the order of its text, for files that give each a column."""
        return ()

    def split_line(self, text: str) -> tuple[str, str]:
        """A board, and any moves that follow it. The word `moves` may always part them."""
        found = _WITH_MOVES.fullmatch(text)
        return (found[1], found[2]) if found else (text, "")

    def split_moves(self, text: str) -> list[str]:
        """A list of moves as people type it, cut into single moves in our notation."""
        moves = self.without_result(text).lower()
        return re.findall(self.move_pattern, re.sub(_MOVE_NUMBER, " ", moves))

    def without_result(self, text: str) -> str:
        """A list without its closing result. Every `split_moves` leaves that out by this rule."""
        trimmed = text.rstrip(f"{string.whitespace},;")
        if not trimmed.endswith(tuple(self.results)):
            return text
        word = trimmed.split()[-1]
        last = re.split("[,;]", word)[-1]
        # In some games 0-1 is a move, and a move of a user's game may have a comma in it.
        if last not in self.results or self.is_move(last) or self.is_move(word.lower()):
            return text
        return trimmed.removesuffix(last)

    def is_move(self, word: str) -> bool:
        """Whether a word in lower case could be a move in some position."""
        return word in self._name_set

    def candidates(self, flipped: bool, typed: str, numbers: Collection[int]) -> Collection[int]:
        """The legal moves that a word may mean, where naming them all would be slow."""
        return numbers

    def find_move(self, key: int, flipped: bool, typed: str, legal: Collection[str]) -> str | None:
        """Which of the legal moves a word from `split_moves` means."""
        return typed if typed in legal else None

    def explain_illegal(self, key: int, move: str) -> str:
        """Why `move` is not among the moves of an unfinished position, if that can be said."""
        return ""

    # Optional: reading game records.

    unwritten: str | None = None
    """A move that records may leave out, where it is the only one."""

    def sgf(self) -> Sgf | None:
        return None

    def other_rules(self, tags: Mapping[str, str]) -> str | None:
        """The name of a tag, in lower case as all are, which says that a game has other rules."""
        return None

    # Optional: what a key leaves out.

    def flip_board(self, board: str) -> str:
        """The same position with the colours reversed."""
        return board

    def flip_move(self, move: str) -> str:
        return move

    def with_lead(self, board: str, lead: int) -> str:
        """A board that also says by how many points its mover leads."""
        return board

    def with_clock(self, board: str, clock: int, move_number: int) -> str:
        """In a game with a Clock: a board that also says how it stands."""
        return board

    # Optional: showing.

    players = PLAYERS

    clicking = ""
    """How to make a move on the board, where that is not plain to see."""

    def deciding(self, key: int) -> Collection[int]:
        """Of a game that is over: the line or chain that ended it, as indices of its places."""
        return ()

    def route(self, scene: Scene, move: str, after: str) -> Sequence[str]:
        """The places to click for a move that leads to the board `after`; none, if it has none."""
        return scene.named_in(move)

    def details(self) -> Sequence[Detail]:
        return ()

    def build_detail(self) -> Callable[[int, int], int] | None:
        """A kernel `(key, number)`, which gives the value of a Detail."""
        return None

    # What follows from the above.

    def board(self, key: int) -> str:
        out = [0] * self.max_text
        return bytes(out[: self.write(key, out, 0)]).decode()

    def move(self, key: int, number: int) -> str:
        if self.write_move is None:
            return self.names[number]
        out = [0] * self.max_name
        return bytes(out[: self.write_move(key, number, out, 0)]).decode()

    @cached_property
    def write(self) -> Writer:
        return self.build_write()

    @cached_property
    def write_move(self) -> MoveWriter | None:
        return self.build_write_move()

    @cached_property
    def names(self) -> Sequence[str]:
        """Empty if a move's name depends on the position."""
        return self.move_names()

    @cached_property
    def _name_set(self) -> frozenset[str]:
        return frozenset(self.names)

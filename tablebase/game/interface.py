"""What a game must provide. The solver, `probe` and `verify` all work from this alone."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from .kernel import Buffer
from .scene import Scene

if TYPE_CHECKING:
    from .search import Tactics

# Outcomes, for the side to move. The first three index VALUES.
LOSS, DRAW, WIN, ONGOING = range(4)
VALUES = ("loss", "draw", "win")
PLAYERS = ("first", "second")

KEY_BITS = 63
_REMEMBERED = 512  # positions

WORD = r"""[^\s,;\[\]()'"]+"""
_MOVE_NUMBER = r"(?<!\S)\d+\.+(?=\s+(?!\d+\.)\S|[a-z])"
"""Only where a move follows: `3. 3. 2.` may be moves that were printed as decimals."""


class Kernels(NamedTuple):
    """A game's rules over keys. See `kernel.py` for what these functions may use."""

    outcome: Callable[[int], int]
    """LOSS, DRAW or WIN for the side to move if the game is over, else ONGOING."""

    children: Callable[[int, Buffer, Buffer, int], int]
    """`(key, keys, moves, at)`: store each child and its move from `at` on; return the end.

    Called only while the game is ONGOING, when there is at least one move. It may write one
    slot past the end, which lets it skip an illegal move without a branch.
    """

    canonical: Callable[[int], int]
    """The least key of this one's class. Without cycles, symmetries must fix the start."""

    weight: Callable[[int], int]
    """How many positions are in this one's class."""

    text: Callable[[int, Buffer, int], int]
    """`(key, out, at)`: store the board as ASCII from `at` on; return the end."""

    next_image: Callable[[int], int]
    """Another position of this one's class. `weight` steps visit them all, and come round."""

    read: Callable[[Buffer, int, int], int] | None = None
    """`(letters, start, end)`: a quick `parse_board`, or -1 for any text that it is unsure of.

    It need not test legality, as long as no illegal board gets the key of a legal one.
    """

    name: Callable[[int, int, Buffer, int], int] | None = None
    """`(key, move, out, at)`: as `text`, for a game whose moves are too many for `move_names`."""

    detail: Callable[[int, int], int] | None = None
    """`(key, number)`: the value of a Detail."""

    score: Callable[[int], int] | None = None
    """In a game with scores: the margin for the side to move, once the game is over."""


class Step(NamedTuple):
    """What a move does."""

    child: int
    gain: int
    again: bool


class _Steps(Protocol):
    def __call__(self, key: int, turn: int | None = None) -> Mapping[str, Step]: ...


class Detail(NamedTuple):
    """A column of a game's own, in a full table."""

    name: str
    meaning: str
    number: int
    texts: Sequence[str] | None
    """What each value stands for; None if they are false and true."""


class Clock(NamedTuple):
    """A rule that the table ignores, by which a draw can be claimed after so many plies."""

    name: str
    plies: int


class SizeEstimate(NamedTuple):
    """The likely size of each slice, without solving."""

    positions: Sequence[int]
    method: str
    """`formula`, `listed`, `sampled`, `fitted` or `upper bound`."""
    classes: Sequence[int] | None = None
    """Needed only where many positions are their own mirror images."""


class PositionError(Exception):
    """Why a board cannot be looked up."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind
        """`malformed`, `illegal` or `unreachable`; `not` if it is in another table; `unknown`."""
        self.shapeless = kind in ("malformed", "unknown")
        """It may be no board at all."""


class Game(ABC):
    """One variant of a game.

    A position is one integer, its key. The bits from `stage_shift` up hold its stage, and the
    positions of one stage are a slice. Every move raises the stage, unless this is a CyclicGame.
    """

    variant: str
    rules: str
    notation: str
    symmetry: str
    """The symmetries in words, to follow "the same up to"."""
    symmetry_order: int

    key_version = 1
    """Raise this when the meaning of a key changes: stored tables depend on it."""
    stage_shift: int
    last_stage: int
    max_step = 1
    """The most that one move can raise the stage."""
    from_movers_side = False
    """Keys hold no colours. Otherwise the first player moves at the even stages."""

    cycles = False
    endgame = False
    """The table is every position of some material, and `start` is only an example."""
    rules_sha256: str | None = None
    """Of the file that holds a user's own game."""
    moves_checksum: int | None = None
    """Of such a game's names of moves and its passes, which `key_version` leaves out."""

    max_score: int | None = None
    """The largest margin, in a game with scores."""
    effect_bits = 0
    """So many low bits of a move's number hold twice its gain, plus 1 if its player moves again."""
    gains = False
    """Keys leave out the points already won."""
    extra_turns = False
    uneven = False
    """One position arises at few plies, and its stage says little about which."""
    players = PLAYERS
    mates = False
    """Players also count a depth as "mate in N"."""
    clock: Clock | None = None

    row_bytes = 0.8, 9.0
    """Of a lean and of a full table, for estimates."""
    relative_time = 1.0
    """The time of a solve, against that of a typical game of its kind and size."""

    start: int
    max_moves: int
    """Work is cut up by this. Only a game that raises `move_limit` may exceed it, and rarely."""
    max_text: int
    max_name = 0

    move_pattern = WORD
    """Matches one move, or one word that is no move. Polars reads it too: no look-around."""

    @property
    def kernel_id(self) -> str:
        """Variants with the same one share their compiled code."""
        return self.variant

    @property
    def move_limit(self) -> int:
        """The room that `children` needs. Rather than outgrow it, it raises an InputError."""
        return self.max_moves

    @property
    def key_bits(self) -> int:
        return self.stage_shift + self.last_stage.bit_length()

    @property
    def fits_key(self) -> bool:
        """Only such a game can have a table. Any other can still be counted and sampled."""
        return self.key_bits <= KEY_BITS

    @cached_property
    def kernels(self) -> Kernels:
        return self.build_kernels()

    @abstractmethod
    def build_kernels(self) -> Kernels:
        """The rules, with this variant's sizes as constants."""

    @cached_property
    def tactics(self) -> "Tactics":
        return self.build_tactics()

    def build_tactics(self) -> "Tactics":
        """The game as the prover sees it. By default, that is its kernels and nothing more."""
        from .search import from_kernels

        return from_kernels(self)

    def endings(self) -> Sequence[str]:
        """Endgame tables at which a search may stop, the most useful first."""
        return [*self.smaller(), *dict.fromkeys(self.borrowed().values())]

    def theorem(self) -> str:
        """What is known of this variant's result with no search, and the argument."""
        return ""

    def move_names(self) -> Sequence[str]:
        """The notation of each move number. Of equally good moves, the lowest is preferred."""
        return ()

    def parse_board(self, text: str) -> int:
        """The key of a board as people type it. Raises PositionError.

        A game overrides either this or `parse_position`.
        """
        return self.parse_position(text)[0]

    def parse_position(self, text: str) -> tuple[int, int]:
        """The key, and the turn: 0 or 1 for the side to move, in the text's own colours."""
        key = self.parse_board(text)
        return key, self.to_move(key) or 0

    def turned(self, key: int, turn: int | None) -> bool:
        """Whether the user's colours are the reverse of the key's."""
        return turn not in (None, self.to_move(key) or 0)

    def turned_board(self, board: str) -> str:
        """The same position with the colours reversed."""
        return board

    def turned_move(self, move: str) -> str:
        return move

    def find_move(self, key: int, turn: int, typed: str, legal: Collection[str]) -> str | None:
        """Which of the legal moves a word from `split_moves` means."""
        return typed if typed in legal else None

    def explain_illegal(self, key: int, move: str) -> str:
        """Why `move` is not among the moves of an unfinished position, if that can be said."""
        return ""

    def banked(self, board: str) -> int | None:
        """The mover's lead in points already won, if a sound board's text gives it."""
        return None

    def with_banked(self, board: str, lead: int) -> str:
        """The inverse of `banked`."""
        return board

    def read_clock(self, board: str) -> int:
        """The plies on the `clock` that a sound board's text says have passed."""
        return 0

    def resets_clock(self, move: str) -> bool:
        return False

    def details(self) -> Sequence[Detail]:
        return ()

    def home(self, stage: int) -> str | None:
        """The variant whose table holds a stage; None if its games are all over, or all drawn."""
        return self.variant

    def table_of(self, stage: int) -> str | None:
        """As `home`, but also for a stage that has a table and needs none."""
        return self.home(stage)

    def smaller(self) -> Sequence[str]:
        """Variants whose tables are part of this one's, the largest first."""
        return ()

    def borrowed(self) -> Mapping[int, str]:
        """The stages of other variants' tables that one move can reach, with their homes."""
        return {}

    @abstractmethod
    def census(self, *, sample: bool) -> SizeEstimate:
        """Positions per stage. With `sample`, spend up to a second or two on a closer figure."""

    def held_bytes(self) -> int:
        """The memory that the rules themselves take during a solve, if it is much."""
        return 0

    def split_line(self, text: str) -> tuple[str, str]:
        """A board, and any moves that its notation lets follow it."""
        return text, ""

    def split_moves(self, text: str) -> list[str]:
        """A list of moves as people type it, cut into single moves in our notation."""
        return re.findall(self.move_pattern, re.sub(_MOVE_NUMBER, " ", text.lower()))

    def is_move(self, word: str) -> bool:
        """Whether a word in lower case could be a move in some position."""
        return word in self._name_set

    def cell_names(self) -> Sequence[str]:
        """The parts of a board in the order of its text, for files that give each a column."""
        return ()

    @abstractmethod
    def scene(self, board: str, turn: int) -> Scene:
        """How a board looks. It is as `text` writes it, and `turn` says who is to move."""

    def route(self, scene: Scene, move: str, after: str) -> Sequence[str]:
        """The places to click for a move that leads to the board `after`; none, if it has none."""
        return scene.named_in(move)

    def outcome(self, key: int) -> int:
        return self.kernels.outcome(key)

    def moves(self, key: int, turn: int | None = None) -> dict[str, int]:
        """Each legal move's notation and the key that it leads to, in order of preference."""
        return {name: step.child for name, step in self.steps(key, turn).items()}

    @cached_property
    def steps(self) -> "_Steps":
        """What each legal move does. Remembered, since each click replays the game so far."""
        return lru_cache(_REMEMBERED)(self._list_steps)

    def _list_steps(self, key: int, turn: int | None = None) -> Mapping[str, Step]:
        if self.outcome(key) != ONGOING:
            return {}
        keys, moves = [0] * (self.move_limit + 1), [0] * (self.move_limit + 1)
        end = self.kernels.children(key, keys, moves, 0)
        pairs = sorted(zip(moves[:end], keys[:end], strict=True))
        mask = (1 << self.effect_bits) - 1
        return {
            self.name(key, move, turn): Step(int(child), (move & mask) >> 1, bool(move & mask & 1))
            for move, child in pairs
        }

    def name(self, key: int, move: int, turn: int | None = None) -> str:
        name = self.stored_name(key, move)
        return self.turned_move(name) if self.turned(key, turn) else name

    def stored_name(self, key: int, move: int) -> str:
        """In the key's own colours."""
        if not self.kernels.name:
            return self.names[move]
        out = [0] * self.max_name
        return bytes(out[: self.kernels.name(key, move, out, 0)]).decode()

    def text(self, key: int, turn: int | None = None) -> str:
        out = [0] * self.max_text
        board = bytes(out[: self.kernels.text(key, out, 0)]).decode()
        return self.turned_board(board) if self.turned(key, turn) else board

    def to_move(self, key: int) -> int | None:
        """An index into PLAYERS, or None if keys hold no colours."""
        return None if self.from_movers_side else key >> self.stage_shift & 1

    def slice_name(self, stage: int) -> str:
        return str(stage).zfill(max(2, len(str(self.last_stage))))

    @cached_property
    def names(self) -> Sequence[str]:
        """Empty if a move's name depends on the position."""
        return self.move_names()

    @cached_property
    def _name_set(self) -> frozenset[str]:
        return frozenset(self.names)

"""What a game must provide. Everything else in the product works from this alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from .clock import Clock
from .codec import Codec
from .derive import on_keys
from .index import Endgame, Index
from .logic import AnyLogic, KeyLogic
from .notation import Notation
from .placement import Placement
from .search import Heuristics, Lemmas
from .size import Costs, SizeEstimate


class Fingerprint(NamedTuple):
    """What a dataset records of its rules, to notice when they have changed."""

    key_encoding: int
    rules_sha256: str | None = None
    moves_checksum: int | None = None
    openspiel: str | None = None


class Game(ABC):
    """One variant of a game. Making one must be quick, so kernels are built only on use."""

    # Required.

    variant: str
    rules: str
    """In words, for the data card."""
    codec: Codec
    notation: Notation
    max_moves: int
    """Work is cut up by this. Only a game that raises `move_limit` may exceed it, and rarely."""

    @abstractmethod
    def build_logic(self) -> AnyLogic:
        """The rules, with this variant's sizes as constants.

        A kernel is compiled at one width. So a board's kernels must be made anew on each call.
        """

    @abstractmethod
    def build_start(self) -> int:
        """Its key."""

    def estimate_size(self, *, sample: bool) -> SizeEstimate:
        """Required unless there is an Index. With `sample`, it may take a second or two."""
        assert self.index
        if self.endgame and self.codec.fits_key:
            return self.index.count_legal(sample=sample)
        return self.index.upper_bound()

    # Optional: the kind of game.

    max_score: int | None = None
    """The largest margin, in a game with scores."""
    has_halves = False
    """Its margins count half points everywhere, until `points` converts one for people."""
    subtitle = ""
    """What sets it apart in its family, where its name does not say so plainly."""
    shares_points = False
    """At its end, the two sides' points add up to `max_score`."""
    index: Index | None = None
    """If a position can repeat, or the table is an Endgame."""
    endgame: Endgame | None = None
    clock: Clock | None = None
    """Its players count "mate in N", and draw by the fifty-move rule. It needs an Index."""

    # Optional: for the word-parallel solver, and for counting with no table.

    def build_placement(self) -> Placement | None:
        """If stones are only ever added, and the game ends when a side holds some set of cells."""
        return None

    # Optional: for the prover.

    shows_line = False
    """A win is a line of threats that a player would want to see. Its Heuristics know WINNING."""

    def build_lemmas(self) -> Lemmas:
        return Lemmas()

    def build_heuristics(self) -> Heuristics:
        return Heuristics()

    def build_timed(self) -> "Game | None":
        """The same game with scores, by which a search finds the quickest win.

        The winner scores 1, and 1 more for each stage that is left.
        """
        return None

    def endgame_tables(self) -> Sequence[str]:
        """Those at which a search may stop, the most useful first."""
        if not self.endgame:
            return ()
        return [*self.endgame.subtables(), *dict.fromkeys(self.dependencies.values())]

    def endgame_codec(self) -> Codec | None:
        """The keys of those tables, if they differ from this game's or must be built anew."""
        return None

    # Optional: for estimates and the compiler.

    costs = Costs()

    def theorem(self) -> str:
        """What is known of this variant's result with no search, and the argument."""
        return ""

    @property
    def kernel_id(self) -> str:
        """Variants with the same one share their compiled code."""
        return self.variant

    @property
    def move_limit(self) -> int:
        """The room that moves need. Rather than outgrow it, the rules raise an InputError."""
        return self.max_moves

    # What follows from the above.

    @cached_property
    def start(self) -> int:
        return self.build_start()

    @cached_property
    def key_logic(self) -> KeyLogic:
        return on_keys(self.build_logic(), self.codec, self.max_score)

    @cached_property
    def placement(self) -> Placement | None:
        """None also where the board is too large to make use of one."""
        placement = self.build_placement() if self.codec.fits_key else None
        return placement if placement and placement.has_small_halves else None

    @property
    def extra_turns(self) -> bool:
        """Whether keys tell the mover, and the ply does not."""
        return self.codec.keeps_turn and self.key_logic.effect_bits > 0

    @property
    def dependencies(self) -> Mapping[int, str]:
        return self.endgame.dependencies() if self.endgame else {}

    def points(self, margin: int) -> float:
        """A margin as people count it. A whole one is an int."""
        if not self.has_halves:
            return margin
        return margin / 2 if margin & 1 else margin // 2

    def totals(self, key: int) -> tuple[int, int] | None:
        """Of a game that is over: the points of the side to move, and the other's."""
        if not (self.shares_points and self.max_score):
            return None
        margin = int(self.key_logic.result(key))
        return (self.max_score + margin) // 2, (self.max_score - margin) // 2

    def table_of(self, key: int) -> str | None:
        """The variant whose table holds a position, if any does."""
        if self.endgame:
            return self.endgame.table_of(key >> self.codec.stage_shift)
        return self.variant

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.codec.version)


class CustomGame(Game):
    """A game from a user's file. It has no family, and never leaves this machine."""

    @abstractmethod
    def last_mover_never_wins(self) -> bool:
        """The sign of the commonest mistake in such rules."""

"""What `prove` is asked, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...game.position import Hints
from ...game.value import Value
from ...store.dataset import StoredDataset


@dataclass(frozen=True, kw_only=True)
class Request:
    certificate: bool = True
    force: bool = False
    fifty_move: bool = True
    openings: bool = False
    hints: Hints = field(default_factory=dict)
    hinted_by: Sequence[str] = ()
    """The arguments that name their file, and the board that its lines are played from."""
    cluster: str | None = None
    book: int | None = None
    """Its plies."""


@dataclass
class Proved:
    """What is known of a position, for the side to move."""

    value: Value
    best_move: str | None = None
    positions: int | None = None
    """That this run searched; None if it had no need to."""
    seconds: float = 0.0
    folder: StoredDataset | None = None
    stopped: str | None = None
    """Why it is unfinished."""
    category: int | None = None
    """Under the fifty-move rule, in a game that has it."""
    dtz: int | None = None
    line: list[str] | None = None
    """In a game that shows one: a game to its end, if either side wins."""
    openings: dict[str, Value] = field(default_factory=dict)
    """If they were asked for: what each move gets."""

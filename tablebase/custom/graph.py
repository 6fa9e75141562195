"""A user's game as arrays, with an entry for each position.

key:  | stage | the position's number, 32 bits |
"""

from typing import NamedTuple

from ..array_types import Array

SHIFT = 32
NUMBER = (1 << SHIFT) - 1


class Facts(NamedTuple):
    start: int
    cycles: int
    keeps_turn: int
    max_step: int
    graph_checksum: int
    max_score: int
    """-1 in a game with no scores."""
    extra_turns: int
    moves_checksum: int
    """Of what the other checksum leaves out: the names of moves, and the passes."""
    has_halves: int
    """Scores are then in half points."""


class Graph(NamedTuple):
    facts: Array
    """The fields of Facts."""
    keys: Array
    outcomes: Array
    scores: Array
    classes: Array
    """The number of the least image."""
    passes: Array
    starts: Array
    counts: Array
    """With `starts`, which of the `children` are this position's."""
    children: Array
    text_offsets: Array
    text_bytes: Array
    name_lines: Array
    """Which of the texts below has this position's moves, with spaces between them."""
    name_offsets: Array
    name_bytes: Array

"""What a game may tell a search, beyond its rules. All of it is optional.

These kernels take a Logic's boards; with a KeyLogic, `own` is the key and `other` is 0. They only
ever run compiled. With up to 64 bits their integers are the machine's, so a right shift of a full
word must be masked.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from .kernel import Buffer, kernel
from .logic import Board, Child

UNIT = 16
"""One point of `evaluate`; and the cost that counts as one more position to prove."""
NO_TT = -1
"""The `lookahead` of a board that is quicker to search again than to look up."""
WINNING = -(1 << 14) - 1
"""As the bound given to `Heuristics.prepare`: the lemmas show a win, so put its move first."""

Bounds = tuple[int, int]
"""The least and the most that the side to move can still gain."""
Prepare = Callable[[int, int, int, Buffer], None]
Order = Callable[[Board, int, Child, int, Buffer], int]


class Lemmas(NamedTuple):
    """Claims about the game that a proof rests on. None of them can add a move."""

    names: Sequence[str] = ()
    """As the manual has them. `verify` lists them."""

    bounds: Callable[[int, int], Bounds] | None = None
    """Asked only while the result is OPEN. With cycles, mirror images must get the same."""

    prune: Callable[..., int] | None = None
    """Takes the arguments of `Logic.legal`, and gives a mask that is ANDed with its answer.

    A move may be left out if it gets no more than another, or than the lower bound. Where
    positions can repeat, only the second reason holds.
    """

    equivalent: Callable[[int, int], Board] | None = None
    """The same for boards of one value, such as mirror images."""

    draws: bool = True
    """False spares proof numbers a second search, for a draw that cannot be."""
    repeats: bool = True
    """False if no position can repeat, although the game has an Index."""
    memo_bytes: int = 0
    """What their Memos may take."""
    glance: Callable[[int, int, int, Buffer], tuple[int, int, int]] | None = None
    """`(own, other, attacks, notes)`: the bounds and the mask at once, for a CellNetwork.

    They may be weaker than those above, and may leave notes for the network's `describe`.
    """
    quick_prune: Callable[..., int] | None = None
    """In place of a dear `prune`, where the mover has to win. Few of its moves are ever tried."""


class Network(NamedTuple):
    """A small neural network that says how hard a win looks after each move.

    It is for a game with cycles, and no gains or extra turns. Each move's number is a place, and
    the inputs say which kinds of thing stand on each. `benchmarks/train.py` learns the weights.
    """

    weights: Path
    """Named as the module that builds this is, so that compiled code follows a change in it."""
    images: Sequence[Sequence[int]]
    """Where each symmetry sends each place."""
    kinds: int
    sets: tuple[int, int]
    """Of units in each hidden layer. A set has one for each symmetry."""
    inputs: Callable[[int, int, int, Buffer], int]
    """`(own, other, bound, out)`: list each `kind * places + place`, and return how many."""
    bound: int
    """It serves the claims that one player or the other gets so much, which must be above 0."""


NODES, END_OF_VIEWS, CELLS = range(3)
"""A description for a CellNetwork: how many nodes, where it ends, each node's cell, and views."""


@kernel
def view_of(node: int, kind: int, links: int) -> int:
    """The word that begins a view. Its links follow."""
    return node | (kind << 16) | (links << 32)


@kernel
def link_to(node: int, weight: int) -> int:
    return node | (weight << 16)


class CellNetwork(NamedTuple):
    """A graph network that says how large the proof of a win looks, and which moves matter.

    It is for a game in which a move's number is the cell that gets a stone. Its nodes are empty
    cells, and each has views of some others. `benchmarks/train_cells.py` learns the weights.
    """

    weights: Path
    kinds: int
    """Of views."""
    describe: Callable[[int, int, int, int, Buffer, Buffer], None]
    """`(own, other, kept, attacks, notes, out)`. A defender's kept moves must all be nodes."""
    room: int
    """The most words of a description."""
    layers: int = 4
    notes: int = 1
    """How many integers `Lemmas.glance` may write."""
    inflation: int = 8
    """How many positions of a guess are added for each that an attack has taken. With more, the
    search turns sooner to other attacks.
    """
    trusted: int = 48
    """The doublings of a proof that it is believed up to. If both sides' wins look larger, it only
    cannot tell who wins, and proof numbers take over.
    """
    sees_all: bool = False
    """`Lemmas.glance` finds all that the other lemmas would. Proof numbers and the checker then go
    by the glance too, with no tables, and take their order of moves from the network.
    """


class Heuristics(NamedTuple):
    """Guesses that steer a search. They can change its time, and never its answer."""

    order: Order | None = None
    """`(board, move, child, mask, notes)`: a cost. Cheaper moves are tried first.

    `mask` has this move and the others of its group that are kept.
    """

    prepare: Prepare | None = None
    """`(own, other, bound, notes)`: called once before a board's moves are ordered."""
    notes: int = 1
    """How many integers `prepare` may write."""

    lookahead: Callable[[int, int], int] | None = None
    """NO_TT, or how many plies alpha-beta should look ahead to order the moves."""
    evaluate: Callable[[int, int], int] | None = None
    """A guess at the value, in UNITs."""

    proof_numbers: bool = False
    """Prefer them to alpha-beta, if the game has no cycles, scores or extra turns."""
    focus: int = 100
    """The percentage of a board's open moves, the cheapest, that proof numbers work on at a time.

    At 100, every move is also given a first look, by `Lemmas.bounds` and `evaluate`.
    """
    leaf_nodes: int = 1 << 18
    """Positions that the checker may visit at a leaf of a proof: about a tenth of a second."""
    horizon: int = 4
    """With cycles, the depth of the first pass."""
    network: Network | None = None
    cell_network: CellNetwork | None = None
    """With proof numbers, which take over where its own search finds no win for either side."""
    headway: Callable[[int], int] | None = None
    """Of a key, in plain Python. A lemma may give a win and no distance. The winner then takes the
    move that makes most headway. Among cycles, that must bring the end nearer."""

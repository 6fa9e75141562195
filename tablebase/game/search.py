"""A game as a search sees it: compact states, the moves that matter, and hints.

A state is two integers, `own` and `other`, seen from the side to move. Values are for that side:
-1, 0 or 1, or in a game with scores the margin still to be gained.

These kernels only ever run compiled. With up to 64 `bits` their integers are the machine's, so a
right shift must be masked, and a constant must go through `signed` or a `ConstArray`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .interface import DRAW, ONGOING, Game
from .kernel import Buffer, ConstArray, buffer, count_bits, kernel, lowest_bit

ALPHA_BETA, PROOF_NUMBERS, CYCLIC = "alpha-beta", "proof numbers", "alpha-beta with cycles"

FIELDS = 4
"""Integers that `offer` writes for each move."""
UNIT = 16
"""One point of an `estimate`; and the cost that counts as one more position to prove."""
NO_TT = -1
"""The `effort` of a state that is quicker to search again than to recall. ALPHA_BETA only."""

Pair = tuple[int, int]


@kernel
def offer(out: Buffer, at: int, own: int, other: int, effect: int, cost: int) -> int:
    """List a move by its child. `effect` is twice its gain, plus 1 if its player moves again."""
    out[FIELDS * at], out[FIELDS * at + 1] = own, other
    out[FIELDS * at + 2], out[FIELDS * at + 3] = effect, cost
    return at + 1


@kernel
def _as_it_is(own: int, other: int) -> Pair:
    return own, other


@kernel
def _nothing(own: int, other: int) -> int:
    return 0


class Tactics(NamedTuple):
    """A proof rests on `enter`, `bounds`, `moves` and the tables. The rest only steers a search."""

    bits: int
    enter: Callable[[int], tuple[int, int, int]]
    """In plain Python: an unfinished key's state, and the mover's points that this leaves out."""

    bounds: Callable[[int, int, int], Pair]
    """`(own, other, wanted)`: the least and the most that the value can be; equal at the end.

    It may skip work that could not show whether the value reaches `wanted`.
    """

    moves: Callable[[int, int, Buffer], int]
    """`(own, other, out)`: `offer` the moves, where `bounds` differ, and return how many.

    One may be left out if it gets no more than another, or than the lower bound. Moves of a lower
    cost are tried first.
    """

    identity: Callable[[int, int], Pair] = _as_it_is
    """Equal for states that are mirror images, where that is worth finding out."""
    effort: Callable[[int, int], int] = _nothing
    """NO_TT, or how many plies to look ahead in ordering the moves."""
    estimate: Callable[[int, int], int] = _nothing
    """A guess at the value, in UNITs."""
    table_stage: Callable[[int, int], int] = _nothing
    """The state's stage in the game's `endings`."""
    table_key: Callable[[int, int], int] = _nothing
    """Its key there, if one of them has that stage."""

    method: str = ALPHA_BETA
    """PROOF_NUMBERS needs players who alternate, and no scores. CYCLIC allows for cycles."""
    lemmas: Sequence[str] = ()
    """The names, as the manual has them, of what `bounds` and `moves` add to the rules."""
    leaf_nodes: int = 1 << 18
    """Positions that a plain search may visit at a leaf of a proof: about a tenth of a second."""
    draws: bool = True
    """False spares proof numbers a second search, for a draw that cannot be."""
    horizon: int = 4
    """With cycles, the depth of the first pass."""


def signed(number: int, bits: int) -> int:
    """A constant as the kernels of so many bits must hold it."""
    return number - (number >> 63 << 64) if bits <= 64 else number


def least_pair(images: Sequence[Sequence[int]], most: int) -> Callable[[int, int], Pair]:
    """An `identity` for two bitboards, from each symmetry's cells; up to so many stones."""
    cells, order = len(images[0]), len(images)
    targets = ConstArray(cell for image in images for cell in image)

    @kernel
    def image(stones: int, number: int) -> int:
        found = 0
        while stones:
            found |= 1 << targets[number * cells + lowest_bit(stones)]
            stones &= stones - 1
        return found

    @kernel
    def identity(own: int, other: int) -> Pair:
        first, second = own, other
        for number in range(order if count_bits(own | other) <= most else 0):
            lead = image(own, number)
            if lead <= first:
                rest = image(other, number)
                if lead < first or rest < second:
                    first, second = lead, rest
        return first, second

    return identity


def from_kernels(
    game: Game, cost: Callable[[int], int] | None = None, ending: Game | None = None
) -> Tactics:
    """A state is a key and 0. `cost` rates a child.

    `ending` has the keys of the game's `endings`, if they differ from its own in more than width.
    """
    outcome, children, canonical = game.kernels[:3]
    shift, mask = game.stage_shift, (1 << game.effect_bits) - 1
    room = max(game.move_limit + 1, 1024)  # enough for every variant that shares this compiled code
    top, table_shift = game.max_score or 1, (ending or game).stage_shift
    score = game.kernels.score if game.max_score is not None else None
    final = score or kernel(lambda key: outcome(key) - DRAW)
    # By default, the move that gets the furthest.
    forwards = int(not game.cycles)
    rate = cost or kernel(lambda child: -forwards * (child >> shift))
    stored = ending.kernels.canonical if ending else canonical

    @kernel
    def bounds(key: int, _: int, wanted: int) -> Pair:
        if outcome(key) == ONGOING:
            return -top, top
        return final(key), final(key)

    @kernel
    def moves(key: int, _: int, out: Buffer) -> int:
        numbers = buffer(room)
        count = children(key, out, numbers, 0)
        for at in range(count - 1, -1, -1):  # backwards, since this spreads them out in place
            effect = numbers[at] & mask
            offer(out, at, out[at], 0, effect, rate(out[at]) - (effect >> 1))
        return count

    return Tactics(
        bits=64 if game.fits_key else max(game.key_bits, 65),
        enter=lambda key: (key, 0, 0),
        bounds=bounds,
        moves=moves,
        identity=kernel(lambda key, _: (canonical(key), 0)),
        table_stage=kernel(lambda key, _: key >> shift),
        table_key=kernel(
            lambda key, _: stored(key >> shift << table_shift | key & (1 << shift) - 1)
        ),
        method=CYCLIC if game.cycles else ALPHA_BETA,
    )

"""Chopsticks: tap fingers onto the other player's hands, until both are dead."""

import re
from collections.abc import Sequence

from tablebase.game.family import Family, Options
from tablebase.game.index import CyclicGame, Ranking, one, same
from tablebase.game.interface import LOSS, ONGOING, Kernels, PositionError
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.scene import Piece, Place, Scene

_DASH, _SLASH, _ZERO = b"-/0"
_MAX_MOVES = 16  # and as many can lead to one position


@kernel
def _pair(one_hand: int, other_hand: int) -> int:
    """A player's hands, as two octal digits."""
    return min(one_hand, other_hand) << 3 | max(one_hand, other_hand)


@kernel
def _outcome(key: int) -> int:
    return ONGOING if key >> 6 else LOSS


@kernel
def _text(key: int, out: Buffer, at: int) -> int:
    for hand in range(4):
        out[at + 2 * hand] = _ZERO + (key >> 9 - 3 * hand & 7)
    out[at + 1], out[at + 3], out[at + 5] = _DASH, _SLASH, _DASH
    return at + 7


@kernel
def _rank(key: int) -> tuple[int, int]:
    return 0, key


@kernel
def _add(page: int, tail: int) -> int:
    return page + tail


@kernel
def _passed(key: int) -> int:
    return (key & 63) << 6 | key >> 6


class Chopsticks(CyclicGame):
    """A key is the mover's hands, then the other's."""

    symmetry, symmetry_order = "nothing", 1
    stage_shift, last_stage = 12, 0
    start, max_moves, max_text = 0o1111, _MAX_MOVES, 7
    notation = (
        "A board is the mover's hands, then the other's: 1-2/0-4. The move 1x4 taps the hand of 4 "
        "with the hand of 1, and 0-3 moves the mover's fingers to make those hands."
    )

    def __init__(self, rollover: bool) -> None:
        self._rollover = rollover
        self.variant = "chopsticks" + "-rollover" * rollover
        self.rules = (
            "Each player starts with one finger on each hand. A move adds a live hand's fingers to "
            "a live enemy hand, or shares out one's own anew, at most 4 a hand and not as a mere "
            "swap. "
            + ("Sums wrap at 5, and a hand of 0 is dead. " if rollover else "A hand of 5 dies. ")
            + "A player with two dead hands loses, and endless play is a draw."
        )

    def build_kernels(self) -> Kernels:
        rollover = self._rollover

        @kernel
        def children(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
            low, high, their_low, their_high = key >> 9, key >> 6 & 7, key >> 3 & 7, key & 7
            for hand in range(1, 5):
                for target in range(1, 5):
                    if hand in (low, high) and target in (their_low, their_high):
                        hit = (hand + target) % 5 if rollover or hand + target < 5 else 0
                        keys[at] = _pair(hit, their_low + their_high - target) << 6 | key >> 6
                        moves[at] = hand * 5 + target
                        at += 1
            for left in range(max(low + high - 4, 0), (low + high >> 1) + 1):
                if left != low:
                    keys[at] = (key & 63) << 6 | _pair(left, low + high - left)
                    moves[at] = 25 + left * 5 + low + high - left
                    at += 1
            return at

        return Kernels(_outcome, children, same, one, _text, same)

    def build_ranking(self) -> Ranking:
        children = self.kernels.children

        @kernel
        def parents(key: int, keys: Buffer, at: int) -> int:
            # A move changes one player's hands, so try every pair that each may have had.
            after, moves = buffer(_MAX_MOVES), buffer(_MAX_MOVES)
            for high in range(1, 5):
                for low in range(high + 1):
                    pair = _pair(low, high)
                    for parent in ((key & 63) << 6 | pair, pair << 6 | key >> 6):
                        for move in range(children(parent, after, moves, 0)):
                            if after[move] == key:
                                keys[at] = parent
                                at += 1
            return at

        return Ranking(_rank, _add, _add, parents, _passed)

    def groups(self) -> Sequence[Sequence[int]]:
        return [[0]]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, 0o4444 + 1

    def slice_name(self, stage: int) -> str:
        return "all"

    def move_names(self) -> Sequence[str]:
        return [f"{a}{sign}{b}" for sign in "x-" for a in range(5) for b in range(5)]

    def parse_board(self, text: str) -> int:
        digits = re.sub(r"[-\s,/|;()\[\]]", "", text)
        if not re.fullmatch("[0-9]{4}", digits):
            raise PositionError("malformed", "it needs four hands, the mover's first")
        hands = list(map(int, digits))
        if max(hands) > 4:
            raise PositionError("illegal", "a hand has at most 4 fingers, and 0 if it is dead")
        return _pair(*hands[:2]) << 6 | _pair(*hands[2:])

    def scene(self, board: str, turn: int) -> Scene:
        places = []
        for hand, fingers in enumerate(re.findall(r"\d", board)):
            side, name = turn ^ hand // 2, f"x{fingers}" if hand // 2 else f"{fingers}x"
            piece = Piece("fingers", "|" * int(fingers) or "-", side, int(fingers))
            badge = 0, 0.8 - 1.6 * side
            places.append(Place(name, hand % 2 * 1.4, (1 - side) * 1.3, "bare", piece, badge))
        return Scene(places, sides=("the bottom hands", "the top hands"))

    def route(self, scene: Scene, move: str, after: str) -> Sequence[str]:
        return (move[:2], move[1:]) if "x" in move else ()


def build(given: Sequence[str]) -> Chopsticks:
    options = Options(given)
    game = Chopsticks(options.flag("rollover"))
    options.finish()
    return game


FAMILY = Family(
    name="chopsticks",
    title="Chopsticks",
    pattern="chopsticks[-rollover]",
    example="chopsticks",
    build=build,
    solves="the whole game",
    known="",
)

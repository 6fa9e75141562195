"""Chopsticks: tap fingers onto the other player's hands, until both are dead."""

import re
from collections.abc import Sequence

from tablebase.game.codec import CyclicCodec
from tablebase.game.family import Family, Options
from tablebase.game.index import Index, Ranking, one_block
from tablebase.game.interface import Game
from tablebase.game.kernel import Buffer, buffer, kernel
from tablebase.game.logic import LOST, OPEN, KeyLogic
from tablebase.game.notation import Notation, Parsed, PositionError, Writer
from tablebase.game.scene import Piece, Place, Scene

_DASH, _SLASH, _ZERO = b"-/0"
_MAX_MOVES = 16  # and as many can lead to one position


class ChopsticksCodec(CyclicCodec):
    """Each hand is an octal digit.

    | the mover's fewer | the mover's more | the other's fewer | the other's more |
    """

    stage_shift, last_stage = 12, 0

    def slice_name(self, stage: int) -> str:
        return "all"


@kernel
def _pair(one_hand: int, other_hand: int) -> int:
    """A player's hands, as two octal digits."""
    return (min(one_hand, other_hand) << 3) | max(one_hand, other_hand)


def logic(rollover: bool) -> KeyLogic:
    @kernel
    def result(key: int) -> int:
        return OPEN if key >> 6 else LOST

    @kernel
    def successors(key: int, keys: Buffer, moves: Buffer, at: int) -> int:
        low = key >> 9
        high = (key >> 6) & 7
        their_low = (key >> 3) & 7
        their_high = key & 7
        for hand in range(1, 5):
            for target in range(1, 5):
                if hand in (low, high) and target in (their_low, their_high):
                    hit = (hand + target) % 5 if rollover or hand + target < 5 else 0
                    keys[at] = (_pair(hit, their_low + their_high - target) << 6) | (key >> 6)
                    moves[at] = hand * 5 + target
                    at += 1
        for left in range(max(low + high - 4, 0), ((low + high) >> 1) + 1):
            if left != low:
                keys[at] = ((key & 63) << 6) | _pair(left, low + high - left)
                moves[at] = 25 + left * 5 + low + high - left
                at += 1
        return at

    return KeyLogic(result, successors)


class ChopsticksIndex(Index):
    max_predecessors = 4 * _MAX_MOVES

    def __init__(self, rollover: bool) -> None:
        self._rollover = rollover

    def groups(self) -> Sequence[Sequence[int]]:
        return [[0]]

    def extent(self, stage: int) -> tuple[int, int]:
        return 1, 0o4444 + 1

    def build_ranking(self) -> Ranking:
        successors = logic(self._rollover).successors

        @kernel
        def predecessors(key: int, keys: Buffer, at: int) -> int:
            # A move changes one player's hands, so try every pair that each may have had.
            after, moves = buffer(_MAX_MOVES), buffer(_MAX_MOVES)
            for high in range(1, 5):
                for low in range(high + 1):
                    pair = _pair(low, high)
                    for parent in (((key & 63) << 6) | pair, (pair << 6) | (key >> 6)):
                        for move in range(successors(parent, after, moves, 0)):
                            if after[move] == key:
                                keys[at] = parent
                                at += 1
            return at

        null_move = kernel(lambda key: ((key & 63) << 6) | (key >> 6))
        return one_block(ChopsticksCodec.stage_shift, predecessors, null_move)


class ChopsticksNotation(Notation):
    max_text = len("1-1/1-1")
    description = (
        "A board is the mover's hands, then the other's: 1-2/0-4. The move 1x4 taps the hand of 4 "
        "with the hand of 1, and 0-3 moves the mover's fingers to make those hands."
    )

    def build_write(self) -> Writer:
        @kernel
        def write(key: int, out: Buffer, at: int) -> int:
            for hand in range(4):
                out[at + 2 * hand] = _ZERO + ((key >> (9 - 3 * hand)) & 7)
            out[at + 1], out[at + 3], out[at + 5] = _DASH, _SLASH, _DASH
            return at + 7

        return write

    def move_names(self) -> Sequence[str]:
        return [f"{a}{sign}{b}" for sign in "x-" for a in range(5) for b in range(5)]

    def parse(self, text: str) -> Parsed:
        digits = re.sub(r"[-\s,/|;()\[\]]", "", text)
        if not re.fullmatch("[0-9]{4}", digits):
            raise PositionError("malformed", "it needs four hands, the mover's first")
        hands = list(map(int, digits))
        if max(hands) > 4:
            raise PositionError("illegal", "a hand has at most 4 fingers, and 0 if it is dead")
        return Parsed((_pair(*hands[:2]) << 6) | _pair(*hands[2:]))

    def scene(self, board: str, turn: int) -> Scene:
        places = []
        for hand, fingers in enumerate(re.findall(r"\d", board)):
            side = turn ^ (hand // 2)
            name = f"x{fingers}" if hand // 2 else f"{fingers}x"
            piece = Piece("fingers", "|" * int(fingers) or "-", side, int(fingers))
            badge = 0, 0.8 - 1.6 * side
            places.append(Place(name, hand % 2 * 1.4, (1 - side) * 1.3, "bare", piece, badge))
        return Scene(places, sides=("the bottom hands", "the top hands"))

    def route(self, scene: Scene, move: str, after: str) -> Sequence[str]:
        return (move[:2], move[1:]) if "x" in move else ()


class Chopsticks(Game):
    max_moves = _MAX_MOVES

    def __init__(self, rollover: bool) -> None:
        self._rollover = rollover
        self.variant = "chopsticks" + ("-rollover" if rollover else "")
        self.rules = (
            "Each player starts with one finger on each hand. A move adds a live hand's fingers to "
            "a live enemy hand, or shares out one's own anew, at most 4 a hand and not as a mere "
            "swap. "
            + ("Sums wrap at 5, and a hand of 0 is dead. " if rollover else "A hand of 5 dies. ")
            + "A player with two dead hands loses, and endless play is a draw."
        )
        self.codec = ChopsticksCodec()
        self.notation = ChopsticksNotation()
        self.index = ChopsticksIndex(rollover)

    def build_logic(self) -> KeyLogic:
        return logic(self._rollover)

    def build_start(self) -> int:
        return 0o1111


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

"""A game's tactics, compiled behind the three functions that every search calls."""

from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from ..game.interface import Game
from ..game.kernel import kernel
from ..game.search import FIELDS, NO_TT, Tactics
from ..jit.compiled import Compiled, stamp_for
from ..jit.pointers import WORD, pointer_to, words
from ..jit.wide import narrow
from ..solve.work.column import Array
from .endgames import ABSENT, entry_of, look_up

# A record is a state as the prover's stack holds it: these words, and then the state's own.
CHECK, TAG, EFFORT, EFFECT, COST, PROOF, DISPROOF = range(7)
HEADER = 8

TAG_BITS = 20
ANY = -(1 << 14)
"""As `wanted`: list the moves unless the value is certain."""

_SEARCHES = f"{__package__}.search"
_BIAS = 1 << 15
_MIXERS = tuple(n - 2**64 for n in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93))

rules: Any = None  # `Compiled` binds this name to each game's Tactics


def _survey(state: int, wanted: int, out: int, endings: int) -> int:
    """The bounds; and if they leave `wanted` open and there is an `out`, the moves."""
    own, other = rules.numbers(state)[0], rules.numbers(state)[1]
    least, most = rules.bounds(own, other, wanted)
    low, high, count = narrow(least), narrow(most), 0
    if low < high and (wanted == ANY or low < wanted <= high):
        entry = entry_of(endings, narrow(rules.table_stage(own, other)))
        value = look_up(entry, narrow(rules.table_key(own, other))) if entry else ABSENT
        if value != ABSENT:
            low = high = value
        elif out:
            count = narrow(rules.moves(own, other, rules.numbers(out)))
    return count << 32 | low + _BIAS << 16 | high + _BIAS


@kernel
def surveyed(answer: int) -> tuple[int, int, int]:
    """The lower bound, the upper bound, and how many moves are listed."""
    return (answer >> 16 & 0xFFFF) - _BIAS, (answer & 0xFFFF) - _BIAS, answer >> 32


@kernel
def _mix(total: int, word: int, mixer: int) -> int:
    total = (total ^ word) * mixer
    total = (total ^ total >> 32 & 0xFFFFFFFF) * mixer
    return total ^ total >> 29 & 0x7FFFFFFFF


def _record(out: int, count: int, records: int, endings: int) -> int:
    """Turn listed moves into records, with two independent hashes of each identity."""
    for i in range(count):
        move, node = out + i * FIELDS * rules.width * WORD, records + i * rules.stride
        listed, record, state = (
            rules.numbers(move),
            words(node),
            rules.numbers(node + HEADER * WORD),
        )
        own, other = state[0], state[1] = listed[0], listed[1]
        record[EFFECT], record[COST] = narrow(listed[2]), narrow(listed[3])
        tabled = entry_of(endings, narrow(rules.table_stage(own, other)))
        record[EFFORT] = NO_TT if tabled else narrow(rules.effort(own, other))
        check = tag = 0
        if record[EFFORT] != NO_TT:
            listed[0], listed[1] = rules.identity(own, other)
            check = tag = 1
            for word in range(2 * rules.width):
                check = _mix(check, words(move)[word], _MIXERS[0])
                tag = _mix(tag, words(move)[word], _MIXERS[1])
        record[CHECK], record[TAG] = check, tag & (1 << TAG_BITS) - 1
    return count


def _estimate(state: int) -> int:
    return narrow(rules.estimate(rules.numbers(state)[0], rules.numbers(state)[1]))


class Claim(NamedTuple):
    """That the side to move in a position, where the game goes on, can get at least so much."""

    key: int
    bound: int


class CompiledGame:
    def __init__(self, game: Game) -> None:
        self.game, self.tactics = game, _tactics(game)
        self.width = 1 if self.tactics.bits <= 64 else 2 * (self.tactics.bits // 128 + 1)
        """Words of each integer."""
        self.stride = WORD * (HEADER + 2 * self.width)
        self.listing = WORD * FIELDS * self.width * (game.move_limit + 1)
        """Bytes that the moves of one state may take."""
        self.stamp = f"{stamp_for(game, _SEARCHES)} {game.rules_sha256} {game.key_version}"
        """Changes with anything that the meaning of a memo depends on."""
        sizes = {"width": self.width, "stride": self.stride, "numbers": pointer_to(64 * self.width)}
        self.survey, self.record, self.estimate = (
            Compiled(function, game, self.tactics._asdict() | sizes, 64 * self.width)
            for function in (_survey, _record, _estimate)
        )

    def load(self, key: int, room: Array) -> int:
        """Put a key's state at the start of some words. Returns the points that it leaves out."""
        own, other, banked = self.tactics.enter(key)
        bits = 64 * self.width
        both = own % (1 << bits) | other % (1 << bits) << bits
        room.data.cast("B")[: bits // 4] = both.to_bytes(bits // 4, "little")
        return banked


def _tactics(game: Game) -> Tactics:
    if not game.rules_sha256:
        return game.tactics
    from ..custom.graph import GraphGame
    from .graph import from_graph

    return from_graph(cast(GraphGame, game))


def room(size: int) -> Array:
    """Zeroed words for so many bytes, aligned for any integer. Unused pages cost nothing."""
    spare = np.zeros(size // WORD + 8, np.int64)
    return spare[-spare.ctypes.data // WORD % 8 :]


compiled_game_for = cache(CompiledGame)

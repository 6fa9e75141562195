"""A game's SearchRules, compiled behind the few functions that every search calls."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from ..array_types import Integers
from ..custom.graph_game import GraphGame
from ..game.codec import BoardCodec
from ..game.interface import Game
from ..game.kernel import kernel
from ..game.logic import Board
from ..game.position import Position
from ..game.search import NO_TT, WINNING
from ..jit.compiled import Compiled, stamp_for
from ..jit.pointers import (
    WORD,
    address_of,
    allocate,
    int64_at,
    pointer_to,
    pointer_to_struct,
    struct,
)
from ..jit.wide import narrow
from .cell_network import Workspace
from .endgames import NOT_FOUND, entry_of, look_up
from .glance import build_glance
from .graph_rules import from_graph
from .search_rules import COST, EFFECT, FIELDS, OTHER, OWN, Method, derive, method_for


@struct
class Node(ctypes.Structure):
    """A position on the prover's stack. The two integers of its board follow."""

    check: int
    tag: int
    """With `check`, the hash by which the transposition table knows it."""
    lookahead: int
    effect: int
    """Of the move that leads here."""
    cost: int
    proof: int
    disproof: int
    padding: int


node_at = pointer_to_struct(Node)
NODE_BYTES = ctypes.sizeof(Node)

TAG_BITS = 20
ANY = -(1 << 14)
"""As `wanted`: list the moves unless the value is certain."""
REGARDLESS = ANY + 1
"""As `wanted`, like WINNING: list them even then."""

_SEARCHES = f"{__package__}.search"
_BIAS = 1 << 15
_MIXERS = tuple(n - 2**64 for n in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93))

rules: Any = None  # `Compiled` binds this name to each game's SearchRules


def _expand(board: int, wanted: int, out: int, endgames: int) -> int:
    """The bounds; and if they leave `wanted` open and there is an `out`, the moves."""
    own = rules.integers_at(board)[OWN]
    other = rules.integers_at(board)[OTHER]
    low, high = rules.bounds(own, other)
    count = 0
    if wanted in (WINNING, REGARDLESS) or (low < high and (wanted == ANY or low < wanted <= high)):
        entry = entry_of(endgames, narrow(rules.table_stage(own, other)))
        value = look_up(entry, narrow(rules.table_key(own, other))) if entry else NOT_FOUND
        if value != NOT_FOUND:
            low = high = value
        elif out:
            count = narrow(rules.moves(own, other, wanted, rules.integers_at(out)))
    return _packed(low, high, count)


def _glance(board: int, attacks: int, out: int, description: int) -> int:
    """As `_expand`, for a CellNetwork and with no tables."""
    own = rules.integers_at(board)[OWN]
    other = rules.integers_at(board)[OTHER]
    moves = rules.integers_at(out)
    low, high, count = rules.glance(own, other, attacks, moves, int64_at(description))
    return _packed(low, high, count)


@kernel
def _packed(low: int, high: int, count: int) -> int:
    return (count << 32) | ((low + _BIAS) << 16) | (high + _BIAS)


@kernel
def expanded(answer: int) -> tuple[int, int, int]:
    """The lower bound, the upper bound, and how many moves are listed."""
    return ((answer >> 16) & 0xFFFF) - _BIAS, (answer & 0xFFFF) - _BIAS, answer >> 32


@kernel
def _mix(total: int, word: int, mixer: int) -> int:
    total = (total ^ word) * mixer
    total = (total ^ ((total >> 32) & 0xFFFFFFFF)) * mixer
    return total ^ ((total >> 29) & 0x7FFFFFFFF)


def _make_nodes(out: int, count: int, top: int, endgames: int) -> int:
    """Turn listed moves into nodes, each with two independent hashes."""
    for i in range(count):
        move = out + i * FIELDS * rules.width * WORD
        address = top + i * rules.stride
        listed = rules.integers_at(move)
        board = rules.integers_at(address + NODE_BYTES)
        own, other = listed[OWN], listed[OTHER]
        board[OWN], board[OTHER] = own, other
        node = node_at(address)
        node.effect, node.cost = narrow(listed[EFFECT]), narrow(listed[COST])
        is_tabled = entry_of(endgames, narrow(rules.table_stage(own, other)))
        node.lookahead = NO_TT if is_tabled else narrow(rules.lookahead(own, other))
        check = tag = 0
        if node.lookahead != NO_TT:
            listed[OWN], listed[OTHER] = rules.equivalent(own, other)
            check = tag = 1
            for word in range(2 * rules.width):
                check = _mix(check, int64_at(move)[word], _MIXERS[0])
                tag = _mix(tag, int64_at(move)[word], _MIXERS[1])
        node.check = check
        node.tag = tag & ((1 << TAG_BITS) - 1)
    return count


def _identify(board: int, out: int) -> int:
    """Store the board that stands for all those of equal value. Returns 0 if that does not pay."""
    own = rules.integers_at(board)[OWN]
    other = rules.integers_at(board)[OTHER]
    if narrow(rules.lookahead(own, other)) == NO_TT:
        return 0
    rules.integers_at(out)[OWN], rules.integers_at(out)[OTHER] = rules.equivalent(own, other)
    return 1


def _evaluate(board: int) -> int:
    return narrow(rules.evaluate(rules.integers_at(board)[OWN], rules.integers_at(board)[OTHER]))


Sift = Callable[[int, int], int]
"""`(listing, count)`: bring some moves to the front, and return how many."""


@kernel
def copy_words(source: int, target: int, size: int) -> None:
    """So many bytes, to a lower address or to one that is clear of them."""
    for word in range(size // WORD):
        int64_at(target)[word] = int64_at(source)[word]


NO_LIMIT = sys.maxsize >> 1
"""On the positions of a search. It leaves room to add those already searched."""


class Claim(NamedTuple):
    """That the side to move in a position, where the game goes on, can get at least so much."""

    key: int
    bound: int


class CompiledGame:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.lemmas = game.build_lemmas()
        self.heuristics = game.build_heuristics()
        self.method = method_for(game, self.lemmas, self.heuristics)
        # The searches that a network guides are sound only there.
        if self.heuristics.network and (
            self.method is not Method.CYCLIC or game.key_logic.effect_bits
        ):
            raise TypeError("a network needs a game with cycles, and no gains or extra turns")
        if self.heuristics.cell_network and self.method is not Method.PROOF_NUMBERS:
            raise TypeError("a cell network needs a game that proof numbers search")
        if isinstance(game, GraphGame):
            self.rules = from_graph(game)
        else:
            self.rules = derive(game, self.lemmas, self.heuristics)
        self.width = 1 if self.rules.bits <= 64 else 2 * (self.rules.bits // 128 + 1)
        """Words of each integer."""
        self.stride = NODE_BYTES + 2 * self.width * WORD
        self.listing = WORD * FIELDS * self.width * (game.move_limit + 1)
        """Bytes that the moves of one board may take."""
        self.stamp = f"{stamp_for(game, _SEARCHES)} {game.fingerprint}"
        """Changes with anything that the meaning of a saved transposition table depends on."""
        bits = 64 * self.width
        sizes = {"width": self.width, "stride": self.stride, "integers_at": pointer_to(bits)}
        names = self.rules._asdict() | sizes
        if network := self.heuristics.cell_network:
            names["glance"] = build_glance(game.build_logic(), self.lemmas, network)
        compiled = partial(Compiled, game=game, rules=names, bits=bits)
        self.expand: Compiled[..., int] = compiled(_expand)
        self.make_nodes: Compiled[..., int] = compiled(_make_nodes)
        self.identify: Compiled[..., int] = compiled(_identify)
        self.evaluate: Compiled[..., int] = compiled(_evaluate)
        self.glance: Compiled[..., int] = compiled(_glance)

    def is_guided(self, bound: int) -> bool:
        """Whether the game's network says how hard each move looks, in a claim of this bound."""
        network = self.heuristics.network
        return network is not None and max(bound, 1 - bound) == network.bound

    def workspace(self) -> Workspace:
        """For one thread to run the game's CellNetwork."""
        assert self.heuristics.cell_network
        found = Workspace(self.heuristics.cell_network, self.game.max_moves)
        found.net.width = self.width
        found.net.glance, found.net.expand = self.glance.address(), self.expand.address()
        return found

    def load(self, key: int, room: Integers) -> int:
        """Put a key's board at the start of some words. Returns the points that it leaves out."""
        own, other, lead = self.rules.board_of(key)
        bits = 64 * self.width
        both = (own % (1 << bits)) | ((other % (1 << bits)) << bits)
        room.data.cast("B")[: bits // 4] = both.to_bytes(bits // 4, "little")
        return lead

    def moves_of(
        self, key: int, wanted: int, endgames: int, sift: Sift | None = None
    ) -> tuple[int, dict[Board, int]]:
        """A key's lower bound by the lemmas, and each child that they leave, with its cost."""
        room = allocate(2 * self.width * WORD + self.listing)
        listing = room[2 * self.width :]
        self.load(key, room)
        answer = self.expand(address_of(room), wanted, address_of(listing), endgames)
        low, _, count = expanded(answer)
        count = sift(address_of(listing), count) if sift else count
        costs = {}
        for move in listing[: count * FIELDS * self.width].reshape(count, FIELDS, self.width):
            own, other = (int.from_bytes(move[field].data, "little") for field in (OWN, OTHER))
            costs[own, other] = int(move[COST, 0])
        return low, costs

    def child(self, position: Position, board: Board) -> Position:
        """Of `moves_of`, in a game of boards with no gains or extra turns."""
        codec = self.game.codec
        assert isinstance(codec, BoardCodec)
        key = codec.encode(*board, 1 - codec.turn_of(position.key), 0)
        return Position(self.game, key, 1 - position.turn)


compiled_game_for = cache(CompiledGame)

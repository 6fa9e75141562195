"""Pentominoes for the prover: the legal placements as bit sets.

A move takes away the placements that share a cell or the piece with it, and never adds one. So once
they are numbered, what a move leaves is a few ORs, and how much it leaves is a count of bits.
"""

from collections.abc import Callable, Sequence

from tablebase.game.kernel import (
    Buffer,
    ConstArray,
    buffer,
    count_bits,
    kernel,
    large_kernel,
    lowest_bit,
)
from tablebase.game.logic import LOST, WON, Board, Child
from tablebase.game.search import NO_TT, Bounds, Heuristics, Lemmas
from tablebase.game.symmetry import least_pair

from .rules import PIECES, SIZE, Pieces

_WORDS = 2
_FEW = 64 * _WORDS
"""Placements, up to which the game is played out on bit sets."""
_WHOLE_WORD = (1 << 64) - 1
_NUMBER_BITS = 10
_DEPTHS = PIECES + 1
_LEFT, _TRIES, _SPOILS = _WORDS * _DEPTHS, _FEW * _DEPTHS, _WORDS * _FEW
_MIRRORED = 3 * SIZE  # covered cells, beyond which mirror images seldom meet
_REMEMBERED = 4  # pieces, beyond which a board is seldom met again


class _Placements:
    """Kernels over `users`, which has a bit set for each cell and each piece.

    A set has the placements that use its cell or piece. All the sets' first words come first.
    """

    def __init__(self, pieces: Pieces) -> None:
        legal = pieces.logic().legal
        area = pieces.grid.area
        ways = len(pieces.ways)
        self.sets = sets = area + PIECES
        steps = ConstArray([*pieces.offsets(), 0])
        piece_sets = ConstArray([*(area + way.piece for way in pieces.ways), 0])

        @kernel
        def count(covered: int, used: int) -> int:
            total = 0
            for way in range(ways):
                total += count_bits(legal(covered, used, way))
            return total

        @kernel
        def number(covered: int, used: int, users: Buffer, moves: Buffer) -> int:
            """Fill `users`, and list the moves in the same order. Returns how many there are."""
            total = 0
            for way in range(ways):
                rest = legal(covered, used, way)
                while rest:
                    anchor = lowest_bit(rest)
                    rest &= rest - 1
                    first = total // 64 * sets
                    if not total & 63:
                        for own in range(sets):
                            users[first + own] = 0
                    for cell in range(SIZE):
                        users[first + anchor + steps[SIZE * way + cell]] |= 1 << (total & 63)
                    users[first + piece_sets[way]] |= 1 << (total & 63)
                    moves[total] = way * area + anchor
                    total += 1
            return total

        @kernel
        def spoilt(users: Buffer, move: int, word: int) -> int:
            """One word of the placements that a move takes away."""
            way = move // area
            found = users[word * sets + piece_sets[way]]
            for cell in range(SIZE):
                found |= users[word * sets + move % area + steps[SIZE * way + cell]]
            return found

        self.count, self.number, self.spoilt = count, number, spoilt


@kernel
def _candidates(spoils: Buffer, left: Buffer, depth: int, tries: Buffer, start: int) -> int:
    """List the moves that may win, each under its count of replies. Returns the end of the list.

    That is -1 if a move leaves no reply. One that leaves a single reply loses.
    """
    end = start
    for word in range(_WORDS):
        rest = left[_WORDS * depth + word]
        while rest:
            move = 64 * word + lowest_bit(rest)
            rest &= rest - 1
            replies = 0
            for part in range(_WORDS):
                replies += count_bits(left[_WORDS * depth + part] & ~spoils[_WORDS * move + part])
            if not replies:
                return -1
            tries[end] = replies * (1 << _NUMBER_BITS) + move
            end += replies > 1
    return end


@kernel
def _take_least(tries: Buffer, start: int, end: int) -> int:
    """The move with the fewest replies. The last of the list takes its place."""
    least = tries[start]
    place = start
    for at in range(start + 1, end):
        place = at if tries[at] < least else place
        least = min(least, tries[at])
    tries[place] = tries[end - 1]
    return least % (1 << _NUMBER_BITS)


@large_kernel
def _mover_wins(spoils: Buffer, count: int) -> bool:
    """Play out a game of so many placements, given those that each one takes away."""
    left = buffer(_LEFT)
    tries = buffer(_TRIES)
    ends = buffer(_DEPTHS)
    for word in range(_WORDS):
        bits = count - 64 * word
        left[word] = _WHOLE_WORD if bits >= 64 else (1 << max(bits, 0)) - 1
    depth = 0
    while True:
        ends[depth] = _candidates(spoils, left, depth, tries, _FEW * depth)
        if ends[depth] < 0:
            depth -= 1
        # A side with no move left to try has lost, so the move before it has won.
        while depth >= 0 and ends[depth] == _FEW * depth:
            depth -= 2
        if depth < 0:
            return depth == -1
        move = _take_least(tries, _FEW * depth, ends[depth])
        ends[depth] -= 1
        for word in range(_WORDS):
            kept = left[_WORDS * depth + word] & ~spoils[_WORDS * move + word]
            left[_WORDS * (depth + 1) + word] = kept
        depth += 1


def _build_bounds(pieces: Pieces) -> Callable[[int, int], Bounds]:
    placements = _Placements(pieces)
    count, number, spoilt = placements.count, placements.number, placements.spoilt
    room = placements.sets * _WORDS

    @large_kernel
    def bounds(covered: int, used: int) -> Bounds:
        if count(covered, used) > _FEW:
            return LOST, WON
        users, moves = buffer(room), buffer(_FEW)
        spoils = buffer(_SPOILS)
        total = number(covered, used, users, moves)
        for at in range(total):
            for word in range(_WORDS):
                is_used = 64 * word < total
                spoils[_WORDS * at + word] = spoilt(users, moves[at], word) if is_used else 0
        return (WON, WON) if _mover_wins(spoils, total) else (LOST, LOST)

    return bounds


def lemmas(pieces: Pieces, images: Sequence[Sequence[int]]) -> Lemmas:
    least = least_pair(images, _MIRRORED)
    equivalent = kernel(lambda covered, used: (least(covered, 0)[0], used))
    return Lemmas(("few placements",), _build_bounds(pieces), None, equivalent, draws=False)


def heuristics(pieces: Pieces) -> Heuristics:
    placements = _Placements(pieces)
    number, spoilt = placements.number, placements.spoilt
    room = pieces.placements + 1
    last = placements.sets * (room // 64 + 1)

    @kernel
    def prepare(covered: int, used: int, bound: int, notes: Buffer) -> None:
        notes[last] = number(covered, used, notes, buffer(room))

    @kernel
    def fewest_replies(board: Board, move: int, child: Child, mask: int, notes: Buffer) -> int:
        replies = notes[last]
        for word in range((replies + 63) // 64):
            replies -= count_bits(spoilt(notes, move, word))
        return replies

    return Heuristics(
        order=fewest_replies,
        prepare=prepare,
        notes=last + 1,
        lookahead=kernel(lambda covered, used: NO_TT if count_bits(used) > _REMEMBERED else 0),
        leaf_nodes=1 << 13,
    )

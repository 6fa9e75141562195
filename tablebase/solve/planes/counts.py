"""The counting pass of a full table. Each reached slot adds up its live predecessors."""

from typing import NamedTuple

import numpy as np

from ...array_types import Array, Integers, Probabilities
from ...game.kernel import Buffer, buffer, count_bits, kernel, lowest_bit
from ...game.outcome import DRAW, LOSS, ONGOING, WIN
from ...game.placement import MAX_HALF_BITS
from ...jit.compiled import BareCompiled
from ...jit.lanes import LANES
from ..work.column import Checksum
from .board import BACK, FORWARD, Board, cells_for, material_of, place_after, weight_of, words_for
from .layout import Layout, Task, Tile, first_word, split_place, tile_at
from .store import WIDE_COUNT, Planes

_STEP_ROOM = 3 * MAX_HALF_BITS


class Totals(NamedTuple):
    """Of some positions of one ply, by outcome."""

    classes: list[int]
    positions: list[int]
    paths: list[int]
    chances: list[float]


class _Plane(NamedTuple):
    layout: Layout
    reached: Integers
    live: Integers
    ranks: Integers


@kernel
def rank_of(reached: Integers, ranks: Integers, word: int, bit: int) -> int:
    """How many reached slots come before one."""
    rank: int = ranks[word] + count_bits(reached[word] & ~(-1 << bit))
    return rank


@kernel
def _live_rank(plane: _Plane, strip: int, slot: int) -> int:
    """-1 if the slot is not live. `strip` is its strip's first word."""
    word, bit = strip + (slot >> 6), slot & (LANES - 1)
    is_live = (plane.live[word] >> bit) & 1
    return rank_of(plane.reached, plane.ranks, word, bit) if is_live else -1


@kernel
def _fills_stack(cells: int, all_cells: int) -> int:
    """1 if the lowest of some cells is the top of its stack."""
    return (~all_cells >> (lowest_bit(cells) + 1)) & 1


@kernel
def _list_high_steps(board: Board, before: Layout, tile: Tile, entry: int, steps: Buffer) -> int:
    """Three numbers for each predecessor by the high half: strip, symmetry and `_fills_stack`."""
    side = before.ply & 1
    end = 0
    cells = cells_for(board.high, entry, side, BACK)
    while cells:
        place, symmetry = split_place(place_after(board.high, entry, side, BACK, cells))
        steps[end] = first_word(before, tile.material - material_of(side), place)
        steps[end + 1] = symmetry
        steps[end + 2] = _fills_stack(cells, board.high.cells)
        end += 3
        cells &= cells - 1
    return end


@kernel
def _add_exactly(sums: Probabilities, outcome: int, chance: float) -> None:
    """Kahan's summation, since `odds` tells from the last digits whether a chance is a fraction."""
    corrected = chance - sums[1, outcome]
    total = sums[0, outcome] + corrected
    sums[1, outcome] = (total - sums[0, outcome]) - corrected
    sums[0, outcome] = total


@BareCompiled
def _count(
    board: Board,
    plane: _Plane,
    before: _Plane,
    paths_before: Array,
    chances_before: Probabilities,
    goal_outcome: int,
    tiles: Integers,
    paths: Array,
    chances: Probabilities,
    counts: Integers,
    path_sums: Array,
    chance_sums: Probabilities,
) -> None:
    side = before.layout.ply & 1
    steps = buffer(_STEP_ROOM)
    at = 0
    for number in range(len(tiles)):
        tile = tile_at(board, plane.layout, tiles[number, 0], tiles[number, 1])
        for lane in range(tile.lanes):
            entry = tile.entry + lane
            strip = first_word(plane.layout, tile.material, tile.place + lane)
            strip_before = first_word(before.layout, tile.material, tile.place + lane)
            high_moves = count_bits(cells_for(board.high, entry, side, FORWARD))
            end = _list_high_steps(board, before.layout, tile, entry, steps)
            for word in range(words_for(tile.width)):
                rest = plane.reached[strip + word]
                while rest:
                    bit = lowest_bit(rest)
                    rest &= rest - 1
                    slot = LANES * word + bit
                    low = tile.first_low + slot
                    # A predecessor has these moves, and one more if its move fills a stack.
                    moves = high_moves + count_bits(cells_for(board.low, low, side, FORWARD))
                    path_count = 0
                    chance = 0.0

                    for step in range(0, end, 3):
                        rank = _live_rank(before, steps[step], board.images[steps[step + 1], low])
                        if rank >= 0:
                            path_count += paths_before[rank]
                            chance += chances_before[rank] / (moves + steps[step + 2])
                    cells = cells_for(board.low, low, side, BACK)
                    while cells:
                        earlier = place_after(board.low, low, side, BACK, cells)
                        rank = _live_rank(before, strip_before, earlier)
                        if rank >= 0:
                            path_count += paths_before[rank]
                            choices = moves + _fills_stack(cells, board.low.cells)
                            chance += chances_before[rank] / choices
                        cells &= cells - 1
                    paths[at] = path_count
                    chances[at] = chance
                    at += 1

                    outcome = ONGOING if moves else DRAW
                    if not (plane.live[strip + word] >> bit) & 1:
                        outcome = goal_outcome
                    weight = weight_of(board, entry, tile.first_low, slot)
                    counts[0, outcome] += weight > 0
                    counts[1, outcome] += weight
                    path_sums[outcome] += path_count * weight
                    _add_exactly(chance_sums, outcome, chance * weight)


class Count:
    """Fills parts of one ply's `paths` and `chances`."""

    def __init__(self, planes: Planes, ply: int) -> None:
        self._planes = planes
        self._ply = ply

    def _plane(self, ply: int) -> _Plane:
        views = (self._planes.view(kind, ply) for kind in ("reached", "live", "ranks"))
        return _Plane(self._planes.layout(ply), *views)

    def __call__(self, task: Task) -> tuple[list[Checksum], Totals]:
        planes, ply = self._planes, self._ply
        plane = self._plane(ply)
        start, stop = plane.ranks[[task.words.start, task.words.stop]].tolist()
        paths = np.empty(stop - start, WIDE_COUNT)
        chances = np.empty(stop - start)
        counts = np.zeros((2, ONGOING + 1), np.int64)
        path_sums = np.zeros(ONGOING + 1, WIDE_COUNT)
        chance_sums = np.zeros((2, ONGOING + 1))
        _count(
            planes.board,
            plane,
            self._plane(ply - 1),
            planes.view("paths", ply - 1),
            planes.view("chances", ply - 1),
            WIN if planes.placement.goal_loses else LOSS,
            task.tiles,
            paths,
            chances,
            counts,
            path_sums,
            chance_sums,
        )
        checksums = [
            planes.column("paths", ply).put(start, paths),
            planes.column("chances", ply).put(start, chances),
        ]
        classes, positions = counts.tolist()
        exact = [int.from_bytes(total.tobytes(), "little") for total in path_sums]
        return checksums, Totals(classes, positions, exact, chance_sums[0].tolist())

"""A stone game's Placement, worked out from its codec."""

from collections.abc import Callable, Iterable, Sequence

from tablebase.game.grid import Cell
from tablebase.game.placement import Placement

from .stones import StoneCodec


def placement_of(
    codec: StoneCodec,
    goals: Callable[[int], Iterable[Sequence[int]]],
    *,
    falling: bool = False,
    goal_loses: bool = False,
    swap: bool = False,
) -> Placement:
    """`goals` gives a side's sets of cells, each cell by its place in reading order.

    If stones are `falling`, a move is a column. Otherwise it is a cell.
    """
    grid = codec.grid
    height = grid.height if falling else 1
    feet = [(x, 0) for x in range(grid.width)] if falling else grid.cells()

    def key_bit(cell: Cell) -> int:
        return codec.pack({cell: 0}) - codec.pack({})

    def goal_masks(side: int) -> list[int]:
        bits = list(map(key_bit, grid.cells()))
        return [sum(bits[cell] for cell in goal) for goal in goals(side)]

    width = height + 1
    images = {
        tuple(moved[foot] // width for foot in range(0, codec.stage_shift, width))
        for moved in codec.key_symmetries()
    }
    move_numbers = sorted(range(len(feet)), key=lambda move: key_bit(feet[move]))
    return Placement(height, move_numbers, sorted(images), goal_masks, goal_loses, swap)

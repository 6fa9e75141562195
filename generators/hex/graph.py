"""A Hex board as one side sees it: a graph of the empty cells and that side's two edges.

The edges are the two nodes after the cells. Nodes are neighbours if they touch, or if both touch
one group of the side's stones. An edge counts as such a group.
"""

from tablebase.game.grid import Grid
from tablebase.game.kernel import Buffer, ConstArray, kernel, large_kernel, lowest_bit

from .rules import build_neighbours, edges_of


class Graphs:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.area = area = grid.area
        self.nodes = area + 2
        full = (1 << area) - 1
        neighbours = build_neighbours(grid)
        self.near = near = ConstArray(neighbours(1 << cell) & full for cell in range(area))
        self.edges = edges = ConstArray(edges_of(grid))
        """X's two, and then O's."""

        @kernel
        def touched(stones: int, cells: int) -> int:
            """Some cells, and every cell next to a chain of stones from them."""
            chain = 0
            while cells & stones != chain:
                chain = cells & stones
                cells |= neighbours(chain)
            return cells

        @kernel
        def join(graph: Buffer, nodes: int) -> None:
            rest = nodes
            while rest:
                graph[lowest_bit(rest)] |= nodes
                rest &= rest - 1

        @large_kernel
        def build(stones: int, empty: int, side: int, graph: Buffer) -> bool:
            """Note each node with its neighbours. Returns False if the edges are already joined."""
            rest = empty
            while rest:
                graph[lowest_bit(rest)] = (near[lowest_bit(rest)] & empty) | (rest & -rest)
                rest &= rest - 1
            loose = stones
            for edge in range(2):
                around = touched(stones, edges[2 * side + edge])
                if around & stones & edges[2 * side + 1 - edge]:
                    return False
                graph[area + edge] = 0
                join(graph, (around & empty) | (1 << (area + edge)))
                loose &= ~around
            while loose:
                around = touched(stones, loose & -loose)
                join(graph, around & empty)
                loose &= ~around
            return True

        @kernel
        def turn(cell: int, turned: int) -> int:
            """Where a cell lies after a half turn, if there is one."""
            return area - 1 - cell if turned else cell

        self.touched, self.build, self.turn = touched, build, turn

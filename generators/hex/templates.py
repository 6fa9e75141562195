"""Edge templates: local strategies that link a cell to an edge, wherever their cells are free.

H-search finds those of the first three rows for itself, but not these. It takes each as one more
link, so they combine with one another, and with every link that it finds.
"""

from collections.abc import Iterator

from tablebase.game.grid import Grid

# The edge lies below. A cell touches the one under it, and the one to the right of that.
TEMPLATES = (
    (" *.", ".....", "......", "......."),
    (" .*", ".....", "......", "......."),
    (" .*.", "......", "... ...", "........"),
)


def placed(grid: Grid, edge: int) -> Iterator[tuple[int, int]]:
    """Each template's cell and carrier, wherever it fits along an edge, as `edges_of` has them."""
    width, height = grid.width, grid.height
    along, across = (width, height) if edge < 2 else (height, width)

    def cell(x: int, depth: int) -> int:
        # The far edges are the near ones after a half turn.
        near = depth * width + x if edge < 2 else x * width + depth
        return grid.area - 1 - near if edge % 2 else near

    for rows in TEMPLATES:
        for start in range(along - len(rows[-1]) + 1 if len(rows) <= across else 0):
            marks = {
                cell(start + x, depth): mark
                for depth, row in enumerate(reversed(rows))
                for x, mark in enumerate(row)
            }
            (stone,) = (at for at, mark in marks.items() if mark == "*")
            yield stone, sum(1 << at for at, mark in marks.items() if mark == ".")

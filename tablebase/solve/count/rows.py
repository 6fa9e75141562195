"""A row of `plies`, from the totals that any way of counting gives."""

from typing import Any

from ...game.outcome import DRAW, LOSS, ONGOING, WIN

COUNT_LIMIT = 10**38
"""What DECIMAL(38,0) cannot hold."""


def winning_outcomes(ply: int) -> tuple[int, int]:
    """For the first player, and for the second."""
    return (LOSS, WIN) if ply & 1 else (WIN, LOSS)


def ply_row(
    ply: int, classes: int, positions: list[int], paths: list[int], exact: bool
) -> dict[str, Any]:
    """The counting columns of `plies`, from positions and paths by outcome."""
    first, second = winning_outcomes(ply)
    counts = {
        "paths": sum(paths),
        "games": sum(paths) - paths[ONGOING],
        "games_first": paths[first],
        "games_second": paths[second],
        "games_drawn": paths[DRAW],
    }
    return {
        "ply": ply,
        "positions": sum(positions),
        "classes": classes,
        "terminal": sum(positions) - positions[ONGOING],
        **(counts if exact else dict.fromkeys(counts)),
    }

"""`count`: the first plies of a game that is too large to solve."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import machine, progress, words
from ..errors import InputError
from ..game.interface import Game
from ..game.placement import Placement
from ..game.position import Position
from ..machine import Workers
from ..solve.planes.size import slots_by_ply
from ..temporary import work_folder
from .formula import formula_for

_FEW_SETS = 1 << 22


def count(game: Game, plies: int, threads: int | None) -> Iterator[dict[str, Any]]:
    """Rows from ply 0 on, until `plies` or the end of the longest game."""
    if game.endgame:
        raise InputError(f"{game.variant} has no start to count from. Name the whole game.")
    start = Position.start(game)
    if (formula := formula_for(start, threads)) and not _is_shallow(formula.placement, plies):
        from ..solve.count import by_formula  # numba is slow to import

        with Workers(formula.threads) as workers:
            yield from by_formula.plies(formula.placement, start, plies, workers)
    else:
        yield from _by_perft(game, plies, threads)


def _is_shallow(placement: Placement, plies: int) -> bool:
    """Whether listing the positions is the quicker way. Both give the same rows."""
    sets = 1 << placement.cells
    return sets > _FEW_SETS and sum(slots_by_ply(placement)[: plies + 1]) < sets


def _by_perft(game: Game, plies: int, threads: int | None) -> Iterator[dict[str, Any]]:
    _admit(game, plies)

    from ..solve.count.perft import Perft  # numba is slow to import
    from ..solve.engines import engine_for

    with work_folder() as work, Workers(threads) as workers:
        ply = 0
        try:
            # Under a symmetry that moves the start, a class's positions arise at different plies.
            symmetric = game.codec.symmetry.weight(game.start) == 1
            perft = Perft(engine_for(game, symmetric), work, workers)
            while perft.records and ply <= plies:
                with progress.bar(f"Ply {ply}", perft.records, " positions") as advance:
                    row = perft.step(ply == plies, advance)
                yield row
                ply += 1
        except OSError as error:
            raise InputError(
                f"cannot keep ply {ply + 1} in {work.parent}: {error.strerror or error}. "
                f"Give --plies {ply}, or set TMPDIR to a folder with more room."
            ) from None


def _admit(game: Game, plies: int) -> None:
    """Refuse at once what surely cannot fit. That is known only where a stage is a ply."""
    if game.codec.max_step != 1:
        return
    free = machine.free_disk(Path(tempfile.gettempdir()))
    record = 16 + 8 * (game.codec.key_bits // 64 + 1)
    for sample in (False, True):
        sizes = game.estimate_size(sample=sample).positions[: plies + 1]
        # A position is one record for each of its parents, and has about ply / 4 of them or more.
        needs = [
            n * max(ply // 4, 1) * record // game.codec.symmetry_order
            for ply, n in enumerate(sizes)
        ]
        if max(needs) <= free:
            return
    ply = next(ply for ply, need in enumerate(needs) if need > free)
    raise InputError(
        f"ply {ply} of {game.variant} has about {words.roughly(sizes[ply])} positions and needs "
        f"{words.size(needs[ply])} of disk, where {words.size(free)} are free. "
        f"Give --plies {max(ply - 1, 0)}, or set TMPDIR to a folder with more room."
    )

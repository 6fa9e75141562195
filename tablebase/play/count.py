"""`count`: the first plies of a game that is too large to solve."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import machine, progress, words
from ..errors import InputError
from ..game.interface import Game
from ..machine import Workers
from ..temporary import work_folder


def count(game: Game, plies: int, threads: int | None) -> Iterator[dict[str, Any]]:
    """Rows from ply 0 on, until `plies` or the end of the longest game."""
    if game.endgame:
        raise InputError(f"{game.variant} has no start to count from. Name the whole game.")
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

"""An exact census by the forward pass alone, for a small game that no formula describes."""

from pathlib import Path

from .. import progress
from ..machine import Workers
from ..rules.game import Census
from ..solve.dense import TASK_PLACES, Dense
from ..solve.discover import discover
from ..solve.engine import engine_for
from ..solve.journal import Journal
from ..solve.plan import pieces
from ..solve.reach import reach
from ..solve.scratch import Scratch
from ..store.library import Target
from ..temporary import work_folder


def census(target: Target, threads: int | None) -> Census:
    with work_folder() as work, Workers(threads) as workers:
        return _listed(target, work, workers)


def _listed(target: Target, work: Path, workers: Workers) -> Census:
    engine = engine_for(*target)
    with progress.bar("Finding", None) as advance:
        if target.game.cycles:
            dense = Dense(engine, work)
            reach(dense, workers, advance)
            parts = ((0, dense.members(span)[1]) for span in pieces(dense.space.own, TASK_PLACES))
        else:
            table = Scratch(engine, work, [])
            discover(table, Journal(), workers, advance)
            parts = ((part.stage, table["key"].read(part.rows)) for part in table.slices)
        stages = 1 if target.game.cycles else target.game.last_stage + 1
        positions, classes = [0] * stages, [0] * stages
        for stage, keys in parts:
            positions[stage] += int(engine.weights(keys).sum())
            classes[stage] += len(keys)
    return Census(positions, "listed", classes)

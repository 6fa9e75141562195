"""Shrinks every unit of work, so that a small game is solved the way a huge one is.

`python -m tests.small ARGUMENTS` is the command with that done.
"""

import sys

import pytest

from tablebase.cli.app import run
from tablebase.pipeline import estimate
from tablebase.solve import engine, engines
from tablebase.solve.acyclic import backward, forward, runs
from tablebase.solve.cyclic import rounds
from tablebase.solve.planes import find, layout, size, solver
from tablebase.solve.work import snapshot
from tablebase.store import parquet


def shrink(patch, edges, room=None):
    """`edges` are the moves of one batch, and `room` the bytes that a pass may hold."""
    patch.setattr(engine, "_BATCH_EDGES", edges)
    patch.setattr(forward, "run_keys", lambda moves: 0)
    patch.setattr(forward, "_RUN_BATCHES", 3)
    patch.setattr(forward, "_FOLD_COST", 0)
    patch.setattr(forward, "_KEPT_ROWS", edges)
    patch.setattr(runs, "_MERGE_KEYS", 8)
    patch.setattr(runs, "FENCE", 2)
    patch.setattr(runs, "MERGE_FENCES", 2)
    patch.setattr(backward, "_KEPT_ROWS", 2 * edges)
    patch.setattr(rounds, "_PIECE", 64 * edges)
    patch.setattr(rounds, "_OPENING_INDICES", 256 * edges)
    patch.setattr(size, "_TINY_SLOTS", 0)
    patch.setattr(solver, "FILES_PER_THREAD", 0)
    patch.setattr(layout, "_MIN_TASK_SLOTS", 16 * edges)
    patch.setattr(find, "_TASK_WORDS", edges)
    patch.setattr(snapshot, "INTERVAL", 0)
    patch.setattr(parquet, "FILE_ROWS", 4 * edges)
    patch.setattr(parquet, "GROUP_ROWS", edges)
    if room:
        plan = estimate.Planner.plan
        patch.setattr(estimate.Planner, "plan", lambda *a, **k: plan(*a, **k)._replace(room=room))
    engines.forget_engines()


def use_general_solver(patch):
    """Even for a game whose stones stay put."""
    patch.setattr(size, "suits", lambda game: False)


if __name__ == "__main__":
    shrink(pytest.MonkeyPatch(), int(sys.argv[1]), int(sys.argv[2]))
    sys.exit(run(sys.argv[3:]))

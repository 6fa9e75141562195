"""Shrinks every unit of work, so that a small game is solved the way a huge one is.

`python -m tests.small ARGUMENTS` is the command with that done.
"""

import sys

import pytest

from tablebase.cli.app import run
from tablebase.pipeline import estimate
from tablebase.solve import discover, engine, retrograde, runs, snapshot, sweep
from tablebase.store import parquet


def shrink(patch, edges, room=None):
    """`edges` are the moves of one block, and `room` the bytes that a pass may hold."""
    patch.setattr(engine, "_BLOCK_EDGES", edges)
    patch.setattr(discover, "run_keys", lambda moves: 0)
    patch.setattr(discover, "_RUN_BLOCKS", 3)
    patch.setattr(discover, "_FOLD_COST", 0)
    patch.setattr(discover, "_KEPT_ROWS", edges)
    patch.setattr(runs, "_MERGE_KEYS", 8)
    patch.setattr(runs, "FENCE", 2)
    patch.setattr(runs, "MERGE_FENCES", 2)
    patch.setattr(sweep, "_KEPT_ROWS", 2 * edges)
    patch.setattr(retrograde, "_OPENING_PLACES", 16 * edges)
    patch.setattr(snapshot, "INTERVAL", 0)
    patch.setattr(parquet, "FILE_ROWS", 4 * edges)
    patch.setattr(parquet, "GROUP_ROWS", edges)
    if room:
        plan = estimate.Planner.plan
        patch.setattr(estimate.Planner, "plan", lambda *a, **k: plan(*a, **k)._replace(room=room))
    engine.engine_for.cache_clear()


if __name__ == "__main__":
    shrink(pytest.MonkeyPatch(), int(sys.argv[1]), int(sys.argv[2]))
    sys.exit(run(sys.argv[3:]))

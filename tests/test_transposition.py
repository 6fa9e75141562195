"""The table that a search's threads share, in the states that their races leave."""

from itertools import combinations

import numpy as np
import pytest

from tablebase.jit.compiled import Compiled
from tablebase.prover.transposition import FOUND, TranspositionTable, bucket_of, probe, store

CHECK, TAG = 0x1234_5678_9ABC_DEF1, 77
LONG_SEARCH = 1 << 20


@Compiled
def write(table: int, payload: int) -> int:
    """Returns where the position's bucket is."""
    store(table, CHECK, TAG, payload, LONG_SEARCH, 0)
    return bucket_of(table, CHECK)


@Compiled
def read(table: int) -> int:
    return probe(table, CHECK, TAG) & (FOUND - 1)


def table_with_copies(slots):
    """Two threads that add one position at the same moment may each take a slot."""
    table = TranspositionTable(1 << 20)
    first = (write(table.address, 1) - table.address) // 8
    bucket = table._entries[first : first + 8].reshape(4, 2)
    entry = bucket[0].copy()
    bucket[:] = 0
    bucket[np.array(slots)] = entry
    return table


@pytest.mark.parametrize("slots", list(combinations(range(4), 2)))
def test_a_copy_never_hides_an_update(slots, tmp_path):
    """A best-first search would otherwise choose the same child for ever."""
    table = table_with_copies(slots)
    assert read(table.address) == 1
    write(table.address, 2)
    assert read(table.address) == 2

    with (tmp_path / "saved").open("wb") as file:
        table.save(file)
    resumed = TranspositionTable(1 << 20)
    with (tmp_path / "saved").open("rb") as file:
        resumed.restore(file)
    assert read(resumed.address) == 2

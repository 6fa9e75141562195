"""Whether the winner has just one best move, turn after turn."""

from collections.abc import Sequence

import numpy as np

from ..array_types import Flags
from ..play.bulk_prober import BulkProber
from ..solve import choice


def are_unique(table: BulkProber, stored_keys: Sequence[int], horizons: Sequence[int]) -> Flags:
    """For won positions, each over so many plies, with the loser trying every best defence."""
    keys = table.folders[0].game_keys(np.array(stored_keys, np.int64))
    owners = np.arange(len(keys))
    is_unique = np.ones(len(keys), np.bool_)
    plies_left = np.array(horizons)
    while len(keys):
        is_won = table.packed_values[table.require(keys)] > 0
        pairs = []
        for batch, gets in table.rated(keys):
            counts, edges = choice.best_edges(batch, gets)
            is_unique[owners[batch.rows][is_won[batch.rows] & (counts > 1)]] = False
            pairs.append(np.stack([np.repeat(owners[batch.rows], counts), batch.children[edges]]))
        plies_left -= 1
        reached = np.concatenate(pairs, axis=1)
        goes_on = is_unique[reached[0]] & (plies_left[reached[0]] > 0)
        owners, keys = map(np.ascontiguousarray, np.unique(reached[:, goes_on], axis=1))
    return is_unique

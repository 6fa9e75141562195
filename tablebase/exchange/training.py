"""An export as NumPy arrays, ready to train on."""

from collections.abc import Iterable

import numpy as np
import polars as pl
import pyarrow as pa

from .. import words
from ..array_types import Array, Keys
from ..custom.openspiel import OpenSpiel
from ..errors import InputError
from ..game.outcome import DRAW, VALUES
from ..pipeline.rows import move_texts
from ..play.bulk_prober import BulkProber
from ..solve import choice
from .planes import planes_of

_KEPT = ("key", "board", "value", "depth", "score", "weight", "dtz", "class", "split")
_ROW_BYTES, _LETTER_BYTES, _MOVE_BYTES = 150, 16, 16
_FEW_ACTIONS = 512


def training_arrays(
    table: BulkProber, schema: pa.Schema, batches: Iterable[pa.RecordBatch], room: int
) -> dict[str, Array]:
    """`room` is the bytes that they may take."""
    game = table.game
    row_bytes = _ROW_BYTES + _LETTER_BYTES * game.notation.max_text + _MOVE_BYTES * game.max_moves
    names = [name for name in schema.names if name in _KEPT]
    kept, count = [schema.empty_table().select(names)], 0
    for batch in batches:
        kept.append(pa.Table.from_batches([batch.select(names)]))
        _admit((count := count + len(batch)) * row_bytes, room)
    rows = pl.DataFrame(pa.concat_tables(kept))
    keys = table.folders[0].game_keys(rows["key"].to_numpy(writable=True))
    planes, channels = planes_of(game, keys, rows["board"])
    movers = table.engine.movers(keys) * game.codec.keeps_turn
    if game.codec.keeps_turn:
        turn_plane = np.broadcast_to(movers[:, None, None, None], (count, 1, *planes.shape[2:]))
        planes, channels = np.concatenate([planes, turn_plane], 1), [*channels, "second to move"]
    signs = {name: number - DRAW for number, name in enumerate(VALUES)}
    arrays = {
        "planes": planes,
        "channels": np.array(channels, str),
        "to_move": movers,
        "value": rows["value"].replace_strict(signs, return_dtype=pl.Int8).to_numpy(),
        **{name: rows[name].fill_null(-1).to_numpy() for name in ("depth", "dtz") if name in names},
        **({} if game.max_score is None else {"score": rows["score"].to_numpy()}),
        **_masks(table, keys, room - count * row_bytes),
        **{name: rows[name].to_numpy() for name in ("weight", "class") if name in names},
    }
    texts = [name for name in ("board", "split") if name in names]
    return arrays | {name: rows[name].to_numpy().astype(str) for name in texts}


def _admit(need: int, room: int) -> None:
    if need > room:
        raise InputError(
            f"an .npz file is made in memory, and this one needs over {words.size(room)}. Keep "
            "fewer rows with --sample or --where, or allow more --memory."
        )


def _masks(table: BulkProber, keys: Keys, room: int) -> dict[str, Array]:
    """The actions are all of the game's, where they are few. Else they are those of these rows."""
    engine = table.engine
    parts = [pl.DataFrame(schema={"row": pl.Int64, "name": pl.String, "grade": pl.Int8})]
    for batch, gets in table.rated(keys):
        rows = np.repeat(np.arange(len(batch.ends)), np.diff(batch.ends, prepend=0))
        counts, best = choice.best_edges(batch, gets)
        scores = engine.packing.scores(gets)
        tops = np.zeros(len(counts), scores.dtype)
        tops[rows[best]] = scores[best]
        grades = (scores == tops[rows]).astype(np.int8)
        grades[best] = 2
        rows += batch.rows.start
        names = move_texts(engine, keys[rows], batch.moves.copy()).cast(pa.string())
        parts.append(pl.DataFrame({"row": rows, "name": pl.Series(names), "grade": grades}))
    edges = pl.concat(parts)
    source = table.folders[0].rulebook.source_of(table.game.variant)
    actions = list(table.game.notation.names)
    if isinstance(source, OpenSpiel):
        actions = list(map(str, range(source.adapter.game.num_distinct_actions())))
    elif not 0 < len(actions) <= _FEW_ACTIONS:
        actions = sorted(edges["name"].unique(), key=lambda name: (len(name), name))
    _admit(4 * len(keys) * len(actions), room)
    numbers = {name: number for number, name in enumerate(actions)}
    columns = edges["name"].replace_strict(numbers, return_dtype=pl.Int32).to_numpy()
    grid = np.full((len(keys), len(actions)), -1, np.int8)
    grid[edges["row"].to_numpy(), columns] = edges["grade"].to_numpy()
    return {
        "actions": np.array(actions, str),
        "legal": grid >= 0,
        "good": grid > 0,
        "best": grid > 1,
    }

"""Reading whole Parquet files of a dataset. What is not as the format says is damage."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..game.index import CyclicGame
from ..game.interface import DRAW, VALUES
from . import arrays, parquet, schema
from .arrays import Array
from .dataset import StoredDataset
from .manifest import PLIES, POSITIONS, File


@contextmanager
def opened(
    folder: StoredDataset, path: str, columns: Sequence[schema.Column]
) -> Iterator[pq.ParquetFile]:
    """Text of few values is read as dictionaries."""
    try:
        found, due = pq.read_schema(folder.place(path)), parquet.arrow_schema(columns)
        if (found.names, found.types) != (due.names, due.types):
            raise folder.damaged(path, "does not have the columns of its table")
        few_values = [
            c.name for c in columns if c.type == "VARCHAR" and c.name not in ("board", "move")
        ]
        with pq.ParquetFile(folder.place(path), read_dictionary=few_values) as source:
            groups = map(source.metadata.row_group, range(source.num_row_groups))
            listed = next(file.rows for file in folder.manifest.files if file.path == path)
            if sum(group.num_rows for group in groups) != listed:  # before any are unpacked
                raise folder.damaged(path, "does not have the rows that are listed")
            yield source
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise folder.damaged(path, "is not sound Parquet") from None


def results(folder: StoredDataset, file: File) -> tuple[Array, Array, Array]:
    """Keys, scores and depths. In a game with no scores, a win is 1 and a loss is -1."""
    scored = folder.manifest.scores is not None
    with opened(folder, file.path, folder.manifest.columns) as source:
        rows = source.read(["key", "score" if scored else "value", "depth"], use_threads=False)
        if len(rows) != file.rows or not file.rows or rows["key"].null_count:
            raise folder.damaged(file.path, "does not have the rows that are listed")
        keys = arrays.to_numpy(rows["key"], np.int64)
        if scored:
            scores = arrays.to_numpy(rows["score"], np.int16)
        else:
            codes = [recode(chunk, arrays.texts(VALUES)) for chunk in rows["value"].chunks]
            scores = arrays.to_numpy(pa.chunked_array(codes), np.int32, DRAW) - DRAW
        depths = arrays.to_numpy(rows["depth"], np.int16)
    if np.any(keys[1:] <= keys[:-1]):
        raise folder.damaged(file.path, "has its keys out of order")
    return keys, scores, depths


def count_type(folder: StoredDataset) -> str:
    """The narrowest that holds a dataset's counts. Format 1 stores them all as decimals."""
    if folder.manifest.format > 1:
        return folder.manifest.count_type
    counts = [row["paths"] for row in plies(folder)]
    return schema.count_type(None if None in counts else sum(counts))


def plies(folder: StoredDataset) -> list[dict[str, Any]]:
    """No rows, if it has no such table."""
    if not (files := folder.manifest.files_of("plies")):
        return []
    folder.check(files)
    with opened(folder, PLIES, folder.manifest.ply_columns) as source:
        return list(source.read().to_pylist())


def mutual_zugzwangs(folder: StoredDataset) -> dict[int, int]:
    """Each `key` that has a `pass_key`, and that key, worked out from the other columns."""
    keys: list[int] = []
    for file in folder.manifest.files_of(POSITIONS):
        folder.check([file])
        with opened(folder, file.path, folder.manifest.columns) as source:
            rows = source.read(["key", "value", "pass_value"])
        own, theirs = (pc.index_in(rows[n].cast(pa.string()), arrays.texts(VALUES)) for n in (1, 2))
        keys += rows["key"].filter(pc.less(pc.add(own, theirs), 2 * DRAW)).to_pylist()
    if not keys:
        return {}
    game = cast(CyclicGame, folder.game())
    stored = game.kernels.canonical if folder.manifest.symmetric else int
    return {key: int(stored(game.passed(key))) for key in keys}


def recode(text: pa.DictionaryArray, names: pa.Array) -> pa.Array:
    """Each text's index in `names`; null if it is not there."""
    return pc.index_in(text.dictionary, names).take(text.indices)

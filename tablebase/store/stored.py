"""Reading whole Parquet files of a dataset. What is not as the format says is damage."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..rules.game import DRAW, VALUES
from . import arrays, parquet, schema
from .arrays import Array
from .folder import Folder
from .manifest import File


@contextmanager
def opened(folder: Folder, path: str, columns: Sequence[schema.Column]) -> Iterator[pq.ParquetFile]:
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


def results(folder: Folder, file: File) -> tuple[Array, Array, Array]:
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


def recode(text: pa.DictionaryArray, names: pa.Array) -> pa.Array:
    """Each text's index in `names`; null if it is not there."""
    return pc.index_in(text.dictionary, names).take(text.indices)

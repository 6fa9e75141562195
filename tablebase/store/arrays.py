"""Arrow arrays over numpy's memory. Unlike `pa.array`, these copy nothing and import no pandas."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from ..array_types import Array


def _bitmap(bits: Array | None) -> pa.Buffer | None:
    return None if bits is None else pa.py_buffer(np.packbits(bits, bitorder="little"))


def numbers(kind: pa.DataType, values: Array, valid: Array | None = None) -> pa.Array:
    buffers = [_bitmap(valid), pa.py_buffer(values.view(np.uint8))]
    return pa.Array.from_buffers(kind, len(values), buffers)


def flags(values: Array) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, _bitmap(values)])


def strings(offsets: Array, characters: Array | bytes, valid: Array | None = None) -> pa.Array:
    buffers = [_bitmap(valid), pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(characters)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def texts(values: Sequence[str], valid: Array | None = None) -> pa.Array:
    encoded = [value.encode() for value in values]
    return strings(np.cumsum([0, *map(len, encoded)]), b"".join(encoded), valid)


def named(names: pa.Array, indices: Array, valid: Array | None = None) -> pa.Array:
    """Text as indices into `names`."""
    kind = pa.from_numpy_dtype(indices.dtype)
    return pa.DictionaryArray.from_arrays(numbers(kind, indices, valid), names, safe=False)


def to_numpy(array: pa.Array | pa.ChunkedArray, kind: DTypeLike, null: int = 0) -> Array:
    """A copy of an array of numbers of this kind."""
    if isinstance(array, pa.ChunkedArray):
        return np.concatenate([to_numpy(chunk, kind, null) for chunk in array.chunks])
    rows, (bitmap, data) = slice(array.offset, array.offset + len(array)), array.buffers()
    values = np.frombuffer(data, kind, rows.stop)[rows]
    if not array.null_count:
        return values.copy()
    valid = np.unpackbits(np.frombuffer(bitmap, np.uint8), bitorder="little")[rows]
    return np.where(valid, values, null)


def characters_of(array: pa.LargeStringArray) -> tuple[Array, Array]:
    """A copy of the offsets and the characters."""
    _, offsets, characters = array.buffers()
    ends = np.frombuffer(offsets, np.int64, array.offset + len(array) + 1)[array.offset :]
    return ends.copy(), np.frombuffer(characters or b"", np.uint8).copy()

"""Arrow arrays over numpy's memory. Unlike `pa.array`, these copy nothing and import no pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]


def _bitmap(bits: Array | None) -> pa.Buffer | None:
    return None if bits is None else pa.py_buffer(np.packbits(bits, bitorder="little"))


def numbers(kind: pa.DataType, values: Array, valid: Array | None = None) -> pa.Array:
    buffers = [_bitmap(valid), pa.py_buffer(values.view(np.uint8))]
    return pa.Array.from_buffers(kind, len(values), buffers)


def flags(values: Array) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, _bitmap(values)])


def strings(offsets: Array, letters: Array | bytes, valid: Array | None = None) -> pa.Array:
    buffers = [_bitmap(valid), pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(letters)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def texts(values: Sequence[str], valid: Array | None = None) -> pa.Array:
    encoded = [value.encode() for value in values]
    return strings(np.cumsum([0, *map(len, encoded)]), b"".join(encoded), valid)


def named(names: pa.Array, indices: Array, valid: Array | None = None) -> pa.Array:
    """Text as indices into `names`."""
    kind = pa.from_numpy_dtype(indices.dtype)
    return pa.DictionaryArray.from_arrays(numbers(kind, indices, valid), names, safe=False)
